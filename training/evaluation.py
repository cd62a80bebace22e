"""Evaluation sets: `PREFIX.source`, and `PREFIX.ref.0`, `PREFIX.ref.1` and so on, line for line."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from editnts.model.errors import FileError
from editnts.model.files import StrPath, read_aligned, read_sentences
from editnts.training.metrics import Scores, score


@dataclass(frozen=True)
class EvaluationSet:
    sources: list[str]
    references: list[list[str]]  # one list for each reference file
    files: list[Path]  # the source file first

    def read_outputs(self, path: StrPath) -> list[str]:
        """A system's outputs. An empty line is an output that deleted everything."""
        return read_aligned(path, len(self.sources), self.files[0])

    def score(self, outputs: Sequence[str]) -> Scores:
        return score(self.sources, outputs, self.references)


def bare_prefix(prefix: StrPath) -> str:
    """A set may also be named by its source file, or with a last dot."""
    return str(prefix).removesuffix(".source").removesuffix(".")


def read_set(prefix: StrPath) -> EvaluationSet:
    """Takes the source file's own name for the prefix too, since that is what a shell completes."""
    source = Path(bare_prefix(prefix) + ".source")
    if not source.is_file():
        raise FileError(f"{source}: no such file; name a set by its prefix, as in asset/test for asset/test.source")
    name = re.compile(re.escape(source.name.removesuffix(".source")) + r"\.ref(?:\.[0-9]+)?")
    files = sorted(file for file in source.parent.iterdir() if name.fullmatch(file.name))
    if not files:
        raise FileError(f"{source.with_suffix('.ref.0')}: no such file, and a set needs at least one reference")
    sources = read_sentences(source)
    if not sources:
        raise FileError(f"{source}: holds no sentences")
    references = [read_aligned(file, len(sources), source) for file in files]
    for file, lines in zip([source, *files], [sources, *references], strict=True):
        # A blank reference would reward deleting the whole sentence.
        if blank := next((number for number, line in enumerate(lines, 1) if not line.strip()), None):
            raise FileError(f"{file}, line {blank}: is empty, and every line of a set must hold a sentence")
    return EvaluationSet(sources, references, [source, *files])
