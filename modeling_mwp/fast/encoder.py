"""BERT and RoBERTa encoders on ONNX Runtime, with 8-bit or float32 matrix products.

The graph is built straight from the checkpoint's weights in a fraction of a second, so nothing is exported or stored.
Activations are quantised token by token, so a problem's batch-mates have no say in its rounding.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .graph import FUSED, Graph, Weights, in_float32

WEIGHT_LEVELS = 64  # more would overflow the 16-bit sums of CPUs that have no int8 instructions
MIDDLE = 128  # the level that stands for zero
GELU_FLOOR, GELU_ZERO = 0.17, 24  # GELU never falls further below zero, so nearly all the levels can lie above
INPUTS = {"embedded": "float32", "mask": "int32", "shape": "int64", "middles": "uint8", "gelu_zeros": "uint8"}


def supports(config: Mapping[str, Any]) -> bool:
    known = config.get("model_type") in ("bert", "roberta", "xlm-roberta")
    return known and config.get("hidden_act") == "gelu" and not config.get("is_decoder")


class _FloatGraph(Graph):
    """Values are [tokens, width], with the tokens of all rows together; only attention needs the rows apart."""

    def __init__(self, config: Mapping[str, Any], weight: Weights) -> None:
        super().__init__()
        self.config, self.weight = config, weight

    def products(self, inputs: str, *names: str, after_gelu: bool = False) -> list[str]:
        """`inputs` times each named layer's weight."""
        return [self.node("Gemm", inputs, self.weight(f"{name}.weight"), transB=1) for name in names]

    def norm(self, inputs: str, name: str) -> str:
        affine = self.weight(f"{name}.LayerNorm.weight"), self.weight(f"{name}.LayerNorm.bias")
        return self.node("LayerNormalization", inputs, *affine, epsilon=float(self.config["layer_norm_eps"]))

    def project_add_norm(self, inputs: str, skip: str, name: str, after_gelu: bool = False) -> str:
        """ONNX Runtime's own operator for the sum and the norm is slower."""
        (projected,) = self.products(inputs, f"{name}.dense", after_gelu=after_gelu)
        return self.norm(self.node("Add", self.node("Add", projected, self.weight(f"{name}.dense.bias")), skip), name)

    def attention(self, hidden: str, name: str) -> str:
        names = [f"{name}.{part}" for part in ("query", "key", "value")]
        parts = [self.node("Reshape", part, "shape") for part in self.products(hidden, *names)]
        bias = np.concatenate([self.weight(f"{part}.bias") for part in names])
        heads = self.config["num_attention_heads"]
        attended = self.node("MultiHeadAttention", *parts, bias, "mask", domain=FUSED, num_heads=heads)
        return self.node("Flatten", attended, axis=2)

    def layer(self, hidden: str, name: str) -> str:
        attended = self.attention(hidden, f"{name}.attention.self")
        hidden = self.project_add_norm(attended, hidden, f"{name}.attention.output")
        (inner,) = self.products(hidden, f"{name}.intermediate.dense")
        inner = self.node("BiasGelu", inner, self.weight(f"{name}.intermediate.dense.bias"), domain=FUSED)
        return self.project_add_norm(inner, hidden, f"{name}.output", after_gelu=True)

    def encoder(self) -> str:
        hidden = self.norm("embedded", "embeddings")
        for index in range(self.config["num_hidden_layers"]):
            hidden = self.layer(hidden, f"encoder.layer.{index}")
        return hidden


class _Int8Graph(_FloatGraph):
    def products(self, inputs: str, *names: str, after_gelu: bool = False) -> list[str]:
        zero, zeros = (GELU_ZERO, "gelu_zeros") if after_gelu else (MIDDLE, "middles")
        if after_gelu:
            below: str | np.ndarray = np.array(GELU_FLOOR * (255 - zero) / zero, np.float32)
        else:
            below = self.node("Neg", self.node("ReduceMin", inputs, np.array([1])))
        peaks = self.node("Max", self.node("ReduceMax", inputs, np.array([1])), below)
        sizes = self.node("Mul", peaks, np.array(1 / (255 - zero), np.float32))  # of a level, for each token
        levels = self.node("QuantizeLinear", inputs, self.node("Reshape", sizes, np.array([-1])), zeros, axis=0)

        def product(weight: np.ndarray) -> str:
            columns = abs(weight).max(1).clip(1e-12) / WEIGHT_LEVELS
            rounded, origin = np.rint(weight / columns[:, None]).astype(np.int8).T, np.array(zero, np.uint8)
            return self.node("MatMulIntegerToFloat", levels, rounded, sizes, columns, origin, domain=FUSED)

        return [product(self.weight(f"{name}.weight")) for name in names]


class FastEncoder:
    def __init__(self, config: Mapping[str, Any], weight: Weights, int8: bool, threads: int = 1) -> None:
        self.words = weight("embeddings.word_embeddings.weight")  # the largest by far, so never copied
        weight = in_float32(weight)
        first = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
        positions = weight("embeddings.position_embeddings.weight")[first:]
        self.positions = positions + weight("embeddings.token_type_embeddings.weight")[0]
        graph = (_Int8Graph if int8 else _FloatGraph)(config, weight)
        self.run = graph.start(INPUTS, [graph.encoder()], threads)

    def __call__(self, input_ids: np.ndarray, mask: np.ndarray, marks: np.ndarray | None = None) -> np.ndarray:
        rows, length = input_ids.shape
        embedded = self.words[input_ids].astype(np.float32) + self.positions[:length]
        (hidden,) = self.run(
            (embedded if marks is None else embedded + marks).reshape(input_ids.size, -1),
            mask.astype(np.int32),
            np.array([rows, length, -1], np.int64),
            *(np.full(input_ids.size, zero, np.uint8) for zero in (MIDDLE, GELU_ZERO)),
        )
        return hidden.reshape(rows, length, -1)
