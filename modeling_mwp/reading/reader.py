"""From the text that a person typed to its quantities, its question and the clean form that the model reads."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import replace
from fractions import Fraction

from ..errors import ProblemError
from ..limits import MAX_CHARACTERS
from ..settings import QuantityKind
from .language import Language, detect_language
from .markup import strip_markup
from .normalization import is_tokenised, normalize_spacing, punctuate_chinese, space_placeholders
from .numerals.finding import check_quantities, find_numerals
from .numerals.passage import Numeral, Passage
from .parts.assembly import Part
from .parts.splitting import split_parts
from .problem import PLACEHOLDER, Problem, Quantity, Unreadable
from .question import Question, QuestionRule, close_run_on, find_question, is_run_on
from .rounding import read_rounding
from .tracked_text import TrackedText
from .units.amounts import join_amounts, written_unit
from .units.facts import find_facts
from .worksheet import strip_worksheet, word_blanks
from .written.statements import Written, read_written

_MAX_WARNINGS = 8
_PLAIN_SUM = re.compile(r"[^^√∛∜]*[+÷][^^√∛∜]*")
_CLOSED = re.compile(r"""[.?!]["')\]]{0,3}$""")


def read_problem(text: str, question: QuestionRule = "asking", units: bool = False) -> Problem:
    """Read one problem, or raise a `ProblemError` that says why it cannot be read. Of several questions, the last.

    `question` is "asking" for the sentence that asks, or "last" for the last sentence, as in the paper.
    With `units`, clock times, positions and amounts in several units are quantities, and the problem has its facts.
    """
    parts = _split(text, question)
    return _read_part(text, parts[-1], question, units, alone=len(parts) == 1)


def read_parts(text: str, question: QuestionRule = "asking", units: bool = False) -> list[Problem | Unreadable]:
    """A problem for each question of the text, in order, or the reason why that one cannot be read."""
    try:
        parts = _split(text, question)
    except ProblemError as error:
        return [Unreadable(str(error))]
    read: list[Problem | Unreadable] = []
    for part in parts:
        try:
            read.append(_read_part(text, part, question, units, alone=len(parts) == 1))
        except ProblemError as error:
            read.append(Unreadable(str(error), text[slice(*part.span)] if part.span else None))
    return read


def read_quantities(text: str, language: Language) -> tuple[str, list[tuple[Numeral, Quantity]]]:
    """The clean form of a line that is no problem, such as a pupil's, and its numbers. A sum is not worked out."""
    clean = normalize_spacing(strip_markup(TrackedText.of(text)))
    numerals = _find(Passage(clean.string, language, False, True), whole=False)[1]
    return clean.string, [(numeral, _quantity(text, clean, numeral, True)) for numeral in numerals]


def _split(text: str, rule: QuestionRule) -> list[Part]:
    _check(text)
    plain = strip_markup(TrackedText.of(text))
    return split_parts(plain) if rule == "asking" else [Part(plain)]


def _read_part(text: str, part: Part, rule: QuestionRule, units: bool, alone: bool) -> Problem:
    plain, rounding = read_rounding(part.text)
    plain, rounding = strip_worksheet(plain), rounding or part.rounding
    written = read_written(plain, rounding is not None)
    problem = (
        _read_story(text, word_blanks(plain), rule, units, alone)
        if written is None
        else _of_written(text, plain, written)
    )
    return replace(problem, rounding=rounding, question_span=part.span or problem.question_span)


def _of_written(text: str, plain: TrackedText, written: Written) -> Problem:
    quantities = tuple(
        Quantity(text[start:end], value, start, end, _kind(text[start:end])) for start, end, value in written.numbers
    )
    places = [(bisect_left(plain.starts, q.start), bisect_right(plain.ends, q.end)) for q in quantities]
    masked = space_placeholders(normalize_spacing(plain.edit((*place, PLACEHOLDER) for place in places))).string
    span, language = plain.source(0, len(plain.string)), detect_language(plain.string)
    return Problem(
        text, quantities, span, masked, (0, len(masked)), language, written.warnings, None, written.expression
    )


def _kind(written: str) -> QuantityKind:
    return "percent" if "%" in written else "fraction" if "/" in written else "number"


def _read_story(text: str, plain: TrackedText, rule: QuestionRule, units: bool, alone: bool) -> Problem:
    clean = normalize_spacing(plain)
    if not clean.string:
        raise ProblemError("The problem is empty.")
    language = detect_language(clean.string)
    passage = Passage(clean.string, language, is_tokenised(plain.string), units)
    numerals, counted = _find(passage)
    if len(counted) == 1 and _PLAIN_SUM.fullmatch(clean.string, counted[0].start, counted[0].end):
        numerals, counted = _find(passage, whole=False)  # the model always takes a step, and this is the only one
    warnings = list(dict.fromkeys(_warning(clean, numeral) for numeral in numerals if numeral.doubt))[:_MAX_WARNINGS]
    quantities = tuple(_quantity(text, clean, numeral, units) for numeral in counted)
    masked = space_placeholders(clean.edit((numeral.start, numeral.end, numeral.mask) for numeral in counted))
    facts = find_facts(masked.string, text, quantities, language == "zh") if units else ()
    if not quantities and not facts:
        raise ProblemError(" ".join(["The problem has no quantity to compute with.", *warnings]))

    masked = close_run_on(masked, language)
    asked = find_question(masked.string, language, rule)
    question_span = masked.source(*asked.span)
    if asked.is_one_of_several and alone:
        quoted = "".join(filter(str.isprintable, " ".join(text[slice(*question_span)].split())))
        warnings.append(f'The problem asks more than one question; this answers "{quoted}"')
    if is_run_on(masked.string, asked, language):
        warnings.append("The problem has no punctuation, so all of it was taken for the question.")
    final, masked_span = _punctuate(masked.string, asked, language)
    return Problem(text, quantities, question_span, final, masked_span, language, tuple(warnings), facts=facts)


def _find(passage: Passage, whole: bool = True) -> tuple[list[Numeral], list[Numeral]]:
    """The numerals, and those of them that are quantities."""
    numerals = find_numerals(passage, whole)
    if passage.units:
        numerals = join_amounts(passage, numerals)
    counted = [numeral for numeral in numerals if numeral.role == "quantity"]
    check_quantities(len(counted))
    return numerals, counted


def _check(text: object) -> None:
    if not isinstance(text, str):
        raise ProblemError(f"The problem must be a string, not {type(text).__name__}.")
    if len(text) > MAX_CHARACTERS:
        raise ProblemError(f"The problem has {len(text):,} characters; the limit is {MAX_CHARACTERS:,} characters.")


def _quantity(text: str, clean: TrackedText, numeral: Numeral, units: bool) -> Quantity:
    start, end = clean.source(numeral.start, numeral.end)
    unit = written_unit(text, start, end, numeral) if units else None
    return Quantity(
        text[start:end], numeral.value, start, end, numeral.kind, numeral.irrational, unit, numeral.twelve_hour
    )


def _warning(clean: TrackedText, numeral: Numeral) -> str:
    written = clean.string[numeral.start : numeral.end]
    if numeral.role == "quantity":
        return f'"{written}" was read as {_show(numeral.value)}: {numeral.doubt}.'
    return f'"{written}" was left out: {numeral.doubt}.'


def _show(value: Fraction) -> str:
    return str(value) if value.denominator == 1 else f"{float(value):.12g}"


def _punctuate(masked: str, question: Question, language: Language) -> tuple[str, tuple[int, int]]:
    """Close the question and the text as a careful writer would, so that a missing mark changes nothing."""
    start, end = question.span
    before, asked, after = masked[:start], masked[start:end], masked[end:]
    if question.is_interrogative and not after:
        asked = asked.rstrip(".!,;: ")
    if not after and not _CLOSED.search(asked[-4:]):
        asked = asked.rstrip(",;: ") + ("?" if question.is_interrogative else ".")
    elif after.strip() and not _CLOSED.search(after[-4:]):
        after += "."
    if language == "zh":
        before, asked, after = (punctuate_chinese(TrackedText.of(part)).string for part in (before, asked, after))
    return before + asked + after, (len(before), len(before) + len(asked))
