"""Which steps can be taken next, as ragged index lists over a batch.

Shapes: B rows, N operands in a row, K operands kept, O operators, M candidates, D the decoder's width.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from ..algebra.operators import OPERATORS
from ..limits import MAX_MAGNITUDE


def pick(tensor: Tensor, indices: Tensor) -> Tensor:
    """`tensor[b, indices[b, k]]`: [B, N, D] and [B, K] give [B, K, D], and likewise with more axes for D."""
    first = torch.arange(tensor.shape[0], device=tensor.device)[:, None] * tensor.shape[1]
    return tensor.flatten(0, 1)[first + indices]


def unravel(places: Tensor, *sizes: int) -> list[Tensor]:
    """The indices on each axis of flat places. `sizes` are those of all axes but the first."""
    indices = []
    for size in reversed(sizes):
        outer = places.div(size, rounding_mode="trunc")  # which takes one operation in a graph, where `//` takes ten
        indices.append(places - outer * size)
        places = outer
    return [places, *reversed(indices)]


@dataclass(frozen=True)
class Candidates:
    """Steps `left op right`, sorted by operator. `left` and `right` index the operands of `row`."""

    op: Tensor  # [M]
    row: Tensor
    left: Tensor
    right: Tensor
    ends: list[Any]  # where each operator's candidates end; tensors while a graph is traced, so that it counts them

    @classmethod
    def at(cls, cells: Tensor, allowed: Tensor) -> "Candidates":
        """`cells` are the places of the true cells in the flattened grid `allowed` [O, B, K, K]."""
        ends = allowed.flatten(1).sum(1).cumsum(0)
        op, row, left, right = unravel(cells, *allowed.shape[1:])
        return cls(op, row, left, right, list(ends) if torch.jit.is_tracing() else ends.tolist())

    @classmethod
    def of_pairs(cls, operators: int, left: Tensor, right: Tensor) -> "Candidates":
        """One pair in each row, [B] and [B], under every operator. Needs no device synchronisation."""
        rows = len(left)
        cells = torch.arange(operators * rows, device=left.device)
        ends = [rows * (op + 1) for op in range(operators)]
        return cls(cells // rows, cells % rows, left.repeat(operators), right.repeat(operators), ends)

    def first(self, operators: int) -> "Candidates":
        """Those of the first so many operators."""
        own = self.of(0, operators - 1)
        return Candidates(self.op[own], self.row[own], self.left[own], self.right[own], self.ends)

    def of(self, first: int, last: int) -> slice:
        """The candidates of a run of operators."""
        return slice(self.ends[first - 1] if first else 0, self.ends[last])


def allowed_steps(operators: Sequence[str], results: Tensor, present: Tensor, variable: Tensor) -> Tensor:
    """[O, B, K, K]: the steps on `present` operands [B, K] with a usable result. Of a pair one must be `variable`.

    A commutative pair has only one order, a step on one operand lies on the diagonal, and a list in the first cell.
    """
    places = torch.arange(present.shape[1], device=present.device)
    left, right = places[:, None], places
    pairs = variable[:, :, None] | variable[:, None]
    anywhere = torch.ones_like(pairs)
    grids = torch.stack([pairs, pairs & (left <= right), anywhere & (left == right), anywhere & (left + right == 0)])
    rows = [OPERATORS[symbol] for symbol in operators]
    shapes = places.new_tensor([{2: int(row.commutative), 1: 2, None: 3}[row.arity] for row in rows])
    return (grids & (present[:, :, None] & present[:, None]))[shapes] & (results.abs() <= MAX_MAGNITUDE)
