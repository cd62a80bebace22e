"""All of a model but its weights."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pydantic import BaseModel
from tokenizers import Tokenizer

from editnts.model.change import Kind
from editnts.model.english import English
from editnts.model.inputs import Reader, Vocabulary
from editnts.model.neighbours import Neighbours
from editnts.model.settings import NetworkSettings, SearchSettings
from editnts.model.table import Table

BUNDLE_FORMAT = 1


class Manifest(BaseModel):
    format: int = BUNDLE_FORMAT
    name: str
    version: str
    licence: str
    network: NetworkSettings
    transformer: dict[str, Any] | None = None
    """The pretrained encoder's sizes."""
    search: SearchSettings
    calibration: dict[str, list[float]] = {}
    """For each kind of change, honest log-odds are a × the network's score + b × the neighbours' + c."""
    history: list[dict[str, Any]] = []
    """The recipe, data and scores of each training run, first to last."""
    checksums: dict[str, str] = {}

    def odds(self, kind: Kind, network: float, neighbours: float) -> float:
        a, b, c = self.calibration.get(kind.name.lower(), (1, 0, 0))
        return a * network + b * neighbours + c

    @property
    def title(self) -> str:
        return f"{self.name} {self.version}"


@dataclass
class Parts:
    manifest: Manifest
    english: English
    vocabulary: Vocabulary
    table: Table
    tokenizer: Tokenizer | None
    neighbours: Neighbours

    @property
    def tags(self) -> list[str]:
        tags: list[str] = self.english.parameters["tagger"][2]
        return tags

    @cached_property
    def reader(self) -> Reader:
        return Reader(self.vocabulary, self.tokenizer, self.tags)
