"""Tying each number of an equation to a quantity of its problem or a constant of the model."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from fractions import Fraction

from ...algebra.expression import Expression, Number, Operation, Source, evaluate, format_number, leaves
from ...algebra.numbers import Value
from ...algebra.systems import without_unknowns
from ...errors import ProblemError
from ...reading.problem import Quantity
from .lists import with_lists
from .rewriting import Rewriter, is_compound, written_numbers


def align(
    expression: Expression,
    quantities: Sequence[Quantity],
    constants: Sequence[Fraction],
    operators: Collection[str] = (),
    text: str = "",
) -> Expression:
    """The same value, with a source on every leaf. Raises `ProblemError` naming a number that has none.

    With a model's `operators` and the problem's `text`, it is restated in the steps that the model has.
    """
    value = evaluate(without_unknowns(expression))
    rewriter = Rewriter([quantity for quantity in quantities if quantity.kind != "clock"], constants)
    rewritten = with_lists(rewriter.rewrite(expression), text, operators)
    if isinstance(rewritten, Number) and "value" not in operators:  # a model always takes at least one step
        rewritten = Operation("*", rewritten, rewriter.one)
    known = {*rewriter.given, *constants}
    if missing := [leaf.value for leaf in leaves(rewritten) if leaf.value not in known and not leaf.source]:
        # Name a number that the user wrote, rather than one that a rewrite brought in.
        written = [leaf.value for leaf in leaves(expression) if leaf.value not in known]
        culprit = next((number for number in written if number in missing), (written or missing)[0])
        raise ProblemError(
            f"the equation needs {format_number(culprit)}, which is neither a quantity in the text nor a constant"
        )
    aligned = _Binder(quantities, constants).bind(rewritten)
    if not _equal(evaluate(without_unknowns(aligned)), value):
        raise ProblemError("the equation changes its value when it is restated over the problem's quantities")
    _check_not_taken_apart(aligned, quantities)
    return aligned


def _check_not_taken_apart(aligned: Expression, quantities: Sequence[Quantity]) -> None:
    """The 8 of "8 a.m." is also a constant, and a model that is taught to use it so learns to guess."""
    sources = {leaf.source: leaf.value for leaf in leaves(aligned) if leaf.source}
    constants = {value for source, value in sources.items() if source.kind == "constant"}
    for index, quantity in enumerate(quantities):
        is_whole = quantity.kind == "clock" or is_compound(quantity)
        if is_whole and Source("quantity", index) not in sources and constants & set(written_numbers(quantity)):
            raise ProblemError("the equation takes a clock time, or an amount in two units, apart")


def _equal(a: Value, b: Value) -> bool:
    exact = isinstance(a, Fraction) and isinstance(b, Fraction)
    return a == b if exact else math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-9)


class _Binder:
    """Hands out sources from left to right: equal quantities are taken in turn."""

    def __init__(self, quantities: Sequence[Quantity], constants: Sequence[Fraction]) -> None:
        self.constants = constants
        self.places: dict[Fraction, list[int]] = defaultdict(list)
        for index, quantity in enumerate(quantities):
            if quantity.kind != "clock" and not (quantity.kind == "fact" and self.places[quantity.value]):
                self.places[quantity.value].append(index)
        self.uses: Counter[Fraction] = Counter()
        self.bound: dict[Operation, Operation] = {}

    def _bind_operation(self, node: Operation) -> Operation:
        # A repeated part is the same step again, unless the text gives all of its numbers a second time.
        if node not in self.bound or all(self._has_unused(leaf.value) for leaf in leaves(node) if not leaf.source):
            self.bound[node] = node.map(self.bind)
        return self.bound[node]

    def _has_unused(self, value: Fraction) -> bool:
        return self.uses[value] < len(self.places[value]) or not self.places[value]

    def bind(self, node: Expression) -> Expression:
        if isinstance(node, Operation):
            return self._bind_operation(node)
        if node.source:
            return node
        value, places = node.value, self.places[node.value]
        # A further 1 is the whole, as in `1 - 20%`, more often than it is the text's 1 again.
        if not places or (value == 1 and value in self.constants and not self._has_unused(value)):
            return Number(value, Source("constant", self.constants.index(value)))
        self.uses[value] += 1
        return Number(value, Source("quantity", places[(self.uses[value] - 1) % len(places)]))
