"""Whether an answer that is not one number is the key's: a time, a ratio, several numbers, a name, or yes or no."""

import math
import re
from contextlib import suppress
from fractions import Fraction

from ..algebra.operators import DAY
from ..errors import ProblemError
from ..reading import read_problem
from ..reading.problem import Quantity
from ..solving.solution import Solution

TIME_OR_RATIO = re.compile(r"^\D{0,4}\d+ ?(?:[:：] ?\d+\D{0,6}|[ap]\.?m\.?|o.clock|to \d+|[点时](?:\d+分|半))$")
RATIO = re.compile(r"(\d+(?:\.\d+)?) ?(?:[:：]|to) ?(\d+(?:\.\d+)?)")
_WORD = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+")
NO = re.compile(r"(?i)(?:no|false)\b|[不没否错]")
YES = re.compile(r"(?i)(?:yes|true)\b|[是对能够会有可相一超正符]|.{1,3}了$")


def _numbers(written: str, kind: str | None = None) -> list[Quantity]:
    with suppress(ProblemError):
        found = read_problem(
            f"at {written}" if kind else re.sub(r"…+|[;；、余]| (?i:r|remainder) ?(?=\d)", " , ", written),
            units=bool(kind),
        ).quantities
        return [quantity for quantity in found if kind in (None, quantity.kind)]
    return []


def same_time(display: str, written: str) -> bool:
    match _numbers(display, "clock"), _numbers(written, "clock"):
        case [first], [second]:
            return not (first.value - second.value) % (DAY // 2 if first.twelve_hour or second.twelve_hour else DAY)
    return False


def _same_numbers(solution: Solution, written: str) -> bool:
    """In any order. They may answer one question, or one each."""
    displays = [part.display or "" for part in solution.parts or [solution]]
    found = sorted(quantity.value for display in displays for quantity in _numbers(display))
    wanted = sorted(quantity.value for quantity in _numbers(written))
    return len(found) == len(wanted) > 1 and all(map(lambda a, b: math.isclose(a, b, rel_tol=1e-4), found, wanted))


def words_of(text: str) -> list[str]:
    return [word for word in _WORD.findall(re.sub(r"['’]s\b", "", text.lower())) if word != "the"]


def same_name(display: str, written: str, problem: str) -> bool:
    """One may leave out words of the other, but not those that tell the options apart: "first" for "first stop"."""
    short, long = sorted((set(words_of(display)), set(words_of(written))), key=len)
    if not short or not short <= long:
        return False
    text = words_of(problem)
    rarest = min(map(text.count, short))
    return all(text.count(word) >= rarest for word in long - short if word in text)


def could_answer(written: str, problem: str) -> bool:
    """Whether it is several numbers, yes or no, a tie, or a name that the problem has."""
    is_list = (
        re.search(r"(?:;|；|、|…|和|，|余|, | and | (?i:r|remainder) ?(?=\d))\D*\d", written)
        and len(_numbers(written)) > 1
    )
    named, text = {word for word in words_of(written) if len(word) > 1 or "/" not in written}, set(words_of(problem))
    is_named = named & text or re.search("equal|same|一样", written)
    return bool(is_list or NO.match(written) or YES.match(written) or (is_named and not re.search(r"\d", written)))


def same_answer(solution: Solution, written: str) -> bool:
    if (display := solution.display) is None:
        return False
    if solution.kind == "time":
        return same_time(display, written)
    if solution.kind == "ratio":
        terms = RATIO.fullmatch(written.strip())
        return bool(terms) and Fraction(terms[1]) == Fraction(solution.exact or 0) * Fraction(terms[2])  # type: ignore[index]
    if solution.kind != "choice":
        return _same_numbers(solution, written)
    if solution.steps and solution.steps[-1].op in ("==", ">", ">="):
        says_no = bool(NO.match(written))
        return (says_no or bool(YES.match(written))) and says_no == (solution.steps[-1].result == "0")
    return same_name(display, written, solution.problem)
