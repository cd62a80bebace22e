"""`editnts refine`."""

import json
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from editnts.cli.flags import DeviceFlag
from editnts.cli.paths import refuse_overwriting, write_file
from editnts.cli.terminal import print_table
from editnts.model.errors import FileError


def refine(
    corpus: Annotated[Path, typer.Argument(help="Pairs in any format that training reads.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="TSV", help="Where the kept pairs go.")],
    target: Annotated[Path | None, typer.Argument(help="The plain side, if the corpus is two parallel files.")] = None,
    cut: Annotated[float, typer.Option(help="Keep pairs whose cosine is at most this. 1 skips the step.")] = 0.995,
    nli: Annotated[
        str, typer.Option(metavar="NAME_OR_FOLDER", help="A small one is cross-encoder/nli-deberta-v3-xsmall.")
    ] = "FacebookAI/roberta-large-mnli",
    vectors: Annotated[
        str | None,
        typer.Option(metavar="NAME_OR_FOLDER", help="The model for sentence vectors.", show_default="the NLI model"),
    ] = None,
    dropped: Annotated[
        Path | None, typer.Option(metavar="TSV", help="Also write the dropped pairs, each with its reason.")
    ] = None,
    cache: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Keeps the scores.", show_default="refine-cache.sqlite beside the output"),
    ] = None,
    format: Annotated[
        Literal["tsv", "jsonl", "parallel", "inline"] | None,
        typer.Option(help="The corpus's format.", show_default="by its name"),
    ] = None,
    device: DeviceFlag = "auto",
    as_json: Annotated[bool, typer.Option("--json", help="Print the counts as JSON.")] = False,
) -> None:
    """Drop identical, contradicting and nearly identical pairs, as CombiNMT does. Run it again to resume."""
    from rich.console import Console
    from rich.progress import Progress

    from editnts.training import refinement
    from editnts.training.corpus import Pair, read_pairs

    cache = cache or output.parent / refinement.CACHE_FILE
    _check_outputs([corpus, *filter(None, [target])], [output, *filter(None, [dropped])], cache)
    pairs = read_pairs(corpus, target, format)
    with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task("reading the cache", total=None)

        def show(step: str, done: int, total: int) -> None:
            (bar.update if done else bar.reset)(task, description=step, completed=done, total=total)

        result = refinement.refine(pairs, cache, cut, nli, vectors, device, show)
    write_file(output, refinement.as_tsv(Pair._fields, result.kept))
    if dropped:
        write_file(
            dropped, refinement.as_tsv([*Pair._fields, "reason"], ([*pair, why] for pair, why in result.dropped))
        )
    if as_json:
        print(json.dumps(result.counts))
    else:
        print_table([[name, str(count), f"{count / len(pairs):.1%}"] for name, count in result.counts.items()])


def _check_outputs(inputs: list[Path], tables: list[Path], cache: Path) -> None:
    """Before the work, which can take hours."""
    outputs = [*tables, cache]
    refuse_overwriting(inputs, outputs)
    for path in tables:
        if path.suffix.lower() != ".tsv" or path.is_dir():
            raise FileError(f"{path}: the result is a TSV file, so give a file name that ends in .tsv")
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise FileError("--output, --dropped and --cache must be different files")
