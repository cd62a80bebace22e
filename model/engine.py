"""A bundle, loaded onto a device."""

from pathlib import Path

from editnts.model.bundle import DEFAULT_BUNDLE, read_bundle
from editnts.model.editor import Editor
from editnts.model.language_model import LanguageModel
from editnts.model.layout import Layout
from editnts.model.options import CACHE_SENTENCES, Device
from editnts.model.runtime import OnnxRuntime
from editnts.model.threads import cpu_limit

MAX_THREADS = 8
"""Python is about a third of a sentence's work and runs on one core at a time, so more would only wait."""


class Engine(Editor):
    def __init__(
        self,
        model: str | Path | None = None,
        device: Device = "auto",
        threads: int | None = None,
        critic: str | None = None,
        cache_sentences: int = CACHE_SENTENCES,
    ) -> None:
        folder = DEFAULT_BUNDLE if model is None else Path(model)
        parts = read_bundle(folder)
        threads = threads or min(cpu_limit(), MAX_THREADS)
        runtime = OnnxRuntime(folder, parts.manifest.network.hidden_size, device, threads)
        # A free search takes a call for every step, which only a batch can pay for.
        if runtime.device == "cuda" or parts.manifest.search.mode == "free":
            layout = Layout.batched(runtime)
        else:  # on a CPU one sentence fills the matrix units as well as many do, and needs no padding
            alone = threads == 1 or critic  # a language model has threads of its own
            layout = Layout(runtime, bucket=1, lanes=() if alone else [runtime.on_one_thread()] * threads)
        super().__init__(parts, layout, LanguageModel(critic, runtime.device) if critic else None, cache_sentences)
