"""Decides from a request's size alone, before any work is done on it, whether there is room for it."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from editnts.model.options import Options
from editnts.service.errors import Refusal
from editnts.service.settings import Limits

SHORT_BYTES = 4096
TEXT_OVERHEAD_BYTES = 16  # an empty text is not free
PACE_DECAY = 0.99


def work_bytes(texts: Sequence[str], options: Options, default_beam: int) -> int:
    """Bytes × beam, where the bundle's beam counts as 1. A narrower beam is no discount: the encoder still runs."""
    beam = max(options.beam_size or default_beam, options.alternatives + 1, default_beam)
    size = sum(len(text.encode()) + TEXT_OVERHEAD_BYTES for text in texts)
    return size * beam // default_beam + sum(map(len, [*options.protect, *options.glossary]))


class Admission:
    """Every request takes one place. Only long ones draw on the bytes, so documents cannot shut short texts out.

    Used from the event loop alone, so it needs no lock.
    """

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self.requests = 0
        self.long_bytes = 0
        self._recent_s = 0.0
        self._recent_bytes = 1.0

    @contextmanager
    def admit(self, work: int, field: str) -> Iterator[None]:
        limits = self._limits
        if work > limits.max_queue_bytes:
            message = f"is {work} bytes of work, and the queue holds {limits.max_queue_bytes}"
            raise Refusal("work_too_large", f"{message}; send less, or narrow the beam", field)
        if self.requests >= limits.max_queue_requests:
            raise queue_full(1)
        long_bytes = work if work > SHORT_BYTES else 0
        if long_bytes and self.long_bytes:
            total = self.long_bytes + long_bytes
            # The oldest request is sure of only half the worker, and the pace is an estimate: hence a third.
            if total > limits.max_queue_bytes or self._seconds(total) > limits.max_request_s / 3:
                raise queue_full(self._seconds(self.long_bytes) / 2)
        self.requests += 1
        self.long_bytes += long_bytes
        try:
            yield
        finally:
            self.requests -= 1
            self.long_bytes -= long_bytes

    def record(self, work: int, busy_s: float) -> None:
        """Learns this machine's pace from a request that was finished."""
        self._recent_s = self._recent_s * PACE_DECAY + busy_s
        self._recent_bytes = self._recent_bytes * PACE_DECAY + work

    def _seconds(self, work: int) -> float:
        return work * self._recent_s / self._recent_bytes


def queue_full(wait_s: float) -> Refusal:
    seconds = min(max(math.ceil(wait_s), 1), 60)
    return Refusal("queue_full", f"The queue is full. Try again in {seconds} s.", headers={"Retry-After": str(seconds)})
