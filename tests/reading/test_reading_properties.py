"""Seeded properties of the reader."""

import contextlib
import sys
from collections.abc import Callable
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modeling_mwp.errors import ProblemError
from modeling_mwp.reading import read_problem
from modeling_mwp.reading.problem import PLACEHOLDER

seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)

SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
SMALL += " seventeen eighteen nineteen"
TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
SCALES = ((10**9, "billion"), (10**6, "million"), (1000, "thousand"), (100, "hundred"))
PLACES = ((10**8, "亿"), (10**4, "万"), (1000, "千"), (100, "百"), (10, "十"))


def in_english(number: int, joiner: str = " ") -> str:
    for scale, name in SCALES:
        if number >= scale:
            count, rest = divmod(number, scale)
            tail = (joiner if rest < 100 else " ") + in_english(rest, joiner) if rest else ""
            return f"{in_english(count, joiner)} {name}{tail}"
    if number < 20:
        return SMALL.split()[number]
    return TENS.split()[number // 10 - 2] + (f"-{in_english(number % 10)}" if number % 10 else "")


def in_chinese(number: int) -> str:
    for place, name in PLACES:
        if number >= place:
            count, rest = divmod(number, place)
            return (
                in_chinese(count) + name + ("零" if 0 < rest < place // 10 else "") + (in_chinese(rest) if rest else "")
            )
    return "零一二三四五六七八九"[number]


def only_value(text: str) -> Fraction:
    (quantity,) = read_problem(text).quantities
    return quantity.value


WHOLE_FORMS: dict[str, Callable[[int], str]] = {
    "plain": str,
    "commas": "{:,}".format,
    "spaces": lambda number: f"${number:,}".replace(",", "\u202f"),
    "latex": lambda number: f"${number:,}$".replace(",", "{,}"),
    "full-width": lambda number: "".join(chr(ord(digit) + 0xFEE0) for digit in str(number)),
    "words": in_english,
    "british": lambda number: in_english(number, " and "),
    "chinese": lambda number: in_chinese(number) + "元",
}


@pytest.mark.parametrize("form", WHOLE_FORMS)
@seeded
@given(st.integers(2, 9999) | st.integers(2, 10**12 - 1))
def test_whole_number_reads_back(form: str, number: int) -> None:
    assert only_value(f"It holds {WHOLE_FORMS[form](number)} today.") == number


@pytest.mark.parametrize(
    ("form", "factor"),
    [
        ("{}.{:02}", "1"),
        ("{},{:02} kg", "1"),
        ("-{}.{:02}", "-1"),
        ("{}.{:02}%", ".01"),
        ("{}.{:02} million", "1e6"),
        ("{}.{:02}万", "1e4"),
        ("百分之{}.{:02}", ".01"),
    ],
)
@seeded
@given(whole=st.integers(0, 9999), cents=st.integers(0, 99))
def test_decimal_reads_back(form: str, factor: str, whole: int, cents: int) -> None:
    assert only_value(f"It is {form.format(whole, cents)} now.") == (whole + Fraction(cents, 100)) * Fraction(factor)


@pytest.mark.parametrize(
    "form", ["{} {}/{}", "{} {} / {}", "{}({}/{})", "{} and {}/{}", r"${}\frac{{{}}}{{{}}}$", "{0}又{2}分之{1}"]
)
@seeded
@given(whole=st.integers(1, 999), numerator=st.integers(1, 500), excess=st.integers(1, 400))
def test_mixed_number_reads_back(form: str, whole: int, numerator: int, excess: int) -> None:
    written = form.format(whole, numerator, numerator + excess)
    assert only_value(f"It is {written} cups.") == whole + Fraction(numerator, numerator + excess)


WORDS = """
0 1 5 12 000 250 9999999999 . , / - : % $ ( ) [ ] ? ! ^ * ** _ ___ { } ' " = e k x m st am Q1 Rs. \\frac \\text{ \\(
one two twenty hundred million dozen half a an and third quarters twice doubled point minus percent of
一 两 三 十 百 千 万 亿 零 半 点 分之 折 成 又 负 第 个 米 月 多少 多少万 ， 。 、 ½ ² ① ５ İ ſ
"""
PHRASES = [
    "块",
    "角",
    " how many are",
    " he has ",
    "time and a half",
    "How many",
    "Show your work.",
    " below zero",
    "March ",
    "at ",
]
PIECES = [*WORDS.split(), *PHRASES, *" " * 12, "\n", "\x1b[", "\x00", "\ud800", PLACEHOLDER]
TEXTS = st.text() | st.lists(st.sampled_from(PIECES), max_size=30).map("".join)


def check_invariants(text: str) -> None:
    try:
        problem = read_problem(text)
    except ProblemError:
        return
    assert problem.masked.count(PLACEHOLDER) == len(problem.quantities) > 0
    assert all(quantity.text == text[quantity.start : quantity.end] != "" for quantity in problem.quantities)
    starts = [quantity.start for quantity in problem.quantities]
    assert starts == sorted(starts)
    assert 0 <= problem.question_span[0] <= problem.question_span[1] <= len(text)
    assert 0 <= problem.masked_question_span[0] < problem.masked_question_span[1] <= len(problem.masked)
    assert all(part.replace(PLACEHOLDER, "").isprintable() for part in (problem.masked, *problem.warnings))


@settings(seeded, max_examples=500)
@given(TEXTS)
def test_no_text_crashes_and_spans_slice_the_original(text: str) -> None:
    check_invariants(text)


def count_calls(text: str) -> int:
    calls = 0

    def count(*_: object) -> None:
        nonlocal calls
        calls += 1

    previous = sys.getprofile()
    sys.setprofile(count)
    try:
        with contextlib.suppress(ProblemError):
            read_problem(text)
    finally:
        sys.setprofile(previous)
    return calls


@pytest.mark.parametrize("unit", ["the one ", "一个", "9:15 ", "1st ", "? ", "$\\frac{", "’", "a.", "\n", "万"])
def test_calls_grow_in_step_with_the_text(unit: str) -> None:
    """Counts Python and C calls, so it cannot see backtracking within one pattern."""
    assert count_calls("He has 5. " + unit * 400) < 4.5 * count_calls("He has 5. " + unit * 100)
