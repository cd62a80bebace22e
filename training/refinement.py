"""CombiNMT's corpus refinement (Cooper and Shardlow, 2020, section 3.3).

The paper's abstract keeps the pairs whose cosine is at or below the cut. Its section 5 reads the other way, but its
sections 3.3 and 7 agree with the abstract, and so does this.
"""

import csv
import io
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from editnts.model.errors import InputError
from editnts.model.options import Device
from editnts.training.cleaning import unescape
from editnts.training.corpus import Pair
from editnts.training.metrics import essence
from editnts.training.refinement_cache import Cache, Step

PAPER_NLI = "FacebookAI/roberta-large-mnli"
SMALL_NLI = "cross-encoder/nli-deberta-v3-xsmall"
SMALL_VECTORS = "sentence-transformers/paraphrase-MiniLM-L3-v2"
PAPER_CUT = 0.995
CACHE_FILE = "refine-cache.sqlite"
PAIRS_PER_SAVE = 256

Reason = Literal["empty", "identical", "too_long", "contradiction", "too_similar"]
Progress = Callable[[Step, int, int], None]
"""Takes a step, the pairs that it has scored so far, and all that it has to score. Cached pairs are in neither."""


@dataclass(frozen=True)
class Refinement:
    """Both lists are in the corpus's order."""

    kept: list[Pair]
    dropped: list[tuple[Pair, Reason]]

    @property
    def counts(self) -> dict[str, int]:
        reasons = Counter(reason for _, reason in self.dropped)
        steps = {reason: reasons[reason] for reason in get_args(Reason)}
        return {"pairs": len(self.kept) + len(self.dropped), **steps, "kept": len(self.kept)}


def refine(
    pairs: Sequence[Pair],
    cache: Path,
    cut: float = PAPER_CUT,
    nli: str = PAPER_NLI,
    vectors: str | None = None,
    device: Device = "auto",
    progress: Progress | None = None,
) -> Refinement:
    """Sentence vectors come from the NLI model unless `vectors` names another. Only uncached pairs load a model."""
    if not 0 < cut <= 1:
        raise InputError("must be above 0 and at most 1", "cut")
    # The models have never seen the Penn Treebank's `-LRB-`, but the user gets the pairs back as they were.
    texts = [Pair(unescape(source), unescape(target)) for source, target in pairs]
    reasons = {text: _plain_fault(text) for text in texts}
    steps: list[tuple[Step, str, float, Reason]] = [("nli", nli, 0, "contradiction")]
    if cut < 1:
        steps.append(("vectors", vectors or nli, cut, "too_similar"))
    with closing(Cache(cache)) as saved:
        for place, (step, model, most, fault) in enumerate(steps):
            left = [text for text, reason in reasons.items() if reason is None]
            scores = saved.read(step, model, left)
            if missing := [text for text in left if text not in scores]:
                from editnts.training.refinement_models import SCORERS, check_name

                # A mistyped name must not wait for hours of the step before it.
                for _, later, _, _ in steps[place + 1 :]:
                    check_name(later)
                report = progress or (lambda *_: None)
                scorer = SCORERS[step](model, device)
                missing.sort(
                    key=lambda text: len(text.source) + len(text.target)
                )  # so that batches need little padding
                for done in range(0, len(missing), PAIRS_PER_SAVE):
                    report(step, done, len(missing))
                    chunk = missing[done : done + PAIRS_PER_SAVE]
                    new = dict(zip(chunk, scorer.score(chunk), strict=True))
                    saved.write(step, model, new)
                    scores.update(new)
                report(step, len(missing), len(missing))
                del scorer
            for text, score in scores.items():
                reasons[text] = "too_long" if score is None else fault if score > most else None
    verdicts = [(pair, reasons[text]) for pair, text in zip(pairs, texts, strict=True)]
    return Refinement(
        kept=[pair for pair, reason in verdicts if reason is None],
        dropped=[(pair, reason) for pair, reason in verdicts if reason is not None],
    )


def _plain_fault(pair: Pair) -> Reason | None:
    if not all(pair):
        return "empty"
    return "identical" if essence(pair.source) == essence(pair.target) else None


def as_tsv(header: Sequence[str], rows: Iterable[Sequence[str]]) -> bytes:
    """Quoted as in CSV, so that `read_pairs` gives back a sentence that is all in quotation marks unharmed."""
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows([header, *rows])
    return text.getvalue().encode()
