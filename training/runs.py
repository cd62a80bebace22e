"""Every kind of system behind two calls: a recipe's, to train, and a run folder's, to score."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Literal, TypeVar

import torch

from editnts.model.errors import FileError, InputError
from editnts.model.inputs import Vocabulary
from editnts.model.options import Device, Options
from editnts.training.baselines.nts import NTS
from editnts.training.baselines.seq_label import Labeller, SeqLabel
from editnts.training.baselines.translator import Translator
from editnts.training.checkpoint import BASELINE, Tensors, chosen_weights, load_model, read_record, read_versioned
from editnts.training.edit_system import LINES, EditSystem, edited
from editnts.training.network import EditNTS
from editnts.training.recipe import NTSSettings, Places, Recipe, SeqLabelSettings
from editnts.training.system import System, torch_device

Choice = Literal["default", "sari", "bleu"]
N = TypeVar("N", bound=torch.nn.Module)


def build_system(recipe: Recipe, places: Places, init: Path | None) -> System[Any]:
    if init and (recipe.nts or recipe.seq_label):
        raise FileError(f"recipe {recipe.name}: --init is for EditNTS, and a baseline starts afresh")
    torch.manual_seed(recipe.training.seed)
    if recipe.nts:
        return NTS(recipe, places, recipe.nts)
    if recipe.seq_label:
        return SeqLabel(recipe, places, recipe.seq_label)
    return EditSystem(recipe, places, init)


def load_run(
    folder: Path, device: Device = "auto", options: Options = LINES, hypothesis: Choice = "default"
) -> Callable[[Sequence[str]], list[str]]:
    """A function from sentences to their outputs, through torch. An option that the system lacks is an error."""
    saved = read_versioned(folder / BASELINE) if (folder / BASELINE).exists() else {}
    system = saved.get("system")
    if hypothesis != "default" and system != NTS.name:
        raise InputError(f"is for NTS, and {folder} holds another system", "hypothesis")
    if system is None:
        parts, weights = load_model(folder)
        return partial(edited, parts, _loaded(EditNTS(parts), weights, device), options=options)

    takes = {"format", "beam_size"} if system == NTS.name and hypothesis == "default" else {"format"}
    for name in options.model_dump(exclude_defaults=True, exclude=takes):
        raise InputError(f"has no effect on the baseline in {folder} as you run it; leave it out", name)
    vocabularies, weights = [Vocabulary(words) for words in saved["vocabularies"]], chosen_weights(folder)
    if system == SeqLabel.name:
        return _loaded(Labeller(SeqLabelSettings(**saved["settings"]), vocabularies[0]), weights, device).simplify

    settings = NTSSettings(**saved["settings"])
    choice = {"beam_size": options.beam_size or settings.beam_size, "rank": 1}
    if hypothesis != "default":
        choice = read_record(folder).get("hypotheses", {}).get(hypothesis)
        if not choice:
            raise InputError(f"is chosen on validation when a run ends, and {folder} has no such choice", "hypothesis")
    translator = _loaded(Translator(settings, vocabularies[0], vocabularies[1]), weights, device)
    return lambda sentences: translator.hypotheses(sentences, choice["beam_size"])[choice["rank"] - 1]


def _loaded(network: N, weights: Tensors, device: Device) -> N:
    network.load_state_dict(weights)
    return network.eval().to(torch_device(device))
