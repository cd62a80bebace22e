"""The parts that a block's prose is made of, each tied to its place in the source."""

import unicodedata
from enum import Enum, auto
from typing import NamedTuple

# Sets of character classes: (s)pace, (p)unctuation, (w)ord. CommonMark's emphasis turns on these three.
ANY = "spw"
VISIBLE = "pw"
NO_WORD = "sp"
UNCHANGED = ""  # only the class that is there now


class Kind(Enum):
    PLAIN = auto()  # reads as it is written; the only kind that can be edited
    LOCKED = auto()  # reads as it is written, but an edit could turn it into markup or break a link
    ATOM = auto()  # an entity, an escape or an opaque thing
    WRAP = auto()  # a line break, with the spaces and prefixes round it
    OPEN = auto()  # markup, which has no text
    CLOSE = auto()


class Piece(NamedTuple):
    kind: Kind
    text: str
    start: int  # in the source
    end: int
    left: str = ANY  # the classes of character that may stand next to it
    right: str = ANY

    def source_span(self, start: int, end: int) -> tuple[int, int]:
        """Where `text[start:end]` is written."""
        if self.kind in (Kind.PLAIN, Kind.LOCKED):
            return self.start + start, self.start + end
        return self.start, self.end

    def cut(self, start: int, end: int) -> "Piece":
        return Piece(self.kind, self.text[start:end], *self.source_span(start, end), self.left, self.right)


# Stands for what lies beyond each end of a block.
BOUNDARY = Piece(Kind.WRAP, "", 0, 0, VISIBLE, VISIBLE)


def class_of(character: str) -> str:
    category = unicodedata.category(character)
    if category == "Zs" or character in "\t\n\v\f\r":
        return "s"
    return "p" if category[0] in "PS" else "w"


def may_touch(before: Piece, after: Piece) -> bool:
    """Whether prose between two pieces can come or go: only between a line's end and the outside of something."""
    if before.kind is Kind.WRAP:
        return after.kind in (Kind.OPEN, Kind.ATOM) and after.left != UNCHANGED
    return after.kind is Kind.WRAP and before.kind in (Kind.CLOSE, Kind.ATOM) and before.right != UNCHANGED
