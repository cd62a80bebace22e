"""The command: its settings, its signals, and the shipped bundle behind it."""

import inspect
import json
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import get_type_hints

import httpx
import pytest
from test_service_fakes import PATIENCE_S, connect, error_of, metric, receive, send, until

from editnts.cli.serve import serve
from editnts.model.errors import EditNTSError
from editnts.model.threads import cgroup_quotas
from editnts.service.server import listen
from editnts.service.settings import Settings, read_settings

FAKE = """
import sys, threading
from editnts.service.server import run
from editnts.service.settings import Settings
from test_service_fakes import FakeEngine

engine = FakeEngine()
threading.Thread(target=lambda: (sys.stdin.read(), engine.release.set()), daemon=True).start()
run(engine, Settings(port=0, drain_delay_s=2), {})
"""
WITHOUT_TORCH = """
import sys
sys.modules["torch"] = sys.modules["editnts.training"] = None
from editnts.cli import main
main()
"""
TEXTS = [
    "Discontinue the medication prior to the procedure.",
    "Applicants are required to submit additional documentation. Dr. Li will subsequently review it. 🙂",
    "",
    "In the event that you require assistance,\r\nplease utilise the telephone.",
]


@contextmanager
def launched(code: str, *arguments: str) -> Iterator[tuple[subprocess.Popen[bytes], httpx.Client]]:
    command = [sys.executable, "-c", code, *arguments]
    with subprocess.Popen(command, cwd=Path(__file__).parent, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            assert process.stderr
            first = process.stderr.readline()
            assert first.startswith(b"{"), first + process.stderr.read()
            with connect(json.loads(first)["url"]) as client:
                until(lambda: client.get("/ready").status_code == 200)
                yield process, client
        finally:
            process.kill()


def refuses_connections(client: httpx.Client) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((client.base_url.host, client.base_url.port)) != 0


@pytest.mark.skipif(os.name != "posix", reason="needs SIGTERM")
def test_sigterm_turns_ready_off_and_finishes_accepted_requests() -> None:
    with launched(FAKE) as (process, client):
        accepted = [send(client, "hold"), send(client, "a " * 50)]
        until(lambda: metric(client, "editnts_queue_requests") == 2)
        process.send_signal(signal.SIGTERM)
        until(lambda: client.get("/ready").status_code == 503)
        accepted.append(send(client, "late"))
        until(lambda: refuses_connections(client))
        _, logs = process.communicate(timeout=PATIENCE_S)  # closing stdin releases the engine
        assert [receive(connection)[0] for connection in accepted] == [200, 200, 200]
    assert process.returncode == 0
    assert [json.loads(line) for line in logs.splitlines()][-1]["message"] == "stopped"


def test_every_setting_is_a_flag_whose_help_shows_the_true_default() -> None:
    assert set(inspect.signature(serve).parameters) == set(Settings.model_fields)
    hints = get_type_hints(serve, include_extras=True)
    for name, field in Settings.model_fields.items():
        assert hints[name].__metadata__[0].show_default == (
            False if field.default in (None, []) else str(field.default)
        )


def test_a_flag_wins_over_a_variable(monkeypatch: pytest.MonkeyPatch) -> None:
    for name, value in {"PORT": "1", "MAX_TEXTS": "2", "MODEL": "", "CORS_ORIGINS": "a, b"}.items():
        monkeypatch.setenv(f"EDITNTS_{name}", value)
    settings = read_settings({"port": 0, "max_texts": None})
    assert (settings.port, settings.max_texts, settings.model, settings.cors_origins) == (0, 2, None, ["a", "b"])


@pytest.mark.parametrize(("name", "value"), [("MAX_TEXTS", "0"), ("DEVICE", "tpu"), ("API_KEYS", ",")])
def test_a_bad_setting_is_named(monkeypatch: pytest.MonkeyPatch, name: str, value: str) -> None:
    monkeypatch.setenv(f"EDITNTS_{name}", value)
    with pytest.raises(EditNTSError, match=f"EDITNTS_{name}"):
        read_settings({})


def test_a_port_in_use_is_a_plain_error() -> None:
    with listen("127.0.0.1", 0) as taken, pytest.raises(EditNTSError, match="cannot listen"):
        listen("127.0.0.1", taken.getsockname()[1])


@pytest.mark.parametrize(
    ("groups", "files", "quotas"),
    [
        ("0::/", {"cpu.max": "150000 100000\n"}, [1.5]),
        ("0::/", {"cpu.max": "max 100000\n"}, []),
        ("0::/pod/app", {"pod/app/cpu.max": "max 100000", "pod/cpu.max": "200000 100000"}, [2]),
        ("3:cpu,cpuacct:/docker/1", {"cpu/cpu.cfs_quota_us": "50000\n", "cpu/cpu.cfs_period_us": "100000\n"}, [0.5]),
        ("3:cpu:/\n2:cpuset:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, []),
    ],
)
def test_cpu_quotas_are_read(tmp_path: Path, groups: str, files: dict[str, str], quotas: list[float]) -> None:
    for name, text in {"proc/self/cgroup": groups, **{f"sys/fs/cgroup/{k}": v for k, v in files.items()}}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert list(cgroup_quotas(tmp_path)) == quotas


@pytest.fixture(scope="module")
def shipped(tmp_path_factory: pytest.TempPathFactory) -> Iterator[httpx.Client]:
    glossary = tmp_path_factory.mktemp("house") / "glossary.csv"
    glossary.write_text("oedema,swelling\n")
    with launched(WITHOUT_TORCH, "serve", "--port=0", "--device=cpu", f"--glossary={glossary}") as (_, client):
        yield client


def test_shipped_replies_replay_and_are_the_same_alone_batched_and_concurrent(shipped: httpx.Client) -> None:
    def post(text: str) -> httpx.Response:
        return shipped.post("/simplify", json={"text": text}).raise_for_status()

    alone = [post(text).json() for text in TEXTS]
    assert alone[0]["text"] != TEXTS[0]
    for text, result in zip(TEXTS, alone, strict=True):
        assert "".join(edit["text"] for edit in result["edits"] if edit["op"] != "ADD") == text
        assert "".join(edit["text"] for edit in result["edits"] if edit["op"] != "DELETE") == result["text"]
    assert shipped.post("/simplify/batch", json={"texts": TEXTS}).json()["results"] == alone
    with ThreadPoolExecutor(8) as pool:
        assert [response.json() for response in pool.map(post, TEXTS * 4)] == alone * 4


def test_shipped_house_glossary_yields_to_the_requests(shipped: httpx.Client) -> None:
    request = {"text": "She has oedema in both legs."}
    assert "swelling" in shipped.post("/simplify", json=request).json()["text"]
    assert "fluid" in shipped.post("/simplify", json={**request, "glossary": {"OEDEMA": "fluid"}}).json()["text"]


def test_shipped_deep_markup_is_refused(shipped: httpx.Client) -> None:
    response = shipped.post("/simplify/batch", json={"texts": ["Fine.", "<div>" * 300 + "Deep."], "format": "html"})
    assert error_of(response) == (422, "invalid_field", "texts.1")


def test_shipped_command_names_a_missing_bundle(tmp_path: Path) -> None:
    command = [sys.executable, "-c", WITHOUT_TORCH, "serve", "--port=0", f"--model={tmp_path / 'absent'}"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S)
    assert done.returncode == 2
    assert "absent" in done.stderr
    assert "Traceback" not in done.stderr
