"""Traces the network's stages into ONNX graphs, which name the checkpoint's weights and hold no copy of them."""

import io
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from .decoder import State
from .stages import Stages

try:
    import onnx
except ImportError:  # without it, a model runs on PyTorch alone
    CAN_EXPORT = False
else:
    CAN_EXPORT = True

MIDDLE = 128  # the 8-bit level that stands for zero
GELU_FLOOR, GELU_ZERO = 0.17, 24  # GELU never falls further below zero, so nearly all the levels can lie above


class _Stage(nn.Module):
    def __init__(self, model: nn.Module, run: Callable[..., Any]) -> None:
        super().__init__()
        self.model, self.run = model, run

    def forward(self, *inputs: Tensor) -> Any:
        return tuple(self.run(*inputs))


def _trace(model: nn.Module, run: Callable[..., Any], inputs: dict[str, Tensor], fixed_last: set[str]) -> Any:
    """Every axis of an input may vary, but for the last of those in `fixed_last`."""
    axes = {name: list(range(tensor.dim() - (name in fixed_last))) for name, tensor in inputs.items()}
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            _Stage(model, run).eval(),
            tuple(inputs.values()),
            buffer := io.BytesIO(),  # type: ignore[arg-type]
            input_names=list(inputs),
            dynamic_axes=axes,
            opset_version=20,
            export_params=False,
            keep_initializers_as_inputs=True,  # or weights that happen to be equal would be merged
            do_constant_folding=False,
            dynamo=False,  # tracing takes a second, where torch.export takes a minute and cannot follow ragged lists
        )
    return onnx.load_from_string(buffer.getvalue())


class _Quantiser:
    """Gives the encoder 8-bit products. Each token has its own scale, so that its batch has no say in its rounding.

    With 16 `bits`, what the rounding of a token lost goes through the same product, as one more token.
    """

    def __init__(self, graph: Any, bits: int) -> None:
        self.graph, self.bits, self.nodes = graph, bits, list[Any]()
        self.gelus = {node.output[0] for node in graph.node if node.op_type == "Gelu" and bits == 8}

    def add(self, op: str, *inputs: Any, **attributes: Any) -> str:
        names = [
            one if isinstance(one, str) else self.add("Constant", value=onnx.numpy_helper.from_array(one))
            for one in inputs
        ]
        self.nodes.append(onnx.helper.make_node(op, names, [f"int8.{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def _rounded(self, tokens: str) -> tuple[str, str, np.ndarray]:
        """The levels, the size of a level for each token, and the level that stands for zero."""
        add, zero, last = self.add, np.array(MIDDLE, np.uint8), np.array([-1])
        below: Any
        if tokens in self.gelus:
            zero, below = np.array(GELU_ZERO, np.uint8), np.array(GELU_FLOOR * (255 / GELU_ZERO - 1), np.float32)
        else:
            below = add("Neg", add("ReduceMin", tokens, last))
        peak = add("Max", add("ReduceMax", tokens, last), below)
        size = add("Mul", peak, np.array(1 / (255 - int(zero)), np.float32))
        zeros = add("Expand", zero, add("Shape", sizes := add("Reshape", size, last)))
        rounded = add("QuantizeLinear", add("Flatten", tokens, axis=-1), sizes, zeros, axis=0)
        return add("Reshape", rounded, add("Shape", tokens)), size, zero

    def _with_rest(self, tokens: str) -> str:
        rounded, size, zero = self._rounded(tokens)
        levels = self.add("Sub", self.add("Cast", rounded, to=onnx.TensorProto.FLOAT), zero.astype(np.float32))
        kept = self.add("Mul", levels, size)
        return self.add("Concat", kept, self.add("Sub", tokens, kept), axis=0)

    def rewrite(self) -> None:
        levels = {}
        for node in self.graph.node:
            if node.op_type != "MatMul" or not node.input[1].startswith("model.encoder."):
                self.nodes.append(node)
                continue
            if (tokens := node.input[0]) not in levels:
                levels[tokens] = self._rounded(tokens if self.bits == 8 else self._with_rest(tokens))
            (rounded, size, zero), weight = levels[tokens], node.input[1].partition("|")[0]
            inputs = rounded, f"{weight}|int8", size, f"{weight}|sizes", zero
            product = self.add("MatMulIntegerToFloat", *inputs, domain="com.microsoft")
            if self.bits == 16:
                halves = [self.add("Split", product, axis=0, num_outputs=2), f"{product}.rest"]
                self.nodes[-1].output.append(halves[1])
                self.add("Add", *halves)
            self.nodes[-1].output[0] = node.output[0]
        del self.graph.node[:]
        self.graph.node.extend(self.nodes)


def _finish(traced: Any, weights: dict[str, Tensor], bits: int = 32) -> tuple[bytes, list[str]]:
    """The graph, and the weights that it needs: `NAME`, or `NAME|FORM` for a form that `solving.graphs` derives."""
    exported = onnx.load_from_string(traced.SerializeToString())
    graph = exported.graph
    turned: dict[str, str] = {}
    for node in list(graph.node):
        node.name = ""
        node.input[:] = [turned.get(name, name) for name in node.input]
        if node.op_type == "Transpose" and node.input[0].removeprefix("model.") in weights:
            turned[node.output[0]] = f"{node.input[0]}|transposed"
            graph.node.remove(node)
    if bits < 32:
        _Quantiser(graph, bits).rewrite()
        exported.opset_import.add(domain="com.microsoft", version=1)
    for value in [value for value in graph.input if value.name.startswith("model.")]:
        graph.input.remove(value)
    needed = sorted({name for node in graph.node for name in node.input if name.startswith("model.")})
    for name in needed:
        weight, _, form = name.removeprefix("model.").partition("|")
        shape = weights[weight].shape
        tensor = graph.initializer.add(name=name, dims={"": shape, "sizes": shape[:1]}.get(form, shape[::-1]))
        tensor.data_type, tensor.data_location = (tensor.INT8 if form == "int8" else tensor.FLOAT), tensor.EXTERNAL
        tensor.external_data.add(key="location", value="weights")
    return exported.SerializeToString(), needed


@torch.no_grad()
def export_graphs(model: Any, batch: dict[str, Tensor]) -> tuple[dict[str, list[str]], dict[str, bytes]]:
    """Each graph's weights, and the graphs. `start` takes the words' embeddings, whose table is never copied."""
    stages = Stages(model.eval(), hasty=model.config.kept_operands is not None)
    batch = {**batch, "words": model.get_input_embeddings()(batch["input_ids"])}
    state = dict(zip(State._fields, stages.start(**batch)[3:], strict=True))
    proposed = zip(("proposals", "candidates", "members"), stages.propose(*state.values()), strict=True)
    chosen = {"choices": torch.tensor([[1, 0], [0, 1], [1, 1]]), **dict(proposed)}
    widths = {"words", "question", "vectors", "text", "choices", "proposals", "candidates"}
    start = _trace(model, lambda *inputs: stages.start(**dict(zip(batch, inputs, strict=True))), batch, widths)
    weights = model.state_dict()
    done = {
        "start": _finish(start, weights),
        "start-int8": _finish(start, weights, bits=8),
        "start-int16": _finish(start, weights, bits=16),
        "propose": _finish(_trace(model, stages.propose, state, widths), weights),
        "advance": _finish(_trace(model, stages.advance, chosen | state, widths), weights),
    }
    return {name: needs for name, (_, needs) in done.items()}, {name: graph for name, (graph, _) in done.items()}
