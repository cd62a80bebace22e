"""Reads pairs of hard and plain sentences: TSV or CSV, JSON Lines, parallel files and the inline form."""

import json
import re
from pathlib import Path
from typing import Any, Literal, NamedTuple

from editnts.model.columns import Columns, read_columns
from editnts.model.errors import FileError, InputError
from editnts.model.files import StrPath, content_suffix, read_aligned, read_lines, read_sentences
from editnts.model.options import check_unicode

CorpusFormat = Literal["tsv", "jsonl", "parallel", "inline"]

FORMATS: dict[str, CorpusFormat] = {
    ".tsv": "tsv",
    ".csv": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".txt": "inline",
}
TARGET_SUFFIXES = {".src": (".dst", ".tgt"), ".complex": (".simple",)}
"""How WikiLarge, WikiSmall and Newsela's standard splits name their parallel files."""


def _names(*names: str) -> tuple[str, ...]:
    return tuple(name + noun for name in names for noun in ("", " text", " sentence"))


COLUMNS = Columns(
    left=(*_names("source", "src", "complex", "original", "normal", "hard", "expert", "input", "before"), "text"),
    right=(
        *_names("target", "tgt", "trg", "dst", "simple", "simplified", "plain", "easy", "lay", "output", "after"),
        *("simplification", "reference", "rewrite", "plain english", "plain language"),
    ),
)

_EDIT = re.compile(r"\{([^{}|]*)\|([^{}|]*)\}")
_NEWSELA_ROW = re.compile(r"DOC\d+\tV\d\tV\d\t([^\t]*)\t([^\t]*)\t*")


class Pair(NamedTuple):
    source: str
    target: str


def read_pairs(path: StrPath, target: StrPath | None = None, format: CorpusFormat | None = None) -> list[Pair]:
    """Every pair in the file, in order, with single spaces. One with an empty side is kept, for cleaning to count."""
    by_suffix = format is None
    if target is None and format in (None, "parallel") and content_suffix(path) in TARGET_SUFFIXES:
        target = _target_beside(Path(path))
    format = format or ("parallel" if target is not None else FORMATS.get(content_suffix(path)))
    if format is None:
        raise FileError(f"{path}: the name does not tell the format; use {', '.join(FORMATS)}, or state the format")
    if (format == "parallel") != (target is not None):
        raise FileError(f"{path}: a target file goes with the parallel format, which needs one")
    if target is not None:
        pairs = _read_parallel(path, target)
    elif format == "tsv":
        pairs = _read_table(path)
    elif format == "jsonl":
        pairs = [_record_pair(record, f"{path}, line {line}") for line, record in read_records(path)]
    elif not (by_suffix and (pairs := _read_newsela(path))):
        pairs = _read_inline(path)
        if by_suffix and pairs and all(pair.source == pair.target for pair in pairs):
            raise FileError(f"{path}: has no {{old|new}} edit; give its target file, or state the format as inline")
    if not pairs:
        raise FileError(f"{path}: holds no pairs")
    return [Pair(" ".join(hard.split()), " ".join(plain.split())) for hard, plain in pairs]


def parse_inline(line: str) -> tuple[str, list[tuple[int, int, str]]]:
    """The source of `a {old|new} b`, and each edit as (start, end, new), with offsets into that source."""
    pieces = _EDIT.split(line)  # kept, old, new, kept, ...
    if any("{" in kept or "}" in kept for kept in pieces[::3]):
        raise InputError("a brace is not part of an {old|new} edit")
    source, edits = pieces[0], []
    for old, new, kept in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        edits.append((len(source), len(source) + len(old), new))
        source += old + kept
    return source, edits


def read_records(path: StrPath) -> list[tuple[int, Any]]:
    """The values of a JSON Lines file, each with its line number."""
    records = []
    for number, line in enumerate(read_lines(path), 1):
        if line.strip():
            try:
                records.append((number, json.loads(line, object_pairs_hook=_without_repeats)))
            except (ValueError, RecursionError) as error:
                cause = f"{error.msg}, column {error.colno}" if isinstance(error, json.JSONDecodeError) else error
                raise FileError(f"{path}, line {number}: not one JSON value on one line ({cause})") from None
    return records


def _without_repeats(items: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(items)
    if len(record) < len(items):
        raise ValueError("a key is repeated")
    return record


def _record_pair(record: object, where: str) -> Pair:
    if not isinstance(record, dict):
        raise FileError(f"{where}: expected an object with the keys {COLUMNS}")
    keys, sides = list(record), []
    for places in COLUMNS.find(keys):
        if not places:
            raise FileError(f"{where}: expected the keys {COLUMNS}, and found {json.dumps(keys)[:200]}")
        if len(places) > 1:
            rivals = " and ".join(json.dumps(keys[place]) for place in places)
            raise FileError(f"{where}: the keys {rivals} mean the same; rename all but one")
        key = keys[places[0]]
        if not isinstance(record[key], str):
            raise FileError(f"{where}: {json.dumps(key)} must be a string")
        try:
            sides.append(check_unicode(record[key]))
        except ValueError as error:
            raise FileError(f"{where}: {json.dumps(key)} {error}") from None
    return Pair(*sides)


def _read_table(path: StrPath) -> list[Pair]:
    lines = read_lines(path)
    tabs = content_suffix(path) == ".tsv" and any("\t" in line for line in lines)
    return [Pair(left, right) for _, left, right in read_columns(lines, path, COLUMNS, "\t" if tabs else None)]


def _target_beside(source: Path) -> Path:
    suffix = content_suffix(source)
    at = source.name.lower().rindex(suffix)
    names = [source.name[:at] + other + source.name[at + len(suffix) :] for other in TARGET_SUFFIXES[suffix]]
    for name in names:
        if (source.parent / name).exists():
            return source.parent / name
    raise FileError(f"{source}: a parallel file needs its target file, and there is no {names[0]} beside it")


def _read_newsela(path: StrPath) -> list[Pair]:
    """Newsela's own alignments: article, two versions and two sentences. Empty if the file does not open as they do."""
    pairs = []
    for number, line in enumerate(read_lines(path), 1):
        if row := _NEWSELA_ROW.fullmatch(line):
            pairs.append(Pair(row[1], row[2]))
        elif line.strip():
            if pairs:
                raise FileError(f"{path}, line {number}: expected an article, two versions and two sentences")
            break
    return pairs


def _read_parallel(path: StrPath, target: StrPath) -> list[Pair]:
    sources = read_sentences(path)
    targets = read_aligned(target, len(sources), path)
    pairs = (Pair(source.strip(), target.strip()) for source, target in zip(sources, targets, strict=True))
    return [pair for pair in pairs if any(pair)]


def _read_inline(path: StrPath) -> list[Pair]:
    pairs = []
    for number, line in enumerate(map(str.strip, read_lines(path)), 1):
        if "\t" in line and not _EDIT.search(line):
            raise FileError(f"{path}, line {number}: has a tab and no edit; if these are columns, use the tsv format")
        try:
            source, _ = parse_inline(line)
        except InputError as error:
            raise FileError(f"{path}, line {number}: {error}") from None
        if line:
            pairs.append(Pair(source, _EDIT.sub(r"\2", line)))
    return pairs
