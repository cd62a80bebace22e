"""How sentences are laid out over a device: in padded batches, or one at a time on several threads."""

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from editnts.model.runtime import Runtime

Item = TypeVar("Item")


class Layout(NamedTuple):
    runtime: Runtime
    bucket: int = 8
    """A row is padded to a multiple of this. Its own length fixes its padding, so its batch never moves its scores."""
    max_batch_pieces: int = 1024
    lanes: Sequence[Runtime] = ()
    """Each is for one thread, which takes a few sentences at a time. One's Python then runs beside another's graph."""
    max_share: int = 16
    """A lane takes up to this many, and does each stage for them all, while its code and weights are in the cache."""

    @classmethod
    def batched(cls, runtime: Runtime) -> "Layout":
        """In padded batches of a size that suits the device."""
        return cls(runtime, bucket=32, max_batch_pieces=16_384) if runtime.device == "cuda" else cls(runtime)

    @property
    def batches_at_once(self) -> int:
        """How many are encoded before any is searched. Padded batches are large, so only one is held at a time."""
        return self.max_share if self.bucket == 1 else 1

    def share_out(self, work: Callable[[Sequence[Item], Runtime], None], items: Sequence[Item]) -> None:
        """Items are begun in order, so put the costliest first."""
        if len(self.lanes) < 2 or len(items) < 2:
            work(items, self.runtime)
            return
        waiting = deque(self._shares(items))
        errors: list[BaseException] = []

        def drive(runtime: Runtime) -> None:
            while not errors:
                try:
                    share = waiting.popleft()
                except IndexError:
                    return
                try:
                    work(share, runtime)
                except BaseException as error:
                    errors.append(error)

        # Not a ThreadPoolExecutor: that refuses work once the caller's main thread has ended, and hangs after a fork.
        threads = [threading.Thread(target=drive, args=(lane,), daemon=True) for lane in self.lanes[1 : len(items)]]
        try:
            for thread in threads:
                thread.start()
            drive(self.lanes[0])
        finally:  # if a thread cannot start, the others must not work on while the caller tries again
            waiting.clear()
            for thread in filter(threading.Thread.is_alive, threads):
                thread.join()
        if errors:
            raise errors[0]

    def _shares(self, items: Sequence[Item]) -> Iterator[Sequence[Item]]:
        """They shrink towards the end, so that the lanes finish together."""
        first = 0
        while left := len(items) - first:
            size = min(self.max_share, max(1, left // (2 * len(self.lanes))))
            yield items[first : first + size]
            first += size
