"""The two judgements that refinement asks of a pretrained model. Neither ever cuts a text short."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from logging import ERROR
from typing import Any

import torch
from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification, AutoTokenizer
from transformers.utils import logging

from editnts.model.errors import BundleError, DeviceError
from editnts.model.options import Device
from editnts.training.corpus import Pair
from editnts.training.refinement_cache import Step

TOKENS_PER_BATCH = {"cpu": 2048, "cuda": 16384}


@contextmanager
def _loading(name: str) -> Iterator[None]:
    """Keeps the library from listing the weights of a head that is left out on purpose."""
    verbosity = logging.get_verbosity()
    logging.set_verbosity(ERROR)
    try:
        yield
    except Exception as error:  # the hub, safetensors and tokenizers each raise types of their own
        raise BundleError(f"{name}: cannot load this model: {error}") from None
    finally:
        logging.set_verbosity(verbosity)


def check_name(name: str) -> Any:
    """The model's config, which is quick to fetch."""
    with _loading(name):
        return AutoConfig.from_pretrained(name, trust_remote_code=False)


def _near_distances(span: int, attention: Any, arguments: Any, named: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """DeBERTa scores each token against all 512 of its distances. Only those in the batch count, so skip the rest."""
    if named.get("relative_pos") is None or named.get("rel_embeddings") is None:
        return arguments, named
    near = attention.pos_ebd_size = min(span, int(named["relative_pos"].abs().max()) + 1)
    return arguments, {**named, "rel_embeddings": named["rel_embeddings"][span - near : span + near]}


class _Network:
    """A model and its tokenizer, run in batches of rows of like length."""

    def __init__(self, kind: Any, name: str, device: Device) -> None:
        if device == "cuda" and not torch.cuda.is_available():
            raise DeviceError("cuda needs an NVIDIA GPU and a CUDA build of torch; use cpu or auto")
        self._name = name
        self._device = "cuda" if device != "cpu" and torch.cuda.is_available() else "cpu"
        with _loading(name):
            self._tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            model, report = kind.from_pretrained(
                name, dtype=torch.float32, trust_remote_code=False, output_loading_info=True
            )
        # The library fills in missing weights at random. Mean pooling does without the pooler's.
        if missing := sorted(key for key in report["missing_keys"] if not key.startswith("pooler.")):
            raise BundleError(f"{name}: lacks weights that refinement needs, such as {missing[0]}")
        if self._tokenizer.pad_token is None or len(self._tokenizer) <= len(self._tokenizer.all_special_tokens):
            raise BundleError(f"{name}: lacks a tokenizer that can pad; use an encoder such as BERT or RoBERTa")
        self._model = model.to(self._device).eval()
        for module in model.modules():
            if hasattr(module, "pos_ebd_size"):
                module.register_forward_pre_hook(partial(_near_distances, module.pos_ebd_size), with_kwargs=True)
        stated = self._tokenizer.model_max_length
        positions = getattr(model.config, "max_position_embeddings", stated)
        self._max_tokens = stated if stated <= positions else positions - 2  # RoBERTa sets two positions aside

    def run(self, read: Callable[[Any, torch.Tensor], torch.Tensor], *texts: list[str]) -> list[torch.Tensor | None]:
        """What `read` takes from the model's output and mask for each row, or None for a row that is too long."""
        encoded = self._tokenizer(*texts, truncation=False, split_special_tokens=True, verbose=False)
        lengths = [len(ids) for ids in encoded["input_ids"]]
        rows = sorted(
            (row for row, length in enumerate(lengths) if length <= self._max_tokens), key=lengths.__getitem__
        )
        results: list[torch.Tensor | None] = [None] * len(lengths)
        while rows:
            size = max(1, TOKENS_PER_BATCH[self._device] // lengths[rows[-1]])
            rows, batch = rows[:-size], rows[-size:]
            columns = {key: [values[row] for row in batch] for key, values in encoded.items()}
            inputs = self._tokenizer.pad(columns, return_tensors="pt", verbose=False).to(self._device)
            with torch.inference_mode():
                values = read(self._model(**inputs), inputs["attention_mask"]).cpu()
            if not values.isfinite().all():
                raise BundleError(f"{self._name}: gives scores that are not numbers")
            for row, value in zip(batch, values, strict=True):
                results[row] = value
        return results


class Contradiction:
    def __init__(self, name: str, device: Device) -> None:
        labels = check_name(name).id2label
        places = [place for place, label in labels.items() if label.lower().startswith("contradict")]
        if len(places) != 1 or len(labels) < 2:
            named = ", ".join(list(labels.values())[:5])
            raise BundleError(f"{name}: an NLI model needs a label `contradiction` in its config, and this has {named}")
        self._label = places[0]
        self._others = [place for place in labels if place != self._label]
        self._network = _Network(AutoModelForSequenceClassification, name, device)

    def score(self, pairs: Sequence[Pair]) -> list[float | None]:
        """The log-odds of contradiction against the likeliest other label. The source is the premise."""
        rows = self._network.run(self._margin, [pair.source for pair in pairs], [pair.target for pair in pairs])
        return [None if row is None else row.item() for row in rows]

    def _margin(self, output: Any, mask: torch.Tensor) -> torch.Tensor:
        logits: torch.Tensor = output.logits  # [rows, labels]
        return logits[:, self._label] - logits[:, self._others].amax(1)


class Similarity:
    def __init__(self, name: str, device: Device) -> None:
        self._network = _Network(AutoModel, name, device)

    def score(self, pairs: Sequence[Pair]) -> list[float | None]:
        """The cosine of the two sides' vectors. A vector is the mean of the last layer over one side, read alone."""
        vectors = self._network.run(self._mean, [side for pair in pairs for side in pair])
        return [
            None if source is None or target is None else torch.cosine_similarity(source, target, dim=0).item()
            for source, target in zip(vectors[::2], vectors[1::2], strict=True)
        ]

    @staticmethod
    def _mean(output: Any, mask: torch.Tensor) -> torch.Tensor:
        states: torch.Tensor = output.last_hidden_state  # [rows, tokens, size]
        return (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)


SCORERS: dict[Step, type[Contradiction | Similarity]] = {"nli": Contradiction, "vectors": Similarity}
