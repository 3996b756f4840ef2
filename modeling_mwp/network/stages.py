"""The network as the search drives it. Each stage maps tensors to tensors, and so can be exported as a graph."""

from typing import Any

import torch
from torch import Tensor, nn

from .candidates import pick, unravel
from .decoder import State

PROPOSALS = 16  # candidates read from each row's scores


class Stages(nn.Module):
    """See `solving.search.Runtime`."""

    def __init__(self, model: Any, hasty: bool = False) -> None:
        super().__init__()
        self.model, self.hasty = model, hasty

    def start(self, **inputs: Tensor) -> tuple[Tensor, ...]:
        state, decoder = self.model.encode(**inputs), self.model.decoder
        answerable = torch.ones_like(state.question[:, :1])
        if decoder.answerable is not None:
            answerable = decoder.answerable(state.question).float().sigmoid()
        return answerable[:, 0], *state

    def propose(self, *state: Tensor) -> tuple[Tensor, Tensor]:
        """Each row's likeliest steps, as [B, P, 7] in the order of `search.Proposal`, and their vectors [B, P, D]."""
        scores = self.model.decoder.score(State(*state), hasty=self.hasty)
        rows, _, kept, _, outputs = scores.logits.shape
        chances, best = nn.functional.pad(scores.logits.flatten(1).softmax(1), (0, PROPOSALS)).topk(PROPOSALS)
        op, left, right, stops = unravel(best, kept, kept, outputs)
        cells = ((op * rows + torch.arange(rows, device=op.device)[:, None]) * kept + left) * kept + right
        # Place 0 is for a proposal that is no candidate, and so has no chance: a row may have few, or none.
        count = scores.cells.shape[0]
        lookup = cells.new_zeros(scores.logits.numel() + PROPOSALS * rows * kept * kept)
        places = lookup.scatter(0, scores.cells, torch.arange(1, count + 1, device=op.device))[cells]
        values, vectors = nn.functional.pad(scores.values, (1, 0)), nn.functional.pad(scores.vectors, (0, 0, 1, 0))
        stop = nn.functional.pad(scores.stop, (0, 0, 1, 0)).flatten()[places * outputs + stops]
        columns = chances, op, scores.kept.gather(1, left), scores.kept.gather(1, right), stops, values[places], stop
        return torch.stack([column.double() for column in columns], 2), vectors[places]

    def advance(self, choices: Any, proposals: Tensor, vectors: Tensor, *state: Tensor) -> tuple[Tensor, ...]:
        rows, ranks = (choices if isinstance(choices, Tensor) else torch.tensor(choices, device=vectors.device)).unbind(
            1
        )
        chosen, vector = (pick(tensor[rows], ranks[:, None])[:, 0] for tensor in (proposals, vectors))
        return self.model.decoder.advance(State(*state).select(rows), chosen[:, 1:4].long(), (vector, chosen[:, 5]))
