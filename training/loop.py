"""The training loop. A run that is stopped and started again ends with the weights of one that never was."""

import hashlib
import math
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import torch
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from editnts.model.bundle import MANIFEST, write_bundle, write_manifest
from editnts.model.errors import DeviceError, FileError
from editnts.model.options import Device
from editnts.training.checkpoint import CHECKPOINT, Tensors, load_checkpoint, save_checkpoint
from editnts.training.examples import Example
from editnts.training.objective import batches, inverse_frequencies, losses
from editnts.training.preparation import Prepared, prepare
from editnts.training.recipe import Places, Recipe
from editnts.training.validation import validate

WARMUP_SHARE = 0.04


class Trainer:
    """The network with its optimiser, and the state that a checkpoint holds."""

    def __init__(self, prepared: Prepared, recipe: Recipe, device: str) -> None:
        self.schedule = schedule = recipe.training
        self.network = prepared.network.to(device)
        self.step = 0
        self.epoch_steps = len(batches(prepared.train, schedule.batch_size, 0))
        self.steps = math.ceil(schedule.epochs * self.epoch_steps)
        self._vocabulary = prepared.parts.vocabulary
        self._device = device
        self._op_weights = inverse_frequencies(prepared.train) if schedule.inverse_frequency else None
        trained = [(name, weight) for name, weight in self.network.named_parameters() if weight.requires_grad]
        groups = [[w for name, w in trained if name.startswith("encoder.") == encoder] for encoder in (True, False)]
        self._rates = schedule.encoder_learning_rate or schedule.learning_rate, schedule.learning_rate
        optimizer = torch.optim.AdamW if schedule.optimizer == "adamw" else torch.optim.Adam
        self._optimizer = optimizer([{"params": g} for g in groups], weight_decay=schedule.weight_decay, fused=True)
        self._scaler = torch.amp.GradScaler(device, enabled=device == "cuda")
        # Sums are divided by a typical batch's count, not their own: else a verdict in a batch of few would weigh more.
        verdicts = sum(len(example.verdicts) for example in prepared.train) / self.epoch_steps
        steps = sum(len(example.program) for example in prepared.train) / self.epoch_steps
        self._weights = {
            "program": schedule.program_weight / max(1, steps),
            "critic": 1 / max(1, verdicts),
            "teacher": schedule.teacher_weight / max(1, verdicts),
        }

    def learn(self, batch: list[Example]) -> dict[str, float]:
        """One update. Returns the mean of each loss."""
        torch.manual_seed(self.schedule.seed + self.step)  # dropout then needs no saved generator
        for group, rate in zip(self._optimizer.param_groups, self._rates, strict=True):
            group["lr"] = rate * self._rate_factor()
        self.network.train()
        with torch.autocast(self._device, torch.float16, enabled=self._device == "cuda"):
            found = losses(self.network, batch, self._vocabulary, self._op_weights)
        total = torch.stack([self._weights[name] * loss.sum() for name, loss in found.items()]).sum()
        self._optimizer.zero_grad()
        self._scaler.scale(total).backward()  # type: ignore[no-untyped-call]
        self._scaler.unscale_(self._optimizer)
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), self.schedule.clip)
        self._scaler.step(self._optimizer)
        self._scaler.update()
        self.step += 1
        return {name: loss.mean().item() for name, loss in found.items() if len(loss)}

    def save(self, folder: Path, fingerprint: str) -> None:
        states = self._optimizer.state_dict()["state"]
        optimizer = {f"{index}/{name}": value for index, state in states.items() for name, value in state.items()}
        progress = {"step": self.step, "fingerprint": fingerprint, "scaler": self._scaler.state_dict()}
        save_checkpoint(folder, {"network": self.network.state_dict(), "optimizer": optimizer}, progress)

    def resume(self, folder: Path, fingerprint: str) -> None:
        groups, progress = load_checkpoint(folder)
        if progress["fingerprint"] != fingerprint:
            raise FileError(f"{folder}: holds a run of another recipe or other data; choose another --output")
        states: dict[int, Tensors] = defaultdict(dict)
        for key, value in groups.get("optimizer", {}).items():
            index, name = key.split("/")
            states[int(index)][name] = value
        self.network.load_state_dict(groups["network"])
        self._optimizer.load_state_dict(self._optimizer.state_dict() | {"state": dict(states)})
        if progress["scaler"]:
            self._scaler.load_state_dict(progress["scaler"])
        self.step = progress["step"]

    def _rate_factor(self) -> float:
        if not self.schedule.decay:
            return 1
        return min((self.step + 1) / max(1, WARMUP_SHARE * self.steps), 1 - self.step / self.steps)


def train(
    recipe: Recipe, places: Places, folder: Path, init: Path | None = None, device: Device = "auto"
) -> dict[str, Any]:
    """Trains into `folder`, going on from its checkpoint if it has one. Returns the run's record."""
    deadline = time.monotonic() + 60 * (recipe.training.minutes or math.inf)
    if device == "cuda" and not torch.cuda.is_available():
        raise DeviceError("cuda needs an NVIDIA GPU and a CUDA build of torch; use cpu or auto")
    if (folder / MANIFEST).exists() and not (folder / CHECKPOINT).exists():
        raise FileError(f"{folder}: holds a bundle; choose another --output")
    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    with console.status("Reading the data"):
        prepared = prepare(recipe, places, init)
    console.print(prepared.counts)
    fingerprint = _fingerprint(recipe, prepared)
    trainer = Trainer(prepared, recipe, "cuda" if device != "cpu" and torch.cuda.is_available() else "cpu")
    folder.mkdir(parents=True, exist_ok=True)
    if (folder / CHECKPOINT).exists():
        trainer.resume(folder, fingerprint)
    record = {
        "recipe": recipe.model_dump(exclude_defaults=True),
        "data": prepared.counts,
        "planned_steps": trainer.steps,
    }
    prepared.parts.manifest.history = [*prepared.parts.manifest.history, record]

    def checkpoint() -> None:
        record["steps"] = trainer.step
        trainer.save(folder, fingerprint)
        write_manifest(folder, prepared.parts.manifest)

    checkpoint()
    write_bundle(folder, prepared.parts)
    recent: dict[str, list[float]] = defaultdict(list)
    with Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=console) as progress:
        bar = progress.add_task("Training", total=trainer.steps, completed=trainer.step)
        stopped = False
        while not stopped:
            epoch, done = divmod(trainer.step, trainer.epoch_steps)
            order = batches(prepared.train, recipe.training.batch_size, recipe.training.seed + epoch)
            for batch in order[done : done + max(0, trainer.steps - trainer.step)]:
                for name, loss in trainer.learn(batch).items():
                    recent[name].append(loss)
                progress.advance(bar)
                if trainer.step % recipe.training.checkpoint_steps == 0:
                    checkpoint()
                    means = ", ".join(f"{name} {sum(values) / len(values):.3f}" for name, values in recent.items())
                    console.print(f"Step {trainer.step} of {trainer.steps}, losses: {means}")
                    recent.clear()
                if time.monotonic() > deadline:
                    break
            stopped = trainer.step >= trainer.steps or time.monotonic() > deadline
            checkpoint()
            record["scores"] = validate(prepared, recipe, places)
            console.print(f"Step {trainer.step} of {trainer.steps}, validation: {record['scores']}")
    write_manifest(folder, prepared.parts.manifest)
    return record


def _fingerprint(recipe: Recipe, prepared: Prepared) -> str:
    """Of all that the weights depend on. A run may be given more time, or more epochs, when it resumes."""
    schedule = recipe.training.model_dump_json(exclude={"minutes", "epochs", "checkpoint_steps"})
    digest = hashlib.sha256(repr((schedule, prepared.parts.vocabulary.words)).encode())
    for weight in prepared.network.state_dict().values():
        digest.update(weight.numpy().tobytes())
    for example in prepared.train:
        verdicts = [round(verdict, 0) for verdict in example.verdicts]  # an anchor's last digits vary with the machine
        digest.update(repr((example.row, example.program, verdicts, example.scores)).encode())
    return digest.hexdigest()
