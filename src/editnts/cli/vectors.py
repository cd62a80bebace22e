"""`editnts vectors`."""

from pathlib import Path
from typing import Annotated

import typer

from editnts.cli.paths import refuse_overwriting
from editnts.cli.terminal import print_text
from editnts.model.errors import FileError
from editnts.model.files import read_lines


def vectors(
    files: Annotated[list[Path], typer.Argument(help="Text: a sentence on each line, or in each cell between tabs.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="word2vec's text form, or its binary form if .bin.")
    ],
    size: Annotated[int, typer.Option(min=1, max=1000, help="The number of dimensions.")] = 100,
    held_out: Annotated[
        list[Path] | None, typer.Option(metavar="FOLDER", help="Keep its sentences out. May be given several times.")
    ] = None,
) -> None:
    """Train word vectors that stand in for GloVe or Google News."""
    refuse_overwriting(files, [output])
    if output.is_dir():
        raise FileError(f"{output}: is a folder; name a file")

    from editnts.training.cleaning import LeakFilter
    from editnts.training.vectors import train_stand_ins, write_vectors

    sentences = [cell for file in files for line in read_lines(file) for cell in line.split("\t")]
    trained = train_stand_ins(sentences, size, LeakFilter(held_out or []))
    write_vectors(trained, output)
    print_text(f"{output}: {len(trained):,} words, {size} dimensions")
