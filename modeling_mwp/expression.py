"""Exact expressions: the operators, their arithmetic and how they are printed."""

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from .errors import ProblemError
from .limits import MAX_EXACT_BITS, MAX_EXPONENT, MAX_MAGNITUDE

Value = Fraction | float  # a float only where a power made the value irrational


def _exact_root(number: int, degree: int) -> int | None:
    if number < 2:
        return number
    if degree > number.bit_length():
        return None
    root = 1 << -(-number.bit_length() // degree)
    while (lower := ((degree - 1) * root + number // root ** (degree - 1)) // degree) < root:
        root = lower
    return root if root**degree == number else None


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _power(base: Value, exponent: Value) -> Value:
    if not -MAX_EXPONENT <= exponent <= MAX_EXPONENT:
        raise ProblemError(f"an exponent is over the limit of {MAX_EXPONENT:,}")
    if base < 0 and exponent != int(exponent):
        if isinstance(exponent, float) or exponent.denominator % 2 == 0:
            raise ProblemError("a negative number has no real square root, nor any other even root")
        return _power(-base, exponent) * (-1 if exponent.numerator % 2 else 1)
    if isinstance(base, Fraction) and isinstance(exponent, Fraction):
        if (_bits(base) - 1) * abs(exponent) > MAX_EXACT_BITS:
            raise ProblemError(f"a power is over the limit of {MAX_EXACT_BITS:,} bits")
        if exponent.denominator == 1:
            return base**exponent.numerator
        top, bottom = (_exact_root(part, exponent.denominator) for part in base.as_integer_ratio())
        if top is not None and bottom is not None:
            return Fraction(top, bottom) ** exponent.numerator
    return float(float(base) ** float(exponent))


def _round(value: Value, place: Value) -> Value:
    """To the nearest multiple of `place`. Halves go away from zero, as at school."""
    multiples = math.floor(abs(Fraction(value) / Fraction(place)) + Fraction(1, 2))
    return (multiples if value >= 0 else -multiples) * abs(Fraction(place))


@dataclass(frozen=True)
class Operator:
    """One row of the table that drives arithmetic, parsing, printing and the constructor."""

    symbol: str
    function: Callable[[Value, Value], Value]
    precedence: int | None = None  # None: written as a call, `mod(a, b)`
    family: Literal["sum", "product"] | None = None  # the commutative operation it is a case of
    inverts: bool = False  # whether the right operand joins its family as an inverse

    @property
    def commutative(self) -> bool:
        return self.family is not None and not self.inverts


OPERATORS = {
    row.symbol: row
    for row in (
        Operator("+", operator.add, 1, "sum"),
        Operator("-", operator.sub, 1, "sum", inverts=True),
        Operator("*", operator.mul, 2, "product"),
        Operator("/", operator.truediv, 2, "product", inverts=True),
        Operator("^", _power, 3),
        Operator("floordiv", lambda a, b: Fraction(math.floor(a / b))),
        Operator("ceildiv", lambda a, b: Fraction(math.ceil(a / b))),
        Operator("mod", operator.mod),
        Operator("round", _round),
    )
}
JOINS = {(row.family, row.inverts): row.symbol for row in OPERATORS.values() if row.family}
FAMILIES = ("sum", "product")


@dataclass(frozen=True)
class OperatorLayout:
    """For each of a model's operators, the constructor's network and the part that it takes of either operand.

    Parts come in twos: (itself, its inverse) for each family, then (as left, as right) for each other operator.
    """

    networks: list[str]
    left_part: list[int]
    right_part: list[int]
    sides: int  # the number of parts after the families'

    @classmethod
    def of(cls, symbols: Sequence[str]) -> "OperatorLayout":
        rows = [OPERATORS[symbol] for symbol in symbols]
        others = [row.symbol for row in rows if row.family is None]
        left = [2 * [*FAMILIES, *others].index(row.family or row.symbol) for row in rows]
        right = [part + (not row.commutative) for part, row in zip(left, rows, strict=True)]
        return cls([row.family or "other" for row in rows], left, right, 2 * len(others))


@dataclass(frozen=True)
class Source:
    """Where an operand comes from: the problem's quantities, the model's constants or an earlier step."""

    kind: Literal["quantity", "constant", "step", "unknown"]
    index: int


IMPLIED = Source("constant", -1)  # a number that the notation or an instruction implies, as "nearest ten" does 10


@dataclass(frozen=True)
class Number:
    """A leaf. It has a source once the expression is tied to a problem."""

    value: Fraction
    source: Source | None = None
    irrational: bool = False  # so that `value` is only the nearest float


@dataclass(frozen=True)
class Operation:
    op: str
    left: "Expression"
    right: "Expression"


Expression = Number | Operation
UNKNOWN = Number(Fraction(0), Source("unknown", 0))  # the leaf that an equation is solved for


def implied(value: int | Value) -> Number:
    return Number(Fraction(value), IMPLIED, irrational=isinstance(value, float))


def apply(op: str, left: Value, right: Value) -> Value:
    """One step of arithmetic. Raises `ProblemError` where the result is undefined or too large."""
    too_large = f"a result is over the limit of {MAX_MAGNITUDE:.0e}"
    try:
        result = OPERATORS[op].function(left, right)
    except ZeroDivisionError:
        raise ProblemError("the working divides by zero, which has no value") from None
    except OverflowError:
        raise ProblemError(too_large) from None
    if not -MAX_MAGNITUDE <= result <= MAX_MAGNITUDE:
        raise ProblemError(too_large)
    if isinstance(result, float):  # so that √2 × √8 is 4, and not 4.000000000000001
        return float(round(result)) if math.isclose(result, round(result), rel_tol=1e-15) else result
    if _bits(result) > MAX_EXACT_BITS:
        raise ProblemError(f"an exact result is over the limit of {MAX_EXACT_BITS:,} bits")
    return result


def evaluate(expression: Expression) -> Value:
    if isinstance(expression, Number):
        return float(expression.value) if expression.irrational else expression.value
    return apply(expression.op, evaluate(expression.left), evaluate(expression.right))


def leaves(expression: Expression) -> Iterator[Number]:
    if isinstance(expression, Number):
        yield expression
    else:
        yield from leaves(expression.left)
        yield from leaves(expression.right)


def operations(expression: Expression) -> list[Operation]:
    """The distinct operations in the order they are worked; a repeated part is worked once."""
    found: dict[Operation, None] = {}

    def visit(node: Expression) -> None:
        if isinstance(node, Operation) and node not in found:
            visit(node.left)
            visit(node.right)
            found[node] = None

    visit(expression)
    return list(found)


def school_order(expression: Expression) -> list[Operation]:
    """`operations` as a pupil takes them: brackets first, then powers, products and sums, each from the left."""
    ranks: dict[Operation, tuple[int, int]] = {}

    def visit(node: Expression, depth: int) -> None:
        if isinstance(node, Operation):
            ranks[node] = min(ranks.get(node, (0, 0)), (-depth, -(OPERATORS[node.op].precedence or 0)))
            visit(node.left, depth + _is_bracketed(node, node.left, on_right=False))
            visit(node.right, depth + _is_bracketed(node, node.right, on_right=True))

    visit(expression, 0)
    return sorted(operations(expression), key=ranks.__getitem__)


def _is_bracketed(parent: Operation, child: Expression, on_right: bool) -> bool:
    """Whether brackets, the child's own or a call's, keep the two in their order of working."""
    outer = OPERATORS[parent.op].precedence
    if not isinstance(child, Operation):
        return False
    inner = OPERATORS[child.op].precedence
    return outer is None or inner is None or inner < outer + (on_right or parent.op == "^")


def flatten(expression: Expression, family: str, inverted: bool = False) -> list[tuple[Expression, bool]]:
    """The terms of a whole sum or the factors of a whole product, each with whether it is inverted."""
    if isinstance(expression, Operation) and (row := OPERATORS[expression.op]).family == family:
        return flatten(expression.left, family, inverted) + flatten(expression.right, family, inverted != row.inverts)
    return [(expression, inverted)]


def format_exact(value: Value) -> str:
    """A string that `Fraction` reads: `7/2`, or a decimal for an irrational value."""
    return str(value) if isinstance(value, Fraction) else repr(value)


def format_number(value: Value) -> str:
    """The value for a person, with nothing rounded: a decimal where a short one is exact, else a fraction."""
    if isinstance(value, float) or value.denominator == 1 or 10**8 % value.denominator:
        return format_exact(value)
    whole, rest = divmod(int(abs(value) * 10**8), 10**8)
    return f"{'-' if value < 0 else ''}{whole}.{rest:08d}".rstrip("0")


def format_operand(value: Value) -> str:
    """`format_number`, in brackets where a sign or a slash could be taken for an operator."""
    text = format_number(value)
    return f"({text})" if value < 0 or "/" in text else text


def format_expression(expression: Expression) -> str:
    """Infix text with the brackets that keep its order of working."""
    if isinstance(expression, Number):
        return format_operand(evaluate(expression))
    if OPERATORS[expression.op].precedence is None:
        return f"{expression.op}({format_expression(expression.left)}, {format_expression(expression.right)})"

    def side(node: Expression, on_right: bool) -> str:
        is_call = isinstance(node, Operation) and OPERATORS[node.op].precedence is None
        text = format_expression(node)
        return f"({text})" if _is_bracketed(expression, node, on_right) and not is_call else text

    return f"{side(expression.left, False)} {expression.op} {side(expression.right, True)}"
