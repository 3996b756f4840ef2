"""The decoder: from the encoder's output to scored steps, one step at a time.

A row's operands are the constants, then the quantities (padded to the batch's most), then the results so far.
"""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn

from ..algebra.expression import UNKNOWNS, constant_value
from ..algebra.operators import OPERATORS
from ..settings import QUANTITY_KINDS, Settings
from .attention import Attention
from .candidates import Candidates, allowed_steps, pick
from .constructor import CONSTRUCTORS, FlattenedConstructor
from .context import SHUT, Gates, Relevance, Rest
from .form import FormHeads
from .lists import ListConstructor, Lists
from .rationalizer import Rationalizer
from .scorer import Scorer
from .values import VALUE_CLASSES, Magnitudes, count_sign, value_class, work_out

# How far below its row's best a score may lie before a hasty decoder skips the rest of that candidate's work.
PAIR_MARGIN = 6.0  # `var(a) + var(b)`, against the best two different operands
RARE_PAIR_MARGIN = 2.0  # the same, for operators outside sums and products that have no gate
EXPRESSION_MARGIN = 6.0  # `var(a) + var(b) + expr(e)`, before `stop` is worked out


class State(NamedTuple):
    """What the decoder knows about each row between two steps."""

    question: Tensor  # [B, D]
    taken: Tensor  # [B, 1], the steps so far
    vectors: Tensor  # [B, N, D]
    values: Tensor  # [B, N], float64
    present: Tensor  # [B, N], false at padding
    parts: Tensor  # [B, N, P, D] under the flattened constructor, which alone keeps them; else [B, 0]
    gates: Tensor  # [B, O], logits; [B, 0] without gates
    text: Tensor  # [B, T, ...], as `Attention.read` gives it; [B, 0] without attention

    def select(self, rows: Tensor | slice) -> "State":
        return State(*(tensor[rows] for tensor in self))


class Taught(NamedTuple):
    """One step in each row."""

    steps: Tensor  # [B, 3]: the operator, and the left and right operand
    members: Tensor  # [B, N]: the operands of a step on a list, in place of left and right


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
    lists: Lists | None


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
        kinds = len(QUANTITY_KINDS) if settings.units else QUANTITY_KINDS.index("clock")
        self.settings, self.pair_count = settings, len(settings.pair_operators)
        self.constant_values = [float(constant_value(constant)) for constant in settings.constants]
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
        self.kinds = nn.Embedding(kinds, size) if settings.value_features else None
        self.value_classes = nn.Embedding(VALUE_CLASSES, size) if settings.value_features else None
        self.answerable = nn.Linear(size, 1) if settings.answerability else None
        self.count = nn.Embedding(1, size) if settings.mark_count else None
        self.lists = ListConstructor(settings) if settings.list_operators else None
        self.magnitudes = Magnitudes(embedding_size) if settings.magnitudes else None
        self.gates = Gates(settings) if settings.operator_gates else None
        self.form = FormHeads(settings, encoder_size) if settings.answer_form else None
        self.attention = Attention(settings, encoder_size) if settings.attention_blocks else None
        if self.gates or self.form:
            self.summary_input = nn.Sequential(nn.Linear(2 * encoder_size, size), nn.LayerNorm(size))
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
    ) -> tuple[State, tuple[list[Tensor], ...] | None]:
        """Section 4.1: a quantity is its token's output, the question the mean of its tokens' outputs.

        Gives the first state, and the logits of the answer's form.
        """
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
        if self.gates or self.form:
            summary = self.summary_input(torch.cat([hidden[:, 0], question.to(hidden.dtype)], 1))
        state = State(
            question=self.question_input(question),
            taken=values[:, :1] * 0,
            vectors=vectors,
            values=torch.cat([constant_values, values], 1),
            present=torch.cat([torch.ones_like(constant_values, dtype=torch.bool), positions >= 0], 1),
            parts=self.constructor.parts(vectors) if self.keeps_parts else question[:, :0],
            gates=self.gates(summary) if self.gates else question[:, :0],
            text=self.attention.read(hidden, mask) if self.attention else question[:, :0],
        )
        return state, self.form(summary, hidden, mask, positions) if self.form else None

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
        rows = [OPERATORS[symbol] for symbol in self.settings.operators]
        rare = RARE_PAIR_MARGIN if any(row.family for row in rows) and not self.gates else PAIR_MARGIN
        margins = [PAIR_MARGIN if row.family else rare if row.arity else 1e9 for row in rows]
        return pair_var >= best - pair_var.new_tensor(margins)[:, None, None, None]

    def _allowed(self, state: State, kept: Tensor, results: Tensor, taught: Taught | None) -> Tensor:
        present = variable = state.present.gather(1, kept)
        if not self.settings.constant_pairs:
            is_variable = kept.new_tensor([name in UNKNOWNS for name in self.settings.constants] + [True])
            variable = is_variable[kept.clamp(max=len(self.constant_values))] > 0
        allowed = allowed_steps(self.settings.operators, results, present, variable)
        if self.gates is None:
            return allowed
        gates = state.gates if taught is None else state.gates.scatter(1, taught.steps[:, :1], 0)
        return allowed & (gates > SHUT).transpose(0, 1)[..., None, None]

    def _of_lists(
        self, state: State, var: Tensor, rest: Tensor | None, lists: Lists, row: Tensor, op: Tensor
    ) -> list[Tensor]:
        """The vectors, values, `var` and rest of steps on lists, as `score` has them for pairs."""
        assert self.lists is not None
        places = row * len(self.settings.list_operators) + op
        members = lists.members.flatten(0, 1)[places].float()
        mean_var = (members * var.clamp(min=-1e4)[row]).sum(1) / members.sum(1)
        made = [self.lists(lists, row, op), self.lists.estimate(members, state.values[row], op), 2 * mean_var]
        if self.rest is not None and rest is not None:
            made.append(self.rest.of_lists(rest, lists.members).flatten(0, 1)[places])
        return made

    def score(
        self, state: State, taught: Taught | None = None, among: Tensor | None = None, hasty: bool = False
    ) -> Scores:
        """Constructs and scores the candidates of every row, or only those true in `among` [B, O, K, K].

        `taught` steps are always among them. `hasty` skips those that are far behind: only training with
        `kept_operands` teaches `var` to tell which.
        """
        var = self.scorer.var(state.vectors)[..., 0].float().masked_fill(~state.present, -torch.inf)
        kept = self._keep(var, taught and taught.steps[:, 1:])
        values, kept_var = state.values.gather(1, kept), var.gather(1, kept)
        pair_var = kept_var[:, :, None] + kept_var[:, None]
        results = work_out(self.settings.operators, values[:, :, None], values[:, None])
        allowed = self._allowed(state, kept, results, taught)
        if among is not None:
            allowed &= among.transpose(0, 1)
        if hasty or (self.gates and self.settings.kept_operands):  # such a model learns with the haste it will have
            promising = self._promising(allowed, pair_var)
            if taught is not None:
                promising = (
                    promising | (kept == taught.steps[:, 1:2])[..., None] & (kept == taught.steps[:, 2:])[:, None]
                )
            allowed = allowed & promising
        cells = allowed.flatten().nonzero()[:, 0]
        candidates = Candidates.at(cells, allowed)

        pairs, pair_cells = candidates.first(self.pair_count), cells[candidates.of(0, self.pair_count - 1)]
        pair_var, lists = pair_var.flatten(), None
        made = [self.constructor(self._parts(state, kept), pairs), results.flatten()[pair_cells]]
        made.append(pair_var[pair_cells % pair_var.shape[0]])
        rest = None
        if self.rest is not None:
            rest = self.rest.each(state.vectors, state.present)
            made.append(self.rest(rest, kept, pairs))
        if self.lists is not None:
            lists = self.lists.choose(state.vectors, state.present, self._taught_lists(taught) if taught else None)
            own = candidates.of(self.pair_count, len(self.settings.operators) - 1)
            listed = self._of_lists(state, var, rest, lists, candidates.row[own], candidates.op[own] - self.pair_count)
            made = [torch.cat([first, second.to(first.dtype)]) for first, second in zip(made, listed, strict=True)]
        vectors, results, own_var, *aside = made
        row, expressions = candidates.row, sum(aside, self._with_value(vectors, results))
        if self.gates is not None:
            own_var = own_var + nn.functional.logsigmoid(state.gates).flatten()[row * allowed.shape[0] + candidates.op]
        merit = self.scorer.merit(own_var, expressions)
        if hasty:
            best = _on_grid(merit[:, None], cells, allowed).flatten(1).amax(1)
            near = (merit >= best[row] - EXPRESSION_MARGIN).nonzero()[:, 0]
            listed = [cells, row, merit, expressions, vectors, results]
            cells, row, merit, expressions, vectors, results = (tensor[near] for tensor in listed)
        total, stop = self.scorer(merit, expressions, state.question, row)
        return Scores(_on_grid(total, cells, allowed), kept, var, cells, vectors, results, stop, lists)

    def _taught_lists(self, taught: Taught) -> tuple[Tensor, Tensor]:
        return taught.steps[:, 0] - self.pair_count, taught.members

    def construct(self, state: State, taught: Taught) -> tuple[Tensor, Tensor]:
        """The vector [B, D] and the value [B] of one step in each row."""
        op, operands = taught.steps[:, 0].clamp(max=self.pair_count - 1), taught.steps[:, 1:]
        rows = torch.arange(len(op), device=op.device)
        value = work_out(self.settings.pair_operators, *state.values.gather(1, operands).unbind(1))[op, rows]
        swapped = (operands[:, 0] > operands[:, 1]).long()
        candidates = Candidates.of_pairs(self.pair_count, swapped, 1 - swapped)
        vector = self.constructor(self._parts(state, operands.sort().values), candidates)[op * len(op) + rows]
        if self.lists is None or not (on_list := taught.steps[:, 0] >= self.pair_count).any():
            return vector, value
        op, members = self._taught_lists(taught)
        listed = self.lists(self.lists.choose(state.vectors, state.present, (op, members)), rows, op.clamp(min=0))
        estimate = self.lists.estimate(members, state.values, op.clamp(min=0))
        return torch.where(on_list[:, None], listed, vector), torch.where(on_list, estimate, value)

    def advance(self, state: State, taken: Taught, result: tuple[Tensor, Tensor] | None = None) -> State:
        """Takes one step in each row. `result` is what `construct` gives, for a caller that has it from the scores."""
        op, operands = taken.steps[:, 0], taken.steps[:, 1:]
        expression, value = result or self.construct(state, taken)
        parts = state.parts
        if isinstance(self.constructor, FlattenedConstructor):
            made = self.constructor.result_parts(expression, pick(parts, operands), op)
            parts = torch.cat([parts, made[:, None]], 1)
        vectors = state.vectors
        if self.used is not None:
            used = torch.zeros_like(vectors[..., 0]).scatter(1, operands, 1)
            if self.lists is not None:
                used = torch.where((op >= self.pair_count)[:, None], taken.members.to(used.dtype), used)
            vectors = vectors + used[..., None] * self.used.weight
        if self.count is not None:
            vectors = (
                vectors + count_sign(state.values, state.taken + 1)[..., None].to(vectors.dtype) * self.count.weight
            )
        expression = self._with_value(expression, value)
        question, present = state.question, torch.cat([state.present, torch.ones_like(state.present[:, :1])], 1)
        vectors = torch.cat([self.rationalizer(vectors, expression, question), expression[:, None]], 1)
        if self.attention is not None:
            question, vectors = self.attention(question, vectors, present, state.text)
        values = torch.cat([state.values, value[:, None]], 1)
        return State(question, state.taken + 1, vectors, values, present, parts, state.gates, state.text)
