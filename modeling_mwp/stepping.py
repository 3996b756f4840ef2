"""The PyTorch decoder as the search sees it: it proposes steps, and takes those that the search picks."""

from collections.abc import Sequence

import torch

from .decoder import Decoder, State
from .decoding import Choice, Proposal


class TorchStepper:
    """See `decoding.Stepper`."""

    def __init__(self, decoder: Decoder, state: State) -> None:
        self.decoder, self.settings = decoder, decoder.settings
        constants = len(self.settings.constants)
        self.quantities = state.vectors.shape[1] - constants
        self.answerable = [1.0] * len(state.question)
        if decoder.answerable is not None:
            self.answerable = decoder.answerable(state.question)[:, 0].float().sigmoid().tolist()
        rows = state.present[:, constants:].any(1).nonzero()[:, 0]
        self.problems: list[int] = rows.tolist()
        self.state = state.map(lambda tensor: tensor[rows])

    def propose(self, count: int) -> list[list[Proposal]]:
        self.scores = scores = self.decoder.score(self.state)
        rows, operators, kept, _, outputs = scores.logits.shape
        if not len(scores.values):
            return [[] for _ in range(rows)]
        chances, cells = scores.logits.flatten(1).softmax(1).topk(min(count, operators * kept * kept * outputs))
        pairs, stops = cells // outputs, cells % outputs
        places = scores.candidate.flatten(1).gather(1, pairs)
        left, right = scores.kept.gather(1, pairs // kept % kept), scores.kept.gather(1, pairs % kept)
        columns = (chances, pairs // kept**2, left, right, stops, places)
        lists = (column.tolist() for column in (*columns, scores.values[places], scores.stop[places, stops]))
        return [list(zip(*row, strict=True)) for row in zip(*lists, strict=True)]

    def advance(self, choices: Sequence[Choice]) -> None:
        table = torch.tensor(choices, device=self.state.values.device)
        rows, places, steps = table[:, 0], table[:, 1], table[:, 2:]
        result = self.scores.vectors.index_select(0, places), self.scores.values.index_select(0, places)
        self.state = self.decoder.advance(self.state.map(lambda tensor: tensor.index_select(0, rows)), steps, result)
