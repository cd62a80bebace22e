"""Two columns out of a CSV or TSV file, as people type them and spreadsheets save them."""

import csv
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from editnts.model.errors import FileError
from editnts.model.files import StrPath

DELIMITERS = "\t;,"
MAX_TITLE_ROWS = 20

_SEPARATOR_LINE = re.compile(r'"?sep=([\t;,|])"?[\t;,]*', re.IGNORECASE)
_TSV_CELL = r'(?:"(?:[^"\t]++|"")*+"|[^"\t\n]*+)'
_QUOTED_TSV = re.compile(rf"{_TSV_CELL}(?:[\t\n]{_TSV_CELL})*+")


class Row(NamedTuple):
    line: int
    cells: list[str]


class Entry(NamedTuple):
    line: int
    left: str
    right: str


def _plain_name(name: str) -> str:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|\([^()]*\)", " ", name).casefold()
    return " ".join(re.findall(r"[^\W_]+", words))


@dataclass(frozen=True)
class Columns:
    """The names that the two columns go by, in lower case. The first of each is the one that messages suggest."""

    left: tuple[str, ...]
    right: tuple[str, ...]

    def __str__(self) -> str:
        return f'"{self.left[0]}" and "{self.right[0]}"'

    def find(self, names: Iterable[str]) -> tuple[list[int], list[int]]:
        """The places of the names that could be the left column, and of those that could be the right."""
        plain = [_plain_name(name) if len(name) < 80 else "" for name in names]
        return (
            [place for place, name in enumerate(plain) if name in self.left],
            [place for place, name in enumerate(plain) if name in self.right],
        )


def read_columns(lines: Sequence[str], name: StrPath, columns: Columns, delimiter: str | None = None) -> list[Entry]:
    """Every row's two cells, stripped. Only the header, the titles above it and empty rows are left out.

    A header picks the columns by name, in any order and among others. With none there must be just two.
    """
    first = next((number for number, line in enumerate(lines) if line.strip()), None)
    if first is None:
        return []
    if declared := _SEPARATOR_LINE.fullmatch(lines[first]):
        delimiter, lines = declared[1], [*lines[:first], "", *lines[first + 1 :]]
    rows = _split(lines, name, delimiter or _choose_delimiter(lines, name, columns))
    header = _find_header(rows, columns)
    return _by_position(rows, name, columns) if header is None else _by_name(rows, header, name, columns)


def _split(lines: Sequence[str], name: StrPath, delimiter: str, strict: bool = True) -> list[Row]:
    """The rows that hold anything."""
    # Programs write TSV with no quoting and spreadsheets with it. One quote that is not CSV's shows which this is.
    if delimiter == "\t" and not _QUOTED_TSV.fullmatch("\n".join(lines)):
        rows = [Row(number, line.split("\t")) for number, line in enumerate(lines, 1)]
    else:
        reader = csv.reader((f"{line}\n" for line in lines), delimiter=delimiter, skipinitialspace=True, strict=strict)
        rows, start = [], 1
        try:
            for cells in reader:
                rows.append(Row(start, cells))
                start = reader.line_num + 1
        except csv.Error as error:
            if strict:
                raise FileError(
                    f"{name}, line {start}: bad quoting ({error}); quote the whole cell and double the quotes inside it"
                ) from None
    stripped = (Row(line, [cell.strip() for cell in cells]) for line, cells in rows)
    return [row for row in stripped if any(row.cells)]


def _choose_delimiter(lines: Sequence[str], name: StrPath, columns: Columns) -> str:
    """The delimiter that reveals a header, or else the one that cuts the most rows."""
    fits = {}
    for delimiter in DELIMITERS:
        rows = _split(lines, name, delimiter, strict=False)
        if _find_header(rows, columns) is not None:
            return delimiter
        fits[delimiter] = sum(len(row.cells) > 1 for row in rows), _is_well_quoted(lines, name, delimiter)
    best = max(fits, key=fits.__getitem__)
    # A tab is never punctuation, so it wins a tie. Commas and semicolons both can be.
    if fits["\t"][0] >= fits[best][0]:
        return "\t"
    if fits[";"] == fits[","]:
        line = next(number for number, text in enumerate(lines, 1) if ";" in text)
        raise FileError(f"{name}, line {line}: either commas or semicolons could part the columns; add a header row")
    return best


def _is_well_quoted(lines: Sequence[str], name: StrPath, delimiter: str) -> bool:
    """False if the delimiter cuts through a quoted cell, which leaves a cell with half of the quotes."""
    try:
        return not any(cell.count('"') % 2 for row in _split(lines, name, delimiter) for cell in row.cells)
    except FileError:
        return False


def _find_header(rows: Sequence[Row], columns: Columns) -> int | None:
    return next((place for place, row in enumerate(rows[: MAX_TITLE_ROWS + 1]) if all(columns.find(row.cells))), None)


def _by_name(rows: Sequence[Row], place: int, name: StrPath, columns: Columns) -> list[Entry]:
    header = rows[place]
    found = columns.find(header.cells)
    for places in found:
        if len(places) > 1:
            rivals = " and ".join(f'"{header.cells[rival]}"' for rival in places)
            raise FileError(f"{name}, line {header.line}: the columns {rivals} mean the same; rename all but one")
    (left,), (right,) = found
    # An empty row sets a block of titles apart. Without one, a full row above the header may well be data.
    for row in rows[:place]:
        if rows[place - 1].line + 1 == header.line and all(
            row.cells[i : i + 1] not in ([], [""]) for i in (left, right)
        ):
            raise FileError(
                f"{name}, line {row.line}: a full row stands above the header on line {header.line}; "
                "move it down, or leave an empty row under it if it is a title"
            )
    entries = []
    width = _width(header)
    for row in rows[place + 1 :]:
        if row.cells == header.cells:
            continue
        if len(row.cells) <= max(left, right) or _width(row) > width:
            found_width = max(_width(row), min(len(row.cells), width))
            raise FileError(
                f"{name}, line {row.line}: the header has {width} columns and this row has {found_width}; "
                "check its delimiters and quotes"
            )
        entries.append(Entry(row.line, row.cells[left], row.cells[right]))
    return entries


def _by_position(rows: Sequence[Row], name: StrPath, columns: Columns) -> list[Entry]:
    advice = f"a header row that names the columns {columns}"
    start = next((place for place, row in enumerate(rows) if sum(map(bool, row.cells)) > 1), 0)
    if start:
        # A lone cell could also be a row that lacks a side, so it is a title only if an empty row sets it apart.
        if rows[start - 1].line + 1 == rows[start].line or start > MAX_TITLE_ROWS:
            raise FileError(
                f"{name}, line {rows[0].line}: one filled cell could be a title or half a row; add {advice}"
            )
        rows = rows[start:]
    margin = min((next(place for place, cell in enumerate(row.cells) if cell) for row in rows), default=0)
    entries = []
    for row in rows:
        cells, width = row.cells[margin:], _width(row) - margin
        if len(cells) < 2:
            raise FileError(f"{name}, line {row.line}: expected 2 columns and found 1; check its delimiters and quotes")
        if width > 2:
            raise FileError(
                f"{name}, line {row.line}: expected 2 columns and found {width}; "
                f"quote cells that hold the delimiter, or add {advice}"
            )
        entries.append(Entry(row.line, cells[0], cells[1]))
    return entries


def _width(row: Row) -> int:
    """The number of cells up to the last filled one: spreadsheets pad rows with empty ones."""
    return max(place for place, cell in enumerate(row.cells, 1) if cell)
