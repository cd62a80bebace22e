"""Fits `model.neighbours`: a logistic regression on the training verdicts."""

import math
from collections.abc import Sequence

import numpy as np

from editnts.model.neighbours import STEP, Neighbours
from editnts.training.examples import Example

PENALTY = 2.0
"""Draws each weight towards where it started, so that fine-tuning forgets nothing that it has no verdict on."""
_ROUNDS = 80
_MOMENTUM = 0.8


def fit_neighbours(examples: Sequence[Example], start: Neighbours) -> Neighbours:
    labelled = (pair for example in examples for pair in zip(example.neighbours, example.verdicts, strict=True))
    judged = [(features, verdict) for features, verdict in labelled if not math.isnan(verdict)]
    if not judged:
        return start
    features, verdicts = zip(*judged, strict=True)
    slots, places = np.unique(np.array(features), return_inverse=True)  # places: [verdicts, features]
    truth, width = np.array(verdicts, float), places.shape[1]
    first = start.weights[slots] * STEP
    weights, velocity = first.copy(), np.zeros(len(slots))
    for _ in range(_ROUNDS):
        p = 1 / (1 + np.exp(-weights[places].sum(1)))
        slope = np.bincount(places.ravel(), np.repeat(p - truth, width)) + PENALTY * (weights - first)
        curvature = np.bincount(places.ravel(), np.repeat(p * (1 - p), width)) + PENALTY
        velocity = _MOMENTUM * velocity + slope / curvature / width  # a verdict's features all move at once
        weights -= velocity
    fitted = start.weights.copy()
    fitted[slots] = np.clip(np.round(weights / STEP), -127, 127)
    return Neighbours(fitted)
