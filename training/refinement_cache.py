"""The scores that refinement has worked out, for each model and pair, in one SQLite file. It holds no sentences."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from editnts.model.errors import FileError
from editnts.training.corpus import Pair

FORMAT = 1
"""Raise it when a score comes to mean something else, as well as when the table changes."""
_APPLICATION = int.from_bytes(b"eNTS")
_MODEL_SUFFIXES = {".json", ".safetensors", ".bin", ".model", ".txt"}
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS scores (scorer TEXT, pair BLOB, score REAL, PRIMARY KEY (scorer, pair)) WITHOUT ROWID;
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT};
COMMIT;
"""

Step = Literal["nli", "vectors"]


class Cache:
    """A score of None says that the pair is too long for the model."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._models: dict[str, str] = {}
        with self._errors():
            path.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(path, timeout=60)
        try:
            self._check()
        except FileError:
            self.close()
            raise

    def read(self, step: Step, model: str, pairs: Iterable[Pair]) -> dict[Pair, float | None]:
        """The scores of those pairs that have one."""
        scorer, query = self._scorer(step, model), "SELECT score FROM scores WHERE scorer = ? AND pair = ?"
        with self._errors():
            return {pair: row[0] for pair in pairs for row in self._database.execute(query, (scorer, _digest(pair)))}

    def write(self, step: Step, model: str, scores: Mapping[Pair, float | None]) -> None:
        rows = [(self._scorer(step, model), _digest(pair), score) for pair, score in scores.items()]
        with self._errors(), self._database:
            self._database.executemany("INSERT OR REPLACE INTO scores VALUES (?, ?, ?)", rows)

    def close(self) -> None:
        self._database.close()

    def _check(self) -> None:
        with self._errors():
            if not self._database.execute("SELECT 1 FROM sqlite_master").fetchall():
                self._database.executescript(_SCHEMA)
            application, version = self._database.execute(
                "SELECT * FROM pragma_application_id, pragma_user_version"
            ).fetchone()
        if application != _APPLICATION:
            raise FileError(f"{self._path}: is another program's database; choose another file for the cache")
        if version != FORMAT:
            raise FileError(
                f"{self._path}: is a cache of format {version}, and this editnts reads {FORMAT}; choose another file"
            )

    def _scorer(self, step: Step, model: str) -> str:
        if model not in self._models:
            self._models[model] = _fingerprint(Path(model)) if Path(model).is_dir() else model
        return f"{step} {self._models[model]}"

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise FileError(f"{self._path}: cannot be used as the cache ({error})") from None


def _digest(pair: Pair) -> bytes:
    return hashlib.sha256("\t".join(pair).encode()).digest()[:16]


def _fingerprint(folder: Path) -> str:
    """A model in a folder goes by its contents, since it may be moved, or trained again in place."""
    digest = hashlib.sha256()
    for path in sorted(folder.iterdir()):
        if path.suffix in _MODEL_SUFFIXES and path.is_file():
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:32]
