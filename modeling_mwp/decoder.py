"""The decoder: from the encoder's output to scored steps, one step at a time.

A row's operands are the constants, then the quantities (padded to the batch's most), then the results so far.
"""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import torch
from torch import Tensor, nn

from .arithmetic import VALUE_CLASSES, count_sign, value_class, work_out
from .candidates import Candidates, allowed_steps, pick
from .constructor import CONSTRUCTORS, FlattenedConstructor
from .context import Relevance, Rest
from .problem import QUANTITY_KINDS
from .rationalizer import Rationalizer
from .scorer import Scorer
from .settings import Settings


@dataclass(frozen=True)
class State:
    """What the decoder knows about each row between two steps."""

    question: Tensor  # [B, D]
    vectors: Tensor  # [B, N, D]
    values: Tensor  # [B, N], float64
    present: Tensor  # [B, N], false at padding
    parts: Tensor | None  # [B, N, P, D], kept only by the flattened constructor
    taken: int = 0  # steps so far

    def map(self, function: Callable[[Tensor], Tensor]) -> "State":
        parts = None if self.parts is None else function(self.parts)
        question, vectors, values, present = map(function, (self.question, self.vectors, self.values, self.present))
        return State(question, vectors, values, present, parts, self.taken)


@dataclass(frozen=True)
class Scores:
    """Every candidate's score on a grid of operator, left and right operand; minus infinity where there is none."""

    logits: Tensor  # [B, O, K, K, S]
    kept: Tensor  # [B, K], the operand at each place of the grid, ascending
    var: Tensor  # [B, N]
    candidate: Tensor  # [B, O, K, K], each cell's place in the lists below
    vectors: Tensor  # [M, D], from the constructor
    values: Tensor  # [M]
    stop: Tensor  # [M, S], the stop scorer's share of the logits


class Decoder(nn.Module):
    def __init__(self, settings: Settings, encoder_size: int) -> None:
        super().__init__()
        size = settings.decoder_size
        self.settings = settings
        self.constant_values = [float(Fraction(constant)) for constant in settings.constants]
        self.constants = nn.Embedding(len(settings.constants), size)
        self.relevance = Relevance(settings, encoder_size) if settings.mark_constants else None
        self.quantity_input = nn.Sequential(nn.Linear(encoder_size, size), nn.LayerNorm(size))
        self.question_input = nn.Sequential(nn.Linear(encoder_size, size), nn.LayerNorm(size))
        self.constructor = CONSTRUCTORS[settings.constructor](settings)
        self.scorer = Scorer(settings)
        self.rationalizer = Rationalizer(settings)
        self.marks = nn.Parameter(torch.zeros(3, encoder_size)) if settings.mark_question else None
        self.used = nn.Embedding(1, size) if settings.mark_used else None
        self.rest = Rest(settings) if settings.see_rest else None
        self.kinds = nn.Embedding(len(QUANTITY_KINDS), size) if settings.value_features else None
        self.value_classes = nn.Embedding(VALUE_CLASSES, size) if settings.value_features else None
        self.answerable = nn.Linear(size, 1) if settings.answerability else None
        self.count = nn.Embedding(1, size) if settings.mark_count else None
        if not settings.question_guidance and not settings.answerability:
            self.question_input.requires_grad_(False)

    def _with_value(self, vectors: Tensor, values: Tensor) -> Tensor:
        return vectors if self.value_classes is None else vectors + self.value_classes(value_class(values))

    def token_marks(self, input_ids: Tensor, question_mask: Tensor) -> Tensor | None:
        """What to add to each token's embedding: it is in the question, or the question repeats it, or neither."""
        if self.marks is None:
            return None
        repeated = ((input_ids[:, :, None] == input_ids[:, None]) & question_mask[:, None].bool()).any(2)
        return nn.functional.embedding(repeated + question_mask, self.marks)

    def start(
        self, hidden: Tensor, mask: Tensor, question_mask: Tensor, positions: Tensor, values: Tensor, kinds: Tensor
    ) -> State:
        """Section 4.1: a quantity is its token's output, the question the mean of its tokens' outputs."""
        weights = question_mask.to(hidden.dtype)
        question = (weights[:, None] @ hidden)[:, 0] / weights.sum(1, keepdim=True).clamp(min=1)
        values = values.double()
        quantities = self._with_value(self.quantity_input(pick(hidden, positions.clamp(min=0))), values)
        if self.kinds is not None:
            quantities = quantities + self.kinds(kinds)

        rows = len(hidden)
        constants = self.constants.weight.expand(rows, -1, -1)
        if self.relevance is not None:
            constants = constants + self.relevance(hidden, mask)
        vectors = torch.cat([constants, quantities], 1)
        return State(
            question=self.question_input(question),
            vectors=vectors,
            values=torch.cat([values.new_tensor(self.constant_values).expand(rows, -1), values], 1),
            present=nn.functional.pad(positions >= 0, (len(self.constant_values), 0), value=True),
            parts=self.constructor.parts(vectors) if isinstance(self.constructor, FlattenedConstructor) else None,
        )

    def _parts(self, state: State, operands: Tensor) -> Tensor:
        if state.parts is not None:
            return pick(state.parts, operands)
        return self.constructor.parts(pick(state.vectors, operands))

    def _keep(self, var: Tensor, required: Tensor | None) -> Tensor:
        """The best operands by `var`. The `required` ones are always among them, and so is one that is no constant."""
        count = min(self.settings.kept_operands or var.shape[1], var.shape[1])
        if required is None:
            constants = len(self.constant_values)
            required = var[:, constants:].argmax(1, keepdim=True) + constants
        return var.detach().scatter(1, required, torch.inf).topk(count).indices.sort().values

    def score(self, state: State, required: Tensor | None = None, among: Tensor | None = None) -> Scores:
        """Constructs and scores the candidates of every row, or only those true in `among` [B, O, K, K]."""
        var = self.scorer.var(state.vectors)[..., 0].float().masked_fill(~state.present, -torch.inf)
        kept = self._keep(var, required)
        values, present, kept_var = (tensor.gather(1, kept) for tensor in (state.values, state.present, var))

        pairs = present[:, :, None] & present[:, None]
        if not self.settings.constant_pairs:
            variable = kept >= len(self.constant_values)
            pairs &= variable[:, :, None] | variable[:, None]
        pair_var = kept_var[:, :, None] + kept_var[:, None]
        results = work_out(torch, self.settings.operators, values[:, :, None], values[:, None])
        allowed = allowed_steps(self.settings.operators, results, pairs)
        if among is not None:
            allowed &= among.transpose(0, 1)
        candidates = Candidates.where(allowed)
        row, _, left, right = cells = candidates.row, candidates.op, candidates.left, candidates.right

        vectors, results = self.constructor(self._parts(state, kept), candidates), results[allowed]
        expressions = self._with_value(vectors, results)
        if self.rest is not None:
            expressions = expressions + self.rest(state.vectors, state.present, kept, candidates)
        total, stop = self.scorer(pair_var[row, left, right], expressions, state.question, row)

        places = (allowed.flatten().cumsum(0) - 1).view_as(allowed).transpose(0, 1)
        logits = total.new_full((*places.shape, total.shape[1]), -torch.inf).index_put(cells, total)
        return Scores(logits, kept, var, places, vectors, results, stop)

    def construct(self, state: State, steps: Tensor) -> tuple[Tensor, Tensor]:
        """The vector [B, D] and the value [B] of one step in each row."""
        op, operands = steps[:, 0], steps[:, 1:]
        rows = torch.arange(len(steps), device=steps.device)
        value = work_out(torch, self.settings.operators, *state.values.gather(1, operands).unbind(1))[op, rows]
        swapped = (operands[:, 0] > operands[:, 1]).long()
        candidates = Candidates.of_pairs(len(self.settings.operators), swapped, 1 - swapped)
        return self.constructor(self._parts(state, operands.sort().values), candidates)[op * len(steps) + rows], value

    def advance(self, state: State, steps: Tensor, result: tuple[Tensor, Tensor] | None = None) -> State:
        """Takes one step in each row. `steps` [B, 3] holds the operator and the left and right operand.

        `result` is what `construct` gives, for a caller that has it from the scores.
        """
        op, operands = steps[:, 0], steps[:, 1:]
        expression, value = result or self.construct(state, steps)
        parts = state.parts
        if isinstance(self.constructor, FlattenedConstructor) and parts is not None:
            made = self.constructor.result_parts(expression, pick(parts, operands), op)
            parts = torch.cat([parts, made[:, None]], 1)
        vectors = state.vectors
        if self.used is not None:
            vectors = vectors + torch.zeros_like(state.present).scatter(1, operands, True)[..., None] * self.used.weight
        if self.count is not None:
            vectors = vectors + count_sign(state.values, state.taken + 1)[..., None] * self.count.weight
        expression = self._with_value(expression, value)
        return State(
            question=state.question,
            vectors=torch.cat([self.rationalizer(vectors, expression, state.question), expression[:, None]], 1),
            values=torch.cat([state.values, value[:, None]], 1),
            present=nn.functional.pad(state.present, (0, 1), value=True),
            parts=parts,
            taken=state.taken + 1,
        )
