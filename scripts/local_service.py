"""What the checks share: a service of their own on loopback, a light client, and a report that sets the exit status."""

import asyncio
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

ROOT = Path(__file__).resolve().parent.parent
HOST = "127.0.0.1"
SERVE = [sys.executable, "-c", "from editnts.cli import main; main()", "serve"]
NO_REPLY = 0
PATIENCE_S = 330


class Report:
    def __init__(self) -> None:
        self._failed = False

    def check(self, passed: object, finding: str) -> None:
        print(f"{'ok  ' if passed else 'FAIL'}  {finding}", flush=True)
        self._failed |= not passed

    def run(self, name: str, *command: str | Path, **options: Any) -> str:
        """Checks that a command succeeds, and returns what it printed."""
        done = subprocess.run(command, capture_output=True, text=True, timeout=1800, **options)
        self.check(done.returncode == 0, name if done.returncode == 0 else f"{name}\n{done.stdout}{done.stderr}")
        return str(done.stdout)

    def exit(self) -> NoReturn:
        sys.exit(int(self._failed))


def tool(name: str) -> str:
    return shutil.which(name) or sys.exit(f"{name} is not on PATH. docs/operations.md says where to get it.")


def free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return int(listener.getsockname()[1])


def message(path: str, fields: object = None) -> bytes:
    body = b"" if fields is None else json.dumps(fields, ensure_ascii=False).encode()
    head = f"{'POST' if body else 'GET'} {path} HTTP/1.0\r\nContent-Length: {len(body)}\r\n\r\n"
    return head.encode() + body


async def exchange(port: int, request: bytes) -> tuple[int, bytes]:
    """Plain sockets, since a full HTTP client would take much of the CPU that is being measured."""
    with suppress(OSError):
        async with asyncio.timeout(PATIENCE_S):
            reader, writer = await asyncio.open_connection(HOST, port)
            try:
                writer.write(request)
                head, _, body = (await reader.read()).partition(b"\r\n\r\n")
            finally:
                writer.close()
            if head:
                return int(head.split()[1]), body
    return NO_REPLY, b""


def call(port: int, path: str, fields: object = None) -> tuple[int, bytes]:
    return asyncio.run(exchange(port, message(path, fields)))


@dataclass
class Service:
    process: subprocess.Popen[bytes]
    port: int

    def memory_mb(self, kind: str = "VmRSS") -> float:
        """Resident now, or with VmHWM at its peak. NaN once the process has ended, which fails any comparison."""
        with suppress(OSError):
            for line in Path(f"/proc/{self.process.pid}/status").read_text().splitlines():
                if line.startswith(kind):
                    return int(line.split()[1]) * 1024 / 1e6
        return float("nan")


@contextmanager
def started(command: Sequence[str], port: int, ready: str, **options: Any) -> Iterator[Service]:
    with tempfile.TemporaryFile() as logs, subprocess.Popen(command, stderr=logs, **options) as process:
        try:
            deadline = time.monotonic() + 120
            while call(port, ready)[0] != 200:
                if process.poll() is not None or time.monotonic() > deadline:
                    logs.seek(0)
                    sys.exit(f"{command[0]} did not start:\n{logs.read().decode()}")
                time.sleep(0.1)
            yield Service(process, port)
        finally:
            process.kill()


@contextmanager
def service(command: Sequence[str] = (), env: Mapping[str, str] = os.environ, **options: Any) -> Iterator[Service]:
    """Other EDITNTS_* variables pass through, so EDITNTS_MODEL picks the bundle to check."""
    port = free_port()
    env = {**env, "EDITNTS_HOST": HOST, "EDITNTS_PORT": str(port), "EDITNTS_API_KEYS": ""}
    env["EDITNTS_CACHE_SENTENCES"] = "0"  # the checks repeat their sentences, which must still be work
    with started(command or SERVE, port, "/ready", env=env, **options) as running:
        yield running
