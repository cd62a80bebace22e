"""A comparison's folder. Each stage leaves a file there, and is passed over once that file exists."""

import hashlib
import json
import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout
from pydantic import PositiveFloat, PositiveInt

from editnts.model.errors import FileError
from editnts.model.options import Device, parse_options
from editnts.model.settings import Section
from editnts.training import loop
from editnts.training.checkpoint import RECORD, read_record, read_versioned
from editnts.training.cleaning import LeakFilter
from editnts.training.comparison.sample import draw
from editnts.training.comparison.systems import CUTS, ROWS, Row
from editnts.training.corpus import Pair, read_pairs
from editnts.training.evaluation import read_set
from editnts.training.recipe import Places, Recipe, find_recipe, read_recipe
from editnts.training.refinement import CACHE_FILE, PAPER_NLI, SMALL_NLI, SMALL_VECTORS, as_tsv, refine
from editnts.training.runs import load_run
from editnts.training.vectors import read_vectors, train_stand_ins, write_vectors

PLAN = "plan.json"
PAIRS = "pairs.tsv"


class Plan(Section):
    """What every run of a comparison shares. Paths are absolute."""

    format: Literal[1] = 1
    sets: dict[str, Path]
    """The prefix of each test set, by its title."""
    data: Path | None = None
    corpus: list[Path] = []
    pairs: PositiveInt = 20_000
    cpu_minutes: PositiveFloat | None = 12
    """None stands for the papers' own sizes and schedules."""
    glove: Path | None = None
    word2vec: Path | None = None

    @property
    def refiners(self) -> tuple[str, str | None]:
        """The NLI model, and the model of sentence vectors."""
        return (SMALL_NLI, SMALL_VECTORS) if self.cpu_minutes else (PAPER_NLI, None)


class Comparison:
    """Several processes may work in one folder: each stage has a lock."""

    def __init__(self, folder: Path, plan: Plan, device: Device = "auto") -> None:
        self.folder, self.plan, self._device = folder, plan, device
        self.sets = {title: read_set(prefix) for title, prefix in plan.sets.items()}
        self._paper, self._places = self._profile("paper"), Places(find_recipe("paper"), plan.data)
        self._open()

    def _open(self) -> None:
        """The plan is written only after its pairs, so a mistyped path does not spoil the folder."""
        self.folder.mkdir(parents=True, exist_ok=True)
        planned = self.plan.model_dump(mode="json")
        with FileLock(self.folder / f".{PLAN}.lock"):
            if (self.folder / PLAN).exists():
                earlier = read_versioned(self.folder / PLAN)
                if key := next((key for key in planned if earlier.get(key) != planned[key]), None):
                    raise FileError(
                        f"{self.folder}: holds a comparison whose {key} is {earlier.get(key)}, and not {planned[key]}; "
                        "give the same flags, or choose another --output"
                    )
            elif any(not path.name.startswith(".") for path in self.folder.iterdir()):
                raise FileError(f"{self.folder}: holds other files; choose an empty or new --output")
            else:
                for file, name in (self.plan.glove, "paper"), (self.plan.word2vec, "nts-w2v"):
                    if file:  # now, and not after hours of the systems before it
                        read_vectors(file, (), self._profile(name).vector_size)
                pairs = self._drawn()
                replace_file(self.folder / PLAN, json.dumps(planned, indent=1).encode() + b"\n")
                replace_file(self.folder / PAIRS, pairs)

    def advance(self, name: str, seed: int) -> bool:
        """Trains a system and writes its outputs. False if another process is doing so."""
        run = self.run_folder(name, seed)
        run.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(run.with_name(f".{run.name}.lock")).acquire(blocking=False)
        except Timeout:
            return False
        with lock:
            if not self.record(name, seed):
                loop.train(self._recipe(name, seed), self._places, run, device=self._device)
            for row in ROWS:
                if row.recipe == name:
                    self._write_outputs(row, seed)
        return True

    def run_folder(self, name: str, seed: int) -> Path:
        return self.folder / f"seed-{seed}" / name

    def seeds(self) -> list[int]:
        found = (path.name.removeprefix("seed-") for path in self.folder.glob("seed-*"))
        return sorted(int(seed) for seed in found if seed.isdecimal())

    def record(self, name: str, seed: int) -> dict[str, Any] | None:
        """Of a finished run only."""
        run = self.run_folder(name, seed)
        record = read_record(run) if (run / RECORD).exists() else {}
        return record if record.get("finished") else None

    def outputs_file(self, row: Row, seed: int, title: str) -> Path:
        """Named for the set's sentences too, so that a set that has changed gets new outputs."""
        found = self.sets[title]
        digest = hashlib.sha256("\n".join(found.sources).encode()).hexdigest()[:8]
        return self.run_folder(row.recipe, seed) / "outputs" / f"{digest}.{row.favoured or row.hypothesis}.txt"

    def _write_outputs(self, row: Row, seed: int) -> None:
        options = parse_options({"format": "lines", "weights": {row.favoured: 10} if row.favoured else {}})
        for title, found in self.sets.items():
            if not (path := self.outputs_file(row, seed, title)).exists():
                simplify = load_run(self.run_folder(row.recipe, seed), self._device, options, row.hypothesis)
                replace_file(path, "".join(f"{line}\n" for line in simplify(found.sources)).encode())

    def _profile(self, name: str) -> Recipe:
        recipe = read_recipe(find_recipe(name), reduced=self.plan.cpu_minutes is not None)
        return recipe if self.plan.data else recipe.without_data_folder()

    def _recipe(self, name: str, seed: int) -> Recipe:
        recipe = self._profile(name)
        pairs = self._refined(CUTS[name]) if name in CUTS else self._sample()
        vectors = self.plan.word2vec if recipe.nts else self.plan.glove
        vectors = (vectors or self._stand_ins(recipe.vector_size)) if recipe.vector_size else None
        return recipe.given([pairs], vectors, cpu_minutes=self.plan.cpu_minutes, seed=seed)

    def _drawn(self) -> bytes:
        pairs = draw(self._corpus, self.plan.pairs, self._held_out)
        if len(pairs) < self.plan.pairs:
            raise FileError(
                f"the corpus has {len(pairs):,} pairs that are clean and not held out, and the comparison needs "
                f"{self.plan.pairs:,}; give more, or lower --pairs"
            )
        return as_tsv(Pair._fields, pairs)

    def _sample(self) -> Path:
        return self._stage(PAIRS, lambda path: replace_file(path, self._drawn()))

    def _refined(self, cut: float) -> Path:
        def make(path: Path) -> None:
            with FileLock(self.folder / ".refinement.lock"):  # the cuts share their scores
                pairs, cache = read_pairs(self._sample()), self.folder / CACHE_FILE
                kept = refine(pairs, cache, cut, *self.plan.refiners, self._device).kept
            if not kept:
                raise FileError(f"refinement with a cut of {cut} leaves none of the {len(pairs):,} pairs")
            replace_file(path, as_tsv(Pair._fields, kept))

        return self._stage(f"pairs-{cut}.tsv", make)

    def _stand_ins(self, size: int) -> Path:
        def make(path: Path) -> None:
            write_vectors(train_stand_ins((side for pair in self._corpus for side in pair), size, self._held_out), path)

        return self._stage(f"vectors-{size}.bin", make)

    def _stage(self, name: str, make: Callable[[Path], None]) -> Path:
        with FileLock(self.folder / f".{name}.lock"):
            if not (self.folder / name).exists():
                make(self.folder / name)
        return self.folder / name

    @cached_property
    def _corpus(self) -> list[Pair]:
        files = self.plan.corpus or self._places.files(*(corpus.path for corpus in self._paper.corpus))
        return [pair for file in files for pair in read_pairs(file)]

    @cached_property
    def _held_out(self) -> LeakFilter:
        folders = [self._places.path(path) for path in self._paper.data.held_out]
        return LeakFilter([*folders, *(file for found in self.sets.values() for file in found.files)])


def replace_file(path: Path, data: bytes) -> None:
    """It appears whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.getpid()}.{path.name}")
    partial.write_bytes(data)
    partial.replace(path)
