"""From the text that a person typed to its quantities, its question and the clean form that the model reads."""

import re
from fractions import Fraction

from .errors import ProblemError
from .language import Language, detect_language
from .limits import MAX_CHARACTERS
from .normalization import is_tokenised, normalize_spacing, punctuate_chinese, space_placeholders, strip_markup
from .numerals import Numeral, Passage
from .problem import Problem, Quantity
from .quantities import find_numerals
from .question import Question, QuestionRule, close_run_on, find_question, is_run_on
from .tracked_text import TrackedText
from .worksheet import strip_worksheet

_MAX_WARNINGS = 8
_CLOSED = re.compile(r"""[.?!]["')\]]{0,3}$""")


def read_problem(text: str, question: QuestionRule = "asking") -> Problem:
    """Read one problem, or raise a `ProblemError` that says why it cannot be read.

    `question` is "asking" for the sentence that asks, or "last" for the last sentence, as in the paper.
    """
    _check(text)
    plain = strip_worksheet(strip_markup(TrackedText.of(text)))
    clean = normalize_spacing(plain)
    if not clean.string:
        raise ProblemError("The problem is empty.")
    language = detect_language(clean.string)
    numerals = find_numerals(Passage(clean.string, language, is_tokenised(plain.string)))
    counted = [numeral for numeral in numerals if numeral.role == "quantity"]
    warnings = list(dict.fromkeys(_warning(clean, numeral) for numeral in numerals if numeral.doubt))[:_MAX_WARNINGS]
    if not counted:
        raise ProblemError(" ".join(["The problem has no quantity to compute with.", *warnings]))

    masked = space_placeholders(clean.edit((numeral.start, numeral.end, numeral.mask) for numeral in counted))
    masked = close_run_on(masked, language)
    asked = find_question(masked.string, language, question)
    question_span = masked.source(*asked.span)
    if asked.is_one_of_several:
        quoted = "".join(filter(str.isprintable, " ".join(text[slice(*question_span)].split())))
        warnings.append(f'The problem asks more than one question; this answers "{quoted}"')
    if is_run_on(masked.string, asked, language):
        warnings.append("The problem has no punctuation, so all of it was taken for the question.")
    final, masked_span = _punctuate(masked.string, asked, language)
    quantities = tuple(_quantity(text, clean, numeral) for numeral in counted)
    return Problem(text, quantities, question_span, final, masked_span, language, tuple(warnings))


def _check(text: object) -> None:
    if not isinstance(text, str):
        raise ProblemError(f"The problem must be a string, not {type(text).__name__}.")
    if len(text) > MAX_CHARACTERS:
        raise ProblemError(f"The problem has {len(text):,} characters; the limit is {MAX_CHARACTERS:,} characters.")


def _quantity(text: str, clean: TrackedText, numeral: Numeral) -> Quantity:
    start, end = clean.source(numeral.start, numeral.end)
    return Quantity(text[start:end], numeral.value, start, end, numeral.kind)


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
