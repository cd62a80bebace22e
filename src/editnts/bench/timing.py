"""Times a system on sentences alone and together, here or in a process of its own."""

import multiprocessing
import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from editnts.model.errors import EditNTSError

ROUNDS = 3
SETTLE_S = 0.2
"""OpenMP's threads may spin for this long after their work, on the cores that the next system needs."""

Group = tuple[int, ...]
"""The places of the sentences that go into one call."""
Work = Callable[[Group], object]
Timer = Callable[[Sequence[Group]], list[float]]


class BenchError(EditNTSError):
    """A system did not do the work that it was to be timed on."""


class Unavailable(EditNTSError):
    """A peer cannot run here. The benchmark says why, and goes on without it."""


class Round(NamedTuple):
    latencies_s: list[tuple[int, float]]
    """Each with its sentence's place."""
    per_second: float


@dataclass
class System:
    title: str
    measure: Callable[[int], Round]
    """Runs the round with this number."""
    settings: dict[str, dict[str, int | str]] = field(default_factory=dict)
    """Those that a trial chose, for each use."""
    rounds: list[Round] = field(default_factory=list)


def seconds(work: Work, groups: Sequence[Group]) -> list[float]:
    times = []
    for group in groups:
        began = time.perf_counter()
        work(group)
        times.append(time.perf_counter() - began)
    return times


def timer(work: Work, child: Executor | None = None) -> Timer:
    """A child reads its own clock, so passing the work to it is not counted."""
    return lambda groups: child.submit(seconds, work, groups).result() if child else seconds(work, groups)


def alone_and_together(alone: Timer, together: Timer, count: int, singles: Sequence[int]) -> Callable[[int], Round]:
    """Each round times its share of `singles` one at a time, and then all `count` sentences in one call."""

    def measure(number: int) -> Round:
        share = singles[number::ROUNDS]
        # The first call is not counted: other systems have had the processor's caches since the last round.
        _, *latencies = alone([(place,) for place in [singles[-1], *share]])
        return Round(list(zip(share, latencies, strict=True)), count / together([tuple(range(count))])[0])

    return measure


def run_rounds(systems: Sequence[System], progress: Callable[[str], None]) -> None:
    """The systems take turns, so that a machine whose speed drifts slows them all alike."""
    for number in range(ROUNDS):
        progress(f"round {number + 1} of {ROUNDS}")
        for system in systems:
            time.sleep(SETTLE_S)
            system.rounds.append(system.measure(number))


@contextmanager
def child_process(**variables: str) -> Iterator[Executor]:
    """Keeps a peer's libraries, threads and memory apart from the other systems'."""
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context, initializer=_set_variables, initargs=(variables,)) as child:
        yield child


def _set_variables(variables: Mapping[str, str]) -> None:
    os.environ.update(variables)
