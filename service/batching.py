"""One worker thread, on which the sentences of all waiting requests share batches.

The worker never waits for a batch to fill: it runs what is there. Half of a batch belongs to the oldest request, so a
document ends however many short texts arrive. The rest goes to those served least, so a short text passes documents.
"""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from time import monotonic
from typing import Any, Protocol, TypeAlias

from editnts.model.errors import InputError
from editnts.model.options import Options
from editnts.model.result import Result
from editnts.service.errors import Refusal
from editnts.service.logs import log
from editnts.service.metrics import Metrics
from editnts.service.settings import Limits

TURN_SENTENCES = 4

Sentence: TypeAlias = Any  # carried from a job to the engine, unopened


class Job(Protocol):
    def take(self, limit: int, /) -> Sequence[Sentence]: ...
    def result(self) -> Result: ...


class Timings(Protocol):
    @property
    def encode_s(self) -> float: ...
    @property
    def decode_s(self) -> float: ...


class Backend(Protocol):
    """All that the service needs of `editnts.model.engine.Engine`."""

    @property
    def name(self) -> str: ...
    @property
    def device(self) -> str: ...
    @property
    def beam_size(self) -> int: ...
    def start(self, text: str, options: Options, /, *, max_depth: int) -> Job: ...
    def edit(self, sentences: Sequence[Sentence], /) -> Timings: ...


class Ticket:
    """One request on its way through the worker. Cancelling `future` withdraws it."""

    def __init__(self, jobs: Sequence[Job], fields: Sequence[str]) -> None:
        self.future: Future[list[Result]] = Future()
        self.arrived = monotonic()
        self.started = False
        self.served = 0
        self.busy_s = 0.0
        self._jobs = jobs
        self._fields = fields
        self._current = 0
        self._ahead: list[Sentence] = []

    @property
    def exhausted(self) -> bool:
        return self._current == len(self._jobs) and not self._ahead

    def take(self, limit: int) -> list[Sentence]:
        # Reads one sentence ahead, or a request that just fills its turn would queue again only to learn that it ended.
        while len(self._ahead) <= limit and self._current < len(self._jobs):
            try:
                sentences = self._jobs[self._current].take(limit + 1 - len(self._ahead))
            except InputError as error:
                field = self._fields[self._current] if error.field in (None, "text") else error.field
                raise Refusal("invalid_field", str(error).removeprefix(f"{error.field}: "), field) from None
            self._ahead += sentences
            self._current += not sentences
        taken, self._ahead = self._ahead[:limit], self._ahead[limit:]
        self.served += len(taken)
        return taken

    def finish(self) -> None:
        began = monotonic()
        try:
            results = [job.result() for job in self._jobs]
        except Exception as error:
            self.fail(error)
            return
        self.busy_s += monotonic() - began
        with suppress(InvalidStateError):  # the caller may leave at any moment
            self.future.set_result(results)

    def fail(self, error: Exception) -> None:
        with suppress(InvalidStateError):
            self.future.set_exception(error)


class Batcher:
    def __init__(self, engine: Backend, limits: Limits, metrics: Metrics) -> None:
        self._engine = engine
        self._limits = limits
        self._metrics = metrics
        self._changed = threading.Condition()
        self._tickets: list[Ticket] = []  # oldest first
        self._stopped = False
        self._round_began: float | None = None
        self._thread = threading.Thread(target=self._run, name="editnts-worker", daemon=True)

    @property
    def healthy(self) -> bool:
        """False once the worker has died, or has spent longer on one batch than a whole request may take."""
        began = self._round_began
        return not self._stopped and (began is None or monotonic() - began < self._limits.max_request_s)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify()
        self._thread.join(timeout=5)

    def submit(self, texts: Sequence[str], options: Options, fields: Sequence[str]) -> Ticket:
        """`fields` names each text in an error."""
        ticket = Ticket([self._engine.start(text, options, max_depth=self._limits.max_depth) for text in texts], fields)
        with self._changed:
            if self._stopped:
                raise worker_failed()
            self._tickets.append(ticket)
            self._changed.notify()
        return ticket

    def _run(self) -> None:
        try:
            while self._wait_for_work():
                self._round_began = began = monotonic()
                self._round()
                self._round_began = None
                self._metrics.busy.inc(monotonic() - began)
        except BaseException as error:  # threading's own report would print the message
            log("worker died", error=error)
        finally:
            with self._changed:
                self._stopped = True
                for ticket in self._tickets:
                    ticket.fail(worker_failed())

    def _wait_for_work(self) -> bool:
        with self._changed:
            self._tickets = [ticket for ticket in self._tickets if not ticket.future.done()]
            self._changed.wait_for(lambda: self._tickets or self._stopped)
            return not self._stopped

    def _round(self) -> None:
        began = monotonic()
        turns = self._fill()
        self._metrics.stages.labels("prepare").observe(monotonic() - began)
        batch = {ticket: sentences for ticket, sentences in turns.items() if sentences and not ticket.future.done()}
        if batch:
            self._edit(batch)
        # Smallest first, since putting a document's reply together takes a while.
        for ticket in sorted(turns, key=lambda ticket: ticket.served):
            if ticket.exhausted and not ticket.future.done():
                ticket.finish()

    def _fill(self) -> dict[Ticket, list[Sentence]]:
        with self._changed:
            waiting = list(self._tickets)
        room = self._limits.max_batch_sentences
        turns: dict[Ticket, list[Sentence]] = {}
        for ticket, share in _shares(waiting, room):
            if min(share, room) and not ticket.future.done():
                sentences = self._take(ticket, min(share, room))
                turns.setdefault(ticket, []).extend(sentences)
                room -= len(sentences)
        return turns

    def _take(self, ticket: Ticket, limit: int) -> list[Sentence]:
        began = monotonic()
        if not ticket.started:
            ticket.started = True
            self._metrics.stages.labels("queue").observe(began - ticket.arrived)
        try:
            return ticket.take(limit)
        except Exception as error:
            ticket.fail(error)
            return []
        finally:
            ticket.busy_s += monotonic() - began

    def _edit(self, batch: dict[Ticket, list[Sentence]]) -> None:
        sentences = [sentence for own in batch.values() for sentence in own]
        began = monotonic()
        try:
            timings = self._engine.edit(sentences)
        except Exception as error:
            if len(batch) == 1:
                next(iter(batch)).fail(error)
                return
        else:
            each_s = (monotonic() - began) / len(sentences)
            for ticket, own in batch.items():
                ticket.busy_s += each_s * len(own)
            self._metrics.batch.observe(len(sentences))
            self._metrics.stages.labels("encode").observe(timings.encode_s)
            self._metrics.stages.labels("decode").observe(timings.decode_s)
            return
        # Nothing says whose sentence broke the batch, so each request runs alone and only that one fails.
        for ticket, own in batch.items():
            self._edit({ticket: own})


def _shares(waiting: list[Ticket], size: int) -> Iterator[tuple[Ticket, int]]:
    """Who is offered room in a batch, in order, and how much. The second pass hands out whatever is left."""
    yield waiting[0], max(1, size // 2)
    # In whole turns: a short text that got only the last place in a batch must not fall behind every newcomer.
    in_order = sorted([*waiting[1:], waiting[0]], key=lambda ticket: ticket.served // TURN_SENTENCES)
    for share in (TURN_SENTENCES, size):
        for ticket in in_order:
            yield ticket, share


def worker_failed() -> Refusal:
    return Refusal("worker_failed", "The worker has stopped working. The service needs a restart.")
