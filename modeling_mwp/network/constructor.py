"""The constructor turns two operands and an operator into the vector of their expression (section 4.2.1).

Each variant first makes an operand's `parts`, all the work that needs no partner, and then joins parts pair by pair.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from ..algebra.operators import FAMILIES, OPERATORS
from ..settings import Settings
from .candidates import Candidates
from .layers import mlp


class Constructor(nn.Module):
    """Deep Sets, equations 1 and 2: `a + b` is `rho(phi(a) + phi(b))`, and `a - b` is the set {a, inverse(b)}.

    Products have weights of their own. Any other operator has one map for each side, in place of `phi`.
    """

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        # Parts come in twos: (itself, its inverse) for each family, then (as left, as right) for each other operator.
        rows = [OPERATORS[symbol] for symbol in settings.pair_operators]
        others = [row.symbol for row in rows if row.family is None]
        self.networks = [row.family or "other" for row in rows]
        self.left_part = [2 * [*FAMILIES, *others].index(row.family or row.symbol) for row in rows]
        self.right_part = [part + (not row.commutative) for part, row in zip(self.left_part, rows, strict=True)]
        self.inverse = nn.ModuleDict({family: mlp(settings) for family in FAMILIES})
        self.phi = nn.ModuleDict({family: mlp(settings) for family in FAMILIES})
        self.side_count = 2 * len(others)
        self.sides = mlp(settings, outputs=self.side_count * settings.decoder_size) if others else None
        rho = {name: mlp(settings) for name in [*FAMILIES, *(["other"] if others else [])]}
        # The first layer of rho is linear, so it can act on each operand before the sum instead of on each pair after.
        self.rho_first = nn.ModuleDict({name: network[0] for name, network in rho.items()})
        self.rho_rest = nn.ModuleDict({name: network[1:] for name, network in rho.items()})
        self.norm = nn.LayerNorm(settings.decoder_size)

    def parts(self, vectors: Tensor) -> Tensor:
        """[..., D] to [..., P, D]."""
        mapped = {
            family: self.phi[family](torch.stack([vectors, self.inverse[family](vectors).to(vectors.dtype)], -2))
            for family in FAMILIES
        }
        if self.sides is not None:
            mapped["other"] = self.sides(vectors).reshape(*vectors.shape[:-1], self.side_count, vectors.shape[-1])
        return torch.cat(
            [linear(part, self.rho_first[name].get_parameter("weight")) for name, part in mapped.items()], -2
        )

    def forward(self, parts: Tensor, candidates: Candidates) -> Tensor:
        """[B, K, P, D] to [M, D]."""
        _, kept, count, _ = parts.shape
        flat, op = parts.flatten(0, 2), candidates.op
        left = (candidates.row * kept + candidates.left) * count + op.new_tensor(self.left_part)[op]
        right = (candidates.row * kept + candidates.right) * count + op.new_tensor(self.right_part)[op]
        sums = flat.index_select(0, left) + flat.index_select(0, right)
        outputs = []
        for name, last in {name: index for index, name in enumerate(self.networks)}.items():
            own = sums[candidates.of(self.networks.index(name), last)]
            outputs.append(self.rho_rest[name](own + self.rho_first[name].get_parameter("bias")))
        return self.norm(torch.cat(outputs))


class FlattenedConstructor(Constructor):
    """Deep Sets over all the terms of a whole sum, or all the factors of a whole product.

    An operand keeps the parts that it was made with, before any rationalizer. A sum's additive parts are the totals of
    its terms' parts, so the vector depends on the signed terms alone, not on the order or grouping that joined them.
    """

    def result_parts(self, result: Tensor, pair: Tensor, op: Tensor) -> Tensor:
        """The parts [B, P, D] of `result` [B, D], which `op` [B] made from the parts `pair` [B, 2, P, D]."""
        parts = self.parts(result)
        left, right = pair.unbind(1)
        slot = torch.arange(parts.shape[1], device=parts.device) // 2
        inverse = right[:, [part ^ 1 for part in range(4 + self.side_count)]]
        for index, network in enumerate(self.networks):
            if network in FAMILIES:
                inverts = self.left_part[index] != self.right_part[index]
                joined = (op == index)[:, None] & (slot == FAMILIES.index(network))
                parts = torch.where(joined[..., None], left + (inverse if inverts else right), parts)
        return parts


class OrderedConstructor(nn.Module):
    """The ablation, as in DeductReasoner: one layer per operator over `[a, b, a * b]`, with `a` the earlier operand.

    An operator that is not commutative has a second layer for its reverse, `b op a`.
    """

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        size = settings.decoder_size
        directions = [1 if OPERATORS[symbol].commutative else 2 for symbol in settings.pair_operators]
        self.layers = nn.ModuleList(nn.ModuleList(nn.Linear(3 * size, size) for _ in range(n)) for n in directions)
        self.output = nn.Sequential(nn.ReLU(), nn.LayerNorm(size), nn.Dropout(settings.decoder_dropout))

    def parts(self, vectors: Tensor) -> Tensor:
        return vectors.unsqueeze(-2)

    def forward(self, parts: Tensor, candidates: Candidates) -> Tensor:
        first = parts[candidates.row, torch.minimum(candidates.left, candidates.right), 0]
        second = parts[candidates.row, torch.maximum(candidates.left, candidates.right), 0]
        inputs, reverse = torch.cat([first, second, first * second], -1), (candidates.left > candidates.right)[:, None]
        outputs = []
        for op, layers in enumerate(self.layers):
            own = candidates.of(op, op)
            forward, *backward = (layer(inputs[own]) for layer in layers.children())
            outputs.append(torch.where(reverse[own], backward[0], forward) if backward else forward)
        return self.output(torch.cat(outputs))


CONSTRUCTORS: dict[str, type[Constructor | OrderedConstructor]] = {
    "deep_sets": Constructor,
    "flattened": FlattenedConstructor,
    "ordered": OrderedConstructor,
}
