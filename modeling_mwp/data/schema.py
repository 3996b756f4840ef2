"""The one schema that every loader fills, and the check that an equation is fit to train on."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..algebra.expression import evaluate
from ..algebra.parsing import parse_equation, parse_number
from ..errors import ProblemError
from .keys import MISSES_ANSWER, gives_answer
from .report import SplitReport

if TYPE_CHECKING:
    from datasets import Dataset


NO_EQUATION = "no equation"
BAD_EQUATION = "equation cannot be worked"
NO_ANSWER = "answer is not a number"

HELD_OUT = ":held-out"  # after the name of a source, the part of it that is kept for validation
HALVES = (":first-half", ":second-half")  # likewise, the half to steer by and the half to report on


@dataclass(frozen=True)
class KeyedProblem:
    id: str
    problem: str
    equation: str | None
    answer: float | None
    display: str | None = None  # the answer as a person writes it, or why there is none


def read_answer(value: object) -> float | None:
    number = parse_number(value)
    return None if number is None or abs(number) > 1e300 else float(number)


def find_fault(example: KeyedProblem) -> str | None:
    """Why this example could not be trained on."""
    if example.equation is None:
        return NO_EQUATION
    try:
        value = float(evaluate(parse_equation(example.equation)))
    except ProblemError:
        return BAD_EQUATION
    if example.answer is None:
        return NO_ANSWER
    return None if gives_answer(value, example.answer) else MISSES_ANSWER


def to_dataset(examples: Iterable[KeyedProblem]) -> "Dataset":
    examples = list(examples)
    from datasets import Dataset, Features, Value  # only here, so that a card can name benchmarks without it

    kinds = Features(id=Value("string"), problem=Value("string"), equation=Value("string"), answer=Value("float64"))
    if any(row.display for row in examples):
        kinds["display"] = Value("string")
    return Dataset.from_dict({name: [getattr(row, name) for row in examples] for name in kinds}, features=kinds)


def build_split(examples: Iterable[KeyedProblem], drop_faulty: bool) -> tuple["Dataset", SplitReport]:
    """A training split drops faulty rows; any other keeps them, without an equation that cannot be worked."""
    kept = []
    faults: dict[str, list[str]] = {}
    for example in examples:
        if fault := find_fault(example):
            faults.setdefault(fault, []).append(example.id)
            if drop_faulty:
                continue
        kept.append(
            KeyedProblem(example.id, example.problem, None, example.answer) if fault == BAD_EQUATION else example
        )
    by_reason = {reason: tuple(ids) for reason, ids in faults.items()}
    report = SplitReport(len(kept), dropped=by_reason) if drop_faulty else SplitReport(len(kept), flawed=by_reason)
    return to_dataset(kept), report
