"""All of a model but its weights."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pydantic import BaseModel
from tokenizers import Tokenizer

from editnts.model.english import English
from editnts.model.inputs import Reader, Vocabulary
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
    """For each kind of change, the line that turns the critic's score into honest log-odds."""
    history: list[dict[str, Any]] = []
    """The recipe, data and scores of each training run, first to last."""
    checksums: dict[str, str] = {}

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

    @property
    def tags(self) -> list[str]:
        tags: list[str] = self.english.parameters["tagger"][2]
        return tags

    @cached_property
    def reader(self) -> Reader:
        return Reader(self.vocabulary, self.tokenizer, self.tags)
