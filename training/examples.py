"""Turns gathered sentences into a model's table and vocabulary, and into the examples that train it."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from editnts.model.asides import asides
from editnts.model.candidates import candidates
from editnts.model.change import Change, Kind, kind_of, make_change
from editnts.model.english import English
from editnts.model.errors import FileError
from editnts.model.inputs import MAX_PIECES, RESERVED, Row, Vocabulary
from editnts.model.neighbours import features_of
from editnts.model.parts import Parts
from editnts.model.program import STOP, Op, Step, Swap, expert, swaps_in
from editnts.model.reading import Reading
from editnts.model.runtime import TOP_WORDS
from editnts.model.spelling import respell
from editnts.model.table import Entry, Grade, Record
from editnts.model.tokens import Words, words_of
from editnts.training.marks import without_article
from editnts.training.material import Item
from editnts.training.tabulation import FOLDS, Key, Tally, is_worth_trying

MAX_TRUSTED_WORDS = 8
"""A longer difference between a pair's sides is a rewrite of that sentence, and would fit no other."""
ADD_EMPHASIS = 10
"""In choosing a vocabulary, a word that is added counts for this many that are only read."""


class Example(NamedTuple):
    words: Words
    row: Row
    program: list[Step]
    """Empty if the sentence has verdicts only."""
    kinds: list[Kind]
    verdicts: list[float]
    """For each of the row's branches: 1 right, 0 wrong, NaN unjudged."""
    scores: list[float]
    """The teacher's, or NaN."""
    neighbours: list[list[int]]

    @property
    def size(self) -> int:
        return len(self.row.ids)


@dataclass
class Lesson:
    """An item in tokens."""

    item: Item
    reading: Reading
    programs: list[list[Step]]
    verdicts: dict[Swap, bool]
    scores: dict[Swap, float]
    trusted: list[Entry]

    @property
    def fold(self) -> int:
        return int(self.item.lot("fold") * FOLDS)

    def key(self, swap: Swap) -> Key:
        return self.reading.words[swap.start : swap.end], respell(swap.new, "us")


def lesson_from(item: Item, english: English) -> Lesson:
    lesson = Lesson(item, Reading(item.sentence, english), [], {}, {}, [])
    words = lesson.reading.words
    for target in item.targets:
        lesson.programs.append([*expert(words, words_of(target.text)), STOP])
        if target.trusted:
            cased = _spellings(Reading(target.text, english))
            for swap in _table_swaps(words, lesson.programs[-1]):
                lesson.verdicts[swap] = True
                old, new = lesson.key(swap)
                lesson.trusted.append(
                    Entry(old, tuple(cased.get(word, word) for word in new), Record(grade=Grade.SAFE))
                )
    for mark in item.marks:
        if (found := mark.swap(lesson.reading)) is None:
            continue
        if isinstance(mark.label, bool):  # two judges who differ are in doubt, and in doubt a change is wrong
            lesson.verdicts[found] = mark.label and lesson.verdicts.get(found, True)
        else:
            lesson.scores[found] = mark.label
    return lesson


def _spellings(reading: Reading) -> dict[str, str]:
    """Each word's own capitals ("Medicare", "TV"), from where neither its place nor a style gives it any."""
    own = (
        i
        for i, case in enumerate(reading.cases)
        if case == "plain" and not reading.opens(i) and reading.word(i - 1) != "."
    )
    return {reading.words[i]: reading.tokens[i].text for i in own} | {"i": "I"}


def _table_swaps(words: Words, program: list[Step]) -> Iterator[Swap]:
    """The table finds a change by its old words, so a bare insertion takes the word after it along."""
    for start, end, new in swaps_in(program):
        if start == end < len(words):
            end, new = end + 1, (*new, words[end])
        if 0 < end - start <= MAX_TRUSTED_WORDS >= len(new):
            yield without_article(words, Swap(start, end, new))


def tally_of(lessons: list[Lesson], listed: Iterable[Entry]) -> Tally:
    """A pair that was set aside for validation still gives the table its changes, but no record of them."""
    tally = Tally([*listed, *(entry for lesson in lessons for entry in lesson.trusted)])
    for lesson in (lesson for lesson in lessons if not lesson.item.valid):
        words, part = lesson.reading.words, lesson.fold
        for swap, right in lesson.verdicts.items():
            tally.count_verdict(part, lesson.key(swap), right)
        for program in lesson.programs:
            tally.count_pair(part, words, map(lesson.key, _table_swaps(words, program)))
    return tally


def vocabulary_of(lessons: list[Lesson], size: int) -> Vocabulary:
    counts = Counter(word for lesson in lessons for word in lesson.reading.words)
    for lesson in lessons:
        for step in (step for program in lesson.programs for step in program if step.op is Op.ADD):
            counts[step.word] += ADD_EMPHASIS
    words = [*RESERVED, *(word for word, _ in counts.most_common(size))]
    if len(words) < TOP_WORDS:
        raise FileError(f"the pairs hold too few different words to train a network: {TOP_WORDS} are needed")
    return Vocabulary(words)


def examples_of(lesson: Lesson, parts: Parts, tally: Tally) -> Iterator[Example]:
    """One for each pair. The first carries the sentence's verdicts, so that one pass of the encoder serves both."""
    reading = lesson.reading
    judged = dict(_judged(lesson, tally)) if parts.manifest.network.critic_size else {}
    lot = lesson.item.lot("share")
    targets = zip(lesson.item.targets, lesson.programs, strict=True)
    programs = [program for target, program in targets if judged or lot < target.unjudged_share]
    if judged and lesson.trusted:  # left unjudged: `anchor` labels them, or the critic would only ever hear "right"
        others = {Swap(c.at, c.span.stop, c.entry.key[1]): c for c in candidates(reading, parts.table)}
        judged = others | judged
    for program in programs or [[]] * bool(judged):
        row = parts.reader.row(reading, list(judged.values()))
        if row.words[-1] < MAX_PIECES:
            verdicts = [float(lesson.verdicts.get(swap, math.nan)) for swap in judged]
            scores = [lesson.scores.get(swap, math.nan) for swap in judged]
            kinds = [change.kind for change in judged.values()]
            neighbours = [features_of(reading, change) for change in judged.values()]
            yield Example(reading.words, row, program, kinds, verdicts, scores, neighbours)
        judged = {}


def _judged(lesson: Lesson, tally: Tally) -> Iterator[tuple[Swap, Change]]:
    """The labelled changes of the sorts that the critic will be asked about."""
    reading = lesson.reading
    for swap in lesson.verdicts | lesson.scores:
        key = lesson.key(swap)
        if key in tally.entries:
            entry = tally.entry(key, None if lesson.item.valid else lesson.fold)
            if is_worth_trying(entry):
                yield swap, make_change(reading, swap.start, entry, kind_of(entry))
        elif not swap.new and (swap.start, Entry(*key)) in asides(reading):
            yield swap, make_change(reading, swap.start, Entry(*key), Kind.ASIDE)
