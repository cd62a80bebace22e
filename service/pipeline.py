"""A checked request's way to its results: admission, the house glossary, the worker and the deadline."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache

from editnts.model.options import Options, parse_options
from editnts.model.result import Result
from editnts.model.tokens import fold
from editnts.service.admission import Admission, work_bytes
from editnts.service.batching import Backend, Batcher
from editnts.service.errors import Refusal
from editnts.service.logs import log
from editnts.service.metrics import Metrics
from editnts.service.settings import Limits

WARM_UP = (
    "Discontinue the medication prior to the procedure. "
    "Applicants are required to submit additional documentation in order to demonstrate their eligibility. "
    "The committee, which was established in 1998, subsequently commenced an investigation."
)


class HouseGlossary:
    """The server's glossary, which lies under each request's own."""

    def __init__(self, glossary: Mapping[str, str]) -> None:
        self._entries = [(_fold(term), term, wording) for term, wording in glossary.items()]
        # Terms are compiled once per Options object, so requests that bring none of their own share the objects.
        self._shared = lru_cache(maxsize=16)(lambda key: self._merge(Options.model_validate_json(key)))

    def under(self, options: Options) -> Options:
        if not self._entries:
            return options
        return self._merge(options) if options.protect or options.glossary else self._shared(options.model_dump_json())

    def _merge(self, options: Options) -> Options:
        own = set(map(_fold, options.glossary))
        house = {term: wording for folded, term, wording in self._entries if folded not in own}
        return Options.model_construct(**{**dict(options), "glossary": house | options.glossary})


def _fold(term: str) -> str:
    return " ".join(fold(term).casefold().split())


class Pipeline:
    def __init__(self, engine: Backend, limits: Limits, glossary: Mapping[str, str]) -> None:
        self.metrics = Metrics(engine.name, engine.device)
        self.batcher = Batcher(engine, limits, self.metrics)
        self.warm = False
        self._warm_up_failed = False
        self._beam_size = engine.beam_size
        self._limits = limits
        self._glossary = HouseGlossary(glossary)
        self._admission = Admission(limits)
        self.metrics.worker_up.set_function(lambda: self.healthy)
        self.metrics.queue_requests.set_function(lambda: self._admission.requests)
        self.metrics.queue_bytes.set_function(lambda: self._admission.long_bytes)

    @property
    def healthy(self) -> bool:
        return self.batcher.healthy and not self._warm_up_failed

    async def warm_up(self) -> None:
        try:
            await self._run([WARM_UP], parse_options({}), ["text"])
        except Exception as error:
            self._warm_up_failed = True
            log("warm-up failed", error=error)
        else:
            self.warm = True
            log("ready")

    @contextmanager
    def place(self, texts: Sequence[str], options: Options, field: str) -> Iterator[None]:
        """Holds room in the queue. Hold it until the reply is written out, since that takes memory and time too."""
        with self._admission.admit(work_bytes(texts, options, self._beam_size), field):
            yield

    async def simplify(self, texts: Sequence[str], options: Options, fields: Sequence[str]) -> list[Result]:
        """Call it inside `place`. Cancelling it stops the work after the current batch."""
        deadline = asyncio.timeout(self._limits.max_request_s)
        try:
            async with deadline:
                results = await self._run(texts, options, fields)
        except TimeoutError:
            if not deadline.expired():
                raise
            raise Refusal("timeout", f"The request took over {self._limits.max_request_s:g} s.") from None
        self.metrics.count(results)
        return results

    async def _run(self, texts: Sequence[str], options: Options, fields: Sequence[str]) -> list[Result]:
        ticket = self.batcher.submit(texts, self._glossary.under(options), fields)
        results = await asyncio.wrap_future(ticket.future)
        self._admission.record(work_bytes(texts, options, self._beam_size), ticket.busy_s)
        return results
