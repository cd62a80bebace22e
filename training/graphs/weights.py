"""The weights file. Matrices are int8 with one scale an output. They keep their torch names, to be read back."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from editnts.model.bundle import WEIGHTS
from editnts.model.runtime import ENCODER_GRAPHS, STEP_GRAPH

Weights = dict[str, NDArray[Any]]

SCALE = ":scale"
_ALIGNMENT = 64


class WeightsFile:
    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self.data = bytearray()
        self._stored: dict[str, TensorProto] = {}

    def vector(self, name: str) -> list[TensorProto]:
        return [self._store(name, self.weights[name])]

    def matrix(self, name: str, limit: int, transposed: bool) -> list[TensorProto]:
        """The integers, within ±limit, and their scales. A transposed one is [in, out], ready for MatMul."""
        weight = self.weights[name]
        scale = np.maximum(np.abs(weight).max(1, keepdims=True), 1e-12) / np.float32(limit)
        integers = np.round(weight / scale).astype(np.int8)
        return [
            self._store(name, integers.T if transposed else integers),
            self._store(name + SCALE, scale[:, 0] if transposed else scale),
        ]

    def _store(self, name: str, array: NDArray[Any]) -> TensorProto:
        if name not in self._stored:
            self.data += bytes(-len(self.data) % _ALIGNMENT)
            tensor = TensorProto(name=name, dims=array.shape, data_type=helper.np_dtype_to_tensor_dtype(array.dtype))
            tensor.data_location = TensorProto.EXTERNAL
            for key, value in ("location", WEIGHTS), ("offset", len(self.data)), ("length", array.nbytes):
                tensor.external_data.add(key=key, value=str(value))
            self.data += array.tobytes()
            self._stored[name] = tensor
        return self._stored[name]


def read_weights(folder: Path) -> Weights:
    """A bundle's weights as torch's state dict has them."""
    graphs = (onnx.load(folder / name).graph for name in (ENCODER_GRAPHS["cuda"], STEP_GRAPH))
    stored = {tensor.name: numpy_helper.to_array(tensor) for graph in graphs for tensor in graph.initializer}
    weights = {}
    for name, array in stored.items():
        if (scale := stored.get(name + SCALE)) is not None:
            weights[name] = np.ascontiguousarray((array * scale).T if scale.ndim == 1 else array * scale)
        elif not name.endswith(SCALE):
            weights[name] = array.copy()
    return weights
