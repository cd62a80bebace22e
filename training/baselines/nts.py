"""NTS and NTS-w2v (Nisioi et al. 2017), as Cooper and Shardlow (2020, section 2.1) describe them."""

from collections.abc import Iterator, Sequence
from operator import itemgetter
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from editnts.model.errors import FileError
from editnts.model.tokens import Words
from editnts.training.baselines.baseline import Baseline, WordPair, commonest
from editnts.training.baselines.translator import Translator, alignment
from editnts.training.recipe import NTSSettings, Places, Recipe

MISSING_DEVIATION = 0.9
"""Of the Gaussian from which a word with no vector draws one."""
TUNED_RANKS = 4


class NTS(Baseline):
    name = "nts"
    network: Translator
    settings: NTSSettings

    def __init__(self, recipe: Recipe, places: Places, settings: NTSSettings) -> None:
        if settings.pretrained_size and not recipe.data.vectors:
            raise FileError(f"recipe {recipe.name}: needs {settings.pretrained_size}-dimensional --vectors")
        if recipe.data.vectors and not settings.pretrained_size:
            raise FileError(f"recipe {recipe.name}: takes no word vectors; leave them out, or train nts-w2v")
        super().__init__(recipe, places)
        sides = [pair.source for pair in self.train], [pair.target for pair in self.train]
        source, target = self.vocabularies = [commonest(side, settings.vocabulary_size) for side in sides]
        self.settings, self.network = settings, Translator(settings, source, target, recipe.training.dropout)
        self._aligned = {pair: alignment(pair) for pair in self.train} if settings.alignment_weight else None
        if recipe.data.vectors:
            tables = self._joined_vectors(places.path(recipe.data.vectors), sides)
            self.network.source_words.weight.data, self.network.target_words.weight.data = tables

    def losses(self, batch: Sequence[WordPair]) -> dict[str, Tensor]:
        return self.network.losses(batch, self._aligned if self.network.training else None)

    def scales(self, epoch_steps: int) -> dict[str, float]:
        scale = 1 / self.recipe.training.batch_size  # by sentence, as OpenNMT's rate of 1 presumes
        return {"words": scale, "alignment": scale * self.settings.alignment_weight}

    def identity(self) -> Iterator[object]:
        yield self.settings.alignment_weight
        yield from super().identity()

    def simplify(self, sentences: Sequence[str]) -> list[str]:
        return self.network.hypotheses(sentences, self.settings.beam_size)[0]

    def tune(self) -> dict[str, Any]:
        """The choice of hypothesis: the beam size and the rank that score best by SARI, and by BLEU."""
        if not self.valid_set:
            return {}
        tried = []
        for size in self.settings.tuning_beams:
            ranks = self.network.hypotheses(self.valid_set.sources, size)[:TUNED_RANKS]
            for rank, scores in enumerate(map(self.valid_set.score, ranks), 1):
                tried.append({"beam_size": size, "rank": rank, "sari": scores.sari, "bleu": scores.bleu})
        return {"hypotheses": {name: max(tried, key=itemgetter(name)) for name in ("sari", "bleu")}}

    def _joined_vectors(self, path: Path, sides: Sequence[Sequence[Words]]) -> list[Tensor]:
        """For each side, the pretrained vectors and beside them word2vec's of that side's own sentences."""
        from editnts.training.vectors import read_vectors, train_vectors  # gensim is slow to import

        cut, width = self.settings.pretrained_size, self.settings.embedding_size
        pretrained = read_vectors(path, {word for known in self.vocabularies for word in known.words}, cut)
        tables = []
        for vocabulary, sentences in zip(self.vocabularies, sides, strict=True):
            local = train_vectors(sentences, width - cut, self.recipe.training.seed)
            tables.append(table := MISSING_DEVIATION * torch.randn(len(vocabulary), width))
            for row, word in zip(table, vocabulary.words, strict=True):
                for part, vectors in (row[:cut], pretrained), (row[cut:], local):
                    if word in vectors:
                        part.copy_(torch.tensor(vectors[word]))
        return tables
