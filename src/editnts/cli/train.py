"""`editnts train` and `editnts export`."""

from pathlib import Path
from typing import Annotated

import typer

from editnts.cli.flags import DeviceFlag
from editnts.cli.terminal import print_text


def train(
    recipe: Annotated[str, typer.Argument(help="A recipe file, or a built-in recipe: default, paper or inline.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The run's folder.", show_default="runs/NAME")
    ] = None,
    data: Annotated[Path | None, typer.Option(envvar="EDITNTS_DATA", help="The folder that {data} stands for.")] = None,
    init: Annotated[
        str | None,
        typer.Option(metavar="BUNDLE", help="Fine-tune this bundle or run. `default` is the shipped bundle."),
    ] = None,
    minutes: Annotated[float | None, typer.Option(min=0.001, help="A time budget, in place of the recipe's.")] = None,
    device: DeviceFlag = "auto",
) -> None:
    """Train a model. Run the same command again to go on from the last checkpoint."""
    from editnts.model.bundle import DEFAULT_BUNDLE
    from editnts.training import loop
    from editnts.training.recipe import Places, find_recipe, read_recipe

    path = find_recipe(recipe)
    plan = read_recipe(path)
    if minutes:
        plan = plan.model_copy(update={"training": plan.training.model_copy(update={"minutes": minutes})})
    folder = output or Path("runs") / plan.name
    start = None if init is None else DEFAULT_BUNDLE if init == "default" else Path(init)
    record = loop.train(plan, Places(path, data), folder, start, device)
    if record["steps"] < record["planned_steps"]:
        print_text(f"Time ran out at step {record['steps']} of {record['planned_steps']}. The same command goes on.")
    print_text(f"To use it: editnts export {folder} BUNDLE")


def export(
    run: Annotated[Path, typer.Argument(help="The folder of a training run, or a bundle.")],
    bundle: Annotated[Path, typer.Argument(help="The folder to write.")],
    recipe: Annotated[str | None, typer.Option(help="Take the search settings from this recipe.")] = None,
) -> None:
    """Write a trained model as a bundle that `--model` serves, and check it against torch."""
    from editnts.training.export import export as write
    from editnts.training.recipe import find_recipe, read_recipe

    for graph, gap in write(run, bundle, read_recipe(find_recipe(recipe)).search if recipe else None).items():
        print_text(f"{graph}: probabilities within {gap:.6f} of torch")
