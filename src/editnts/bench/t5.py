"""A peer: t5-small in int8 on CTranslate2, made to write as many tokens as our output has.

It is not trained to simplify, which makes no difference to its speed. It gets no task prefix and takes no step for its
end token, so a real one would be a little slower.
"""

import os
import tempfile
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from tokenizers import Tokenizer

from editnts.bench.timing import BenchError, Group, Unavailable

MODEL = "google-t5/t5-small"
TITLE = "t5-small, int8, CTranslate2"
PACKAGES = ("ctranslate2", "torch", "transformers")
_TOKENIZER = "tokenizer.json"


class Settings(NamedTuple):
    back_end: str
    inter_threads: int
    intra_threads: int
    batch_size: int


@dataclass(frozen=True)
class Translate:
    """Text in, text out. Given more sentences than a batch holds, CTranslate2 sorts them by length."""

    folder: Path
    device: str
    settings: Settings
    texts: Sequence[str]
    lengths: Sequence[int]

    def __call__(self, group: Group) -> list[str]:
        tokenizer, lengths = _tokenizer(self.folder), [self.lengths[place] for place in group]
        translator = _translator(self.folder, self.device, self.settings.inter_threads, self.settings.intra_threads)
        results = translator.translate_batch(
            [encoding.tokens for encoding in tokenizer.encode_batch([self.texts[place] for place in group])],
            max_batch_size=self.settings.batch_size,
            beam_size=1,
            max_input_length=0,
            min_decoding_length=max(lengths),
            max_decoding_length=max(lengths),
            # Those two hold for the whole call. This drops each row from its batch at its own length, as an end token
            # would, so the batches stay full and no row takes a step too many.
            callback=(lambda step: step.step + 1 >= lengths[step.batch_id]) if len(set(lengths)) > 1 else None,
        )
        outputs = [result.hypotheses[0] for result in results]
        for output, length in zip(outputs, lengths, strict=True):
            if len(output) != length:
                raise BenchError(f"{TITLE} wrote {len(output)} tokens where it was to write {length}")
        return [tokenizer.decoder.decode(output) for output in outputs]


def token_counts(folder: Path, texts: Sequence[str]) -> list[int]:
    """In the peer's own tokens, and at least 1."""
    return [max(1, len(_tokenizer(folder).encode(text, add_special_tokens=False))) for text in texts]


def cached(child: Executor) -> Path:
    """The converted model's folder. The first run downloads the model, and has the child convert it."""
    root = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "editnts")
    folder = root / f"{Path(MODEL).name}-int8-ctranslate2-{version('ctranslate2')}"
    if not folder.is_dir():
        child.submit(convert, MODEL, folder).result()
    return folder


def convert(name: str, folder: Path) -> None:
    """The folder appears whole or not at all."""
    from ctranslate2.converters import TransformersConverter
    from transformers import AutoTokenizer

    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            draft = Path(scratch, "model")
            TransformersConverter(name).convert(str(draft), quantization="int8")
            tokenizer: Any = AutoTokenizer.from_pretrained(name)
            tokenizer.backend_tokenizer.save(str(draft / _TOKENIZER))
            if not folder.is_dir():  # another run may have been quicker
                draft.rename(folder)
    except OSError as error:
        raise Unavailable(f"cannot fetch and convert {name}: {' '.join(str(error).split())}") from None


@cache
def _tokenizer(folder: Path) -> Tokenizer:
    return Tokenizer.from_file(str(folder / _TOKENIZER))


@cache
def _translator(folder: Path, device: str, inter_threads: int, intra_threads: int) -> Any:
    import ctranslate2

    if device == "cuda" and not ctranslate2.get_cuda_device_count():
        raise Unavailable("this build of CTranslate2 cannot use the GPU")
    compute_type = "int8_float16" if device == "cuda" else "int8"
    return ctranslate2.Translator(
        str(folder), device, compute_type=compute_type, inter_threads=inter_threads, intra_threads=intra_threads
    )
