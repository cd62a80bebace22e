"""Finds what is still hard in an edited sentence. Spans are in its text as it was before the changes."""

import re
from collections.abc import Iterator, Sequence

from editnts.model.change import Change, Kind
from editnts.model.program import trim
from editnts.model.reading import Reading
from editnts.model.sentence import Sentence
from editnts.model.tokens import is_word

MAX_SENTENCE_WORDS = 25
MIN_HARD_LETTERS = 4
"""Shorter words that nobody has listed are mostly units and abbreviations."""

_PLAIN_TOKEN = re.compile(r"([a-z]+(?:-[a-z]+)*)(?:'s|\(s\))?")
_PART = re.compile(r"[a-z]+")
_VOWEL = re.compile(r"[aeiouy]")
_NO_NAME_ENDS_SO = re.compile(r"(?:ations?|ated|itis|osis|emia|ectomy|oscopy|ously|bility|i[sz]ed)$")


def hard_words(sentence: Sentence, changes: Sequence[Change]) -> Iterator[tuple[int, int]]:
    reading = sentence.reading
    familiar = reading.english.familiar
    if not familiar or sentence.reason:
        return
    for index in [i for i, word in enumerate(reading.words) if len(word) >= MIN_HARD_LETTERS and word not in familiar]:
        word, (text, start, _) = reading.words[index], reading.tokens[index]
        plain = _PLAIN_TOKEN.fullmatch(word)
        if not plain or any(c.swap.start <= index < c.swap.end and word not in c.swap.new for c in changes):
            continue
        # A compound with a part that is no known word may be the name of a program.
        if "-" in word and not all(part in familiar or _is_common(reading, part) for part in plain[1].split("-")):
            continue
        for part in _PART.finditer(plain[1]):
            low, high = start + part.start(), start + part.end()
            if len(part[0]) < MIN_HARD_LETTERS or part[0] in familiar or any(sentence.protected[low:high]):
                continue
            no_name = text.islower() or (_is_common(reading, part[0]) and _place_explains_capitals(reading, index))
            if no_name and _VOWEL.search(part[0]):
                yield low, high


def _is_common(reading: Reading, word: str) -> bool:
    return word in reading.english.not_names or bool(_NO_NAME_ENDS_SO.search(word))


def _place_explains_capitals(reading: Reading, index: int) -> bool:
    text, case = reading.tokens[index].text, reading.cases[index]
    if case == "upper" or (case == "title" and reading.heading and text.istitle()):
        return True
    named = any(token.text.istitle() for token in reading.tokens[index + 1 : index + 2])
    return reading.opens(index) and text[1:].islower() and not named


def long_pieces(sentence: Sentence, changes: Sequence[Change]) -> Iterator[tuple[int, int]]:
    """Of the sentences that our splits make of this one, those that have too many words."""
    reading = sentence.reading
    if sentence.reason == "too_long":
        yield 0, len(reading.text)
        return
    start = at = count = 0
    for change in changes:
        first, last, new = trim(reading.words, change.swap)
        count += sum(map(is_word, reading.words[at:first]))
        at = last
        if change.kind is not Kind.GLOSSARY and "." in new and 0 < first <= last < len(reading.tokens):
            if count + sum(map(is_word, new[: new.index(".")])) > MAX_SENTENCE_WORDS:
                yield start, reading.tokens[first - 1].end
            start, count, new = reading.tokens[last].start, 0, new[new.index(".") :]
        count += sum(map(is_word, new))
    if count + sum(map(is_word, reading.words[at:])) > MAX_SENTENCE_WORDS:
        yield start, len(reading.text)
