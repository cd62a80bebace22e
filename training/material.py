"""Gathers what a recipe names, sentence by sentence: cleaned, free of leaks, and split into training and validation."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from editnts.model.errors import FileError
from editnts.training.cleaning import LeakFilter, clean, unescape
from editnts.training.corpus import read_pairs
from editnts.training.marks import Mark, digest, read_judged, read_marks, read_prose
from editnts.training.recipe import Places, Recipe


class Target(NamedTuple):
    text: str
    trusted: bool = False
    unjudged_share: float = 1


@dataclass
class Item:
    sentence: str
    targets: list[Target] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    valid: bool = False
    taught: bool = True
    """Whether the network trains on it. If not, it still counts in the table and the neighbours."""

    def lot(self, purpose: str) -> float:
        """A number from 0 to 1 that the sentence alone fixes, so that it stays on its side of a split in every run."""
        return int(digest(purpose + self.sentence), 16) / 16**12


def gather(recipe: Recipe, places: Places) -> tuple[list[Item], Counter[str]]:
    """The items, and a count of what was left out for each reason."""
    data = recipe.data
    items: dict[str, Item] = {}
    dropped: Counter[str] = Counter()

    def item(sentence: str) -> Item:
        return items.setdefault(sentence, Item(sentence))

    for corpus in recipe.corpus:
        target = places.path(corpus.target) if corpus.target else None
        for path in places.files(corpus.path):
            pairs, reasons = clean(read_pairs(path, target, corpus.format), data.max_words, data.keep_identical)
            dropped += reasons
            for pair in pairs:
                targets = item(pair.source).targets
                if all(pair.target != known.text for known in targets):
                    targets.append(Target(pair.target, corpus.trusted, corpus.unjudged_share))
    for path in places.files(*data.judged):
        for sentence, marks in read_judged(path):
            item(sentence).marks += marks

    for sentence in read_prose(places.files(*data.valid_prose)):
        item(sentence).valid = True
    known = {digest(sentence): sentence for sentence in [*items, *read_prose(places.files(*data.prose))]}

    def labelled(patterns: list[str]) -> Iterator[tuple[Item, list[Mark]]]:
        for path in places.files(*patterns):
            for key, marks in read_marks(path).items():
                if key in known:
                    yield item(known[key]), marks
                else:
                    dropped["labels for an unknown sentence"] += 1

    for found, marks in labelled(data.edits):
        found.targets.append(Target(_edited(found.sentence, marks)))
    for found, marks in labelled(data.verdicts + data.teacher):
        found.marks += marks
    for found, marks in labelled(data.valid_verdicts):
        found.marks, found.valid = found.marks + marks, True

    leaks = LeakFilter(map(places.path, data.held_out)).leaks if data.held_out else lambda _: False
    focus = {found.sentence for found, _ in labelled(data.focus)}
    kept = []
    for found in items.values():
        if not found.valid and any(map(leaks, [found.sentence, *(target.text for target in found.targets)])):
            dropped["held out"] += 1
            continue
        found.valid |= not found.marks and found.lot("valid") < data.valid_share
        found.taught = found.sentence in focus or found.lot(f"rehearsal {recipe.training.seed}") < data.rehearsal
        kept.append(found)
    if all(found.valid for found in kept):
        reasons_given = ", ".join(f"{count} {reason}" for reason, count in dropped.items()) or "no corpus has any rows"
        raise FileError(f"recipe {recipe.name}: nothing is left to train on ({reasons_given})")
    return kept, dropped


def _edited(sentence: str, marks: list[Mark]) -> str:
    for mark in sorted(marks, reverse=True):
        sentence = sentence[: mark.start] + mark.new + sentence[mark.end :]
    return unescape(sentence)
