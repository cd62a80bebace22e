"""A bundle, loaded onto a device."""

from pathlib import Path

from editnts.model.bundle import DEFAULT_BUNDLE, read_bundle
from editnts.model.editor import Editor
from editnts.model.language_model import LanguageModel
from editnts.model.options import Device
from editnts.model.runtime import OnnxRuntime
from editnts.model.threads import cpu_limit


class Engine(Editor):
    def __init__(
        self,
        model: str | Path | None = None,
        device: Device = "auto",
        threads: int | None = None,
        critic: str | None = None,
    ) -> None:
        folder = DEFAULT_BUNDLE if model is None else Path(model)
        parts = read_bundle(folder)
        runtime = OnnxRuntime(folder, parts.manifest.network.hidden_size, device, threads or cpu_limit())
        super().__init__(parts, runtime, LanguageModel(critic, runtime.device) if critic else None)
