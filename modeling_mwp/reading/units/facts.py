"""The conversions and known counts that a text calls for."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import combinations

from ..problem import PLACEHOLDER, Fact, Quantity
from .counts import Count
from .mentions import find_mentions
from .names import READINGS
from .table import CALENDAR, CUBES, SQUARES, Unit

MAX_FACTS = 8
_MINUTE, _HOUR, _DAY, _WEEK, _YEAR, _CENT, _DOLLAR, _PENNY, _FEN, _JIAO = (
    READINGS[name][0] for name in ("minute", "hour", "day", "week", "year", "cent", "dollar", "penny", "fen", "jiao")
)
_DAILY = re.compile(
    r"\b(?:(?:an?|per|each|every|one|that|next|first|second|same|the) "
    r"(?:\w+ )?(?:day|night|week|year)|daily|weekly)\b|/day|[每一]个?[天日周星]"
)
_ALL_DAY = re.compile(
    r"\b(?:in|of) (?:an?|one|the) (?:whole |full )?(?:day|week)\b|\b(?:whole|full|all|entire) day|awake|asleep|sleep|"
    r"non-?stop|一整?天(?:有|是|的|中|共|一共)|昼夜|全天|整天|睡"
)
_SOLID = re.compile(r"\b(?:tank|cub|volume|deep|depth|high|height|tall|aquarium|prism|cylind|pool)|[体容]积|[高深厚棱]")
_SECTION = re.compile("base area|area of (?:its|the) base|cross.section|底面积|横?截面")
_AGE = re.compile(r"\byears?[ -]old")


def find_facts(masked: str, original: str, quantities: Sequence[Quantity], chinese: bool) -> tuple[Fact, ...]:
    masked = masked.lower().replace(" ", "") if chinese else masked.lower()
    found = find_mentions(masked, original, chinese)
    units = found.units
    if _HOUR in units and any(quantity.kind == "clock" for quantity in quantities):
        units.setdefault(_MINUTE, "")  # clock times count in minutes
    in_myriads = f"{PLACEHOLDER}万" in masked and all(quantity.value < 10_000 for quantity in quantities)
    facts = [_of_count(count) for count in found.counts if not (in_myriads and count.large == "万")]
    if len(units) > 1:
        facts += (_of_pair(*pair, chinese) for pair in _pairs(_with_implied(units, masked), masked))
    return tuple(dict.fromkeys(facts))[:MAX_FACTS]


def _with_implied(named: dict[Unit, str], masked: str) -> dict[Unit, str]:
    """Sides in centimetres and an area in square metres call for square centimetres. An implied unit has no word."""
    units = dict(named)
    systems = {(unit.dimension, unit.system) for unit in named}
    for unit in named:
        if unit.dimension == "length":
            if ("area", unit.system) in systems:
                units.setdefault(SQUARES[unit], "")
            if ("volume", unit.system) in systems and _SOLID.search(masked):
                units.setdefault(CUBES[unit], "")
    if _SECTION.search(masked):
        units |= {length: "" for length, square in SQUARES.items() if square in named and length not in named}
    if ("money", "coin") in systems or (named.get(_PENNY, "").startswith("penn") and _DOLLAR in named):
        units.setdefault(_CENT, "")
    if units.get(_FEN) == "分" and _JIAO not in units and sum(unit.dimension == "time" for unit in units) > 1:
        del units[_FEN]
    return units


def _pairs(units: dict[Unit, str], masked: str) -> Iterator[tuple[Unit, Unit]]:
    """The larger unit and the smaller, of each pair that the text may need to convert."""
    for one, other in combinations(units, 2):
        if one.dimension != other.dimension or one.dimension == "speed":
            continue
        large, small = (one, other) if one.size > other.size else (other, one)
        if large.system == "coin" and small is _CENT:
            yield large, small
        elif large is _DOLLAR and small.system == "coin":
            if f"many {small.plural}" in masked:
                yield large, small
        elif large.system == small.system != "coin" and (factor := _factor(large, small)):
            is_named = units[large] and units[small]
            if (factor > 1 or is_named) and (large.dimension != "time" or _times_convert(large, small, masked)):
                yield large, small


def _times_convert(large: Unit, small: Unit, masked: str) -> bool:
    """Someone who reads for 2 hours a day needs no 24."""
    if small.size >= _DAY.size:
        return large is not _YEAR or small.size > _WEEK.size or not _AGE.search(masked)
    if large.size <= _HOUR.size:
        return True
    is_near = large is _DAY or (large is _WEEK and small is _HOUR)
    return is_near and (not _DAILY.search(masked) or bool(_ALL_DAY.search(masked)))


@cache
def _factor(large: Unit, small: Unit) -> Fraction | None:
    factor = Fraction(CALENDAR.get((large.singular, small.singular), large.size / small.size))
    return factor if factor.denominator == 1 else None


@cache
def _of_pair(large: Unit, small: Unit, chinese: bool) -> Fact:
    value = _factor(large, small)
    assert value
    if chinese and large.chinese and small.chinese:
        return _chinese(value, large.chinese[0], small.chinese[0], f"1{large.chinese[0]}是")
    return _english(value, large.singular, small.plural if value > 1 else small.singular)


@cache
def _of_count(count: Count) -> Fact:
    if count.large.isascii():
        return _english(Fraction(count.value), count.large, count.small)
    return _chinese(Fraction(count.value), count.large, count.small, f"{count.large}有")


def _english(value: Fraction, large: str, small: str) -> Fact:
    article = "" if large[0].isupper() else "an " if re.match("[aeio](?!ur)|hour", large) else "a "
    link = "on" if small in ("legs", "wheels", "sides", "faces", "edges") else "in"
    return Fact(f"{value} {small} {link} {article}{large}", value, f"{large} {PLACEHOLDER} {small}", large, small)


def _chinese(value: Fraction, large: str, small: str, opening: str) -> Fact:
    return Fact(f"{opening}{value}{small}", value, f"{large} {PLACEHOLDER} {small}", large, small)
