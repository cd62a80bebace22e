"""Builds the table of changes from graded lists, and counts each change's record in the training data."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from editnts.model.change import Kind, kind_of
from editnts.model.columns import Columns, read_columns
from editnts.model.errors import FileError
from editnts.model.files import read_lines
from editnts.model.spelling import respell
from editnts.model.table import Entry, Grade, Record, Table
from editnts.model.tokens import Words, tokenize, words_of

Key = tuple[Words, Words]

FOLDS = 8
_WORDINGS, _GRADES = Columns(("old",), ("new",)), Columns(("old",), ("verdict", "grade"))


def read_swaps(path: Path) -> Iterator[Entry]:
    """A table with the columns old, new and verdict. Each row serves the UK and the US spelling of its old words."""
    lines = read_lines(path)
    grades = {line: grade.upper() for line, _, grade in read_columns(lines, path, _GRADES)}
    for line, old, new in read_columns(lines, path, _WORDINGS):
        if not old or grades.get(line) not in Grade.__members__:
            raise FileError(f"{path}, line {line}: expected old words, new words, and safe, usual or context")
        wording = respell(tuple(token.text for token in tokenize(new)), "us")
        for spelling in dict.fromkeys(respell(words_of(old), variety) for variety in ("us", "uk")):
            yield Entry(spelling, wording, Record(grade=Grade[grades[line]]))


def is_worth_trying(entry: Entry) -> bool:
    """The critic is almost never sure of a swap that is mostly wrong. It can be of a split, where syntax decides."""
    return entry.record.odds > (-2.3 if kind_of(entry) is Kind.SPLIT else -1.4)


class Tally:
    """Records, counted by fold.

    A training sentence is shown each change's record from the other folds only. Otherwise the record would hold the
    very verdict that the critic is asked for, and it would learn to trust records more than they deserve.
    """

    def __init__(self, entries: Iterable[Entry]) -> None:
        self.entries: dict[Key, Entry] = {}
        for entry in entries:
            known = self.entries.get(entry.key, entry).record
            self.entries[entry.key] = entry._replace(record=known._replace(grade=entry.record.grade))
        self._table = Table(self.entries.values())
        self._counts: Counter[tuple[object, ...]] = Counter()

    def count_verdict(self, fold: int, key: Key, right: bool) -> None:
        self._count(fold, "right" if right else "wrong", key)

    def count_pair(self, fold: int, source: Words, made: Iterable[Key]) -> None:
        for key in made:
            self._count(fold, "made", key)
        for _, old in {(at, entry.old) for at, entry in self._table.matches(source)}:
            self._count(fold, "seen", old)

    def entry(self, key: Key, without_fold: int | None = None) -> Entry:
        entry, counts = self.entries[key], self._counts
        subjects = ("right", key), ("wrong", key), ("made", key), ("seen", key[0])
        found = [counts[subject] - counts[*subject, without_fold] for subject in subjects]
        totals = [before + now for before, now in zip(entry.record, found, strict=False)]
        return entry._replace(record=Record._make([*totals, entry.record.grade]))

    def table(self) -> Table:
        return Table(filter(is_worth_trying, map(self.entry, self.entries)))

    def _count(self, fold: int, what: str, subject: object) -> None:
        self._counts[what, subject] += 1
        self._counts[what, subject, fold] += 1
