"""The edit loop: one batched beam search, in which greedy is a beam of one.

Each round, every sentence's plan offers its hypotheses some runs of steps, one call of the step graph scores them all,
and each plan keeps its best. The plans differ in what they offer: known changes, or any step at all.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from editnts.model.change import Change
from editnts.model.inputs import Cursor, Run, Vocabulary, step_inputs
from editnts.model.program import Op
from editnts.model.runtime import Runtime
from editnts.model.weighting import reweigh


class Scored(NamedTuple):
    """What the step graph made of one run."""

    row: int
    """Its row in the new state."""
    end: Cursor
    ops: NDArray[np.float64]
    """log P'(op) at each step, with the request's weights."""
    added: NDArray[np.float32]
    """log P(word) at each ADD."""
    top: NDArray[np.float32]
    top_words: NDArray[np.int64]


class Plan(Protocol):
    weights: tuple[float, float, float, float]

    def offer(self) -> list[Run]:
        """Empty once the search is over, which it always comes to be."""

    def choose(self, scored: Sequence[Scored]) -> None: ...

    def outcomes(self) -> list[list[Change]]: ...


def search(plans: Sequence[Plan], runtime: Runtime, memory: Any, vocabulary: Vocabulary) -> None:
    state = None
    while offers := [(plan, runs) for plan in plans if (runs := plan.offer())]:
        plans = [plan for plan, _ in offers]
        runs = [run for _, offered in offers for run in offered]
        inputs, ends = step_inputs(runs, vocabulary)
        scores, state = runtime.step(memory, state, inputs)
        ops = reweigh(scores.ops, np.array([plan.weights for plan, offered in offers for _ in offered]))
        scored, first = [], 0
        for row, run in enumerate(runs):
            adds = slice(first, first + sum(step.op is Op.ADD for step in run.steps))
            scored.append(
                Scored(row, ends[row], ops[row], scores.added[adds], scores.top[adds], scores.top_words[adds])
            )
            first = adds.stop
        first = 0
        for plan, offered in offers:
            plan.choose(scored[first : first + len(offered)])
            first += len(offered)
