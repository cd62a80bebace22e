"""The paper's search: any step may come next."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from editnts.model.change import Change, Kind, make_change
from editnts.model.inputs import RESERVED, Cursor, Run, Vocabulary, advance
from editnts.model.program import DELETE, KEEP, STOP, Op, Step, swaps_in
from editnts.model.search import Scored
from editnts.model.sentence import Sentence
from editnts.model.table import Entry
from editnts.model.weighting import log_weights

MAX_ADDS_IN_A_ROW = 5
MIN_KEPT_SHARE = 1 / 3
"""With these limits, and at most one ADD for each word of the sentence, no weights make a program endless or empty."""

_ASK = (Step(Op.ADD),)


class _Hypothesis(NamedTuple):
    score: float = 0
    steps: tuple[Step, ...] = ()
    scores: tuple[float, ...] = ()
    row: int = 0
    cursor: Cursor = Cursor()


class FreePlan:
    def __init__(self, sentence: Sentence, vocabulary: Vocabulary, offset: int, beam_size: int) -> None:
        self.weights = log_weights(sentence.options.weights)
        self._sentence = sentence
        self._words = sentence.reading.words
        self._vocabulary = vocabulary
        self._offset = offset
        self._beam_size = beam_size
        self._beam = [_Hypothesis()]
        self._finished: list[_Hypothesis] = []

    def offer(self) -> list[Run]:
        """What a step is does not affect its own scores, so one ADD asks for those of every op and the best words."""
        return [Run(live.row, self._offset, self._words, live.cursor, _ASK) for live in self._beam]

    def choose(self, scored: Sequence[Scored]) -> None:
        moves = [(live.score + score, live, found.row, step, score)
                 for live, found in zip(self._beam, scored, strict=True)
                 for step, score in self._moves(live, found)]  # fmt: skip
        moves.sort(key=lambda move: -move[0])
        self._beam = []
        for total, live, row, step, score in moves[: self._beam_size - len(self._finished)]:
            cursor = advance(live.cursor, step, self._words, self._vocabulary)
            grown = _Hypothesis(total, (*live.steps, step), (*live.scores, score), row, cursor)
            (self._finished if step is STOP else self._beam).append(grown)

    def outcomes(self) -> list[list[Change]]:
        return [self._changes(done) for done in sorted(self._finished, key=lambda done: -done.score / len(done.steps))]

    def _moves(self, live: _Hypothesis, found: Scored) -> Iterator[tuple[Step, float]]:
        ops, size = found.ops[0], len(self._words)
        yield STOP, ops[Op.STOP]
        if live.cursor.pointer < size:
            yield KEEP, ops[Op.KEEP]
            if live.steps.count(DELETE) + 1 <= size * (1 - MIN_KEPT_SHARE):
                yield DELETE, ops[Op.DELETE]
        added = [step.word for step in live.steps if step.op is Op.ADD]
        recent = [step.word for step in live.steps[-MAX_ADDS_IN_A_ROW:] if step.op is Op.ADD]
        if len(added) < size and len(recent) < MAX_ADDS_IN_A_ROW:
            for index, score in zip(found.top_words[0].tolist(), found.top[0].tolist(), strict=True):
                word = self._vocabulary.words[index]
                if index >= len(RESERVED) and index != live.cursor.wrote and word not in recent:
                    yield Step(Op.ADD, word), ops[Op.ADD] + score

    def _changes(self, done: _Hypothesis) -> list[Change]:
        """With no critic, a change's confidence is the network's: the geometric mean over its steps."""
        edits = (score for step, score in zip(done.steps, done.scores, strict=True) if step.op in (Op.ADD, Op.DELETE))
        changes: list[Change] = []
        for start, end, new in swaps_in(done.steps):
            change = make_change(self._sentence.reading, start, Entry(self._words[start:end], new), Kind.SWAP)
            count = end - start + len(new)
            change.confidence = math.exp(sum(next(edits) for _ in range(count)) / count)
            if self._sentence.admits(change) and (not changes or self._sentence.apart(changes[-1], change)):
                changes.append(change)
        return changes
