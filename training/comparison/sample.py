"""Draws the pairs that every system of a comparison trains on."""

import random
from collections.abc import Iterable
from itertools import islice

from editnts.training.cleaning import LeakFilter, clean
from editnts.training.corpus import Pair
from editnts.training.metrics import essence

MAX_WORDS = 80


def draw(pairs: Iterable[Pair], size: int, held_out: LeakFilter, seed: int = 0) -> list[Pair]:
    """Up to `size` clean, distinct pairs with no held-out sentence, whatever order they came in.

    Pairs with identical sides stay, since the systems differ in just that: NTS learns from them, EditNTS drops them
    itself, and CombiNMT's refinement drops them.
    """
    cleaned, _ = clean(pairs, MAX_WORDS, keep_identical=True)
    # Corpora that overlap hold the same pair in several tokenisations.
    distinct = list({(essence(pair.source), essence(pair.target)): pair for pair in sorted(cleaned)}.values())
    random.Random(seed).shuffle(distinct)
    return list(islice((pair for pair in distinct if not any(map(held_out.leaks, pair))), size))
