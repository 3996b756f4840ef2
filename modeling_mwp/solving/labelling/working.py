"""Reading a training problem's working: an equation, or any of the forms in train/corpus/curriculum/README.md."""

import re
from collections.abc import Sequence
from fractions import Fraction
from itertools import count

from ...algebra.expression import UNKNOWNS, Expression, Number, Operation, Source
from ...algebra.operators import DAY
from ...algebra.parsing import Parser, parse_equation
from ...errors import ProblemError
from ...limits import MAX_EQUATION_CHARACTERS
from ...reading.problem import Quantity

_MORE_THAN_AN_EQUATION = re.compile(r"[;@<>]|==|\{[\d.]+\}|\[[\d./]+\]|\b(?:ratio|most|least)\(|[\d)%] ?, ")
_CLOCK = re.compile(r"@(\d\d?):(\d\d)([ap]?)")
_FACT = re.compile(r"\{(\d+(?:\.\d+)?)\}")
_AMOUNT = re.compile(r"\[(\d+(?:\.\d+)?)(?:/([1-9]\d*))?\]")
_RELATION = re.compile(r"==|[<>]=?|=")
_OPTION = re.compile(r" ?([^:]+(?::\d\d[^:]*)?): ")


class _Working(Parser):
    def __init__(self, text: str, quantities: Sequence[Quantity]) -> None:
        super().__init__(text)
        self.quantities, self.names = quantities, list[str]()

    def whole(self) -> Expression:
        parts = [self._statement()]
        while self._skip(";"):
            parts.append(self._statement())
        if self._peek():
            raise self._unexpected("an operator")
        return Operation("where", *parts) if parts[1:] else parts[0]

    def _skip(self, symbol: str) -> bool:
        self.position += (found := self._peek() == symbol)
        return found

    def _statement(self) -> Expression:
        listed = [self._expression(1)]
        if relation := _RELATION.match(self.text, self.position):
            self.position = relation.end()
            sides = listed[0], self._expression(1)
            return Operation(relation[0].replace("<", ">"), *(sides[::-1] if "<" in relation[0] else sides))
        while self._skip(","):
            listed.append(self._expression(1))
        return Operation("and", *listed) if listed[1:] else listed[0]

    def _infix(self) -> tuple[str, int] | None:
        return None if self._peek() == "x" else super()._infix()

    def _operand(self) -> Expression:
        self._peek()
        if match := _CLOCK.match(self.text, self.position):
            number = self._clock(int(match[1]), int(match[2]), match[3])
        elif match := _FACT.match(self.text, self.position):
            number = self._of_kind("fact", Fraction(match[1])) or Number(Fraction(match[1]))
        elif match := _AMOUNT.match(self.text, self.position):
            number = Number(Fraction(match[1]) / int(match[2] or 1))
        else:
            return super()._operand()
        self.position = match.end()
        return number

    def _of_kind(self, kind: str, value: Fraction | int, period: int | None = None) -> Number | None:
        for index, quantity in enumerate(self.quantities):
            gap = quantity.value - value
            if quantity.kind == kind and not (gap % period if period else gap):
                return Number(quantity.value, Source("quantity", index))
        return None

    def _clock(self, hour: int, minute: int, half: str) -> Number:
        minutes = 60 * (hour % 12 + 12 * (half == "p") if half else hour) + minute
        if found := self._of_kind("clock", minutes, DAY) or self._of_kind("clock", minutes, DAY // 2):
            return found
        raise ProblemError(f"the equation needs {hour}:{minute:02d}, which is no clock time in the text")

    def _call(self, name: str) -> Expression:
        if name not in (*UNKNOWNS, "ratio", "most", "least"):
            return super()._call(name)
        self.position += len(name)
        if name in UNKNOWNS:
            return UNKNOWNS[name]
        if self._peek() != "(":
            raise self._unexpected(f"'(' after {name}")
        if name == "ratio":
            return Operation(name, *self._bracketed(2))
        options = []
        for index in count():
            if not self._skip("," if index else "(") or not (named := _OPTION.match(self.text, self.position)):
                break
            self.position = named.end()
            self.names.append(named[1])
            options.append(self._expression(1))
        if not options or not self._skip(")"):
            raise self._unexpected("an option's name or ')'")
        return Operation(name, *options)


def parse_working(text: str, quantities: Sequence[Quantity]) -> tuple[Expression, list[str]]:
    """The expression, with its clock times and facts tied to `quantities`, and the names of a choice's options."""
    if len(text) > MAX_EQUATION_CHARACTERS or not _MORE_THAN_AN_EQUATION.search(text):
        return parse_equation(text), []
    try:
        return (parser := _Working(text, quantities)).whole(), parser.names
    except ProblemError:
        if re.search("[;@<>:]", text):
            raise
        return parse_equation(text), []  # such as `x = [3] × 4`
