"""Which steps can be taken next, as ragged index lists over a batch.

Shapes: B rows, N operands in a row, K operands kept, O operators, M candidates, D the decoder's width.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from .expression import OPERATORS
from .limits import MAX_MAGNITUDE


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
