"""The operands' values in float64. They only steer the network: answers are worked exactly from the chosen steps."""

from collections.abc import Sequence

import torch
from torch import Tensor

from ..algebra.operators import OPERATORS, snap

VALUE_CLASSES = 8


def work_out(operators: Sequence[str], left: Tensor, right: Tensor) -> Tensor:
    """Every operator's result, stacked on a new first axis; not finite where it is undefined."""
    return snap(torch.stack([OPERATORS[symbol].estimate(left, right) for symbol in operators]))


def value_class(values: Tensor) -> Tensor:
    """Whether each value is negative, whole and below one in size, as a number under `VALUE_CLASSES`."""
    return (values < 0).long() + 2 * (values == values.round()).long() + 4 * (values.abs() < 1).long()


def count_sign(values: Tensor, steps: Tensor) -> Tensor:
    """1 where a value is the count of numbers that `steps` steps join; -1, to undo that, where it was a step ago."""
    return (values == steps + 1).float() - ((values == steps) & (steps > 1)).float()
