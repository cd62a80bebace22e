"""Blind ratings: sheets that hide which system wrote what, and the shares that the answers give.

A folder holds `sheet-NN.txt` for the rater, `key.json`, which the rater must not see, and the answer files.
"""

import math
import random
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from editnts.model.columns import Row
from editnts.model.errors import FileError, InputError
from editnts.model.files import read_lines
from editnts.training.ratings_csv import find_table
from editnts.training.ratings_key import (
    ANSWER_FILE,
    ID,
    INSTRUCTIONS_FILE,
    KEY_FILE,
    Key,
    check_round,
    read_key,
    shuffled_blocks,
)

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

_HEADER = ["id", "g", "m", "s"]
_MARK = re.compile(r"[01](?:[.,]0+)?")
_SEPARATORS = re.compile(r'[\s,;:|"]+')


class Verdict(NamedTuple):
    grammatical: bool
    meaning_kept: bool
    simpler: bool


@dataclass(frozen=True)
class Share:
    """A count, with its percentage of all the sentences and that figure's 95% Wilson interval."""

    count: float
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


def share(count: float, total: int) -> Share:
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
    if blocks_per_sheet < 1:
        raise InputError("must be at least 1", "blocks_per_sheet")
    check_round(sources, systems, folder)
    key = Key(sentences=len(sources), systems=list(systems))
    sheets: dict[str, list[str]] = {}
    for place, block in enumerate(shuffled_blocks(sources, systems, random.Random(seed), with_unchanged=False)):
        name = f"sheet-{place // blocks_per_sheet + 1:02}.txt"
        lines = [f"SOURCE {next(iter(block.values())).source}"]
        for output_id, output in block.items():
            output.sheet = name
            key.outputs[output_id] = output
            lines.append(f"{output_id} {output.text}")
        sheets.setdefault(name, []).append("\n".join(lines))
    texts = {name: "\n\n".join(sheet) + "\n" for name, sheet in sheets.items()}
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in {**texts, INSTRUCTIONS_FILE: INSTRUCTIONS, KEY_FILE: key.model_dump_json(indent=1)}.items():
        (folder / name).write_text(text, encoding="utf-8")
    return [folder / name for name in sheets]


def read_ratings(folder: Path) -> dict[str, Report]:
    """Each system's report, from the key and every .txt, .csv or .tsv file with "answer" in its name."""
    key = read_key(folder)
    verdicts = _read_answers(folder, key)
    if missing := [f"{name} ({output.sheet})" for name, output in key.outputs.items() if name not in verdicts]:
        raise FileError(
            f"{folder}: the answers*.txt files lack {len(missing)} of {len(key.outputs)} ids: "
            + ", ".join(missing[:5])
            + (", ..." if missing[5:] else "")
        )
    return {system: _report(system, key, verdicts) for system in key.systems}


def _read_answers(folder: Path, key: Key) -> dict[str, Verdict]:
    answers: dict[str, tuple[Verdict, str]] = {}
    for file in sorted(file for file in folder.iterdir() if ANSWER_FILE.fullmatch(file.name) and file.name[0] != "."):
        for number, (name, *marks) in _answer_lines(file):
            where = f"{file}, line {number}"
            if len(marks) != 3 or not all(map(_MARK.fullmatch, marks)):
                raise FileError(f"{where}: expected `id G M S`, each mark 1 or 0; start any other line with #")
            if name not in key.outputs:
                raise FileError(f"{where}: no sheet has the id {name}")
            verdict = Verdict(*(mark[0] == "1" for mark in marks))
            earlier, earlier_place = answers.setdefault(name, (verdict, where))
            if earlier != verdict:
                raise FileError(f"{where}: {name} has other marks in {earlier_place}")
    return {name: verdict for name, (verdict, _) in answers.items()}


def _answer_lines(file: Path) -> Iterator[tuple[int, list[str]]]:
    """Each line's fields. A spreadsheet's header picks them by name, and titles may stand above it."""
    lines = [line.lower() for line in read_lines(file)]
    lines = ["" if line.lstrip(' \t,;|"').startswith(("#", "```", "sep=")) else line for line in lines]
    rows = [Row(number, [line]) for number, line in enumerate(lines, 1)]
    rows, header = find_table(lines, file, lambda row: set(_HEADER) <= set(row.cells)) or (rows, Row(0, _HEADER))
    for number, cells in rows:
        if len(cells) == 1:
            fields = _SEPARATORS.sub(" ", cells[0]).split()
        else:
            fields = [cells[place] if place < len(cells) else "" for place in map(header.cells.index, _HEADER)]
        is_title = number < header.line and not any(map(ID.search, cells))
        if any(fields) and fields != _HEADER and not is_title:
            yield number, fields


def _report(system: str, key: Key, verdicts: Mapping[str, Verdict]) -> Report:
    rated = {name: verdicts[name] for name in key.ids(system)}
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
