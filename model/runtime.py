"""The step interface that the search runs on, and ONNX Runtime behind it."""

import os
from copy import copy
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from editnts.model.errors import DeviceError, InputError
from editnts.model.inputs import Arrays
from editnts.model.options import Device

TOP_WORDS = 12
ENCODER_GRAPHS = {"cpu": "encoder.int8.onnx", "cuda": "encoder.float.onnx"}
STEP_GRAPH = "step.onnx"
_PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}
_FATAL = 4


class Scores(NamedTuple):
    """Log-probabilities."""

    ops: NDArray[np.float32]  # [runs, steps, 4]
    added: NDArray[np.float32]  # [ADD steps, 1]
    top: NDArray[np.float32]  # [ADD steps, TOP_WORDS]
    top_words: NDArray[np.int64]


class Runtime(Protocol):
    """Memory and state are the runtime's own, and stay on its device."""

    device: str

    def encode(self, inputs: Arrays) -> tuple[Any, NDArray[np.float32] | None]:
        """The memory, and the critic's log-odds for each row's candidates if there is a critic."""

    def step(self, memory: Any, state: Any, inputs: Arrays) -> tuple[Scores, Any]:
        """Scores runs of steps. A state of None starts the programs."""


class OnnxRuntime:
    def __init__(
        self, folder: Path, hidden_size: int, device: Device, threads: int, encoder: str | None = None
    ) -> None:
        if device not in ("auto", *_PROVIDERS):
            raise InputError("must be auto, cpu or cuda", "device")
        if _installed("onnxruntime") and _installed("onnxruntime-gpu"):
            raise DeviceError("onnxruntime and onnxruntime-gpu overwrite each other: uninstall both, then install one")
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, on import
        import onnxruntime

        self._ort = onnxruntime
        step = None if device == "cpu" else self._cuda_session(folder / STEP_GRAPH, required=device == "cuda")
        self.device = "cuda" if step else "cpu"
        self._step = step or self._session(folder / STEP_GRAPH, "cpu", 1)
        self._encoder_path = folder / (encoder or ENCODER_GRAPHS[self.device])
        self._encoder = self._session(self._encoder_path, self.device, threads)
        self._first_state = onnxruntime.OrtValue.ortvalue_from_numpy(
            np.zeros((1, 4, hidden_size), np.float32), self.device
        )

    def on_one_thread(self) -> "OnnxRuntime":
        """A twin for callers that bring their own threads. It shares the step graph, which never has more than one."""
        twin = copy(self)
        twin._encoder = self._session(self._encoder_path, self.device, 1)
        return twin

    def encode(self, inputs: Arrays) -> tuple[Any, NDArray[np.float32] | None]:
        memory, *critic = self._run(self._encoder, inputs, {})
        return memory, critic[0].numpy()[..., 0] if critic else None

    def step(self, memory: Any, state: Any, inputs: Arrays) -> tuple[Scores, Any]:
        held = {"memory": memory, "state": self._first_state if state is None else state}
        state, *scores = self._run(self._step, inputs, held)
        return Scores(*(value.numpy() for value in scores)), state

    def _run(self, session: Any, inputs: Arrays, held: dict[str, Any]) -> list[Any]:
        """The first output stays on the device."""
        binding = session.io_binding()
        for name in (needed.name for needed in session.get_inputs()):
            if name in held:
                binding.bind_ortvalue_input(name, held[name])
            else:
                binding.bind_cpu_input(name, inputs[name])
        for index, output in enumerate(session.get_outputs()):
            binding.bind_output(output.name, "cpu" if index else self.device)
        session.run_with_iobinding(binding)
        return list(binding.get_outputs())

    def _session(self, path: Path, device: str, threads: int) -> Any:
        options = self._ort.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = _FATAL
        options.enable_mem_pattern = False  # it would keep a plan for every shape that it has seen
        options.add_session_config_entry("session.force_spinning_stop", "1")
        return self._ort.InferenceSession(path, options, providers=[_PROVIDERS[device]], enable_fallback=False)

    def _cuda_session(self, path: Path, *, required: bool) -> Any:
        """None without a usable GPU. ONNX Runtime itself would only log that, and run on the CPU."""
        cause = ""
        if _PROVIDERS["cuda"] in self._ort.get_available_providers():
            self._ort.set_default_logger_severity(_FATAL)
            if _installed("nvidia-cudnn-cu13"):
                self._ort.preload_dlls()
            try:
                session = self._session(path, "cuda", 1)
            except Exception as error:  # such as no GPU, or a full one; the bindings raise no narrower type
                cause = f". ONNX Runtime says: {error}"
            else:
                if _PROVIDERS["cuda"] in session.get_providers():
                    return session
        if required:
            raise DeviceError(
                f"cuda needs an NVIDIA GPU, a driver for CUDA 13 and the `gpu` extra; use cpu or auto{cause}"
            )
        return None


def _installed(distribution: str) -> bool:
    try:
        return bool(version(distribution))
    except PackageNotFoundError:
        return False
