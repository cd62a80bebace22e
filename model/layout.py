"""How sentences are laid out over a device: in padded batches, or one at a time on several threads."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from editnts.model.runtime import Runtime

Item = TypeVar("Item")


class Layout(NamedTuple):
    runtime: Runtime
    bucket: int = 8
    """A row is padded to a multiple of this. Its own length fixes its padding, so its batch never moves its scores."""
    max_batch_pieces: int = 1024
    lanes: Sequence[Runtime] = ()
    """Each is for one thread, which takes one sentence after another. One's Python then runs beside another's graph."""

    def share_out(self, work: Callable[[Sequence[Item], Runtime], None], items: Sequence[Item]) -> None:
        """Items are begun in order, so put the costliest first."""
        if len(self.lanes) < 2 or len(items) < 2:
            work(items, self.runtime)
            return
        waiting = deque(items)
        errors: list[BaseException] = []

        def drive(runtime: Runtime) -> None:
            while not errors:
                try:
                    item = waiting.popleft()
                except IndexError:
                    return
                try:
                    work([item], runtime)
                except BaseException as error:
                    errors.append(error)

        # Not a ThreadPoolExecutor: that refuses work once the caller's main thread has ended, and hangs after a fork.
        threads = [threading.Thread(target=drive, args=(lane,), daemon=True) for lane in self.lanes[1 : len(items)]]
        for thread in threads:
            thread.start()
        drive(self.lanes[0])
        for thread in threads:
            thread.join()
        if errors:
            raise errors[0]
