"""The changes that a sentence is open to: those in the table that pass every guard."""

from collections.abc import Callable, Iterator
from functools import partial

from editnts.model.asides import asides
from editnts.model.change import Change, Kind, kind_of, make_change
from editnts.model.guards.facts import is_fixed, quoted
from editnts.model.guards.senses import keeps_sense
from editnts.model.guards.splits import has_room_to_split, splits_go_together, splits_soundly
from editnts.model.guards.wording import go_together, reads_cleanly
from editnts.model.reading import Reading
from editnts.model.spelling import Variety, respell
from editnts.model.table import Entry, Table

MAX_CANDIDATES = 96
"""Of one sentence. Beyond this, those with the worst records are not tried."""


def mask(length: int, spans: list[tuple[int, int]]) -> bytearray:
    """One byte a character, set inside the spans."""
    marked = bytearray(length)
    for start, end in spans:
        marked[start:end] = b"\x01" * (end - start)
    return marked


def candidates(
    reading: Reading,
    table: Table,
    locked: bytearray | None = None,
    variety: Variety = "us",
    *,
    drop_asides: bool = False,
    wanted: Callable[[Change], bool] = lambda _: True,
) -> list[Change]:
    """In the order of the sentence. `locked` masks the characters that must stay; by default, its quotations.

    `wanted` is asked before the costlier guards are.
    """
    if locked is None:
        locked = mask(len(reading.text), quoted(reading.text))
    found: dict[tuple[int, int, str], Change] = {}
    fixed = partial(is_fixed, reading)
    for at, entry, kind in _proposals(reading, table, drop_asides):
        span = range(at, at + len(entry.old))
        if (kind is Kind.SPLIT and not has_room_to_split(reading, span, entry)) or any(map(fixed, span)):
            continue
        change = make_change(reading, at, entry._replace(new=respell(entry.new, variety)), kind)
        if not any(locked[change.start : change.end]) and wanted(change) and _is_sound(reading, change):
            found.setdefault((change.start, change.end, change.text), change)
    best = sorted(found.values(), key=lambda change: -change.entry.record.odds)[:MAX_CANDIDATES]
    return sorted(best, key=lambda change: change.swap)


def compatible(reading: Reading, first: Change, second: Change) -> bool:
    """Whether both may be made. The first starts no later than the second."""
    both_split = first.kind is second.kind is Kind.SPLIT
    return go_together(reading, first, second) and (not both_split or splits_go_together(reading, first, second))


def _proposals(reading: Reading, table: Table, drop_asides: bool) -> Iterator[tuple[int, Entry, Kind]]:
    for at, entry in table.matches(reading.words):
        yield at, entry, kind_of(entry)
    for at, entry in asides(reading) if drop_asides else ():
        yield at, entry, Kind.ASIDE


def _is_sound(reading: Reading, change: Change) -> bool:
    return (
        reads_cleanly(reading, change)
        and (change.kind is Kind.ASIDE or keeps_sense(reading.words, change.swap))
        and (change.kind is not Kind.SPLIT or splits_soundly(reading, change))
    )
