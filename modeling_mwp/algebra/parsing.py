"""Mathematics as text: a small parser driven by the operator table. Nothing is passed to `eval`."""

import math
import numbers
import re
import unicodedata
from dataclasses import replace
from fractions import Fraction

from ..errors import ProblemError
from ..limits import MAX_DIGITS, MAX_EQUATION_CHARACTERS, MAX_EQUATION_STEPS, MAX_NESTING
from .expression import UNKNOWN, Expression, Number, Operation, Source, evaluate, implied, leaves
from .operators import OPERATORS

_VULGAR_FRACTIONS = "¼½¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_PLAIN_FORMS = str.maketrans(
    {chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}  # full-width ASCII
    | dict.fromkeys("×·⋅∗✕", "*")
    | dict.fromkeys("∕⁄", "/")
    | dict.fromkeys("−–—‐‑", "-")
    | dict.fromkeys("$€£¥￥", " ")
    | {"【": "[", "】": "]"}
    | {char: "({}/{})".format(*unicodedata.normalize("NFKC", char).split("⁄")) for char in _VULGAR_FRACTIONS}
)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_INFIX = {"+": "+", "-": "-", "*": "*", "/": "/", "÷": "/"}
_ROOTS = {"√": 2, "∛": 3, "∜": 4}
OF = "∘"  # the "of" in "20% of 50", a product that is worked before any other
BLANK = "□"
CALLS = [row.symbol for row in OPERATORS.values() if row.chosen and row.precedence is None and row.gives == "number"]

_DECIMAL = re.compile(r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE](?P<exponent>[-+]?[0-9]+))?")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}(?:,[0-9]{3})+(?![0-9])(?:\.[0-9]*)?")
_MIXED_NUMBERS = (
    re.compile(r"([0-9]+) ?\( ?([0-9]+) ?/ ?([0-9]+) ?\)"),  # 1(1/2)
    re.compile(r"([0-9]+)\(\(([0-9]+)\)/\(([0-9]+)\)\)"),  # 1((1)/(2)), as Math23k writes answers
    re.compile(r"([0-9]+) ([0-9]+)/([0-9]+)(?![0-9.])"),  # 1 1/2
)
_FRACTION = re.compile(r"(?<![/^√∛∜])(?<![\^√][- ])([0-9]+)/([0-9]+)(?![0-9/]|[.,][0-9]| ?\^)")
_RECURRING = re.compile(r"([0-9]*)\.([0-9]*?)([0-9]+?)\3+\.\.\.")  # 0.1666...
_ROOT_DEGREE = re.compile(r"\[([2-9]|[1-9][0-9])\](?=\{)")  # as in LaTeX: √[3]{27}
_LETTER = re.compile(rf"(?:[A-Za-z](?![A-Za-z])|[α-ορ-ω{BLANK}])")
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
    expressions = [Parser(side).parse() for side in sides]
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


class Parser:
    """Precedence climbing over one expression.

    A data set's equation is read strictly. With `written`, it is read as people write on a worksheet: `3/4` is one
    number, `2(3 + 4)` and `3x` are products, and a letter or a blank is `UNKNOWN`. Each number's source then gives its
    place in `spans`, which `parse` adds to from one call to the next.
    """

    def __init__(self, text: str, written: bool = False) -> None:
        self.source, self.written = text.translate(_PLAIN_FORMS) if written else text, written
        self.text = self.source
        self.position = self.depth = self.steps = 0
        self.comma_separates = False  # true directly inside a call, where `1,200` is two arguments
        self.spans: list[tuple[int, int]] = []

    def parse(self, start: int = 0, end: int | None = None) -> Expression:
        self.text, self.position = self.source[:end], start
        expression = self._expression(1)
        if self._peek():
            raise self._unexpected("an operator")
        return expression

    def _expression(self, lowest: int) -> Expression:
        left = self._term()
        while (infix := self._infix()) and (precedence := OPERATORS[infix[0]].precedence or 0) >= lowest:
            self.position += infix[1]
            self._count_step()
            left = Operation(infix[0], left, self._expression(precedence + 1))
        return left

    def _count_step(self) -> None:
        self.steps += 1
        if self.steps > MAX_EQUATION_STEPS:
            raise ProblemError(f"the equation is over the limit of {MAX_EQUATION_STEPS} steps")

    def _infix(self) -> tuple[str, int] | None:
        """The operator that comes next, and how many characters it takes."""
        symbol = self._peek()
        if symbol in ("x", "X") and re.match(r" ?[0-9.(\[]", self.text[self.position + 1 : self.position + 3]):
            return "*", 1
        if self.written and symbol in _CLOSERS:
            return "*", 0
        return (_INFIX[symbol], 1) if symbol in _INFIX else None

    def _term(self) -> Expression:
        """Factors that stand side by side, as in `3x`, `2√5` and `(1 + 2)(3 + 4)`, and so are worked first."""
        term = self._signed()
        while self.written and (following := self._peek()):
            after_bracket = following in _CLOSERS and self._previous() in _CLOSERS.values()
            is_letter = following != BLANK and _LETTER.match(self.text, self.position)
            if not (after_bracket or is_letter or following in (*_ROOTS, OF, "π")):
                break
            self.position += following == OF
            self._count_step()
            term = Operation("*", term, self._signed())
        return term

    def _signed(self) -> Expression:
        """A power groups to the right, and binds tighter than a sign: -2^2 is -(2^2)."""
        negative, start = False, None
        while (sign := self._peek()) in ("+", "-"):
            negative ^= sign == "-"
            start = self.position if start is None else start
            self.position += 1
        operand = self._operand()
        if self._peek() == "^":
            self.position += 1
            self._count_step()
            operand = Operation("^", operand, self._signed())
        elif start is not None and negative:
            self._widen(operand, start)
        if negative and isinstance(operand, Number) and operand != UNKNOWN:
            return replace(operand, value=-operand.value)
        return Operation("-", self._implied(Fraction(0)), operand) if negative else operand

    def _operand(self) -> Expression:
        operand: Expression
        symbol, start = self._peek(), self.position
        if symbol in _CLOSERS:
            (operand,) = self._bracketed(1)
            self._widen(operand, start)
        elif symbol in _ROOTS:
            operand = self._root()
        elif (value := self._number()) is not None:
            operand = self._leaf(value, start)
        elif self.written and (found := self._written_operand()):
            operand = found
        elif name := _NAME.match(self.text, self.position):
            operand = self._call(name[0])
        else:
            raise self._unexpected("a number")
        if self._peek() != "%":
            return operand
        self.position += 1
        if isinstance(operand, Number) and operand != UNKNOWN:
            self._widen(operand, start)
            return replace(operand, value=operand.value / 100)
        return Operation("/", operand, self._implied(Fraction(100)))

    def _leaf(self, value: Fraction, start: int) -> Number:
        if not self.written:
            return Number(value)
        self.spans.append((start, self.position))
        return Number(value, Source("quantity", len(self.spans) - 1))

    def _implied(self, value: Fraction) -> Number:
        return implied(value) if self.written else Number(value)

    def _widen(self, operand: Expression, start: int) -> None:
        """A lone number takes in the sign, brackets or percent sign around it."""
        if isinstance(operand, Number) and operand.source and operand.source.kind == "quantity":
            self.spans[operand.source.index] = start, len(self.text[: self.position].rstrip())

    def _root(self) -> Operation:
        degree = _ROOTS[self._peek()]
        self.position += 1
        if given := _ROOT_DEGREE.match(self.text, self.position):
            degree, self.position = int(given[1]), given.end()
        self._count_step()
        radicand = self._signed() if self._peek() == "-" else self._operand()
        return Operation("^", radicand, self._implied(Fraction(1, degree)))

    def _written_operand(self) -> Expression | None:
        symbol = self._peek()
        if symbol == "π":
            self.position += 1
            return implied(math.pi)
        if _LETTER.match(self.text, self.position):
            self.position += 1
            return UNKNOWN
        if symbol != "|":
            return None
        self.position += 1
        self._count_step()
        inner = self._expression(1)
        if self._peek() != "|":
            raise self._unexpected("an operator or '|'")
        if UNKNOWN in leaves(inner):
            raise ProblemError("an unknown inside an absolute value cannot be solved for")
        self.position += 1
        return Operation("-", implied(0), inner) if evaluate(inner) < 0 else inner

    def _number(self) -> Fraction | None:
        for pattern in _MIXED_NUMBERS:
            if match := pattern.match(self.text, self.position):
                whole, top, bottom = map(_decimal, match.groups())
                if top < bottom:
                    self.position = match.end()
                    return whole + top / bottom
        if self.written and (match := _FRACTION.match(self.text, self.position)):
            top, bottom = map(_decimal, match.groups())
            is_divisor = self._previous() in ("÷", "/")
            if bottom and (
                top % bottom or is_divisor or _LETTER.match(self.text, match.end())
            ):  # 28/7 is a division to carry out
                self.position = match.end()
                return top / bottom
        grouped = None if self.comma_separates else _GROUPED.match(self.text, self.position)
        if not (match := grouped or _DECIMAL.match(self.text, self.position)):
            return None
        value = _decimal(match[0])
        if recurring := _RECURRING.match(self.text, self.position):
            match, (whole_part, fixed, block) = recurring, recurring.groups()
            value = _decimal(f"0{whole_part}.{fixed}") + Fraction(int(block), 10 ** len(fixed) * (10 ** len(block) - 1))
        self.position = match.end()
        return value

    def _call(self, name: str) -> Expression:
        if name.lower() not in CALLS:
            calls = ", ".join(CALLS)
            raise ProblemError(f"the equation has the name {name[:20]!r}; it may hold numbers, operators and {calls}")
        self.position += len(name)
        if self._peek() != "(":
            raise self._unexpected(f"'(' after {name}")
        return Operation(name.lower(), *self._bracketed(OPERATORS[name.lower()].arity))

    def _bracketed(self, arguments: int | None) -> list[Expression]:
        """So many arguments, or with None any number."""
        closer = _CLOSERS[self._peek()]
        self.position += 1
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise ProblemError(f"the equation's brackets are nested past the limit of {MAX_NESTING}")
        outer = self.comma_separates
        self.comma_separates = arguments != 1 and not self._has_spaced_comma()
        found, delimiter = [], ","
        while delimiter == ",":
            found.append(self._expression(1))
            delimiter = "," if (len(found) < arguments if arguments else self._peek() == ",") else closer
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

    def _previous(self) -> str:
        return self.text[: self.position].rstrip()[-1:]

    def _peek(self) -> str:
        while self.text.startswith(" ", self.position):
            self.position += 1
        return self.text[self.position : self.position + 1]

    def _unexpected(self, wanted: str) -> ProblemError:
        rest = self.text[self.position : self.position + 12]
        return ProblemError(f"the equation {f'has {rest!r}' if rest else 'ends'} where {wanted} should come")
