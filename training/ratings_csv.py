"""The papers' human evaluations as one blind CSV sheet, and the raters' copies of it as spreadsheets save them.

A folder holds `key.json`, `for-raters/` with all that a rater may see, and the filled copies, one for each rater.
"""

import csv
import random
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from editnts.model.columns import DELIMITERS, Row, _plain_name, _split
from editnts.model.errors import FileError
from editnts.model.files import BOM, decode, read_bytes
from editnts.training.ratings_key import ID, INSTRUCTIONS_FILE, KEY_FILE, Key, Scale, check_round, shuffled_blocks

RATERS_FOLDER = "for-raters"
SHEET_FILE = "sheet.csv"

QUALITIES = ("fluency", "adequacy", "simplicity")
MEASURES = (*QUALITIES, "changes", "correct", "type")
ERROR_TYPES = {
    1: "changed, meaning kept",
    2: "not changed",
    3: "vital information cut",
    4: "one wrong word",
    5: "wrong rewording",
    6: "a word repeated",
}
MAX_CHANGES = 99

INSTRUCTIONS = """\
# How to rate

Open sheet.csv in a spreadsheet. Its columns are parted by commas. Each row has a source sentence and the output of an
unnamed system. Ignore letter case, spacing round punctuation, and an apostrophe at the start of a cell.

Mark these from 1 (worst) to {scale} (best):

- fluency: Is the output grammatical English?
- adequacy: How much of the source's meaning does it keep?
- simplicity: Is it simpler than the source?

Count these:

- changes: How many changes were made? A whole phrase that was replaced, moved or cut is one change.
- correct: How many of them keep the grammar and the meaning, and make the sentence easier to understand?

Under type, give the one number that fits best:

1. It was changed, and no meaning was lost or altered.
2. It was not changed.
3. So much was cut that vital information is missing.
4. One word was replaced, and that lost or altered meaning.
5. A phrase or the sentence was reworded, and that lost or altered meaning.
6. A word of the source is repeated over and over.

Leave a cell empty if you cannot judge it, or were not asked to. You may sort whole rows. Leave the ids as they are,
save the sheet as CSV under your own name, and send it back.
"""

Marks = dict[str, float]
"""What one rater gave one output, by measure. An empty cell has no entry."""

_COLUMNS = {
    **{name: name for name in ("id", "source", "output", "rater", *MEASURES)},
    **dict.fromkeys(("grammar", "grammaticality"), "fluency"),
    **dict.fromkeys(("meaning", "meaning preservation"), "adequacy"),
    "number of changes": "changes",
    "correct changes": "correct",
    "error type": "type",
}
_FORMULA = "=+-@＝＋－＠"
_NO_MARK = {"", "-", "–", "—", "?", "na", "n/a", "#n/a", "nan", "null"}
_NUMBER = re.compile(r"(?:type *)?([0-9]+(?:[.,][0-9]+)?)")
_TABLES = {".csv", ".tsv", ".txt"}
_WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods", ".numbers"}


def write_sheet(
    sources: Sequence[str], systems: Mapping[str, Sequence[str]], folder: Path, scale: Scale = 5, seed: int = 0
) -> list[Path]:
    """Writes the key, and returns the two files for the raters."""
    check_round(sources, systems, folder)
    # The texts are in the seed, so that a sheet from another round has other ids and is refused.
    chance = random.Random(ascii((seed, scale, list(sources), [list(lines) for lines in systems.values()])))
    blocks = shuffled_blocks(sources, systems, chance, with_unchanged=True)
    outputs = {name: output for block in blocks for name, output in block.items()}
    sheet, instructions = folder / RATERS_FOLDER / SHEET_FILE, folder / RATERS_FOLDER / INSTRUCTIONS_FILE
    if sheet.exists():
        raise FileError(f"{folder}: already holds ratings; choose a new folder")
    sheet.parent.mkdir(parents=True, exist_ok=True)
    with sheet.open("w", encoding="utf-8-sig", newline="") as file:  # Excel needs the BOM to see UTF-8
        writer = csv.writer(file)
        qualities = (f"{quality} (1-{scale})" for quality in QUALITIES)
        writer.writerow(["id", "source", "output", *qualities, "changes", "correct", "type (1-6)", "comment"])
        for name, output in outputs.items():
            writer.writerow([name, _as_text(output.source), _as_text(output.text), *[""] * (len(MEASURES) + 1)])
    instructions.write_text(INSTRUCTIONS.format(scale=scale), encoding="utf-8")
    key = Key(scale=scale, sentences=len(sources), systems=list(systems), outputs=outputs)
    (folder / KEY_FILE).write_text(key.model_dump_json(indent=1), encoding="utf-8")
    return [sheet, instructions]


def _as_text(cell: str) -> str:
    # Where the locale parts columns by semicolons, what follows one becomes a cell too.
    cell = re.sub(f';(?="*[{re.escape(_FORMULA)}])', "; ", cell)
    return f"'{cell}" if cell.startswith(tuple(_FORMULA)) else cell


def read_raters(folder: Path, key: Key) -> dict[str, dict[str, Marks]]:
    """Each rater's marks by id, from every table at any depth. A rater goes by the name of the file."""
    below = (path for path in sorted(folder.rglob("*")) if path.is_file())
    files = [path for path in below if not any(part[0] in ".~" for part in path.relative_to(folder).parts)]
    tables = [path for path in files if path.suffix.lower() in _TABLES]
    raters, filled = {}, set()
    for path in tables:
        for rater, answers in _read_copy(path, key).items():
            if answers:
                raters[f"{path.relative_to(folder).as_posix()} {rater}".strip()] = answers
                filled.add(path.with_suffix(""))
    for path in files:
        if path.suffix.lower() in _WORKBOOKS and path.with_suffix("") not in filled:
            raise FileError(f"{path}: a workbook cannot be read; save it beside this as {path.stem}.csv")
    if not raters:
        raise FileError(f"{folder}: holds no marks; put each rater's filled copy of {SHEET_FILE} here")
    return raters


def _read_copy(path: Path, key: Key) -> dict[str, dict[str, Marks]]:
    """Marks by rater and id. A file holds one rater, with no name, unless it has a `rater` column."""
    rows, header = _read_rows(path)
    places = _places(rows, header, path)
    texts = {_letters(output.text) for output in key.outputs.values()} - {""}
    raters: dict[str, dict[str, Marks]] = {}
    lines: dict[tuple[str, str], int] = {}
    for row in rows:
        where = f"{path}, line {row.line}"
        cells = {name: row.cells[place] if place < len(row.cells) else "" for name, place in places.items()}
        name, text = cells["id"].lstrip("'").lower(), _letters(cells.get("output", ""))
        if name == "id":
            if _names(row) != _names(header):
                raise FileError(f"{where}: this header differs from that on line {header.line}; make two files")
            continue
        # Sorting can move the header down, so titles and totals are known by what they lack and not by their place.
        if text not in texts and not any(ID.fullmatch(cell.lstrip("'").lower()) for cell in row.cells):
            marked = any(cells.get(measure) for measure in MEASURES)
            if row.line < header.line or not marked or cells.get("output") == "":
                continue
        if name not in key.outputs:
            raise FileError(f"{where}: this round's sheet has no id {cells['id'][:40]!r}")
        if len(row.cells) > len(header.cells):
            raise FileError(
                f"{where}: has more cells than the header; quote a cell that holds the delimiter, as in 3,5"
            )
        if text in texts and text != _letters(key.outputs[name].text):
            raise FileError(f"{where}: {name} stands beside another id's output; some columns were sorted alone")
        marks, rater = _marks(cells, key.scale or 5, where), cells.get("rater", "")
        if marks and raters.setdefault(rater, {}).setdefault(name, marks) != marks:
            raise FileError(
                f"{where}: {name} has other marks on line {lines[rater, name]}; "
                "give each rater a file, or add a column called rater"
            )
        if marks:
            lines.setdefault((rater, name), row.line)
    return raters


def _read_rows(path: Path) -> tuple[list[Row], Row]:
    """The rows, and the header among them."""
    # Ids and marks are ASCII, so a copy that was saved in a Windows code page loses nothing that counts.
    text = decode(read_bytes(path).decode(errors="replace").encode(), path)
    lines = re.split(r"\r\n?|\n", text.removeprefix(BOM))
    if table := find_table(lines, path, _is_header):
        return table
    raise FileError(
        f"{path}: no row names the column id and one of {', '.join(MEASURES)}; "
        "put the sheet's header back, or move the file out of the folder"
    )


def find_table(lines: Sequence[str], path: Path, is_header: Callable[[Row], bool]) -> tuple[list[Row], Row] | None:
    """The rows and their header, under the first delimiter that reveals one."""
    for delimiter in DELIMITERS + "|":
        if header := next(filter(is_header, _split(lines, path, delimiter, strict=False)), None):
            return _split(lines, path, delimiter), header
    return None


def _is_header(row: Row) -> bool:
    names = set(_names(row).values())
    return "id" in names and not names.isdisjoint(MEASURES)


def _names(row: Row) -> dict[int, str]:
    """The known column names in a row, by their places. A range such as 1-5 is no part of a name."""
    plain = (_plain_name(cell).rstrip(" 0123456789") if len(cell) < 80 else "" for cell in row.cells)
    return {place: _COLUMNS[name] for place, name in enumerate(plain) if name in _COLUMNS}


def _places(rows: Sequence[Row], header: Row, path: Path) -> dict[str, int]:
    where, names = f"{path}, line {header.line}", _names(header)
    places: dict[str, int] = {}
    for place, name in names.items():
        if places.setdefault(name, place) != place:
            raise FileError(f"{where}: two columns are called {name}; give each rater a file")
    if missing := [measure for measure in MEASURES if measure not in places]:
        for place, title in enumerate(header.cells):
            cells = (cell for row in rows if row.line != header.line for cell in row.cells[place : place + 1])
            if title and place not in names and any(map(_NUMBER.fullmatch, cells)):
                raise FileError(
                    f"{where}: the column {title!r} holds numbers; call it {' or '.join(missing)}, or cut it"
                )
    return places


def _marks(cells: Mapping[str, str], scale: int, where: str) -> Marks:
    ranges = {"changes": (0, MAX_CHANGES), "correct": (0, MAX_CHANGES), "type": (1, len(ERROR_TYPES))}
    marks = {}
    for measure in MEASURES:
        if (cell := cells.get(measure, "").lstrip("'").lower()) in _NO_MARK:
            continue
        least, most = ranges.get(measure, (1, scale))
        number = _NUMBER.fullmatch(cell)
        mark = float(number[1].replace(",", ".")) if number else -1.0
        if not least <= mark <= most or (measure in ranges and not mark.is_integer()):
            kind = "one whole number" if measure in ranges else "a number"
            raise FileError(f"{where}: {measure} is {cells[measure][:40]!r}, and must be {kind} from {least} to {most}")
        marks[measure] = mark
    if marks.get("changes") == 0:
        marks.setdefault("correct", 0)
    if marks.get("correct", 0) > marks.get("changes", 0):
        raise FileError(f"{where}: correct is {marks['correct']:g}, so changes must be at least that")
    return marks


def _letters(text: str) -> str:
    """What is left of a text whatever a spreadsheet does to its quotes and its encoding."""
    return re.sub("[^a-z0-9]", "", text.lower())
