"""What the papers report of their human evaluations, with intervals.

The unit is the sentence. Raters are merged for each output first, so more of them do not pass for more sentences.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median, multimode

import numpy as np

from editnts.training.ratings import Share, share
from editnts.training.ratings_csv import ERROR_TYPES, QUALITIES, Marks, read_raters
from editnts.training.ratings_key import read_key

RESAMPLES = 2000
_UNCHANGED: Marks = {"changes": 0, "correct": 0, "type": 2}


@dataclass(frozen=True)
class Mean:
    """A mean over the sentences that have a mark, and its 95% bootstrap interval. One sentence gives no interval."""

    sentences: int
    mean: float
    low: float | None
    high: float | None


@dataclass(frozen=True)
class SystemMeans:
    """A figure is None if nobody gave the marks for it."""

    fluency: Mean | None
    adequacy: Mean | None
    simplicity: Mean | None
    average: Mean | None
    changes: Mean | None
    total_changes: float | None
    correct_percent: Mean | None
    types: dict[int, Share] | None


@dataclass(frozen=True)
class Means:
    sentences: int
    scale: int
    outputs: int
    raters: dict[str, int]
    """How many of the outputs each rater marked."""
    disputed: list[str]
    """The ids whose counts have no majority, for one more rater to settle."""
    systems: dict[str, SystemMeans]


def read_means(folder: Path) -> Means:
    key = read_key(folder)
    raters, scale = read_raters(folder, key), key.scale or 5
    marks = {name: [answers[name] for answers in raters.values() if name in answers] for name in key.outputs}
    used = {measure for given in marks.values() for row in given for measure in row}
    # Raters skip these cells where nothing was changed. Leaving the rows out would raise the changes per sentence.
    for name, output in key.outputs.items():
        if output.unchanged:
            open_measures = used - {measure for row in marks[name] for measure in row}
            marks[name].append({measure: mark for measure, mark in _UNCHANGED.items() if measure in open_measures})
    return Means(
        sentences=key.sentences,
        scale=scale,
        outputs=len(key.outputs),
        raters={rater: len(answers) for rater, answers in raters.items()},
        disputed=[name for name, given in marks.items() if _is_disputed(given)],
        systems={system: _system([marks[name] for name in key.ids(system)], scale) for system in key.systems},
    )


def _system(outputs: Sequence[Sequence[Marks]], scale: int) -> SystemMeans:
    # CombiNMT halves its marks of 1 to 10, to set them beside marks of 1 to 5.
    qualities = [
        {name: fmean(marks) * 5 / scale for name in QUALITIES if (marks := _column(given, name))} for given in outputs
    ]
    fluency, adequacy, simplicity = (_mean(_column(qualities, name)) for name in QUALITIES)
    # The median is the majority's count wherever there is a majority.
    changes = [median(marks) for given in outputs if (marks := _column(given, "changes"))]
    judged = [counts for given in outputs if (counts := _counts(given))]
    correct = [(median(made for made, _ in counts), median(right for _, right in counts)) for counts in judged]
    correct = [(made, right) for made, right in correct if made]
    return SystemMeans(
        fluency=fluency,
        adequacy=adequacy,
        simplicity=simplicity,
        average=_mean([fmean(marks.values()) for marks in qualities if len(marks) == len(QUALITIES)]),
        changes=_mean(changes),
        total_changes=sum(changes) if changes else None,
        correct_percent=_mean([100 * right / made for made, right in correct], [made for made, _ in correct]),
        types=_types([marks for given in outputs if (marks := _column(given, "type"))]),
    )


def _column(rows: Sequence[Marks], measure: str) -> list[float]:
    return [row[measure] for row in rows if measure in row]


def _counts(given: Sequence[Marks]) -> list[tuple[float, float]]:
    return [(row["changes"], row["correct"]) for row in given if "changes" in row and "correct" in row]


def _is_disputed(given: Sequence[Marks]) -> bool:
    votes = Counter(_counts(given))
    return bool(votes) and 2 * max(votes.values()) <= votes.total()


def _mean(values: Sequence[float], weights: Sequence[float] | None = None) -> Mean | None:
    if len(values) < 2:
        return Mean(1, values[0], None, None) if values else None
    marks, sizes = np.array(values), np.array(weights or [1] * len(values))
    chance = np.random.default_rng(0)
    draws = (chance.integers(len(marks), size=len(marks)) for _ in range(RESAMPLES))
    low, high = np.percentile([marks[draw] @ sizes[draw] / sizes[draw].sum() for draw in draws], [2.5, 97.5])
    return Mean(len(values), fmean(values, weights), float(low), float(high))


def _types(outputs: Sequence[Sequence[float]]) -> dict[int, Share] | None:
    """Each output counts for the type that most raters gave it. A tie is shared out."""
    counts = dict.fromkeys(ERROR_TYPES, 0.0)
    for winners in map(multimode, outputs):
        for winner in winners:
            counts[int(winner)] += 1 / len(winners)
    return {number: share(count, len(outputs)) for number, count in counts.items()} if outputs else None
