"""Runs batches of sentences through the encoder, the critic and the search, on any runtime."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from editnts.model.change import Change
from editnts.model.free_plan import FreePlan
from editnts.model.house_style import HouseStyle
from editnts.model.inputs import encoder_inputs
from editnts.model.job import Job
from editnts.model.language_model import LanguageModel
from editnts.model.neighbours import features_of
from editnts.model.options import Options
from editnts.model.parts import Parts
from editnts.model.result import Result
from editnts.model.runtime import Runtime
from editnts.model.search import Plan, search
from editnts.model.sentence import Sentence
from editnts.model.table_plan import TablePlan
from editnts.model.weighting import bar

BUCKET = 8
"""A row is padded to a multiple of this. Its own length fixes its padding, so its scores never depend on its batch."""
MAX_BATCH_PIECES = 1024
MAX_DEPTH = 200
_SENTENCES_AT_ONCE = 256


@dataclass
class Timings:
    encode_s: float = 0
    decode_s: float = 0


class Editor:
    def __init__(self, parts: Parts, runtime: Runtime, second_check: LanguageModel | None = None) -> None:
        self.parts = parts
        self.name = parts.manifest.title
        self.device = runtime.device
        self.beam_size = parts.manifest.search.beam_size
        self._runtime = runtime
        self._second_check = second_check

    def start(self, text: str, options: Options, max_depth: int = MAX_DEPTH) -> Job:
        return Job(text, options, HouseStyle.of(options), self.parts, max_depth)

    def simplify(
        self, texts: Sequence[str], options: Options, progress: Callable[[int], None] | None = None
    ) -> list[Result]:
        """`progress` is told how many more characters are done."""
        jobs = [self.start(text, options) for text in texts]
        sentences = chain.from_iterable(_sentences(job) for job in jobs)
        left = sum(map(len, texts))
        while batch := list(islice(sentences, _SENTENCES_AT_ONCE)):
            self.edit(batch)
            if progress:
                progress(done := min(left, sum(len(sentence.reading.text) + 1 for sentence in batch)))
                left -= done
        if progress:
            progress(left)
        return [job.result() for job in jobs]

    def edit(self, sentences: Sequence[Sentence]) -> Timings:
        """Sets each sentence's outcomes. The sentences may come from any jobs."""
        buckets = defaultdict(list)
        for sentence in sentences:
            if sentence.row:
                buckets[math.ceil(len(sentence.row.ids) / BUCKET) * BUCKET].append(sentence)
            else:
                sentence.outcomes = [[]]
        timings = Timings()
        for width, bucket in buckets.items():
            size = max(1, MAX_BATCH_PIECES // width)
            for first in range(0, len(bucket), size):
                self._edit_batch(bucket[first : first + size], width, timings)
        return timings

    def _edit_batch(self, batch: list[Sentence], width: int, timings: Timings) -> None:
        began = time.perf_counter()
        memory, critic = self._runtime.encode(encoder_inputs([s.row for s in batch if s.row], width))
        encoded = time.perf_counter()
        plans = [self._plan(s, r * width, None if critic is None else critic[r]) for r, s in enumerate(batch)]
        search(plans, self._runtime, memory, self.parts.vocabulary)
        for sentence, plan in zip(batch, plans, strict=True):
            sentence.outcomes = plan.outcomes()
        timings.encode_s += encoded - began
        timings.decode_s += time.perf_counter() - encoded

    def _plan(self, sentence: Sentence, offset: int, scores: Any) -> Plan:
        options, settings = sentence.options, self.parts.manifest.search
        # The unchanged sentence may take one place in the beam, and it is no alternative.
        beam_size = max(options.beam_size or self.beam_size, options.alternatives and options.alternatives + 2)
        if settings.mode == "free":
            return FreePlan(sentence, self.parts.vocabulary, offset, beam_size)
        margins = {}
        for index, change in enumerate(sentence.candidates):
            odds = change.entry.record.odds if scores is None else self._odds(sentence, change, float(scores[index]))
            change.confidence = 1 / (1 + math.exp(-odds))
            if (margin := odds - bar(change, options, settings)) >= 0 and sentence.admits(change):
                margins[change] = margin
        if self._second_check and margins:
            margins = {
                change: margins[change] for change in self._second_check.approved(sentence.reading, list(margins))
            }
        return TablePlan(sentence, margins, offset, beam_size, settings)

    def _odds(self, sentence: Sentence, change: Change, score: float) -> float:
        neighbours = self.parts.neighbours.odds(features_of(sentence.reading, change))
        return self.parts.manifest.odds(change.kind, score, neighbours)


def _sentences(job: Job) -> Iterator[Sentence]:
    while taken := job.take(_SENTENCES_AT_ONCE):
        yield from taken
