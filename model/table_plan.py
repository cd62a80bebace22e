"""The search among known changes. It moves from one cluster of overlapping changes to the next.

All hypotheses in a round have read the same words, so their scores compare fairly, and the KEEPs between two clusters
cost one call, not one each.
"""

from collections.abc import Sequence
from typing import NamedTuple

from editnts.model.change import Change
from editnts.model.inputs import Cursor, Run
from editnts.model.program import STOP, program_for
from editnts.model.search import Scored
from editnts.model.sentence import Sentence
from editnts.model.settings import SearchSettings
from editnts.model.weighting import log_weights

MAX_CHOICES = 8
"""Sets of changes that are tried for one cluster, beside the empty one."""
LAST_KEEPS = 3
"""Scored after the last cluster. Later ones are as likely after one choice as after another."""

Choice = tuple[Change, ...]


class _Hypothesis(NamedTuple):
    score: float
    changes: Choice
    row: int
    cursor: Cursor


class TablePlan:
    def __init__(
        self, sentence: Sentence, margins: dict[Change, float], offset: int, beam_size: int, settings: SearchSettings
    ) -> None:
        """`margins` holds the changes that passed the critic, each with the log-odds by which it did."""
        self.weights = log_weights(sentence.options.weights)
        self._sentence = sentence
        self._gains = {change: settings.bonus + margin for change, margin in margins.items()}
        self._offset = offset
        self._beam_size = beam_size
        self._network_weight = settings.network_weight
        self._clusters = _clusters(list(margins))[::-1]
        self._beam = [_Hypothesis(0, (), 0, Cursor())]
        self._offered: list[tuple[_Hypothesis, Choice, Run]] = []

    def offer(self) -> list[Run]:
        if not self._clusters:
            return []
        words, cluster = self._sentence.reading.words, self._clusters.pop()
        choices, last = self._choices(cluster), max(change.swap.end for change in cluster) + LAST_KEEPS
        end = self._clusters[-1][0].reach.start if self._clusters else min(last, len(words))
        self._offered = []
        for choice in choices:
            steps = program_for(words, [change.swap for change in choice], self._beam[0].cursor.pointer, end)
            steps += [STOP] if not self._clusters and last > len(words) else []
            self._offered += [
                (hypothesis, choice, Run(hypothesis.row, self._offset, words, hypothesis.cursor, steps))
                for hypothesis in self._beam
                if all(self._sentence.allows(made, change) for made in hypothesis.changes for change in choice)
            ]
        return [run for *_, run in self._offered]

    def choose(self, scored: Sequence[Scored]) -> None:
        grown = []
        for (hypothesis, choice, run), found in zip(self._offered, scored, strict=True):
            likelihood = sum(found.ops[t, step.op] for t, step in enumerate(run.steps)) + found.added.sum()
            score = hypothesis.score + self._network_weight * likelihood + self._gain(choice)
            grown.append(_Hypothesis(score, hypothesis.changes + choice, found.row, found.end))
        self._beam = sorted(grown, key=lambda hypothesis: -hypothesis.score)[: self._beam_size]

    def outcomes(self) -> list[list[Change]]:
        return [list(hypothesis.changes) for hypothesis in self._beam]

    def _gain(self, choice: Choice) -> float:
        return sum(self._gains[change] for change in choice)

    def _choices(self, cluster: list[Change]) -> list[Choice]:
        choices: list[Choice] = []
        for change in sorted(cluster, key=lambda change: change.swap):
            choices += [(*c, change) for c in [(), *choices] if all(self._sentence.allows(made, change) for made in c)]
            choices = sorted(choices, key=self._gain, reverse=True)[:MAX_CHOICES]
        return [(), *choices]


def _clusters(changes: list[Change]) -> list[list[Change]]:
    clusters: list[list[Change]] = []
    end = 0
    for change in sorted(changes, key=lambda change: change.reach.start):
        if change.reach.start >= end:
            clusters.append([])
        clusters[-1].append(change)
        end = max(end, change.reach.stop)
    return clusters
