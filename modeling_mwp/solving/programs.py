"""From the steps that a network chose to an exact expression."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

from ..algebra.expression import UNKNOWNS, Expression, Number, Operation, Source, constant_value, evaluate
from ..algebra.operators import DAY, OPERATORS
from ..algebra.systems import solved
from ..errors import ProblemError

Chosen = tuple[Any, ...]  # an operator, and then the source of each operand
Clocks = Mapping[Source, bool]  # the quantities that are clock times, each with whether it is on a 12-hour clock
LONGEST = 1_000  # numbers in an expression: reusing results can double its length at every step
NEAR = 6 * 60  # minutes
_COMPARISONS = (">", ">=", "==", "most", "least", "max", "min")
_KEEP_A_TIME = ("max", "min", "mean", "median", "next", "round")


class Program(NamedTuple):
    answer: Expression
    order: list[Operation]  # the steps that feed the answer, as the network took them
    equations: list[Operation]


def constant(constants: Sequence[str], source: Source) -> Number:
    name = constants[source.index]
    return UNKNOWNS.get(name) or Number(constant_value(name), source)


def clock_of(expression: Expression, clocks: Clocks) -> Source | None:
    """Where the value is a time of day, the clock time that it counts from."""
    if isinstance(expression, Number):
        return expression.source if expression.source in clocks else None
    if not clocks or expression.op not in ("+", "sum", "-", *_KEEP_A_TIME):
        return None
    terms = expression.operands if expression.op in ("+", "sum") else [expression.left]
    return next(filter(None, (clock_of(term, clocks) for term in terms)), None)


def _on_one_day(times: list[Expression], clocks: Clocks) -> list[Expression]:
    """1:00 comes after 11:30, and 12:30 a.m. after 11:30 p.m.: a time is moved on or back if that brings it near."""
    sources = [clock_of(time, clocks) for time in times]
    period = DAY // 2 if any(source and clocks[source] for source in sources) else DAY
    anchor = evaluate(max(times, key=lambda time: isinstance(time, Operation)))

    def moved(time: Number) -> Number:
        gap = (time.value - Fraction(anchor) + period // 2) % period - period // 2
        return replace(time, value=Fraction(anchor) + gap) if abs(gap) < NEAR else time

    return [moved(time) if isinstance(time, Number) and all(sources) else time for time in times]


def _step(op: str, operands: list[Expression], clocks: Clocks) -> Expression:
    if any(isinstance(one, Operation) and OPERATORS[one.op].gives not in ("number", "ratio") for one in operands):
        raise ProblemError("a step works on something that is no number")
    if op == "-" and (end := clock_of(operands[0], clocks)) and (start := clock_of(operands[1], clocks)):
        op = "elapsed12" if clocks[end] or clocks[start] else "elapsed"
    if op in _COMPARISONS and clock_of(operands[0], clocks):
        operands = _on_one_day(operands, clocks)
    if op == "=" and any(clock_of(side, clocks) for side in operands):
        raise ProblemError("an equation between clock times does not tell a time from a duration")
    return operands[0] if _is_no_step(op, len(operands)) else Operation(op, *operands)


def _is_no_step(op: str, operands: int) -> bool:
    return op == "value" or (op == "and" and operands == 1)


def _rank(source: Source) -> tuple[int, int]:
    """As a person writes a sum: the running result, then the text's numbers in order, then constants."""
    return ("step", "quantity", "constant").index(source.kind), source.index


def _build(steps: Sequence[Chosen], leaf: Callable[[Source], Expression], clocks: Clocks) -> list[Expression]:
    done: list[Expression] = []
    sizes: list[int] = []
    for op, *sources in steps:
        if OPERATORS[op].commutative:
            sources.sort(key=_rank)
        operands = [done[source.index] if source.kind == "step" else leaf(source) for source in sources]
        if op == "+":
            operands.sort(key=lambda operand: operand not in UNKNOWNS.values())
        done.append(_step(op, operands, clocks))
        sizes.append(sum(sizes[source.index] if source.kind == "step" else 1 for source in sources))
        if sizes[-1] > LONGEST:
            raise ProblemError(f"the expression is over the limit of {LONGEST:,} numbers")
    return done


def build_program(steps: Sequence[Chosen], leaf: Callable[[Source], Number], clocks: Clocks) -> Program:
    """Raises `ProblemError` where the steps give no answer."""
    needed = {len(steps) - 1}
    for index, (_, *sources) in reversed(list(enumerate(steps))):
        if index in needed:
            needed.update(source.index for source in sources if source.kind == "step")
    done = _build(steps, leaf, clocks)
    equations = list(dict.fromkeys(one for one in done if isinstance(one, Operation) and one.op == "="))
    if done[-1] in equations:
        raise ProblemError("the steps end in an equation")
    used = [leaf(at) for index in needed for at in steps[index][1:] if at.kind == "constant"]
    found = {unknown: solved(unknown, equations) for unknown in UNKNOWNS.values() if unknown in used}
    if found:
        done = _build(steps, lambda source: found.get(number := leaf(source), number), clocks)
    order = [found[unknown] for unknown in UNKNOWNS.values() if unknown in found]
    taken = (done[index] for index in sorted(needed) if not _is_no_step(steps[index][0], len(steps[index]) - 1))
    order += [one for one in taken if isinstance(one, Operation)]
    return Program(done[-1], order, equations if found else [])
