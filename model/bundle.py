"""A model's folder on disk. It holds JSON, text and ONNX only: nothing in it is ever unpickled."""

import gzip
import hashlib
import json
from pathlib import Path

import numpy as np
from pydantic import ValidationError
from tokenizers import Tokenizer

from editnts.model.english import English
from editnts.model.errors import BundleError
from editnts.model.inputs import Vocabulary
from editnts.model.neighbours import Neighbours
from editnts.model.parts import BUNDLE_FORMAT, Manifest, Parts
from editnts.model.runtime import ENCODER_GRAPHS, STEP_GRAPH
from editnts.model.table import Table

DEFAULT_BUNDLE = Path(__file__).parent / "default"
MANIFEST = "bundle.json"
WEIGHTS = "weights.bin"
_ENGLISH, _VOCABULARY, _TABLE = "english.json.gz", "vocabulary.json.gz", "table.tsv.gz"
_NEIGHBOURS, _TOKENIZER = "neighbours.bin.gz", "tokenizer.json.gz"
_GRAPH_FILES = (WEIGHTS, STEP_GRAPH, *ENCODER_GRAPHS.values())


def read_bundle(folder: Path, *, graphs: bool = True) -> Parts:
    """Checks every file against the manifest first. A training run's folder has the same parts, but no graphs."""
    manifest = _read_manifest(folder / MANIFEST)
    packed = [_ENGLISH, _VOCABULARY, _TABLE, _NEIGHBOURS, *[_TOKENIZER] * bool(manifest.transformer)]
    for name in [*packed, *_GRAPH_FILES * graphs]:
        if not (folder / name).is_file():
            raise BundleError(f"{folder / name}: missing from the bundle")
        if _checksum(folder / name) != manifest.checksums.get(name):
            raise BundleError(f"{folder / name}: truncated or altered; its checksum is not the one in {MANIFEST}")
    data = {name: gzip.decompress((folder / name).read_bytes()) for name in packed}
    return Parts(
        manifest,
        English(json.loads(data[_ENGLISH])),
        Vocabulary(json.loads(data[_VOCABULARY])),
        Table.loads(data[_TABLE].decode()),
        Tokenizer.from_buffer(data[_TOKENIZER]) if manifest.transformer else None,
        Neighbours(np.frombuffer(data[_NEIGHBOURS], np.int8)),
    )


def write_bundle(folder: Path, parts: Parts) -> None:
    """Writes the parts beside any graphs that are there, and last of all the manifest."""
    packed = {
        _ENGLISH: json.dumps(parts.english.parameters, separators=(",", ":")).encode(),
        _VOCABULARY: json.dumps(parts.vocabulary.words).encode(),
        _TABLE: parts.table.dumps().encode(),
        _NEIGHBOURS: parts.neighbours.weights.tobytes(),
    }
    if parts.tokenizer:
        packed[_TOKENIZER] = parts.tokenizer.to_str().encode()
    for name, data in packed.items():
        (folder / name).write_bytes(gzip.compress(data, compresslevel=6, mtime=0))
    present = (name for name in (*packed, *_GRAPH_FILES) if (folder / name).exists())
    parts.manifest.checksums = {name: _checksum(folder / name) for name in present}
    write_manifest(folder, parts.manifest)


def write_manifest(folder: Path, manifest: Manifest) -> None:
    partial = folder / f"{MANIFEST}.partial"
    partial.write_bytes(manifest.model_dump_json(indent=1).encode() + b"\n")
    partial.replace(folder / MANIFEST)


def _read_manifest(path: Path) -> Manifest:
    try:
        fields = json.loads(path.read_bytes())
        if fields["format"] > BUNDLE_FORMAT:
            raise BundleError(f"{path}: format {fields['format']} is newer than this editnts reads; upgrade editnts")
        return Manifest.model_validate(fields)
    except OSError as error:
        raise BundleError(f"{path}: {error.strerror}; a model is a folder that `editnts export` wrote") from None
    except ValidationError as error:
        first = error.errors()[0]
        raise BundleError(f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from None
    except (ValueError, KeyError, TypeError):
        raise BundleError(f"{path}: truncated, or not a bundle's manifest") from None


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
