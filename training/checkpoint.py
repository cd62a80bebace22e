"""A run's folder: a model's parts, as in a bundle, the run's record, and one checkpoint that is replaced atomically."""

import json
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from editnts.model.bundle import read_bundle
from editnts.model.errors import BundleError
from editnts.model.files import read_text
from editnts.model.parts import Parts
from editnts.training.graphs.weights import read_weights

CHECKPOINT = "checkpoint.safetensors"
RECORD = "run.json"
BASELINE = "baseline.json"
"""A baseline's settings and vocabularies, in place of a bundle's parts."""
CHECKPOINT_FORMAT = 1

Tensors = dict[str, torch.Tensor]


def save_checkpoint(folder: Path, groups: dict[str, Tensors], progress: dict[str, Any]) -> None:
    tensors = {f"{group}/{name}": t.cpu().contiguous() for group, named in groups.items() for name, t in named.items()}
    partial = folder / f"{CHECKPOINT}.partial"
    save_file(tensors, partial, {"format": str(CHECKPOINT_FORMAT), "progress": json.dumps(progress)})
    partial.replace(folder / CHECKPOINT)


def load_checkpoint(folder: Path) -> tuple[dict[str, Tensors], dict[str, Any]]:
    path = folder / CHECKPOINT
    groups: dict[str, Tensors] = {}
    try:
        with safe_open(path, "pt") as file:
            notes = file.metadata()
            if int(notes["format"]) > CHECKPOINT_FORMAT:
                raise BundleError(f"{path}: format {notes['format']} is newer than this editnts reads; upgrade editnts")
            for key in file.keys():  # noqa: SIM118
                group, name = key.split("/", 1)
                groups.setdefault(group, {})[name] = file.get_tensor(key).clone()
    except (SafetensorError, KeyError, TypeError):
        raise BundleError(f"{path}: truncated, or not a checkpoint") from None
    return groups, json.loads(notes["progress"])


def chosen_weights(folder: Path) -> Tensors:
    """Those that validation selected, or else the last."""
    groups = load_checkpoint(folder)[0]
    return groups.get("best") or groups["network"]


def write_versioned(path: Path, fields: dict[str, Any]) -> None:
    partial = path.with_suffix(".partial")
    partial.write_text(json.dumps({"format": CHECKPOINT_FORMAT} | fields, indent=1) + "\n")
    partial.replace(path)


def read_record(folder: Path) -> dict[str, Any]:
    """What a run has trained on, for how long, and how it scored on validation."""
    return read_versioned(folder / RECORD)


def read_versioned(path: Path) -> dict[str, Any]:
    try:
        fields: dict[str, Any] = json.loads(read_text(path))
        if fields["format"] > CHECKPOINT_FORMAT:
            raise BundleError(f"{path}: format {fields['format']} is newer than this editnts reads; upgrade editnts")
    except (ValueError, KeyError, TypeError):
        raise BundleError(f"{path}: truncated, or not written by `editnts train`") from None
    return fields


def load_model(folder: Path) -> tuple[Parts, Tensors]:
    """The parts and the network's weights, from a run's folder or from a bundle."""
    if (folder / BASELINE).exists():
        raise BundleError(f"{folder}: holds a baseline, which no bundle can express; score it with `editnts evaluate`")
    if (folder / CHECKPOINT).exists():
        return read_bundle(folder, graphs=False), chosen_weights(folder)
    return read_bundle(folder), {name: torch.from_numpy(weight) for name, weight in read_weights(folder).items()}
