"""Works the model's chosen steps exactly, and ties them back to the text."""

import re
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from .decoding import Derivation
from .errors import MwpError, ProblemError
from .expression import Expression, Number, Operation, Source, Value, apply, format_exact, format_expression
from .problem import Problem, Quantity
from .settings import Settings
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


def _needed(derivation: Derivation) -> list[int]:
    """The steps that feed the answer."""
    needed = {len(derivation.steps) - 1}
    for index, (_, *sources) in reversed(list(enumerate(derivation.steps))):
        if index in needed:
            needed.update(source.index for source in sources if source.kind == "step")
    return sorted(needed)


def _work(derivation: Derivation, problem: Problem, settings: Settings) -> Alternative:
    places = {old: new for new, old in enumerate(_needed(derivation))}
    done: list[tuple[Value, Expression, int]] = []  # each step's value, expression and count of numbers
    steps = []

    def operand(source: Source) -> tuple[Source, Value, Expression, int]:
        if source.kind == "step":
            return Source("step", places[source.index]), *done[places[source.index]]
        is_constant = source.kind == "constant"
        value = Fraction(settings.constants[source.index]) if is_constant else problem.quantities[source.index].value
        return source, value, Number(value, source), 1

    for op, *sources in (derivation.steps[index] for index in places):
        if op in "+*":  # as a person writes it: the running result, then the text's numbers in order, then constants
            sources.sort(key=lambda source: (("step", "quantity", "constant").index(source.kind), source.index))
        (left_source, left, left_tree, left_size), (right_source, right, right_tree, right_size) = map(operand, sources)
        if left_size + right_size > 1_000:  # reusing results can double the written length at every step
            raise ProblemError("the expression is over the limit of 1,000 numbers")
        result = apply(op, left, right)
        done.append((result, Operation(op, left_tree, right_tree), left_size + right_size))
        steps.append(Step(format_exact(left), op, format_exact(right), format_exact(result), left_source, right_source))

    value, expression, _ = done[-1]
    return Alternative(
        answer=int(value) if isinstance(value, Fraction) and value.denominator == 1 else float(value),
        exact=str(value) if isinstance(value, Fraction) else None,
        expression=format_expression(expression),
        confidence=round(derivation.confidence, 4),
        steps=steps,
    )


def check_min_confidence(min_confidence: float) -> None:
    if not isinstance(min_confidence, int | float) or not 0 <= min_confidence <= 1:
        raise MwpError(f"min_confidence is {min_confidence!r}; expected a number from 0 to 1")


def _quantities(problem: Problem, steps: Sequence[Step]) -> list[SolvedQuantity]:
    used = {source for step in steps for source in (step.left_source, step.right_source)}
    limits = [quantity.start for quantity in problem.quantities[1:]] + [len(problem.text)]
    return [
        SolvedQuantity(
            q.text, str(q.value), q.start, q.end, Source("quantity", i) in used, phrase(problem.text, q, end)
        )
        for i, (q, end) in enumerate(zip(problem.quantities, limits, strict=True))
    ]


def make_solution(
    problem: Problem, derivations: Sequence[Derivation], settings: Settings, min_confidence: float = 0.0
) -> Solution:
    answers = []
    error = f"the model did not reach an answer within its limit of {settings.max_steps} steps"
    for derivation in derivations:
        try:
            answers.append(_work(derivation, problem, settings))
        except ProblemError as failure:
            error = f"the model's steps cannot be worked: {failure}"

    read = Solution(problem.text, question=problem.question, warnings=list(problem.warnings))
    if len(problem.quantities) > settings.max_steps + 1:
        count = len(problem.quantities)
        read.warnings.append(
            f"Using all {count} quantities would pass the model's limit of {settings.max_steps} steps."
        )
    if not answers:
        return replace(read, quantities=_quantities(problem, []), error=error)
    best, *others = answers
    read = replace(read, confidence=best.confidence, doubtful=best.confidence < DOUBTFUL_BELOW)
    if best.confidence < min_confidence:
        error = f"abstained: the confidence, {best.confidence:g}, is below the minimum of {min_confidence:g}"
        return replace(read, quantities=_quantities(problem, []), error=error)
    return replace(read, **vars(best), quantities=_quantities(problem, best.steps), alternatives=others)


def refusal(text: object, error: object) -> Solution:
    return Solution(text if isinstance(text, str) else repr(text), error=str(error))
