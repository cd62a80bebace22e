"""Keep-alive clients on plain streams. A full HTTP client would take much of the CPU that is being measured."""

import asyncio
import json
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import AsyncExitStack

from editnts.bench.timing import BenchError, Round

HOST = "127.0.0.1"
MAX_SENDING_S = 20.0
"""After this a round sends nothing new, and waits for the replies that are due."""
MAX_REPLY_S = 60.0

_LENGTH = re.compile(rb"\r\ncontent-length: *(\d+)", re.IGNORECASE)

Connection = tuple[asyncio.StreamReader, asyncio.StreamWriter]


def request(path: str, fields: object = None) -> bytes:
    body = b"" if fields is None else json.dumps(fields).encode()
    head = f"{'POST' if body else 'GET'} {path} HTTP/1.1\r\nHost: {HOST}\r\nContent-Length: {len(body)}\r\n"
    return f"{head}Content-Type: application/json\r\n\r\n".encode() + body


def status_of(port: int, path: str) -> int:
    async def ask() -> int:
        async with AsyncExitStack() as stack:
            return (await _exchange(await _connect(port, stack), request(path)))[0]

    return asyncio.run(ask())


def load(port: int, requests: Sequence[tuple[int, bytes]], clients: int) -> Round:
    """Each client sends the next request as soon as it has its reply. A request comes with its sentence's place."""
    return asyncio.run(_load(port, iter(requests), clients))


async def _load(port: int, requests: Iterator[tuple[int, bytes]], clients: int) -> Round:
    latencies = []

    async def send(connection: Connection) -> None:
        for place, message in requests:
            sent = time.perf_counter()
            status, body = await _exchange(connection, message)
            if status != 200:
                raise BenchError(f"the server answered {status}: {body[:300].decode(errors='replace')}")
            now = time.perf_counter()
            latencies.append((place, now - sent))
            if now - began > MAX_SENDING_S:
                return

    async with AsyncExitStack() as stack:
        connections = [await _connect(port, stack) for _ in range(clients)]
        began = time.perf_counter()
        await asyncio.gather(*map(send, connections))
        return Round(latencies, len(latencies) / (time.perf_counter() - began))


async def _connect(port: int, stack: AsyncExitStack) -> Connection:
    try:
        reader, writer = await asyncio.open_connection(HOST, port)
    except OSError as error:
        raise BenchError(f"cannot reach the server: {error}") from None
    stack.callback(writer.close)
    return reader, writer


async def _exchange(connection: Connection, message: bytes) -> tuple[int, bytes]:
    reader, writer = connection
    try:
        async with asyncio.timeout(MAX_REPLY_S):
            writer.write(message)
            head = await reader.readuntil(b"\r\n\r\n")
            if not (length := _LENGTH.search(head)):
                raise BenchError("the server's reply has no Content-Length")
            return int(head.split(maxsplit=2)[1]), await reader.readexactly(int(length[1]))
    except TimeoutError:
        raise BenchError(f"the server did not answer within {MAX_REPLY_S:g} s") from None
    except (OSError, asyncio.IncompleteReadError):
        raise BenchError("the server closed a connection before its reply was whole") from None
