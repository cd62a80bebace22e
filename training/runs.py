"""Every kind of system behind two calls: a recipe's, to train, and a run folder's, to score."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Literal

from editnts.model.errors import InputError
from editnts.model.options import Device, Options
from editnts.training.checkpoint import load_model
from editnts.training.edit_system import LINES, EditSystem, edited
from editnts.training.network import EditNTS
from editnts.training.recipe import Places, Recipe
from editnts.training.system import System, torch_device

Choice = Literal["default", "sari", "bleu"]


def build_system(recipe: Recipe, places: Places, init: Path | None) -> System[Any]:
    return EditSystem(recipe, places, init)


def load_run(
    folder: Path, device: Device = "auto", options: Options = LINES, hypothesis: Choice = "default"
) -> Callable[[Sequence[str]], list[str]]:
    """A function from sentences to their outputs, through torch. `hypothesis` is for NTS."""
    if hypothesis != "default":
        raise InputError(f"is for NTS, and {folder} holds another system", "hypothesis")
    parts, weights = load_model(folder)
    network = EditNTS(parts).eval()
    network.load_state_dict(weights)
    return partial(edited, parts, network.to(torch_device(device)), options=options)
