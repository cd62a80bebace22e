"""The training loop. A run that is stopped and started again ends with the weights of one that never was."""

import math
import time
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import Any

from rich.console import Console
from rich.progress import Progress

from editnts.model.bundle import MANIFEST
from editnts.model.errors import FileError
from editnts.model.options import Device
from editnts.training.checkpoint import CHECKPOINT, RECORD, write_versioned
from editnts.training.recipe import Places, Recipe
from editnts.training.runs import build_system
from editnts.training.system import torch_device
from editnts.training.trainer import Trainer

CHECKPOINT_SECONDS = 90
"""The most that a crash loses, however slow the recipe's `checkpoint_steps` are."""


def train(
    recipe: Recipe, places: Places, folder: Path, init: Path | None = None, device: Device = "auto"
) -> dict[str, Any]:
    """Trains into `folder`, going on from its checkpoint if it has one. Returns the run's record."""
    schedule, where = recipe.training, torch_device(device)
    deadline = time.monotonic() + 60 * (schedule.minutes or math.inf)
    if (folder / MANIFEST).exists() and not (folder / CHECKPOINT).exists():
        raise FileError(f"{folder}: holds a bundle; choose another --output")
    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    with console.status("Reading the data"):
        system = build_system(recipe, places, init)
    console.print(system.counts)
    trainer = Trainer(system, where)
    folder.mkdir(parents=True, exist_ok=True)
    if (folder / CHECKPOINT).exists():
        trainer.resume(folder)
    record: dict[str, Any] = {
        "recipe": recipe.model_dump(exclude_defaults=True),
        "data": system.counts,
        "planned_steps": trainer.steps,
        "finished": False,
    }
    recent: dict[str, list[float]] = defaultdict(list)

    def checkpoint() -> float:
        """Returns when the next is due."""
        record["steps"], record["epochs"] = trainer.step, round(trainer.step / trainer.epoch_steps, 2)
        record["cpu_seconds"], record["validations"] = round(trainer.cpu_seconds, 1), trainer.validations
        trainer.save(folder)
        system.write(folder, record)
        write_versioned(folder / RECORD, record)
        if recent:
            console.print(f"Step {trainer.step}, losses:", *(f"{name} {fmean(v):.3f}" for name, v in recent.items()))
            recent.clear()
        return time.monotonic() + CHECKPOINT_SECONDS

    def validate(planned: bool) -> None:
        scores = trainer.validate(planned)
        record["scores"] = trainer.best or scores
        console.print(f"Validation: {scores}")

    due = checkpoint()
    if trainer.share_done >= 1:
        validate(planned=True)
    paused = False
    with Progress(console=console) as progress:
        bar = progress.add_task("Training", total=1)
        while trainer.share_done < 1 and not paused:
            for batch in trainer.rest_of_epoch():
                for name, loss in trainer.learn(batch).items():
                    recent[name].append(loss)
                progress.update(bar, completed=trainer.share_done)
                over, paused = trainer.share_done >= 1, time.monotonic() > deadline
                periods = trainer.epoch_steps, schedule.validation_steps or trainer.epoch_steps
                planned = over or any(trainer.step % period == 0 for period in periods)
                if planned or paused:
                    validate(planned)
                if planned or paused or trainer.step % schedule.checkpoint_steps == 0 or time.monotonic() > due:
                    due = checkpoint()
                if over or paused:
                    break
    if trainer.share_done >= 1:
        trainer.take_best()
        record |= system.tune() | {"finished": True}
        system.write(folder, record)
        write_versioned(folder / RECORD, record)
    return record
