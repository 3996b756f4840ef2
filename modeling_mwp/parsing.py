"""Equations as text: a small parser driven by the operator table. Nothing is passed to `eval`."""

import math
import numbers
import re
import unicodedata
from fractions import Fraction

from .errors import ProblemError
from .expression import OPERATORS, Expression, Number, Operation, evaluate, leaves
from .limits import MAX_DIGITS, MAX_EQUATION_CHARACTERS, MAX_EQUATION_STEPS, MAX_NESTING

_VULGAR_FRACTIONS = "¼½¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_PLAIN_FORMS = str.maketrans(
    {chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}  # full-width ASCII
    | dict.fromkeys("×·⋅∗✕", "*")
    | dict.fromkeys("÷∕⁄", "/")
    | dict.fromkeys("−–—‐‑", "-")
    | dict.fromkeys("$€£¥￥", " ")
    | {"【": "[", "】": "]"}
    | {char: "({}/{})".format(*unicodedata.normalize("NFKC", char).split("⁄")) for char in _VULGAR_FRACTIONS}
)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_POWER_PRECEDENCE = OPERATORS["^"].precedence or 0

_DECIMAL = re.compile(r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE](?P<exponent>[-+]?[0-9]+))?")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}(?:,[0-9]{3})+(?![0-9])(?:\.[0-9]*)?")
_MIXED_NUMBERS = (
    re.compile(r"([0-9]+) ?\( ?([0-9]+) ?/ ?([0-9]+) ?\)"),  # 1(1/2)
    re.compile(r"([0-9]+)\(\(([0-9]+)\)/\(([0-9]+)\)\)"),  # 1((1)/(2)), as Math23k writes answers
    re.compile(r"([0-9]+) ([0-9]+)/([0-9]+)(?![0-9.])"),  # 1 1/2
)
_NAME = re.compile(r"[^\W\d]\w*")
_UNKNOWN = re.compile(r"[^\W\d]\w*|\?|")


def parse_equation(text: str) -> Expression:
    """The expression in `18 + 7 - 4`, `x = 18 + 7 - 4` or `18 + 7 - 4 = 21`. Raises `ProblemError`."""
    if len(text) > MAX_EQUATION_CHARACTERS:
        raise ProblemError(f"the equation has {len(text):,} characters, over the limit of {MAX_EQUATION_CHARACTERS:,}")
    sides = [side.strip() for side in _plain(text).split("=")]
    if len(sides) > 1:
        sides = [side for side in sides if not _UNKNOWN.fullmatch(side)]
    if not any(sides):
        raise ProblemError("the equation is empty")
    expressions = [_Parser(side).parse() for side in sides]
    # The other sides only restate the result: `3 + 4 = 7`, or `x = 7 = 3 + 4`.
    expression = next((found for found in expressions if isinstance(found, Operation)), expressions[0])
    if (steps := sum(1 for _ in leaves(expression)) - 1) > MAX_EQUATION_STEPS:
        raise ProblemError(f"the equation has {steps} steps, over the limit of {MAX_EQUATION_STEPS}")
    return expression


def parse_number(value: object) -> Fraction | None:
    """A published answer such as 10, "10.00", "20/2", "1,000" or "15%"; None for anything that is not a number."""
    if isinstance(value, bool):
        return None
    if isinstance(value, int | Fraction):
        return Fraction(value)
    if isinstance(value, float):
        return Fraction(str(value)) if math.isfinite(value) else None
    if not isinstance(value, str | numbers.Number):
        return None
    try:
        expression = parse_equation(str(value))
        result = evaluate(expression)
    except ProblemError:
        return None
    return Fraction(result) if _is_one_number(expression) else None


def _is_one_number(expression: Expression) -> bool:
    if isinstance(expression, Number):
        return True
    if expression.op == "-" and expression.left == Number(Fraction(0)):
        return _is_one_number(expression.right)
    return expression.op == "/" and isinstance(expression.left, Number) and isinstance(expression.right, Number)


def _plain(text: str) -> str:
    text = re.sub(f"[{_SUPERSCRIPTS}]+", lambda match: "^" + unicodedata.normalize("NFKC", match[0]), text)
    return " ".join(text.translate(_PLAIN_FORMS).replace("**", "^").split())


def _decimal(text: str) -> Fraction:
    digits, _, exponent = text.lower().replace(",", "").partition("e")
    if len(digits.replace(".", "")) > MAX_DIGITS or abs(int(exponent or 0)) > MAX_DIGITS:
        raise ProblemError(f"a number in the equation is over the limit of {MAX_DIGITS} digits")
    return Fraction(digits) * Fraction(10) ** int(exponent or 0)


class _Parser:
    """Precedence climbing over one side of an equation."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.position = 0
        self.depth = 0
        self.steps = 0
        self.comma_separates = False  # true directly inside a call, where `1,200` is two arguments

    def parse(self) -> Expression:
        expression = self._expression(1)
        if self._peek():
            raise self._unexpected("an operator")
        return expression

    def _expression(self, lowest: int) -> Expression:
        left = self._signed()
        while (symbol := self._infix()) and (precedence := OPERATORS[symbol].precedence or 0) >= lowest:
            self.position += 1
            # A power groups to the right, the rest to the left.
            left = self._step(symbol, left, lowest=precedence + (symbol != "^"))
        return left

    def _step(self, symbol: str, left: Expression, lowest: int) -> Operation:
        self.steps += 1
        if self.steps > MAX_EQUATION_STEPS:
            raise ProblemError(f"the equation is over the limit of {MAX_EQUATION_STEPS} steps")
        return Operation(symbol, left, self._expression(lowest))

    def _infix(self) -> str | None:
        symbol = self._peek()
        if symbol in ("x", "X") and re.match(r" ?[0-9.(\[]", self.text[self.position + 1 : self.position + 3]):
            return "*"
        return symbol if symbol in OPERATORS else None

    def _signed(self) -> Expression:
        negative = False
        while (sign := self._peek()) in ("+", "-"):
            negative ^= sign == "-"
            self.position += 1
        operand = self._operand()
        if not negative:
            return operand
        if self._peek() == "^":  # -2^2 is -(2^2)
            self.position += 1
            operand = self._step("^", operand, _POWER_PRECEDENCE)
        return Number(-operand.value) if isinstance(operand, Number) else Operation("-", Number(Fraction(0)), operand)

    def _operand(self) -> Expression:
        operand: Expression
        if self._peek() in _CLOSERS:
            (operand,) = self._bracketed(arguments=1)
        elif (value := self._number()) is not None:
            operand = Number(value)
        elif name := _NAME.match(self.text, self.position):
            operand = self._call(name[0])
        else:
            raise self._unexpected("a number")
        if self._peek() != "%":
            return operand
        self.position += 1
        if isinstance(operand, Number):
            return Number(operand.value / 100)
        return Operation("/", operand, Number(Fraction(100)))

    def _number(self) -> Fraction | None:
        for pattern in _MIXED_NUMBERS:
            if match := pattern.match(self.text, self.position):
                whole, top, bottom = map(_decimal, match.groups())
                if top < bottom:
                    self.position = match.end()
                    return whole + top / bottom
        grouped = None if self.comma_separates else _GROUPED.match(self.text, self.position)
        if match := grouped or _DECIMAL.match(self.text, self.position):
            self.position = match.end()
            return _decimal(match[0])
        return None

    def _call(self, name: str) -> Operation:
        if name.lower() not in OPERATORS:
            calls = ", ".join(row.symbol for row in OPERATORS.values() if row.precedence is None)
            raise ProblemError(f"the equation has the name {name[:20]!r}; it may hold numbers, operators and {calls}")
        self.position += len(name)
        if self._peek() != "(":
            raise self._unexpected(f"'(' after {name}")
        return Operation(name.lower(), *self._bracketed(arguments=2))

    def _bracketed(self, arguments: int) -> list[Expression]:
        closer = _CLOSERS[self._peek()]
        self.position += 1
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise ProblemError(f"the equation's brackets are nested past the limit of {MAX_NESTING}")
        outer = self.comma_separates
        self.comma_separates = arguments > 1 and not self._has_spaced_comma()
        found = []
        for delimiter in "," * (arguments - 1) + closer:
            found.append(self._expression(1))
            if self._peek() != delimiter:
                raise self._unexpected(f"an operator or {delimiter!r}")
            self.position += 1
        self.comma_separates = outer
        self.depth -= 1
        return found

    def _has_spaced_comma(self) -> bool:
        """Whether this call is written `mod(1,200, 7)`, which leaves no doubt about the first comma."""
        depth = 0
        for match in re.finditer(r"[(\[{]|[)\]}]|, ", self.text[self.position :]):
            if match[0] != ", ":
                depth += 1 if match[0] in _CLOSERS else -1
            if depth < 0 or (depth == 0 and match[0] == ", "):
                return depth == 0
        return False

    def _peek(self) -> str:
        if self.text.startswith(" ", self.position):
            self.position += 1
        return self.text[self.position : self.position + 1]

    def _unexpected(self, wanted: str) -> ProblemError:
        rest = self.text[self.position : self.position + 12]
        return ProblemError(f"the equation {f'has {rest!r}' if rest else 'ends'} where {wanted} should come")
