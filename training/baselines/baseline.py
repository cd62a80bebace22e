"""What the baselines share: pairs in words, a file in the run's folder, and the way from words back to text."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from editnts.model.errors import FileError
from editnts.model.inputs import RESERVED, Vocabulary
from editnts.model.program import Op, expert
from editnts.model.settings import Section
from editnts.model.tokens import Words, fold, needs_space, tokenize, words_of
from editnts.training.checkpoint import BASELINE, write_versioned
from editnts.training.material import gather
from editnts.training.recipe import Places, Recipe
from editnts.training.system import System

MAX_BATCH_SENTENCES = 32


class WordPair(NamedTuple):
    source: Words
    target: Words

    @property
    def size(self) -> int:
        return len(self.source)


class Baseline(System[WordPair]):
    """It gets the very pairs that EditNTS would, in the same lower-cased tokens."""

    name: str
    """Its section in a recipe."""
    settings: Section
    vocabularies: list[Vocabulary]

    def __init__(self, recipe: Recipe, places: Places) -> None:
        items, dropped = gather(recipe, places)
        super().__init__(recipe, places, [item for item in items if item.valid])
        self.train, self.valid = [], []
        for item in items:
            targets = (target.text for target in item.targets if item.lot("share") < target.unjudged_share)
            pairs = [WordPair(words_of(item.sentence), words_of(target)) for target in targets]
            (self.valid if item.valid else self.train).extend(pairs)
        if not self.train:
            raise FileError(f"recipe {recipe.name}: a baseline learns from pairs, and there is none")
        self.counts = {"pairs": len(self.train), "validation_examples": len(self.valid), "dropped": dict(dropped)}

    def identity(self) -> Iterator[object]:
        yield from (vocabulary.words for vocabulary in self.vocabularies)
        yield from self.train

    def write(self, folder: Path, record: dict[str, Any]) -> None:
        words = [vocabulary.words for vocabulary in self.vocabularies]
        write_versioned(
            folder / BASELINE, {"system": self.name, "settings": self.settings.model_dump(), "vocabularies": words}
        )


def commonest(sentences: Iterable[Words], size: int) -> Vocabulary:
    counts = Counter(word for words in sentences for word in words)
    return Vocabulary([*RESERVED, *(word for word, _ in counts.most_common(size))])


def by_length(sentences: Sequence[str]) -> Iterator[tuple[list[int], list[Words]]]:
    """Batches of the sentences that have any word: their places, and their words."""
    words = [words_of(sentence) for sentence in sentences]
    order = sorted((place for place, found in enumerate(words) if found), key=lambda place: len(words[place]))
    for first in range(0, len(order), MAX_BATCH_SENTENCES):
        places = order[first : first + MAX_BATCH_SENTENCES]
        yield places, [words[place] for place in places]


def as_text(source: str, output: Sequence[str]) -> str:
    """What the output shares with the source keeps its spelling and spacing, as in EditNTS's outputs.

    Else the scores would count a quote or an apostrophe that was only spaced anew as a change.
    """
    tokens = tokenize(source)
    spellings = {fold(token.text): token.text for token in tokens[1:]}
    text, previous, pointer, adjacent = "", "", 0, False
    for op, word in expert([fold(token.text) for token in tokens], output):
        if op is not Op.DELETE:
            new = tokens[pointer].text if op is Op.KEEP else spellings.get(word, word)
            if op is Op.KEEP and adjacent:
                text += source[tokens[pointer - 1].end : tokens[pointer].start] + new
            else:
                opens = previous in ("", ".", "!", "?") and source[:1].isupper()
                text += " " * bool(previous and needs_space(previous, new)) + (
                    new[0].upper() + new[1:] if opens else new
                )
            previous = new
        pointer, adjacent = pointer + (op is not Op.ADD), op is Op.KEEP
    return text
