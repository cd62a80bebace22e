"""What the command shows: diffs, tables, progress and errors. A user's text is never read as markup or escapes."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from editnts.model.result import Edit

ERROR_STATUS = 2
MIN_CHARACTERS_FOR_PROGRESS = 2000

# Controls, the marks that reorder text, and the surrogates that stand for a file name's undecodable bytes.
_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_COLOURS = {"DELETE": ("\x1b[9;31m", "\x1b[0m"), "ADD": ("\x1b[4;32m", "\x1b[0m")}
_BRACKETS = {"DELETE": ("[-", "-]"), "ADD": ("{+", "+}")}


def printable(text: str) -> str:
    """The text with everything that a terminal would obey spelt out, as in `\\x1b`."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def print_error(message: str) -> None:
    print("editnts:", " ".join(printable(message).split("\n")), file=sys.stderr)


def print_bytes(data: bytes) -> None:
    """Goes round the text layer, which would change line endings and the encoding on Windows."""
    sys.stdout.flush()
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def print_text(text: str) -> None:
    print_bytes(printable(text).encode() + b"\n")


def print_table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for first, *others in rows:
        cells = (cell.rjust(width) for cell, width in zip(others, widths[1:], strict=True))
        print_text("  ".join([first.ljust(widths[0]), *cells]))


def print_diff(edits: Iterable[Edit]) -> None:
    """Deletions are struck out in red, and additions underlined in green. Without colour they get git's brackets."""
    from rich.console import Console

    plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb" or Console().legacy_windows
    marks = _BRACKETS if plain else _COLOURS
    text = "".join(printable(edit.text).join(marks.get(edit.op, ("", ""))) for edit in edits)
    print_bytes((text if text.endswith("\n") else text + "\n").encode())


class ProgressBar:
    """Characters done, on stderr. It shows only on a terminal, and only for work that takes a while."""

    def __init__(self, total: int) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

        self._shown = sys.stderr.isatty() and total >= MIN_CHARACTERS_FOR_PROGRESS
        self._bar = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TaskProgressColumn(),
            TimeRemainingColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        self._task = self._bar.add_task("", total=total)

    @contextmanager
    def showing(self, name: str) -> Iterator[Callable[[int], None] | None]:
        """Yields what counts further characters. The bar is wiped at the end, so results can be printed."""
        if not self._shown:
            yield None
            return
        self._bar.update(self._task, description=printable(name))
        with self._bar:
            yield lambda characters: self._bar.advance(self._task, characters)
