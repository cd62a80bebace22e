"""Gathers what a parser finds into blocks."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from editnts.model.documents.block import Block
from editnts.model.documents.dialects import Dialect
from editnts.model.documents.pieces import ANY, BOUNDARY, UNCHANGED, VISIBLE, Kind, Piece, may_touch
from editnts.model.documents.placeholders import hide_placeholders

Span = tuple[int, int]

_NEWLINE = re.compile(r"\r\n?|\n")
_BREAK = re.compile(r"(\r\n?|\n)|[\v\f\x1c-\x1e\x85\u2028\u2029]")


def body_start(source: str) -> int:
    """Where the text starts, after any byte order mark."""
    return int(source.startswith("\ufeff"))


def line_spans(source: str) -> Iterator[Span]:
    start = body_start(source)
    for newline in _NEWLINE.finditer(source):
        yield start, newline.start()
        start = newline.end()
    yield start, len(source)


class Excerpt:
    """Stretches of the source, joined by newlines that stand for all that lies between them."""

    def __init__(self, source: str, spans: Sequence[Span]) -> None:
        self.text = "\n".join(source[start:end] for start, end in spans)
        self._spans = spans
        self._offsets = [0, *accumulate(end - start + 1 for start, end in spans[:-1])]

    def position(self, at: int) -> int:
        index = bisect_right(self._offsets, at) - 1
        return self._spans[index][0] + at - self._offsets[index]


class Builder:
    """Takes the parts of an excerpt in order, by their offsets in the excerpt."""

    def __init__(self, source: str, excerpt: Excerpt, dialect: Dialect) -> None:
        self.excerpt = excerpt
        self._source = source
        self._dialect = dialect
        self._pieces: list[Piece] = []

    def prose(self, start: int, end: int, kind: Kind = Kind.PLAIN) -> None:
        for found in _BREAK.finditer(self.excerpt.text, start, end):
            self._literal(start, found.start(), kind)
            if found[1]:
                self.wrap(*found.span())
            else:
                self.add(Kind.ATOM, "\n", *found.span(), UNCHANGED, UNCHANGED)
            start = found.end()
        self._literal(start, end, kind)

    def wrap(self, start: int, end: int) -> None:
        pieces = self._pieces
        start, end = self.excerpt.position(start), self.excerpt.position(end)
        if pieces and pieces[-1].kind in (Kind.PLAIN, Kind.LOCKED):
            last = pieces.pop()
            kept = len(last.text.rstrip(" \t"))
            start = last.start + kept
            if kept:
                pieces.append(last.cut(0, kept))
        if pieces and pieces[-1].kind is Kind.WRAP:
            start = pieces.pop().start
        pieces.append(Piece(Kind.WRAP, "\n", start, end, VISIBLE, VISIBLE))

    def add(self, kind: Kind, text: str, start: int, end: int, left: str = ANY, right: str = ANY) -> None:
        self._pieces.append(Piece(kind, text, self.excerpt.position(start), self.excerpt.position(end), left, right))

    def finish(self, heading: bool = False, one_sentence: bool = False) -> Iterator[Block]:
        """The block gathered so far, unless it is blank. The builder then starts afresh."""
        pieces, self._pieces = _trim(self._pieces), []
        if pieces:
            pieces = list(_make_room(hide_placeholders(pieces)))
            yield Block(self._source, pieces, self._dialect, heading, one_sentence)

    def _literal(self, start: int, end: int, kind: Kind) -> None:
        pieces, text = self._pieces, self.excerpt.text[start:end]
        if pieces and pieces[-1].kind is Kind.WRAP and text.startswith((" ", "\t")):
            text = text.lstrip(" \t")
            pieces[-1] = pieces[-1]._replace(end=self.excerpt.position(end - len(text)))
        if text:
            end = self.excerpt.position(end)
            limit = ANY if kind is Kind.PLAIN else UNCHANGED
            pieces.append(Piece(kind, text, end - len(text), end, limit, limit))


def _trim(pieces: list[Piece]) -> list[Piece]:
    """Drops the white space at each end, but not the markup there, which still limits its neighbours."""
    visible = [index for index, piece in enumerate(pieces) if piece.text.strip()]
    if not visible:
        return []
    first, last = visible[0], visible[-1]
    piece = pieces[first]
    pieces[first] = piece.cut(len(piece.text) - len(piece.text.lstrip()), len(piece.text))
    pieces[last] = pieces[last].cut(0, len(pieces[last].text.rstrip()))
    return [piece for index, piece in enumerate(pieces) if first <= index <= last or not piece.text]


def _make_room(pieces: Iterator[Piece]) -> Iterator[Piece]:
    """Adds empty prose where a line starts or ends with markup or an opaque thing, so that words can go there."""
    before = BOUNDARY
    for piece in pieces:
        if may_touch(before, piece):
            at = piece.start if before.kind is Kind.WRAP else before.end
            yield Piece(Kind.PLAIN, "", at, at)
        yield piece
        before = piece
    if may_touch(before, BOUNDARY):
        yield Piece(Kind.PLAIN, "", before.end, before.end)
