"""EditNTS, as the training loop sees it."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from torch import Tensor

from editnts.model.bundle import write_bundle, write_manifest
from editnts.model.editor import Editor
from editnts.model.options import Options
from editnts.model.parts import Parts
from editnts.training.examples import Example
from editnts.training.network import EditNTS, TorchRuntime
from editnts.training.objective import losses, op_weights
from editnts.training.preparation import prepare
from editnts.training.recipe import Places, Recipe
from editnts.training.system import System, batches
from editnts.training.validation import judge_critic

LINES = Options(format="lines")


class EditSystem(System[Example]):
    network: EditNTS

    def __init__(self, recipe: Recipe, places: Places, init: Path | None) -> None:
        self._prepared = prepared = prepare(recipe, places, init)
        super().__init__(recipe, places, prepared.set_aside)
        self.network, self.train, self.valid = prepared.network, prepared.train, prepared.valid
        self.counts = prepared.counts
        self._parts = prepared.parts
        self._history = prepared.parts.manifest.history
        self._op_weights = op_weights((step.op for example in self.train for step in example.program), recipe.training)
        self._written = False

    def losses(self, batch: Sequence[Example]) -> dict[str, Tensor]:
        return losses(self.network, batch, self._parts.vocabulary, self._op_weights)

    def scales(self, epoch_steps: int) -> dict[str, float]:
        # Sums are divided by a typical batch's count, not their own: else a verdict in a batch of few would weigh more.
        verdicts = sum(len(example.verdicts) for example in self.train) / epoch_steps
        steps = sum(len(example.program) for example in self.train) / epoch_steps
        return {
            "program": self.recipe.training.program_weight / max(1, steps),
            "critic": 1 / max(1, verdicts),
            "teacher": self.recipe.training.teacher_weight / max(1, verdicts),
        }

    def simplify(self, sentences: Sequence[str]) -> list[str]:
        return edited(self._parts, self.network, sentences, LINES)

    def valid_losses(self) -> list[Tensor]:
        pairs = batches([example for example in self.valid if example.program], self.recipe.training.batch_size, 0)
        return [losses(self.network, batch, self._parts.vocabulary)["program"] for batch in pairs]

    def validate(self) -> dict[str, float]:
        return judge_critic(self._prepared) | super().validate()  # the search needs the new calibration

    def identity(self) -> Iterator[object]:
        yield self._parts.vocabulary.words
        for example in self.train:
            verdicts = [round(verdict, 0) for verdict in example.verdicts]  # an anchor's last digits vary by machine
            yield example.row, example.program, verdicts, example.scores

    def write(self, folder: Path, record: dict[str, Any]) -> None:
        self._parts.manifest.history = [*self._history, record]
        if self._written:
            write_manifest(folder, self._parts.manifest)
        else:
            write_bundle(folder, self._parts)
        self._written = True


def edited(parts: Parts, network: EditNTS, sentences: Sequence[str], options: Options) -> list[str]:
    return [result.text for result in Editor(parts, TorchRuntime(network)).simplify(sentences, options)]
