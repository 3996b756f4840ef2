"""The heads that say how an answer is written: its style and unit, the name of a choice, or why there is none.

Shapes: B rows, T tokens, Q quantities, D the decoder's width.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..forms import IMPLIED_UNITS, LONGEST_SPAN, MODIFIERS, REASONS, STYLES
from ..settings import Settings
from .candidates import pick
from .layers import mlp

KEY = 32  # the width of a pointer's keys
CLASSES = [len(STYLES), len(REASONS), len(MODIFIERS), len(IMPLIED_UNITS)]
NEVER = -1e4


class FormHeads(nn.Module):
    """A pointer gives a span as its first token and a length. The question points to the unit, unless that is one of
    `IMPLIED_UNITS`, and each quantity to the name of the option that it belongs to.
    """

    def __init__(self, settings: Settings, encoder_size: int) -> None:
        super().__init__()
        self.by_question = mlp(settings, sum(CLASSES) + KEY)
        self.by_quantity = nn.Linear(encoder_size, KEY)
        self.by_token = nn.Linear(encoder_size, 2 * (KEY + LONGEST_SPAN))

    def forward(self, summary: Tensor, hidden: Tensor, mask: Tensor, positions: Tensor) -> tuple[list[Tensor], ...]:
        """Logits: of style, reason and modifier; of the unit [B, 1, T + implied] and the names [B, Q, T]; and of
        their lengths [B, T, LONGEST_SPAN].
        """
        *classes, implied, query = self.by_question(summary).float().split([*CLASSES, KEY], -1)
        unit_keys, name_keys, *lengths = self.by_token(hidden).float().split([KEY] * 2 + [LONGEST_SPAN] * 2, -1)
        queries = query[:, None], self.by_quantity(pick(hidden, positions.clamp(min=0))).float()
        unit, names = (
            (queries @ keys.transpose(1, 2) / KEY**0.5).float().masked_fill(mask[:, None] == 0, NEVER)
            for queries, keys in zip(queries, (unit_keys, name_keys), strict=True)
        )
        return classes, [torch.cat([unit, implied[:, None]], 2), names], lengths


def read_form(logits: tuple[list[Tensor], ...], input_ids: Tensor) -> tuple[Tensor, Tensor]:
    """The classes [B, 3], and the spans [B, 1 + Q, 3], each as its first token, its length and its chance.

    An implied unit has a negative start, counted from the end of `IMPLIED_UNITS`.
    """
    classes, (unit, names), lengths = logits
    tokens = input_ids.shape[1]
    chances = torch.cat([unit.softmax(2), functional.pad(names.softmax(2), (0, len(IMPLIED_UNITS)))], 1)
    same = (input_ids[:, :, None] == input_ids[:, None]).float()  # a word's chance is that of all its places together
    pooled = torch.cat([chances[..., :tokens] @ same, chances[..., tokens:]], 2)
    start = (pooled + chances / 100).argmax(2)
    token = start * (start < tokens)
    length = torch.cat([lengths[0].argmax(2).gather(1, token[:, :1]), lengths[1].argmax(2).gather(1, token[:, 1:])], 1)
    spans = start - (start >= tokens) * pooled.shape[2], length + 1, pooled.amax(2)
    return torch.stack([one.argmax(1) for one in classes], 1), torch.stack([one.float() for one in spans], 2)


def form_loss(logits: tuple[list[Tensor], ...], classes: Tensor, spans: Tensor) -> Tensor:
    """`classes` [B, 4] ends with the implied unit. `spans` [B, 1 + Q, T] has a right span's length at its start."""
    choices, starts, lengths = logits
    total = sum(functional.cross_entropy(one, classes[:, i], reduction="sum") for i, one in enumerate(choices))
    implied = classes[:, 3, None, None] == torch.arange(len(IMPLIED_UNITS), device=classes.device)
    for start, length, right in zip(starts, lengths, (spans[:, :1], spans[:, 1:]), strict=True):
        of_length = length.log_softmax(2).gather(2, (right - 1).clamp(min=0).transpose(1, 2)).transpose(1, 2)
        extra = start.shape[2] - right.shape[2]
        allowed = torch.cat([right > 0, implied], 2) if extra else right > 0
        chances = (start.log_softmax(2) + functional.pad(of_length, (0, extra))).masked_fill(~allowed, NEVER)
        total = total - (chances.logsumexp(2) * allowed.any(2)).sum()
    return torch.as_tensor(total)
