"""Builds ONNX graphs from the few kinds of layer that our networks have.

They are built, not traced: two graphs must share one weights file, and int8 needs one scale a row, which no exporter
offers. `export` checks every graph against torch.
"""

from typing import Any

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

from editnts.training.graphs.weights import WeightsFile

FLOAT, HALF, INT32, INT64 = TensorProto.FLOAT, TensorProto.FLOAT16, TensorProto.INT32, TensorProto.INT64
_CONTRIB = "com.microsoft"
_CONTRIB_OPS = ("Gelu", "MatMulIntegerToFloat")
_OPSETS = [helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIB, 1)]
_IR_VERSION = 8
_INT8_LIMIT = 127
_MATMUL_LIMIT = 63
"""Larger weights overflow the 16-bit sums of an int8 product on processors without VNNI."""


class Graph:
    def __init__(self, file: WeightsFile, *, int8: bool = False) -> None:
        self.file = file
        self._int8 = int8
        self._nodes: list[NodeProto] = []
        self._inputs: list[ValueInfoProto] = []
        self._weights: dict[str, TensorProto] = {}
        self._quantised: dict[str, tuple[str, str]] = {}

    def input(self, name: str, kind: int, *shape: int | str) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def ops(self, op: str, count: int, *inputs: str, **attributes: Any) -> list[str]:
        outputs = [f"{op}_{len(self._nodes)}_{index}" for index in range(count)]
        domain = _CONTRIB if op in _CONTRIB_OPS else None
        self._nodes.append(helper.make_node(op, inputs, outputs, domain=domain, **attributes))
        return outputs

    def op(self, op: str, *inputs: str, **attributes: Any) -> str:
        return self.ops(op, 1, *inputs, **attributes)[0]

    def constant(self, value: Any, dtype: type = np.float32) -> str:
        return self.op("Constant", value=numpy_helper.from_array(np.array(value, dtype)))

    def reshape(self, x: str, *shape: int) -> str:
        """A 0 keeps that dimension."""
        return self.op("Reshape", x, self.constant(shape, np.int64))

    def flat(self, x: str) -> str:
        """[a, b, width] to [a * b, width]."""
        return self.op("Flatten", x, axis=2)

    def swap_axes(self, x: str) -> str:
        return self.op("Transpose", x, perm=[1, 0, 2])

    def vector(self, name: str) -> str:
        return self._use(self.file.vector(name))[0]

    def lookup(self, module: str, ids: str) -> str:
        """Only the rows that are looked up become floats, so the table stays small in memory."""
        integers, scale = self._use(self.file.matrix(f"{module}.weight", _INT8_LIMIT, transposed=False))
        return self._floats(self.op("Gather", integers, ids), self.op("Gather", scale, ids))

    def linear(self, module: str, x: str, *, heavy: bool = False) -> str:
        """A heavy layer multiplies in int8 in the CPU's graph, and in fp16 in CUDA's. All else stays fp32."""
        limit = _MATMUL_LIMIT if heavy else _INT8_LIMIT
        integers, scale = self._use(self.file.matrix(f"{module}.weight", limit, transposed=True))
        if heavy and self._int8:
            rows, row_scale = self._quantise(x)
            product = self.op(
                "MatMulIntegerToFloat", rows, integers, self.constant(1), scale, self.constant(128, np.uint8)
            )
            y = self.op("Mul", product, row_scale)
        elif heavy:
            halves = (self.op("Cast", value, to=HALF) for value in (x, self._floats(integers, scale)))
            y = self.op("Cast", self.op("MatMul", *halves), to=FLOAT)
        else:
            y = self.op("MatMul", x, self._floats(integers, scale))
        return self.op("Add", y, self.vector(f"{module}.bias"))

    def norm(self, module: str, x: str, epsilon: float = 1e-5) -> str:
        scale, bias = self.vector(f"{module}.weight"), self.vector(f"{module}.bias")
        return self.op("LayerNormalization", x, scale, bias, axis=-1, epsilon=epsilon)

    def lstm(self, module: str, x: str, lengths: str, *state: str) -> tuple[str, str, str]:
        """[rows, steps, in] to [rows, steps, out], and the last h and c as [directions, rows, hidden]."""
        directions = [d for d in ("l0", "l0_reverse") if f"{module}.weight_hh_{d}" in self.file.weights]

        def stacked(part: str) -> str:
            return self.op("Concat", *(self._gates(f"{module}.{part}_{d}") for d in directions), axis=0)

        weights = (
            stacked("weight_ih"),
            stacked("weight_hh"),
            self.op("Concat", stacked("bias_ih"), stacked("bias_hh"), axis=1),
        )
        hidden = self.file.weights[f"{module}.weight_hh_l0"].shape[1]
        direction = "bidirectional" if len(directions) == 2 else "forward"
        y, h, c = self.ops(
            "LSTM", 3, self.swap_axes(x), *weights, lengths, *state, hidden_size=hidden, direction=direction
        )
        return self.reshape(self.op("Transpose", y, perm=[2, 0, 1, 3]), 0, 0, -1), h, c

    def model(self, **outputs: tuple[str, int, int]) -> ModelProto:
        """Each output is its value, its type and its rank."""
        nodes = [
            *self._nodes,
            *(helper.make_node("Identity", [value], [name]) for name, (value, *_) in outputs.items()),
        ]
        infos = [helper.make_tensor_value_info(name, kind, [None] * rank) for name, (_, kind, rank) in outputs.items()]
        graph = helper.make_graph(nodes, "editnts", self._inputs, infos, list(self._weights.values()))
        return helper.make_model(graph, opset_imports=_OPSETS, ir_version=_IR_VERSION, producer_name="editnts")

    def _use(self, tensors: list[TensorProto]) -> list[str]:
        self._weights.update((tensor.name, tensor) for tensor in tensors)
        return [tensor.name for tensor in tensors]

    def _floats(self, integers: str, scale: str) -> str:
        """Folded at load. DequantizeLinear would be rewritten into a slower product instead."""
        return self.op("Mul", self.op("Cast", integers, to=FLOAT), scale)

    def _quantise(self, x: str) -> tuple[str, str]:
        """One scale a row. With one a tensor, a sentence's result would depend on the rest of its batch."""
        if x not in self._quantised:
            largest = self.op("ReduceMax", self.op("Abs", x), axes=[-1])
            scale = self.op("Add", self.op("Mul", largest, self.constant(1 / _INT8_LIMIT)), self.constant(1e-12))
            rows = self.op("QuantizeLinear", self.op("Div", x, scale), self.constant(1), self.constant(128, np.uint8))
            self._quantised[x] = rows, scale
        return self._quantised[x]

    def _gates(self, name: str) -> str:
        """Torch orders an LSTM's gates i f g o, and ONNX i o f g."""
        if self.file.weights[name].ndim == 1:
            weight = self.vector(name)
        else:
            weight = self._floats(*self._use(self.file.matrix(name, _INT8_LIMIT, transposed=False)))
        i, f, g, o = self.ops("Split", 4, weight, axis=0)
        return self.op("Unsqueeze", self.op("Concat", i, o, f, g, axis=0), self.constant([0], np.int64))
