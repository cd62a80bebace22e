"""A request's `protect` and `glossary` terms."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from weakref import WeakValueDictionary

import regex

from editnts.model.change import Change, Kind, make_change
from editnts.model.options import Options
from editnts.model.reading import Reading
from editnts.model.table import Entry
from editnts.model.terms import Terms
from editnts.model.tokens import tokenize

_ADDRESS = regex.compile(r"[@_\\]|://|^[/.~#-]|\w\w\.\w")
_IN_USE: "WeakValueDictionary[int, HouseStyle]" = WeakValueDictionary()


class HouseStyle:
    def __init__(self, options: Options) -> None:
        self._options = options

    @classmethod
    def of(cls, options: Options) -> "HouseStyle":
        """The texts of a batch share one, and it goes when they do."""
        return _IN_USE.setdefault(id(options), cls(options))

    @cached_property
    def protect(self) -> Terms:
        return Terms(dict.fromkeys(self._options.protect, ""))

    @cached_property
    def glossary(self) -> Terms:
        return Terms(self._options.glossary)

    def glossary_changes(self, reading: Reading) -> Iterator[Change]:
        """From left to right, the longest term first. They may overlap. A URL or a file name is not prose."""
        for start, end, wording in self.glossary.find(reading.text):
            tokens = reading.tokens
            first = bisect_right(tokens, start, key=lambda token: token.end)
            last = bisect_left(tokens, end, key=lambda token: token.end)
            before, after = reading.text[tokens[first].start : start], reading.text[end : tokens[last].end]
            if (before and _ADDRESS.search(tokens[first].text)) or (after and _ADDRESS.search(tokens[last].text)):
                continue
            wording = before + wording.strip() + after
            entry = Entry(reading.words[first : last + 1], tuple(token.text for token in tokenize(wording)))
            yield make_change(reading, first, entry, Kind.GLOSSARY, wording)

    def objects_to(self, change: Change) -> bool:
        """Whether the model's change would write a term that the glossary replaces."""
        return any(self.glossary.find(change.text))
