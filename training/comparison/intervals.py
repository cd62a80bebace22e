"""How far a difference in SARI could be the luck of the test sentences: a paired bootstrap (Koehn, 2004)."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from editnts.training.evaluation import EvaluationSet
from editnts.training.metrics import MAX_ORDER, _ngrams, _tokenise

RESAMPLES = 1000

Tallies = NDArray[np.float64]  # [sentences, orders × operations, 2]: the n-grams that match, and those of both sides


def tallies(test: EvaluationSet, outputs: Sequence[str]) -> Tallies:
    """Corpus SARI is no mean of sentence scores, so what is resampled is each sentence's counts."""
    counts = []
    for lines in zip(test.sources, outputs, *test.references, strict=True):
        source, output, *targets = (_tokenise(line.lower()).split() for line in lines)
        for order in range(1, MAX_ORDER + 1):
            old, new = (_ngrams([tokens] * len(targets), order) for tokens in (source, output))
            wanted = _ngrams(targets, order)
            added = Counter(new.keys() - old.keys()), Counter(wanted.keys() - old.keys())
            for ours, theirs in added, (old & new, old & wanted), (old - new, old - wanted):
                counts.append([(ours & theirs).total(), ours.total() + theirs.total()])
    return np.array(counts, dtype=np.float64).reshape(len(outputs), -1, 2)


def sari(counts: Tallies) -> float:
    both, total = counts.sum(0).T
    return float((200 * both / total.clip(min=1)).mean())


def difference(first: Tallies, second: Tallies) -> tuple[float, float]:
    """The 95% interval of the first's SARI less the second's. Each resample is the same sentences for both."""
    generator = np.random.default_rng(0)
    draws = (generator.integers(len(first), size=len(first)) for _ in range(RESAMPLES))
    low, high = np.percentile([sari(first[drawn]) - sari(second[drawn]) for drawn in draws], [2.5, 97.5])
    return float(low), float(high)
