"""The table of operators, which drives arithmetic, parsing, printing and the constructor. Adding one is one row."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

from ..errors import ProblemError
from ..limits import MAX_EXACT_BITS, MAX_EXPONENT, MAX_MAGNITUDE

NOISE = 1e-14  # the relative rounding error below which a float64 counts as zero or whole
Floats = Any  # a float64 tensor, used only through its methods so that nothing here imports PyTorch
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
    if not -MAX_EXPONENT <= exponent <= MAX_EXPONENT and base not in (-1, 1):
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


def snap(values: Floats) -> Floats:
    rounded = values.round()
    return rounded.where((values - rounded).abs() <= NOISE * rounded.abs(), values)


def _add(left: Floats, right: Floats) -> Floats:
    total = left + right
    return total * (total.abs() > NOISE * left.abs()).double()


@dataclass(frozen=True)
class Operator:
    symbol: str
    form: str  # how a step is shown
    exact: Callable[[Value, Value], Value]
    estimate: Callable[[Floats, Floats], Floats]  # for all candidates at once. It only steers the network.
    precedence: int | None = None  # None: written as a call, `mod(a, b)`
    family: Literal["sum", "product"] | None = None  # the commutative operation it is a case of
    inverts: bool = False  # whether the right operand joins its family as an inverse

    @property
    def commutative(self) -> bool:
        return self.family is not None and not self.inverts


_ROWS = (
    Operator("+", "{} + {}", operator.add, _add, 1, "sum"),
    Operator("-", "{} - {}", operator.sub, lambda a, b: _add(a, -b), 1, "sum", inverts=True),
    Operator("*", "{} × {}", operator.mul, operator.mul, 2, "product"),
    Operator("/", "{} ÷ {}", operator.truediv, operator.truediv, 2, "product", inverts=True),
    Operator("^", "{} ^ {}", _power, lambda a, b: (a**b).where(b.abs() <= MAX_EXPONENT, math.nan), 3),
    Operator("floordiv", "{} ÷ {}, rounded down,", lambda a, b: Fraction(a // b), lambda a, b: snap(a / b).floor()),
    Operator("ceildiv", "{} ÷ {}, rounded up,", lambda a, b: Fraction(-(-a // b)), lambda a, b: snap(a / b).ceil()),
    Operator("mod", "remainder of {} ÷ {}", operator.mod, lambda a, b: _add(a, -b * snap(a / b).floor())),
    Operator(
        "round", "{} to the nearest {}", _round, lambda a, b: a.sign() * b.abs() * snap((a / b).abs() + 0.5).floor()
    ),
)
OPERATORS = {row.symbol: row for row in _ROWS}
JOINS = {(row.family, row.inverts): row.symbol for row in _ROWS if row.family}
FAMILIES = ("sum", "product")


def apply(op: str, left: Value, right: Value) -> Value:
    """One step of arithmetic. Raises `ProblemError` where the result is undefined or too large."""
    too_large = f"a result is over the limit of {MAX_MAGNITUDE:.0e}"
    try:
        result = OPERATORS[op].exact(left, right)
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
