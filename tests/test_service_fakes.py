"""What the service's tests share: an engine that can be held or broken, and a real server on loopback."""

import json
import socket
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPResponse
from itertools import islice
from typing import Any

import httpx

from editnts.model.errors import InputError
from editnts.model.options import Options
from editnts.model.result import Edit, Grade, Readability, Result, SentenceReport
from editnts.service.batching import Backend
from editnts.service.server import Server, listen
from editnts.service.settings import Settings

PATIENCE_S = 60  # only a failing test waits this long
SIMPLIFIED = SentenceReport.model_validate({"start": 0, "end": 0, "status": "simplified", "reason": None})


@dataclass
class Word:
    """The fake engine's sentence. Editing it puts it in capitals."""

    text: str
    edited: str | None = None


@dataclass
class FakeTimings:
    encode_s: float = 0.001
    decode_s: float = 0.002


class FakeJob:
    def __init__(self, text: str) -> None:
        self._words = [Word(word) for word in text.split()]
        self._unread = iter(self._words)

    def take(self, limit: int) -> list[Word]:
        words = list(islice(self._unread, limit))
        if any(word.text == "deep" for word in words):
            raise InputError("markup is nested too deeply", "text")
        _fail_on("break-take", words)
        return words

    def result(self) -> Result:
        _fail_on("break-result", self._words)
        return Result(
            text=" ".join(str(word.edited) for word in self._words),
            edits=[
                Edit(op="KEEP", text=word.text, start=0, end=0, change=None, confidence=None) for word in self._words
            ],
            sentences=[SIMPLIFIED] * len(self._words),
            readability=Readability(before=Grade(fkgl=None), after=Grade(fkgl=1.5)),
            model="fake-1",
        )


def _fail_on(trigger: str, words: Sequence[Word]) -> None:
    for word in words:
        if word.text.startswith(trigger):
            raise KeyError(word.text)


class FakeEngine:
    """A batch with the word `hold` sets `holding`, and waits for `release`. The word `die` kills the worker."""

    name = "fake-1"
    device = "cpu"
    beam_size = 2

    def __init__(self) -> None:
        self.batches: list[list[str]] = []
        self.options: list[Options] = []
        self.holding = threading.Event()
        self.release = threading.Event()

    def start(self, text: str, options: Options, max_depth: int = 200) -> FakeJob:
        self.options.append(options)
        return FakeJob(text)

    def edit(self, sentences: Sequence[Word]) -> FakeTimings:
        texts = [word.text for word in sentences]
        self.batches.append(texts)
        if "hold" in texts:
            self.holding.set()
            assert self.release.wait(PATIENCE_S)
        if "die" in texts:
            raise SystemExit
        _fail_on("break-edit", sentences)
        for word in sentences:
            word.edited = word.text.upper()
        return FakeTimings()


def until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextmanager
def serving(
    engine: Backend, glossary: Mapping[str, str] | None = None, *, ready: bool = True, **settings: Any
) -> Iterator[httpx.Client]:
    server = Server(engine, Settings(**settings), glossary or {})
    with listen("127.0.0.1", 0) as listener, connect(f"http://127.0.0.1:{listener.getsockname()[1]}") as client:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            if ready:
                until(lambda: client.get("/ready").status_code == 200)
            yield client
        finally:
            if isinstance(engine, FakeEngine):
                engine.release.set()
            server.should_exit = True
            thread.join()


def connect(url: str) -> httpx.Client:
    return httpx.Client(base_url=url, timeout=PATIENCE_S, trust_env=False, verify=False)


def send_raw(client: httpx.Client, data: bytes) -> socket.socket:
    connection = socket.create_connection((client.base_url.host, client.base_url.port or 80), PATIENCE_S)
    connection.sendall(data)
    return connection


def send(client: httpx.Client, text: str) -> socket.socket:
    """Posts without waiting for the reply."""
    body = json.dumps({"text": text}).encode()
    return send_raw(client, b"POST /simplify HTTP/1.1\r\nHost: x\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body))


def receive(connection: socket.socket) -> tuple[int, Any]:
    with connection, HTTPResponse(connection) as response:
        response.begin()
        return response.status, json.loads(response.read())


def metric(client: httpx.Client, series: str) -> float:
    lines = client.get("/metrics").text.splitlines()
    return next(float(line.rpartition(" ")[2]) for line in lines if line.startswith(f"{series} "))


def error_of(response: httpx.Response) -> tuple[int, str, str | None]:
    (error,) = response.json().values()
    assert set(error) == {"code", "message", "field"}
    return response.status_code, error["code"], error["field"]
