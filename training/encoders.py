"""The two encoders. Each maps a batch to one state a piece: [rows, pieces, width]."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from editnts.model.settings import NetworkSettings

Batch = dict[str, Tensor]


def run_lstm(
    lstm: nn.LSTM, x: Tensor, lengths: Tensor, state: tuple[Tensor, Tensor] | None = None
) -> tuple[Tensor, tuple[Tensor, Tensor]]:
    """All steps in one call. Outside training the final state is each row's own, whatever its padding."""
    if lstm.training and not lstm.bidirectional:  # padding cannot reach back, and packing makes a CPU far slower
        y, state = lstm(x.transpose(0, 1), state)
        assert state is not None
        return y.transpose(0, 1), state
    if lstm.training and x.is_cpu and state is None:
        return _both_ways(lstm, x, lengths)
    packed, state = lstm(pack_padded_sequence(x, lengths.cpu(), batch_first=True, enforce_sorted=False), state)
    assert state is not None
    return pad_packed_sequence(packed, batch_first=True, total_length=x.shape[1])[0], state


def _both_ways(lstm: nn.LSTM, x: Tensor, lengths: Tensor) -> tuple[Tensor, tuple[Tensor, Tensor]]:
    """A one-layer BiLSTM's outputs with no packing: the backward half reads each row reversed, its padding last."""
    places, rows, last = torch.arange(x.shape[1])[:, None], torch.arange(len(x)), lengths[None] - 1
    mirror = (torch.where(places <= last, last - places, places) * len(x) + rows).flatten()  # [steps × rows]

    def mirrored(steps: Tensor) -> Tensor:
        return steps.flatten(0, 1).index_select(0, mirror).view(steps.shape)

    x, zeros = x.transpose(0, 1), x.new_zeros(1, len(x), lstm.hidden_size)
    weights: list[Tensor] = [*lstm.parameters()]
    forth, back = (
        torch.lstm(read, (zeros, zeros), own, True, 1, 0.0, True, False, False)
        for read, own in ((x, weights[:4]), (mirrored(x), weights[4:]))
    )
    state = torch.cat([forth[1], back[1]]), torch.cat([forth[2], back[2]])
    return torch.cat([forth[0], mirrored(back[0])], -1).transpose(0, 1), state


class Encoder(nn.Module):
    width: int


class BiLSTMEncoder(Encoder):
    """The paper's equation 2: a BiLSTM over words and Penn tags."""

    def __init__(self, settings: NetworkSettings, words: int, tags: int, dropout: float) -> None:
        super().__init__()
        self.words = nn.Embedding(words, settings.embedding_size)
        self.tags = nn.Embedding(tags + 1, settings.tag_size) if settings.tag_size else None
        self.lstm = nn.LSTM(settings.embedding_size + settings.tag_size, settings.hidden_size, bidirectional=True)
        self.dropout = nn.Dropout(dropout)
        self.width = 2 * settings.hidden_size

    def forward(self, batch: Batch) -> Tensor:
        x = self.words(batch["ids"])
        x = self.dropout(torch.cat([x, self.tags(batch["marks"])], -1) if self.tags else x)
        states: Tensor = self.dropout(run_lstm(self.lstm, x, batch["lengths"])[0])
        return states


class TransformerEncoder(Encoder):
    """A BERT-style model over word pieces, with no tags."""

    def __init__(self, config: dict[str, Any], dropout: float) -> None:
        from transformers import BertConfig, BertModel  # slow to import, and the BiLSTM has no use for it

        super().__init__()
        settings: dict[str, Any] = config | {"hidden_dropout_prob": dropout, "attention_probs_dropout_prob": 0.0}
        self.bert = BertModel(BertConfig(**settings), add_pooling_layer=False)
        self.width = config["hidden_size"]

    def freeze(self, layers: int) -> None:
        """The embeddings never train: a word that training did not see would drift away from those that it did."""
        for module in [self.bert.embeddings, *self.bert.encoder.layer[:layers]]:
            module.requires_grad_(False)

    def forward(self, batch: Batch) -> Tensor:
        types = torch.zeros_like(batch["ids"])
        output = self.bert(
            batch["ids"], attention_mask=batch["mask"], token_type_ids=types, position_ids=batch["marks"]
        )
        states: Tensor = output.last_hidden_state
        return states
