import time

import pytest

from editnts.model.readability import Counts, count, fkgl, syllables

WORDS = {
    1: "the make walked called makes league through eyes it's 1,000.50",
    2: "table wanted boxes lately movement nation social million being business somewhere isn't café rhythm e.g.",
    3: "medicine's element radio area usual announcement basically well-being",
    4: "society associate discontinue hypertension",
    5: "immediately university",
}


@pytest.mark.parametrize(("number", "words"), WORDS.items())
def test_syllables(number: int, words: str) -> None:
    assert {word: syllables(word) for word in words.split()} == dict.fromkeys(words.split(), number)


def test_code_and_punctuation_are_not_words() -> None:
    assert count("Don’t run \ufffc — take 2.5 mg, daily.") == Counts(1, 6, 7)
    assert count("\ufffc ... 👍") == Counts()


def test_the_grade_is_kincaids_formula() -> None:
    total = count("The cat sat.") + count("It was a happy cat.")
    assert total == Counts(2, 8, 9)
    assert fkgl(total) == pytest.approx(0.39 * 4 + 11.8 * 9 / 8 - 15.59)
    assert fkgl(Counts()) is None


@pytest.mark.parametrize("unit", ["a", "b", "ia", "a-", "1,", "some", "e\u0301"])
def test_one_huge_word_takes_linear_time(unit: str) -> None:
    start = time.process_time()
    count(unit * 30_000)
    assert time.process_time() - start < 2
