"""A system with its optimiser, and the state that a checkpoint holds."""

import hashlib
import math
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import torch

from editnts.model.errors import FileError
from editnts.training.checkpoint import Tensors, load_checkpoint, save_checkpoint
from editnts.training.system import System, batches

WARMUP_SHARE = 0.04
_OPTIMIZERS = {"adam": torch.optim.Adam, "adamw": torch.optim.AdamW, "sgd": torch.optim.SGD}


class Trainer:
    def __init__(self, system: System[Any], device: str) -> None:
        self.schedule = schedule = system.recipe.training
        self._fingerprint = _fingerprint(system)
        self._system = system
        self._network = system.network.to(device)
        self.step = 0
        self.cpu_seconds = 0.0
        self.epoch_steps = len(batches(system.train, schedule.batch_size, 0))
        self.steps = None if schedule.cpu_minutes else math.ceil(schedule.epochs * self.epoch_steps)
        self.validations: list[dict[str, float]] = []
        self.best: dict[str, float] | None = None
        """The validation of the selected weights."""
        self._best_weights: Tensors = {}
        self._device = device
        trained = [(name, weight) for name, weight in self._network.named_parameters() if weight.requires_grad]
        groups = [[w for name, w in trained if name.startswith("encoder.") == encoder] for encoder in (True, False)]
        self._rates = schedule.encoder_learning_rate or schedule.learning_rate, schedule.learning_rate
        self._optimizer = _OPTIMIZERS[schedule.optimizer](
            [{"params": group} for group in groups], weight_decay=schedule.weight_decay, fused=True
        )
        self._scaler = torch.amp.GradScaler(device, enabled=device == "cuda")
        self._scales = system.scales(self.epoch_steps)

    @property
    def share_done(self) -> float:
        return self._share(self.step)

    @property
    def rate_factor(self) -> float:
        factor = 0.5 ** max(0, self.step // self.epoch_steps + 1 - (self.schedule.halve_after or math.inf))
        if self.schedule.decay:
            factor *= min(self._share(self.step + 1) / WARMUP_SHARE, 1 - self.share_done)
        return float(factor)

    def rest_of_epoch(self) -> list[list[Any]]:
        epoch, done = divmod(self.step, self.epoch_steps)
        return batches(self._system.train, self.schedule.batch_size, self.schedule.seed + epoch)[done:]

    def learn(self, batch: list[Any]) -> dict[str, float]:
        """One update. Returns the mean of each loss."""
        began = time.process_time()
        torch.manual_seed(self.schedule.seed + self.step)  # dropout then needs no saved generator
        for group, rate in zip(self._optimizer.param_groups, self._rates, strict=True):
            group["lr"] = rate * self.rate_factor
        self._network.train()
        torch.set_flush_denormal(True)  # weight decay leads unused rows there, and a CPU is very slow on them
        try:
            with torch.autocast(self._device, torch.float16, enabled=self._device == "cuda"):
                found = self._system.losses(batch)
            total = torch.stack([self._scales[name] * loss.sum() for name, loss in found.items()]).sum()
            self._optimizer.zero_grad()
            self._scaler.scale(total).backward()  # type: ignore[no-untyped-call]
            self._scaler.unscale_(self._optimizer)
            torch.nn.utils.clip_grad_norm_(self._network.parameters(), self.schedule.clip)
            self._scaler.step(self._optimizer)
            self._scaler.update()
        finally:
            torch.set_flush_denormal(False)
        self.step += 1
        means = {name: loss.mean().item() for name, loss in found.items() if len(loss)}
        self.cpu_seconds += time.process_time() - began
        return means

    def validate(self, planned: bool) -> dict[str, float]:
        """Only a planned validation can select weights, so that a pause changes nothing."""
        self._network.eval()
        with torch.no_grad():
            scores = {"step": self.step} | {name: round(value, 4) for name, value in self._system.validate().items()}
        if planned:
            self.validations = [*(known for known in self.validations if known["step"] < self.step), scores]
            select, sign = self.schedule.select, -1 if self.schedule.select == "loss" else 1
            if select != "last" and (self.best is None or sign * scores[select] > sign * self.best[select]):
                self.best = scores
                self._best_weights = {name: weight.clone() for name, weight in self._network.state_dict().items()}
        return scores

    def take_best(self) -> None:
        """Nothing may be learnt or saved after this."""
        self._network.eval()
        if self._best_weights:
            self._network.load_state_dict(self._best_weights)

    def save(self, folder: Path) -> None:
        states = self._optimizer.state_dict()["state"]
        optimizer = {f"{index}/{name}": value for index, state in states.items() for name, value in state.items()}
        progress = {
            "step": self.step,
            "cpu_seconds": self.cpu_seconds,
            "validations": self.validations,
            "best": self.best,
            "fingerprint": self._fingerprint,
            "scaler": self._scaler.state_dict(),
        }
        groups = {"network": self._network.state_dict(), "best": self._best_weights, "optimizer": optimizer}
        save_checkpoint(folder, groups, progress)

    def resume(self, folder: Path) -> None:
        groups, progress = load_checkpoint(folder)
        if progress["fingerprint"] != self._fingerprint:
            raise FileError(f"{folder}: holds a run of another recipe or other data; choose another --output")
        states: dict[int, Tensors] = defaultdict(dict)
        for key, value in groups.get("optimizer", {}).items():
            index, name = key.split("/")
            states[int(index)][name] = value
        self._network.load_state_dict(groups["network"])
        self._optimizer.load_state_dict(self._optimizer.state_dict() | {"state": dict(states)})
        if progress["scaler"]:
            self._scaler.load_state_dict(progress["scaler"])
        self.step, self.cpu_seconds = progress["step"], progress["cpu_seconds"]
        self.validations, self.best = progress["validations"], progress["best"]
        self._best_weights = groups.get("best", {})

    def _share(self, step: int) -> float:
        return (
            self.cpu_seconds / 60 / self.schedule.cpu_minutes if self.schedule.cpu_minutes else step / (self.steps or 1)
        )


def _fingerprint(system: System[Any]) -> str:
    """Of all that the weights depend on. A run may be given more time, or more epochs, when it resumes."""
    free = {"minutes", "cpu_minutes", "epochs", "checkpoint_steps", "validation_steps"}
    digest = hashlib.sha256(system.recipe.training.model_dump_json(exclude=free, exclude_defaults=True).encode())
    for weight in system.network.state_dict().values():
        digest.update(weight.numpy().tobytes())
    for part in system.identity():
        digest.update(repr(part).encode())
    return digest.hexdigest()
