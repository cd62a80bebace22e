"""A recipe: the TOML file that says what to train, on what, and how."""

import tomllib
from collections.abc import Sequence
from glob import glob
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, ValidationError, model_validator

from editnts.model.errors import FileError
from editnts.model.files import read_text
from editnts.model.options import Weights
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
    word_ratings: list[str] = Field(
        default=[], description="With a treebank: how hard words are. Without, the shipped bundle's familiar words."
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
    vectors: str | None = Field(default=None, description="Pretrained word vectors: GloVe's or word2vec's.")


class Schedule(Section):
    """The defaults are the paper's (section 4.4)."""

    epochs: PositiveFloat = 10
    cpu_minutes: PositiveFloat | None = Field(
        default=None, description="In place of `epochs`: the CPU time of all the run's training steps together."
    )
    minutes: PositiveFloat | None = Field(default=None, description="Stop after this long. The same command goes on.")
    batch_size: PositiveInt = 64
    optimizer: Literal["adam", "adamw", "sgd"] = "adam"
    learning_rate: PositiveFloat = 1e-3
    encoder_learning_rate: PositiveFloat | None = None
    decay: bool = Field(default=False, description="Warm the rate up, then bring it down to zero in a line.")
    halve_after: int = Field(default=0, ge=0, description="Each epoch after this one halves the rate; 0 for never.")
    weight_decay: float = Field(default=1e-6, ge=0)
    clip: PositiveFloat = 1
    dropout: float = Field(default=0.3, ge=0, lt=1)
    frozen_layers: int = Field(default=0, ge=0)
    inverse_frequency: bool = Field(default=True, description="Weigh each operation's loss by its inverse frequency.")
    loss_weights: Weights = Field(default=Weights(), description="Multiply each operation's loss (Table 7).")
    program_weight: float = Field(default=1, ge=0)
    teacher_weight: float = Field(default=0.1, ge=0)
    checkpoint_steps: PositiveInt = 200
    validation_steps: PositiveInt | None = Field(default=None, description="Validate this often, and after each epoch.")
    select: Literal["last", "loss", "sari"] = Field(
        default="last", description="The run's model: its last weights, or those that validated best by this score."
    )
    seed: int = Field(default=0, ge=0)


class SeqLabelSettings(Section):
    """The paper gives no sizes for this baseline, so they are those of its own encoder."""

    embedding_size: PositiveInt = 100
    hidden_size: PositiveInt = 200
    vocabulary_size: PositiveInt = 30_000


class NTSSettings(Section):
    """The defaults are those of Nisioi et al. (2017), as Cooper and Shardlow (2020, section 2.1) give them."""

    layers: PositiveInt = 2
    embedding_size: PositiveInt = 500
    hidden_size: PositiveInt = 500
    vocabulary_size: PositiveInt = 50_000
    pretrained_size: int = Field(
        default=0, ge=0, description="NTS-w2v: this much of an embedding is pretrained, and word2vec trains the rest."
    )
    init_range: float = Field(default=0.1, ge=0, description="Weights start uniform within ± this; 0 for torch's way.")
    alignment_weight: float = Field(
        default=0, ge=0, description="Of a loss that draws attention to the source word that a target word repeats."
    )
    beam_size: PositiveInt = 5
    tuning_beams: list[PositiveInt] = Field(
        default=[5, 12],
        min_length=1,
        description="The beams among whose hypotheses SARI and BLEU choose, on validation.",
    )

    @model_validator(mode="after")
    def _leaves_room(self) -> Self:
        if self.pretrained_size >= self.embedding_size:
            raise ValueError("pretrained_size must be less than embedding_size")
        return self


class Recipe(Section):
    format: Literal[1]
    name: str = Field(min_length=1)
    version: str = "1"
    licence: str | None = None
    network: NetworkSettings | None = Field(default=None, description="With --init it is the bundle's.")
    search: SearchSettings | None = None
    corpus: list[Corpus] = []
    data: Data = Data()
    training: Schedule = Schedule()
    seq_label: SeqLabelSettings | None = Field(default=None, description="Train this baseline, and not EditNTS.")
    nts: NTSSettings | None = Field(default=None, description="Train this baseline, and not EditNTS.")

    @model_validator(mode="after")
    def _one_system(self) -> Self:
        if sum(map(bool, (self.network or self.search, self.seq_label, self.nts))) > 1:
            raise ValueError("a recipe trains one system: give [network] and [search], or [seq_label], or [nts]")
        return self

    @property
    def vector_size(self) -> int:
        """Of the pretrained word vectors that its system starts from; 0 if it takes none."""
        if self.nts:
            return self.nts.pretrained_size
        return (self.seq_label or self.network or NetworkSettings()).embedding_size

    def given(self, corpus: Sequence[Path] = (), vectors: Path | None = None, **schedule: Any) -> "Recipe":
        """With a user's own files, and any keys of [training], in place of its own. None leaves a key as it is."""
        changes: dict[str, Any] = {"training": {key: value for key, value in schedule.items() if value is not None}}
        if corpus:
            trusted = all(known.trusted for known in self.corpus)
            changes["corpus"] = [{"path": str(path.absolute()), "trusted": trusted} for path in corpus]
        if vectors:
            changes["data"] = {"vectors": str(vectors.absolute())}
        return _checked(_merged(self.model_dump(), changes), f"recipe {self.name}")

    def without_data_folder(self) -> "Recipe":
        """Less the test and validation sets that it expects below `{data}`."""
        held_out = [path for path in self.data.held_out if not path.startswith("{data}")]
        valid_set = None if str(self.data.valid_set).startswith("{data}") else self.data.valid_set
        return self.model_copy(
            update={"data": self.data.model_copy(update={"held_out": held_out, "valid_set": valid_set})}
        )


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
    ours = ", ".join(sorted(path.stem for path in RECIPES.glob("[!_]*.toml")))
    raise FileError(f"{name}: no such recipe file; the built-in recipes are {ours}")


def read_recipe(path: Path, reduced: bool = False) -> Recipe:
    """`extends` names a recipe whose keys this one overrides. `[reduced]` overrides them all, for a small machine."""
    fields = _inherited(path, ())
    profile = fields.pop("reduced", None)
    whole = _checked(fields, str(path))
    if profile is None:
        if reduced:
            raise FileError(f"{path}: has no [reduced] profile; leave out --reduced")
        return whole
    if not isinstance(profile, dict):
        raise FileError(f"{path}: reduced: must be a table")
    small = _checked(_merged(fields, profile), f"{path}: [reduced]")
    return small if reduced else whole


def _inherited(path: Path, heirs: tuple[Path, ...]) -> dict[str, Any]:
    try:
        fields = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise FileError(f"{path}: not TOML: {error}") from None
    if isinstance(found := fields.get("format"), int) and found > RECIPE_FORMAT:
        raise FileError(f"{path}: format {found} is newer than this editnts reads; upgrade editnts")
    if (name := fields.pop("extends", None)) is None:
        return fields
    # Only from its own folder or from ours, so that a relative path means the same in both recipes.
    parent = path.parent / str(name) if str(name).lower().endswith(".toml") else RECIPES / f"{name}.toml"
    if Path(str(name)).name != name or not parent.is_file():
        raise FileError(f"{path}: extends: {name!r} is neither a built-in recipe nor a .toml file in the same folder")
    if parent in (path, *heirs):
        raise FileError(f"{path}: extends: {name!r} leads in a circle")
    return _merged(_inherited(parent, (path, *heirs)), fields)


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Tables merge key by key. Anything else, a list too, is replaced."""
    return base | {
        key: _merged(base[key], value) if isinstance(value, dict) and isinstance(base.get(key), dict) else value
        for key, value in changes.items()
    }


def _checked(fields: dict[str, Any], where: str) -> Recipe:
    try:
        return Recipe.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        raise FileError(": ".join(filter(None, [where, ".".join(map(str, first["loc"])), first["msg"]]))) from None
