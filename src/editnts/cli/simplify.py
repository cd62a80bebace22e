"""`editnts simplify`."""

import json
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import typer

from editnts.cli import flags
from editnts.cli.findings import FINDINGS_STATUS, findings
from editnts.cli.loading import quick_start
from editnts.cli.paths import STDIN, find_files, format_of, plan_outputs, refuse_overwriting, write_file
from editnts.cli.terminal import ERROR_STATUS, ProgressBar, print_bytes, print_diff, print_error, print_text
from editnts.model.errors import FileError, InputError
from editnts.model.files import BOM, decode, read_bytes
from editnts.model.glossary import read_glossary
from editnts.model.options import MAX_ALTERNATIVES, Format, parse_options
from editnts.model.result import Result

_WORDING = "Wording"
_OUTPUT = "Output"


@dataclass(frozen=True)
class _Document:
    path: Path
    bom: str
    text: str


def simplify(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="PATH", help="Files and folders. With none, or with -, standard input."),
    ] = None,
    format: Annotated[
        Format | None, typer.Option(help="lines is one sentence a line.", show_default="by extension, or text")
    ] = None,
    protect: Annotated[
        list[str] | None,
        typer.Option(metavar="TERM", help="A word or phrase to leave alone. Repeatable.", rich_help_panel=_WORDING),
    ] = None,
    glossary: Annotated[
        Path | None,
        typer.Option(
            envvar="EDITNTS_GLOSSARY", metavar="CSV", help="House style: term, replacement.", rich_help_panel=_WORDING
        ),
    ] = None,
    level: flags.LevelFlag = "standard",
    add: flags.AddFlag = 1.0,
    keep: flags.KeepFlag = 1.0,
    delete: flags.DeleteFlag = 1.0,
    beam_size: flags.BeamSizeFlag = None,
    output: Annotated[
        str | None,
        typer.Option(
            "--output", "-o", metavar="FILE_OR_FOLDER", help="Write here. Never an input.", rich_help_panel=_OUTPUT
        ),
    ] = None,
    check: Annotated[
        bool,
        typer.Option(
            "--check", help="List suggestions as file:line:column. Exit with 1 if any.", rich_help_panel=_OUTPUT
        ),
    ] = False,
    as_json: Annotated[
        bool, typer.Option("--json", help="The whole reply, one line a file.", rich_help_panel=_OUTPUT)
    ] = False,
    alternatives: Annotated[
        int,
        typer.Option(
            min=0, max=MAX_ALTERNATIVES, help="With --json: other wordings per sentence.", rich_help_panel=_OUTPUT
        ),
    ] = 0,
    program: Annotated[
        bool, typer.Option("--program", help="With --json: tokens and edit programs.", rich_help_panel=_OUTPUT)
    ] = False,
    offsets: Annotated[
        Literal["codepoint", "utf16"], typer.Option(help="With --json: the unit of offsets.", rich_help_panel=_OUTPUT)
    ] = "codepoint",
    model: flags.ModelFlag = None,
    device: flags.DeviceFlag = "auto",
    critic: flags.CriticFlag = None,
) -> None:
    """Simplify text, Markdown and HTML. A terminal gets a diff, and a pipe gets the plain text."""
    others = {
        "--output": output not in (None, "-"),
        "--json": as_json,
        "--alternatives": alternatives,
        "--program": program,
        "--offsets": offsets != "codepoint",
    }
    if check and (given := [flag for flag, value in others.items() if value]):
        raise InputError(f"--check only lists suggestions, so it cannot go with {' or '.join(given)}")
    if (alternatives or program) and not as_json:
        raise InputError("--alternatives and --program show only in JSON; add --json")
    options = parse_options(
        {
            "level": level,
            "weights": {"add": add, "keep": keep, "delete": delete},
            "beam_size": beam_size,
            "protect": protect or [],
            "glossary": read_glossary(glossary) if glossary else {},
            "alternatives": alternatives,
            "program": program,
            "offsets": offsets,
        }
    )
    paths = paths or [STDIN]
    files = find_files(paths)
    targets = {} if output in (None, "-") else plan_outputs(paths, files, str(output), ".json" if as_json else "")
    refuse_overwriting([*files, glossary] if glossary else files, targets.values())
    documents = _read_documents(files)
    if not documents:
        raise typer.Exit(ERROR_STATUS)

    with quick_start():
        from editnts.model.engine import Engine

        engine = Engine(model, device, critic=critic)
    bar = ProgressBar(sum(len(document.text) for document in documents))
    done = status = 0
    for document in documents:
        file_options = options.model_copy(update={"format": format or format_of(document.path)})
        try:
            with bar.showing(_name(document.path)) as advance:
                (result,) = engine.simplify([document.text], file_options, advance)
        except InputError as error:
            print_error(f"{_name(document.path)}: {error}")
            continue
        if targets:
            write_file(targets[document.path], _as_bytes(document, result, as_json))
        elif not check:
            with _until_the_reader_leaves(0):
                _print(document, result, as_json, titled=len(files) > 1)
        elif lines := list(findings(_name(document.path, "<stdin>"), document.text, result.edits)):
            status = FINDINGS_STATUS
            with _until_the_reader_leaves(status):
                print_text("\n".join(lines))
        done += 1
    raise typer.Exit(ERROR_STATUS if done < len(files) else status)


def _name(path: Path, stdin: str = "standard input") -> str:
    return stdin if path == STDIN else str(path)


def _read_documents(files: Sequence[Path]) -> list[_Document]:
    """Names each file that cannot be read before the slow work starts, and goes on with the others."""
    documents = []
    for path in files:
        if path == STDIN and sys.stdin.isatty():
            print(f"Type or paste text, then press {'Ctrl-Z' if os.name == 'nt' else 'Ctrl-D'}.", file=sys.stderr)
        try:
            text = decode(sys.stdin.buffer.read() if path == STDIN else read_bytes(path), _name(path))
        except FileError as error:
            print_error(str(error))
        else:
            documents.append(_Document(path, BOM if text.startswith(BOM) else "", text.removeprefix(BOM)))
    return documents


def _as_bytes(document: _Document, result: Result, as_json: bool) -> bytes:
    if as_json:
        # ASCII only: then no character can end the line early or act on a terminal.
        return json.dumps({"file": str(document.path), **result.model_dump(mode="json")}).encode() + b"\n"
    return (document.bom + result.text).encode()


def _print(document: _Document, result: Result, as_json: bool, titled: bool) -> None:
    if as_json or not sys.stdout.isatty():
        print_bytes(_as_bytes(document, result, as_json))
        return
    if titled:
        print_text(f"==> {_name(document.path)} <==")
    print_diff(result.edits)


@contextmanager
def _until_the_reader_leaves(status: int) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        # `head` has read enough. Python flushes stdout once more as it exits, and that must not fail.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise typer.Exit(status) from None
