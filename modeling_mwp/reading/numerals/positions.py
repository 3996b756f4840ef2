"""Ordinals and the days of dates, as quantities where the text computes with them."""

import re
from collections.abc import Iterator
from fractions import Fraction

from ..problem import PLACEHOLDER
from .chinese import whole_number
from .english import ORDINALS, small_number
from .passage import Numeral, Passage, caseless
from .times_and_names import DAYS, POSITION, ZH

_TENS = "(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
_MAY_HOLD_AN_ORDINAL = re.compile(
    r"第|\d(?:st|nd|rd|th)|third|fifth|(?:our|ix|en|gh|in|lf|ie|ed)th|ty.(?:first|second)"
)
_ORDINAL = caseless(
    rf"(?<![\w.,/])(?P<digits>\d{{1,9}})(?P<suffix>st|nd|rd|th)\b(?![ -]grade)|"
    rf"(?<=第)(?P<chinese>\d{{1,9}}(?![.\d])|{ZH}{{1,3}}(?!百))|"
    rf"\b(?:(?P<tens>{_TENS})[ -])?(?P<word>first|second|third|[a-z]+th)\b"
    r"(?![ -]grade| of\b(?! the (?:line|row|queue)))"
)
_PATTERN = caseless(
    r"\b(?:pattern|figure|place|rows?|seats?|every \w+(?:th|rd|nd)|numbers? (?:is|will)|multiple|birthday|continues?|"
    r"innings|post|pole|tree|step|stair|rung)\b|规律|数列|排|照这样|依次|[左右前后]数|[根棵盏级]"
)
_DAY = caseless(rf"(?<![\d年])(?P<day>\d\d?|{ZH}{{1,3}})(?:(?P<suffix>st|nd|rd|th)\b|(?=[日号])|\b(?![月年]))")
_NUMERIC_DATE = re.compile(r"\d[-/.]\d")
_DAYS_ASKED = caseless(
    r"\b(?:what|which) (?:date|day)\b|both days|inclusive|(?:each|every|a|per) day|几[日号]|星期几|每天"
)


def with_positions(passage: Passage, numerals: list[Numeral]) -> list[Numeral]:
    numerals = [_as_day(passage, numeral) or numeral if numeral.role == "date" else numeral for numeral in numerals]
    if not _MAY_HOLD_AN_ORDINAL.search(passage.text.lower()):
        return numerals
    taken = {i for one in numerals if one.role in ("quantity", "date") for i in range(one.start, one.end)}
    ordinals = [one for one in _ordinals(passage) if taken.isdisjoint(range(one.start, one.end))]
    replaced = {i for one in ordinals for i in range(one.start, one.end)}
    kept = [one for one in numerals if replaced.isdisjoint(range(one.start, one.end))]
    return sorted([*kept, *ordinals], key=lambda numeral: numeral.start)


def _as_day(passage: Passage, date: Numeral) -> Numeral | None:
    if not (passage.mentions(DAYS) or passage.mentions(_DAYS_ASKED)) or _NUMERIC_DATE.search(
        passage.text, date.start, date.end
    ):
        return None
    days = (day for day in _DAY.finditer(passage.text, date.start, date.end) if passage.text[day.end() :][:1] != "月")
    day = next(days, None)
    if not day or not (value := int(day["day"]) if day["day"].isdecimal() else whole_number(day["day"])) > 0:
        return None
    return Numeral(*day.span(), Fraction(value), mask=PLACEHOLDER + "th" * bool(day["suffix"]))


def _ordinals(passage: Passage) -> Iterator[Numeral]:
    for match in _ORDINAL.finditer(passage.text):
        written = match["digits"] or match["chinese"] or ""
        if match["word"]:
            value = {"first": 1, "second": 2}.get(match["word"].lower()) or ORDINALS.get(match["word"].lower(), 0)
            value += small_number(match["tens"]) if match["tens"] and value else 0
        else:
            value = int(written) if written.isdecimal() else whole_number(written)
        is_placed = passage.mentions(POSITION) or passage.mentions(_PATTERN)
        if (is_placed or value > 3) if written.isdecimal() else (is_placed and value >= 3):
            # One suffix for all, so that the model does not see the last digit.
            yield Numeral(*match.span(), Fraction(value), mask=PLACEHOLDER + "th" * (not match["chinese"]))
