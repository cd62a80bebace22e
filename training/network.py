"""EditNTS in torch: encoder, programmer and interpreter (the paper's section 3.1), and a critic of changes."""

from typing import Any

import torch
from torch import Tensor, nn

from editnts.model.inputs import CRITIC_FEATURES, CRITIC_VIEWS, Arrays
from editnts.model.parts import Parts
from editnts.model.program import Op
from editnts.model.runtime import TOP_WORDS, Scores
from editnts.training.encoders import Batch, BiLSTMEncoder, Encoder, TransformerEncoder, run_lstm


class Critic(nn.Module):
    """For each candidate: the log-odds that it is right, and how much a language model would like it."""

    def __init__(self, width: int, size: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.context = nn.Linear((CRITIC_VIEWS + 1) * width, size)
        self.record = nn.Linear(CRITIC_FEATURES, size)
        self.verdict = nn.Linear(size, 2)
        self.prior = nn.Linear(CRITIC_FEATURES, 2)
        nn.init.zeros_(self.prior.weight)[0].data[0] = 2  # it starts from the record's own odds

    def forward(self, states: Tensor, batch: Batch) -> Tensor:
        views = self.norm(batch["views"] @ states).unflatten(1, (-1, CRITIC_VIEWS))  # [rows, candidates, views, width]
        x = torch.cat([views.flatten(2), views[:, :, 0] * views[:, :, 1]], -1)
        hidden = nn.functional.gelu(self.context(x) + self.record(batch["features"]))
        scores: Tensor = self.verdict(hidden) + self.prior(batch["features"])
        return scores  # [rows, candidates, 2]


class EditNTS(nn.Module):
    def __init__(self, parts: Parts, dropout: float = 0.0) -> None:
        super().__init__()
        settings, words = parts.manifest.network, len(parts.vocabulary)
        hidden, embedding = settings.hidden_size, settings.embedding_size
        self.encoder: Encoder = (
            TransformerEncoder(parts.manifest.transformer, dropout)
            if parts.manifest.transformer
            else BiLSTMEncoder(settings, words, len(parts.tags), dropout)
        )
        self.critic = Critic(self.encoder.width, settings.critic_size) if settings.critic_size else None
        self.project = nn.Linear(self.encoder.width, hidden)
        self.query = nn.Linear(hidden, hidden) if settings.attention else None
        self.embedding = nn.Embedding(words, embedding)
        self.interpreter = nn.LSTM(embedding, hidden) if settings.interpreter else None
        self.programmer = nn.LSTM((1 + settings.attention + settings.interpreter) * hidden + embedding, hidden)
        self.output = nn.Linear(hidden, hidden)
        self.op = nn.Linear(hidden, len(Op))
        self.word = nn.Linear(hidden, words)

    def encode(self, batch: Batch) -> tuple[Tensor, Tensor | None]:
        """The memory, [h_k; c_k] for every word k, and the critic's scores."""
        states = self.encoder(batch)
        h = self.project(states.flatten(0, 1)[batch["words"]])  # [rows, words, hidden]
        if self.query:
            # Equation 5. Its query is the word under the pointer, so every c_t is known before the loop starts.
            alpha = torch.softmax(self.query(h) @ h.transpose(1, 2) * h.shape[-1] ** -0.5 + batch["word_mask"], -1)
            h = torch.cat([h, alpha @ h], -1)
        return h.flatten(0, 1), self.critic(states, batch) if self.critic else None

    def step(self, memory: Tensor, state: Tensor, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """Scores runs of steps: log P(op) at each, log P(word) at those that ADD, and the state after each run."""
        edit_h, edit_c, int_h, int_c = (
            state[batch["parents"]].transpose(0, 1).contiguous().chunk(4)
        )  # [1, runs, hidden]
        heard = [memory[batch["pointers"]]]
        if self.interpreter:
            y, wrote = self.embedding(batch["written"]), batch["wrote"]
            read, (new_h, new_c) = run_lstm(self.interpreter, y, batch["written_counts"], (int_h, int_c))  # equation 6
            heard.append(torch.cat([int_h.transpose(0, 1), read], 1).flatten(0, 1)[batch["read"]])
            int_h, int_c = wrote * new_h + (1 - wrote) * int_h, wrote * new_c + (1 - wrote) * int_c
        x = torch.cat([*heard, self.embedding(batch["edits"])], -1)
        h_edit, edit_state = run_lstm(self.programmer, x, batch["step_counts"], (edit_h, edit_c))  # equation 4
        hidden = torch.tanh(self.output(h_edit))  # equation 3, as P(op) P(word | ADD)
        state = torch.cat([*edit_state, int_h, int_c])
        words = self.word(hidden.flatten(0, 1)[batch["asked"]])
        return self.op(hidden).float().log_softmax(-1), words.float().log_softmax(-1), state.transpose(0, 1)

    def tensors(self, arrays: Arrays) -> Batch:
        return {name: torch.from_numpy(array).to(self.op.weight.device) for name, array in arrays.items()}

    def first_state(self) -> Tensor:
        return self.op.weight.new_zeros(1, 4, self.output.in_features)


class TorchRuntime:
    """The search's step interface, filled by the network itself: for validation, and to check an export against."""

    def __init__(self, network: EditNTS) -> None:
        self._network = network
        self.device = network.op.weight.device.type

    @torch.inference_mode()
    def encode(self, inputs: Arrays) -> tuple[Any, Any]:
        memory, critic = self._network.encode(self._network.tensors(inputs))
        return memory, None if critic is None else critic[..., 0].cpu().numpy()

    @torch.inference_mode()
    def step(self, memory: Any, state: Any, inputs: Arrays) -> tuple[Scores, Any]:
        batch = self._network.tensors(inputs)
        ops, words, state = self._network.step(memory, self._network.first_state() if state is None else state, batch)
        found = ops, words.gather(1, batch["added"]), *words.topk(TOP_WORDS)
        return Scores(*(tensor.cpu().numpy() for tensor in found)), state
