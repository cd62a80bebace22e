"""`editnts rate`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from editnts.cli.terminal import print_table, print_text
from editnts.model.errors import FileError, InputError
from editnts.model.files import read_aligned, read_sentences

rate = typer.Typer(no_args_is_help=True, help="Compare systems by blind ratings.")


@rate.command()
def sheets(
    sources: Annotated[Path, typer.Argument(help="The source sentences, one a line.")],
    outputs: Annotated[list[str], typer.Argument(help="Each system's outputs, line for line: FILE, or NAME=FILE.")],
    folder: Annotated[Path, typer.Option("--output", "-o", metavar="FOLDER", help="A new folder for the sheets.")],
    seed: Annotated[int, typer.Option(help="Fixes the order and the ids.")] = 0,
    blocks_per_sheet: Annotated[int, typer.Option(min=1, help="Source sentences on a sheet.")] = 100,
) -> None:
    """Write shuffled sheets that hide which system wrote what, and their key."""
    from editnts.training.ratings import INSTRUCTIONS_FILE, write_sheets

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
    for sheet in write_sheets(lines, systems, folder, seed, blocks_per_sheet):
        print_text(str(sheet))
    print_text(str(folder / INSTRUCTIONS_FILE))


@rate.command()
def report(
    folder: Annotated[Path, typer.Argument(help="The folder of sheets, with the answers*.txt files in it.")],
    harms: Annotated[bool, typer.Option("--harms", help="Also list the outputs that did harm.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print everything, unrounded, as JSON.")] = False,
) -> None:
    """Print each system's shares of improved, harmed and unchanged sentences, with 95% Wilson intervals."""
    from editnts.training.ratings import read_ratings

    reports = read_ratings(folder)
    if as_json:
        print(json.dumps({system: asdict(rated) for system, rated in reports.items()}))
        return
    rows = [["system", "sentences", "improved %", "harmed %", "meaning changed %", "unchanged %"]]
    for system, rated in reports.items():
        shares = rated.improved, rated.harmed, rated.meaning_changed, rated.unchanged
        cells = (f"{share.percent:.1f} ({share.low:.1f}-{share.high:.1f})" for share in shares)
        rows.append([system, str(rated.sentences), *cells])
    print_table(rows)
    for system, rated in reports.items():
        for harm in rated.harms if harms else ():
            marks = f"G={harm.grammatical:d} M={harm.meaning_kept:d}"
            print_text(f"\n{system} {harm.id} {marks}\n  source: {harm.source}\n  output: {harm.output}")
