"""The key to a round of blind ratings: which systems wrote the output behind each id. Raters must not see it."""

import random
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from editnts.model.errors import FileError, InputError
from editnts.model.files import read_text
from editnts.training.metrics import essence

KEY_FILE = "key.json"
INSTRUCTIONS_FILE = "instructions.md"
ANSWER_FILE = re.compile(r".*answer.*\.(txt|csv|tsv)", re.IGNORECASE)
ID = re.compile(r"\br\d{6,}")

Scale = Literal[5, 10]


class Output(BaseModel):
    source: str
    text: str
    sheet: str = ""
    systems: list[str]

    @property
    def unchanged(self) -> bool:
        return essence(self.text) == essence(self.source)


class Key(BaseModel):
    format: Literal[1] = 1
    scale: Scale | None = None
    """The top mark of a CSV sheet. Sheets that are answered with yes or no have none."""
    sentences: int
    systems: list[str]
    outputs: dict[str, Output] = {}

    def ids(self, system: str) -> list[str]:
        return [name for name, output in self.outputs.items() if system in output.systems]


def check_round(sources: Sequence[str], systems: Mapping[str, Sequence[str]], folder: Path) -> None:
    if not sources or not systems:
        raise InputError("there must be at least one source sentence and one system")
    for name, outputs in systems.items():
        if len(outputs) != len(sources):
            raise InputError(f"{name} has {len(outputs)} outputs for {len(sources)} sources", "systems")
    # A new key would give old answers to other outputs.
    if folder.is_dir() and any(file.name == KEY_FILE or ANSWER_FILE.fullmatch(file.name) for file in folder.iterdir()):
        raise FileError(f"{folder}: already holds ratings; choose a new folder")


def shuffled_blocks(
    sources: Sequence[str], systems: Mapping[str, Sequence[str]], chance: random.Random, with_unchanged: bool
) -> list[dict[str, Output]]:
    """For each source, its distinct outputs by their ids. Sources and outputs are both in random order."""
    blocks = []
    for place, source in enumerate(sources):
        outputs: dict[str, Output] = {}
        for name, lines in systems.items():
            new = Output(source=" ".join(source.split()), text=" ".join(lines[place].split()), systems=[])
            if with_unchanged or not new.unchanged:
                outputs.setdefault(essence(new.text), new).systems.append(name)
        if outputs:
            blocks.append(list(outputs.values()))
    chance.shuffle(blocks)
    total = sum(map(len, blocks))
    # Ids are sparse, so a mistyped one is refused, and they start with a letter, so a spreadsheet leaves them alone.
    space = max(100_000, 100 * total)
    ids = (f"r{number}" for number in chance.sample(range(space, 2 * space), total))
    for block in blocks:
        chance.shuffle(block)
    return [{next(ids): output for output in block} for block in blocks]


def read_key(folder: Path) -> Key:
    path = folder / KEY_FILE
    try:
        key = Key.model_validate_json(read_text(path))
    except ValidationError:
        key = None
    if key is None or key.sentences < 1 or any(len(key.ids(system)) > key.sentences for system in key.systems):
        raise FileError(f"{path}: not a key that this version of `editnts rate sheets` wrote")
    return key
