"""Reads text files. Every failure is a FileError that names the file and the cause."""

import gzip
import lzma
import os
import zlib
from pathlib import Path

from editnts.model.errors import FileError

StrPath = str | os.PathLike[str]

BOM = "\ufeff"


def content_suffix(path: StrPath) -> str:
    """The suffix that tells the format: `.tsv` for `pairs.TSV.xz`."""
    return Path(Path(path).name.lower().removesuffix(".xz").removesuffix(".gz")).suffix


def read_bytes(path: StrPath) -> bytes:
    """The file's bytes, unpacked if its name ends in .xz or .gz."""
    suffix = Path(path).suffix.lower()
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise FileError(f"{path}: {error.strerror or error}") from None
    try:
        return lzma.decompress(data) if suffix == ".xz" else gzip.decompress(data) if suffix == ".gz" else data
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise FileError(f"{path}: not a whole {suffix} file ({error})") from None


def decode(data: bytes, name: StrPath) -> str:
    """UTF-8 text that encodes back to the same bytes, so a BOM and the line endings stay."""
    try:
        text = data.decode()
    except UnicodeDecodeError as error:
        line = len(data[: error.start + 1].splitlines())
        raise FileError(f"{name}, line {line}: not UTF-8 text; save the file as UTF-8") from None
    if "\0" in text:
        raise FileError(f"{name}: holds NUL bytes, so it is not UTF-8 text; save the file as UTF-8")
    return text


def read_text(path: StrPath) -> str:
    """The file's text without a BOM, and with every line ending as a line feed."""
    return decode(read_bytes(path), path).removeprefix(BOM).replace("\r\n", "\n").replace("\r", "\n")


def read_lines(path: StrPath) -> list[str]:
    """The file's lines, empty ones too, without their endings."""
    # str.splitlines would also cut at U+2028 and form feeds, which puts parallel files out of step.
    lines = read_text(path).split("\n")
    return lines if lines[-1] else lines[:-1]


def read_aligned(path: StrPath, count: int, other: StrPath) -> list[str]:
    """One line for each of the `count` lines of `other`. Only empty lines may follow them."""
    lines = read_lines(path)
    while len(lines) > count and not lines[-1].strip():
        lines.pop()
    if len(lines) != count:
        raise FileError(f"{path}: has {len(lines)} lines, but {other} has {count}; they must match line for line")
    return lines


def read_sentences(path: StrPath) -> list[str]:
    """The lines that other files are aligned with: all but the empty ones at the end."""
    lines = read_lines(path)
    while lines and not lines[-1].strip():
        lines.pop()
    return lines
