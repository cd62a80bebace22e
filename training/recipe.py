"""A recipe: the TOML file that says what to train, on what, and how."""

import tomllib
from glob import glob
from pathlib import Path
from typing import Literal

from pydantic import Field, PositiveFloat, PositiveInt, ValidationError

from editnts.model.errors import FileError
from editnts.model.files import read_text
from editnts.model.settings import NetworkSettings, SearchSettings, Section
from editnts.training.corpus import CorpusFormat

RECIPE_FORMAT = 1
RECIPES = Path(__file__).parent / "recipes"


class Corpus(Section):
    path: str
    target: str | None = Field(default=None, description="The plain side, for parallel files.")
    format: CorpusFormat | None = None
    trusted: bool = Field(default=True, description="Its changes are right, and join the table.")
    unjudged_share: float = Field(
        default=1, ge=0, le=1, description="Of its pairs with no verdict, the share to train on."
    )


class Data(Section):
    """Each list holds paths or glob patterns."""

    held_out: list[str] = Field(default=[], description="Folders whose sentences are kept out of training.")
    max_words: PositiveInt = 80
    keep_identical: bool = True
    swaps: list[str] = Field(default=[], description="Graded lists of changes for the table.")
    new_table: bool = Field(default=False, description="With --init: forget the bundle's table and its records.")
    prose: list[str] = Field(default=[], description="Sentences that labels may refer to. Punkt trains on them too.")
    treebank: list[str] = Field(
        default=[], description="Without it, Punkt and the tagger are those of the starting bundle."
    )
    edits: list[str] = Field(default=[], description="Labels that make a pair of their sentence.")
    verdicts: list[str] = []
    judged: list[str] = Field(default=[], description="Sentences with their verdicts inline.")
    teacher: list[str] = Field(default=[], description="Labels that hold a language model's scores.")
    focus: list[str] = Field(default=[], description="Verdict files whose sentences the network always trains on.")
    rehearsal: float = Field(default=1, ge=0, le=1, description="Its share of the others. All count in the records.")
    valid_prose: list[str] = Field(default=[], description="Sentences that are for validation only.")
    valid_verdicts: list[str] = []
    valid_share: float = Field(
        default=0.02, ge=0, lt=1, description="Of the pairs, the share set aside for validation."
    )
    valid_set: str | None = Field(default=None, description="An evaluation set's prefix, for SARI.")
    valid_sentences: PositiveInt = Field(default=300, description="How many of its sentences are scored.")
    glove: str | None = None


class Schedule(Section):
    """The defaults are the paper's (section 4.4)."""

    epochs: PositiveFloat = 10
    minutes: PositiveFloat | None = Field(default=None, description="Stop after this long. The same command goes on.")
    batch_size: PositiveInt = 64
    optimizer: Literal["adam", "adamw"] = "adam"
    learning_rate: PositiveFloat = 1e-3
    encoder_learning_rate: PositiveFloat | None = None
    decay: bool = Field(default=False, description="Warm the rate up, then bring it down to zero in a line.")
    weight_decay: float = Field(default=1e-6, ge=0)
    clip: PositiveFloat = 1
    dropout: float = Field(default=0.3, ge=0, lt=1)
    frozen_layers: int = Field(default=0, ge=0)
    inverse_frequency: bool = Field(default=True, description="Weigh each operation's loss by its inverse frequency.")
    program_weight: float = Field(default=1, ge=0)
    teacher_weight: float = Field(default=0.1, ge=0)
    checkpoint_steps: PositiveInt = 200
    seed: int = Field(default=0, ge=0)


class Recipe(Section):
    format: Literal[1]
    name: str
    version: str = "1"
    licence: str | None = None
    network: NetworkSettings | None = Field(default=None, description="With --init it is the bundle's.")
    search: SearchSettings | None = None
    corpus: list[Corpus] = []
    data: Data = Data()
    training: Schedule = Schedule()


class Places:
    """Finds a recipe's files: beside it, below `{data}` (the --data folder), or below `{editnts}` (our own labels)."""

    def __init__(self, recipe: Path, data: Path | None) -> None:
        self._recipe = recipe
        self._data = data

    def path(self, written: str) -> Path:
        root, rest = self._split(written)
        return root / rest

    def files(self, *patterns: str) -> list[Path]:
        found = []
        for root, rest in map(self._split, patterns):
            names = [rest] if (root / rest).exists() else sorted(glob(rest, root_dir=root))  # noqa: PTH207
            if not names:
                raise FileError(f"{self._recipe}: no file matches {root / rest}")
            found += [root / name for name in names]
        return found

    def _split(self, written: str) -> tuple[Path, str]:
        first, _, rest = written.partition("/")
        if first == "{editnts}":
            return Path(__file__).parent / "labelled", rest
        if first != "{data}":
            return self._recipe.parent, written
        if self._data is None:
            raise FileError(f"{self._recipe}: {written} needs the data folder; give it with --data")
        return self._data, rest


def find_recipe(name: str) -> Path:
    """A file, or the name of one of ours."""
    for path in Path(name), RECIPES / f"{name}.toml":
        if path.is_file():
            return path
    ours = ", ".join(sorted(path.stem for path in RECIPES.glob("*.toml")))
    raise FileError(f"{name}: no such recipe file; the built-in recipes are {ours}")


def read_recipe(path: Path) -> Recipe:
    try:
        fields = tomllib.loads(read_text(path))
        if isinstance(found := fields.get("format"), int) and found > RECIPE_FORMAT:
            raise FileError(f"{path}: format {found} is newer than this editnts reads; upgrade editnts")
        return Recipe.model_validate(fields)
    except tomllib.TOMLDecodeError as error:
        raise FileError(f"{path}: not TOML: {error}") from None
    except ValidationError as error:
        first = error.errors()[0]
        raise FileError(f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from None
