"""Starts the service on loopback and checks it under strain. Linux only. Exits with 1 if a check fails.

overload  four times its capacity, with long documents and stalled clients
drain     SIGTERM under that load
large     1 MB inputs under a 1 GB memory cap, each against a tenth of its size
schema    schemathesis against the OpenAPI document
"""

import argparse
import asyncio
import json
import os
import random
import signal
import statistics
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count, cycle, islice
from pathlib import Path
from time import monotonic

from local_service import HOST, NO_REPLY, Report, Service, call, exchange, message, service, tool

SENTENCES = [
    "Discontinue the medication {} days prior to the procedure, and notify your physician if the symptoms persist.",
    "Applicants are required to submit additional documentation within {} days in order to demonstrate eligibility.",
    "The committee, which comprises {} members, subsequently commenced an investigation into the allegations.",
    "In the event that the tenant fails to remit payment, the landlord may terminate the agreement after {} weeks.",
    "Approximately {} households were unable to obtain sufficient assistance, and numerous others relocated.",
    "We met at the station at {} and walked home.",
]
MEMORY_CAP_MB = 1000
LONG_SHARE = 0.01
LONG_SENTENCES = 100
STALLS = [b"", b"POST /simplify HTTP/1.1\r\nHo", message("/simplify", {"text": "x" * 100_000})[:-1]]
# LanguageTool's form has rules between its fields, and JSON inside one, so a form that fits the schema may be refused.
SCHEMATHESIS_CONFIG = """
[[operations]]
include-path = "/v2/check"
checks.positive_data_acceptance.expected-statuses = [200, 400]
"""


def sentences(source: Path | None) -> Iterator[str]:
    if source:
        return cycle(source.read_text(encoding="utf-8").splitlines())
    return (sentence.format(n % 97 + 2) for n, sentence in zip(count(), cycle(SENTENCES)))


def p99(values: list[float]) -> float:
    return sorted(values)[int(0.99 * len(values))] if values else float("nan")


class Mix:
    """Short texts and documents, with the reply that each gets alone."""

    def __init__(self, port: int, source: Iterator[str]) -> None:
        def requests(sizes: list[int]) -> list[bytes]:
            return [message("/simplify", {"text": " ".join(islice(source, size))}) for size in sizes]

        self.short, self.long = requests([1, 2, 3] * 20), requests([LONG_SENTENCES] * 2)
        self.alone = {request: asyncio.run(exchange(port, request)) for request in self.short + self.long}
        self._random = random.Random(0)

    def draw(self) -> bytes:
        return self._random.choice(self.long if self._random.random() < LONG_SHARE else self.short)

    async def capacity(self, port: int) -> float:
        """Requests a second, from one pass over the mix by enough clients to fill the batches."""
        shorts = round((1 - LONG_SHARE) / LONG_SHARE) * len(self.long)
        pending = iter([*self.long, *islice(cycle(self.short), shorts)])

        async def client() -> int:
            return [(await exchange(port, request))[0] for request in pending].count(200)

        began = monotonic()
        return sum(await asyncio.gather(*(client() for _ in range(16)))) / (monotonic() - began)


@dataclass
class Outcome:
    statuses: Counter[int] = field(default_factory=Counter)
    different: int = 0
    documents: int = 0
    short_s: list[float] = field(default_factory=list)
    answered_at: list[float] = field(default_factory=list)
    health_s: list[float] = field(default_factory=list)
    memory_mb: list[float] = field(default_factory=list)
    stalls: Counter[str] = field(default_factory=Counter)

    def check_replies(self, report: Report) -> None:
        statuses = dict(self.statuses)
        report.check(200 in statuses and set(statuses) <= {200, 429}, f"statuses {statuses} (0 is no reply)")
        report.check(not self.different, f"{self.different} replies differ from the one that the text gets alone")


async def offer(port: int, mix: Mix, rate: float, go_on: Callable[[], bool], outcome: Outcome) -> None:
    """Sends on a fixed schedule, however slowly the replies come, then waits for them all."""

    async def one(request: bytes) -> None:
        sent = monotonic()
        reply = await exchange(port, request)
        outcome.statuses[reply[0]] += 1
        if reply[0] == 200:
            outcome.different += reply != mix.alone[request]
            outcome.answered_at.append(monotonic())
            if request in mix.long:
                outcome.documents += 1
            else:
                outcome.short_s.append(monotonic() - sent)

    due = monotonic()
    async with asyncio.TaskGroup() as requests:
        while go_on():
            requests.create_task(one(mix.draw()))
            due += 1 / rate
            await asyncio.sleep(max(due - monotonic(), 0))


async def watch(running: Service, go_on: Callable[[], bool], outcome: Outcome) -> None:
    """Times /health, and stands in for the kernel's memory cap, which only root could set."""
    while go_on():
        sent = monotonic()
        status, _ = await exchange(running.port, message("/health"))
        outcome.health_s.append(monotonic() - sent if status == 200 else float("inf"))
        outcome.memory_mb.append(running.memory_mb())
        if outcome.memory_mb[-1] > MEMORY_CAP_MB:
            running.process.kill()
        await asyncio.sleep(0.05)


async def stall(port: int, opening: bytes, go_on: Callable[[], bool], outcome: Outcome) -> None:
    while go_on():
        began = monotonic()
        status, _ = await exchange(port, opening)
        outcome.stalls["dropped" if status in (NO_REPLY, 408) and 1 < monotonic() - began < 60 else "other"] += 1
        await asyncio.sleep(1)


def overload(report: Report, source: Iterator[str], seconds: float) -> None:
    async def strain(running: Service, mix: Mix, rate: float) -> None:
        def go_on() -> bool:
            return monotonic() < end

        end = monotonic() + seconds
        stalls = [stall(running.port, opening, go_on, outcome) for opening in STALLS * 10]
        await asyncio.gather(offer(running.port, mix, rate, go_on, outcome), watch(running, go_on, outcome), *stalls)

    outcome = Outcome()
    with service() as running:
        mix = Mix(running.port, source)
        capacity = asyncio.run(mix.capacity(running.port))
        asyncio.run(strain(running, mix, 4 * capacity))
    offered = outcome.statuses.total() / seconds
    report.check(offered > 3.9 * capacity, f"capacity {capacity:.1f} requests/s; {offered:.1f} offered for {seconds} s")
    outcome.check_replies(report)
    report.check(
        outcome.documents, f"{outcome.documents} documents done; short texts' p99 {p99(outcome.short_s):.2f} s"
    )
    report.check(p99(outcome.health_s) < 0.1, f"/health p99 {1000 * p99(outcome.health_s):.0f} ms")
    report.check(set(outcome.stalls) == {"dropped"}, f"stalled clients {dict(outcome.stalls)}")
    fifth = max(len(outcome.memory_mb) // 5, 1)
    early, late = statistics.median(outcome.memory_mb[fifth : 2 * fifth]), statistics.median(outcome.memory_mb[-fifth:])
    report.check(late < 1.05 * early, f"memory {early:.0f} MB in the second fifth, {late:.0f} MB in the last")


def drain(report: Report, source: Iterator[str], seconds: float) -> None:
    async def strain(running: Service, mix: Mix, rate: float) -> float:
        # Like a load balancer, this sends until /ready fails. Every request that it sent must be answered.
        ready = True
        load = asyncio.create_task(offer(running.port, mix, rate, lambda: ready, outcome))
        await asyncio.sleep(seconds)
        running.process.send_signal(signal.SIGTERM)
        signalled = monotonic()
        while ready and monotonic() < signalled + 10:
            status, _ = await exchange(running.port, message("/ready"))
            ready = status == 200
        ready = False
        report.check(status == 503, f"/ready gives {status} after SIGTERM")
        await load
        return signalled

    outcome = Outcome()
    with service(env={**os.environ, "EDITNTS_DRAIN_DELAY_S": "1"}) as running:
        mix = Mix(running.port, source)
        signalled = asyncio.run(strain(running, mix, 4 * asyncio.run(mix.capacity(running.port))))
        code = running.process.wait(30)
    outcome.check_replies(report)
    late = sum(time > signalled + 1 for time in outcome.answered_at)
    report.check(late, f"{late} requests were finished after the port closed")
    report.check(code == 0, f"exit status {code}, {monotonic() - signalled:.1f} s after SIGTERM")


def large(report: Report, source: Iterator[str], size: int) -> None:
    async def timed(running: Service, fields: dict[str, str]) -> tuple[int, bytes, float]:
        began = monotonic()
        request = asyncio.create_task(exchange(running.port, message("/simplify", fields)))
        watcher = asyncio.create_task(watch(running, lambda: not request.done(), outcome))
        status, body = await request
        seconds = monotonic() - began
        await watcher
        return status, body, seconds

    cases = {
        "prose": ("text", " ".join(islice(source, size // 20))),
        "one word": ("text", "a" * size),
        "dots": ("text", "." * size),
        "spaced dots": ("text", ". " * size),
        "nested HTML": ("html", "<div>" * size),
        "HTML just within the depth limit": ("html", ("<div>" * 190 + "Commence." + "</div>" * 190) * (size // 2000)),
        "nested quotes": ("markdown", "> " * size),
        "nested brackets": ("markdown", "[" * size),
        "nested emphasis": ("markdown", "*a **b " * size),
    }
    for name, (kind, text) in cases.items():
        outcome = Outcome()
        with service() as running:
            tenth, whole = (text.encode()[:n].decode(errors="ignore") for n in (size // 10, size))
            tenth_status, _, tenth_s = asyncio.run(timed(running, {"text": tenth, "format": kind}))
            status, body, seconds = asyncio.run(timed(running, {"text": whole, "format": kind}))
            peak_mb = running.memory_mb("VmHWM")
        if status == 200:
            sound = "".join(edit["text"] for edit in json.loads(body)["edits"] if edit["op"] != "ADD") == whole
        else:
            sound = status in (413, 422) and name != "prose"
        # Under a tenth of a second, the time is mostly the connection's and the scheduler's.
        linear = seconds <= 12 * max(tenth_s, 0.1)
        report.check(
            sound and linear and peak_mb < MEMORY_CAP_MB,
            f"{name}: {status} in {seconds:.2f} s, {seconds / tenth_s:.1f} times a tenth ({tenth_status}); "
            f"peak {peak_mb:.0f} MB; slowest /health {1000 * max(outcome.health_s):.0f} ms",
        )


def schema(report: Report, examples: int) -> None:
    command = [tool("schemathesis"), "run", "--checks=all", f"--max-examples={examples}", "--request-timeout=120"]
    # With the default counts, a list that is one too long is also over the body limit, and gets 413 instead of 422.
    env = {**os.environ, "EDITNTS_MAX_TERMS": "50", "EDITNTS_MAX_TEXTS": "50"}
    with service(env=env) as running, tempfile.TemporaryDirectory() as folder:
        url = f"http://{HOST}:{running.port}/openapi.json"
        Path(folder, "schemathesis.toml").write_text(SCHEMATHESIS_CONFIG)
        done = subprocess.run([*command, url], cwd=folder, env={**os.environ, "NO_PROXY": HOST}, timeout=1800)
        report.check(done.returncode == 0, "schemathesis")
        report.check(call(running.port, "/health")[0] == 200, "healthy afterwards")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("check", choices=["overload", "drain", "large", "schema"])
    parser.add_argument("--sentences", type=Path, help="real text, one sentence a line, in place of the built-in six")
    parser.add_argument("--seconds", type=float, help="how long the load lasts (overload: 300, drain: 10)")
    parser.add_argument("--bytes", type=int, default=1_000_000, help="the size of the large inputs")
    parser.add_argument("--examples", type=int, default=200, help="schemathesis's examples for each route")
    arguments = parser.parse_args()
    report, source = Report(), sentences(arguments.sentences)
    match arguments.check:
        case "overload":
            overload(report, source, arguments.seconds or 300)
        case "drain":
            drain(report, source, arguments.seconds or 10)
        case "large":
            large(report, source, arguments.bytes)
        case "schema":
            schema(report, arguments.examples)
    report.exit()


if __name__ == "__main__":
    main()
