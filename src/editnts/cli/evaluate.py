"""`editnts evaluate`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from editnts.cli import flags
from editnts.cli.paths import refuse_overwriting, write_file
from editnts.cli.terminal import ProgressBar, print_table
from editnts.model.errors import InputError
from editnts.model.options import parse_options

if TYPE_CHECKING:
    from editnts.training.metrics import Scores

_MODEL_ONLY = ("save", "model", "device", "critic", "level", "add", "keep", "delete", "beam_size", "hypothesis")


def evaluate(
    context: typer.Context,
    prefix: Annotated[str, typer.Argument(help="The set: asset/test is asset/test.source and asset/test.ref.N.")],
    outputs: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Score these outputs, one a line, and run no model.")
    ] = None,
    save: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the model's outputs here.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the scores, unrounded, as JSON.")] = False,
    level: flags.LevelFlag = "standard",
    add: flags.AddFlag = 1.0,
    keep: flags.KeepFlag = 1.0,
    delete: flags.DeleteFlag = 1.0,
    beam_size: flags.BeamSizeFlag = None,
    hypothesis: Annotated[
        Literal["default", "sari", "bleu"],
        typer.Option(help="For an NTS run: the likeliest, or the rank in the beam that scored best on validation."),
    ] = "default",
    model: Annotated[
        Path | None, typer.Option(envvar="EDITNTS_MODEL", metavar="FOLDER", help="A bundle, or a training run.")
    ] = None,
    device: flags.DeviceFlag = "auto",
    critic: flags.CriticFlag = None,
) -> None:
    """Score a bundle, a run or a file of outputs: SARI, BLEU, FKGL, and the unchanged and split shares."""
    from editnts.training.evaluation import read_set

    evaluation_set = read_set(prefix)
    if outputs is not None:
        _refuse_model_flags(context)
        lines = evaluation_set.read_outputs(outputs)
    else:
        weights = {"add": add, "keep": keep, "delete": delete}
        options = parse_options({"format": "lines", "level": level, "weights": weights, "beam_size": beam_size})
        refuse_overwriting(evaluation_set.files, [save] if save else [])

        if model and (model / "checkpoint.safetensors").exists():  # not imported: a bundle is scored without torch
            if critic:
                raise InputError(f"--critic is for a bundle, and {model} is a training run; export it first")
            from editnts.training.runs import load_run

            lines = load_run(model, device, options, hypothesis)(evaluation_set.sources)
        else:
            if hypothesis != "default":
                raise InputError("--hypothesis is for the folder of an NTS run")
            from editnts.model.engine import Engine

            engine = Engine(model, device, critic=critic)
            with ProgressBar(sum(map(len, evaluation_set.sources))).showing(prefix) as advance:
                lines = [result.text for result in engine.simplify(evaluation_set.sources, options, advance)]
        if save:
            write_file(save, "".join(f"{line}\n" for line in lines).encode())
    scores = evaluation_set.score(lines)
    if as_json:
        print(json.dumps(asdict(scores)))
    else:
        _print_scores(scores)


def _refuse_model_flags(context: typer.Context) -> None:
    """A variable such as EDITNTS_MODEL may be set for other commands, so only typed flags count."""
    for name in _MODEL_ONLY:
        source = context.get_parameter_source(name)
        if source is not None and source.name == "COMMANDLINE":
            raise InputError(f"--{name.replace('_', '-')} is for a model, and --outputs runs none; drop one of them")


def _print_scores(scores: "Scores") -> None:
    figures = {
        "SARI": scores.sari,
        "add": scores.add,
        "keep": scores.keep,
        "delete": scores.delete,
        "BLEU": scores.bleu,
        "FKGL": scores.fkgl,
        "unchanged %": scores.unchanged,
        "split %": scores.split,
    }
    cells = ["-" if figure is None else f"{figure:.2f}" for figure in figures.values()]
    print_table([["sentences", *figures], [str(scores.sentences), *cells]])
