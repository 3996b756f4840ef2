"""Steps on a whole list: the paper's constructor with more than two members.

Shapes as in `candidates`, with S list operators.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from ..settings import Settings
from .layers import mlp


class Lists(NamedTuple):
    """The one list that each list operator would take."""

    logits: Tensor  # [B, S, N], of each operand's being a member
    members: Tensor  # [B, S, N], 1 or 0
    pooled: Tensor  # [B, S, D], the sum of the members' `phi`


class ListConstructor(nn.Module):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        size, self.sums = settings.decoder_size, [symbol == "sum" for symbol in settings.list_operators]
        self.phi = mlp(settings)[:-1]
        self.membership = nn.Linear(size, len(self.sums))
        self.operators = nn.Embedding(len(self.sums), size)
        self.rho = nn.Sequential(mlp(settings), nn.LayerNorm(size))

    def choose(self, vectors: Tensor, present: Tensor, taught: tuple[Tensor, Tensor] | None = None) -> Lists:
        """No list is empty. `taught` is each row's operator [B], negative for none, and its right members [B, N]."""
        mapped = self.phi(vectors)
        logits = self.membership(mapped).float().transpose(1, 2).masked_fill(~present[:, None], -1e4)
        members = (logits >= logits.amax(2, keepdim=True).clamp(max=0)).to(mapped.dtype)
        if taught is not None:
            is_taught = taught[0][:, None] == torch.arange(len(self.sums), device=logits.device)
            members = torch.where(is_taught[..., None], taught[1][:, None].to(mapped.dtype), members)
        return Lists(logits, members, members @ mapped)

    def forward(self, lists: Lists, row: Tensor, op: Tensor) -> Tensor:
        """[M, D]. `op` counts from the first list operator."""
        return self.rho(lists.pooled.flatten(0, 1)[row * len(self.sums) + op] + self.operators(op))

    def estimate(self, members: Tensor, values: Tensor, op: Tensor) -> Tensor:
        """[M] from [M, N] twice: a sum is exact, and the members' mean stands in for any other result."""
        members = members.double()
        total = (members * values).sum(1)
        return torch.where(op.new_tensor(self.sums)[op] > 0, total, total / members.sum(1).clamp(min=1))
