"""Writes a run's network as a bundle, and checks its graphs against torch."""

import shutil
import tempfile
from pathlib import Path

import numpy as np
import torch

from editnts.model.bundle import MANIFEST, WEIGHTS, write_bundle
from editnts.model.candidates import candidates
from editnts.model.errors import BundleError, FileError
from editnts.model.inputs import Cursor, Run, encoder_inputs, step_inputs
from editnts.model.parts import Parts
from editnts.model.program import STOP, expert
from editnts.model.reading import Reading
from editnts.model.runtime import ENCODER_GRAPHS, STEP_GRAPH, OnnxRuntime, Runtime
from editnts.model.settings import SearchSettings
from editnts.model.tokens import words_of
from editnts.training.checkpoint import CHECKPOINT, load_model
from editnts.training.graphs.builder import Graph
from editnts.training.graphs.modules import encoder_graph, step_graph
from editnts.training.graphs.weights import WeightsFile, read_weights
from editnts.training.network import EditNTS, TorchRuntime

TOLERANCES = {"cuda": 0.02, "cpu": 0.15}
"""For each encoder graph, the largest gap to torch in any probability. CUDA's multiplies in fp16, the CPU's in int8."""
_PROBES = [
    ("Tenants shall notify the landlord prior to commencing any alterations, and the landlord will respond promptly.",
     "Tenants must tell the landlord before starting any changes. The landlord will reply quickly."),
    ("Additional assistance is available.", "More help is available."),
    ("The device utilizes approximately 40 watts in order to maintain the required temperature.",
     "The device uses about 40 watts to keep the right temperature."),
]  # fmt: skip


def export(source: Path, folder: Path, search: SearchSettings | None = None) -> dict[str, float]:
    """Returns each graph's gap to torch. `folder` is replaced only by a bundle that passed."""
    if (
        folder.exists()
        and any(folder.iterdir())
        and (not (folder / MANIFEST).exists() or (folder / CHECKPOINT).exists())
    ):
        raise FileError(f"{folder}: holds something other than a bundle; choose another folder")
    parts, weights = load_model(source)
    if parts.manifest.network.ablated:
        raise BundleError(f"{source}: holds an ablation, which no bundle can express; score it with `editnts evaluate`")
    parts.manifest.search = search or parts.manifest.search
    with tempfile.TemporaryDirectory() as scratch:
        draft, file = Path(scratch), WeightsFile({name: weight.numpy() for name, weight in weights.items()})
        for device, name in ENCODER_GRAPHS.items():
            (draft / name).write_bytes(
                encoder_graph(Graph(file, int8=device == "cpu"), parts.manifest).SerializeToString()
            )
        (draft / STEP_GRAPH).write_bytes(step_graph(Graph(file), parts.manifest).SerializeToString())
        (draft / WEIGHTS).write_bytes(file.data)
        gaps = _check(draft, parts)
        write_bundle(draft, parts)
        shutil.copytree(draft, folder, dirs_exist_ok=True)
        folder.chmod(0o755)  # a temporary folder is private, and a server may run as another user
    return gaps


def _check(folder: Path, parts: Parts) -> dict[str, float]:
    network = EditNTS(parts).eval()
    network.load_state_dict({name: torch.from_numpy(weight) for name, weight in read_weights(folder).items()})
    gaps = {}
    for device, name in ENCODER_GRAPHS.items():
        runtime = OnnxRuntime(folder, parts.manifest.network.hidden_size, "cpu", 1, encoder=name)
        gaps[name] = max(
            float(
                np.abs(
                    _probabilities(runtime, parts, probes) - _probabilities(TorchRuntime(network), parts, probes)
                ).max()
            )
            for probes in (_PROBES, _PROBES[1:2])
        )
        if not gaps[name] <= TOLERANCES[device]:
            raise BundleError(f"{name}: differs from torch by {gaps[name]:.4f}, more than {TOLERANCES[device]}")
    return gaps


def _probabilities(runtime: Runtime, parts: Parts, probes: list[tuple[str, str]]) -> np.ndarray:
    """All that the search would read, with each program in two runs so that the state is carried over."""
    readings = [Reading(source, parts.english) for source, _ in probes]
    inputs = encoder_inputs([parts.reader.row(reading, candidates(reading, parts.table)) for reading in readings])
    memory, critic = runtime.encode(inputs)
    found = [] if critic is None else [1 / (1 + np.exp(-critic.ravel()))]
    programs = [[*expert(r.words, words_of(target)), STOP] for r, (_, target) in zip(readings, probes, strict=True)]
    state, cursors = None, [Cursor()] * len(probes)
    for part in slice(3), slice(3, None):
        runs = [
            Run(0 if state is None else r, r * inputs["words"].shape[1], reading.words, cursors[r], programs[r][part])
            for r, reading in enumerate(readings)
        ]
        arrays, cursors = step_inputs(runs, parts.vocabulary)
        scores, state = runtime.step(memory, state, arrays)
        found += [np.exp(scores.ops.ravel()), np.exp(scores.added.ravel()), np.exp(scores.top.ravel())]
    return np.concatenate(found)
