"""`editnts rate`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from editnts.cli.terminal import print_table, print_text
from editnts.model.errors import FileError, InputError
from editnts.model.files import read_aligned, read_sentences

if TYPE_CHECKING:
    from editnts.training.ratings import Share
    from editnts.training.ratings_means import Mean, Means

rate = typer.Typer(no_args_is_help=True, help="Compare systems by blind ratings.")


@rate.command()
def sheets(
    sources: Annotated[Path, typer.Argument(help="The source sentences, one a line.")],
    outputs: Annotated[list[str], typer.Argument(help="Each system's outputs, line for line: FILE, or NAME=FILE.")],
    folder: Annotated[Path, typer.Option("--output", "-o", metavar="FOLDER", help="A new folder for the sheets.")],
    seed: Annotated[int, typer.Option(help="Fixes the order and the ids.")] = 0,
    blocks_per_sheet: Annotated[
        int | None, typer.Option(min=1, help="Source sentences on a yes-or-no sheet.", show_default="100")
    ] = None,
    scale: Annotated[
        Literal["5", "10"] | None,
        typer.Option(help="Write one CSV sheet for the papers' evaluations, with marks from 1 to this."),
    ] = None,
) -> None:
    """Write shuffled sheets that hide which system wrote what, and their key."""
    from editnts.training.ratings import write_sheets
    from editnts.training.ratings_csv import write_sheet
    from editnts.training.ratings_key import INSTRUCTIONS_FILE

    if scale and blocks_per_sheet:
        raise InputError("--scale writes one sheet, so it does not go with --blocks-per-sheet")
    lines = read_sentences(sources)
    if blank := next((number for number, line in enumerate(lines or [""], 1) if not line.strip()), None):
        raise FileError(f"{sources}, line {blank}: is empty, and every line must hold a sentence")
    systems: dict[str, list[str]] = {}
    for argument in outputs:
        name, equals, file = argument.partition("=")
        if not equals or Path(argument).exists():
            name, file = Path(argument).stem, argument
        if name in systems:
            raise InputError(f"two systems are called {name}; name them, as in NAME={file}")
        systems[name] = read_aligned(file, len(lines), sources)
    if scale:
        files = write_sheet(lines, systems, folder, 5 if scale == "5" else 10, seed)
    else:
        files = [*write_sheets(lines, systems, folder, seed, blocks_per_sheet or 100), folder / INSTRUCTIONS_FILE]
    for path in files:
        print_text(str(path))


@rate.command()
def report(
    folder: Annotated[Path, typer.Argument(help="The folder of sheets, with the raters' files in it.")],
    harms: Annotated[bool, typer.Option("--harms", help="Also list the outputs that did harm.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print everything, unrounded, as JSON.")] = False,
) -> None:
    """Print each system's shares or mean marks, with 95% intervals."""
    from editnts.training.ratings import read_ratings
    from editnts.training.ratings_key import read_key
    from editnts.training.ratings_means import read_means

    if read_key(folder).scale:
        if harms:
            raise InputError("--harms needs yes-or-no sheets, and this round has marks on a scale")
        means = read_means(folder)
        if as_json:
            print(json.dumps(asdict(means)))
        else:
            _print_means(means)
        return
    reports = read_ratings(folder)
    if as_json:
        print(json.dumps({system: asdict(rated) for system, rated in reports.items()}))
        return
    rows = [["system", "sentences", "improved %", "harmed %", "meaning changed %", "unchanged %"]]
    for system, rated in reports.items():
        shares = rated.improved, rated.harmed, rated.meaning_changed, rated.unchanged
        rows.append([system, str(rated.sentences), *map(_share_cell, shares)])
    print_table(rows)
    for system, rated in reports.items():
        for harm in rated.harms if harms else ():
            marks = f"G={harm.grammatical:d} M={harm.meaning_kept:d}"
            print_text(f"\n{system} {harm.id} {marks}\n  source: {harm.source}\n  output: {harm.output}")


def _print_means(means: "Means") -> None:
    from editnts.training.ratings_csv import ERROR_TYPES, QUALITIES

    systems = means.systems.values()
    rows = [["", *means.systems]]
    for name in (*QUALITIES, "average"):
        rows.append([name, *(_mean_cell(getattr(system, name), 2) for system in systems)])
    rows.append(["changes in all", *("-" if s.total_changes is None else f"{s.total_changes:g}" for s in systems)])
    rows.append(["changes a sentence", *(_mean_cell(system.changes, 2) for system in systems)])
    rows.append(["correct changes %", *(_mean_cell(system.correct_percent, 1) for system in systems)])
    for number, name in ERROR_TYPES.items():
        rows.append([f"{number} {name} %", *(_share_cell(s.types[number]) if s.types else "-" for s in systems)])
    print_table(rows)
    print_text(f"\n{means.sentences} sentences, of which n count in a figure. Intervals are 95%.")
    if means.scale == 10:
        print_text("Marks of 1 to 10 are halved, as in CombiNMT.")
    for rater, count in means.raters.items():
        print_text(f"{rater} marked {count} of {means.outputs} outputs.")
    if means.disputed:
        print_text(f"The counts of changes have no majority for: {' '.join(means.disputed)}")


def _share_cell(share: "Share") -> str:
    return f"{share.percent:.1f} ({share.low:.1f}-{share.high:.1f})"


def _mean_cell(mean: "Mean | None", digits: int) -> str:
    if mean is None:
        return "-"
    interval = "" if mean.low is None else f" ({mean.low:.{digits}f}-{mean.high:.{digits}f})"
    return f"{mean.mean:.{digits}f}{interval} n={mean.sentences}"
