"""The Deep Sets decoder for inference: its index arithmetic in NumPy, around the graphs of `networks.py`.

Shapes: B rows, N operands in a row, K operands kept, O operators, M candidates, D the decoder's width.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ..arithmetic import VALUE_CLASSES, count_sign, value_class, work_out
from ..decoding import Choice, Proposal
from ..expression import OPERATORS, OperatorLayout
from ..features import Batch
from ..limits import MAX_MAGNITUDE
from ..problem import QUANTITY_KINDS
from ..settings import Settings
from . import networks
from .graph import Weights, in_float32

WIDE = 512  # a narrower decoder has too little work in a step to share among threads


@dataclass(frozen=True)
class Margins:
    """How far below its row's best a score may lie before the rest of that candidate's work is skipped."""

    pair: float = 6.0  # `var(a) + var(b)`, against the best two different operands
    rare_pair: float = 2.0  # the same, for operators outside sums and products
    expression: float = 6.0  # `var(a) + var(b) + expr(e)`, before `stop` is worked out


NO_SKIPPING = Margins(np.inf, np.inf, np.inf)


def supports(settings: Settings) -> bool:
    return settings.constructor == "deep_sets"


class FastDecoder:
    def __init__(self, settings: Settings, weight: Weights, threads: int = 1) -> None:
        weight = in_float32(weight)

        def table(name: str, rows: int, wanted: bool) -> np.ndarray:
            return weight(name) if wanted else np.zeros((rows, settings.decoder_size), np.float32)

        self.settings = settings
        self.threads = threads = threads if settings.decoder_size >= WIDE else 1
        self.margins = NO_SKIPPING if settings.kept_operands is None else Margins()  # only pruning trains `var` to rank
        self.constant_values = np.array([float(Fraction(constant)) for constant in settings.constants])
        self.constants = weight("constants.weight").reshape(len(settings.constants), settings.decoder_size)
        self.kinds = table("kinds.weight", len(QUANTITY_KINDS), settings.value_features)
        self.value_classes = table("value_classes.weight", VALUE_CLASSES, settings.value_features)
        self.used = table("used.weight", 1, settings.mark_used)
        self.count = table("count.weight", 1, settings.mark_count)
        self.twice = table("rest.twice.weight", 1, settings.see_rest)
        self.marks = weight("marks") if settings.mark_question else None
        relevance = ("relevance.by_token.weight", "relevance.by_token.bias", "relevance.direction.weight")
        self.relevance = [weight(name) for name in relevance if settings.mark_constants]
        self.answerable = [weight(f"answerable.{name}") for name in ("weight", "bias") if settings.answerability]

        layout = OperatorLayout.of(settings.operators)
        self.left_part, self.right_part = np.array(layout.left_part), np.array(layout.right_part)
        self.network_ends = [index + 1 for index in {name: i for i, name in enumerate(layout.networks)}.values()]
        self.ordered = np.array([not OPERATORS[symbol].commutative for symbol in settings.operators])
        self.rare = np.array([name == "other" for name in layout.networks]) & (layout.networks[0] != "other")
        self.starting = networks.starting(settings, weight)
        self.constructing = networks.constructing(settings, weight, threads)
        self.stopping = networks.stopping(settings, weight, threads)
        self.advancing = networks.advancing(settings, weight, threads)

    def token_marks(self, input_ids: np.ndarray, question_mask: np.ndarray) -> np.ndarray | None:
        if self.marks is None:
            return None
        repeated = ((input_ids[:, :, None] == input_ids[:, None]) & (question_mask[:, None] > 0)).any(2)
        return self.marks[repeated + question_mask]

    def constants_for(self, hidden: np.ndarray, mask: np.ndarray) -> np.ndarray:
        """[B, C, D]."""
        if not self.relevance:
            return np.tile(self.constants, (len(hidden), 1, 1))
        weight, bias, direction = self.relevance
        calls = np.where(mask[..., None] > 0, hidden @ weight.T + bias, -np.inf)
        peaks = calls.max(1)
        strength = peaks + np.log(np.exp(calls - peaks[:, None]).sum(1) / mask.sum(1, np.float32)[:, None])
        return self.constants + strength[..., None] * direction


class FastStepper:
    """See `decoding.Stepper`. Every problem of `batch` has a quantity."""

    def __init__(self, decoder: FastDecoder, hidden: np.ndarray, batch: Batch) -> None:
        self.decoder, self.settings = decoder, decoder.settings
        positions, values = batch["quantity_positions"], batch["quantity_values"]
        rows, self.quantities = positions.shape
        self.problems = list(range(rows))
        weights = batch["question_mask"].astype(np.float32)
        self.question, self.vectors, self.var, *self.rest = decoder.starting(
            (weights[:, None] @ hidden)[:, 0] / weights.sum(1, keepdims=True),
            decoder.constants_for(hidden, batch["attention_mask"]),
            hidden[np.arange(rows)[:, None], positions],
            decoder.value_classes[value_class(values)] + decoder.kinds[batch["quantity_kinds"]],
        )
        self.values = np.hstack([np.tile(decoder.constant_values, (rows, 1)), values])
        self.present = np.hstack([np.ones((rows, len(decoder.constants)), bool), positions >= 0])
        self.answerable = [1.0] * rows
        if decoder.answerable:
            weight, bias = decoder.answerable
            self.answerable = (0.5 + 0.5 * np.tanh((self.question @ weight[0] + bias) / 2)).tolist()

    def _keep(self, var: np.ndarray) -> np.ndarray:
        """[B, K], ascending: the best operands by `var`, of which one at least is no constant."""
        constants, ranks = len(self.decoder.constants), -var
        ranks[np.arange(len(var)), var[:, constants:].argmax(1) + constants] = -np.inf
        return np.sort(ranks.argsort(1)[:, : self.settings.kept_operands])

    def _allowed(self, kept: np.ndarray, pair_var: np.ndarray, results: np.ndarray) -> np.ndarray:
        """[O, B, K, K], as `candidates.allowed_steps`, less the pairs that are not worth scoring."""
        decoder, pairs, places = self.decoder, pair_var > -np.inf, np.arange(kept.shape[1])
        if not self.settings.constant_pairs:
            variable = kept >= len(decoder.constants)
            pairs &= variable[:, :, None] | variable[:, None]
        allowed = pairs & (abs(results) <= MAX_MAGNITUDE)
        best = np.where(allowed.any(0) & (places[:, None] != places), pair_var, -np.inf).max((1, 2), keepdims=True)
        margins = np.where(decoder.rare, decoder.margins.rare_pair, decoder.margins.pair)
        allowed &= pair_var >= best - margins[:, None, None, None]
        return allowed & (decoder.ordered[:, None, None, None] | (places[:, None] <= places))

    def _rest(self, kept: np.ndarray, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """[M, D], as `context.Rest`. `left` and `right` index the kept operands of all rows together."""
        constants = len(self.decoder.constants)
        each = self.rest[0] * self.present[:, constants:, None]
        own = each[np.arange(len(kept))[:, None], (kept - constants).clip(0)] * (kept >= constants)[..., None]
        without_left = (each.sum(1, keepdims=True) - own).reshape(kept.size, -1)
        without_right = np.concatenate([-own.reshape(kept.size, -1), self.decoder.twice])
        return without_left[left] + without_right[np.where(left == right, -1, right)]

    @np.errstate(all="ignore")  # an undefined result is not finite, and so is never allowed
    def propose(self, count: int) -> list[list[Proposal]]:
        decoder, var = self.decoder, np.where(self.present, self.var[..., 0], -np.inf)
        kept, rows = self._keep(var), np.arange(len(var))[:, None]
        values, kept_var = self.values[rows, kept], var[rows, kept]
        pair_var = kept_var[:, :, None] + kept_var[:, None]
        results = work_out(np, self.settings.operators, values[:, :, None], values[:, None])
        allowed = self._allowed(kept, pair_var, results)
        op, row, left, right = allowed.nonzero()
        if not len(op):
            return [[] for _ in rows]

        self.results = results[allowed]
        left, right = row * kept.shape[1] + left, row * kept.shape[1] + right
        extras = decoder.value_classes[value_class(self.results)]
        if self.rest:
            extras += self._rest(kept, left, right)
        self.candidates, expressions, expr = decoder.constructing(
            self.vectors[rows, kept].reshape(kept.size, -1),
            extras,
            decoder.left_part[op] * kept.size + left,
            decoder.right_part[op] * kept.size + right,
            np.diff(op.searchsorted([0, *decoder.network_ends])),
        )
        scores = kept_var.ravel()[left] + kept_var.ravel()[right] + expr[:, 0]
        np.maximum.at(best := np.full(len(var), -np.inf, np.float32), row, scores)
        (near,) = (scores >= best[row] - decoder.margins.expression).nonzero()
        (stop,) = decoder.stopping(expressions[near], self.question, row[near])

        chances, chosen, stops, ends = _best_of_each_row(scores[near, None] + stop, row[near], len(var), count)
        places = near[chosen]
        operands = kept.ravel()[left[places]], kept.ravel()[right[places]]
        columns = (chances, op[places], *operands, stops, places, self.results[places], stop[chosen, stops])
        proposals = list(zip(*(column.tolist() for column in columns), strict=True))
        return [proposals[start:end] for start, end in zip([0, *ends], ends, strict=False)]

    def advance(self, choices: Sequence[Choice]) -> None:
        table, decoder = np.array(choices), self.decoder
        rows, places = table[:, 0], table[:, 1]
        value, values, vectors = self.results[places], self.values[rows], self.vectors[rows]
        vectors[np.arange(len(rows))[:, None], table[:, 3:]] += decoder.used
        if self.settings.mark_count:
            taken = values.shape[1] - len(decoder.constants) - self.quantities
            vectors += count_sign(values, taken + 1)[..., None].astype(np.float32) * decoder.count
        expression = self.candidates[places] + decoder.value_classes[value_class(value)]
        self.question = self.question[rows]
        self.vectors, self.var, *self.rest = decoder.advancing(vectors, expression[:, None], self.question[:, None])
        self.values = np.concatenate([values, value[:, None]], 1)
        self.present = np.concatenate([self.present[rows], np.ones((len(rows), 1), bool)], 1)


def _best_of_each_row(
    logits: np.ndarray, row: np.ndarray, rows: int, count: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[int]]:
    """Of `logits` [M, S], each row's `count` best: softmax within the row, place, output; and where each row ends."""
    owners, flat = row.repeat(logits.shape[1]), logits.ravel().astype(np.float64)
    order = (owners * (np.ptp(flat) + 1) - flat).argsort()  # by row, then best first
    owners, flat, sizes = owners[order], flat[order], np.bincount(owners, minlength=rows)
    firsts = (sizes.cumsum() - sizes)[owners]
    weights = np.exp(flat - flat[firsts])
    best = np.arange(len(order)) - firsts < count
    chances = weights[best] / np.bincount(owners, weights)[owners[best]]
    places, outputs = np.divmod(order[best], logits.shape[1])
    return chances, places, outputs, np.minimum(sizes, count).cumsum().tolist()
