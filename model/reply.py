"""Builds a reply from edited sentences. The output is the input with spans replaced: text is never detokenised."""

from bisect import bisect_left
from collections.abc import Iterable
from itertools import count
from typing import Literal, NamedTuple

import regex

from editnts.model import readability
from editnts.model.change import Change, Kind
from editnts.model.options import Options
from editnts.model.program import STOP, program_for
from editnts.model.remaining import MAX_SENTENCE_WORDS, hard_words, long_pieces
from editnts.model.result import Alternative, Edit, Grade, Readability, Remaining, Result, SentenceReport, Status
from editnts.model.sentence import Sentence
from editnts.model.tokens import OPAQUE

_ASTRAL = regex.compile("[\U00010000-\U0010ffff]")
_LETTER = regex.compile(r"\p{L}")


class _Piece(NamedTuple):
    start: int
    end: int
    new: str
    change: int
    confidence: float


class Reply:
    def __init__(self, text: str, options: Options) -> None:
        self._text = text
        self._options = options
        self._astral: list[int] | None = None
        self._numbers = count()
        self._pieces: list[_Piece] = []
        self._reports: list[SentenceReport] = []
        self._remaining: list[Remaining] = []
        self._before = self._after = readability.Counts()

    def add(self, sentence: Sentence) -> None:
        assert sentence.outcomes is not None
        text = sentence.reading.text
        best, *others = (sorted([*sentence.forced, *found], key=lambda c: c.swap) for found in sentence.outcomes)
        if best and self._pieces and sentence.place(best[0])[0][0] < self._pieces[-1].end:
            del best[0]  # round a line wrap, both sentences would take the space between them
        if not best and not _LETTER.search(text):
            return
        self._pieces += self._numbered(sentence, best)
        start, end = sentence.block.locate(sentence.offset, sentence.offset + len(text))
        status: Status = "simplified" if best else "skipped" if sentence.reason else "unchanged"
        report = SentenceReport(
            start=self._offset(start), end=self._offset(end), status=status, reason=None if best else sentence.reason
        )
        if self._options.program:
            report.tokens, report.program = self._program(sentence, best)
        if self._options.alternatives:
            wordings = {_edited(text, changes): changes for changes in others if changes}
            wordings.pop(_edited(text, best), None)
            found = list(wordings.values())[: self._options.alternatives]
            report.alternatives = [self._alternative(sentence, changes, start, end) for changes in found]
        self._reports.append(report)
        if sentence.reason != "not_english":
            before = readability.count(text)
            after = readability.count(_edited(text, best)) if best else before
            splits = sum(change.kind is not Kind.GLOSSARY and "." in change.swap.new for change in best)
            self._before += before
            self._after += after + readability.Counts(splits, 0, 0)
            self._note_remaining(sentence, best, after.words)

    def result(self, model: str) -> Result:
        edits = self._trace(self._pieces, 0, len(self._text))
        grades = Readability(before=_grade(self._before), after=_grade(self._after))
        return Result(
            text=_output(edits),
            edits=edits,
            sentences=self._reports,
            remaining=self._remaining,
            readability=grades,
            model=model,
        )

    def _note_remaining(self, sentence: Sentence, changes: list[Change], words: int) -> None:
        found: list[tuple[tuple[int, int], Literal["hard_word", "long_sentence"]]] = []
        if words > MAX_SENTENCE_WORDS:
            found += ((span, "long_sentence") for span in long_pieces(sentence, changes))
        found += ((span, "hard_word") for span in hard_words(sentence, changes))
        for (low, high), kind in sorted(found, key=lambda item: item[0][0]):
            start, end = sentence.block.locate(sentence.offset + low, sentence.offset + high)
            self._remaining.append(Remaining(kind=kind, start=self._offset(start), end=self._offset(end)))

    def _numbered(self, sentence: Sentence, changes: list[Change]) -> list[_Piece]:
        return [
            _Piece(*replacement, number, round(change.confidence, 3))
            for change, number in zip(changes, self._numbers, strict=False)
            for replacement in sentence.place(change)
        ]

    def _alternative(self, sentence: Sentence, changes: list[Change], start: int, end: int) -> Alternative:
        pieces = self._numbered(sentence, changes)
        edits = self._trace(pieces, min(start, pieces[0].start), max(end, pieces[-1].end))
        return Alternative(text=_output(edits), edits=edits)

    def _program(self, sentence: Sentence, changes: list[Change]) -> tuple[list[str], list[str]]:
        words, tokens = sentence.reading.words, []
        for text, start, end in sentence.reading.tokens:
            if text == OPAQUE:
                text = self._text[slice(*sentence.block.locate(sentence.offset + start, sentence.offset + end))]
            tokens.append(text)
        steps = program_for(words, [change.swap for change in changes], 0, len(words))
        return tokens, [str(step) for step in [*steps, STOP]]

    def _trace(self, pieces: Iterable[_Piece], at: int, stop: int) -> list[Edit]:
        edits = []
        for start, end, new, change, confidence in [*pieces, _Piece(stop, stop, "", 0, 0)]:
            kept, low, high = self._offset(at), self._offset(start), self._offset(end)
            if at < start:
                edits.append(Edit(op="KEEP", text=self._text[at:start], start=kept, end=low))
            if start < end:
                old = self._text[start:end]
                edits.append(Edit(op="DELETE", text=old, start=low, end=high, change=change, confidence=confidence))
            if new:
                edits.append(Edit(op="ADD", text=new, start=high, end=high, change=change, confidence=confidence))
            at = end
        return edits

    def _offset(self, index: int) -> int:
        if self._options.offsets == "codepoint":
            return index
        if self._astral is None:
            self._astral = [match.start() for match in _ASTRAL.finditer(self._text)]
        return index + bisect_left(self._astral, index)


def _edited(text: str, changes: list[Change]) -> str:
    pieces: list[str] = []
    at = 0
    for change in changes:
        pieces += text[at : change.start], change.text
        at = change.end
    return "".join(pieces) + text[at:]


def _output(edits: list[Edit]) -> str:
    return "".join(edit.text for edit in edits if edit.op != "DELETE")


def _grade(counts: readability.Counts) -> Grade:
    level = readability.fkgl(counts)
    return Grade(fkgl=None if level is None else round(level, 1))
