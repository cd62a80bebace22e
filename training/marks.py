"""Labels on changes in sentences: verdicts, an editor's edits, or a language model's scores.

A label file holds no sentence, only its digest, so labels can be shared where the text may not be. After the header,
each line is a digest and then, between TABs, its marks: `start end label new words`. A label is +, - or a number.
"""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from editnts.model.change import ARTICLES, Change
from editnts.model.errors import FileError
from editnts.model.files import read_lines
from editnts.model.program import Swap
from editnts.model.reading import Reading
from editnts.model.tokens import join, words_of
from editnts.training.cleaning import unescape

HEADER = "# editnts labels 1"

_MARK = re.compile(r"(\d+) (\d+) ([+-]|-?\d+\.\d+)(?: (.*))?")
_JUDGED = re.compile(r"\{([+-])([^{}|]*)\|([^{}|]*)\}")


class Mark(NamedTuple):
    start: int
    end: int
    label: bool | float
    new: str

    def swap(self, reading: Reading) -> Swap | None:
        """In tokens, less an article that both sides begin with. None if it starts or ends inside a token."""
        inside = [i for i, token in enumerate(reading.tokens) if token.start < self.end and token.end > self.start]
        if not inside or reading.tokens[inside[0]].start < self.start or reading.tokens[inside[-1]].end > self.end:
            return None
        return without_article(reading.words, Swap(inside[0], inside[-1] + 1, words_of(self.new)))


def without_article(words: tuple[str, ...], swap: Swap) -> Swap:
    """A/an is mended wherever a change is made, so it is no part of what the change is."""
    start, end, new = swap
    return (
        Swap(start + 1, end, new[1:])
        if end - start > 1 and words[start] in ARTICLES and new[:1] in [("a",), ("an",)]
        else swap
    )


def mark_of(reading: Reading, change: Change, label: bool | float) -> Mark:
    return Mark(
        reading.tokens[change.span[0]].start, reading.tokens[change.span[-1]].end, label, join(change.entry.new)
    )


def digest(sentence: str) -> str:
    return hashlib.sha256(sentence.encode()).hexdigest()[:12]


def read_prose(paths: Iterable[Path]) -> list[str]:
    """Distinct sentences, one a line, in the form that digests are taken of."""
    return list(dict.fromkeys(sentence for path in paths for line in read_lines(path) if (sentence := unescape(line))))


def read_marks(path: Path) -> dict[str, list[Mark]]:
    """By digest."""
    lines = [(number, line.strip()) for number, line in enumerate(read_lines(path), 1) if line.strip()]
    if not lines or lines[0][1] != HEADER:
        raise FileError(f"{path}: the first line must be `{HEADER}`; if its number is higher, upgrade editnts")
    marks: dict[str, list[Mark]] = {}
    for number, line in lines[1:]:
        key, *fields = line.split("\t")
        found = [match for field in fields if (match := _MARK.fullmatch(field.strip()))]
        if len(found) < len(fields) or not re.fullmatch("[0-9a-f]{12}", key):
            raise FileError(f"{path}, line {number}: expected a digest, then `start end label new` between TABs")
        marks.setdefault(key, []).extend(
            Mark(int(m[1]), int(m[2]), m[3] == "+" if m[3] in "+-" else float(m[3]), m[4] or "") for m in found
        )
    return marks


def write_marks(path: Path, marks: Mapping[str, Iterable[Mark]]) -> None:
    def field(mark: Mark) -> str:
        label = "-+"[mark.label] if isinstance(mark.label, bool) else f"{mark.label:.1f}"
        return f"{mark.start} {mark.end} {label} {mark.new}".rstrip()

    lines = ["\t".join([key, *map(field, found)]) for key, found in marks.items()]
    path.write_text("\n".join([HEADER, *lines, ""]), encoding="utf-8")


def read_judged(path: Path) -> Iterator[tuple[str, list[Mark]]]:
    """Sentences that carry their verdicts: `{+old|new}` is right, and `{-old|new}` wrong."""
    for number, line in enumerate(map(unescape, read_lines(path)), 1):
        pieces = _JUDGED.split(line)  # kept, sign, old, new, kept, ...
        if line and (len(pieces) == 1 or re.search(r"\{[^{}]*\|", " ".join(pieces[::4]))):
            raise FileError(f"{path}, line {number}: expected each swap as {{+old|new}} or {{-old|new}}")
        sentence, marks = pieces[0], []
        for sign, old, new, kept in zip(*(pieces[i::4] for i in range(1, 5)), strict=True):
            marks.append(Mark(len(sentence), len(sentence) + len(old), sign == "+", new))
            sentence += old + kept
        if line:
            yield sentence, marks
