"""Works the model's chosen steps exactly, and ties them back to the text."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from fractions import Fraction

from ..algebra.expression import (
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
from ..algebra.operators import OPERATORS
from ..errors import MwpError, ProblemError
from ..forms import REASONS, Form
from ..reading.problem import Problem, Quantity, Rounding
from ..settings import Settings
from .display import Writer, is_ratio_for_percentage
from .programs import Clocks, Program, build_program, constant
from .search import Derivation
from .solution import DOUBTFUL_BELOW, Alternative, Solution, SolvedQuantity
from .steps import write_steps
from .tokens import Tokens, currency, operands

REFUSED_BELOW = 0.3  # the model's chance that a text has an answer
_LINKS = (
    "a an and are as at but by can did do does each for from had has have he how i if in into is it of on or she so "
    "than that the then they to was we were what when which while who will with you"
)
_WORD = rf"(?!(?:{_LINKS.replace(' ', '|')})\b)[^\W\d_\u3400-\u9fff]+(?:['’/-][^\W\d_]+)*"
_AFTER = re.compile(rf"(?:[ \u00a0-]?{_WORD}){{1,2}}|(?:(?![的了是和])[\u3400-\u9fff]){{1,3}}", re.IGNORECASE)


def phrase(text: str, quantity: Quantity, limit: int) -> str:
    """The quantity with its currency sign, or else the words after it, up to `limit`, that say what it counts."""
    if sign := currency(text, quantity):
        return sign + quantity.text
    after = _AFTER.match(text, quantity.end, min(limit, quantity.end + 60))
    return text[quantity.start : after.end() if after else quantity.end]


def _clocks(problem: Problem) -> Clocks:
    return {Source("quantity", i): one.twelve_hour for i, one in enumerate(problem.quantities) if one.kind == "clock"}


def _chosen(derivation: Derivation, problem: Problem, settings: Settings) -> Program:
    numbers = operands(problem)

    def leaf(source: Source) -> Number:
        if source.kind == "constant":
            return constant(settings.constants, source)
        return Number(numbers[source.index].value, source, numbers[source.index].irrational)

    return build_program(derivation.steps, leaf, _clocks(problem))


def _place(rounding: Rounding, expression: Expression, problem: Problem) -> Fraction:
    value = abs(Fraction(evaluate(expression)))
    if rounding.place is None:
        power = len(str(value.numerator)) - len(str(value.denominator))
        return Fraction(10) ** (power + (value >= Fraction(10) ** power) - rounding.figures)
    is_ratio = rounding.of_percentage and is_ratio_for_percentage(expression, problem)
    return rounding.place / (100 if is_ratio else 1)


def _rounded(expression: Expression, order: list[Operation], problem: Problem) -> tuple[Expression, list[Operation]]:
    """With the steps that the text's instruction asks for."""
    if problem.rounding and isinstance(expression, Operation) and expression.op == "and":
        parts = [_rounded(part, [], problem) for part in expression.operands]
        return Operation("and", *(part for part, _ in parts)), [*order, *(step for _, added in parts for step in added)]
    is_number = isinstance(expression, Number) or OPERATORS[expression.op].gives == "number"
    if (rounding := problem.rounding) is None or not is_number:
        return expression, order
    if (
        isinstance(expression, Operation)
        and order[-1:] == [expression]
        and expression.op in ("floordiv", "ceildiv")
        and rounding.direction != "unsaid"
    ):
        expression = Operation("/", *expression.operands)  # the text says how to round, so the model does not
        order = [*order[:-1], expression]
    place = implied(_place(rounding, expression, problem))
    added = [Operation({"up": "ceildiv", "down": "floordiv"}.get(rounding.direction, "round"), expression, place)]
    if added[0].op != "round" and place.value != 1:
        added.append(Operation("*", added[0], place))
    return added[-1], [*order, *added]


def _work(
    program: Program, problem: Problem, confidence: float, form: Form | None = None, tokens: Tokens | None = None
) -> Alternative:
    expression, order = _rounded(program.answer, program.order, problem)
    writer = Writer(problem, expression, _clocks(problem), form, tokens)
    written = writer.write()
    value = evaluate(expression) if written.is_number else None
    is_exact = isinstance(value, Fraction)
    return Alternative(
        answer=None if value is None else int(value) if is_exact and value == int(value) else float(value),
        exact=str(value) if is_exact else None,
        expression=format_expression(Operation("where", *program.equations, expression)),
        confidence=confidence,
        steps=write_steps(order, writer, written),
        display=written.display,
        unit=written.unit,
        kind=written.kind,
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
    problem: Problem,
    derivations: Sequence[Derivation],
    settings: Settings,
    min_confidence: float = 0.0,
    spans: Sequence[tuple[int, int]] = (),
) -> Solution:
    """`spans` are those of the problem's `Features`."""
    answers: dict[str, tuple[Alternative, Program]] = {}  # rounding can make two answers one
    error = f"the model did not reach an answer within its limit of {settings.max_steps} steps"
    for derivation in derivations:
        if derivation.form and derivation.form.answerable < REFUSED_BELOW:
            error = REASONS[derivation.form.reason]
            break
        try:
            confidence = min(round(derivation.confidence, 4), 0.9999)  # only what is written is certain
            program = _chosen(derivation, problem, settings)
            answer = _work(program, problem, confidence, derivation.form, Tokens(problem, spans))
            answers.setdefault(answer.display if answer.answer is None else repr(answer.answer), (answer, program))
        except ProblemError as failure:
            error = f"the model's steps cannot be worked: {failure}"

    read = Solution(problem.text, question=problem.question, warnings=list(problem.warnings))
    if len(problem.quantities) > settings.max_steps + 1 and not settings.list_operators:
        count = len(problem.quantities)
        read.warnings.append(
            f"Using all {count} quantities would pass the model's limit of {settings.max_steps} steps."
        )
    if not answers:
        return replace(read, quantities=_quantities(problem), error=error)
    (best, program), *others = answers.values()
    read = replace(read, confidence=best.confidence, doubtful=best.confidence < DOUBTFUL_BELOW)
    if best.confidence < min_confidence:
        error = f"abstained: the confidence, {best.confidence:g}, is below the minimum of {min_confidence:g}"
        return replace(read, quantities=_quantities(problem), error=error)
    used = {leaf.source for leaf in leaves(program.answer)}
    return replace(read, **vars(best), quantities=_quantities(problem, used), alternatives=[one for one, _ in others])


def written_solution(problem: Problem, expression: Expression) -> Solution:
    answer = _work(Program(expression, school_order(expression), []), problem, confidence=1.0)
    quantities = _quantities(problem, {leaf.source for leaf in leaves(expression)})
    read = Solution(problem.text, question=problem.question, quantities=quantities, warnings=list(problem.warnings))
    return replace(read, **vars(answer))


def refusal(text: object, error: object, question: str | None = None) -> Solution:
    return Solution(text if isinstance(text, str) else repr(text), question=question, error=str(error))


def combine(parts: Sequence[Solution]) -> Solution:
    """A text's solution, from those of its questions."""
    return parts[0] if len(parts) == 1 else replace(parts[-1], parts=list(parts))
