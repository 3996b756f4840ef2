"""The decoder: from the encoder's output to scored steps, one step at a time.

A row's operands are the constants, then the quantities (padded to the batch's most), then the results so far.
"""

from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import torch
from torch import Tensor, nn

from ..algebra.operators import OPERATORS
from ..settings import QUANTITY_KINDS, Settings
from .candidates import Candidates, allowed_steps, pick
from .constructor import CONSTRUCTORS, FlattenedConstructor
from .context import Relevance, Rest
from .rationalizer import Rationalizer
from .scorer import Scorer
from .values import VALUE_CLASSES, count_sign, value_class, work_out

# How far below its row's best a score may lie before a hasty decoder skips the rest of that candidate's work.
PAIR_MARGIN = 6.0  # `var(a) + var(b)`, against the best two different operands
RARE_PAIR_MARGIN = 2.0  # the same, for operators outside sums and products
EXPRESSION_MARGIN = 6.0  # `var(a) + var(b) + expr(e)`, before `stop` is worked out


class State(NamedTuple):
    """What the decoder knows about each row between two steps."""

    question: Tensor  # [B, D]
    taken: Tensor  # [B, 1], the steps so far
    vectors: Tensor  # [B, N, D]
    values: Tensor  # [B, N], float64
    present: Tensor  # [B, N], false at padding
    parts: Tensor  # [B, N, P, D] under the flattened constructor, which alone keeps them; else [B, 0]

    def select(self, rows: Tensor | slice) -> "State":
        return State(*(tensor[rows] for tensor in self))


@dataclass(frozen=True)
class Scores:
    """Every candidate's score on a grid of operator, left and right operand; minus infinity where there is none."""

    logits: Tensor  # [B, O, K, K, S]
    kept: Tensor  # [B, K], the operand at each place of the grid, ascending
    var: Tensor  # [B, N]
    cells: Tensor  # [M], ascending: each candidate's place in the flattened grid [O, B, K, K]
    vectors: Tensor  # [M, D], from the constructor
    values: Tensor  # [M]
    stop: Tensor  # [M, S], the stop scorer's share of the logits


def _on_grid(listed: Tensor, cells: Tensor, allowed: Tensor) -> Tensor:
    """[M, S] to [B, O, K, K, S]. `cells` are the candidates' places in the flattened `allowed`."""
    flat = listed.new_full((allowed.numel(), listed.shape[1]), -torch.inf).scatter(
        0, cells[:, None].expand_as(listed), listed
    )
    return flat.view(*allowed.shape, -1).transpose(0, 1)


class Decoder(nn.Module):
    def __init__(self, settings: Settings, encoder_size: int, embedding_size: int) -> None:
        super().__init__()
        size = settings.decoder_size
        self.settings = settings
        self.constant_values = [float(Fraction(constant)) for constant in settings.constants]
        self.constants = nn.Embedding(len(settings.constants), size)
        self.relevance = Relevance(settings, encoder_size) if settings.mark_constants else None
        self.quantity_input = nn.Sequential(nn.Linear(encoder_size, size), nn.LayerNorm(size))
        self.question_input = nn.Sequential(nn.Linear(encoder_size, size), nn.LayerNorm(size))
        self.constructor = CONSTRUCTORS[settings.constructor](settings)
        self.keeps_parts = isinstance(self.constructor, FlattenedConstructor)
        self.scorer = Scorer(settings)
        self.rationalizer = Rationalizer(settings)
        self.marks = nn.Parameter(torch.zeros(3, embedding_size)) if settings.mark_question else None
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
        return nn.functional.embedding(repeated.long() + question_mask, self.marks)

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

        rows = hidden.shape[0]
        constants = self.constants.weight.expand(rows, -1, -1)
        if self.relevance is not None:
            constants = constants + self.relevance(hidden, mask)
        vectors = torch.cat([constants, quantities], 1)
        constant_values = values.new_tensor(self.constant_values).expand(rows, -1)
        return State(
            question=self.question_input(question),
            taken=values[:, :1] * 0,
            vectors=vectors,
            values=torch.cat([constant_values, values], 1),
            present=torch.cat([torch.ones_like(constant_values, dtype=torch.bool), positions >= 0], 1),
            parts=self.constructor.parts(vectors) if self.keeps_parts else question[:, :0],
        )

    def _parts(self, state: State, operands: Tensor) -> Tensor:
        return (
            pick(state.parts, operands) if self.keeps_parts else self.constructor.parts(pick(state.vectors, operands))
        )

    def _keep(self, var: Tensor, required: Tensor | None) -> Tensor:
        """The best operands by `var`. The `required` ones are always among them, and so is one that is no constant."""
        if required is None:
            constants = len(self.constant_values)
            required = var[:, constants:].argmax(1, keepdim=True) + constants
        ranked = var.detach().scatter(1, required, torch.inf).argsort(dim=1, descending=True)
        return ranked[:, : self.settings.kept_operands].sort().values

    def _promising(self, allowed: Tensor, pair_var: Tensor) -> Tensor:
        """[O, B, K, K]: the pairs whose `var` is near enough to the best to be worth constructing."""
        places = torch.arange(pair_var.shape[1], device=pair_var.device)
        best = pair_var.masked_fill(~allowed.any(0) | (places[:, None] == places), -torch.inf).amax((1, 2), True)
        common = [OPERATORS[symbol].family is not None for symbol in self.settings.operators]
        margins = [PAIR_MARGIN if is_common or not any(common) else RARE_PAIR_MARGIN for is_common in common]
        return pair_var >= best - pair_var.new_tensor(margins)[:, None, None, None]

    def score(
        self, state: State, required: Tensor | None = None, among: Tensor | None = None, hasty: bool = False
    ) -> Scores:
        """Constructs and scores the candidates of every row, or only those true in `among` [B, O, K, K].

        `hasty` skips those that are far behind. Only training with `kept_operands` teaches `var` to tell which.
        """
        var = self.scorer.var(state.vectors)[..., 0].float().masked_fill(~state.present, -torch.inf)
        kept = self._keep(var, required)
        values, present, kept_var = (tensor.gather(1, kept) for tensor in (state.values, state.present, var))

        pairs = present[:, :, None] & present[:, None]
        if not self.settings.constant_pairs:
            variable = kept >= len(self.constant_values)
            pairs = pairs & (variable[:, :, None] | variable[:, None])
        pair_var = kept_var[:, :, None] + kept_var[:, None]
        results = work_out(self.settings.operators, values[:, :, None], values[:, None])
        allowed = allowed_steps(self.settings.operators, results, pairs)
        if among is not None:
            allowed &= among.transpose(0, 1)
        if hasty:
            allowed = allowed & self._promising(allowed, pair_var)
        cells = allowed.flatten().nonzero()[:, 0]
        candidates = Candidates.at(cells, allowed)

        vectors, results = self.constructor(self._parts(state, kept), candidates), results.flatten()[cells]
        expressions = self._with_value(vectors, results)
        if self.rest is not None:
            expressions = expressions + self.rest(state.vectors, state.present, kept, candidates)
        row, pair_var = candidates.row, pair_var.flatten()
        merit = self.scorer.merit(pair_var[cells % pair_var.shape[0]], expressions)
        if hasty:
            best = _on_grid(merit[:, None], cells, allowed).flatten(1).amax(1)
            near = (merit >= best[row] - EXPRESSION_MARGIN).nonzero()[:, 0]
            listed = cells, row, merit, expressions, vectors, results
            cells, row, merit, expressions, vectors, results = (tensor[near] for tensor in listed)
        total, stop = self.scorer(merit, expressions, state.question, row)
        return Scores(_on_grid(total, cells, allowed), kept, var, cells, vectors, results, stop)

    def construct(self, state: State, steps: Tensor) -> tuple[Tensor, Tensor]:
        """The vector [B, D] and the value [B] of one step in each row."""
        op, operands = steps[:, 0], steps[:, 1:]
        rows = torch.arange(len(steps), device=steps.device)
        value = work_out(self.settings.operators, *state.values.gather(1, operands).unbind(1))[op, rows]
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
        if isinstance(self.constructor, FlattenedConstructor):
            made = self.constructor.result_parts(expression, pick(parts, operands), op)
            parts = torch.cat([parts, made[:, None]], 1)
        vectors = state.vectors
        if self.used is not None:
            vectors = vectors + torch.zeros_like(vectors[..., 0]).scatter(1, operands, 1)[..., None] * self.used.weight
        if self.count is not None:
            vectors = (
                vectors + count_sign(state.values, state.taken + 1)[..., None].to(vectors.dtype) * self.count.weight
            )
        expression = self._with_value(expression, value)
        return State(
            question=state.question,
            vectors=torch.cat([self.rationalizer(vectors, expression, state.question), expression[:, None]], 1),
            values=torch.cat([state.values, value[:, None]], 1),
            present=torch.cat([state.present, torch.ones_like(state.present[:, :1])], 1),
            parts=parts,
            taken=state.taken + 1,
        )
