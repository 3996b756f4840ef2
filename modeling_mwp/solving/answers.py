"""Works the model's chosen steps exactly, and ties them back to the text."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from fractions import Fraction

from ..algebra.expression import (
    IMPLIED,
    Expression,
    Number,
    Operation,
    Source,
    evaluate,
    format_exact,
    format_expression,
    implied,
    leaves,
    school_order,
)
from ..algebra.operators import Value, apply
from ..errors import MwpError, ProblemError
from ..reading.problem import Problem, Quantity, Rounding
from ..settings import Settings
from .search import Derivation
from .solution import DOUBTFUL_BELOW, Alternative, Solution, SolvedQuantity, Step

_LINKS = (
    "a an and are as at but by can did do does each for from had has have he how i if in into is it of on or she so "
    "than that the then they to was we were what when which while who will with you"
)
_WORD = rf"(?!(?:{_LINKS.replace(' ', '|')})\b)[^\W\d_\u3400-\u9fff]+(?:['’/-][^\W\d_]+)*"
_AFTER = re.compile(rf"(?:[ \u00a0-]?{_WORD}){{1,2}}|(?:(?![的了是和])[\u3400-\u9fff]){{1,3}}", re.IGNORECASE)
_BEFORE = re.compile(r"(?:[£€¥₹]|(?<!\w)Rs\.?|\$) ?$")


def phrase(text: str, quantity: Quantity, limit: int) -> str:
    """The quantity with its currency sign, or else the words after it, up to `limit`, that say what it counts."""
    if (currency := _BEFORE.search(text, max(0, quantity.start - 4), quantity.start)) and text[quantity.end :][
        :1
    ] != "$":
        return text[currency.start() : quantity.end]
    after = _AFTER.match(text, quantity.end, min(limit, quantity.end + 60))
    return text[quantity.start : after.end() if after else quantity.end]


def _chosen(derivation: Derivation, problem: Problem, settings: Settings) -> tuple[Expression, list[Operation]]:
    """The expression that the model built, and its operations that feed the answer, in the model's order."""
    done: list[tuple[Operation, int]] = []  # each with its count of numbers

    def operand(source: Source) -> tuple[Expression, int]:
        if source.kind == "step":
            return done[source.index]
        if source.kind == "constant":
            return Number(Fraction(settings.constants[source.index]), source), 1
        quantity = problem.quantities[source.index]
        return Number(quantity.value, source, quantity.irrational), 1

    for op, *sources in derivation.steps:
        if op in "+*":  # as a person writes it: the running result, then the text's numbers in order, then constants
            sources.sort(key=lambda source: (("step", "quantity", "constant").index(source.kind), source.index))
        (left, left_size), (right, right_size) = map(operand, sources)
        done.append((Operation(op, left, right), left_size + right_size))
    expression, size = done[-1]
    if size > 1_000:  # reusing results can double the written length at every step
        raise ProblemError("the expression is over the limit of 1,000 numbers")
    needed = {len(done) - 1}
    for index, (_, *sources) in reversed(list(enumerate(derivation.steps))):
        if index in needed:
            needed.update(source.index for source in sources if source.kind == "step")
    return expression, [done[index][0] for index in sorted(needed)]


def _place(rounding: Rounding, expression: Expression, problem: Problem) -> Fraction:
    value = abs(Fraction(evaluate(expression)))
    if rounding.place is None:
        power = len(str(value.numerator)) - len(str(value.denominator))
        return Fraction(10) ** (power + (value >= Fraction(10) ** power) - rounding.figures)
    scaled = any(leaf.value == 100 and leaf.source and leaf.source.kind == "constant" for leaf in leaves(expression))
    is_ratio = rounding.of_percentage and not scaled and (problem.language == "zh" or value <= 1)  # 0.375 for 37.5%
    return rounding.place / (100 if is_ratio else 1)


def _rounded(expression: Expression, order: list[Operation], problem: Problem) -> tuple[Expression, list[Operation]]:
    """With the steps that the text's instruction asks for."""
    if (rounding := problem.rounding) is None:
        return expression, order
    if (
        isinstance(expression, Operation)
        and expression.op in ("floordiv", "ceildiv")
        and rounding.direction != "unsaid"
    ):
        expression = replace(expression, op="/")  # the text says how to round, so the model does not
        order = [*order[:-1], expression]
    place = implied(_place(rounding, expression, problem))
    added = [Operation({"up": "ceildiv", "down": "floordiv"}.get(rounding.direction, "round"), expression, place)]
    if added[0].op != "round" and place.value != 1:
        added.append(Operation("*", added[0], place))
    return added[-1], [*order, *added]


def _work(expression: Expression, order: list[Operation], problem: Problem, confidence: float) -> Alternative:
    expression, order = _rounded(expression, order, problem)
    done: dict[int, tuple[Value, Source]] = {}  # by identity, as hashing a tree of fractions is slow
    steps: list[Step] = []

    def operand(node: Expression) -> tuple[Value, Source]:
        return (evaluate(node), node.source or IMPLIED) if isinstance(node, Number) else done[id(node)]

    for node in order:
        (left, left_source), (right, right_source) = operand(node.left), operand(node.right)
        done[id(node)] = (result := apply(node.op, left, right)), Source("step", len(steps))
        steps.append(
            Step(format_exact(left), node.op, format_exact(right), format_exact(result), left_source, right_source)
        )

    value, _ = operand(expression)
    return Alternative(
        answer=int(value) if isinstance(value, Fraction) and value.denominator == 1 else float(value),
        exact=str(value) if isinstance(value, Fraction) else None,
        expression=format_expression(expression),
        confidence=confidence,
        steps=steps,
    )


def check_min_confidence(min_confidence: float) -> None:
    if not isinstance(min_confidence, int | float) or not 0 <= min_confidence <= 1:
        raise MwpError(f"min_confidence is {min_confidence!r}; expected a number from 0 to 1")


def _quantities(problem: Problem, used: Collection[Source | None] = ()) -> list[SolvedQuantity]:
    limits = [quantity.start for quantity in problem.quantities[1:]] + [len(problem.text)]
    found = []
    for index, (q, limit) in enumerate(zip(problem.quantities, limits, strict=False)):
        value = format_exact(float(q.value) if q.irrational else q.value)
        words = q.text if problem.written else phrase(problem.text, q, limit)
        found.append(SolvedQuantity(q.text, value, q.start, q.end, Source("quantity", index) in used, words))
    return found


def make_solution(
    problem: Problem, derivations: Sequence[Derivation], settings: Settings, min_confidence: float = 0.0
) -> Solution:
    answers: dict[float, Alternative] = {}  # rounding can make two answers one
    error = f"the model did not reach an answer within its limit of {settings.max_steps} steps"
    for derivation in derivations:
        try:
            confidence = min(round(derivation.confidence, 4), 0.9999)  # only what is written is certain
            answer = _work(*_chosen(derivation, problem, settings), problem, confidence)
            answers.setdefault(answer.answer, answer)
        except ProblemError as failure:
            error = f"the model's steps cannot be worked: {failure}"

    read = Solution(problem.text, question=problem.question, warnings=list(problem.warnings))
    if len(problem.quantities) > settings.max_steps + 1:
        count = len(problem.quantities)
        read.warnings.append(
            f"Using all {count} quantities would pass the model's limit of {settings.max_steps} steps."
        )
    if not answers:
        return replace(read, quantities=_quantities(problem), error=error)
    best, *others = answers.values()
    read = replace(read, confidence=best.confidence, doubtful=best.confidence < DOUBTFUL_BELOW)
    if best.confidence < min_confidence:
        error = f"abstained: the confidence, {best.confidence:g}, is below the minimum of {min_confidence:g}"
        return replace(read, quantities=_quantities(problem), error=error)
    used = {source for step in best.steps for source in (step.left_source, step.right_source)}
    return replace(read, **vars(best), quantities=_quantities(problem, used), alternatives=others)


def written_solution(problem: Problem, expression: Expression) -> Solution:
    answer = _work(expression, school_order(expression), problem, confidence=1.0)
    quantities = _quantities(problem, {leaf.source for leaf in leaves(expression)})
    read = Solution(problem.text, question=problem.question, quantities=quantities, warnings=list(problem.warnings))
    return replace(read, **vars(answer))


def refusal(text: object, error: object, question: str | None = None) -> Solution:
    return Solution(text if isinstance(text, str) else repr(text), question=question, error=str(error))


def combine(parts: Sequence[Solution]) -> Solution:
    """A text's solution, from those of its questions."""
    return parts[0] if len(parts) == 1 else replace(parts[-1], parts=list(parts))
