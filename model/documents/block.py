"""A run of prose, and the way back from it to the source."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate

from editnts.model.documents.dialects import Dialect
from editnts.model.documents.pieces import BOUNDARY, Kind, Piece
from editnts.model.documents.slot import Slot
from editnts.model.documents.spread import Replacement, spread
from editnts.model.tokens import OPAQUE

__all__ = ["OPAQUE", "Block"]

_LAYOUT = re.compile(r"\r\n|[\t\n\v\f\r\x1c-\x1e\x85\u2028\u2029]")


class Block:
    """One paragraph, heading, list item or table cell. No sentence crosses from one block to another.

    `text` is the prose as a reader sees it. A line break is one "\\n" there, and an opaque thing is one U+FFFC.
    """

    __slots__ = ("_dialect", "_offsets", "_pieces", "_source", "heading", "one_sentence", "text")

    def __init__(
        self, source: str, pieces: Sequence[Piece], dialect: Dialect, heading: bool = False, one_sentence: bool = False
    ) -> None:
        self.text = "".join(piece.text for piece in pieces)
        self.heading = heading
        self.one_sentence = one_sentence
        self._source = source
        self._pieces = pieces
        self._dialect = dialect
        self._offsets = [0, *accumulate(len(piece.text) for piece in pieces)]

    def __repr__(self) -> str:
        return f"Block({self.text!r}, heading={self.heading})"

    def locate(self, start: int, end: int) -> tuple[int, int]:
        """The span of the source that holds `text[start:end]`, without the markup at its ends."""
        self._check(start, end)
        first = self._character(start)[0] if start < len(self.text) else self._character(start - 1)[1]
        return first, self._character(end - 1)[1] if end > start else first

    def place(self, start: int, end: int, new: str) -> list[Replacement] | None:
        """The source replacements, in order, that make `text[start:end]` read `new`; None if none are safe.

        A line break in the span stays, and stands for a space of `new`. If `new` has none to spare, the break takes
        over the space after or before the span, so a replacement can reach one character beyond it. Placements are
        safe together as long as their replacements do not overlap.
        """
        self._check(start, end)
        if new == self.text[start:end]:
            return []
        new = _LAYOUT.sub(" ", new)
        parts = self._parts(start, end)
        placed = spread(parts, new)
        if placed is None and len(parts) > 1:
            if self.text[end : end + 1] == " ":
                placed = spread(self._parts(start, end + 1), new + " ")
            if placed is None and self.text[start - 1 : start] == " ":
                placed = spread(self._parts(start - 1, end), " " + new)
        return placed

    def _check(self, start: int, end: int) -> None:
        if not 0 <= start <= end <= len(self.text):
            raise IndexError(f"{start}:{end} is not a span of a block of {len(self.text)} characters")

    def _character(self, at: int) -> tuple[int, int]:
        index = bisect_right(self._offsets, at) - 1
        at -= self._offsets[index]
        return self._pieces[index].source_span(at, at + 1)

    def _parts(self, start: int, end: int) -> list[Slot | Piece]:
        """Every piece that the span covers or touches, cut down to the span."""
        pieces, offsets = self._pieces, self._offsets
        parts: list[Slot | Piece] = []
        for index in range(max(bisect_left(offsets, start) - 1, 0), min(bisect_right(offsets, end), len(pieces))):
            piece = pieces[index]
            first, last = max(start - offsets[index], 0), min(end - offsets[index], len(piece.text))
            if piece.kind is Kind.PLAIN:
                before = pieces[index - 1] if index else BOUNDARY
                after = pieces[index + 1] if index + 1 < len(pieces) else BOUNDARY
                parts.append(Slot(self._source, self._dialect, before, piece, after, first, last))
            else:
                parts.append(piece.cut(first, last))
        return parts
