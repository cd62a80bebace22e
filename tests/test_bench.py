import json
import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from editnts.bench import client, run, server, t5, timing
from editnts.bench.eager import Eager
from editnts.bench.in_process import GREEDY, floor_batches
from editnts.bench.report import figures, ratios
from editnts.bench.sentences import find_sentences, read_texts, spaced
from editnts.bench.t5 import Settings
from editnts.bench.t5_trial import choose
from editnts.bench.timing import BenchError, Round, System, Unavailable
from editnts.cli import main
from editnts.model.bundle import DEFAULT_BUNDLE
from editnts.model.engine import Engine
from editnts.model.runtime import OnnxRuntime

TEXTS = ["Discontinue the medication.", "The cat sat.", "The tenant shall vacate the premises prior to the works."]


def command(*arguments):
    with pytest.raises(SystemExit) as stop:
        main(["bench", *map(str, arguments)])
    return stop.value.code


def test_percentiles_are_times_that_were_seen_and_throughput_is_the_median_round():
    times = [(place, (place + 1) / 1000) for place in range(200)]
    row = figures(System("", None, rounds=[Round(times[1::2], 10), Round(times[::2], 90), Round([], 20)]))
    assert row.latency.model_dump() == pytest.approx({"samples": 200, "p50_ms": 100, "p99_ms": 198, "mean_ms": 100.5})
    assert row.sentences_per_s == 20


def test_ratios_compare_latency_on_the_same_sentences_and_leave_out_what_did_not_run():
    ours = System("", None, rounds=[Round([(0, 0.001), (1, 0.010), (2, 0.001)], 100)])
    peer = System("", None, rounds=[Round([(1, 0.200)], 25)])
    assert ratios({"greedy": ours, "t5": peer}) == pytest.approx({"t5_p50": 20, "t5_mean": 20, "t5_batch": 4})
    assert ratios({"greedy": ours, "beam_4": peer}) == pytest.approx({"beam_p50": 20, "beam_batch": 4})
    assert ratios({"greedy": ours, "http_64": peer}) == {"http_batch": 0.25}


def test_the_rounds_time_each_chosen_sentence_once_and_do_not_count_the_warm_up():
    def clock(groups):
        return [float(sum(group)) for group in groups]

    rounds = list(map(timing.alone_and_together(clock, clock, 10, spaced(range(10), 5)), range(timing.ROUNDS)))
    assert sorted(pair for done in rounds for pair in done.latencies_s) == [(n, n) for n in (1, 3, 5, 7, 9)]
    assert [done.per_second for done in rounds] == [10 / 45] * timing.ROUNDS


def test_the_floor_gets_the_very_batches_of_a_real_run(monkeypatch):
    def shapes(batches):
        return sorted(inputs["ids"].tolist() for inputs in batches)

    engine, seen, encode = Engine(device="cpu", threads=1, cache_sentences=0), [], OnnxRuntime.encode
    monkeypatch.setattr(OnnxRuntime, "encode", lambda self, inputs: seen.append(inputs) or encode(self, inputs))
    engine.simplify(TEXTS, GREEDY)
    real, bare = (floor_batches(engine, TEXTS, bare=bare)[0, 1, 2] for bare in (False, True))
    assert shapes(real) == shapes(seen) != shapes(bare)
    assert [sum(map(len, shapes(batches))) for batches in (real, bare)] == [2, 3]  # the cat has no candidates


@contextmanager
def answering(*statuses):
    """A server that gives these statuses in turn, and hangs up at None. Yields its port and its callers' ports."""
    left, callers = list(statuses), []

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_GET(self):
            callers.append(self.client_address[1])
            status = left.pop(0)
            self.close_connection = status is None
            if status:
                self.wfile.write(b"HTTP/1.1 %d X\r\ncontent-length: 2\r\n\r\n{}" % status)

    with ThreadingHTTPServer((client.HOST, server.PORT), Handler) as fake:
        threading.Thread(target=fake.serve_forever, args=[0.01]).start()
        try:
            yield fake.server_port, callers
        finally:
            fake.shutdown()


REQUESTS = [(place, client.request("/")) for place in range(6)]


def test_clients_keep_their_connections_and_send_each_request_once():
    with answering(*[200] * 6) as (port, callers):
        done = client.load(port, REQUESTS, 2)
    assert sorted(place for place, _ in done.latencies_s) == list(range(6))
    assert (len(callers), len(set(callers))) == (6, 2)


def test_clients_send_nothing_new_once_their_time_is_up(monkeypatch):
    monkeypatch.setattr(client, "MAX_SENDING_S", -1)
    with answering(*[200] * 6) as (port, _):
        assert len(client.load(port, REQUESTS, 2).latencies_s) == 2


@pytest.mark.parametrize(("status", "message"), [(429, "answered 429"), (500, "answered 500"), (None, "closed")])
def test_a_failed_reply_is_an_error_and_not_a_fast_reply(status, message):
    with answering(200, status) as (port, _), pytest.raises(BenchError, match=message):
        client.load(port, REQUESTS, 1)


def test_a_silent_server_is_an_error(monkeypatch):
    monkeypatch.setattr(client, "MAX_REPLY_S", 0.01)
    with socket.create_server((client.HOST, server.PORT)) as silent, pytest.raises(BenchError, match="did not answer"):
        client.load(silent.getsockname()[1], REQUESTS, 1)


def test_a_server_that_does_not_start_says_why():
    with pytest.raises(BenchError, match=r"did not start.*--threads"), server.serving(None, "cpu", 0):
        pass


def test_without_the_extra_it_measures_our_rows_and_says_what_is_missing(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(run, "find_spec", lambda name: None)
    monkeypatch.setattr(run, "STARTS", 1)
    monkeypatch.setattr(run, "MAX_SENTENCES", 2)
    monkeypatch.setattr(run, "CLIENTS", (1, 2))
    monkeypatch.setattr(timing, "SETTLE_S", 0)
    monkeypatch.setenv("EDITNTS_API_KEYS", "a-key-that-the-clients-lack")
    (tmp_path / "set.source").write_text("\n".join(TEXTS))
    assert command(tmp_path / "set", "--json", tmp_path / "out.json", "--device", "cpu", "--threads", 1) == 0
    report, shown = json.loads((tmp_path / "out.json").read_text()), capsys.readouterr().out
    assert [report[key] for key in ("format", "sentences", "device", "threads")] == [1, 2, "cpu", 1]
    assert {"python", "editnts"} <= set(report["versions"])
    timed = {name: row["latency"]["samples"] for name, row in report["systems"].items()}
    assert timed == {"greedy": 2, "beam_4": 2, "http_1": 4, "http_2": 24, "floor": 2, "bare_floor": 2}
    assert set(report["ratios"]) == {"floor_batch", "bare_floor_batch", "beam_p50", "beam_batch"}
    assert set(report["server"]) == {"cold_start_s", "starts_s", "ready_mb", "peak_mb"}
    assert all(row["title"] in shown for row in report["systems"].values())
    assert "2 of the 3 sentences" in shown
    assert 'it needs ctranslate2, torch, transformers; in the editnts checkout, run: pip install ".[bench]"' in shown


def test_sentences_are_read_as_people_save_them(tmp_path):
    (tmp_path / "s.txt").write_bytes(b"\xef\xbb\xbfOne.\r\n\r\n  Two. \r\n \r\n")
    assert read_texts(find_sentences(str(tmp_path / "s.txt"))) == ["One.", "Two."]


@pytest.mark.parametrize(
    ("content", "output", "message"),
    [
        (None, "out.json", "No such file"),
        (b" \n\n", "out.json", "holds no sentences"),
        (b"Fine.\ncaf\xe9", "out.json", "line 2: not UTF-8"),
        (b"Fine.\n" + b"word " * 700, "out.json", "line 2: is over 3000 characters"),
        (b"Fine.", "s.txt", "never overwritten"),
        (b"Fine.", ".", "is a folder"),
    ],
    ids=["missing", "empty", "latin-1", "long", "overwrite", "folder"],
)
def test_bad_input_is_refused_before_any_work(tmp_path, monkeypatch, capsys, content, output, message):
    monkeypatch.delattr(run, "Engine")
    if content:
        (tmp_path / "s.txt").write_bytes(content)
    assert command(tmp_path / "s.txt", "--json", tmp_path / output) == 2
    assert message in capsys.readouterr().err


def test_the_eager_peer_does_the_same_job(simplifier):
    threads = pytest.importorskip("torch").get_num_threads()
    assert Eager(DEFAULT_BUNDLE, "cpu", threads, TEXTS)((1, 0)) == [TEXTS[1], simplifier.simplify(TEXTS[0]).text]


def test_the_trial_picks_the_fastest_settings_for_each_use():
    best = Settings("no MKL", 1, 2, 1), Settings("default", 8, 1, 64)

    def speed(settings):
        assert settings.inter_threads * settings.intra_threads <= 8
        return sum(own == wanted for own, wanted in zip(settings, best[settings.batch_size > 1], strict=True))

    assert choose(speed, "cpu", 8) == best


@pytest.fixture(scope="module")
def tiny_t5(tmp_path_factory):
    pytest.importorskip("ctranslate2")
    import torch
    from transformers import T5Config, T5ForConditionalGeneration, T5Tokenizer

    torch.manual_seed(0)
    folder = tmp_path_factory.mktemp("t5")
    pieces = ["<pad>", "</s>", "<unk>", *(f"▁{letter}" for letter in "abcdefghijklm")]
    T5Tokenizer(vocab=[(piece, -1.0) for piece in pieces], extra_ids=0).save_pretrained(folder / "hub")
    sizes = {"vocab_size": len(pieces), "d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 1, "num_heads": 2}
    T5ForConditionalGeneration(T5Config(**sizes, decoder_start_token_id=0)).save_pretrained(folder / "hub")
    t5.convert(str(folder / "hub"), folder / "converted")
    return folder / "converted"


@pytest.mark.parametrize("settings", [Settings("default", 1, 1, 8), Settings("default", 2, 1, 2)])
def test_t5_writes_each_output_to_its_own_length(tiny_t5, monkeypatch, settings):
    lengths = t5.token_counts(tiny_t5, ["a b c d e f g", "", "a b c", "a b c d e", "a b"])
    assert lengths == [7, 1, 3, 5, 2]
    work = t5.Translate(tiny_t5, "cpu", settings, ["a", "a b c d", "b c", "c d e f g h", "d e f"], lengths)
    # Tokens in place of text, since the random model also writes special ones.
    tokenizer = t5._tokenizer(tiny_t5)
    spy = SimpleNamespace(encode_batch=tokenizer.encode_batch, decoder=SimpleNamespace(decode=list))
    monkeypatch.setattr(t5, "_tokenizer", lambda folder: spy)
    assert [len(tokens) for tokens in work((4, 0, 1, 2, 3))] == [2, 7, 1, 3, 5]
    assert [len(tokens) for tokens in work((3,))] == [5]


def test_t5_writing_another_length_is_an_error(tiny_t5):
    with pytest.raises(BenchError, match="wrote 1 tokens where it was to write 0"):
        t5.Translate(tiny_t5, "cpu", Settings("default", 1, 1, 8), ["a", "b"], [3, 0])((0, 1))


def test_a_failed_conversion_leaves_nothing_in_the_cache(tiny_t5, tmp_path):
    (tmp_path / "hub").mkdir()
    (tmp_path / "hub/config.json").write_bytes((tiny_t5.parent / "hub/config.json").read_bytes())
    with pytest.raises(Unavailable, match="cannot fetch and convert"):
        t5.convert(str(tmp_path / "hub"), tmp_path / "cache/t5")
    assert not list((tmp_path / "cache").iterdir())
