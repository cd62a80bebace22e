"""Runs sentences through the encoder, the critic and the search, on any runtime."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from editnts.model.cache import SentenceCache
from editnts.model.free_plan import FreePlan
from editnts.model.house_style import HouseStyle
from editnts.model.inputs import Arrays, encoder_inputs
from editnts.model.job import Job
from editnts.model.language_model import LanguageModel
from editnts.model.layout import Layout
from editnts.model.opening import open_sentence
from editnts.model.options import Options
from editnts.model.parts import Parts
from editnts.model.result import Result
from editnts.model.runtime import Runtime
from editnts.model.search import Plan, search
from editnts.model.sentence import Sentence
from editnts.model.table_plan import TablePlan
from editnts.model.weighting import bar

MAX_DEPTH = 200
_SENTENCES_AT_ONCE = 256


class Timings(NamedTuple):
    """Summed over the threads."""

    encode_s: float
    """Finding the candidates, and scoring them."""
    decode_s: float


class Editor:
    def __init__(
        self,
        parts: Parts,
        runtime: Runtime | Layout,
        second_check: LanguageModel | None = None,
        cache_sentences: int = 0,
    ) -> None:
        self.parts = parts
        self.layout = runtime if isinstance(runtime, Layout) else Layout(runtime)
        self.name = parts.manifest.title
        self.device = self.layout.runtime.device
        self.beam_size = parts.manifest.search.beam_size
        self._second_check = second_check
        self._cache = SentenceCache(cache_sentences)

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

    def edit(self, sentences: Sequence[Sentence], *, every_candidate: bool = False) -> Timings:
        """Sets each sentence's outcomes. The sentences may come from any jobs.

        `every_candidate` passes by the screen and the cache, so that each candidate is listed and gets a confidence.
        """
        spent: list[float] = []
        searched: list[float] = []

        def work(share: Sequence[Sentence], runtime: Runtime) -> None:
            began = time.perf_counter()
            new = [sentence for sentence in share if every_candidate or not self._cache.recall(sentence)]
            for sentence in new:
                open_sentence(sentence, self.parts, screened=not every_candidate)
                sentence.outcomes = None if sentence.row else [[]]
            batches = self.batches(new)
            while group := list(islice(batches, self.layout.batches_at_once)):
                encoded = [(batch, inputs["words"].shape[1], *runtime.encode(inputs)) for batch, inputs in group]
                searched.extend([self._search(runtime, *found) for found in encoded])
            for sentence in () if every_candidate else new:
                self._cache.keep(sentence)
            spent.append(time.perf_counter() - began)

        self.layout.share_out(work, sorted(sentences, key=lambda sentence: -len(sentence.reading.text)))
        return Timings(sum(spent) - sum(searched), sum(searched))

    def batches(self, sentences: Sequence[Sentence]) -> Iterator[tuple[list[Sentence], Arrays]]:
        """The opened sentences that need the network, in groups, each with the encoder's inputs."""
        buckets, step = defaultdict(list), self.layout.bucket
        for sentence in sentences:
            if sentence.row:
                buckets[math.ceil(len(sentence.row.ids) / step) * step].append(sentence)
        for width, bucket in buckets.items():
            size = max(1, self.layout.max_batch_pieces // width)
            for first in range(0, len(bucket), size):
                batch = bucket[first : first + size]
                yield batch, encoder_inputs([sentence.row for sentence in batch if sentence.row], width)

    def _search(self, runtime: Runtime, batch: list[Sentence], width: int, memory: Any, critic: Any) -> float:
        """Returns the seconds that it took."""
        began = time.perf_counter()
        plans = [self._plan(s, r * width, None if critic is None else critic[r].tolist()) for r, s in enumerate(batch)]
        search(plans, runtime, memory, self.parts.vocabulary)
        for sentence, plan in zip(batch, plans, strict=True):
            sentence.outcomes = plan.outcomes()
        return time.perf_counter() - began

    def _plan(self, sentence: Sentence, offset: int, scores: list[float] | None) -> Plan:
        options, manifest, settings = sentence.options, self.parts.manifest, self.parts.manifest.search
        # The unchanged sentence may take one place in the beam, and it is no alternative.
        beam_size = max(options.beam_size or self.beam_size, options.alternatives and options.alternatives + 2)
        if settings.mode == "free":
            return FreePlan(sentence, self.parts.vocabulary, offset, beam_size)
        margins = {}
        for index, (change, neighbours) in enumerate(sentence.candidates.items()):
            odds = manifest.odds(change.kind, scores[index], neighbours) if scores else change.entry.record.odds
            change.confidence = 1 / (1 + math.exp(-odds))
            if (margin := odds - bar(change, options, settings)) >= 0 and sentence.admits(change):
                margins[change] = margin
        if self._second_check and margins:
            margins = {
                change: margins[change] for change in self._second_check.approved(sentence.reading, list(margins))
            }
        return TablePlan(sentence, margins, offset, beam_size, settings)


def _sentences(job: Job) -> Iterator[Sentence]:
    while taken := job.take(_SENTENCES_AT_ONCE):
        yield from taken
