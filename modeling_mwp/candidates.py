"""Which steps can be taken next, as ragged index lists over a batch, and what their values are.

Shapes: B rows, N operands in a row, K operands kept, O operators, M candidates, D the decoder's width.
Values here are float64 and only steer the network; answers are worked exactly from the chosen steps.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from .expression import OPERATORS
from .limits import MAX_EXPONENT, MAX_MAGNITUDE

NOISE = 1e-14  # the relative rounding error below which a value counts as zero or whole
VALUE_CLASSES = 8


def _snap(values: Tensor) -> Tensor:
    rounded = values.round()
    return torch.where((values - rounded).abs() <= NOISE * rounded.abs(), rounded, values)


def _add(left: Tensor, right: Tensor) -> Tensor:
    total = left + right
    return total * (total.abs() > NOISE * left.abs())


ARITHMETIC: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "+": _add,
    "-": lambda a, b: _add(a, -b),
    "*": torch.mul,
    "/": torch.div,
    "^": lambda a, b: torch.where(b.abs() <= MAX_EXPONENT, a**b, torch.nan),
    "floordiv": lambda a, b: _snap(a / b).floor(),
    "ceildiv": lambda a, b: _snap(a / b).ceil(),
    "mod": lambda a, b: _add(a, -b * _snap(a / b).floor()),
}


def work_out(operators: Sequence[str], left: Tensor, right: Tensor) -> Tensor:
    """Every operator's result, stacked on a new first axis; not finite where it is undefined."""
    return _snap(torch.stack([ARITHMETIC[symbol](left, right) for symbol in operators]))


def value_class(values: Tensor) -> Tensor:
    """Whether each value is negative, whole and below one in size, as a number under `VALUE_CLASSES`."""
    return (values < 0) + 2 * (values == values.round()) + 4 * (values.abs() < 1)


def pick(tensor: Tensor, indices: Tensor) -> Tensor:
    """`tensor[b, indices[b, k]]`: [B, N, ...] and [B, K] give [B, K, ...]."""
    return tensor[torch.arange(len(tensor), device=tensor.device)[:, None], indices]


@dataclass(frozen=True)
class Candidates:
    """Steps `left op right`, sorted by operator. `left` and `right` index the operands of `row`."""

    op: Tensor  # [M]
    row: Tensor
    left: Tensor
    right: Tensor
    counts: list[int]  # candidates of each operator

    @classmethod
    def where(cls, allowed: Tensor) -> "Candidates":
        """The true cells of an [O, B, K, K] grid, in the grid's order."""
        op, row, left, right = allowed.nonzero(as_tuple=True)
        return cls(op, row, left, right, allowed.flatten(1).sum(1).tolist())

    @classmethod
    def of_pairs(cls, operators: int, left: Tensor, right: Tensor) -> "Candidates":
        """One pair in each row, [B] and [B], under every operator. Needs no device synchronisation."""
        rows = len(left)
        cells = torch.arange(operators * rows, device=left.device)
        return cls(cells // rows, cells % rows, left.repeat(operators), right.repeat(operators), [rows] * operators)


def allowed_steps(operators: Sequence[str], results: Tensor, pairs: Tensor) -> Tensor:
    """[O, B, K, K]: the `pairs` with a usable result, and of a commutative pair only one order."""
    allowed = pairs & (results.abs() <= MAX_MAGNITUDE)
    for grid, symbol in zip(allowed, operators, strict=True):
        if OPERATORS[symbol].commutative:
            grid.triu_()
    return allowed
