"""Additions to the paper's decoder, which let a candidate's score depend on more than its two operands."""

import torch
from torch import Tensor, nn

from ..algebra.operators import OPERATORS
from ..settings import Settings
from .candidates import Candidates, pick
from .layers import mlp

OPEN, SHUT = 30.0, -5.0  # logits of a gate. No candidate is made behind one that is shut.


class Relevance(nn.Module):
    """How strongly the text calls for each constant, as "minutes" does for 60.

    Without it a constant's first `var` is the same in every problem, and pruning always keeps the same ones.
    """

    def __init__(self, settings: Settings, encoder_size: int) -> None:
        super().__init__()
        self.by_token = nn.Linear(encoder_size, len(settings.constants))
        self.direction = nn.Embedding(1, settings.decoder_size)

    def forward(self, hidden: Tensor, mask: Tensor) -> Tensor:
        """[B, C, D], to be added to the constants' vectors."""
        calls = self.by_token(hidden).float().masked_fill(mask[..., None] == 0, -torch.inf)
        strength = calls.logsumexp(1) - mask.sum(1, keepdim=True).float().log()
        return strength[..., None].to(self.direction.weight.dtype) * self.direction.weight


class Rest(nn.Module):
    """Deep Sets over the quantities and results that a candidate leaves aside.

    Without it the scorer sees one pair at a time, and has to guess whether anything remains to be used.
    """

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.constants = len(settings.constants)
        self.phi = mlp(settings)
        self.twice = nn.Embedding(1, settings.decoder_size)  # for an operand paired with itself

    def each(self, vectors: Tensor, present: Tensor) -> Tensor:
        return self.phi(vectors[:, self.constants :]) * present[:, self.constants :, None]

    def of_lists(self, each: Tensor, members: Tensor) -> Tensor:
        """[B, S, D] for the `members` [B, S, N] of lists."""
        return (1 - members[..., self.constants :]) @ each

    def forward(self, each: Tensor, kept: Tensor, candidates: Candidates) -> Tensor:
        """[M, D], to be added to the candidates' vectors."""
        own = pick(each, (kept - self.constants).clamp(min=0)) * (kept >= self.constants)[..., None]
        first = candidates.row * kept.shape[1]
        without_left = (each.sum(1, keepdim=True) - own).flatten(0, 1).index_select(0, first + candidates.left)
        without_right = torch.cat([self.twice.weight, -own.flatten(0, 1)])
        differ = (candidates.left != candidates.right).long()
        return without_left + without_right.index_select(0, (1 + first + candidates.right) * differ)


class Gates(nn.Module):
    """Whether a problem needs each operator at all. Most need few, and the rest then cost no time."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.always = [OPERATORS[symbol].family is not None for symbol in settings.operators]
        self.hidden = mlp(settings)[:-1]
        self.by_operator = nn.Linear(settings.decoder_size, len(self.always))

    def forward(self, summary: Tensor) -> Tensor:
        """Logits [B, O]. The gates of sums and products stand open."""
        logits = self.by_operator(self.hidden(summary)).float()
        return logits.masked_fill(logits.new_tensor(self.always) > 0, OPEN)
