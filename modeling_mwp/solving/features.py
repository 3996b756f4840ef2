"""From text to the model's inputs. Training and serving share this one path."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from ..algebra.expression import Operation, operations
from ..algebra.operators import OPERATORS
from ..algebra.parsing import parse_equation
from ..errors import MwpError, ProblemError
from ..reading import read_parts, read_problem
from ..reading.language import is_wordless
from ..reading.problem import PLACEHOLDER, Problem, Unreadable
from ..settings import QUANTITY_KINDS, Settings
from .answers import refusal, written_solution
from .labelling.alignment import align
from .labelling.supervision import Path, gold_path
from .solution import Solution

QUANT_TOKEN = "<quant>"
LANGUAGE_NAMES = {"en": "English", "zh": "Chinese", "other": "another language"}
IGNORE = -100
OTHER_ORDERS = 3

Batch = Mapping[str, np.ndarray]  # the model's inputs, as `collate` gives them
Labels = list[list[tuple[int, int, int]]]  # for each step, the correct (operator, left, right)


@dataclass(frozen=True)
class Features:
    """One problem, ready for `collate`."""

    input_ids: list[int]
    question: tuple[int, int]  # token range
    positions: list[int]
    values: list[float]
    kinds: list[int]


Prepared = tuple[Problem, Features] | Solution


class Featurizer:
    """Reads, tokenises and labels problems for one checkpoint."""

    def __init__(
        self, tokenizer: Tokenizer, settings: Settings, max_tokens: int, languages: Sequence[str], question: str
    ) -> None:
        if question not in ("asking", "last", "deleted"):
            raise MwpError(f"question is {question!r}; expected asking, last or deleted")
        self.settings, self.max_tokens, self.languages = settings, max_tokens, languages
        self.question: Any = "asking" if question == "deleted" else question
        self.deletes_question = question == "deleted"
        self.constants = [Fraction(constant) for constant in settings.constants]
        self.tokenizer = tokenizer
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True  # "[SEP]" or "<quant>" in a problem is only text
        if (quant_id := tokenizer.token_to_id(QUANT_TOKEN)) is None:
            raise MwpError(f"the tokenizer has no {QUANT_TOKEN} token")
        self.quant_id = quant_id
        frame = tokenizer.encode("a")
        first, last = frame.special_tokens_mask.index(0), frame.special_tokens_mask[::-1].index(0)
        self.opening, self.closing = frame.ids[:first], frame.ids[len(frame.ids) - last :]

    def read(self, text: str) -> Problem:
        return self._for_this_model(read_problem(text, self.question))

    def _for_this_model(self, problem: Problem) -> Problem:
        if problem.language not in self.languages and not is_wordless(problem.text):
            known = " and ".join(LANGUAGE_NAMES[code] for code in self.languages)
            raise ProblemError(f"the problem is in {LANGUAGE_NAMES[problem.language]}; this model knows only {known}")
        return _without_question(problem) if self.deletes_question else problem

    def features(self, problem: Problem) -> Features:
        ids, positions, in_question = list(self.opening), [], []
        start, end = problem.masked_question_span
        offset = 0
        for index, piece in enumerate(problem.masked.split(PLACEHOLDER)):
            if index:
                positions.append(len(ids))
                if start < offset <= end:
                    in_question.append(len(ids))
                ids.append(self.quant_id)
            tokens = self.tokenizer.encode(piece.rstrip(), add_special_tokens=False)
            in_question += [len(ids) + i for i, span in enumerate(tokens.offsets) if start < offset + span[1] <= end]
            ids += tokens.ids
            offset += len(piece) + 1
        ids += self.closing
        if len(ids) > self.max_tokens:
            raise ProblemError(f"the problem is too long: {len(ids):,} tokens, over the limit of {self.max_tokens:,}")
        return Features(
            input_ids=ids,
            question=(in_question[0], in_question[-1] + 1) if in_question else (0, len(ids)),
            positions=positions,
            values=[float(quantity.value) for quantity in problem.quantities],
            kinds=[QUANTITY_KINDS.index(quantity.kind) for quantity in problem.quantities],
        )

    def prepare(self, text: str) -> list[Prepared]:
        """For each question of the text, what the model needs; or the solution or refusal, where it has no say."""
        return [self._prepare(text, part) for part in read_parts(text, self.question)]

    def _prepare(self, text: str, part: Problem | Unreadable) -> Prepared:
        if isinstance(part, Unreadable):
            return refusal(text, part.error, part.question)
        try:
            if part.written is not None:
                return written_solution(part, part.written)
            problem = self._for_this_model(part)
            return problem, self.features(problem)
        except ProblemError as error:
            return refusal(text, error)

    def blank(self) -> Features:
        """Holds the place of a problem that could not be read."""
        return Features([*self.opening, self.quant_id, *self.closing], (0, 1), [], [], [])

    def labels(self, problem: Problem, equation: str) -> list[Labels]:
        """Labels for the written order of working and, if the model is order-free, for a few others."""
        settings = self.settings
        expression = align(parse_equation(equation), problem.quantities, self.constants)
        steps = operations(expression)
        if unknown := {step.op for step in steps} - set(settings.operators):
            raise ProblemError(f"the equation uses {', '.join(sorted(unknown))}, which this model does not have")
        if len(steps) > settings.max_steps:
            raise ProblemError(f"the equation has {len(steps)} steps, over the limit of {settings.max_steps}")
        paths = [gold_path(expression, settings.order_free, settings.constant_pairs)]
        if any(len(choices) > 1 for choices in paths[0]):
            rng = random.Random(equation)
            for _ in range(OTHER_ORDERS):
                try:
                    paths.append(gold_path(expression, True, settings.constant_pairs, rng))
                except ProblemError:  # this order ran into two constants or a zero divisor
                    continue
        known = [path for path in paths if all(choices[0].op in settings.operators for choices in path)]
        if not known:
            raise ProblemError("the equation needs a step on two constants, which this model rules out")
        return [self._number(path, problem) for path in known if len(path) <= len(known[0])]

    def _number(self, path: Path, problem: Problem) -> Labels:
        first = {"constant": 0, "quantity": len(self.constants), "step": len(self.constants) + len(problem.quantities)}

        def move(step: Operation) -> tuple[int, int, int]:
            left, right = (first[side.source.kind] + side.source.index for side in (step.left, step.right))  # type: ignore[union-attr]
            if OPERATORS[step.op].commutative and left > right:
                left, right = right, left
            return self.settings.operators.index(step.op), left, right

        usable = [[step for step in choices if step.op in self.settings.operators] for choices in path]
        return [list(dict.fromkeys(map(move, choices))) for choices in usable]

    def collate(self, batch: Sequence[Features], labels: Sequence[Labels] | None = None) -> Batch:
        arrays = collate(batch)
        if labels is not None:
            arrays["labels"] = self._pad_labels(labels, [len(item.positions) for item in batch])
        return arrays

    def _pad_labels(self, labels: Sequence[Labels], quantities: list[int]) -> np.ndarray:
        steps = max(1, *map(len, labels))
        choices = max((len(step) for path in labels for step in path), default=1)
        padded = np.full((len(labels), steps, choices, 3), IGNORE, dtype=np.int64)
        for row, path in enumerate(labels):
            for index, step in enumerate(path):
                padded[row, index, : len(step)] = step
        # Results come after the quantities, so they move along when those are padded.
        counts = np.array(quantities)[:, None, None, None]
        padded[..., 1:] += (padded[..., 1:] >= len(self.constants) + counts) * (max(quantities) - counts)
        return padded


def collate(batch: Sequence[Features]) -> dict[str, np.ndarray]:
    lengths = np.array([len(item.input_ids) for item in batch])
    tokens = np.arange(lengths.max())
    questions = np.array([item.question for item in batch])
    return {
        # Padding is never attended to, and comes last, so its id makes no difference.
        "input_ids": _pad([item.input_ids for item in batch], 0, np.int64),
        "attention_mask": (tokens < lengths[:, None]).astype(np.int64),
        "question_mask": ((questions[:, :1] <= tokens) & (tokens < questions[:, 1:])).astype(np.int64),
        "quantity_positions": _pad([item.positions for item in batch], -1, np.int64),
        "quantity_values": _pad([item.values for item in batch], 0, np.float64),
        "quantity_kinds": _pad([item.kinds for item in batch], 0, np.int64),
    }


def _without_question(problem: Problem) -> Problem:
    """Of the question only its quantities stay, so that the same equations are in reach. The rest stands in for it."""
    start, end = problem.masked_question_span
    kept = " ".join(PLACEHOLDER * problem.masked.count(PLACEHOLDER, start, end))
    masked = (problem.masked[:start] + kept + problem.masked[end:]).strip()
    return replace(problem, masked=masked, masked_question_span=(0, len(masked)))


def _pad(rows: Sequence[Sequence[float]], fill: int, dtype: type) -> np.ndarray:
    padded: np.ndarray = np.full((len(rows), max(1, *map(len, rows))), fill, dtype=dtype)
    for target, row in zip(padded, rows, strict=True):
        target[: len(row)] = row
    return padded
