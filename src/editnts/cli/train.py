"""`editnts train` and `editnts export`."""

from pathlib import Path
from typing import Annotated

import typer

from editnts.cli.flags import DeviceFlag
from editnts.cli.terminal import print_text


def train(
    recipe: Annotated[str, typer.Argument(help="A recipe file, or a built-in recipe such as default, paper or nts.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The run's folder.", show_default="runs/NAME")
    ] = None,
    data: Annotated[Path | None, typer.Option(envvar="EDITNTS_DATA", help="The folder that {data} stands for.")] = None,
    init: Annotated[
        str | None,
        typer.Option(metavar="BUNDLE", help="Fine-tune this bundle or run. `default` is the shipped bundle."),
    ] = None,
    corpus: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Train on these pairs, in place of the recipe's.")
    ] = None,
    vectors: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Start from these word vectors: GloVe's or word2vec's.")
    ] = None,
    reduced: Annotated[bool, typer.Option("--reduced", help="Use the recipe's profile for a small machine.")] = False,
    cpu_minutes: Annotated[
        float | None, typer.Option(help="In place of epochs: train until the steps have taken this much CPU in all.")
    ] = None,
    minutes: Annotated[float | None, typer.Option(min=0.001, help="Pause after this long by the clock.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="In place of the recipe's.")] = None,
    device: DeviceFlag = "auto",
) -> None:
    """Train a model. Run the same command again to go on from the last checkpoint."""
    from editnts.model.bundle import DEFAULT_BUNDLE
    from editnts.training import loop
    from editnts.training.recipe import Places, find_recipe, read_recipe

    path = find_recipe(recipe)
    plan = read_recipe(path, reduced).given(corpus or (), vectors, cpu_minutes=cpu_minutes, minutes=minutes, seed=seed)
    if corpus and data is None and (alone := plan.without_data_folder()) != plan:
        print_text("With no --data, no test set is kept out of your pairs, and validation is on a share of them.")
        plan = alone
    folder = output or Path("runs") / plan.name
    start = None if init is None else DEFAULT_BUNDLE if init == "default" else Path(init)
    record = loop.train(plan, Places(path, data), folder, start, device)
    spent = f"{record['steps']} steps, {record['epochs']:g} epochs, {record['cpu_seconds'] / 60:.1f} CPU minutes"
    print_text(
        f"Trained for {spent}." if record["finished"] else f"Time ran out after {spent}. The same command goes on."
    )
    print_text(f"To score it: editnts evaluate SET --model {folder}")
    if not (plan.nts or plan.seq_label or (plan.network and plan.network.ablated)):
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
