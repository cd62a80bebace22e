"""The Prometheus metrics. Every label takes its values from a fixed list, never from a request."""

from collections import Counter as Tally
from collections.abc import Sequence
from importlib.metadata import version
from typing import get_args

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, Info, ProcessCollector

from editnts.model.result import Result, Status
from editnts.service.errors import STATUSES

SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.075, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300)
SENTENCES = (1, 2, 4, 8, 16, 32, 64, 128, 256)


class Metrics:
    def __init__(self, model: str, device: str) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        build = Info("editnts_build", "What is running.", registry=registry)
        build.info({"version": version("editnts"), "model": model, "device": device})

        self.requests = Counter("editnts_requests", "Requests answered.", ["route", "status"], registry=registry)
        self.rejections = Counter("editnts_rejections", "Error replies, by their code.", ["code"], registry=registry)
        self.sentences = Counter("editnts_sentences", "Sentences in replies.", ["status"], registry=registry)
        self.edits = Counter("editnts_edits", "Edits in replies.", ["op"], registry=registry)
        self.busy = Counter("editnts_worker_busy_seconds", "Time that the worker spent working.", registry=registry)
        self.worker_up = Gauge("editnts_worker_up", "1 while /health passes.", registry=registry)
        self.queue_requests = Gauge("editnts_queue_requests", "Requests admitted and unanswered.", registry=registry)
        self.queue_bytes = Gauge("editnts_queue_bytes", "Work held by long requests.", registry=registry)
        self.latency = Histogram(
            "editnts_request_duration_seconds", "From headers to reply.", ["route"], buckets=SECONDS, registry=registry
        )
        self.stages = Histogram(
            "editnts_stage_duration_seconds",
            "queue is per request; prepare, encode and decode are per batch.",
            ["stage"],
            buckets=SECONDS,
            registry=registry,
        )
        self.batch = Histogram("editnts_batch_sentences", "Sentences in a batch.", buckets=SENTENCES, registry=registry)

        # rate() misses the first event of a series that did not exist at zero.
        for code in STATUSES:
            self.rejections.labels(code)
        for status in get_args(Status):
            self.sentences.labels(status)
        for op in ("KEEP", "DELETE", "ADD"):
            self.edits.labels(op)
        for route in ("/simplify", "/simplify/batch", "/v2/check"):
            self.latency.labels(route)
            for number in {200, *STATUSES.values()}:
                self.requests.labels(route, number)

    def count(self, results: Sequence[Result]) -> None:
        for status, n in Tally(sentence.status for result in results for sentence in result.sentences).items():
            self.sentences.labels(status).inc(n)
        for op, n in Tally(edit.op for result in results for edit in result.edits).items():
            self.edits.labels(op).inc(n)
