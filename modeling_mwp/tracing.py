"""Runs a small PyTorch function on ONNX Runtime, by calling it once on symbols and recording what it does.

A decoding step is hundreds of tiny operations, whose cost in PyTorch is nearly all overhead. PyTorch's exporter takes
seconds; this one takes milliseconds, because it knows only the operations that the decoder's networks use.
"""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from .onnx_graph import Graph, start_session


class Symbol:
    """Stands for a tensor. `width` is the size of its last axis, the only size that traced code may ask for."""

    dtype = torch.float32

    def __init__(self, graph: Graph, name: str, width: int) -> None:
        self.graph, self.name, self.shape = graph, name, (width,)

    def _op(self, op: str, *others: "Symbol | Tensor", width: int | None = None, **attributes: Any) -> "Symbol":
        inputs = (other.name if isinstance(other, Symbol) else other for other in others)
        return Symbol(self.graph, self.graph.node(op, self.name, *inputs, **attributes), width or self.shape[-1])

    @classmethod
    def __torch_function__(cls, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return getattr(cls, function.__name__)(*args, **kwargs or {})

    def __add__(self, other: "Symbol | Tensor") -> "Symbol":
        return self._op("Add", other, width=max(self.shape[-1], other.shape[-1]))

    def __matmul__(self, matrix: Tensor) -> "Symbol":
        return self._op("MatMul", matrix, width=matrix.shape[1])

    def linear(self, weight: Tensor, bias: Tensor) -> "Symbol":
        return self @ weight.T + bias

    def layer_norm(self, shape: Any, weight: Tensor, bias: Tensor, eps: float) -> "Symbol":
        return self._op("LayerNormalization", weight, bias, epsilon=eps)

    def relu(self, inplace: bool = False) -> "Symbol":
        return self._op("Relu")

    def sigmoid(self) -> "Symbol":
        return self._op("Sigmoid")

    def tanh(self) -> "Symbol":
        return self._op("Tanh")

    def addcmul(self, first: "Symbol", second: "Symbol") -> "Symbol":
        return self + first._op("Mul", second)

    def lerp(self, end: "Symbol", weight: "Symbol") -> "Symbol":
        return self.addcmul(weight, end._op("Sub", self))

    def index_select(self, axis: int, indices: "Symbol") -> "Symbol":
        return self._op("Gather", indices, axis=axis)

    def unsqueeze(self, axis: int) -> "Symbol":
        return self._op("Unsqueeze", torch.tensor([axis]), width=1 if axis == -1 else None)

    def split(self, widths: Sequence[int], axis: int) -> list["Symbol"]:
        ends = torch.tensor(widths).cumsum(0)[:, None]
        axes = torch.tensor([axis])
        return [self._op("Slice", end - width, end, axes, width=width) for end, width in zip(ends, widths, strict=True)]

    def chunk(self, count: int, axis: int) -> list["Symbol"]:
        return self.split([self.shape[-1] // count] * count, axis)

    @staticmethod
    def cat(symbols: Sequence["Symbol"], axis: int) -> "Symbol":
        return symbols[0]._op("Concat", *symbols[1:], axis=axis)

    @staticmethod
    def stack(symbols: Sequence["Symbol"], axis: int) -> "Symbol":
        return Symbol.cat([symbol.unsqueeze(axis) for symbol in symbols], axis)

    def _unchanged(self, *args: Any, **kwargs: Any) -> "Symbol":
        return self

    dropout = to = float = _unchanged  # type: ignore[assignment]


def traced(function: Callable[..., Any]) -> Callable[..., Any]:
    """`function` for inference on float32 and int64 tensors, traced at its first call."""
    sessions: list[Any] = []

    def run(*tensors: Tensor) -> Tensor | list[Tensor]:
        inputs = {f"input{index}": tensor.contiguous().numpy() for index, tensor in enumerate(tensors)}
        if not sessions:
            graph = Graph()
            result = function(*(Symbol(graph, name, array.shape[-1]) for name, array in inputs.items()))
            outputs = [result.name] if isinstance(result, Symbol) else [symbol.name for symbol in result]
            types = {name: array.dtype for name, array in inputs.items()}
            sessions.append(start_session(graph.serialize(types, outputs), threads=1))
        results = [torch.from_numpy(array) for array in sessions[0].run(None, inputs)]
        return results[0] if len(results) == 1 else results

    return run
