"""Sheets of candidate changes for a person or a model to judge, and their answers read back as verdicts."""

import json
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from string import ascii_lowercase

from rich.console import Console
from rich.progress import track

from editnts.model.change import Change
from editnts.model.editor import Editor
from editnts.model.errors import FileError
from editnts.model.files import read_lines, read_text
from editnts.model.language_model import LanguageModel
from editnts.model.options import Options
from editnts.model.reading import Reading
from editnts.training.marks import Mark, digest, mark_of

Case = tuple[Reading, Sequence[Change]]

KEY = "key.json"
_AT_ONCE = 256
_ANSWER = re.compile(r"(\d+)[\s.,;:)]+(-|[a-z][a-z\s,]*)")


def proposals(editor: Editor, sentences: Sequence[str], min_confidence: float) -> Iterator[Case]:
    """Each sentence's candidates, asides too, with the confidence that the model has in them."""
    options = Options(format="lines", level="strong")
    for first in track(
        range(0, len(sentences), _AT_ONCE), "Finding changes", console=Console(stderr=True), transient=True
    ):
        texts = sentences[first : first + _AT_ONCE]
        taken = [(text, sentence) for text in texts for sentence in editor.start(text, options).take(1)]
        editor.edit([sentence for _, sentence in taken], every_candidate=True)
        for text, sentence in taken:
            changes = [change for change in sentence.candidates if change.confidence >= min_confidence]
            if changes and sentence.reading.text == text:  # labels point into the line, which code or an entity shifts
                yield sentence.reading, changes


def teacher_marks(teacher: LanguageModel, cases: Iterable[Case]) -> dict[str, list[Mark]]:
    flat = [(reading, change) for reading, changes in cases for change in changes]
    marks: dict[str, list[Mark]] = {}
    for (reading, change), gain in zip(flat, teacher.gains(flat), strict=True):
        marks.setdefault(digest(reading.text), []).append(mark_of(reading, change, gain))
    return marks


def write_sheets(cases: Iterable[Case], folder: Path, lines_per_sheet: int) -> int:
    """Writes sheet-NN.txt and a key, and returns the number of changes to judge."""
    if (folder / KEY).exists():
        raise FileError(f"{folder}: holds sheets already; choose another folder")
    lines = [(reading, line) for reading, changes in cases for line in _lines(changes)]
    folder.mkdir(parents=True, exist_ok=True)
    key = {}
    for first in range(0, len(lines), lines_per_sheet):
        name, sheet = f"{first // lines_per_sheet:02d}", lines[first : first + lines_per_sheet]
        text = "".join(f"{number} {_shown(*line)}\n" for number, line in enumerate(sheet, 1))
        (folder / f"sheet-{name}.txt").write_text(text, encoding="utf-8")
        key[name] = [[digest(r.text), [mark_of(r, change, False) for change in changes]] for r, changes in sheet]
    shutil.copyfile(Path(__file__).with_suffix(".md"), folder / "instructions.md")
    (folder / KEY).write_text(json.dumps(key), encoding="utf-8")
    return sum(len(changes) for _, changes in lines)


def read_verdicts(folder: Path) -> dict[str, list[Mark]]:
    """From answers-NN.txt: for each line of the sheet, its number and the letters of the right changes, or `-`."""
    verdicts: dict[str, list[Mark]] = {}
    for name, lines in json.loads(read_text(folder / KEY)).items():
        path = folder / f"answers-{name}.txt"
        answers = _answers(path, len(lines))
        for number, (sentence, marks) in enumerate(lines, 1):
            letters = ascii_lowercase[: len(marks)]
            if number not in answers or not answers[number] <= set(letters):
                raise FileError(f"{path}: sentence {number} needs an answer from the letters {letters}, or -")
            verdicts.setdefault(sentence, []).extend(
                Mark(*mark)._replace(label=letter in answers[number])
                for letter, mark in zip(letters, marks, strict=True)
            )
    return verdicts


def _answers(path: Path, count: int) -> dict[int, set[str]]:
    answers = {}
    for number, line in enumerate(read_lines(path), 1):
        if line := line.strip().lower():
            match = _ANSWER.fullmatch(line)
            if not match or int(match[1]) in answers or not 1 <= int(match[1]) <= count:
                raise FileError(
                    f"{path}, line {number}: expected a new number up to {count} and letters, such as `17 ac`"
                )
            answers[int(match[1])] = set(match[2]) & set(ascii_lowercase)
    return answers


def _lines(changes: Sequence[Change]) -> Iterator[list[Change]]:
    """Changes to the same words share a line. One that partly overlaps another goes on a further line."""
    waiting = sorted(changes, key=lambda change: (change.start, change.end))
    while waiting:
        line: list[Change] = []
        later: list[Change] = []
        for change in waiting:
            fits = (
                not line or change.start >= line[-1].end or (change.start, change.end) == (line[-1].start, line[-1].end)
            )
            (line if fits and len(line) < len(ascii_lowercase) else later).append(change)
        yield line
        waiting = later


def _shown(reading: Reading, changes: Sequence[Change]) -> str:
    text, at = "", 0
    for (start, end), group in groupby(
        zip(ascii_lowercase, changes, strict=False), key=lambda c: (c[1].start, c[1].end)
    ):
        options = "|".join(f"{letter}:{change.text}" for letter, change in group)
        text += f"{reading.text[at:start]}{{{reading.text[start:end]}|{options}}}"
        at = end
    return text + reading.text[at:]
