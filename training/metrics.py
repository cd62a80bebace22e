"""Scores for simplified sentences. SARI is that of Xu et al. (2016), summed over the corpus as EASSE does it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from sacrebleu.metrics.bleu import BLEU
from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

from editnts.model.errors import InputError
from editnts.model.readability import Counts, count, fkgl

MAX_ORDER = 4

NGrams = Counter[tuple[str, ...]]

_tokenise = Tokenizer13a()
# Published outputs are often lower-cased and tokenised, so a stop with a space before it ends a sentence too.
_SENTENCE_END = re.compile(r"""(?:(?<=\s)[.!?]["'”’)]*(?=\s+[^\s.])|[.!?]["'”’)]*(?=\s+["“‘(]?[A-Z]))""")
_ABBREVIATION = re.compile(r"(?:^|[\s(.])(?:[a-z]|mrs?|ms|dr|prof|st|mt|jr|sr|vs|al|gen|lt|col|rev) ?$", re.IGNORECASE)


@dataclass(frozen=True)
class Scores:
    """SARI, its three F1 scores, BLEU and both shares run from 0 to 100."""

    sentences: int
    sari: float
    add: float
    keep: float
    delete: float
    bleu: float
    fkgl: float | None
    unchanged: float
    split: float


@dataclass
class _Tally:
    """The n-grams of one order that the outputs, the references, and both, treat with one operation."""

    output: int = 0
    reference: int = 0
    both: int = 0

    def update(self, output: NGrams, reference: NGrams) -> None:
        self.output += output.total()
        self.reference += reference.total()
        self.both += (output & reference).total()

    def f1(self) -> float:
        return 200 * self.both / (self.output + self.reference) if self.both else 0.0


def score(sources: Sequence[str], outputs: Sequence[str], references: Sequence[Sequence[str]]) -> Scores:
    """`references` holds one list per reference file, as in sacrebleu: `references[r][n]` goes with `sources[n]`."""
    if not sources:
        raise InputError("there is no sentence to score", "sources")
    if len(outputs) != len(sources):
        raise InputError(f"expected {len(sources)} outputs, and found {len(outputs)}", "outputs")
    if not references or any(isinstance(stream, str) or len(stream) != len(sources) for stream in references):
        raise InputError(f"expected one or more lists of {len(sources)} sentences each", "references")
    add, keep, delete = _sari_parts(sources, outputs, references)
    pieces = [split_sentences(output) for output in outputs]
    return Scores(
        sentences=len(sources),
        sari=(add + keep + delete) / 3,
        add=add,
        keep=keep,
        delete=delete,
        bleu=BLEU(lowercase=True, force=True).corpus_score(outputs, references).score,
        fkgl=fkgl(sum((count(piece) for output in pieces for piece in output), Counts())),
        unchanged=100 * fmean(essence(old) == essence(new) for old, new in zip(sources, outputs, strict=True)),
        split=100 * fmean(len(new) > len(split_sentences(old)) for old, new in zip(sources, pieces, strict=True)),
    )


def essence(sentence: str) -> str:
    """The sentence less what systems alter without meaning to: letter case and spacing."""
    return "".join(sentence.casefold().split())


def split_sentences(line: str) -> list[str]:
    """A fixed rule and not a bundle's splitter, so that scores do not depend on which bundle is installed."""
    ends = [
        match.end()
        for match in _SENTENCE_END.finditer(line)
        if not _ABBREVIATION.search(line, max(0, match.start() - 6), match.start())
    ]
    pieces = (line[start:end].strip() for start, end in zip([0, *ends], [*ends, len(line)], strict=True))
    return [piece for piece in pieces if any(map(str.isalnum, piece))]


def _sari_parts(sources: Sequence[str], outputs: Sequence[str], references: Sequence[Sequence[str]]) -> list[float]:
    """The F1 of add, of keep and of delete, each averaged over the n-gram orders."""
    adds, keeps, deletes = ([_Tally() for _ in range(MAX_ORDER)] for _ in range(3))
    for lines in zip(sources, outputs, *references, strict=True):
        source, output, *targets = (_tokenise(line.lower()).split() for line in lines)
        for order, (add, keep, delete) in enumerate(zip(adds, keeps, deletes, strict=True), 1):
            # The references are pooled, so the source and the output count once for each of them.
            old = _ngrams([source] * len(targets), order)
            new = _ngrams([output] * len(targets), order)
            wanted = _ngrams(targets, order)
            add.update(Counter(new.keys() - old.keys()), Counter(wanted.keys() - old.keys()))
            keep.update(old & new, old & wanted)
            delete.update(old - new, old - wanted)
    return [fmean(tally.f1() for tally in tallies) for tallies in (adds, keeps, deletes)]


def _ngrams(sentences: Sequence[Sequence[str]], order: int) -> NGrams:
    return Counter(
        ngram for tokens in sentences for ngram in zip(*(tokens[shift:] for shift in range(order)), strict=False)
    )
