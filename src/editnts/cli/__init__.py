"""The `editnts` command. Each subcommand imports what it needs when it runs, so that start-up stays quick."""

import sys
import traceback
from collections.abc import Sequence
from typing import Annotated

import typer

from editnts.cli.bench import bench
from editnts.cli.compare import compare
from editnts.cli.evaluate import evaluate
from editnts.cli.label import label
from editnts.cli.rate import rate
from editnts.cli.refine import refine
from editnts.cli.serve import serve
from editnts.cli.simplify import simplify
from editnts.cli.terminal import ERROR_STATUS, print_error
from editnts.cli.train import export, train
from editnts.cli.vectors import vectors
from editnts.model.errors import EditNTSError

TRAIN_EXTRA = {"filelock", "gensim", "onnx", "safetensors", "torch", "transformers", "wordfreq"}

# Typer's own tracebacks can print local variables, and those hold the user's text.
app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(simplify)
app.command()(serve)
app.command()(evaluate)
app.command()(bench)
app.command()(train)
app.command()(export)
app.command()(refine)
app.command()(vectors)
app.command()(compare)
app.add_typer(label, name="label")
app.add_typer(rate, name="rate")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"editnts {version('editnts')}")
        raise typer.Exit


@app.callback()
def _editnts(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version and exit.")
    ] = False,
) -> None:
    """Turn hard English into plain English, and see every edit."""


def main(arguments: Sequence[str] | None = None) -> None:
    """Exits with 0, with 1 for findings under --check, or with 2 for an error."""
    try:
        app(args=arguments, prog_name="editnts")
    except EditNTSError as error:
        print_error(str(error))
    except OSError as error:
        print_error(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except Exception as error:
        package = (error.name or "").partition(".")[0] if isinstance(error, ModuleNotFoundError) else ""
        if package in TRAIN_EXTRA:
            install = 'in the editnts checkout, run: pip install ".[train]"'
            print_error(f"this needs {package}, from the train extra; {install}")
        else:
            traceback.print_exc()  # left to Python, a crash would exit with 1, and pass for findings under --check
    sys.exit(ERROR_STATUS)
