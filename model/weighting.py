"""What a request's add, keep and delete weights do."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from editnts.model.change import Change
from editnts.model.options import Options, Weights
from editnts.model.settings import SearchSettings

MAX_RATIO = 100


def log_odds(probability: float) -> float:
    return math.log(probability / (1 - probability))


@lru_cache(maxsize=64)
def log_weights(weights: Weights) -> tuple[float, float, float, float]:
    """In the order of `Op`, as ratios to keep. STOP counts as KEEP."""
    logs = [math.log(weight) for weight in (weights.keep, weights.delete, weights.add)]
    keep, delete, add = (max(log - max(logs), -math.log(MAX_RATIO)) for log in logs)
    return 0.0, round(delete - keep, 9), round(add - keep, 9), 0.0


def reweigh(ops: NDArray[np.float32], weights: NDArray[np.float64]) -> NDArray[np.float64]:
    """P'(op) ∝ weight(op) · P(op), in logs. `ops` is [runs, steps, 4] and `weights` is [runs, 4]."""
    weighted = ops + weights[:, None]
    reweighed: NDArray[np.float64] = weighted - np.logaddexp.reduce(weighted, -1, keepdims=True)
    return reweighed


def bar(change: Change, options: Options, settings: SearchSettings) -> float:
    """The log-odds that the critic must give a change.

    The level sets them, and the weights multiply the odds: `add` for the words that the change writes, and `delete` for
    those by which it shortens the sentence. The floor is what keeps extreme weights from babbling.
    """
    _, delete, add, _ = log_weights(options.weights)
    added = len(change.entry.new)
    lost = max(0, len(change.entry.old) - added)
    level = log_odds(settings.threshold(options.level))
    return max(min(level, log_odds(settings.floor)), level - (added * add + lost * delete) / (added + lost))
