"""Equations that write `10` for the text's `10%`, restated over the percentage itself.

Each such number is the quantity times 100. The hundreds are carried up the expression so that they cancel:
`x * (100 + 10) / 100` becomes `x * (1 + 10%)`. Where they do not cancel, a `* 100` stays.
"""

from collections.abc import Collection
from dataclasses import dataclass
from fractions import Fraction

from ...algebra.chains import Term, close, invert, join
from ...algebra.expression import Expression, Number, Operation, leaves
from ...algebra.operators import OPERATORS


@dataclass(frozen=True)
class _Scaled:
    """One value in two forms: `whole`, and `rest * 100 ** power`."""

    whole: Expression
    rest: Term | None
    power: int = 0
    has_percentage: bool = False


@dataclass(frozen=True)
class Hundreds:
    """Cancels hundreds in one problem's equation."""

    percentages: Collection[Fraction]  # the values of the text's percentages
    bare: Collection[Fraction]  # numbers in the equation that are a percentage without its sign
    given: Collection[Fraction]  # the values of all the text's quantities
    one: Number
    hundred: Number

    def cancel(self, expression: Expression) -> Expression:
        return self._scale(expression).whole

    def _scale(self, node: Expression, may_be_scale: bool = False) -> _Scaled:
        if isinstance(node, Number):
            return self._scale_number(node, may_be_scale)
        if (row := OPERATORS[node.op]).arity != 2:
            return _Scaled(listed := node.map(self.cancel), (listed, False))
        left = self._scale(node.left, row.family == "sum" and self._is_bare(node.right))
        right = self._scale(node.right, node.op == "/" or (row.family == "sum" and self._is_bare(node.left)))
        whole: Expression = Operation(node.op, left.whole, right.whole)
        has_percentage = left.has_percentage or right.has_percentage
        if row.family == "product":
            rest = join("product", left.rest, invert(right.rest, row.inverts))
            power = left.power + (-right.power if row.inverts else right.power)
        elif row.family == "sum" and left.power == right.power != 0:
            terms = (close("product", side.rest, self.one) for side in (left, right))
            rest, power = (Operation(node.op, *terms), False), left.power
        else:
            return _Scaled(whole, (whole, False), 0, has_percentage)
        if has_percentage:
            whole = min(whole, self._multiply_out(rest, power), key=lambda form: sum(1 for _ in leaves(form)))
        return _Scaled(whole, rest if power else (whole, False), power, has_percentage)

    def _scale_number(self, number: Number, may_be_scale: bool) -> _Scaled:
        if self._is_bare(number):
            percentage = Number(number.value / 100)
            return _Scaled(Operation("*", percentage, self.hundred), (percentage, False), 1, has_percentage=True)
        if number.value == 100 and (may_be_scale or number.source or 100 not in self.given):
            return _Scaled(number, None, 1)
        if number.value * 100 == 1 and number.value not in self.given:
            return _Scaled(number, None, -1)
        return _Scaled(number, (number, False), 0, number.source is None and number.value in self.percentages)

    def _is_bare(self, node: Expression) -> bool:
        return isinstance(node, Number) and node.source is None and node.value in self.bare

    def _multiply_out(self, rest: Term | None, power: int) -> Expression:
        for _ in range(abs(power)):
            rest = join("product", rest, (self.hundred, power < 0))
        return close("product", rest, self.one)
