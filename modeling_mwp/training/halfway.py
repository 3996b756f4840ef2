"""Weights halfway back to those that fine-tuning began with. They keep most of what it taught, and forget far less."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import torch


class Halfway:
    def __init__(self, model: torch.nn.Module) -> None:
        self.starts = [(weight, weight.detach().clone()) for weight in model.parameters() if weight.requires_grad]

    @contextmanager
    def taken(self) -> Iterator[None]:
        tuned = [weight.data for weight, _ in self.starts]
        for weight, start in self.starts:
            weight.data = (weight.data + start) / 2
        try:
            yield
        finally:
            for (weight, _), data in zip(self.starts, tuned, strict=True):
                weight.data = data


def is_clearly_worse(right: Sequence[bool], others: Sequence[bool]) -> bool:
    """By more than two standard errors, on the same problems."""
    lost = [other - own for own, other in zip(right, others, strict=True) if own != other]
    return sum(lost) > 2 * math.sqrt(len(lost))
