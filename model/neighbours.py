"""The critic's memory for neighbours: how a change has fared beside the very words that it now stands beside.

The network judges grammar and sense in general. This linear model holds what it is too small to learn by heart, such as
that "maintain" may become "keep" before "records". Its features are hashed, so it stores no word.
"""

import zlib

import numpy as np
from numpy.typing import NDArray

from editnts.model.change import Change
from editnts.model.guards.wording import FUNCTION_WORDS
from editnts.model.reading import Reading
from editnts.model.tokens import is_word

SLOTS = 1 << 22
STEP = 1 / 32
"""The log-odds of one unit of a stored weight."""
_REACH = 5
_PLACES = [zlib.crc32(f"{place}\t".encode()) for place in range(16)]
"""Each feature's hash starts from its place in the list."""


class Neighbours:
    def __init__(self, weights: NDArray[np.int8] | None = None) -> None:
        self.weights = np.zeros(SLOTS, np.int8) if weights is None else weights

    def odds(self, features: list[int]) -> float:
        return STEP * int(self.weights[features].sum())


def features_of(reading: Reading, change: Change) -> list[int]:
    """Always equally many."""
    span, word = change.span, reading.word
    old, new = " ".join(change.entry.old), " ".join(change.entry.key[1])
    entry, first, last = f"{old}>{new}", new.partition(" ")[0], new.rpartition(" ")[2]
    left, right = word(span.start - 1), word(span.stop)
    subject, target = _content_word(reading, span.start - 1, -1), _content_word(reading, span.stop, 1)
    found = [
        (change.kind.name, change.entry.record.grade.name),
        (old,),
        (new,),
        *((entry, near) for near in ("", left, right, word(span.start - 2), word(span.stop + 1), subject, target)),
        *((old, near) for near in (left, right, target)),
        (first, left),
        (last, right),
        (new, target),
    ]
    return [zlib.crc32("\t".join(parts).encode(), place) % SLOTS for place, parts in zip(_PLACES, found, strict=True)]


def _content_word(reading: Reading, start: int, step: int) -> str:
    near = map(reading.word, range(start, start + step * _REACH, step))
    return next((word for word in near if is_word(word) and word not in FUNCTION_WORDS), "")
