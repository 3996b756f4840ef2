"""A second look at the text after each step. Without it, all that a later step needs must fit in the first vectors.

Shapes: B rows, T tokens, N operands, D the decoder's width.
"""

import torch
from torch import Tensor, nn

from ..settings import Settings

HEAD = 32  # the width of a head, or of all of a narrower decoder
HIDDEN = -1e4  # added to the score of padding


class Silent(nn.Linear):
    """A layer that starts at zero, so that a trained decoder is at first unchanged by gaining attention."""


class Block(nn.Module):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.size, self.head = size, size if size % HEAD else HEAD
        self.project = nn.Sequential(nn.LayerNorm(size), nn.Linear(size, 3 * size))
        self.output = Silent(size, size)
        self.mlp = nn.Sequential(nn.LayerNorm(size), nn.Linear(size, 2 * size), nn.ReLU(), Silent(2 * size, size))

    def _heads(self, vectors: Tensor) -> Tensor:
        return vectors.reshape(vectors.shape[0], vectors.shape[1], -1, self.head).transpose(1, 2)

    def forward(self, vectors: Tensor, text: Tensor, bias: Tensor) -> Tensor:
        """`vectors` [B, N, D] attend to each other and to the keys and values in `text` [B, T, 2D]."""
        queries, own = self.project(vectors).split([self.size, 2 * self.size], 2)
        keys, values = torch.cat([own, text.to(own.dtype)], 1).split(self.size, 2)
        scores = self._heads(queries) @ self._heads(keys).transpose(2, 3) * self.head**-0.5 + bias
        vectors = vectors + self.output((scores.softmax(3) @ self._heads(values)).transpose(1, 2).flatten(2))
        return vectors + self.mlp(vectors)


class Attention(nn.Module):
    """The question, the quantities and the results attend to the text and to each other. Constants take no part."""

    def __init__(self, settings: Settings, encoder_size: int) -> None:
        super().__init__()
        size, self.constants = settings.decoder_size, len(settings.constants)
        self.widths = [2 * size] * settings.attention_blocks
        self.text_input = nn.Linear(encoder_size, sum(self.widths))
        self.from_step = Silent(size, size)
        self.blocks = nn.ModuleList(Block(size) for _ in self.widths)

    def read(self, hidden: Tensor, mask: Tensor) -> Tensor:
        """[B, T, ...]: every block's keys and values, and last the bias that hides padding."""
        text = self.text_input(hidden)
        return torch.cat([text, (1 - mask[..., None]).to(text.dtype) * HIDDEN], 2)

    def forward(self, question: Tensor, vectors: Tensor, present: Tensor, text: Tensor) -> tuple[Tensor, Tensor]:
        """The new question [B, D] and operands [B, N, D]. The last operand is the step just taken."""
        *texts, text_bias = text.split([*self.widths, 1], 2)
        bias = (~present[:, self.constants :]).float() * HIDDEN
        bias = torch.cat([nn.functional.pad(bias, (1, 0)), text_bias[..., 0].float()], 1)[:, None, None]
        own = torch.cat([question[:, None] + self.from_step(vectors[:, -1:]), vectors[:, self.constants :]], 1)
        for block, keys_and_values in zip(self.blocks, texts, strict=True):
            own = block(own, keys_and_values, bias)
        return own[:, 0], torch.cat([vectors[:, : self.constants], own[:, 1:]], 1)
