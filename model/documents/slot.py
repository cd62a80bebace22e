"""Decides whether a stretch of plain prose can be rewritten without changing the markup round it.

Edits are judged one at a time, yet any subset must be safe. A piece's neighbours limit its first and last character,
and deletions can bring an inner character to the edge. So a deletion may uncover only certain places, and every edit
at such a place must obey the edge's limit too. By induction, whatever ends up at the edge is allowed there.
"""

import re
from dataclasses import dataclass

from editnts.model.documents.dialects import Dialect
from editnts.model.documents.pieces import ANY, NO_WORD, VISIBLE, Kind, Piece, class_of, may_touch
from editnts.model.tokens import OPAQUE

_CONTEXT = 40  # characters; longer than any list marker or entity name
_HALF_A_MARKER = re.compile(r"[-+#>=:|.)\d\s]*")
_HALF_AN_ENTITY = re.compile(r"&#?\w+\Z")


def _allowed(limit: str, present: str, deleting: bool) -> str:
    """The classes that may stand at an edge. What is there now parses as it should, whatever the limit."""
    kind = class_of(present) if present else ""
    if limit == ANY and deleting:  # any limit will do to keep deletions from emptying the piece
        limit = NO_WORD if kind == "s" else VISIBLE
    return limit + kind


def _can_be_uncovered(outer: str, inner: str, allowed: str, from_right: bool = False) -> bool:
    """Whether a deletion from an edge may stop between the characters `outer` and `inner`."""
    passed, reached = class_of(outer), class_of(inner)
    if reached not in allowed:
        return False
    if "s" in allowed:
        return passed != "s"
    return passed == "s" or (passed == "p" and (reached == "w" or from_right))


@dataclass(frozen=True, slots=True)
class Slot:
    """`piece.text[start:end]`, with all that decides what may be written there."""

    source: str
    dialect: Dialect
    before: Piece
    piece: Piece
    after: Piece
    start: int
    end: int

    @property
    def old(self) -> str:
        return self.piece.text[self.start : self.end]

    @property
    def just_inside_markup(self) -> bool:
        at_start, at_end = self.end == 0, self.start == len(self.piece.text)
        return (at_start and self.before.kind is Kind.OPEN) or (at_end and self.after.kind is Kind.CLOSE)

    def write(self, new: str) -> str | None:
        """The source text that makes this slot read `new`, or None if that is unsafe."""
        if OPAQUE in new or not (self.piece.text or self._may_vanish()):
            return None
        if not self._keeps_left_edge(new) or not self._keeps_right_edge(new):
            return None
        start, end = self.piece.source_span(self.start, self.end)
        starts_line = self.start == 0 and self.before.kind is Kind.WRAP
        written = self.dialect.escape(new, "\n" if starts_line else self.source[start - 1])
        if written is None:
            return None
        behind, ahead = self.source[max(start - _CONTEXT, 0) : start], written + self.source[end : end + _CONTEXT]
        if ahead.startswith(";") and _HALF_AN_ENTITY.search(behind):
            return None
        if not new and behind[-1:] + ahead[:1] in ("](", "][", "]:", "!["):
            return None
        return None if self._opens_block(written, ahead) else written

    def _keeps_left_edge(self, new: str) -> bool:
        text, start, end = self.piece.text, self.start, self.end
        allowed = _allowed(self.before.right, text[:1], not new)
        if 0 < start < len(text) and not _can_be_uncovered(text[start - 1], text[start], allowed):
            return True
        if 0 < start == len(text) and not self._may_vanish():
            return True
        if new:
            return class_of(new[0]) in allowed
        return self._may_vanish() if end == len(text) else _can_be_uncovered(text[end - 1], text[end], allowed)

    def _keeps_right_edge(self, new: str) -> bool:
        text, start, end = self.piece.text, self.start, self.end
        allowed = _allowed(self.after.left, text[-1:], not new)
        if 0 < end < len(text) and not _can_be_uncovered(text[end], text[end - 1], allowed, True):
            return True
        if 0 == end < len(text) and not self._may_vanish():
            return True
        if new:
            return class_of(new[-1]) in allowed
        return self._may_vanish() if start == 0 else _can_be_uncovered(text[start], text[start - 1], allowed, True)

    def _may_vanish(self) -> bool:
        neighbour = self.after if self.before.kind is Kind.WRAP else self.before
        return may_touch(self.before, self.after) and not self.dialect.needs_company.match(self.source, neighbour.start)

    def _opens_block(self, written: str, ahead: str) -> bool:
        """Whether the line could come to start like a list item, a heading, a quotation or a rule."""
        if self.before.kind is not Kind.WRAP or self.start > _CONTEXT:
            return False
        text, marker = self.piece.text, self.dialect.marker
        lead = text[: self.start]
        if marker.match(lead + ahead) and not marker.match(text):
            return True
        if not written and _HALF_A_MARKER.fullmatch(lead):
            # Further deletions could bring any later word of the line to the front.
            return bool(self.dialect.near_marker.search(lead + text[self.end :]))
        # A later edit could put a full stop after a number that this one leaves at the front.
        return (lead + written).isdecimal() and bool(marker.match(lead + written + ". "))
