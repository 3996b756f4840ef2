"""The table of operators, which drives arithmetic, parsing, printing and the constructor. Adding one is one row."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

from ..errors import ProblemError
from ..limits import MAX_EXACT_BITS, MAX_EXPONENT, MAX_MAGNITUDE
from .numbers import Value, bits, digit, gcd, lcm, median, mode, nearest, next_term, place_value, power, total

NOISE = 1e-14  # the relative rounding error below which a float64 counts as zero or whole
Floats = Any  # a float64 tensor, used only through its methods so that nothing here imports PyTorch
DAY = 24 * 60  # clock times count in minutes


def snap(values: Floats) -> Floats:
    rounded = values.round()
    return rounded.where((values - rounded).abs() <= NOISE * rounded.abs(), values)


def _add(left: Floats, right: Floats) -> Floats:
    total = left + right
    return total * (total.abs() > NOISE * left.abs()).double()


@dataclass(frozen=True)
class Operator:
    symbol: str
    form: str  # how a step is shown; a list takes one `{}`
    exact: Callable[..., Value]
    estimate: Callable[[Floats, Floats], Floats] | None = None  # for all candidates at once; it only steers the network
    precedence: int | None = None  # None: written as a call, `mod(a, b)`
    family: Literal["sum", "product"] | None = None  # the commutative operation it is a case of
    inverts: bool = False  # whether the right operand joins its family as an inverse
    arity: Literal[1, 2] | None = 2  # None: a list
    symmetric: bool = False
    gives: Literal["number", "ratio", "truth", "choice", "numbers", "equation"] = "number"  # only a number goes on
    chosen: bool = True  # by a network. The others are brought in by the algebra.

    @property
    def commutative(self) -> bool:
        return self.symmetric or (self.family is not None and not self.inverts)


_ROWS = (
    Operator("+", "{} + {}", operator.add, _add, 1, "sum"),
    Operator("-", "{} - {}", operator.sub, lambda a, b: _add(a, -b), 1, "sum", inverts=True),
    Operator("*", "{} × {}", operator.mul, operator.mul, 2, "product"),
    Operator("/", "{} ÷ {}", operator.truediv, operator.truediv, 2, "product", inverts=True),
    Operator("^", "{} ^ {}", power, lambda a, b: (a**b).where(b.abs() <= MAX_EXPONENT, math.nan), 3),
    Operator("floordiv", "{} ÷ {}, rounded down,", lambda a, b: Fraction(a // b), lambda a, b: snap(a / b).floor()),
    Operator("ceildiv", "{} ÷ {}, rounded up,", lambda a, b: Fraction(-(-a // b)), lambda a, b: snap(a / b).ceil()),
    Operator("mod", "remainder of {} ÷ {}", operator.mod, lambda a, b: _add(a, -b * snap(a / b).floor())),
    Operator(
        "round", "{} to the nearest {}", nearest, lambda a, b: a.sign() * b.abs() * snap((a / b).abs() + 0.5).floor()
    ),
    Operator("digit", "digit of {} in the place of {}", digit),
    Operator("place", "in {}, the worth of the digit {}", place_value),
    Operator("ratio", "{} : {}", operator.truediv, gives="ratio"),
    Operator("=", "{} = {}", operator.sub, precedence=0, symmetric=True, gives="equation"),
    Operator("==", "{} = {}", lambda a, b: Fraction(a == b), precedence=0, symmetric=True, gives="truth"),
    Operator(">", "{} > {}", lambda a, b: Fraction(a > b), precedence=0, gives="truth"),
    Operator(">=", "{} ≥ {}", lambda a, b: Fraction(a >= b), precedence=0, gives="truth"),
    Operator("value", "{}", lambda a: a, lambda a, b: a + 0 * b, arity=1),  # the answer is a number as it stands
    Operator("sqrt", "√{}", lambda a: power(a, Fraction(1, 2)), lambda a, b: (a + 0 * b).sqrt(), arity=1),
    Operator("cbrt", "∛{}", lambda a: power(a, Fraction(1, 3)), arity=1),
    Operator("sum", "sum of {}", total, arity=None),
    Operator("mean", "mean of {}", lambda *values: total(*values) / len(values), arity=None),
    Operator("median", "median of {}", median, arity=None),
    Operator("mode", "mode of {}", mode, arity=None),
    Operator("range", "range of {}", lambda *values: max(values) - min(values), arity=None),
    Operator("max", "largest of {}", lambda *values: max(values), arity=None),
    Operator("min", "smallest of {}", lambda *values: min(values), arity=None),
    Operator("gcd", "greatest common factor of {}", gcd, arity=None),
    Operator("lcm", "least common multiple of {}", lcm, arity=None),
    Operator("next", "next after {}", next_term, arity=None),
    Operator("most", "largest of {}", lambda *values: max(values), arity=None, gives="choice"),
    Operator("least", "smallest of {}", lambda *values: min(values), arity=None, gives="choice"),
    Operator("and", "{}", lambda *values: values[-1], arity=None, gives="numbers"),
    Operator("elapsed", "from {1} to {0}", lambda end, start: (end - start) % DAY, chosen=False),
    Operator("elapsed12", "from {1} to {0}", lambda end, start: (end - start) % (DAY // 2), chosen=False),
    Operator("where", "{}", lambda *parts: parts[-1], arity=None, chosen=False),  # equations, then what is asked
    Operator("solve", "{}", lambda *parts: parts[-1], arity=None, chosen=False),  # equations, then a solved unknown
)
OPERATORS = {row.symbol: row for row in _ROWS}
JOINS = {(row.family, row.inverts): row.symbol for row in _ROWS if row.family}
FAMILIES = ("sum", "product")


def apply(op: str, *operands: Value) -> Value:
    """One step of arithmetic. Raises `ProblemError` where the result is undefined or too large."""
    too_large = f"a result is over the limit of {MAX_MAGNITUDE:.0e}"
    try:
        result = OPERATORS[op].exact(*operands)
    except ZeroDivisionError:
        raise ProblemError("the working divides by zero, which has no value") from None
    except OverflowError:
        raise ProblemError(too_large) from None
    if not -MAX_MAGNITUDE <= result <= MAX_MAGNITUDE:
        raise ProblemError(too_large)
    if isinstance(result, float):  # so that √2 × √8 is 4, and not 4.000000000000001
        return float(round(result)) if math.isclose(result, round(result), rel_tol=1e-15) else result
    if bits(result) > MAX_EXACT_BITS:
        raise ProblemError(f"an exact result is over the limit of {MAX_EXACT_BITS:,} bits")
    return result
