"""A request's `protect` and `glossary` terms."""

import hashlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple
from weakref import WeakValueDictionary

import regex

from editnts.model.change import Change, Kind, make_change
from editnts.model.options import MAX_TERM_LENGTH, Options
from editnts.model.reading import Reading
from editnts.model.table import Entry
from editnts.model.terms import Terms
from editnts.model.tokens import tokenize

# A term may be part of a compound ("oedema-like", "oedema's"), but not of a number, a contraction or an address.
_COMPOUND_HEAD = regex.compile(r"(?:[\p{L}\p{N}]+[-‐‑/])*")
_COMPOUND_TAIL = regex.compile(r"(?:[-‐‑/][\p{L}\p{N}]+)*(?:['’]s|\(s\)|-)?")
_IN_USE: "WeakValueDictionary[int, HouseStyle]" = WeakValueDictionary()


class _Match(NamedTuple):
    start: int
    end: int
    wording: str
    first: int
    last: int
    """The tokens that it starts and ends in."""


class HouseStyle:
    def __init__(self, options: Options) -> None:
        self._options = options

    @classmethod
    def of(cls, options: Options) -> "HouseStyle":
        """The texts of a batch share one, and it goes when they do."""
        return _IN_USE.setdefault(id(options), cls(options))

    @cached_property
    def digest(self) -> bytes:
        """Of all the request's options."""
        return hashlib.sha256(repr(self._options).encode()).digest()

    @cached_property
    def protect(self) -> Terms:
        return Terms(dict.fromkeys(self._options.protect, ""))

    @cached_property
    def glossary(self) -> Terms:
        return Terms(self._options.glossary)

    def glossary_changes(self, reading: Reading, protected: bytearray) -> Iterator[Change]:
        """From left to right. Terms that share a token, or follow a deleted one, are one change: their mends meet."""
        groups: list[list[_Match]] = []
        for match in self._matches(reading, protected):
            before = groups[-1][-1] if groups else None
            if before and match.first <= before.last + (not before.wording):
                groups[-1].append(match)
            else:
                groups.append([match])
        for group in groups:
            first, last = group[0].first, group[-1].last
            pieces: list[str] = []
            at = reading.tokens[first].start
            for match in group:
                pieces += reading.text[at : match.start], match.wording
                at = match.end
            wording = " ".join(("".join(pieces) + reading.text[at : reading.tokens[last].end]).split())
            entry = Entry(reading.words[first : last + 1], tuple(token.text for token in tokenize(wording)))
            yield make_change(reading, first, entry, Kind.GLOSSARY, wording)

    def objects_to(self, change: Change) -> bool:
        """Whether the model's change would write a term that the glossary replaces."""
        return any(self.glossary.find(change.text))

    def _matches(self, reading: Reading, protected: bytearray) -> Iterator[_Match]:
        """The leftmost and longest, with the punctuation that each takes along or must leave."""
        text, done = reading.text, 0
        for start, end, wording in self.glossary.find(text):
            if start < done or any(protected[start:end]):
                continue
            tokens = reading.tokens
            first = bisect_right(tokens, start, key=lambda token: token.end)
            last = bisect_left(tokens, end, key=lambda token: token.end)
            low, high = tokens[first].start, tokens[last].end
            if max(start - low, high - end) > MAX_TERM_LENGTH:
                continue
            if not (_COMPOUND_HEAD.fullmatch(text, low, start) and _COMPOUND_TAIL.fullmatch(text, end, high)):
                continue
            wording = wording.strip()
            if not wording and (start, end) == (low, high):
                opens, mark = first == reading.first_word, reading.word(last + 1)
                if (opens and mark in (",", ":", ".", "!")) or reading.word(first - 1) == mark == ",":
                    last, end = last + 1, tokens[last + 1].end
            elif end == len(text) and text.endswith(".") and not wording.endswith((".", "!", "?")):
                wording += "."  # the dot of "etc." ended the sentence too
            done = end
            yield _Match(start, end, wording, first, last)
