"""From text to the model's inputs. Training and serving share this one path."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from ..algebra.expression import UNKNOWNS, Expression, Number, Operation, constant_value, leaves, operations
from ..algebra.operators import OPERATORS
from ..errors import MwpError, ProblemError
from ..reading import read_parts, read_problem
from ..reading.language import is_wordless
from ..reading.problem import PLACEHOLDER, Problem, Unreadable
from ..settings import QUANTITY_KINDS, Settings
from .answers import refusal, written_solution
from .labelling.alignment import align
from .labelling.forms import FormLabel, form_label
from .labelling.padding import Labels, pad_forms, pad_steps
from .labelling.supervision import Path, gold_path
from .labelling.working import parse_working
from .solution import Solution
from .tokens import Tokens, model_text, operands

QUANT_TOKEN = "<quant>"
LANGUAGE_NAMES = {"en": "English", "zh": "Chinese", "other": "another language"}
OTHER_ORDERS = 3

Batch = Mapping[str, np.ndarray]  # the model's inputs, as `collate` gives them


@dataclass(frozen=True)
class Features:
    """One problem, ready for `collate`."""

    input_ids: list[int]
    question: tuple[int, int]  # token range
    positions: list[int]
    values: list[float]
    kinds: list[int]
    spans: Sequence[tuple[int, int]] = ()  # of the tokens, for a model that points to them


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
        self.constants = [constant_value(constant) for constant in settings.constants]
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
        return self._for_this_model(read_problem(text, self.question, self.settings.units))

    def _for_this_model(self, problem: Problem) -> Problem:
        if problem.language not in self.languages and not is_wordless(problem.text):
            known = " and ".join(LANGUAGE_NAMES[code] for code in self.languages)
            raise ProblemError(f"the problem is in {LANGUAGE_NAMES[problem.language]}; this model knows only {known}")
        return _without_question(problem) if self.deletes_question else problem

    def features(self, problem: Problem) -> Features:
        ids, positions = list(self.opening), []
        start, end = problem.masked_question_span
        offset, spans, numbers = 0, [(0, 0)] * len(ids), operands(problem)
        for index, piece in enumerate(model_text(problem).split(PLACEHOLDER)):
            if index:
                positions.append(len(ids))
                ids.append(self.quant_id)
                spans.append((offset - 1, offset))
            tokens = self.tokenizer.encode(piece.rstrip(), add_special_tokens=False)
            spans += [(offset + first, offset + last) for first, last in tokens.offsets]
            ids += tokens.ids
            offset += len(piece) + 1
        ids += self.closing
        in_question = [index for index, (_, last) in enumerate(spans) if start < last <= end]
        if len(ids) > self.max_tokens:
            raise ProblemError(f"the problem is too long: {len(ids):,} tokens, over the limit of {self.max_tokens:,}")
        return Features(
            input_ids=ids,
            question=(in_question[0], in_question[-1] + 1) if in_question else (0, len(ids)),
            positions=positions,
            values=[float(number.value) for number in numbers],
            kinds=[QUANTITY_KINDS.index(number.kind) for number in numbers],
            spans=spans,
        )

    def prepare(self, text: str) -> list[Prepared]:
        """For each question of the text, what the model needs; or the solution or refusal, where it has no say."""
        return [self.prepare_part(text, part) for part in self.read_parts(text)]

    def read_parts(self, text: str) -> list[Problem | Unreadable]:
        return read_parts(text, self.question, self.settings.units)

    def prepare_part(self, text: str, part: Problem | Unreadable) -> Prepared:
        if not isinstance(settled := without_model(text, part), Problem):
            return settled
        try:
            problem = self._for_this_model(settled)
            return problem, self.features(problem)
        except ProblemError as error:
            return refusal(text, error)

    def blank(self) -> Features:
        """Holds the place of a problem that could not be read."""
        return Features([*self.opening, self.quant_id, *self.closing], (0, 1), [], [], [])

    def _aligned(self, problem: Problem, equation: str) -> tuple[Expression, list[str]]:
        expression, names = parse_working(equation, numbers := operands(problem))
        if problem.rounding and isinstance(expression, Operation) and expression.op == "round":
            expression = expression.left  # the reader has taken the instruction out of the text, and obeys it
        if any(step.op == "and" for step in operations(expression)) and read_parts(problem.text, self.question)[1:]:
            raise ProblemError("the equation answers several questions, which are read apart")
        if missing := [
            name
            for name in UNKNOWNS
            if UNKNOWNS[name] in leaves(expression) and UNKNOWNS[name].value not in self.constants
        ]:
            raise ProblemError(f"the equation has the unknown {missing[0]}, which is not among this model's constants")
        return align(expression, numbers, self.constants, self.settings.operators, problem.masked), names

    def form(self, problem: Problem, equation: str | None, display: str | None) -> FormLabel:
        """What the form heads are taught. `display` is the answer as a person writes it, or why there is none."""
        if display is None or not self.settings.answer_form:
            return FormLabel()
        expression, names = (None, []) if equation is None else self._aligned(problem, equation)
        return form_label(Tokens(problem, self.features(problem).spans), expression, names, display)

    def labels(self, problem: Problem, equation: str) -> list[Labels]:
        """Labels for the written order of working and, if the model is order-free, for a few others."""
        settings, expression = self.settings, self._aligned(problem, equation)[0]
        paths = [gold_path(expression, settings.order_free, settings.constant_pairs)]
        steps = {step.op for step in operations(expression)} | {choices[0].op for choices in paths[0]} & {"value"}
        if unknown := steps - {*settings.operators, "where"}:
            raise ProblemError(f"the equation uses {', '.join(sorted(unknown))}, which this model does not have")
        if len(paths[0]) > settings.max_steps:
            raise ProblemError(f"the equation has {len(paths[0])} steps, over the limit of {settings.max_steps}")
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
        first = {"quantity": len(self.constants), "step": len(self.constants) + len(operands(problem))}

        def place(operand: Expression) -> int:
            assert isinstance(operand, Number) and operand.source is not None
            kind = operand.source.kind
            return first[kind] + operand.source.index if kind in first else self.constants.index(operand.value)

        def move(step: Operation) -> tuple[int, ...]:
            places = list(map(place, step.operands))
            return self.settings.operators.index(step.op), *(
                sorted(places) if OPERATORS[step.op].commutative else places
            )

        usable = [[step for step in choices if step.op in self.settings.operators] for choices in path]
        return [list(dict.fromkeys(map(move, choices))) for choices in usable]

    def collate(
        self, batch: Sequence[Features], labels: Sequence[Labels] | None = None, forms: Sequence[FormLabel] = ()
    ) -> Batch:
        arrays = collate(batch)
        if labels is not None:
            arrays |= pad_steps(labels, [len(item.positions) for item in batch], self.settings)
        if forms and self.settings.answer_form:
            arrays |= pad_forms(forms, arrays["quantity_positions"].shape[1], arrays["input_ids"].shape[1])
        return arrays


def without_model(text: str, part: Problem | Unreadable) -> Problem | Solution:
    """The solution or refusal of a question in which no model has a say; else the question itself."""
    if isinstance(part, Unreadable):
        return refusal(text, part.error, part.question)
    try:
        return part if part.written is None else written_solution(part, part.written)
    except ProblemError as error:
        return refusal(text, error)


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
