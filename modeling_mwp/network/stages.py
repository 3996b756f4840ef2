"""The network as the search drives it. Each stage maps tensors to tensors, and so can be exported as a graph."""

from typing import Any

import torch
from torch import Tensor, nn

from .candidates import pick, unravel
from .decoder import State, Taught
from .form import read_form

PROPOSALS = 16  # candidates read from each row's scores


class Stages(nn.Module):
    """See `solving.search.Runtime`."""

    def __init__(self, model: Any, hasty: bool = False) -> None:
        super().__init__()
        self.model, self.hasty = model, hasty

    def start(self, **inputs: Tensor) -> tuple[Tensor, ...]:
        (state, form, _), decoder = self.model.encode(**inputs), self.model.decoder
        answerable = torch.ones_like(state.question[:, :1])
        if decoder.answerable is not None:
            answerable = decoder.answerable(state.question).float().sigmoid()
        classes, spans = read_form(form, inputs["input_ids"]) if form else (answerable[:, :0], answerable[:, 1:])
        return answerable[:, 0], classes, spans, *state

    def propose(self, *state: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Each row's likeliest steps, as [B, P, 7] in the order of `search.Proposal`, their vectors [B, P, D], and the
        members [B, P, N] of those that are on a list.
        """
        decoder = self.model.decoder
        scores = decoder.score(State(*state), hasty=self.hasty)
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
        members = places[..., None][..., :0].float()
        if scores.lists is not None:
            own = (op - decoder.pair_count).clamp(0, scores.lists.logits.shape[1] - 1)
            members, logits = pick(scores.lists.members.float(), own), pick(scores.lists.logits, own)
            sure = nn.functional.logsigmoid(logits * (2 * members - 1)).sum(2).exp()
            chances = torch.where(op >= decoder.pair_count, chances * sure, chances)
        columns = chances, op, scores.kept.gather(1, left), scores.kept.gather(1, right), stops, values[places], stop
        return torch.stack([column.double() for column in columns], 2), vectors[places], members

    def advance(
        self, choices: Any, proposals: Tensor, vectors: Tensor, members: Tensor, *state: Tensor
    ) -> tuple[Tensor, ...]:
        choices = choices if isinstance(choices, Tensor) else torch.tensor(choices, device=vectors.device)
        rows, ranks = choices.unbind(1)
        places = rows * PROPOSALS + ranks
        chosen, vector, listed = (tensor.flatten(0, 1)[places] for tensor in (proposals, vectors, members))
        taken = Taught(chosen[:, 1:4].long(), listed)
        return self.model.decoder.advance(State(*state).select(rows), taken, (vector, chosen[:, 5]))
