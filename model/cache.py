"""Remembers what became of recent sentences, since letters and contracts repeat theirs, and editors resend a text."""

import hashlib
import threading
from collections import OrderedDict
from typing import NamedTuple

from editnts.model.change import Change
from editnts.model.sentence import Replacement, Sentence

MAX_CHANGES, MAX_CHARACTERS = 16, 500
"""A sentence with more changes, or more old and new text in them, is not kept. This bounds the size of an entry."""


class _Entry(NamedTuple):
    reason: str | None
    outcomes: list[list[Change]]
    placed: dict[Change, list[Replacement]]
    """All that the search learned of the markup round the sentence. It must hold in the new place too."""


class SentenceCache:
    """The least recently used entry goes first. An entry holds a digest of its sentence, and the changed words."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._entries: OrderedDict[bytes, _Entry] = OrderedDict()
        self._lock = threading.Lock()

    def recall(self, sentence: Sentence) -> bool:
        """Gives the sentence the outcomes that the search would, if they are known."""
        if not self._size:
            return False
        key = _key(sentence)
        with self._lock:
            if (entry := self._entries.get(key)) is None:
                return False
            self._entries.move_to_end(key)
        if any(_relative(sentence, change) != placed for change, placed in entry.placed.items()):
            return False
        sentence.reason, sentence.outcomes = entry.reason, entry.outcomes
        return True

    def keep(self, sentence: Sentence) -> None:
        assert sentence.outcomes is not None
        if not self._size or len(sentence.placed) > MAX_CHANGES:
            return
        if sum(change.end - change.start + len(change.text) for change in sentence.placed) > MAX_CHARACTERS:
            return
        placed = {change: _relative(sentence, change) for change in sentence.placed}
        key = _key(sentence)
        with self._lock:
            self._entries[key] = _Entry(sentence.reason, sentence.outcomes, placed)
            if len(self._entries) > self._size:
                self._entries.popitem(last=False)


def _key(sentence: Sentence) -> bytes:
    reading = sentence.reading
    digest = hashlib.sha256(f"{sentence.variety} {reading.heading} {len(reading.text)} ".encode())
    for part in sentence.style.digest, sentence.locked, sentence.protected, reading.text.encode():
        digest.update(part)
    return digest.digest()


def _relative(sentence: Sentence, change: Change) -> list[Replacement]:
    origin = sentence.block.locate(sentence.offset, sentence.offset)[0]
    return [(start - origin, end - origin, new) for start, end, new in sentence.place(change)]
