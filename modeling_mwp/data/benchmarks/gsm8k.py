"""GSM8K's worked solutions, whose `<<48/2=24>>` notes chain into one equation."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from ...algebra.chains import map_leaves
from ...algebra.expression import Expression, Number, Operation, evaluate, format_expression, leaves
from ...algebra.parsing import parse_equation, parse_number
from ...errors import ProblemError
from ...limits import MAX_EQUATION_STEPS
from ...reading import read_problem
from ..schema import KeyedProblem, read_answer
from .formats import Record

_NOTE = re.compile(r"<<([^<>=]*)=([^<>]*)>>")
_RESULT = re.compile(r"\s*\$?\s*(-?\d[\d,]*(?:\.\d+)?(?:/\d+)?|-?\.\d+)\s*(%)?")
_TIMES = re.compile(r"(?<![A-Za-z])[xX](?=\s*[$(]?\.?\d)|(?<=\s)times(?=\s)|(?<=[\d)])(?=\([^A-Za-z]*?\))")
_UNIT = re.compile(r"[A-Za-z][A-Za-z'’]*(?:[-/][A-Za-z]+)*|/\s?[A-Za-z]+|\$")
_MAX_WRITTEN_CHARACTERS = 200


@dataclass
class _Calculation:
    written: Expression
    results: set[Fraction]  # the exact result, and the rounded one that the solution may carry on with


def read_gsm8k(record: Record, place: str) -> KeyedProblem:
    problem = record["question"].strip()
    solution, _, final = record["answer"].rpartition("####")
    answer = parse_number(final)
    equation = None if answer is None else chain_solution(problem, solution, answer)
    return KeyedProblem(place, problem, equation, read_answer(final))


def chain_solution(problem: str, solution: str, answer: Fraction) -> str | None:
    """The calculations as one equation, or None where they do not reach the answer."""
    try:
        given = Counter(quantity.value for quantity in read_problem(problem).quantities)
    except ProblemError:
        given = Counter()
    chained = _chain(list(_calculations(solution)), given)
    for expression in [*reversed(chained), *_rounded(chained)]:
        try:
            if math.isclose(evaluate(expression), answer, rel_tol=1e-9, abs_tol=1e-9):
                return format_expression(expression)
        except ProblemError:
            continue
    return None


def _rounded(chained: list[Operation]) -> list[Operation]:
    """A last division that the solution rounds in words: "so she needs 5 boxes"."""
    divisions = [last for last in chained[-1:] if last.op == "/"]
    return [Operation(op, last.left, last.right) for last in divisions for op in ("ceildiv", "floordiv")]


def _chain(calculations: list[_Calculation], given: Counter[Fraction]) -> list[Operation]:
    """Each calculation with earlier results replaced by the work that gave them.

    A number may be both an earlier result and a number in the text. A result is worked out in order to be used, so it
    takes the first use; the text takes it only if it is waiting too, a later use is left for the result, and the
    result is not from the line before.
    """
    chained: list[Operation] = []
    unused: list[int] = []
    uses_left = Counter(leaf.value for calculation in calculations for leaf in leaves(calculation.written))
    waiting = given.copy()

    def substitute(leaf: Number) -> Expression:
        value = leaf.value
        uses_left[value] -= 1
        earlier = [index for index in range(len(chained)) if value in calculations[index].results]
        fresh = [index for index in earlier if index in unused]
        if fresh and not (waiting[value] > 0 and uses_left[value] >= len(fresh) and fresh[-1] < len(chained) - 1):
            unused.remove(fresh[-1])
            return chained[fresh[-1]]
        halves = value == 2 and Fraction(1, 2) in given
        if earlier and value not in given and value != 1 and not halves:
            return chained[earlier[-1]]
        waiting[value] -= 1
        return leaf

    for calculation in calculations:
        expression = map_leaves(calculation.written, substitute)
        if not isinstance(expression, Operation) or sum(1 for _ in leaves(expression)) > MAX_EQUATION_STEPS:
            break
        unused.append(len(chained))
        chained.append(expression)
    return chained


def _calculations(solution: str) -> Iterator[_Calculation]:
    """The notes, and the arithmetic that has no note, in the order of the text."""
    for line in solution.splitlines():
        # A note such as `<<6=6>>` says less than the arithmetic that is written around it.
        line = _NOTE.sub(lambda note: note[0] if _check(note[1], parse_number(note[2])) else "", line)
        found: list[_Calculation] = []
        start = 0
        for note in [*_NOTE.finditer(line), None]:
            found += _written_arithmetic(line[start : note.start() if note else None])
            if note and (calculation := _check(note[1], parse_number(note[2]))):
                # `3 * 4 + 5 = 12 + 5 = <<12+5=17>>17` says the same thing more than once.
                found = [other for other in found if not other.results & calculation.results]
                found.append(calculation)
            start = note.end() if note else start
        yield from found


def _written_arithmetic(text: str) -> list[_Calculation]:
    found = []
    sides = text.split("=")
    for before, after in pairwise(sides):
        if not (result := _RESULT.match(after)):
            continue
        stated = parse_number(result[1].rstrip(","))
        words = _UNIT.sub(" ", _TIMES.sub("*", before[-_MAX_WRITTEN_CHARACTERS:]))
        for start in re.finditer(r"(?<![\d.])(?<!\d,)[\d(.]", words):  # the longest tail that is true arithmetic
            calculation = _check(words[start.start() :], stated)
            if not calculation and result[2] and stated is not None:
                calculation = _check(words[start.start() :], stated / 100)
            if calculation:
                found.append(calculation)
                break
    return found


def _check(arithmetic: str, stated: Fraction | None) -> _Calculation | None:
    try:
        expression = parse_equation(arithmetic)
        value = evaluate(expression)
    except ProblemError:
        return None
    if stated is None or isinstance(expression, Number) or not math.isclose(value, stated, rel_tol=5e-3):
        return None
    return _Calculation(expression, {Fraction(value), stated})
