"""A model's outcome on each problem of a data set, and the figures that follow from them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from statistics import fmean
from typing import Any

from tqdm import tqdm

from ..algebra.canonical import equivalent
from ..algebra.expression import Expression, Number, Operation, evaluate, leaves, operations
from ..algebra.parsing import parse_equation, parse_number
from ..errors import ProblemError
from ..reading import read_problem
from ..solving.labelling.alignment import align
from ..solving.solution import Solution
from ..solving.solver import Solver
from ..tutoring.keys import Key
from .metrics import calibration_error, coverage_curve, is_correct, reliability

CHUNK = 512


@dataclass(frozen=True)
class Outcome:
    prediction: float | None
    correct: bool  # against the published answer
    confidence: float | None
    matches_gold_value: bool  # against the gold equation's value, as the paper's code has it
    equivalent: bool  # whether the expression is the gold one, up to the laws of arithmetic
    gold_steps: int | None
    unused_quantities: int | None
    answered: bool = True  # perhaps with something that is no number


def _expression(solution: Solution) -> Expression:
    done: list[Expression] = []
    for step in solution.steps:
        operands = [done[at.index] if at.kind == "step" else Number(Fraction(value), at) for value, at in step.inputs]
        done.append(Operation(step.op, *operands))
    return done[-1]


def judge(solution: Solution, row: Mapping[str, Any]) -> Outcome:
    """A row of a user's file has a `key`, with its own rule. A benchmark's has an `answer`, and the published rule."""
    steps = unused = value = None
    same = False
    try:
        if row["equation"] is not None:
            gold = parse_equation(row["equation"])
            steps, value = len(operations(gold)), evaluate(gold)
            # Any number of the equation may be a constant, so that these counts do not depend on the model.
            quantities = read_problem(row["problem"]).quantities
            gold = align(gold, quantities, sorted({Fraction(1), Fraction(100), *(leaf.value for leaf in leaves(gold))}))
            used = {leaf.source for leaf in leaves(gold) if leaf.source and leaf.source.kind == "quantity"}
            steps, unused = len(operations(gold)), len(quantities) - len(used)
            same = bool(solution.steps) and solution.kind == "number" and equivalent(_expression(solution), gold)
    except ProblemError:
        pass  # the problem still counts; only its place in the breakdown is unknown
    if "key" in row:
        correct, as_gold = row["key"].accepts(solution), value is not None and Key.of(value).accepts(solution)
    else:
        correct = is_correct(solution.answer, row["answer"])
        as_gold = value is not None and is_correct(solution.answer, float(value))
    return Outcome(solution.answer, correct, solution.confidence, as_gold, same, steps, unused, solution.error is None)


def score(solver: Solver, rows: Sequence[Mapping[str, Any]], beam_size: int | None = None) -> Iterator[Outcome]:
    with tqdm(total=len(rows), unit=" problems", delay=2, disable=None, leave=False) as bar:
        for start in range(0, len(rows), CHUNK):
            chunk = rows[start : start + CHUNK]
            yield from map(judge, solver.solve([row["problem"] for row in chunk], beam_size=beam_size), chunk)
            bar.update(len(chunk))


def breakdown(keys: Sequence[object], correct: Sequence[bool]) -> dict[str, dict[str, float]]:
    """Accuracy by key, with numbers in their order, then words, then the rows that have none."""
    groups = defaultdict(list)
    for key, right in zip(keys, correct, strict=False):
        groups["unknown" if key is None or key == "" else str(key).strip()].append(right)
    order = sorted(
        groups, key=lambda name: (name == "unknown", parse_number(name) is None, parse_number(name) or 0, name)
    )
    return {name: {"problems": len(groups[name]), "value_accuracy": fmean(groups[name])} for name in order}


def summarize(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    """Every problem is in every denominator; one without an answer is wrong, with confidence zero."""
    correct = [outcome.correct for outcome in outcomes]
    confidences = [outcome.confidence or 0.0 for outcome in outcomes]
    has_gold = any(outcome.gold_steps is not None for outcome in outcomes)
    return {
        "problems": len(outcomes),
        "correct": sum(correct),
        "unanswered": sum(not outcome.answered for outcome in outcomes),
        "value_accuracy": fmean(correct),
        "gold_equation_accuracy": fmean(outcome.matches_gold_value for outcome in outcomes) if has_gold else None,
        "expression_accuracy": fmean(outcome.equivalent for outcome in outcomes) if has_gold else None,
        "by_steps": breakdown([outcome.gold_steps for outcome in outcomes if has_gold], correct),
        "by_unused_quantities": breakdown([outcome.unused_quantities for outcome in outcomes if has_gold], correct),
        "expected_calibration_error": calibration_error(confidences, correct),
        "reliability": reliability(confidences, correct),
        "coverage": coverage_curve(confidences, correct),
    }
