"""Marking one response to a solved problem."""

import re
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from ..algebra.expression import IMPLIED
from ..errors import MwpError, ProblemError
from ..limits import MAX_CHARACTERS, MAX_RESPONSE_LINES
from ..reading import read_parts
from ..reading.language import Language, detect_language
from ..reading.problem import Problem
from ..solving.solution import Alternative, Solution, read_value
from .agreement import NO, RATIO, TIME_OR_RATIO, YES
from .amounts import Wanted
from .final_answer import Expected, answer_line, compare, stated_amounts
from .keys import Key, read_any_key
from .mistakes import Mistake, Reference, in_answer, in_working
from .response import Amount, Line, read_line, read_response
from .trees import step_trees
from .verdict import Verdict, feedback
from .working import Working

TOP_K = 5  # answers among which a key picks
SURE = 0.85  # the least confidence at which an answer that differs is marked wrong
LIKELY = 0.5  # and at which the same answer is marked right
RIVAL = 0.01  # an answer that the model gives this much is not marked wrong without a key

_CLOCK = re.compile(r"(?i)\d[:：]\d\d|\d ?[ap]\.?m\b|o.clock|\b(?:half|quarter) (?:past|to)\b|\d[点时](?:\d+分|半)")
_PART_LABEL = re.compile(
    r"(?:^|(?<=[\s,;，；。]))(?:[(（]?[a-h][)）]|[a-h][.:](?= )|[(（][1-9][)）]|[①-⑨])", re.MULTILINE
)
_ROUNDING_OPS = ("round", "floordiv", "ceildiv")

Worked = Solution | Alternative


class _Question:
    def __init__(self, solution: Solution, language: Language) -> None:
        self.solution, self.language = solution, language
        self.clocks = bool(_CLOCK.search(solution.problem)) and not re.search(r"(?i)\bratio|比", solution.problem)
        self.given = [Fraction(read_value(quantity.value)) for quantity in solution.quantities]
        self.answers: list[Worked] = [] if solution.error else [solution, *solution.alternatives]

    def _lines(self, text: str) -> list[Line]:
        return read_response(text, self.language, self.clocks)

    def _expected(self, display: str, kind: str, amounts: Sequence[Amount], worked: Worked | None) -> Expected:
        last = worked.steps[-1] if worked and worked.steps else None
        is_rounded = bool(last and last.op in _ROUNDING_OPS and last.right_source == IMPLIED)
        division = None
        if last and last.op in ("/", "floordiv", "ceildiv", "mod") and last.left and last.right and not is_rounded:
            division = Fraction(read_value(last.left)), Fraction(read_value(last.right))
        problem, question = self.solution.problem, self.solution.question or self.solution.problem
        wanted = tuple(Wanted(amount, problem, question, is_rounded) for amount in amounts)
        return Expected(display, kind, wanted, problem, self.language, division)

    def _kind(self, display: str, line: Line) -> str:
        """Of an answer that is not one number."""
        if TIME_OR_RATIO.search(display):
            return "ratio" if RATIO.fullmatch(display.strip()) and not self.clocks else "time"
        if len(line.said) > 1:
            return "remainder" if line.remainder else "numbers"
        is_name = set(display) <= set(self.solution.problem) and not re.search(
            "吗|[是能]否|(.)不\\1", self.solution.problem
        )
        return "truth" if (NO.match(display) or YES.match(display)) and (display.isascii() or not is_name) else "name"

    def of_model(self, worked: Worked) -> Expected:
        display = worked.display or ""
        line = read_line(1, display, self.language, self.clocks)
        if worked.kind in ("ratio", "time") or worked.answer is None:
            return self._expected(
                display,
                worked.kind if worked.kind in ("ratio", "time") else self._kind(display, line),
                line.said,
                worked,
            )
        value = Fraction(worked.exact or worked.answer)
        amount = line.amounts[0] if line.amounts else Amount(value, display)
        if amount.kind == "percent":  # the value may be 75 or 0.75
            value = min((value, value / 100), key=lambda one: abs(one - amount.value))
        return self._expected(display, "number", [replace(amount, value=value)], worked)

    def of_key(self, key: object) -> tuple[Expected, Worked | None]:
        """With the likeliest of the model's answers that agrees with it, which may add a unit and exactness."""
        try:
            read = read_any_key(key, problem=self.solution.problem)
        except ProblemError:
            raise MwpError(
                f"the key {str(key)[:40]!r} is no number, time, ratio, yes or no, or name in the problem"
            ) from None
        display = str(key).strip()
        line = read_line(1, display, self.language, self.clocks)
        if not isinstance(read, Key):
            expected = self._expected(display, self._kind(display, line), line.said, None)
            return expected, next(
                (one for one in self.answers if compare(self._lines(one.display or "?"), expected) == "right"), None
            )
        amount = replace(line.said[-1] if line.said else Amount(read.value, display), value=read.value)
        for worked in self.answers:
            if (own := self.of_model(worked)).kind == "number":
                (wanted,) = own.wanted
                bare = replace(amount, unit=None, after=())
                if wanted.match(bare) == "right" or wanted.amount.value == amount.value:
                    if wanted.amount.kind == "percent" or not (amount.unit or amount.after):
                        amount = (
                            wanted.amount if wanted.amount.kind == "percent" or not self.solution.doubtful else amount
                        )
                    value = amount.value if amount.kind == "percent" else wanted.amount.value
                    return self._expected(display, "number", [replace(amount, value=value)], worked), worked
        return self._expected(display, "number", [amount], None), None

    def _reference(self, expected: Expected, worked: Worked | None) -> Reference:
        trees = step_trees(worked) if worked else []
        answers = [
            float(one.amount.value) * scale
            for one in expected.wanted
            for scale in (1, 100)[: 1 + (one.amount.kind == "percent")]
        ]
        if expected.kind != "number" and worked and worked.steps:
            answers.append(float(read_value(worked.steps[-1].result)))
        inputs = [
            (float(read_value(text)), source)
            for step in (worked.steps if worked else ())
            for text, source in step.inputs
        ]
        if worked is None:
            problems = [one for one in read_parts(self.solution.problem, units=True) if isinstance(one, Problem)]
            factors = [float(fact.value) for one in problems for fact in one.facts]
        else:
            factors = [value for value, source in inputs if source.kind == "fact"]
        given, used = list(map(float, self.given)), {value for value, _ in inputs}
        needless = [value for value in given if value not in used] if trees else []
        return Reference(answers, given, list(dict.fromkeys(factors)), trees[-1] if trees else None, needless)

    def _mistake(
        self, lines: list[Line], working: Working, match: str, expected: Expected, worked: Worked | None
    ) -> Mistake | None:
        last = answer_line(lines, expected)
        at = last.number if working.nodes else None
        if match != "value":
            return Mistake(at, "unit" if match == "unit" else "stopped early")
        if expected.kind in ("truth", "name") or not (amounts := stated_amounts(last)):
            return Mistake(working.slips[0], "slip") if working.slips else None
        answer = float(([one for one in amounts if one.value not in self.given] or amounts)[-1].value)
        reference = self._reference(expected, worked)
        if working.results:
            return in_working(working, answer, last.number, reference)
        kind = in_answer(answer, reference) if expected.kind == "number" else None
        return kind and Mistake(None, kind)

    def mark(self, response: str, key: object) -> Verdict:
        solution, language, lines = self.solution, self.language, self._lines(response)
        expected, worked = self.of_key(key) if key is not None else (None, None)
        confidence = 1.0 if key is not None else solution.confidence or 0.0
        if expected is None and self.answers and confidence >= LIKELY:
            expected, worked = self.of_model(solution), solution
        shown = expected.display if expected and (key is not None or not solution.doubtful) else None
        if not lines:
            return Verdict(False, feedback("empty", language), shown)

        rounds = worked is None or any(step.op in _ROUNDING_OPS for step in worked.steps)
        working = Working.of(lines, self.given, rounds)
        slip = working.slips[0] if working.slips else None
        match = expected and compare(lines, expected, self.given)
        if match == "right":
            return Verdict(
                True,
                feedback("right with a slip" if slip else "right", language, slip),
                expected and expected.display,
                slip,
                slip and "slip" or None,
            )
        if expected and match is None:
            return Verdict(None, feedback("unreadable", language), shown)
        rivals = [] if key is not None else [one for one in solution.alternatives if one.confidence >= RIVAL]
        if (
            not expected
            or confidence < SURE
            or any(compare(lines, self.of_model(one), self.given) == "right" for one in rivals)
        ):
            return Verdict(None, feedback("doubtful", language), shown, slip, slip and "slip" or None)
        line, kind = self._mistake(lines, working, str(match), expected, worked) or (None, None)
        return Verdict(
            False, feedback("form" if match == "form" else kind or "wrong", language, line), shown, line, kind
        )


def _shares(text: str, count: int) -> list[str] | None:
    """A text's answer to each of several questions. Each keeps the line breaks before it, and so its lines' numbers."""
    labelled = [found.span() for found in _PART_LABEL.finditer(text)]
    lines = [(found.start(),) * 2 for found in re.finditer(r"\S.*", text)]
    last = lines[-1][0] if lines else 0
    listed = [
        (last, last),
        *(
            (last + found.start(), last + found.end())
            for found in re.finditer(r"(?:[;；，、]|[,.] | and )(?=.*\w)", text[last:])
        ),
    ]
    if (cuts := next((one for one in (labelled, listed, lines) if len(one) == count), None)) is None:
        return None
    ends = [start for start, _ in cuts[1:]] + [len(text)]
    return ["\n" * text.count("\n", 0, start) + text[start:end] for (_, start), end in zip(cuts, ends, strict=True)]


def _mark_parts(solution: Solution, response: str, key: object, language: Language) -> Verdict:
    count = len(solution.parts)
    keys = [None] * count if key is None else key if isinstance(key, list | tuple) else _shares(str(key), count)
    if keys is None:  # one key, which is the last question's, as the record's own answer is
        return _Question(solution.parts[-1], language).mark((_shares(response, count) or [response])[-1], key)
    if len(keys) != count:
        raise MwpError(f"the problem asks {count} questions, and there are {len(keys)} keys")
    if (shares := _shares(response, count) if response.strip() else [""] * count) is None:
        return Verdict(None, feedback("unlabelled", language))
    keys = [one.strip() if isinstance(one, str) else one for one in keys]
    parts = [_Question(part, language).mark(*own) for part, *own in zip(solution.parts, shares, keys, strict=True)]
    worst = min(parts, key=lambda part: ([False, None, True].index(part.correct), part.mistake is None))
    expected = "; ".join(part.expected or "" for part in parts) if all(part.expected for part in parts) else None
    return replace(worst, expected=expected, parts=parts)


def mark(solution: Solution, response: object, key: object = None) -> Verdict:
    """`solution` has the problem's `TOP_K` answers. Raises `MwpError` for a response or key that cannot be used."""
    if isinstance(response, bool) or not isinstance(response, str | int | float):
        raise MwpError(f"the response is of type {type(response).__name__}; expected what the pupil typed, as a string")
    text = re.sub(r"\r\n?", "\n", str(response))
    if len(text) > MAX_CHARACTERS or len(text.strip().splitlines()) > MAX_RESPONSE_LINES:
        raise MwpError(f"the response is over the limit of {MAX_CHARACTERS:,} characters or {MAX_RESPONSE_LINES} lines")
    language = detect_language(solution.problem)
    try:
        verdict = (
            _mark_parts(solution, text, key, language)
            if solution.parts
            else _Question(solution, language).mark(text, key)
        )
    except ProblemError as error:
        raise MwpError(f"the response cannot be read: {error}") from None
    return replace(verdict, problem=solution.problem, response=str(response))
