"""`editnts bench`."""

import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from editnts.cli import flags
from editnts.cli.paths import refuse_overwriting, write_file
from editnts.cli.terminal import print_table, print_text
from editnts.model.errors import FileError

if TYPE_CHECKING:
    from editnts.bench.report import Report


def bench(
    sentences: Annotated[
        str,
        typer.Argument(help="A file of one sentence a line, or a set's prefix. At most 1000 are used, evenly spaced."),
    ],
    json: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the figures here too.")] = None,
    threads: Annotated[
        int | None, typer.Option(min=1, help="Threads for each system.", show_default="the CPU limit, up to 8")
    ] = None,
    model: flags.ModelFlag = None,
    device: flags.DeviceFlag = "auto",
) -> None:
    """Measure speed, in process and over HTTP. The bench extra adds peers, and downloads t5-small once."""
    from editnts.bench.sentences import find_sentences, read_texts

    path = find_sentences(sentences)
    texts = read_texts(path)
    refuse_overwriting([path], [json] if json else [])
    if json and json.is_dir():
        raise FileError(f"{json}: is a folder; name a file for --json")

    from editnts.bench.run import run

    handler = signal.signal(signal.SIGTERM, signal.default_int_handler)  # or the server would outlive a kill
    try:
        report = run(texts, model, device, threads, lambda stage: print(f"{stage} ...", file=sys.stderr))
    finally:
        signal.signal(signal.SIGTERM, handler)
    _print_report(report)
    if json:
        write_file(json, report.model_dump_json(indent=1).encode() + b"\n")


def _print_report(report: "Report") -> None:
    from editnts.bench.report import tables

    print_text(f"{report.model}, {report.sentences} sentences, device {report.device}, threads {report.threads}")
    print_text(f"{report.cpu}, cores {report.cores}\n")
    for table in tables(report):
        print_table(table)
        print_text("")
    print_text(
        "Times are for one sentence a call. Sentences/s is for all of them in one call, or over HTTP one a request."
    )
    for row in report.systems.values():
        for use, settings in row.settings.items():
            chosen = ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in settings.items())
            print_text(f"{row.title}, {use.replace('_', ' ')}: {chosen}")
    for note in report.notes:
        print_text(note)
