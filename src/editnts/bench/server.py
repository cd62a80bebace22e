"""A real `editnts serve` in a child process: how soon it is ready, what memory it holds, and how fast it answers."""

import math
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from editnts.bench.client import HOST, load, request, status_of
from editnts.bench.timing import ROUNDS, BenchError, Round, System

PORT = 0  # any free one
MAX_START_S = 120
POLL_S = 0.01
MIN_REQUESTS_PER_CLIENT = 4
"""With fewer, a round would be all start and finish, and the clients never all busy."""

_LISTENING = re.compile(r'"url": "http://[^"]+:(\d+)"')


@dataclass
class Server:
    pid: int
    port: int
    start_s: float
    """From the spawn to the first 200 from /ready."""

    def memory_mb(self, *, peak: bool = False) -> float | None:
        """Resident, in millions of bytes. None where there is no /proc."""
        with suppress(OSError):
            status = Path(f"/proc/{self.pid}/status").read_text()
            if found := re.search(rf"{'VmHWM' if peak else 'VmRSS'}:\s*(\d+) kB", status):
                return int(found[1]) * 1024 / 1e6
        return None


@contextmanager
def serving(model: str | None, device: str, threads: int) -> Iterator[Server]:
    """With the default settings, whatever the caller's variables say, but for the sentence cache, which is off."""
    variables = {name: value for name, value in os.environ.items() if not name.upper().startswith("EDITNTS_")}
    variables["EDITNTS_CACHE_SENTENCES"] = "0"
    command = [sys.executable, "-P", "-c", "from editnts.cli import main; main()", "serve"]
    command += [f"--host={HOST}", f"--port={PORT}", f"--device={device}", f"--threads={threads}"]
    command += [] if model is None else [f"--model={model}"]
    with tempfile.TemporaryDirectory() as folder, (log := Path(folder, "log")).open("wb") as output:
        began = time.perf_counter()
        with subprocess.Popen(command, env=variables, stdout=output, stderr=output) as process:
            try:
                port = _wait_until_ready(process, log)
                yield Server(process.pid, port, time.perf_counter() - began)
            finally:
                process.kill()


def _wait_until_ready(process: subprocess.Popen[bytes], log: Path) -> int:
    deadline = time.monotonic() + MAX_START_S
    while process.poll() is None and time.monotonic() < deadline:
        listening = _LISTENING.search(log.read_text(errors="replace"))
        if listening and status_of(int(listening[1]), "/ready") == 200:
            return int(listening[1])
        time.sleep(POLL_S)
    problem = f"was not ready within {MAX_START_S} s" if process.poll() is None else "did not start"
    raise BenchError(f"the server {problem}: {log.read_text(errors='replace')[-500:].strip()}")


def over_http(server: Server, texts: Sequence[str], clients: int) -> System:
    """One sentence a request. Several clients send every sentence in each round; one client shares them out."""
    requests = [(place, request("/simplify", {"text": text, "beam_size": 1})) for place, text in enumerate(texts)]
    requests *= math.ceil(MIN_REQUESTS_PER_CLIENT * clients / len(requests))
    load(server.port, requests[: MIN_REQUESTS_PER_CLIENT * clients // 2], clients)

    def measure(number: int) -> Round:
        return load(server.port, requests[number::ROUNDS] if clients == 1 else requests, clients)

    return System(f"HTTP, {clients} client{'s' * (clients > 1)}", measure)
