"""Batching, admission and deadlines. The engine is held still, so that the order of events is fixed."""

import socket
from collections.abc import Sequence
from contextlib import ExitStack
from http.client import IncompleteRead

import httpx
import pytest
from test_service_fakes import (
    PATIENCE_S,
    FakeEngine,
    FakeJob,
    error_of,
    metric,
    receive,
    send,
    send_raw,
    serving,
    until,
)

from editnts.model.options import Options, parse_options
from editnts.service.admission import Admission, work_bytes
from editnts.service.batching import Ticket, _shares
from editnts.service.errors import Refusal
from editnts.service.settings import Limits


def line_up(client: httpx.Client, engine: FakeEngine, texts: Sequence[str]) -> list[socket.socket]:
    """Holds the worker on a first request, and queues these behind it in order."""
    connections = [send(client, "hold")]
    assert engine.holding.wait(PATIENCE_S)
    for text in texts:
        connections.append(send(client, text))
        until(lambda: metric(client, "editnts_queue_requests") == len(connections))
    engine.batches.clear()
    return connections


def finish(engine: FakeEngine, connections: Sequence[socket.socket]) -> list[int]:
    engine.release.set()
    return [receive(connection)[0] for connection in connections][1:]


def test_waiting_requests_share_a_batch_and_get_their_own_results() -> None:
    with serving(engine := FakeEngine()) as client:
        connections = line_up(client, engine, ["a b", "c", "d"])
        engine.release.set()
        assert [receive(connection)[1]["text"] for connection in connections] == ["HOLD", "A B", "C", "D"]
    assert engine.batches == [["a", "b", "c", "d"]]


def test_a_short_text_passes_documents() -> None:
    with serving(engine := FakeEngine(), max_batch_sentences=8) as client:
        finish(engine, line_up(client, engine, ["a " * 100, "b " * 100, "c " * 100, "short"]))
    assert "short" in engine.batches[2]
    assert max(map(len, engine.batches)) == 8


def test_short_texts_do_not_starve_a_document() -> None:
    with serving(engine := FakeEngine(), max_batch_sentences=4) as client:
        finish(engine, line_up(client, engine, ["long " * 6, *["short"] * 10]))
    assert engine.batches[:3] == [["long", "long", "short", "short"]] * 3


def test_a_caller_who_left_costs_no_further_batch() -> None:
    with serving(engine := FakeEngine()) as client:
        with send(client, "hold " + "gone " * 100):
            assert engine.holding.wait(PATIENCE_S)
        until(lambda: metric(client, 'editnts_rejections_total{code="client_left"}') == 1)
        assert metric(client, "editnts_queue_requests") == 0
        engine.batches.clear()
        engine.release.set()
        client.post("/simplify", json={"text": "next"})
    assert engine.batches == [["next"]]


@pytest.mark.parametrize("stage", ["take", "edit", "result"])
def test_a_failure_in_one_text_fails_only_its_request(stage: str) -> None:
    with serving(engine := FakeEngine()) as client:
        assert finish(engine, line_up(client, engine, ["a", f"break-{stage}", "b"])) == [200, 500, 200]
        assert client.get("/health").status_code == 200


def test_a_dead_worker_fails_health_and_every_request() -> None:
    with serving(engine := FakeEngine(), max_batch_sentences=1) as client:
        assert finish(engine, line_up(client, engine, ["die", "a"])) == [503, 503]
        for response in (client.get("/health"), client.get("/ready"), client.post("/simplify", json={"text": "a"})):
            assert error_of(response) == (503, "worker_failed", None)
        assert metric(client, "editnts_worker_up") == 0


def test_a_stuck_worker_gives_504_and_fails_health_until_it_moves() -> None:
    with serving(engine := FakeEngine(), max_request_s=0.3) as client:
        assert error_of(client.post("/simplify", json={"text": "hold"})) == (504, "timeout", None)
        until(lambda: client.get("/health").status_code == 503)
        engine.release.set()
        until(lambda: client.get("/health").status_code == 200)


class Rewording(FakeEngine):
    def __init__(self, text: str) -> None:
        super().__init__()
        self._text = text

    def start(self, text: str, options: Options, max_depth: int = 200) -> FakeJob:
        return FakeJob(self._text)


def test_ready_waits_for_warm_up() -> None:
    with serving(engine := Rewording("hold"), ready=False) as client:
        assert error_of(client.get("/ready")) == (503, "not_ready", None)
        assert client.get("/health").status_code == 200
        engine.release.set()
        until(lambda: client.get("/ready").status_code == 200)


def test_a_failed_warm_up_fails_health() -> None:
    with serving(Rewording("break-edit"), ready=False) as client:
        until(lambda: client.get("/health").status_code == 503)


def test_a_full_queue_answers_429_and_stays_healthy() -> None:
    with serving(engine := FakeEngine(), max_queue_requests=2, max_queue_bytes=1000) as client:
        connections = line_up(client, engine, ["a"])
        response = client.post("/simplify", json={"text": "b"})
        assert error_of(response) == (429, "queue_full", None)
        assert int(response.headers["Retry-After"]) >= 1
        assert client.post("/simplify", json={"text": "b" * 1000}).status_code == 413
        assert client.get("/health").status_code == 200
        assert finish(engine, connections) == [200]
        assert client.post("/simplify", json={"text": "b"}).status_code == 200


def test_documents_fill_the_bytes_and_short_texts_still_get_in() -> None:
    with serving(engine := FakeEngine(), max_queue_bytes=10_000) as client:
        connections = line_up(client, engine, ["a" * 9984, "short"])
        assert client.post("/simplify", json={"text": "b" * 5000}).status_code == 429
        assert finish(engine, connections) == [200, 200]


def test_work_that_could_never_fit_gets_413_before_the_engine_sees_it() -> None:
    with serving(engine := FakeEngine(), max_queue_bytes=1000) as client:
        assert client.post("/simplify", json={"text": "a" * 600}).status_code == 200
        engine.options.clear()
        for wide in ({"beam_size": 4}, {"alternatives": 3}):
            response = client.post("/simplify", json={"text": "a" * 600, **wide})
            assert error_of(response) == (413, "work_too_large", "text")
        response = client.post("/simplify/batch", json={"texts": ["a" * 600] * 2})
        assert error_of(response) == (413, "work_too_large", "texts")
        assert not engine.options


def test_work_counts_utf8_bytes_and_gives_no_discount_for_a_narrow_beam() -> None:
    assert work_bytes(["é" * 42], parse_options({"beam_size": 1}), default_beam=4) == 100
    assert work_bytes(["é" * 42], parse_options({"beam_size": 8, "protect": ["abc"]}), default_beam=4) == 203


def test_a_slow_machine_refuses_a_document_that_would_time_out_in_the_queue() -> None:
    fast, slow = Admission(Limits()), Admission(Limits())
    fast.record(1000, 0.01)
    slow.record(1000, 1)
    with fast.admit(200_000, "text"), fast.admit(200_000, "text"):
        assert fast.requests == 2
    with slow.admit(200_000, "text"), pytest.raises(Refusal, match="queue_full"), slow.admit(200_000, "text"):
        pass


def test_stalled_clients_are_dropped() -> None:
    with serving(FakeEngine(), max_transfer_s=0.5) as client:
        silent = send_raw(client, b"")
        in_headers = send_raw(client, b"POST /simplify HTTP/1.1\r\nHo")
        in_body = send_raw(client, b"POST /simplify HTTP/1.1\r\nHost: x\r\nContent-Length: 9\r\n\r\n{")
        status, body = receive(in_body)
        assert (status, body["error"]["code"]) == (408, "upload_timeout")
        with silent, in_headers:
            assert silent.recv(1) == in_headers.recv(1) == b""


def test_a_request_may_outlast_the_transfer_limit() -> None:
    with serving(engine := FakeEngine(), max_transfer_s=1) as client:
        connections = line_up(client, engine, ["a"])
        with send_raw(client, b"") as later:
            assert later.recv(1) == b""
        assert finish(engine, connections) == [200]


def test_unfinished_uploads_are_bounded_together() -> None:
    head = b"POST /simplify HTTP/1.1\r\nHost: x\r\nContent-Length: 10000\r\n\r\n"
    with serving(FakeEngine(), max_body_bytes=10_000) as client:
        with ExitStack() as stalled:
            for _ in range(32):
                stalled.enter_context(send_raw(client, head + b" " * 9999))
            until(lambda: client.post("/simplify", json={"text": "a" * 5000}).status_code == 429)
            assert client.post("/simplify", json={"text": "short"}).status_code == 200
        until(lambda: client.post("/simplify", json={"text": "a" * 5000}).status_code == 200)


def test_a_client_that_never_reads_its_reply_is_dropped() -> None:
    with serving(Rewording("a" * 10_000_000), max_transfer_s=1) as client:
        unread = send(client, "more than the socket's buffers hold")
        unread.recv(1, socket.MSG_PEEK)
        client.get("/health")
        with send_raw(client, b"") as later:
            assert later.recv(1) == b""
        with pytest.raises((IncompleteRead, ConnectionResetError)):
            receive(unread)


def test_a_short_text_that_was_partly_served_keeps_its_place():
    document, begun, newcomer = tickets = [Ticket([], []) for _ in range(3)]
    document.served, begun.served = 50, 1
    assert [ticket for ticket, _ in _shares(tickets, 16)][:4] == [document, begun, newcomer, document]
