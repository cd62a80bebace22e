"""Seq-Label (Dong et al. 2019, section 4.2): a BiLSTM that labels each word, heedless of its other labels.

The labels are those of Alva-Manchego et al. (2017), KEEP, DELETE and REPLACE, taken from the expert's programs. Their
replacements came from a lexical simplifier. Here a second output chooses the word.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from editnts.model.inputs import RESERVED, Vocabulary, padded
from editnts.model.program import DELETE, KEEP, Op, Step, expert, swaps_in
from editnts.model.settings import NetworkSettings
from editnts.model.tokens import Words
from editnts.training.baselines.baseline import Baseline, WordPair, as_text, by_length, commonest
from editnts.training.encoders import BiLSTMEncoder
from editnts.training.objective import op_weights
from editnts.training.recipe import Places, Recipe, SeqLabelSettings
from editnts.training.system import load_vectors

REPLACE = Op.ADD
_LABELS = 3


def labels_of(pair: WordPair) -> list[Step]:
    """One a source word. A swap's words replace one another in order, so any surplus of new words is lost."""
    labels = [KEEP] * len(pair.source)
    for start, end, new in swaps_in(expert(*pair)):
        labels[start:end] = [*(Step(REPLACE, word) for word in new), *[DELETE] * (end - start)][: end - start]
    return labels


class Labeller(nn.Module):
    def __init__(self, settings: SeqLabelSettings, vocabulary: Vocabulary, dropout: float = 0.0) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        sizes = NetworkSettings(**settings.model_dump(), tag_size=0)
        self.encoder = BiLSTMEncoder(sizes, len(vocabulary), 0, dropout)
        self.output = nn.Linear(self.encoder.width, settings.hidden_size)
        self.label = nn.Linear(settings.hidden_size, _LABELS)
        self.word = nn.Linear(settings.hidden_size, len(vocabulary))

    def forward(self, sources: Sequence[Words]) -> Tensor:
        """One state for each word of each sentence in turn: [words, hidden]."""
        device = self.label.weight.device
        ids = torch.from_numpy(padded([[self.vocabulary[word] for word in words] for words in sources]))
        lengths = torch.tensor([len(words) for words in sources])
        states = self.encoder({"ids": ids.to(device), "lengths": lengths})
        return torch.tanh(self.output(states[(torch.arange(ids.shape[1]) < lengths[:, None]).to(device)]))

    @torch.inference_mode()
    def simplify(self, sentences: Sequence[str]) -> list[str]:
        outputs = list(sentences)
        for places, sources in by_length(sentences):
            hidden = self(sources)
            scores = self.label(hidden).log_softmax(-1)
            best, new = self.word(hidden).log_softmax(-1)[:, len(RESERVED) :].max(-1)
            scores[:, REPLACE] += best  # as in EditNTS, each word competes with KEEP and DELETE on its own
            chosen = zip(scores.argmax(-1).tolist(), (new + len(RESERVED)).tolist(), strict=True)
            for place, words in zip(places, sources, strict=True):
                kept = [
                    self.vocabulary.words[index] if label == REPLACE else word
                    for word, (label, index) in zip(words, chosen, strict=False)
                    if label != Op.DELETE
                ]
                outputs[place] = as_text(sentences[place], kept)
        return outputs


class SeqLabel(Baseline):
    name = "seq_label"
    network: Labeller

    def __init__(self, recipe: Recipe, places: Places, settings: SeqLabelSettings) -> None:
        super().__init__(recipe, places)
        vocabulary = commonest((side for pair in self.train for side in pair), settings.vocabulary_size)
        self.settings, self.vocabularies = settings, [vocabulary]
        self.network = Labeller(settings, vocabulary, recipe.training.dropout)
        if recipe.data.vectors:
            load_vectors(places.path(recipe.data.vectors), vocabulary, [self.network.encoder.words])
        self._labels = {pair: labels_of(pair) for pair in [*self.train, *self.valid]}
        self._weights = op_weights((label.op for pair in self.train for label in self._labels[pair]), recipe.training)

    def losses(self, batch: Sequence[WordPair]) -> dict[str, Tensor]:
        hidden = self.network([pair.source for pair in batch])
        labels = [label for pair in batch for label in self._labels[pair]]
        truth = torch.tensor([int(label.op) for label in labels], device=hidden.device)
        replaced = (truth == REPLACE).nonzero()[:, 0]
        new = truth.new_tensor([self.network.vocabulary[label.word] for label in labels if label.op is REPLACE])
        loss = functional.cross_entropy(self.network.label(hidden), truth, reduction="none")
        words = functional.cross_entropy(self.network.word(hidden[replaced]), new, reduction="none")
        return {"labels": loss.index_add(0, replaced, words) * self._weights.to(loss.device)[truth]}

    def scales(self, epoch_steps: int) -> dict[str, float]:
        return {"labels": epoch_steps / sum(pair.size for pair in self.train)}

    def simplify(self, sentences: Sequence[str]) -> list[str]:
        return self.network.simplify(sentences)
