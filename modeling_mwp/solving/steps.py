"""The lines of a working: each step's numbers, sources, unit and text."""

import re
from collections.abc import Sequence
from fractions import Fraction

from ..algebra.expression import (
    IMPLIED,
    Expression,
    Number,
    Operation,
    Source,
    as_operand,
    evaluate,
    format_exact,
    format_expression,
    leaves,
)
from ..algebra.numbers import Value
from ..algebra.operators import OPERATORS, apply
from ..reading.units import unit_named
from .display import Writer, Written, with_unit
from .solution import Step

ROOTS = {Fraction(1, 2): "√{}", Fraction(1, 3): "∛{}"}
IN_CHINESE = {  # the forms that have words
    "floordiv": "{} ÷ {}（去尾）",
    "ceildiv": "{} ÷ {}（进一）",
    "mod": "{} ÷ {}的余数",
    "round": "{}精确到{}",
    "digit": "{}中计数单位是{}的数字",
    "place": "{}中的{}表示的数",
    "sum": "{}的和",
    "mean": "{}的平均数",
    "median": "{}的中位数",
    "mode": "{}的众数",
    "range": "{}的极差",
    "gcd": "{}的最大公因数",
    "lcm": "{}的最小公倍数",
    "next": "{}的下一个数",
    **dict.fromkeys(("max", "most"), "{}中最大的数"),
    **dict.fromkeys(("min", "least"), "{}中最小的数"),
    **dict.fromkeys(("elapsed", "elapsed12"), "从{1}到{0}"),
}
_KEEP_THE_UNIT = ("+", "-", "sum", "mean", "median", "mode", "range", "max", "min", "gcd", "lcm", "next")


def _same(first: str | None, second: str | None) -> bool:
    return first is not None and second is not None and (unit_named(first) or first) == (unit_named(second) or second)


class _Lines:
    def __init__(self, writer: Writer, written: Written) -> None:
        self.writer, self.written, self.problem = writer, written, writer.problem
        self.done: dict[int, tuple[Value, Source]] = {}  # by identity, as hashing a tree of fractions is slow
        self.steps: list[Step] = []

    def _operand(self, node: Expression) -> tuple[Value, Source]:
        if isinstance(node, Operation):
            return self.done[id(node)]
        source = node.source or IMPLIED
        if source.kind == "quantity" and (index := source.index - len(self.problem.quantities)) >= 0:
            source = Source("fact", index, self.problem.facts[index].text)
        return evaluate(node), source

    def _unit_of(self, source: Source) -> str | None:
        if source.kind == "quantity":
            return self.problem.quantities[source.index].unit
        return self.steps[source.index].unit if source.kind == "step" else None

    def _unit(self, node: Operation, sources: Sequence[Source]) -> str | None:
        """Only where the written units leave no doubt."""
        if node is self.writer.answer and self.written.kind == "number" and self.written.unit not in (None, "%"):
            return self.written.unit
        if node.op.startswith("elapsed"):
            return "分钟" if self.problem.language == "zh" else "minutes"
        units = list(map(self._unit_of, sources))
        if node.op in _KEEP_THE_UNIT and all(_same(units[0], unit) for unit in units):
            return units[0]
        if node.op in ("*", "/") and sources[1].kind == "fact":
            fact = self.problem.facts[sources[1].index]
            before, after = (fact.large, fact.small) if node.op == "*" else (fact.small, fact.large)
            if _same(units[0], before) and (unit := unit_named(after)):
                return after if self.problem.language == "zh" else unit.name(True)
        return None

    def _text(self, node: Operation, values: Sequence[Value], result: Value, unit: str | None) -> str:
        row, shown = OPERATORS[node.op], list(map(self.writer.value, node.operands, values))
        form, comma = (IN_CHINESE.get(node.op, row.form), "、") if self.problem.language == "zh" else (row.form, ", ")
        if node.op == "^" and isinstance(node.right, Number) and node.right.source == IMPLIED:
            form = ROOTS.get(node.right.value, form)
        working = form.format(*map(as_operand, shown)) if row.arity else form.format(comma.join(shown))
        if row.gives == "truth":
            return f"{working}? {self.writer.truth(bool(result))}"
        if row.gives == "ratio":
            return f"{working} = {Fraction(result).numerator} : {Fraction(result).denominator}"
        is_as_shown = self.written.unit != "%" and not self.written.display.startswith(("about", "约"))
        if node is self.writer.answer and self.written.kind == "number" and is_as_shown:
            return f"{working} = {self.written.display}"
        shown_as = node.left if row.gives == "choice" else node
        return f"{working} = {with_unit(self.writer.value(shown_as, result), result, unit)}"

    def _equation(self, equation: Expression) -> str:
        text = format_expression(equation, lambda value: as_operand(self.writer.number(value)))
        text = re.sub(r"(?<![/^] )\b([xy]) \* ([\d.]+)(?![\d.]| \^)", r"\2\1", text)
        text = re.sub(r"(?<![/^] )(?<![\d.])([\d.]+) \* ([xy])\b", r"\1\2", text)
        return text.replace(" * ", " × ").replace(" / ", " ÷ ")

    def _solving(self, node: Operation) -> Step:
        *equations, unknown = node.operands
        numbers = (leaf for equation in equations for leaf in leaves(equation))
        given = dict.fromkeys(
            self._operand(leaf) for leaf in numbers if not leaf.source or leaf.source.kind != "unknown"
        )
        is_chinese, result = self.problem.language == "zh", evaluate(unknown)
        stated = ("，" if is_chinese else " and ").join(map(self._equation, equations))
        text = (
            f"{stated}{'，解得 ' if is_chinese else ', so '}{format_expression(unknown)} = {self.writer.number(result)}"
        )
        return Step.on_list("solve", list(given), result, text)

    def add(self, node: Operation) -> None:
        if node.op == "solve":
            step, result = self._solving(node), evaluate(node.right)
        else:
            values, sources = zip(*(operands := list(map(self._operand, node.operands))), strict=True)
            result, unit = apply(node.op, *values), self._unit(node, sources)
            text = self._text(node, values, result, unit)
            if OPERATORS[node.op].arity == 2:
                left, right = map(format_exact, values)
                step = Step(left, node.op, right, format_exact(result), sources[0], sources[1], text, unit)
            else:
                step = Step.on_list(node.op, operands, result, text, unit)
        self.done[id(node)] = result, Source("step", len(self.steps))
        self.steps.append(step)


def write_steps(order: Sequence[Operation], writer: Writer, written: Written) -> list[Step]:
    lines = _Lines(writer, written)
    for node in order:
        if node.op != "and":  # which only gathers the answers
            lines.add(node)
    return lines.steps
