"""A benchmark's figures: what `--json` writes, and the tables that show it."""

import platform
import re
import statistics
from collections.abc import Collection, Mapping
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from editnts.bench.timing import System

REPORT_FORMAT = 1
_PACKAGES = ("editnts", "onnxruntime", "onnxruntime-gpu", "numpy", "uvicorn", "ctranslate2", "torch", "transformers")


class Latency(BaseModel):
    samples: int
    p50_ms: float
    p99_ms: float
    mean_ms: float


class Figures(BaseModel):
    title: str
    latency: Latency
    sentences_per_s: float
    """The median of the rounds."""
    rounds_per_s: list[float]
    settings: dict[str, dict[str, int | str]]


class ServerFigures(BaseModel):
    cold_start_s: float
    """The median of the starts."""
    starts_s: list[float]
    ready_mb: float | None
    peak_mb: float | None


class Report(BaseModel):
    format: int = REPORT_FORMAT
    model: str
    sentences: int
    cpu: str
    cores: int
    device: str
    threads: int
    versions: dict[str, str]
    systems: dict[str, Figures]
    ratios: dict[str, float]
    server: ServerFigures
    notes: list[str]


class Ratio(NamedTuple):
    title: str
    figure: str
    above: str
    below: str


RATIOS = {
    "t5_p50": Ratio("times as fast as t5-small, one sentence (p50)", "p50_ms", "t5", "greedy"),
    "t5_mean": Ratio("times as fast as t5-small, one sentence (mean)", "mean_ms", "t5", "greedy"),
    "t5_batch": Ratio("times as fast as t5-small, batches", "batch", "greedy", "t5"),
    "torch_p50": Ratio("times as fast as eager torch, one sentence (p50)", "p50_ms", "torch", "greedy"),
    "torch_batch": Ratio("times as fast as eager torch, batches", "batch", "greedy", "torch"),
    "floor_batch": Ratio("share of the floor's throughput", "batch", "greedy", "floor"),
    "bare_floor_batch": Ratio("share of the bare floor's throughput", "batch", "greedy", "bare_floor"),
    "beam_p50": Ratio("cost of beam 4 over greedy, one sentence (p50)", "p50_ms", "beam_4", "greedy"),
    "beam_batch": Ratio("cost of beam 4 over greedy, batches", "batch", "greedy", "beam_4"),
    "http_batch": Ratio("share of in-process throughput over HTTP, 64 clients", "batch", "http_64", "greedy"),
}


def figures(system: System) -> Figures:
    return Figures(
        title=system.title,
        latency=_latency(system),
        sentences_per_s=_per_second(system),
        rounds_per_s=[done.per_second for done in system.rounds],
        settings=system.settings,
    )


def ratios(systems: Mapping[str, System]) -> dict[str, float]:
    """Of the systems that ran. Latencies are compared on the sentences that both were timed on."""
    found = {}
    for name, ratio in RATIOS.items():
        if ratio.above not in systems or ratio.below not in systems:
            continue
        above, below = systems[ratio.above], systems[ratio.below]
        if ratio.figure == "batch":
            found[name] = _per_second(above) / _per_second(below)
        else:
            shared = _places(above) & _places(below)
            found[name] = getattr(_latency(above, shared), ratio.figure) / getattr(
                _latency(below, shared), ratio.figure
            )
    return found


def _per_second(system: System) -> float:
    return statistics.median(done.per_second for done in system.rounds)


def _places(system: System) -> set[int]:
    return {place for done in system.rounds for place, _ in done.latencies_s}


def _latency(system: System, places: Collection[int] | None = None) -> Latency:
    timed = (pair for done in system.rounds for pair in done.latencies_s)
    times = [1000 * seconds for place, seconds in timed if places is None or place in places]
    # By nearest rank, so that each is a time that was seen: under 100 samples, p99 is the slowest.
    p50, p99 = np.percentile(times, [50, 99], method="inverted_cdf")
    return Latency(samples=len(times), p50_ms=p50, p99_ms=p99, mean_ms=statistics.fmean(times))


def cpu_name() -> str:
    with suppress(OSError):
        if found := re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text()):
            return found[1]
    return platform.processor() or platform.machine()


def versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for package in _PACKAGES:
        with suppress(PackageNotFoundError):
            found[package] = version(package)
    return found


def tables(report: Report) -> list[list[list[str]]]:
    speeds = [["", "timed", "p50 ms", "p99 ms", "mean ms", "sentences/s", "range"]]
    for row in report.systems.values():
        latency, spread = row.latency, f"{min(row.rounds_per_s):.0f}-{max(row.rounds_per_s):.0f}"
        cells = (f"{figure:.1f}" for figure in (latency.p50_ms, latency.p99_ms, latency.mean_ms, row.sentences_per_s))
        speeds.append([row.title, str(latency.samples), *cells, spread])
    server = report.server
    memory = {"server's memory when ready, MB": server.ready_mb, "server's memory at its peak, MB": server.peak_mb}
    return [
        speeds,
        [[RATIOS[name].title, f"{ratio:.2f}"] for name, ratio in report.ratios.items()],
        [
            ["cold start, s", f"{server.cold_start_s:.2f}"],
            *([title, "-" if size is None else f"{size:.0f}"] for title, size in memory.items()),
        ],
    ]
