"""Float64 arithmetic on candidates, for PyTorch tensors and NumPy arrays alike: `xp` is `torch` or `numpy`.

These values only steer the network. Answers are worked exactly from the chosen steps.
"""

import math
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any

from .limits import MAX_EXPONENT

NOISE = 1e-14  # the relative rounding error below which a value counts as zero or whole
VALUE_CLASSES = 8

Array = Any


def _snap(xp: ModuleType, values: Array) -> Array:
    rounded = values.round()
    return xp.where(abs(values - rounded) <= NOISE * abs(rounded), rounded, values)


def _add(left: Array, right: Array) -> Array:
    total = left + right
    return total * (abs(total) > NOISE * abs(left))


ARITHMETIC: dict[str, Callable[[ModuleType, Array, Array], Array]] = {
    "+": lambda xp, a, b: _add(a, b),
    "-": lambda xp, a, b: _add(a, -b),
    "*": lambda xp, a, b: a * b,
    "/": lambda xp, a, b: a / b,
    "^": lambda xp, a, b: xp.where(abs(b) <= MAX_EXPONENT, a**b, math.nan),
    "floordiv": lambda xp, a, b: xp.floor(_snap(xp, a / b)),
    "ceildiv": lambda xp, a, b: xp.ceil(_snap(xp, a / b)),
    "mod": lambda xp, a, b: _add(a, -b * xp.floor(_snap(xp, a / b))),
    "round": lambda xp, a, b: xp.sign(a) * abs(b) * xp.floor(_snap(xp, abs(a / b) + 0.5)),
}


def work_out(xp: ModuleType, operators: Sequence[str], left: Array, right: Array) -> Array:
    """Every operator's result, stacked on a new first axis; not finite where it is undefined."""
    return _snap(xp, xp.stack([ARITHMETIC[symbol](xp, left, right) for symbol in operators]))


def value_class(values: Array) -> Array:
    """Whether each value is negative, whole and below one in size, as a number under `VALUE_CLASSES`."""
    return (values < 0) + 2 * (values == values.round()) + 4 * (abs(values) < 1)


def count_sign(values: Array, steps: int) -> Array:
    """1 where a value is the count of numbers that `steps` steps join; -1, to undo that, where it was a step ago."""
    return 1 * (values == steps + 1) - 1 * ((values == steps) & (steps > 1))
