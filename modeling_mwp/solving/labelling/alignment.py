"""Tying each number of an equation to a quantity of its problem or a constant of the model."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from fractions import Fraction

from ...algebra.chains import map_leaves
from ...algebra.expression import Expression, Number, Operation, Source, evaluate, format_number, leaves
from ...algebra.operators import Value
from ...errors import ProblemError
from ...reading.problem import Quantity
from .rewriting import Rewriter


def align(expression: Expression, quantities: Sequence[Quantity], constants: Sequence[Fraction]) -> Operation:
    """The same value, with a source on every leaf. Raises `ProblemError` naming a number that has none."""
    expression = map_leaves(expression, lambda leaf: Number(leaf.value))
    value = evaluate(expression)
    rewriter = Rewriter(quantities, constants)
    rewritten = rewriter.rewrite(expression)
    if isinstance(rewritten, Number):  # the model always takes at least one step
        rewritten = Operation("*", rewritten, rewriter.one)
    known = {*rewriter.given, *constants}
    if missing := [leaf.value for leaf in leaves(rewritten) if leaf.value not in known]:
        # Name a number that the user wrote, rather than one that a rewrite brought in.
        written = [leaf.value for leaf in leaves(expression) if leaf.value not in known]
        culprit = next((number for number in written if number in missing), (written or missing)[0])
        raise ProblemError(
            f"the equation needs {format_number(culprit)}, which is neither a quantity in the text nor a constant"
        )
    aligned = _Binder(quantities, constants).bind_operation(rewritten)
    if not _equal(evaluate(aligned), value):
        raise ProblemError("the equation changes its value when it is restated over the problem's quantities")
    return aligned


def _equal(a: Value, b: Value) -> bool:
    exact = isinstance(a, Fraction) and isinstance(b, Fraction)
    return a == b if exact else math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-9)


class _Binder:
    """Hands out sources from left to right: equal quantities are taken in turn."""

    def __init__(self, quantities: Sequence[Quantity], constants: Sequence[Fraction]) -> None:
        self.constants = constants
        self.places: dict[Fraction, list[int]] = defaultdict(list)
        for index, quantity in enumerate(quantities):
            self.places[quantity.value].append(index)
        self.uses: Counter[Fraction] = Counter()
        self.bound: dict[Operation, Operation] = {}

    def bind_operation(self, node: Operation) -> Operation:
        # A repeated part is the same step again, unless the text gives all of its numbers a second time.
        if node not in self.bound or all(self._has_unused(leaf.value) for leaf in leaves(node) if not leaf.source):
            self.bound[node] = Operation(node.op, self._bind(node.left), self._bind(node.right))
        return self.bound[node]

    def _has_unused(self, value: Fraction) -> bool:
        return self.uses[value] < len(self.places[value]) or not self.places[value]

    def _bind(self, node: Expression) -> Expression:
        if isinstance(node, Operation):
            return self.bind_operation(node)
        if node.source:
            return node
        value, places = node.value, self.places[node.value]
        # A further 1 is the whole, as in `1 - 20%`, more often than it is the text's 1 again.
        if not places or (value == 1 and value in self.constants and not self._has_unused(value)):
            return Number(value, Source("constant", self.constants.index(value)))
        self.uses[value] += 1
        return Number(value, Source("quantity", places[(self.uses[value] - 1) % len(places)]))
