"""A pupil's working as a program: each number tied to the problem or to an earlier line, and each line checked."""

import math
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import pairwise
from typing import Literal, NamedTuple

from ..algebra.chains import map_leaves
from ..algebra.equations import has_unknown, solve_equation
from ..algebra.expression import UNKNOWN, Expression, Number, Operation, evaluate, leaves
from ..algebra.numbers import Value
from ..algebra.operators import DAY, OPERATORS
from ..errors import ProblemError
from ..reading.units.names import unit_named
from .amounts import factor
from .response import Amount, Line, Side, Statement

Kind = Literal["slip", "wrong operation", "needless number", "unit", "stopped early"]
DAY_IN_SECONDS = 60 * DAY


class Mistake(NamedTuple):
    line: int | None
    kind: Kind


class Node(NamedTuple):
    """A number, or an operator on earlier nodes."""

    line: int
    value: float = math.nan  # of a number
    op: str | None = None
    operands: tuple[int, ...] = ()


def run(nodes: Sequence[Node]) -> list[float]:
    """Every node's value, as it would be with no slip. Floats will do to compare one method with another."""
    values: list[float] = []
    for _, value, op, operands in nodes:
        try:
            values.append(value if op is None else float(OPERATORS[op].exact(*[values[one] for one in operands])))
        except (ArithmeticError, ValueError, TypeError):
            values.append(math.nan)
    return values


def _amount(side: Side, line: Line) -> Amount | None:
    """The side's amount, if it is nothing else."""
    source = side.tree.source if isinstance(side.tree, Number) else None
    return line.amounts[source.index] if source and source.kind == "quantity" else None


def _in_unit(tree: Expression, line: Line, unit: str | None) -> Expression:
    """With each amount that converts to `unit` converted."""

    def convert(leaf: Number) -> Expression:
        own = leaf.source and leaf.source.kind == "quantity" and line.amounts[leaf.source.index].unit
        ratio = factor(own, unit) if own and unit else None
        return leaf if ratio in (None, 1) else Operation("*", leaf, Number(Fraction(ratio)))

    return map_leaves(tree, convert)


def _gives(value: Value, stated: Value, amount: Amount | None, is_rough: bool) -> bool:
    """Exactly, or rounded or cut short where its decimals go on. 75% may stand for 75."""
    if math.isclose(value, stated, rel_tol=1e-9) or amount is None:
        return math.isclose(value, stated, rel_tol=1e-9)
    if amount.kind == "clock":
        return not (value - stated) % (DAY // 2)
    if is_rough:
        return math.fabs(value - stated) < max(math.fabs(value) / 5, 1)
    goes_on = amount.places > 0 and (Fraction(value) * 10 ** max(2, amount.places)).denominator > 1
    if goes_on and math.fabs(value - stated) < Fraction(1, 10**amount.places):
        return True
    return amount.kind == "percent" and _gives(value, stated * 100, Amount(amount.value, amount.text), False)


@dataclass
class Working:
    given: Collection[Fraction]  # the problem's numbers
    rounds: bool = False  # whether the problem calls for rounding, so that 53 ÷ 6 = 8 is no slip
    units: Collection[str] = ()  # the problem's, any of which a bare number may be in
    nodes: list[Node] = field(default_factory=list)
    results: dict[Value, int] = field(default_factory=dict)  # each as it was stated, with its node
    unused: set[int] = field(default_factory=set)
    faults: list[Mistake] = field(default_factory=list)  # what is false whatever the problem says
    _last: tuple[Value, int] | None = None  # what a line that starts with an equals sign goes on from
    _last_unit: str | None = None
    _whole: Fraction | None = None  # as `10% = 36` implies it
    _unknown: tuple[Value, int] | None = None

    @classmethod
    def of(cls, lines: Iterable[Line], given: Collection[Fraction], rounds: bool, units: Collection[str]) -> "Working":
        working = cls(given, rounds, units)
        for line in lines:
            for statement in line.statements:
                with suppress(ProblemError, OverflowError):  # what cannot be worked out is passed over
                    working._read(statement, line)
            working._last_unit = line.said[-1].unit if line.said else None
        return working

    def _add(self, node: Node) -> int:
        self.nodes.append(node)
        return len(self.nodes) - 1

    def add_tree(self, tree: Expression, line: int) -> int:
        """A number is an earlier result, unless that has had its use and the problem gives the number too."""
        if isinstance(tree, Operation):
            return self._add(Node(line, op=tree.op, operands=tuple(self.add_tree(one, line) for one in tree.operands)))
        if (earlier := self.results.get(tree.value)) is not None and (
            earlier in self.unused or tree.value not in self.given
        ):
            self.unused.discard(earlier)
            return earlier
        return self._add(Node(line, float(tree.value)))

    def _state(self, value: Value, node: int) -> None:
        self.results[value], self._last = node, (value, node)
        self.unused.add(node)

    def _equation(self, statement: Statement, line: Line) -> None:
        """Each equation must have the solution of the one before."""
        left, right, *rest = statement.sides
        if left.tree == UNKNOWN and self._unknown is None and not has_unknown(right.tree):  # it only names the result
            return self._read(Statement((right, *rest), statement.is_rough), line)
        value = evaluate(solve_equation(left.tree, right.tree))
        before, node = self._unknown or (value, self._add(Node(line.number, float(value))))
        if not _gives(before, value, _amount(right, line), statement.is_rough):
            self.faults.append(Mistake(line.number, "slip"))
        for side in rest[-1:]:
            if not has_unknown(right.tree) and not self._follows(right, side, line, statement.is_rough):
                self.faults.append(Mistake(line.number, "slip"))
            value = evaluate(side.tree) if left.tree == UNKNOWN else value
        self._unknown = value, node
        return self._state(value, node)

    def _follows(self, before: Side, after: Side, line: Line, is_rough: bool) -> bool:
        amount, stated, tree = _amount(after, line), evaluate(after.tree), before.tree
        if after.remainder and isinstance(tree, Operation) and tree.op == "/":
            return divmod(evaluate(tree.left), evaluate(tree.right)) == (stated, after.remainder.value)
        value = evaluate(tree)
        if _gives(value, stated, amount, is_rough) or (self.rounds and value % 1 and math.fabs(value - stated) < 1):
            return True
        if self.rounds and before.remainder and stated == value + 1:  # 8 r 5 = 9 vans
            return True
        if (
            amount
            and amount.unit
            and any((ratio := factor(unit, amount.unit)) and value * ratio == stated for unit in self.units)
        ):
            return True
        if any(one.kind == "clock" for one in line.amounts):
            minutes = evaluate(_in_unit(tree, line, "minute")) - evaluate(_in_unit(after.tree, line, "minute"))
            return not minutes % (DAY // 2)
        units = dict.fromkeys(one.unit for one in line.amounts if one.unit)
        is_percentage = (
            isinstance(tree, Operation)
            and any(one.kind == "percent" for one in line.amounts[:-1])
            and self._of_percent(tree, line) == stated
        )
        return is_percentage or any(
            _gives(evaluate(_in_unit(tree, line, unit)), evaluate(_in_unit(after.tree, line, unit)), None, False)
            for unit in units
        )

    def _of_percent(self, tree: Operation, line: Line) -> Value | None:
        """`80 - 25%` as a till takes it."""
        share = _amount(Side(tree.right), line)
        if tree.op in "+-" and share and share.kind == "percent":
            return evaluate(tree.left) * (1 + share.value * (1 if tree.op == "+" else -1))
        return None

    def _restate(self, first: Amount, second: Amount, line: int) -> None:
        """As in `3 hours = 180 minutes`, `10% = 36` or `3 boxes = 36 eggs`."""
        ratio = factor(first.unit, second.unit) if first.unit and second.unit else None
        node, is_true = None, _gives(first.value, second.value, second, False)
        if ratio and first.value:
            units = [unit_named(one.unit or "") for one in (first, second)]
            is_loose = any(
                unit and unit.dimension == "time" and unit.size >= DAY_IN_SECONDS for unit in units
            )  # a working day
            if not is_loose and not _gives(first.value * ratio, second.value, second, False):
                self.faults.append(Mistake(line, "unit"))
            scale = self._add(Node(line, float(second.value / first.value if is_loose else ratio)))
            node = self._add(Node(line, op="*", operands=(self.add_tree(Number(first.value), line), scale)))
        elif not is_true and first.kind in ("fraction", "percent") and first.value and not first.unit:
            is_shifted = second.value / first.value in (10, Fraction(1, 10))  # as in 5% = 0.5
            is_amount = second.value >= 1 or second.unit or (first.kind == "percent" and not is_shifted)
            is_share = second.kind == "number" and is_amount and first.value <= 1
            self._whole = self._whole or (second.value / first.value if is_share else None)
            if not is_share or not _gives(first.value * (self._whole or 0), second.value, second, False):
                self.faults.append(Mistake(line, "slip"))
            node = self._add(Node(line, float(first.value * (self._whole or 1) if is_share else first.value)))
        if node is None:
            node = self.add_tree(Number(first.value), line) if is_true else self._add(Node(line, float(second.value)))
        self._state(second.value, node)

    def _read(self, statement: Statement, line: Line) -> None:
        sides, node = list(statement.sides), None
        if any(has_unknown(side.tree) for side in sides):
            return self._equation(statement, line) if len(sides) > 1 else None
        first, last = _amount(sides[0], line), _amount(sides[-1], line)
        if statement.goes_on and self._last:
            if len(sides) == 1 and last and last.unit and self._last_unit:
                return self._restate(Amount(Fraction(self._last[0]), "", unit=self._last_unit), last, line.number)
            sides, node = [Side(Number(Fraction(self._last[0]))), *sides], self._last[1]
        elif first and last and len(sides) == 2:
            return self._restate(first, last, line.number)
        elif first and len(sides) > 1 and not self._follows(sides[1], sides[0], line, statement.is_rough):
            is_label = len(sides) > 2 or first.after or first.kind != "number"  # as in `1 pen = 6 ÷ 3`
            sides = sides[1:] if is_label else sides[::-1]
        elif first:
            sides = sides[1:]
        if not sides or (node is None and len(sides) == 1 and isinstance(sides[0].tree, Number)):
            return None
        if node is None:
            plain = len(sides) == 1 or _gives(evaluate(sides[0].tree), evaluate(sides[1].tree), last, False)
            node = self.add_tree(
                sides[0].tree if plain else _in_unit(sides[0].tree, line, last.unit if last else None), line.number
            )
        for before, after in pairwise(sides):
            if self._follows(before, after, line, statement.is_rough):
                continue
            if isinstance(after.tree, Operation) and next(leaves(after.tree)).value == evaluate(before.tree):
                self._state(evaluate(before.tree), node)  # 4 x 12 = 48 + 15 = 63 is two sums
                node = self.add_tree(after.tree, line.number)
            else:
                is_conversion = all((one := _amount(side, line)) and one.unit for side in (before, after))
                self.faults.append(Mistake(line.number, "unit" if is_conversion else "slip"))
        return self._state(evaluate(sides[-1].tree), node)
