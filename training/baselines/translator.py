"""NTS's network: stacked LSTMs with global attention and input feeding (Luong et al. 2015), and its beam search."""

import math
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence

from editnts.model.inputs import END, HIDDEN, START, UNKNOWN, Vocabulary, padded
from editnts.model.program import Op, expert
from editnts.model.tokens import Words
from editnts.training.baselines.baseline import WordPair, as_text, by_length
from editnts.training.encoders import run_lstm
from editnts.training.recipe import NTSSettings

MAX_GROWTH, MAX_EXTRA_WORDS = 1.5, 5
"""A hypothesis ends at the latest when it is this many times as long as its source, and this many words more."""
UNALIGNED = -1


def alignment(pair: WordPair) -> list[int]:
    """For each target word, and for the end, the place of the source word that it repeats."""
    places, pointer = [], 0
    for op, _ in expert(*pair):
        if op is not Op.DELETE:
            places.append(pointer if op is Op.KEEP else UNALIGNED)
        pointer += op is not Op.ADD
    return [*places, UNALIGNED]


class Memory(NamedTuple):
    states: Tensor  # [sentences, words, hidden]
    keys: Tensor  # [sentences, hidden, words]
    mask: Tensor  # [sentences, 1, words]


State = list[Tensor]
"""Each layer's h and c, and last the attentional state that is fed back. All are [rows, hidden]."""


class Translator(nn.Module):
    def __init__(self, settings: NTSSettings, source: Vocabulary, target: Vocabulary, dropout: float = 0.0) -> None:
        super().__init__()
        self.source, self.target = source, target
        embedding, hidden, layers = settings.embedding_size, settings.hidden_size, settings.layers
        self.source_words = nn.Embedding(len(source), embedding)
        self.target_words = nn.Embedding(len(target), embedding)
        self.encoder = nn.LSTM(embedding, hidden, layers, dropout=dropout if layers > 1 else 0)
        self.decoder = nn.ModuleList(nn.LSTMCell(hidden if n else embedding + hidden, hidden) for n in range(layers))
        self.score = nn.Linear(hidden, hidden, bias=False)
        self.combine = nn.Linear(2 * hidden, hidden, bias=False)
        self.word = nn.Linear(hidden, len(target))
        self.dropout = nn.Dropout(dropout)
        if settings.init_range:
            for weight in self.parameters():
                nn.init.uniform_(weight, -settings.init_range, settings.init_range)

    def encode(self, sources: Sequence[Words]) -> tuple[Memory, State]:
        ids = self._ids([[self.source[word] for word in words] for words in sources])
        lengths = ids.new_tensor([len(words) for words in sources])
        states, (h, c) = run_lstm(self.encoder, self.source_words(ids), lengths)
        states = states.contiguous()
        mask = HIDDEN * (torch.arange(ids.shape[1], device=ids.device) >= lengths[:, None, None])
        first = [part for layer in zip(h, c, strict=True) for part in layer]
        return Memory(states, self.score(states).transpose(1, 2), mask), [*first, torch.zeros_like(h[0])]

    def step(self, memory: Memory, state: State, embedded: Tensor) -> tuple[State, Tensor]:
        """The next state, and the attention's scores: [sentences, rows a sentence, words]."""
        x = torch.cat([embedded, state[-1]], -1)  # input feeding
        new: State = []
        for n, cell in enumerate(self.decoder):
            x, c = cell(self.dropout(x) if n else x, (state[2 * n], state[2 * n + 1]))
            new += x, c
        scores = torch.baddbmm(memory.mask, x.view(len(memory.keys), -1, x.shape[-1]), memory.keys)
        context = torch.bmm(scores.softmax(-1), memory.states).flatten(0, 1)
        return [*new, self.dropout(torch.tanh(self.combine(torch.cat([context, x], -1))))], scores

    def losses(
        self, batch: Sequence[WordPair], aligned: Mapping[WordPair, list[int]] | None = None
    ) -> dict[str, Tensor]:
        """One for each target word and each end; and one for the attention at each word that is `aligned`."""
        batch = sorted(batch, key=lambda pair: -len(pair.target))  # so that a row that ends can leave the batch
        memory, state = self.encode([pair.source for pair in batch])
        ids = self._ids([[START, *(self.target[word] for word in pair.target), END] for pair in batch])
        packed = partial(pack_padded_sequence, lengths=[len(pair.target) + 1 for pair in batch], batch_first=True)
        read, outputs, attention = packed(ids[:, :-1]), [], []
        for embedded in self.target_words(read.data).split(read.batch_sizes.tolist()):
            if (rows := len(embedded)) < len(state[0]):
                memory, state = Memory(*(part[:rows] for part in memory)), [part[:rows] for part in state]
            state, scores = self.step(memory, state, embedded)
            outputs.append(state[-1])
            attention.append(scores)
        loss = partial(functional.cross_entropy, reduction="none")
        found = {"words": loss(self.word(torch.cat(outputs)), packed(ids[:, 1:]).data)}
        if aligned:
            places = packed(self._ids([aligned[pair] for pair in batch])).data
            found["alignment"] = loss(torch.cat(attention)[places != UNALIGNED, 0], places[places != UNALIGNED])
        return found

    def hypotheses(self, sentences: Sequence[str], beam_size: int) -> list[list[str]]:
        """For each rank in the beam, likeliest first, one output a sentence."""
        ranks = [list(sentences) for _ in range(beam_size)]
        for places, sources in by_length(sentences):
            for place, found in zip(places, self.search(sources, beam_size), strict=True):
                for rank, outputs in enumerate(ranks):
                    outputs[place] = as_text(sentences[place], found[min(rank, len(found) - 1)])
        return ranks

    @torch.inference_mode()
    def search(self, sources: Sequence[Words], size: int) -> list[list[Words]]:
        """Each sentence's hypotheses by log-probability. One that has ended keeps its place until it is beaten."""
        memory, state = self.encode(sources)
        state = [part.repeat_interleave(size, 0) for part in state]
        device, width = state[0].device, len(self.target)
        live = torch.arange(len(sources), device=device)
        limits = live.new_tensor([int(MAX_GROWTH * len(words)) + MAX_EXTRA_WORDS for words in sources])
        scores = torch.full((len(sources), size), -math.inf, device=device)
        scores[:, 0] = 0
        words = live.new_full((len(sources) * size,), START)
        trail = live.new_zeros(len(words), 0, 2)  # [rows, steps, the word and the source place most attended to]
        found: list[list[Words]] = [[] for _ in sources]
        while len(live):
            state, attention = self.step(memory, state, self.target_words(words))
            logs = self.word(state[-1]).log_softmax(-1)
            logs[:, : END if trail.shape[1] else END + 1] = -math.inf  # the reserved ids, and an empty output
            logs[(words == END) | (limits[live] <= trail.shape[1]).repeat_interleave(size), END + 1 :] = -math.inf
            logs[words == END, END] = 0
            scores, best = (scores.view(-1, 1) + logs).view(len(live), -1).topk(size)
            parents = (best // width + size * torch.arange(len(live), device=device)[:, None]).flatten()
            words = (best % width).masked_fill(scores.isinf(), END).flatten()
            taken = torch.stack([words, attention.argmax(-1).flatten()[parents]], -1)
            trail = torch.cat([trail[parents], taken[:, None]], 1)
            done = (words == END).view(-1, size).all(1)
            if done.any():
                for row in done.nonzero()[:, 0].tolist():
                    reached = trail[row * size : (row + 1) * size][scores[row].isfinite()].tolist()
                    place = int(live[row])
                    found[place] = [self._words(sources[place], steps) for steps in reached]
                rows = (~done).repeat_interleave(size)
                live, scores, memory = live[~done], scores[~done], Memory(*(part[~done] for part in memory))
                words, trail, parents = words[rows], trail[rows], parents[rows]
            state = [part[parents] for part in state]
        return found

    def _words(self, source: Words, steps: list[list[int]]) -> Words:
        """An unknown word gives way to the source word that had the most attention."""
        return tuple(source[at] if word == UNKNOWN else self.target.words[word] for word, at in steps if word != END)

    def _ids(self, rows: list[list[int]]) -> Tensor:
        return torch.from_numpy(padded(rows)).to(self.word.weight.device)
