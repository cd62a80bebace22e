"""Which files the command reads, and where it writes each result."""

import os
import stat
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from editnts.model.errors import FileError
from editnts.model.files import content_suffix
from editnts.model.options import Format

STDIN = Path("-")

FORMATS: dict[str, Format] = {
    ".txt": "text",
    ".text": "text",
    ".md": "markdown",
    ".markdown": "markdown",
    ".html": "html",
    ".htm": "html",
}


def format_of(path: Path) -> Format:
    return FORMATS.get(content_suffix(path), "text")


def find_files(paths: Sequence[Path]) -> list[Path]:
    """The named files, and the documents below the named folders, each once."""
    files: dict[str, Path] = {}
    for path in paths:
        found = list(_walk(path)) if path != STDIN and path.is_dir() else [path]
        if not found:
            raise FileError(f"{path}: holds no {', '.join(FORMATS)} file")
        for file in found:
            files.setdefault(_absolute(file), file)
    return list(files.values())


def _walk(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith("."):
            continue
        if path.is_dir():
            # A link to a folder can lead in a circle.
            yield from () if path.is_symlink() else _walk(path)
        elif path.suffix.lower() in FORMATS and path.is_file():
            yield path


def plan_outputs(paths: Sequence[Path], files: Sequence[Path], output: str, suffix: str = "") -> dict[Path, Path]:
    """Where each file's result goes. In a folder it keeps its place below what the named paths have in common."""
    if len(paths) == 1 and not paths[0].is_dir() and not (output.endswith(("/", os.sep)) or Path(output).is_dir()):
        return {files[0]: Path(output)}
    if STDIN in files:
        raise FileError(f"{output}: standard input has no name to go by in a folder; give it alone, with a file")
    if Path(output).exists() and not Path(output).is_dir():
        raise FileError(f"{output}: is a file, and several inputs need a folder")
    root = os.path.commonpath([_absolute(path if path.is_dir() else path.parent) for path in paths])
    sources: dict[Path, Path] = {}
    for file in files:
        # Results are never packed, so their names must not say that they are.
        unpacked = file.with_suffix("") if file.suffix.lower() in (".gz", ".xz") else file
        target = Path(output, os.path.relpath(_absolute(unpacked), root) + suffix)
        if sources.setdefault(target, file) != file:
            raise FileError(f"{target}: both {sources[target]} and {file} would be written here")
    return {file: target for target, file in sources.items()}


def refuse_overwriting(inputs: Iterable[Path], outputs: Iterable[Path]) -> None:
    """Compares the files and not their names, so that links and redirected standard input are caught too."""
    read = {_identity(0 if path == STDIN else path) for path in inputs} - {None}
    for output in outputs:
        if _identity(output.resolve()) in read:
            raise FileError(f"{output}: is also an input, and inputs are never overwritten; write somewhere else")


def write_file(path: Path, data: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    except OSError as error:
        raise FileError(f"{path}: cannot be written ({error.strerror})") from None


def _absolute(path: Path) -> str:
    """Links are not followed, so a linked file keeps its place in the tree."""
    return os.path.normpath(path.absolute())


def _identity(file: Path | int) -> tuple[int, int] | None:
    try:
        status = os.fstat(file) if isinstance(file, int) else file.stat()
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
