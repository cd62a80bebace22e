import math
import subprocess
import sys

import pytest

from editnts.model.errors import InputError
from editnts.training.metrics import score, split_sentences


def test_sari_by_hand() -> None:
    scores = score(["a b c"], ["A x c"], [["a x c"], ["a y"]])
    # add: unigrams {x} of {x, y}; bigrams {ax, xc} of {ax, xc, ay}; the one trigram; no 4-gram.
    assert scores.add == pytest.approx(100 * (2 / 3 + 4 / 5 + 1 + 0) / 4)
    # keep: the output keeps a and c twice each, and the references keep a twice and c once.
    assert scores.keep == pytest.approx(100 * (6 / 7) / 4)
    # delete: the output deletes b twice, and the references c once too. All delete every longer n-gram.
    assert scores.delete == pytest.approx(100 * (4 / 5 + 1 + 1 + 0) / 4)
    assert scores.sari == pytest.approx((scores.add + scores.keep + scores.delete) / 3)


def test_counts_are_summed_over_the_corpus_before_f1() -> None:
    scores = score(["a", "a"], ["b", "c d e"], [["b", "f"]])
    assert scores.add == pytest.approx(100 * (2 * 1 / (4 + 2)) / 4)


def test_bleu_ignores_case_and_punishes_brevity() -> None:
    assert score(["x"], ["A b c d"], [["a b c d e"]]).bleu == pytest.approx(100 * math.exp(1 - 5 / 4))


def test_shares_and_grade() -> None:
    sources = ["It is red, I think.", "He ran and he fell.", "Go. Now.", "Go."]
    scores = score(sources, ["it is red , i think .", "He ran. He fell.", "Go. Run.", ""], [sources])
    assert (scores.sentences, scores.unchanged, scores.split) == (4, 25, 25)
    assert scores.fkgl == pytest.approx(0.39 * 11 / 5 + 11.8 - 15.59)


@pytest.mark.parametrize(
    ("line", "number"),
    [
        ("Dr. Li of the U.S. Navy met J. Roe, e.g. at 2.5 km.", 1),
        ("he met dr . li . she left .", 2),
        ('He said "Go." She went! Why?', 3),
        (" . ", 0),
    ],
)
def test_sentences_are_counted_in_plain_and_tokenised_text(line: str, number: int) -> None:
    assert len(split_sentences(line)) == number


@pytest.mark.parametrize(
    ("sources", "outputs", "references"),
    [([], [], [[]]), (["a"], [], [["a"]]), (["a"], ["a"], []), (["a"], ["a"], [["a", "b"]]), (["a"], ["a"], ["a"])],
)
def test_lists_must_line_up(sources: list[str], outputs: list[str], references: list[list[str]]) -> None:
    with pytest.raises(InputError):
        score(sources, outputs, references)


def test_scoring_and_the_command_need_no_torch() -> None:
    code = "import sys, editnts.cli, editnts.training.evaluation; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
