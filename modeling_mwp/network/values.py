"""The operands' values in float64. They only steer the network: answers are worked exactly from the chosen steps."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from ..algebra.operators import OPERATORS, snap
from ..settings import QUANTITY_KINDS

VALUE_CLASSES = 8
SIZES = (0.1, 1, 2, 3, 5, 10, 20, 50, 100, 300, 1_000, 10_000, 1_000_000)
RANKS = 5  # the ranks that are told apart, from either end


def work_out(operators: Sequence[str], left: Tensor, right: Tensor) -> Tensor:
    """Every operator's result, stacked on a new first axis; not finite where it is undefined."""
    estimates = [OPERATORS[symbol].estimate for symbol in operators]
    one = torch.ones_like(left + right)  # stands in where there is no estimate
    return snap(torch.stack([estimate(left, right) if estimate else one for estimate in estimates]))


def value_class(values: Tensor) -> Tensor:
    """Whether each value is negative, whole and below one in size, as a number under `VALUE_CLASSES`."""
    return (values < 0).long() + 2 * (values == values.round()).long() + 4 * (values.abs() < 1).long()


def count_sign(values: Tensor, steps: Tensor) -> Tensor:
    """1 where a value is the count of numbers that `steps` steps join; -1, to undo that, where it was a step ago."""
    return (values == steps + 1).float() - ((values == steps) & (steps > 1)).float()


class Magnitudes(nn.Module):
    """What the encoder sees of a number: its rough size, its rank in the problem, its class and its kind."""

    def __init__(self, embedding_size: int) -> None:
        super().__init__()
        counts = [len(SIZES) + 1, RANKS, RANKS, VALUE_CLASSES, len(QUANTITY_KINDS)]
        self.firsts = [sum(counts[:index]) for index in range(len(counts))]
        self.marks = nn.Parameter(torch.zeros(sum(counts), embedding_size))

    def forward(self, input_ids: Tensor, positions: Tensor, values: Tensor, kinds: Tensor) -> Tensor:
        """[B, T, E], to be added to the tokens' embeddings."""
        rivals = ((positions >= 0) & (kinds != QUANTITY_KINDS.index("fact")))[:, None]
        below = values[:, None] < values[..., None]
        ranks = [(order & rivals).sum(2).clamp(max=RANKS - 1) for order in (below, below.transpose(1, 2))]
        size = (values.abs()[..., None] >= values.new_tensor(SIZES)).sum(2)
        rows = torch.stack([size, *ranks, value_class(values), kinds], 2) + kinds.new_tensor(self.firsts)
        at = torch.arange(input_ids.shape[1], device=input_ids.device)[:, None] == positions[:, None]
        return at.to(self.marks.dtype) @ nn.functional.embedding(rows, self.marks).sum(2)
