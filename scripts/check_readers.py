"""Fuzzes the document readers through the shipped model, and the corpus readers. Exits with 1 if a check fails."""

import argparse
import random
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from local_service import Report
from markdown_it import MarkdownIt

from editnts import EditNTSError, Simplifier
from editnts.training.corpus import read_pairs

WORDS = ["Utilize", "prior to", "an additional", "hereby", "in order to", "the form", ", and we", "; however,", "Dr."]
SPACES = [" ", " ", " ", " ", "", "\n", "\r\n", "\r", "\n\n", "\t", "\n  "]
MARKS = """* ** _ ` ``` [ ] ]( ) ![ # - 1. > | |-| --- \\ $ ~~ [^1] <b> </b> <p> </p> <a href=" "> <!-- -->
    <![ <script> <br> &amp; &# &nbsp; {x} %s “ ” ' . , { }
    "source": "target": \ufeff \ufffc \x00 \u2028 \u0301 😀 İ""".split(" ")
CORPORA = {
    "pairs.tsv": "We utilize it.\tWe use it.\n",
    "pairs.csv": '"Well, we utilize it.",We use it.\r\n',
    "pairs.jsonl": '{"source": "We utilize it.", "target": "We use it."}\n',
    "pairs.txt": "We {utilize|use} it.\n",
}
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def noise(generator: random.Random) -> str:
    def piece() -> str:
        return generator.choice(generator.choice([WORDS, MARKS])) + generator.choice(SPACES)

    return "".join(piece() for _ in range(generator.randint(1, 25)))


def tree(markdown: str) -> list[str]:
    tokens = (child for token in MARKDOWN.parse(markdown) for child in token.children or [token])
    return [token.type for token in tokens if token.type != "text"]


def document(simplifier: Simplifier, text: str, kind: str) -> str:
    result = simplifier.simplify(text, format=kind, level="strong")
    if "".join(edit.text for edit in result.edits if edit.op != "ADD") != text:
        return "BROKEN: the trace does not replay"
    if any(result.text.count(mark) != text.count(mark) for mark in "\r\n<>`*"):
        return "BROKEN: a line break or markup is lost"
    if kind == "markdown" and tree(result.text) != tree(text):
        return "BROKEN: another tree"
    return "unchanged" if result.text == text else "changed"


def corpus(path: Path, text: str, generator: random.Random) -> str:
    """A sound file, with a little of the noise spliced in."""
    sound, at = CORPORA[path.name] * 3, generator.randrange(60)
    data = bytearray((sound[:at] + text[: generator.randint(1, 8)] + sound[at + generator.randrange(3) :]).encode())
    if generator.random() < 0.1:
        data[generator.randrange(len(data))] = generator.randrange(256)
    path.write_bytes(data)
    read_pairs(path)
    return "read"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inputs", type=int, default=1500, help="for each reader")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    report, simplifier, generator = Report(), Simplifier(), random.Random(arguments.seed)

    def fuzz(name: str, read: Callable[[str, str], str]) -> None:
        outcomes: Counter[str] = Counter()
        for text in (noise(generator) for _ in range(arguments.inputs)):
            try:
                outcome = read(text, name)
            except EditNTSError:
                outcome = "refused"
            except Exception as error:
                outcome = f"BROKEN: {error!r}"
            outcomes[outcome] += 1
            if outcome.startswith("BROKEN") and outcomes[outcome] <= 3:
                print(name, outcome, ascii(text))
        report.check(not any(outcome.startswith("BROKEN") for outcome in outcomes), f"{name}: {dict(outcomes)}")

    for kind in "text", "lines", "markdown", "html":
        fuzz(kind, lambda text, kind: document(simplifier, text, kind))
    with tempfile.TemporaryDirectory() as folder:
        for name in CORPORA:
            fuzz(name, lambda text, name: corpus(Path(folder, name), text, generator))
    report.exit()


if __name__ == "__main__":
    main()
