"""BERT and RoBERTa encoders on ONNX Runtime, with 8-bit or float32 matrix products.

The graph is built straight from the checkpoint's weights in a fraction of a second, so nothing is exported or stored.
Activations are quantised token by token, so a problem's batch-mates have no say in its rounding.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import torch
from onnx import helper
from torch import Tensor

from .onnx_graph import FUSED, Graph, start_session

WEIGHT_LEVELS = 64  # more would overflow the 16-bit sums of CPUs that have no int8 instructions
INPUTS = {"words": "float32", "positions": "float32", "mask": "int32", "shape": "int64", "zero_points": "uint8"}


def supports(config: Mapping[str, Any]) -> bool:
    known = config.get("model_type") in ("bert", "roberta", "xlm-roberta")
    return known and config.get("hidden_act") == "gelu" and not config.get("is_decoder")


class _FloatGraph(Graph):
    """Values are [tokens, width], with the tokens of all rows together; only attention needs the rows apart."""

    def __init__(self, config: Mapping[str, Any], weight: Callable[[str], Tensor]) -> None:
        super().__init__()
        self.config, self.weight = config, weight

    def product(self, inputs: str, weight: Tensor) -> str:
        return self.node("Gemm", inputs, weight, transB=1)

    def project_add_norm(self, inputs: str, skip: str, name: str) -> str:
        projected = self.product(inputs, self.weight(f"{name}.dense.weight"))
        return self.add_norm(projected, skip, f"{name}.LayerNorm", self.weight(f"{name}.dense.bias"))

    def add_norm(self, inputs: str, skip: str, name: str, *bias: Tensor) -> str:
        affine = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
        epsilon = self.config["layer_norm_eps"]
        return self.node("SkipLayerNormalization", inputs, skip, *affine, *bias, domain=FUSED, epsilon=epsilon)

    def attention(self, hidden: str, name: str) -> str:
        weight, bias = (
            torch.cat([self.weight(f"{name}.{part}.{kind}") for part in ("query", "key", "value")])
            for kind in ("weight", "bias")
        )
        rows = self.node("Reshape", self.product(hidden, weight), "shape")
        parts = [f"{rows}.{index}" for index in range(3)]
        self.nodes.append(helper.make_node("Split", [rows], parts, axis=2, num_outputs=3))
        heads = self.config["num_attention_heads"]
        attended = self.node("MultiHeadAttention", *parts, bias, "mask", domain=FUSED, num_heads=heads)
        return self.node("Flatten", attended, axis=2)

    def layer(self, hidden: str, name: str) -> str:
        attended = self.attention(hidden, f"{name}.attention.self")
        hidden = self.project_add_norm(attended, hidden, f"{name}.attention.output")
        inner = self.product(hidden, self.weight(f"{name}.intermediate.dense.weight"))
        inner = self.node("BiasGelu", inner, self.weight(f"{name}.intermediate.dense.bias"), domain=FUSED)
        return self.project_add_norm(inner, hidden, f"{name}.output")

    def encoder(self) -> bytes:
        hidden = self.add_norm("words", "positions", "embeddings.LayerNorm")
        for index in range(self.config["num_hidden_layers"]):
            hidden = self.layer(hidden, f"encoder.layer.{index}")
        return self.serialize(INPUTS, [hidden])


class _Int8Graph(_FloatGraph):
    def product(self, inputs: str, weight: Tensor) -> str:
        weight = weight.float()
        columns = weight.abs().amax(1).clamp(min=1e-12) / WEIGHT_LEVELS
        levels = (weight / columns[:, None]).round_().to(torch.int8).T
        peaks = self.node("ReduceMax", self.node("Abs", inputs), torch.tensor([1]))
        scales = self.node("Mul", peaks, torch.tensor(1 / 127))
        steps = self.node("Reshape", scales, torch.tensor([-1]))
        quantised = self.node("QuantizeLinear", inputs, steps, "zero_points", axis=0)
        one, middle = torch.tensor(1.0), torch.tensor(128, dtype=torch.uint8)
        return self.node(
            "Mul", self.node("MatMulIntegerToFloat", quantised, levels, one, columns, middle, domain=FUSED), scales
        )


class FastEncoder:
    """`weight` gives each of the encoder's tensors by its name in transformers."""

    def __init__(
        self, config: Mapping[str, Any], weight: Callable[[str], Tensor], int8: bool, threads: int = 1
    ) -> None:
        self.words = weight("embeddings.word_embeddings.weight")
        first = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
        positions = weight("embeddings.position_embeddings.weight")[first:].float()
        self.positions = (positions + weight("embeddings.token_type_embeddings.weight")[0]).numpy()

        graph = (_Int8Graph if int8 else _FloatGraph)(config, weight)
        self.session = start_session(graph.encoder(), threads)

    def __call__(self, input_ids: Tensor, attention_mask: Tensor, marks: Tensor | None = None) -> Tensor:
        rows, length = input_ids.shape
        words = self.words[input_ids].float()
        inputs = {
            "words": (words if marks is None else words + marks).flatten(0, 1).numpy(),
            "positions": np.tile(self.positions[:length], (rows, 1)),
            "mask": attention_mask.numpy().astype(np.int32),
            "shape": np.array([rows, length, -1]),
            "zero_points": np.full(rows * length, 128, np.uint8),
        }
        return torch.from_numpy(self.session.run(None, inputs)[0]).view(rows, length, -1)
