"""The encoder graph and the step graph: `EditNTS.encode` and `EditNTS.step`, line for line."""

from typing import Any

import numpy as np
from onnx import ModelProto

from editnts.model.inputs import CRITIC_FEATURES, CRITIC_VIEWS
from editnts.model.parts import Manifest
from editnts.model.runtime import TOP_WORDS
from editnts.training.graphs.builder import FLOAT, INT32, INT64, Graph


def encoder_graph(g: Graph, manifest: Manifest) -> ModelProto:
    ids, marks = g.input("ids", INT64, "rows", "pieces"), g.input("marks", INT64, "rows", "pieces")
    states = _transformer(g, ids, marks, manifest.transformer) if manifest.transformer else _bilstm(g, ids, marks)
    h = g.linear("project", g.op("Gather", g.flat(states), g.input("words", INT64, "rows", "words")))
    keys, word_mask = g.op("Transpose", h, perm=[0, 2, 1]), g.input("word_mask", FLOAT, "rows", 1, "words")
    context = _attend(g, g.linear("query", h), keys, h, word_mask, manifest.network.hidden_size)
    memory = g.flat(g.op("Concat", h, context, axis=-1)), FLOAT, 2
    if manifest.transformer and manifest.network.critic_size:
        return g.model(memory=memory, critic=(_critic(g, states, manifest.transformer["hidden_size"]), FLOAT, 3))
    return g.model(memory=memory)


def step_graph(g: Graph, manifest: Manifest) -> ModelProto:
    size = manifest.network.hidden_size
    memory = g.input("memory", FLOAT, "places", 2 * size)
    state = g.op("Gather", g.input("state", FLOAT, "earlier_runs", 4, size), g.input("parents", INT64, "runs"))
    edit_h, edit_c, int_h, int_c = g.ops("Split", 4, g.swap_axes(state), axis=0)
    y = g.lookup("embedding", g.input("written", INT64, "runs", "words"))
    read, new_h, new_c = g.lstm("interpreter", y, g.input("written_counts", INT32, "runs"), int_h, int_c)
    summaries = g.flat(g.op("Concat", g.swap_axes(int_h), read, axis=1))
    x = g.op(
        "Concat",
        g.op("Gather", memory, g.input("pointers", INT64, "runs", "steps")),
        g.op("Gather", summaries, g.input("read", INT64, "runs", "steps")),
        g.lookup("embedding", g.input("edits", INT64, "runs", "steps")),
        axis=-1,
    )
    h_edit, *edit_state = g.lstm("programmer", x, g.input("step_counts", INT32, "runs"), edit_h, edit_c)
    hidden = g.op("Tanh", g.linear("output", h_edit))
    wrote = g.input("wrote", FLOAT, "runs", 1)
    idle = g.op("Sub", g.constant(1), wrote)
    int_state = [
        g.op("Add", g.op("Mul", wrote, new), g.op("Mul", idle, old)) for new, old in [(new_h, int_h), (new_c, int_c)]
    ]
    words = g.op(
        "LogSoftmax", g.linear("word", g.op("Gather", g.flat(hidden), g.input("asked", INT64, "adds"))), axis=-1
    )
    top, top_words = g.ops("TopK", 2, words, g.constant([TOP_WORDS], np.int64))
    return g.model(
        next_state=(g.swap_axes(g.op("Concat", *edit_state, *int_state, axis=0)), FLOAT, 3),
        ops=(g.op("LogSoftmax", g.linear("op", hidden), axis=-1), FLOAT, 3),
        added_scores=(g.op("GatherElements", words, g.input("added", INT64, "adds", 1), axis=1), FLOAT, 2),
        top_scores=(top, FLOAT, 2),
        top_words=(top_words, INT64, 2),
    )


def _bilstm(g: Graph, ids: str, tags: str) -> str:
    x = g.op("Concat", g.lookup("encoder.words", ids), g.lookup("encoder.tags", tags), axis=-1)
    return g.lstm("encoder.lstm", x, g.input("lengths", INT32, "rows"))[0]


def _transformer(g: Graph, ids: str, positions: str, sizes: dict[str, Any]) -> str:
    heads, epsilon = sizes["num_attention_heads"], sizes["layer_norm_eps"]
    mask = g.input("mask", FLOAT, "rows", 1, "pieces", "pieces")
    name = "encoder.bert.embeddings"
    x = g.op("Add", g.lookup(f"{name}.word_embeddings", ids), g.lookup(f"{name}.position_embeddings", positions))
    x = g.op("Add", x, g.lookup(f"{name}.token_type_embeddings", g.constant(0, np.int64)))
    x = g.norm(f"{name}.LayerNorm", x, epsilon)
    for layer in range(sizes["num_hidden_layers"]):
        name = f"encoder.bert.encoder.layer.{layer}"
        q, k, v = (
            g.op(
                "Transpose",
                g.reshape(g.linear(f"{name}.attention.self.{part}", x, heavy=True), 0, 0, heads, -1),
                perm=order,
            )
            for part, order in [("query", [0, 2, 1, 3]), ("key", [0, 2, 3, 1]), ("value", [0, 2, 1, 3])]
        )
        mixed = g.op("Transpose", _attend(g, q, k, v, mask, sizes["hidden_size"] // heads), perm=[0, 2, 1, 3])
        y = g.linear(f"{name}.attention.output.dense", g.reshape(mixed, 0, 0, -1), heavy=True)
        x = g.norm(f"{name}.attention.output.LayerNorm", g.op("Add", x, y), epsilon)
        y = g.op("Gelu", g.linear(f"{name}.intermediate.dense", x, heavy=True))
        x = g.norm(f"{name}.output.LayerNorm", g.op("Add", x, g.linear(f"{name}.output.dense", y, heavy=True)), epsilon)
    return x


def _attend(g: Graph, queries: str, keys: str, values: str, mask: str, size: int) -> str:
    scores = g.op("Add", g.op("Mul", g.op("MatMul", queries, keys), g.constant(size**-0.5)), mask)
    return g.op("MatMul", g.op("Softmax", scores, axis=-1), values)


def _critic(g: Graph, states: str, width: int) -> str:
    views = g.norm("critic.norm", g.op("MatMul", g.input("views", FLOAT, "rows", "views", "pieces"), states))
    views = g.reshape(views, 0, -1, CRITIC_VIEWS * width)
    old, new, *_ = g.ops("Split", CRITIC_VIEWS, views, axis=-1)
    features = g.input("features", FLOAT, "rows", "candidates", CRITIC_FEATURES)
    context = g.linear("critic.context", g.op("Concat", views, g.op("Mul", old, new), axis=-1))
    hidden = g.op("Gelu", g.op("Add", context, g.linear("critic.record", features)))
    return g.op("Add", g.linear("critic.verdict", hidden), g.linear("critic.prior", features))
