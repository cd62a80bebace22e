"""What the one training loop needs of a system, be it EditNTS or a baseline."""

import random
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

import torch
from torch import Tensor, nn

from editnts.model.errors import DeviceError, FileError
from editnts.model.inputs import Vocabulary
from editnts.model.options import Device
from editnts.training.evaluation import EvaluationSet, read_set
from editnts.training.material import Item
from editnts.training.recipe import Places, Recipe

_POOL_BATCHES = 100


class Sized(Protocol):
    @property
    def size(self) -> int: ...


E = TypeVar("E", bound=Sized)


class System(ABC, Generic[E]):
    """A network and its examples. The same recipe and files give the same one, which is what lets a run resume."""

    network: nn.Module
    train: list[E]
    valid: list[E]
    counts: dict[str, Any]
    """Of its data, for the record."""

    def __init__(self, recipe: Recipe, places: Places, set_aside: Sequence[Item]) -> None:
        self.recipe = recipe
        self.valid_set = _valid_set(recipe, places, set_aside)

    @abstractmethod
    def losses(self, batch: Sequence[E]) -> dict[str, Tensor]:
        """For each part of the objective, one loss for each thing predicted."""

    @abstractmethod
    def scales(self, epoch_steps: int) -> dict[str, float]:
        """What the sum of each part is multiplied by."""

    @abstractmethod
    def simplify(self, sentences: Sequence[str]) -> list[str]: ...

    @abstractmethod
    def identity(self) -> Iterator[object]:
        """Its vocabularies and examples, in a form whose repr is the same on every machine."""

    @abstractmethod
    def write(self, folder: Path, record: dict[str, Any]) -> None:
        """All that is needed to load it, but the weights."""

    def valid_losses(self) -> list[Tensor]:
        found = batches(self.valid, self.recipe.training.batch_size, 0)
        return [loss for batch in found for loss in self.losses(batch).values()]

    def validate(self) -> dict[str, float]:
        losses = self.valid_losses()
        scores = {"loss": torch.cat(losses).mean().item()} if losses else {}
        if self.valid_set and self.recipe.training.select != "loss":
            scores["sari"] = self.valid_set.score(self.simplify(self.valid_set.sources)).sari
        return scores

    def tune(self) -> dict[str, Any]:
        """What it chooses on validation once training is over, for the record."""
        return {}


def _valid_set(recipe: Recipe, places: Places, set_aside: Sequence[Item]) -> EvaluationSet | None:
    """The recipe's. Without one, a run that selects its weights scores the pairs that were set aside."""
    count, select = recipe.data.valid_sentences, recipe.training.select
    pairs = [(item.sentence, item.targets[0].text) for item in set_aside if item.targets][:count]
    if not pairs and (select == "loss" or (select == "sari" and not recipe.data.valid_set)):
        raise FileError(
            f"recipe {recipe.name}: no pair was set aside to select the weights on; "
            'give more pairs, raise data.valid_share, or set training.select = "last"'
        )
    if recipe.data.valid_set:
        whole = read_set(places.path(recipe.data.valid_set))
        return EvaluationSet(whole.sources[:count], [lines[:count] for lines in whole.references], whole.files)
    if select == "last":
        return None
    return EvaluationSet([source for source, _ in pairs], [[target for _, target in pairs]], [])


def batches(examples: Sequence[E], size: int, seed: int) -> list[list[E]]:
    """Shuffled batches of rows that are about equally long."""
    generator = random.Random(seed)
    shuffled = generator.sample(examples, len(examples))
    found = []
    for start in range(0, len(shuffled), size * _POOL_BATCHES):
        pool = sorted(shuffled[start : start + size * _POOL_BATCHES], key=lambda example: example.size)
        found += [pool[first : first + size] for first in range(0, len(pool), size)]
    generator.shuffle(found)
    return found


def load_vectors(path: Path, vocabulary: Vocabulary, tables: Sequence[nn.Embedding]) -> None:
    from editnts.training.vectors import read_vectors  # gensim is slow to import

    for word, vector in read_vectors(path, vocabulary.words, tables[0].embedding_dim).items():
        for table in tables:
            table.weight.data[vocabulary[word]] = torch.tensor(vector)


def torch_device(device: Device) -> str:
    if device == "cuda" and not torch.cuda.is_available():
        raise DeviceError("cuda needs an NVIDIA GPU and a CUDA build of torch; use cpu or auto")
    return "cuda" if device != "cpu" and torch.cuda.is_available() else "cpu"
