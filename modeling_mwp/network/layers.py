"""The two building blocks of the decoder."""

import torch
from torch import Tensor, nn

from ..settings import Settings


def mlp(settings: Settings, outputs: int | None = None, inputs: int | None = None) -> nn.Sequential:
    """`mlp_layers` hidden ReLU layers, each with LayerNorm, and a linear output."""
    size = settings.decoder_size
    layers: list[nn.Module] = []
    for width in [inputs or size] + [size] * (settings.mlp_layers - 1):
        layers += [nn.Linear(width, size), nn.LayerNorm(size), nn.ReLU()]
        layers.append(nn.Dropout(settings.decoder_dropout))
    return nn.Sequential(*layers, nn.Linear(size, outputs or size))


class SharedStateGRU(nn.Module):
    """A GRU cell for many inputs that share a state, whose gates are then worked out once."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.size = size
        self.from_input = nn.Linear(size, 3 * size)
        self.from_state = nn.Linear(size, 3 * size)

    def forward(self, inputs: Tensor, states: Tensor, rows: Tensor | None = None) -> Tensor:
        """Input i has the state `states[rows[i]]`; without `rows`, the states broadcast."""
        gates = self.from_state(states)
        if rows is not None:
            gates, states = gates.index_select(0, rows), states.index_select(0, rows)
        widths = [2 * self.size, self.size]
        input_gates, input_new = self.from_input(inputs).split(widths, -1)
        state_gates, state_new = gates.split(widths, -1)
        reset, update = torch.sigmoid(input_gates + state_gates).split([self.size] * 2, -1)
        new = (input_new + reset * state_new).tanh()
        return new + update * (states.to(new.dtype) - new)
