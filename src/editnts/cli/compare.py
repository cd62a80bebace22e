"""`editnts compare`."""

from pathlib import Path
from typing import Annotated

import typer

from editnts.cli.flags import DeviceFlag
from editnts.cli.terminal import print_error, print_text
from editnts.model.errors import FileError, InputError

TABLE = "table.md"


def compare(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FOLDER", help="For the runs and the table.")],
    data: Annotated[
        Path | None, typer.Option(envvar="EDITNTS_DATA", help="The folder with the Wikipedia pairs and the test sets.")
    ] = None,
    corpus: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Draw from these pairs, in place of Wikipedia's.")
    ] = None,
    sets: Annotated[
        list[Path] | None,
        typer.Option("--set", metavar="PREFIX", help="Score on this set, in place of TurkCorpus, ASSET and WikiSmall."),
    ] = None,
    pairs: Annotated[int, typer.Option(min=1, help="How many pairs to draw.")] = 20_000,
    cpu_minutes: Annotated[
        float | None, typer.Option(help="Each system's budget, with its reduced profile.", show_default="12")
    ] = None,
    full: Annotated[bool, typer.Option("--full", help="The papers' own sizes and schedules, as for a GPU.")] = False,
    glove: Annotated[Path | None, typer.Option(metavar="FILE", help="Vectors for EditNTS and Seq-Label.")] = None,
    word2vec: Annotated[Path | None, typer.Option(metavar="FILE", help="Pretrained vectors for NTS-w2v.")] = None,
    systems: Annotated[
        list[str] | None, typer.Option("--system", metavar="RECIPE", help="Train only this one for now.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Of the training. Each further seed adds rows to the table.")] = 0,
    device: DeviceFlag = "auto",
) -> None:
    """Train both papers' systems alike, and print their scores. Run it again to go on, or twice at once to share."""
    if data is None and not (corpus and sets):
        raise InputError("give --data, or your own --corpus and --set")
    if cpu_minutes is not None and (full or not 0 < cpu_minutes < float("inf")):
        raise InputError("--cpu-minutes must be a number above 0, and does not go with --full")
    for file in filter(None, [*(corpus or ()), glove, word2vec]):
        if not file.is_file():
            raise FileError(f"{file}: no such file")

    from editnts.training.comparison.stages import Comparison, Plan, replace_file
    from editnts.training.comparison.systems import RECIPES, SETS
    from editnts.training.comparison.table import markdown

    if unknown := set(systems or ()) - set(RECIPES):
        raise InputError(f"--system {min(unknown)} is none of {', '.join(RECIPES)}")
    plan = Plan(
        sets=_titled(sets or []) or {title: (data or Path()).resolve() / prefix for title, prefix in SETS.items()},
        data=data and data.resolve(),
        corpus=[file.resolve() for file in corpus or ()],
        pairs=pairs,
        cpu_minutes=None if full else cpu_minutes or 12,
        glove=glove and glove.resolve(),
        word2vec=word2vec and word2vec.resolve(),
    )
    comparison = Comparison(output, plan, device)
    for name in systems or RECIPES:
        if not comparison.advance(name, seed):
            print_error(f"{name}: left to the other process that is training it")
    table = markdown(comparison)
    replace_file(output / TABLE, table.encode())
    print_text(table.rstrip())


def _titled(sets: list[Path]) -> dict[str, Path]:
    """Each prefix by the end of its path, as in asset/test, or by all of it where that is another set's too."""
    from editnts.training.evaluation import bare_prefix

    prefixes = dict.fromkeys(Path(bare_prefix(path)).resolve() for path in sets)
    ends = [prefix.parts[-2:] for prefix in prefixes]
    return {
        (Path(*end) if ends.count(end) == 1 else prefix).as_posix(): prefix
        for prefix, end in zip(prefixes, ends, strict=True)
    }
