"""What each part is read with: the story, and whatever it builds on."""

import re
from dataclasses import dataclass
from functools import lru_cache

from ...errors import ProblemError
from ...limits import MAX_PARTS
from ..language import detect_language
from ..numerals.finding import find_numerals
from ..numerals.passage import Passage, caseless
from ..problem import Rounding
from ..question import has_question_word
from ..tracked_text import TrackedText
from ..written.notation import find_runs
from .questions import INSTRUCTION, YES_OR_NO, Question, is_written

_GOES_ON = caseless(
    r"\b(?:(?:s?he|they|we|i|you|it|is|are|(?-i:[A-Z][a-z]+)) then|^then|after(?:wards| that| this)|^later|^next)\b"
    r"|接着|然后|后来|(?<![\d几])[又再]"
)
_ADDS = caseless(r"(?:\d|\b(?:one|two|three|four|five|six|ten)) more\b(?! \w* ?than)|\banother\b")
_EARLIER_ANSWER = caseless(r"(?:add|subtract|multiply|divide) .*?\b((?:your|the|this|that) (?:answer|result))")
_CONDITION = caseless(
    r"^(?:if|when|after|suppose|given that|assuming) (.+), (?=[^,]*$)|(?<!^)\b(?:if|when|after) (.+?)[.?]*$"
)


@dataclass(frozen=True)
class Part:
    text: TrackedText
    span: tuple[int, int] | None = None  # of its question in the text as given, where there are several
    rounding: Rounding | None = None  # asked for once, after all the parts


def span_of(text: TrackedText) -> tuple[int, int]:
    return text.source(0, len(text.string))


def count_quantities(sentences: list[TrackedText]) -> int:
    return sum(_count(sentence.string) for sentence in sentences)


@lru_cache(maxsize=256)
def _count(text: str) -> int:
    try:
        numerals = find_numerals(Passage(text, detect_language(text), tokenised=False))
    except ProblemError:  # the part that holds it says why
        return 2
    return sum(numeral.role == "quantity" for numeral in numerals)


def check_parts(count: int) -> None:
    if count > MAX_PARTS:
        raise ProblemError(f"The problem asks {count} questions; the limit is {MAX_PARTS} questions.")


def assemble(story: list[TrackedText], questions: list[Question], closing: list[TrackedText]) -> list[Part]:
    check_parts(len(questions))
    parts = []
    shared = count_quantities([*story, *closing])
    for index, question in enumerate(questions):
        question.asking = (
            _with_earlier_answer(question.asking, questions[index - 1].asking) if index else question.asking
        )
        own = [*question.stated, *question.supposed, question.asking, *question.after]
        count, said = count_quantities(own), " ".join(sentence.string for sentence in own)
        goes_on = any(_GOES_ON.search(sentence.string) for sentence in own)
        is_sum = is_written(question.asking)
        earlier: list[TrackedText] = []
        if (goes_on or shared or count < 2) and "instead" not in said:
            for other in questions[:index]:
                earlier += [*other.stated, *(one for one in other.after if not INSTRUCTION.match(one.string))]
                lacks_numbers = shared + count + count_quantities(earlier) < 2 and not is_sum
                if goes_on or lacks_numbers or _is_premise(other):
                    earlier += _given_in(other, whole=lacks_numbers or _is_premise(other) or bool(_ADDS.search(said)))
        joined = TrackedText.of("")
        for sentence in (*story, *earlier, *own, *closing):
            joined = (
                joined + sentence + (" " if re.search(r"[.?!,;:]\W?$", sentence.string) else _mark(sentence, question))
            )
        parts.append(Part(joined[:-1], span_of(question.asking)))
    return parts


def _with_earlier_answer(asking: TrackedText, earlier: TrackedText) -> TrackedText:
    """In "Divide your answer by 3" after a written sum, that sum stands for the answer."""
    answer = _EARLIER_ANSWER.match(asking.string)
    if not answer or not is_written(earlier) or len(runs := find_runs(earlier.string, lone_numbers=False)) != 1:
        return asking
    return asking.edit([(*answer.span(1), f"({runs[0][0].rstrip('= ?')})")])


def _mark(sentence: TrackedText, question: Question) -> str:
    return "? " if sentence is question.asking and not re.search(r"[=_]", sentence.string) else ". "


def _is_premise(question: Question) -> bool:
    """ "Is $20 enough? How much more does he need?" """
    text = question.asking.string
    return not has_question_word(text) and bool(YES_OR_NO.search(text) or text.startswith("When "))


def _given_in(question: Question, whole: bool) -> list[TrackedText]:
    """What a question supposes: its condition as a sentence or else, with `whole`, itself if it has a number."""
    if condition := _CONDITION.search(question.asking.string):
        return [question.asking[slice(*condition.span(condition.lastindex or 0))]]
    return [*question.supposed, *[question.asking] * (whole and count_quantities([question.asking]) > 0)]
