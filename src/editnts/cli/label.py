"""`editnts label`: gathers what the critic learns from, in your own field."""

from pathlib import Path
from typing import Annotated

import typer

from editnts.cli.flags import DeviceFlag, ModelFlag
from editnts.cli.terminal import print_text

label = typer.Typer(no_args_is_help=True, help="Gather verdicts on a model's candidate changes, to train its critic.")

Sentences = Annotated[list[Path], typer.Argument(help="Files with one sentence a line.")]
Labels = Annotated[Path, typer.Option("--output", "-o", help="The label file to write.")]
Least = Annotated[float, typer.Option(min=0, max=1, help="Leave out changes with less confidence than this.")]


@label.command()
def sheets(
    sentences: Sentences,
    output: Annotated[Path, typer.Option("--output", "-o", help="A folder for the sheets.")],
    min_confidence: Least = 0.3,
    lines: Annotated[int, typer.Option(min=1, help="Lines on one sheet.")] = 250,
    model: ModelFlag = None,
    device: DeviceFlag = "auto",
) -> None:
    """Write sheets of the model's candidate changes, for a person or a model to judge."""
    from editnts.model.engine import Engine
    from editnts.training.judging import proposals, write_sheets
    from editnts.training.marks import read_prose

    count = write_sheets(proposals(Engine(model, device), read_prose(sentences), min_confidence), output, lines)
    print_text(f"{count} changes to judge in {output}; instructions.md says how.")


@label.command()
def collect(
    folder: Annotated[Path, typer.Argument(help="The sheets' folder, with the answers.")], output: Labels
) -> None:
    """Read the answers back as a file for a recipe's `verdicts`."""
    from editnts.training.judging import read_verdicts
    from editnts.training.marks import write_marks

    verdicts = read_verdicts(folder)
    write_marks(output, verdicts)
    labels = [mark.label for marks in verdicts.values() for mark in marks]
    print_text(f"{len(labels)} verdicts, {labels.count(True)} of them right, in {output}")


@label.command()
def teach(
    sentences: Sentences,
    output: Labels,
    teacher: Annotated[
        str, typer.Option(metavar="NAME_OR_FOLDER", help="A causal language model.")
    ] = "openai-community/gpt2",
    min_confidence: Least = 0.3,
    model: ModelFlag = None,
    device: DeviceFlag = "auto",
) -> None:
    """Score the candidate changes with a language model, as a file for a recipe's `teacher`."""
    from editnts.model.engine import Engine
    from editnts.model.language_model import LanguageModel
    from editnts.training.judging import proposals, teacher_marks
    from editnts.training.marks import read_prose, write_marks

    engine = Engine(model, device)
    cases = proposals(engine, read_prose(sentences), min_confidence)
    scores = teacher_marks(LanguageModel(teacher, engine.device), cases)
    write_marks(output, scores)
    print_text(f"{sum(map(len, scores.values()))} scores in {output}")
