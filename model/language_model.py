"""How much a causal language model likes a change: the critic's teacher, and the optional second check of `--critic`.

This is the one part of `model` that needs torch, and it imports it only when asked for.
"""

from collections.abc import Sequence

from editnts.model.change import Change, Kind
from editnts.model.errors import BundleError
from editnts.model.reading import Reading

WORDS_BEFORE, WORDS_AFTER = 10, 6
"""A change barely moves the probability of words further off than this."""
MAX_LOSS = {Kind.SPLIT: 9.0}
MAX_OTHER_LOSS = 3.0
"""In nats. A full stop and a new subject cost something even where they are right."""
_BATCH = 32


class LanguageModel:
    def __init__(self, name: str, device: str = "cpu") -> None:
        try:
            import torch
            from transformers import AutoModelForCausalLM, AutoTokenizer
        except ImportError:
            raise BundleError("a critic needs the `train` extra: pip install '.[train]' in the checkout") from None
        try:
            self._tokenizer = AutoTokenizer.from_pretrained(name)
            model: torch.nn.Module = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
        except (OSError, ValueError) as error:
            raise BundleError(f"{name}: cannot load this language model: {error}") from None
        self._device = device if torch.cuda.is_available() else "cpu"
        self._model = model.to(self._device).eval()

    def approved(self, reading: Reading, changes: Sequence[Change]) -> list[Change]:
        gains = self.gains([(reading, change) for change in changes])
        return [c for c, gain in zip(changes, gains, strict=True) if gain >= -MAX_LOSS.get(c.kind, MAX_OTHER_LOSS)]

    def gains(self, cases: Sequence[tuple[Reading, Change]]) -> list[float]:
        """For each change, the log-probability of the text round it with the change, less that without."""
        pairs = [_windows(*case) for case in cases]
        texts = sorted({text for pair in pairs for text in pair}, key=lambda text: (len(text), text))
        scores: dict[str, float] = {}
        for first in range(0, len(texts), _BATCH):
            batch = texts[first : first + _BATCH]
            scores.update(zip(batch, self._log_probabilities(batch), strict=True))
        return [scores[new] - scores[old] for old, new in pairs]

    def _log_probabilities(self, texts: list[str]) -> list[float]:
        import torch

        start = self._tokenizer.eos_token_id
        rows = [
            torch.tensor([start, *ids[:256]]) for ids in self._tokenizer(texts, add_special_tokens=False)["input_ids"]
        ]
        ids = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=-1).to(self._device)
        with torch.inference_mode():  # padding is on the right, where a causal model cannot see it
            logits = self._model(ids[:, :-1].clamp(min=0), use_cache=False).logits
            losses = torch.nn.functional.cross_entropy(
                logits.flatten(0, 1), ids[:, 1:].flatten(), ignore_index=-1, reduction="none"
            )
        return (-losses.view(len(texts), -1).sum(1)).tolist()


def _windows(reading: Reading, change: Change) -> tuple[str, str]:
    tokens, text = reading.tokens, reading.text
    before = text[tokens[max(0, change.at - WORDS_BEFORE)].start : change.start]
    after = text[change.end : tokens[min(len(tokens), change.span.stop + WORDS_AFTER) - 1].end]
    old, new = (
        " ".join((before + middle + after).split()) for middle in (text[change.start : change.end], change.text)
    )
    return old, new
