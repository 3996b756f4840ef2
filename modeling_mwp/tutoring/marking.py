"""Marking one response to a solved problem."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction

from ..errors import MwpError, ProblemError
from ..limits import MAX_CHARACTERS, MAX_RESPONSE_LINE, MAX_RESPONSE_LINES
from ..reading import read_parts
from ..reading.language import Language, detect_language
from ..reading.problem import Problem
from ..reading.units.names import unit_after
from ..solving.solution import Solution, read_value
from ..solving.solver import BaseSolver
from .expected import ROUNDING_OPS, Expected, Expecting
from .final_answer import answer_line, compare, is_unfinished, stated_amounts
from .mistakes import Reference, in_answer, in_choice, in_working
from .response import Line, read_response
from .shares import by_wording, labelled_shares, shares_of
from .trees import step_trees
from .verdict import Verdict, feedback
from .working import Mistake, Working

TOP_K = 5  # answers among which a key picks
SURE = 0.9  # the least confidence at which an answer that differs is marked wrong
LIKELY = 0.5  # and at which the same answer is marked right
RIVAL = 0.01  # an answer that the solver gives this much is not marked wrong without a key

_A_COUNT = re.compile(" on |有")  # a fact about legs or sides, and no conversion


def _reference(solution: Solution, expected: Expected) -> Reference:
    steps = expected.worked.steps if expected.worked else []
    amounts = [wanted.amount for wanted in expected.wanted]
    answers = [one.value for one in amounts] + [100 * one.value for one in amounts if one.kind == "percent"]
    if steps and (expected.kind != "number" or amounts[0].unit):  # its steps may be in another unit than the key
        answers.append(Fraction(read_value(steps[-1].result)))
    inputs = [(float(read_value(text)), source) for step in steps for text, source in step.inputs]
    if steps:
        facts = [(value, source.text or "") for value, source in inputs if source.kind == "fact"]
    else:
        problems = [one for one in read_parts(solution.problem, units=True) if isinstance(one, Problem)]
        facts = [(float(fact.value), fact.text) for one in problems for fact in one.facts]
    given = [float(read_value(quantity.value)) for quantity in solution.quantities]
    labels = [  # as in Room 12
        float(found[0])
        for found in re.finditer(r"\d{1,6}", solution.problem)
        if not any(one.start <= found.start() < one.end for one in solution.quantities)
    ]
    return Reference(
        answers=list(map(float, answers)),
        given=given,
        factors=list({value: None for value, text in facts if not _A_COUNT.search(text)}),
        tree=step_trees(expected.worked)[-1] if expected.worked and steps else None,
        needless=[value for value in (*given, *labels) if steps and all(value != used for used, _ in inputs)],
    )


def _mistake(solution: Solution, lines: list[Line], working: Working, match: str, expected: Expected) -> Mistake | None:
    last = answer_line(lines, expected)
    if match != "value":
        found = Mistake(last.number if working.nodes else None, "unit" if match == "unit" else "stopped early")
        return next(iter(working.faults), found)
    if expected.kind in ("truth", "name") or not (amounts := stated_amounts(last)):
        return in_choice(working, _reference(solution, expected))
    answer = float(([one for one in amounts if one.value not in working.given] or amounts)[-1].value)
    if expected.kind == "ratio" and all(len(one.sides) < 2 for line in lines for one in line.statements):
        return None  # its colon is no step
    if working.results:
        stated = None if is_unfinished(last) else answer
        return in_working(working, stated, last.number, _reference(solution, expected))
    kind = (
        in_answer(answer, _reference(solution, expected)) if expected.kind == "number" and len(amounts) == 1 else None
    )
    return kind and Mistake(None, kind)


def _mark_question(solution: Solution, response: str, key: object, language: Language) -> Verdict:
    expecting = Expecting(solution, language)
    lines, confidence = read_response(response, language, expecting.clocks), solution.confidence or 0.0
    expected = None if key is None else expecting.of_key(key)
    if key is None and solution.error is None and confidence >= LIKELY:
        expected = expecting.of_solver(solution)
    shown = expected.display if expected and (key is not None or not solution.doubtful) else None
    if not lines:
        return Verdict(False, feedback("empty", language), shown)

    given, worked = [Fraction(read_value(one.value)) for one in solution.quantities], expected and expected.worked
    units = {found["word"] for one in solution.quantities if (found := unit_after(solution.problem, one.end))}
    working = Working.of(lines, given, not worked or any(step.op in ROUNDING_OPS for step in worked.steps), units)
    line, kind = next(iter(working.faults), (None, None))
    match = expected and compare(lines, expected, given)
    if expected and (match == "right" or (match == "unsure" and key is not None)):
        return Verdict(
            True, feedback("right with a slip" if line else "right", language, line), expected.display, line, kind
        )
    if expected and match is None:
        return Verdict(None, feedback("unreadable", language), shown)
    rivals = (expecting.of_solver(one) for one in solution.alternatives if one.confidence >= RIVAL)
    if not expected or (
        key is None
        and (confidence < SURE or match == "unsure" or any(compare(lines, one, given) == "right" for one in rivals))
    ):
        cause = f" ({solution.error})" if solution.error else ""
        return Verdict(None, feedback("doubtful", language) + cause, shown, line, kind)
    line, kind = _mistake(solution, lines, working, str(match), expected) or (None, None)
    return Verdict(False, feedback("form" if match == "form" else kind or "wrong", language, line), shown, line, kind)


def _mark_parts(solution: Solution, response: str, key: object, language: Language) -> Verdict:
    count = len(solution.parts)
    keys = [None] * count if key is None else key if isinstance(key, list | tuple) else shares_of(str(key), count)
    if keys is None:  # one key, which is the last question's, as the record's own answer is
        return _mark_question(solution.parts[-1], (shares_of(response, count) or [response])[-1], key, language)
    if len(keys) != count:
        raise MwpError(f"the problem asks {count} questions, and there are {len(keys)} keys")
    if (shares := shares_of(response, count) if response.strip() else [""] * count) is None:
        return Verdict(None, feedback("unlabelled", language))

    def marked(order: Sequence[str]) -> list[Verdict]:
        return [_mark_question(*own, language) for own in zip(solution.parts, order, keys, strict=True)]

    parts = marked(shares)
    if not any(part.correct for part in parts) and not labelled_shares(response, count):
        order = list(by_wording(shares, [part.question or "" for part in solution.parts]))
        parts = parts if order == shares else marked(order)
    worst = min(parts, key=lambda part: ([False, None, True].index(part.correct), part.mistake is None))
    expected = "; ".join(part.expected or "" for part in parts) if all(part.expected for part in parts) else None
    return replace(worst, expected=expected, parts=parts)


def solve_for_marking(solver: BaseSolver, problems: Iterable[str]) -> dict[str, Solution]:
    """Each problem is solved once, however many pupils answered it."""
    texts = list(dict.fromkeys(problems))
    return dict(zip(texts, solver.solve(texts, TOP_K), strict=True))


def mark(solution: Solution, response: object, key: object = None) -> Verdict:
    """`solution` has the problem's `TOP_K` answers. Raises `MwpError` for a response or key that cannot be used."""
    if isinstance(response, bool) or not isinstance(response, str | int | float):
        raise MwpError(f"the response is of type {type(response).__name__}; expected what the pupil typed, as a string")
    text = re.sub(r"\r\n?", "\n", str(response))
    key = key[0] if isinstance(key, list | tuple) and len(key) == 1 else key
    for name, written in (("response", text), ("key", str(key))):
        lines = written.strip().splitlines()
        if (
            len(written) > MAX_CHARACTERS
            or len(lines) > MAX_RESPONSE_LINES
            or any(len(one) > MAX_RESPONSE_LINE for one in lines)
        ):
            limits = f"{MAX_CHARACTERS:,} characters, {MAX_RESPONSE_LINES} lines, or {MAX_RESPONSE_LINE:,} a line"
            raise MwpError(f"the {name} is over the limit of {limits}")
    try:
        verdict = (_mark_parts if solution.parts else _mark_question)(
            solution, text, key, detect_language(solution.problem)
        )
    except ProblemError as error:
        raise MwpError(f"the response or its key cannot be read: {error}") from None
    return replace(verdict, problem=solution.problem, response=str(response))
