"""Blind ratings: sheets that hide which system wrote what, and the shares that the answers give.

A folder holds `sheet-NN.txt` for the rater, `key.json`, which the rater must not see, and the answer files.
"""

import math
import random
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel, ValidationError

from editnts.model.errors import FileError, InputError
from editnts.model.files import read_lines, read_text
from editnts.training.metrics import essence

KEY_FILE = "key.json"
INSTRUCTIONS_FILE = "instructions.md"
Z = 1.959964  # 95% of a normal distribution lies within this many standard deviations

INSTRUCTIONS = """\
# How to rate

A sheet has blocks: a SOURCE sentence, then outputs of unnamed systems, each after its id. Answer sheet-01.txt in
answers-01.txt, and so on. Write one line `id G M S` for each output, with 1 for yes and 0 for no:

- G: Is it grammatical, natural English that an editor could publish without mending? Ignore letter case, spacing
  round punctuation, and faults that the source has too.
- M: Is it free of major errors of meaning? Those are a statement that is false by the source, nonsense, and a missing
  condition or main fact. A dropped minor aside or a slight shift of nuance is fine.
- S: Is it easier to read than the source, even slightly?

Be strict and consistent. Do not open key.json.
"""

_ANSWER_FILE = re.compile(r".*answer.*\.(txt|csv|tsv)", re.IGNORECASE)
_SEPARATORS = re.compile(r'[\s,;:|"]+')


class _Output(BaseModel):
    source: str
    text: str
    sheet: str
    systems: list[str]


class _Key(BaseModel):
    format: Literal[1] = 1
    sentences: int
    systems: list[str]
    outputs: dict[str, _Output]


class Verdict(NamedTuple):
    grammatical: bool
    meaning_kept: bool
    simpler: bool


@dataclass(frozen=True)
class Share:
    """A count, with its percentage of all the sentences and that figure's 95% Wilson interval."""

    count: int
    percent: float
    low: float
    high: float


@dataclass(frozen=True)
class Harm:
    id: str
    source: str
    output: str
    grammatical: bool
    meaning_kept: bool


@dataclass(frozen=True)
class Report:
    sentences: int
    improved: Share
    harmed: Share
    meaning_changed: Share
    unchanged: Share
    harms: list[Harm]


def share(count: int, total: int) -> Share:
    centre = (count + Z**2 / 2) / (total + Z**2)
    radius = Z * math.sqrt(count * (total - count) / total + Z**2 / 4) / (total + Z**2)
    return Share(count, 100 * count / total, 100 * max(0.0, centre - radius), 100 * min(1.0, centre + radius))


def write_sheets(
    sources: Sequence[str],
    systems: Mapping[str, Sequence[str]],
    folder: Path,
    seed: int = 0,
    blocks_per_sheet: int = 100,
) -> list[Path]:
    """Writes the sheets, the rater's instructions and the key. Returns the sheets."""
    _check(sources, systems, folder, blocks_per_sheet)
    chance = random.Random(seed)
    blocks = _blocks(sources, systems)
    chance.shuffle(blocks)
    total = sum(map(len, blocks))
    # Ids are sparse, so a mistyped one is refused, and they start with a letter, so a spreadsheet leaves them alone.
    space = max(100_000, 100 * total)
    ids = (f"r{number}" for number in chance.sample(range(space, 2 * space), total))
    key = _Key(sentences=len(sources), systems=list(systems), outputs={})
    sheets: dict[str, list[str]] = {}
    for place, block in enumerate(blocks):
        name = f"sheet-{place // blocks_per_sheet + 1:02}.txt"
        lines = [f"SOURCE {block[0].source}"]
        chance.shuffle(block)
        for output in block:
            output.sheet, output_id = name, next(ids)
            key.outputs[output_id] = output
            lines.append(f"{output_id} {output.text}")
        sheets.setdefault(name, []).append("\n".join(lines))
    texts = {name: "\n\n".join(sheet) + "\n" for name, sheet in sheets.items()}
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in {**texts, INSTRUCTIONS_FILE: INSTRUCTIONS, KEY_FILE: key.model_dump_json(indent=1)}.items():
        (folder / name).write_text(text, encoding="utf-8")
    return [folder / name for name in sheets]


def _check(sources: Sequence[str], systems: Mapping[str, Sequence[str]], folder: Path, blocks_per_sheet: int) -> None:
    if not sources or not systems:
        raise InputError("there must be at least one source sentence and one system")
    if blocks_per_sheet < 1:
        raise InputError("must be at least 1", "blocks_per_sheet")
    for name, outputs in systems.items():
        if len(outputs) != len(sources):
            raise InputError(f"{name} has {len(outputs)} outputs for {len(sources)} sources", "systems")
    # A new key would give old answers to other outputs.
    if folder.is_dir() and any(file.name == KEY_FILE or _ANSWER_FILE.fullmatch(file.name) for file in folder.iterdir()):
        raise FileError(f"{folder}: already holds ratings; choose a new folder")


def _blocks(sources: Sequence[str], systems: Mapping[str, Sequence[str]]) -> list[list[_Output]]:
    """For each source that some system changed, its distinct changed outputs."""
    blocks = []
    for place, source in enumerate(sources):
        outputs: dict[str, _Output] = {}
        for name, lines in systems.items():
            if (wording := essence(lines[place])) != essence(source):
                text = " ".join(lines[place].split())
                new = _Output(source=" ".join(source.split()), text=text, sheet="", systems=[])
                outputs.setdefault(wording, new).systems.append(name)
        if outputs:
            blocks.append(list(outputs.values()))
    return blocks


def read_ratings(folder: Path) -> dict[str, Report]:
    """Each system's report, from the key and every .txt, .csv or .tsv file with "answer" in its name."""
    key = _read_key(folder / KEY_FILE)
    verdicts = _read_answers(folder, key)
    if missing := [f"{name} ({output.sheet})" for name, output in key.outputs.items() if name not in verdicts]:
        raise FileError(
            f"{folder}: the answers*.txt files lack {len(missing)} of {len(key.outputs)} ids: "
            + ", ".join(missing[:5])
            + (", ..." if missing[5:] else "")
        )
    return {system: _report(system, key, verdicts) for system in key.systems}


def _read_key(path: Path) -> _Key:
    try:
        key = _Key.model_validate_json(read_text(path))
    except ValidationError:
        key = None
    if key is None or key.sentences < 1 or any(len(_ids(system, key)) > key.sentences for system in key.systems):
        raise FileError(f"{path}: not a key that this version of `editnts rate sheets` wrote")
    return key


def _read_answers(folder: Path, key: _Key) -> dict[str, Verdict]:
    answers: dict[str, tuple[Verdict, str]] = {}
    for file in sorted(file for file in folder.iterdir() if _ANSWER_FILE.fullmatch(file.name) and file.name[0] != "."):
        for number, line in enumerate(read_lines(file), 1):
            fields = _SEPARATORS.sub(" ", line.lower()).split()
            if not fields or fields == ["id", "g", "m", "s"] or fields[0].startswith(("#", "```", "sep=")):
                continue
            where, (name, *marks) = f"{file}, line {number}", fields
            if len(marks) != 3 or not set(marks) <= {"0", "1"}:
                raise FileError(f"{where}: expected `id G M S`, each mark 1 or 0; start any other line with #")
            if name not in key.outputs:
                raise FileError(f"{where}: no sheet has the id {name}")
            verdict = Verdict(*(mark == "1" for mark in marks))
            earlier, earlier_place = answers.setdefault(name, (verdict, where))
            if earlier != verdict:
                raise FileError(f"{where}: {name} has other marks in {earlier_place}")
    return {name: verdict for name, (verdict, _) in answers.items()}


def _ids(system: str, key: _Key) -> list[str]:
    return [name for name, output in key.outputs.items() if system in output.systems]


def _report(system: str, key: _Key, verdicts: Mapping[str, Verdict]) -> Report:
    rated = {name: verdicts[name] for name in _ids(system, key)}
    harms = [
        Harm(name, key.outputs[name].source, key.outputs[name].text, grammatical, meaning_kept)
        for name, (grammatical, meaning_kept, _) in rated.items()
        if not (grammatical and meaning_kept)
    ]
    return Report(
        sentences=key.sentences,
        improved=share(sum(map(all, rated.values())), key.sentences),
        harmed=share(len(harms), key.sentences),
        meaning_changed=share(sum(not harm.meaning_kept for harm in harms), key.sentences),
        unchanged=share(key.sentences - len(rated), key.sentences),
        harms=harms,
    )
