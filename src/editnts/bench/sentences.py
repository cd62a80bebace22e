"""The sentences that a benchmark runs on."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from editnts.model.errors import FileError
from editnts.model.files import read_lines

MAX_LINE_CHARACTERS = 3000

T = TypeVar("T")


def find_sentences(name: str) -> Path:
    """A file, or the source of the evaluation set with this prefix."""
    source = Path(name.removesuffix(".") + ".source")
    return source if source.is_file() and not Path(name).is_file() else Path(name)


def read_texts(path: Path) -> list[str]:
    """One sentence a line. Empty lines would count as very fast sentences, so they are left out."""
    lines = [line.strip() for line in read_lines(path)]
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_LINE_CHARACTERS:
            raise FileError(f"{path}, line {number}: is over {MAX_LINE_CHARACTERS} characters; put one sentence a line")
    if not any(lines):
        raise FileError(f"{path}: holds no sentences")
    return [line for line in lines if line]


def spaced(items: Sequence[T], most: int) -> list[T]:
    """The middle item of each of `most` equal stretches, or all of them if they are no more than that."""
    count = min(most, len(items))
    return [items[(2 * place + 1) * len(items) // (2 * count)] for place in range(count)]
