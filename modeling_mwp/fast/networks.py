"""The decoder's networks as ONNX graphs, so that a step is three calls and not hundreds.

They compute what `decoder.py` and its parts do, and tests hold the two together.
"""

from collections.abc import Callable

import numpy as np

from ..expression import FAMILIES, OperatorLayout
from ..settings import Settings
from .graph import Graph, Weights

Network = Callable[..., list[np.ndarray]]
Affine = tuple[np.ndarray, np.ndarray]  # weight [outputs, inputs] and bias


def _chain(first: Affine, second: Affine) -> Affine:
    """Two linear layers with nothing between them are one."""
    return second[0] @ first[0], second[0] @ first[1] + second[1]


class _DecoderGraph(Graph):
    """With `flat`, every value is a matrix, whose product and sum are one operation."""

    def __init__(self, settings: Settings, weight: Weights, flat: bool = False) -> None:
        super().__init__()
        self.settings, self.weight, self.flat = settings, weight, flat

    def affine(self, name: str) -> Affine:
        return self.weight(f"{name}.weight"), self.weight(f"{name}.bias")

    def linear(self, inputs: str, layer: tuple[np.ndarray, np.ndarray | str]) -> str:
        if self.flat:
            return self.node("Gemm", inputs, *layer, transB=1)
        return self.node("Add", self.node("MatMul", inputs, layer[0].T), layer[1])

    def norm(self, inputs: str, name: str) -> str:
        return self.node("LayerNormalization", inputs, *self.affine(name), epsilon=1e-5)

    def hidden(self, inputs: str, name: str, first_done: bool = False) -> str:
        """The hidden layers of a `layers.mlp`, each of which is four modules."""
        for index in range(0, 4 * self.settings.mlp_layers, 4):
            if index or not first_done:
                inputs = self.linear(inputs, self.affine(f"{name}.{index}"))
            inputs = self.node("Relu", self.norm(inputs, f"{name}.{index + 1}"))
        return inputs

    def last(self, name: str) -> Affine:
        return self.affine(f"{name}.{4 * self.settings.mlp_layers}")

    def mlp(self, inputs: str, name: str, first_done: bool = False) -> str:
        return self.linear(self.hidden(inputs, name, first_done), self.last(name))

    def gru(self, inputs: str, states: str, name: str, before: Affine | None = None) -> str:
        """A `layers.SharedStateGRU`, after the layer `before`. In a flat graph, "rows" gives each input's state."""

        def shared(values: str) -> str:
            return self.node("Gather", values, "rows") if self.flat else values

        layers = self.affine(f"{name}.from_input"), self.affine(f"{name}.from_state")
        arrays = (*(layers[0] if before is None else _chain(before, layers[0])), *layers[1])
        *gates, (weight, bias, *of_state) = zip(*(np.split(array, 3) for array in arrays), strict=True)
        reset, update = (
            self.node("Sigmoid", self.linear(inputs, (own, shared(self.linear(states, (other, first + second))))))
            for own, first, other, second in gates
        )
        recalled = self.node("Mul", reset, shared(self.linear(states, (of_state[0], of_state[1]))))
        new = self.node("Tanh", self.node("Add", self.linear(inputs, (weight, bias)), recalled))
        return self.node("Add", new, self.node("Mul", update, self.node("Sub", shared(states), new)))

    def operands(self, vectors: str) -> list[str]:
        """All that a step needs to know of each operand: its vector, its `var` and its term in the rest."""
        outputs = [vectors, self.mlp(vectors, "scorer.var")]
        if self.settings.see_rest:
            bounds = np.array([[len(self.settings.constants)], [2**31], [1]])
            outputs.append(self.mlp(self.node("Slice", vectors, *bounds), "rest.phi"))
        return outputs

    def parts(self, vectors: str, layout: OperatorLayout) -> str:
        """[K, D] to [P * K, D], already through the first layer of rho, of whose bias each side takes half."""
        parts = []
        firsts = {name: self.affine(f"constructor.rho_first.{name}") for name in {*FAMILIES, *layout.networks}}
        halved = {name: (weight, bias / 2) for name, (weight, bias) in firsts.items()}
        for family in FAMILIES:
            both = self.node("Concat", vectors, self.mlp(vectors, f"constructor.inverse.{family}"), axis=0)
            phi = f"constructor.phi.{family}"
            parts.append(self.linear(self.hidden(both, phi), _chain(self.last(phi), halved[family])))
        if layout.sides:
            hidden = self.hidden(vectors, "constructor.sides")
            weights, biases = (np.split(array, layout.sides) for array in self.last("constructor.sides"))
            parts += [self.linear(hidden, _chain(side, halved["other"])) for side in zip(weights, biases, strict=True)]
        return self.node("Concat", *parts, axis=0)


def starting(settings: Settings, weight: Weights) -> Network:
    """From the question's mean, the constants, the quantities' tokens and their extras, to question and operands."""
    graph = _DecoderGraph(settings, weight)
    question, quantities = (
        graph.norm(graph.linear(name, graph.affine(f"{name}_input.0")), f"{name}_input.1")
        for name in ("question", "quantity")
    )
    vectors = graph.node("Concat", "constants", graph.node("Add", quantities, "extras"), axis=1)
    inputs = dict.fromkeys(("question", "constants", "quantity", "extras"), "float32")
    return graph.start(inputs, [question, *graph.operands(vectors)], threads=1)


def constructing(settings: Settings, weight: Weights, threads: int) -> Network:
    """From the kept operands to each candidate's vector, that vector with its extras, and its `expr` score."""
    graph, layout = _DecoderGraph(settings, weight, flat=True), OperatorLayout.of(settings.operators)
    parts = graph.parts("operands", layout)
    sums = graph.node("Add", graph.node("Gather", parts, "left"), graph.node("Gather", parts, "right"))
    networks = list(dict.fromkeys(layout.networks))
    chunks = zip(graph.nodes_of("Split", len(networks), sums, "sizes", axis=0), networks, strict=True)
    joined = [graph.mlp(chunk, f"constructor.rho_rest.{name}", first_done=True) for chunk, name in chunks]
    vectors = graph.norm(graph.node("Concat", *joined, axis=0), "constructor.norm")
    expressions = graph.node("Add", vectors, "extras")
    inputs = dict.fromkeys(("operands", "extras"), "float32") | dict.fromkeys(("left", "right", "sizes"), "int64")
    return graph.start(inputs, [vectors, expressions, graph.mlp(expressions, "scorer.expr")], threads)


def stopping(settings: Settings, weight: Weights, threads: int) -> Network:
    """From candidates' vectors, the questions and each candidate's row, to its `stop` scores."""
    graph, name = _DecoderGraph(settings, weight, flat=True), "scorer.stop"
    hidden, last = graph.hidden("expressions", f"{name}.mlp"), graph.last(f"{name}.mlp")
    if settings.question_guidance:
        hidden, last = graph.gru(hidden, "question", f"{name}.cell", before=last), graph.affine(f"{name}.read_out")
    if len(last[1]) != (2 if settings.stopping == "first_stop" else 1):
        raise ValueError(f"its {name} was not made for {settings.stopping}")
    inputs = {"expressions": "float32", "question": "float32", "rows": "int64"}
    return graph.start(inputs, [graph.linear(hidden, last)], threads)


def advancing(settings: Settings, weight: Weights, threads: int) -> Network:
    """The rationalizer: from operands [B, N, D], expression and question [B, 1, D], to the next operands."""
    graph = _DecoderGraph(settings, weight)
    updated = graph.gru("operands", "expression", "rationalizer.by_expression")
    if settings.question_guidance:
        updated = graph.gru(updated, "question", "rationalizer.by_question")
    updated = graph.norm(graph.node("Add", "operands", updated) if settings.residual else updated, "rationalizer.norm")
    inputs = dict.fromkeys(("operands", "expression", "question"), "float32")
    return graph.start(inputs, graph.operands(graph.node("Concat", updated, "expression", axis=1)), threads)
