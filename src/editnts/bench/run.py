"""One run of the benchmark: the systems are set up and warmed, and then take turns."""

import statistics
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from editnts.bench import eager, t5
from editnts.bench.in_process import GREEDY, floor, whole
from editnts.bench.report import Report, ServerFigures, cpu_name, figures, ratios, versions
from editnts.bench.sentences import spaced
from editnts.bench.server import over_http, serving
from editnts.bench.t5_trial import t5_peer
from editnts.bench.timing import BenchError, Unavailable, run_rounds
from editnts.model.bundle import DEFAULT_BUNDLE
from editnts.model.engine import MAX_THREADS, Engine
from editnts.model.options import Device, Options
from editnts.model.threads import cpu_limit

MAX_SENTENCES = 1000
PEER_SINGLES = 45
"""The peers are too slow to be timed on every sentence alone."""
CLIENTS = (1, 8, 64)
STARTS = 3


def run(
    lines: Sequence[str], model: str | None, device: Device, threads: int | None, progress: Callable[[str], None]
) -> Report:
    texts, threads = spaced(lines, MAX_SENTENCES), threads or min(cpu_limit(), MAX_THREADS)
    engine = Engine(model, device, threads, cache_sentences=0)
    notes = []
    if len(texts) < len(lines):
        notes.append(f"Measured on {len(texts)} of the {len(lines)} sentences, evenly spaced.")
    if engine.beam_size != 1:
        notes.append(f"This bundle's default beam is {engine.beam_size}. Every row but beam 4 is greedy.")

    with ExitStack() as stack:
        progress("starting the server")
        starts = []
        for _ in range(STARTS):
            stack.close()  # the last server stays, for the clients
            server = stack.enter_context(serving(model, engine.device, threads))
            starts.append(server.start_s)
        ready_mb = server.memory_mb()

        progress("warming up")
        outputs = [result.text for result in engine.simplify(texts, GREEDY)]
        systems = {
            "greedy": whole("editnts, greedy", engine, texts, GREEDY),
            "beam_4": whole("editnts, beam 4", engine, texts, Options(beam_size=4)),
            **{f"http_{clients}": over_http(server, texts, clients) for clients in CLIENTS},
            "floor": floor("floor: the encoder alone", engine, texts, bare=False),
            "bare_floor": floor("bare floor: with no candidates", engine, texts, bare=True),
        }
        bundle = DEFAULT_BUNDLE if model is None else Path(model)
        peers = {
            "t5": (t5, partial(t5_peer, texts, outputs, engine.device, threads)),
            "torch": (eager, partial(eager.eager_peer, eager.Eager(bundle, engine.device, threads, texts))),
        }
        try:
            for name, (peer, start) in peers.items():
                try:
                    _require(peer.PACKAGES)
                    progress(f"setting up {peer.TITLE}")
                    systems[name] = start(spaced(range(len(texts)), PEER_SINGLES), stack)
                except Unavailable as error:
                    notes.append(f"Not measured: {peer.TITLE}: {error}")
            run_rounds(list(systems.values()), progress)
        except BrokenExecutor:
            raise BenchError("a peer's process died; it may have run out of memory") from None
        peak_mb = server.memory_mb(peak=True)

    return Report(
        model=engine.name,
        sentences=len(texts),
        cpu=cpu_name(),
        cores=cpu_limit(),
        device=engine.device,
        threads=threads,
        versions=versions(),
        systems={name: figures(system) for name, system in systems.items()},
        ratios=ratios(systems),
        server=ServerFigures(
            cold_start_s=statistics.median(starts), starts_s=starts, ready_mb=ready_mb, peak_mb=peak_mb
        ),
        notes=notes,
    )


def _require(packages: Sequence[str]) -> None:
    if missing := ", ".join(package for package in packages if not find_spec(package)):
        raise Unavailable(f'it needs {missing}; in the editnts checkout, run: pip install ".[bench]"')
