"""The table of known changes. The shipped model searches only among these."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum
from functools import cached_property, partial
from typing import NamedTuple

from editnts.model.tokens import Words, fold

COLUMNS = ("old", "new", "right", "wrong", "made", "seen", "grade")
RECORD_FEATURES = 6


class Grade(IntEnum):
    """In how many of its contexts a change was expected to be right, before any verdict."""

    CONTEXT = 0
    USUAL = 1
    SAFE = 2


_PRIOR = {Grade.CONTEXT: 0.25, Grade.USUAL: 0.6, Grade.SAFE: 0.9}
_PRIOR_VERDICTS = 3


class Record(NamedTuple):
    """What is known of a change, whatever its context."""

    right: int = 0
    wrong: int = 0
    made: int = 0
    """How often the training pairs make it."""
    seen: int = 0
    """How often their sources hold its old words."""
    grade: Grade = Grade.CONTEXT

    @property
    def odds(self) -> float:
        """Log-odds that it is right: its grade counts as a few verdicts."""
        prior = _PRIOR[self.grade]
        return math.log((self.right + _PRIOR_VERDICTS * prior) / (self.wrong + _PRIOR_VERDICTS * (1 - prior)))

    def features(self) -> tuple[float, ...]:
        judged, made = math.log1p(self.right + self.wrong) / 3, math.log1p(self.made) / 3
        share = math.log((self.made + 0.1) / (max(self.seen, self.made) + 1)) / 3
        return self.odds / 2, judged, self.odds * judged / 2, made, share, self.grade - 1


class Entry(NamedTuple):
    old: Words
    """Folded."""
    new: Words
    """In the letter case that it has inside a sentence: "TV", "I"."""
    record: Record = Record()

    @property
    def key(self) -> tuple[Words, Words]:
        return self.old, tuple(map(fold, self.new))


class _Group:
    """The entries that start with one word. They are read when first met: reading all would slow every start."""

    def __init__(self, read: Callable[[], Iterable[Entry]]) -> None:
        self._read = read

    @cached_property
    def by_old(self) -> dict[Words, list[Entry]]:
        found: dict[Words, list[Entry]] = {}
        for entry in self._read():
            found.setdefault(entry.old, []).append(entry)
        return found

    @cached_property
    def longest(self) -> int:
        return max(map(len, self.by_old))


class Table:
    def __init__(self, entries: Iterable[Entry]) -> None:
        groups = defaultdict(list)
        for entry in entries:
            groups[entry.old[0]].append(entry)
        self._groups = {word: _Group(group.copy) for word, group in groups.items()}

    def __iter__(self) -> Iterator[Entry]:
        return (entry for group in self._groups.values() for entries in group.by_old.values() for entry in entries)

    def matches(self, words: Words) -> Iterator[tuple[int, Entry]]:
        """Each entry whose old words stand in the sentence, and where they start."""
        for start, word in enumerate(words):
            if group := self._groups.get(word):
                for end in range(start + 1, min(start + group.longest, len(words)) + 1):
                    for entry in group.by_old.get(words[start:end], ()):
                        yield start, entry

    def dumps(self) -> str:
        rows = sorted((" ".join(old), " ".join(new), *(str(int(n)) for n in record)) for old, new, record in self)
        return "".join("\t".join(row) + "\n" for row in [COLUMNS, *rows])

    @classmethod
    def loads(cls, text: str) -> "Table":
        groups = defaultdict(list)
        for line in text.split("\n")[1:-1]:
            groups[line.split(maxsplit=1)[0]].append(line)
        table = cls(())
        table._groups = {word: _Group(partial(map, _entry, lines)) for word, lines in groups.items()}
        return table


def _entry(line: str) -> Entry:
    old, new, *counts, grade = line.split("\t")
    return Entry(tuple(old.split()), tuple(new.split()), Record._make([*map(int, counts), Grade(int(grade))]))
