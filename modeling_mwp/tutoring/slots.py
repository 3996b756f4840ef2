"""Which numbers of a problem may change, to what, and how each new one is written."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from ..algebra.expression import format_number
from ..reading.problem import Problem, Quantity
from ..reading.units.names import unit_after, units_named

PI = Fraction(157, 50)
# A number stays on its side of each of these: a day has 24 hours, an acute angle under 90 degrees.
_LANDMARKS = {
    r"(?:days?|nights?) (?:an?|per|each|every|of the) week": (7,),
    r"days?|nights?|天": (31,),
    r"hours?|hrs?|h\b|小时": (12, 24),
    r"months?|个月": (12,),
    r"min|sec|分钟|秒": (60,),
    r"° ?[CF]|[℃℉]": (40, 100),
    r"(?:m|met..s?) tall|米[，。]": (1, 2),
    r"°|degrees?|度": (90, 180, 360),
    r"years?[ -]old|岁": (13, 18, 100),
    r"points?|marks?|分(?!米)|cents?|p\b|¢": (100,),
}
_KNOWN_COUNT = re.compile(
    r"(?i)[ -]?(?:legs?|wheels?|sides?|sided|faces?|edges?|wings?|tires?|tyres?|fingers?|seasons?|quarters|halves|"
    r"(?:dollar |pound |euro |cent |rupee |p )?(?:bills?|notes?|coins?)|decimal|digits?|"
    r"\w{,2}[腿脚轮]|条[边棱]|位[数小]|元(?:的)?(?:人民币|纸币|硬币))"
)
_BEFORE_A_NAME = re.compile(r"(?i)(?:grade|class|year|room|number|no\.|nearest|面值|π\s*[=取≈]|pi\s*(?:=|is|as))\s*$")
_NAMED = re.compile(r"\b(?:[A-Za-z]+, )+[A-Za-z]+,? and [A-Za-z]+|(?:[^\W\d]{1,4}、)+[^\W\d]{1,4}?(?:和|(?=[\W\d]))")
_SPAN_OF_DATES = re.compile(  # which a count of days or months must go on agreeing with
    r"(?:day|January|February|March|April|May|June|July|August|ber)(?: \d+\w*)? ?(?:to|through|until|till|[-–]) ?"
    r"(?:\w+day|Jan|Feb|Mar|Apr|May|Ju[nl]|Aug|Sep|Oct|Nov|Dec)|(?:周|星期)[一二三四五六日][到至]|[\d一二三四五六七八九十][月日]份?[到至]"
)
_DATES = re.compile(r"[ -]?(?:(?:\w+ )?(?:day|night|month)s|天|个月)")
_A_TEAM = re.compile(r"(?i)(?:ball|soccer|cricket|hockey|rugby) (?:team|side)s?\b[^.?]*$")
_CLAUSE_END = re.compile(r"[.?!。？；，,]")
_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_CHINESE = "一二三四五六七八九十"
_FRACTIONS = 2520  # every denominator up to 10 divides it
_ROUND = (10**6, 10**5, 10**4, 1000, 100, 50, 25, 10, 5)


@dataclass(frozen=True)
class Slot:
    """The values are `grain` times the `options`."""

    grain: Fraction
    options: Sequence[int]
    write: Callable[[Fraction], str]
    is_reserve: bool = False  # it changes only if the others give too few problems
    is_broken: bool = False  # it is never whole, which would be written 6.0

    def allows(self, value: Fraction) -> bool:
        count = value / self.grain
        return count.denominator == 1 and count.numerator in self.options and not (self.is_broken and not value % 1)


def _between(size: Fraction, grain: Fraction, landmarks: Sequence[int], is_wide: bool) -> range:
    """From half to twice the size, with as many digits; or, if wide, a third to thrice. Small counts are all alike."""
    digits = Fraction(10) ** math.floor(math.log10(size))
    low, high = (size / 3, 3 * size) if is_wide else (max(size / 2, digits), min(2 * size, 10 * digits - grain))
    if size < 10 and grain == 1:
        low, high = Fraction(2), max(high, Fraction(18 if is_wide else 9))
    low = max([low, *(mark + grain / 2 for mark in landmarks if mark < size)])
    high = min([high, *(mark - grain / 2 for mark in landmarks if mark > size)])
    return range(max(math.ceil(low / grain), 1 + (grain == 1)), math.floor(high / grain) + 1)


def _grain(figure: Fraction, places: int, has_pi: bool, is_wide: bool) -> Fraction:
    """A round number stays round, and a multiple of 3.14 stays one."""
    if has_pi and places and (figure / PI * 10).denominator == 1:
        return PI / (10 if figure % PI else 1)
    steps = (Fraction(step, 10**places) for step in _ROUND)
    fits = (step for step in steps if not figure % step and figure >= (12 if is_wide else 3) * step)
    return next(fits, Fraction(1, 10**places))


def _ordinal_ending(number: int) -> str:
    return "th" if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")


def _in_digits(quantity: Quantity, landmarks: Sequence[int], has_pi: bool, is_wide: bool) -> Slot | None:
    if not (found := re.fullmatch(r"(\D{0,3}?)(\d+|\d{1,3}(?:,\d{3})+)(?:\.(\d+))?(\D*)", quantity.text)):
        return None
    before, whole, decimals, tail = found[1], found[2], found[3] or "", found[4]
    figure = Fraction(f"{whole.replace(',', '')}.{decimals}0")
    scale, grain = quantity.value / figure, _grain(figure, len(decimals), has_pi, is_wide)  # of 5%, 3 million or -4
    if figure in landmarks or "折" in tail:
        return None

    def write(value: Fraction) -> str:
        shown = value / scale
        number = f"{float(shown):{',' * (',' in whole)}.{len(decimals)}f}" if grain * 10 % PI else format_number(shown)
        return before + number + (_ordinal_ending(int(shown)) if tail in ("st", "nd", "rd", "th") else tail)

    is_broken = (
        not is_wide and scale == 1 and bool(figure % 1) and (quantity.unit or "x").isalpha()
    )  # $6.00 is as it should be
    return Slot(grain * scale, _between(figure, grain, landmarks, is_wide), write, is_broken=is_broken)


def _english(number: int) -> str:
    if number >= 100:
        return f"{_english(number // 100)} hundred" + (f" {_english(number % 100)}" if number % 100 else "")
    if number < 20:
        return _SMALL.split()[number]
    return _TENS.split()[number // 10 - 2] + (f"-{_english(number % 10)}" if number % 10 else "")


def _in_words(quantity: Quantity, landmarks: Sequence[int], is_wide: bool) -> Slot | None:
    """Not "two", which mostly counts things that the story goes on to name."""
    text, value = quantity.text, quantity.value
    if found := re.fullmatch(f"([{_CHINESE}])([成折]?)", text):
        grain = Fraction(1, 10 if found[2] else 1)
        options = range(5, 10) if found[2] == "折" else range(1, 6) if found[2] else range(3, 11)
        return (
            Slot(grain, options, lambda new: _CHINESE[int(new / grain) - 1] + found[2], True)
            if value / grain in options
            else None
        )
    if not 2 < value < 1000 or value % 1 or value in landmarks:
        return None
    if re.findall("[a-z]+", text.lower().replace(" and ", " ")) != re.findall("[a-z]+", _english(int(value))):
        return None
    options = _between(value, Fraction(1), (2, 1000, *landmarks), is_wide)
    return Slot(
        Fraction(1), options, lambda new: (str.capitalize if text[0].isupper() else str)(_english(int(new))), value < 10
    )


def _as_fraction(quantity: Quantity) -> Slot | None:
    found = re.fullmatch(r"(\(?)(?:(\d+) )?(\d+)/(\d+)(\)?)", quantity.text)
    if not found or int(found[3]) >= int(found[4]):
        return None
    bottoms, grain = {*range(2, 11), int(found[4])}, Fraction(1, math.lcm(_FRACTIONS, int(found[4])))
    parts = {Fraction(top, bottom) for bottom in bottoms for top in range(1, min(bottom, 20))} | {quantity.value % 1}
    wholes = range(max(1, int(found[2]) - 2), int(found[2]) + 3) if found[2] else [0]
    options = sorted(int((whole + part) / grain) for whole in wholes for part in parts)
    return Slot(grain, options, lambda new: found[1] + f"{int(new)} {new % 1}".removeprefix("0 ") + found[5], True)


def _in_two_units(quantity: Quantity) -> Slot | None:
    """As `2 h 15 min` is. Its smaller part stays as round as it is."""
    found = re.fullmatch(r"(\d+)([^\d./,]+)(\d+)(\D+)", quantity.text)
    if not found or not quantity.unit or not quantity.value % 1:
        return None
    large, ratio = int(found[1]), int(found[3]) / (quantity.value % 1)
    step = next(step for step in (50, 10, 5, 1) if step == 1 or (not int(found[3]) % step and ratio >= 6 * step))
    wholes = [1] if large == 1 else range(max(2, large - 2), large + 3)  # so that a plural stays one
    options = [
        int((whole * ratio + part) / step)
        for whole in wholes
        for part in range(2 if step == 1 else step, int(ratio), step)
    ]
    return Slot(step / ratio, options, lambda new: f"{int(new)}{found[2]}{new % 1 * ratio}{found[4]}")


def _is_a_conversion(quantity: Quantity, before: str) -> bool:
    """As in "one fluid ounce is 30 ml"."""
    ones = (unit_after(before, found.end()) for found in re.finditer(r"(?i)\b(?:1|one|an?)\b|(?<!\d)1(?!\d)", before))
    dimensions = {unit.dimension for one in ones if one for unit in units_named(one["word"])} - {"money", "time"}
    return any(unit.dimension in dimensions for unit in units_named(quantity.unit or ""))


def _as_time(quantity: Quantity) -> Slot | None:
    """Within an hour or two, and on the same side of 12:00."""
    if not (found := re.fullmatch(r"(\D*)(\d\d?)([:：])\d\d(\D*)", quantity.text)):
        return None
    hour, shift = int(found[2]), int(quantity.value) // 60 - int(found[2])
    hours = [one for one in range(hour - 1, hour + 2) if one == hour or (one % 12 and hour % 12)]

    def write(value: Fraction) -> str:
        hours, minutes = divmod(int(value), 60)
        return f"{found[1]}{hours - shift:0{1 + found[2].startswith('0')}d}{found[3]}{minutes:02d}{found[4]}"

    return Slot(Fraction(5), [12 * (one + shift) + minute for one in hours for minute in range(12)], write)


def _is_fixed(quantity: Quantity, problem: Problem) -> bool:
    """A fact, a name, a year, a banknote, a 1, or the count of things that the text lists."""
    before, after, value = problem.text[: quantity.start], problem.text[quantity.end :], quantity.value
    if any(one.value == value and one.small.rstrip("s") in after[:20] for one in problem.facts):
        return True
    if any(value == 1 + len(re.findall(", and |, | and |[、和]", named)) for named in _NAMED.findall(problem.text)):
        return True
    if 1900 <= value <= 2100 and quantity.text.isdecimal() and not re.match(r" [a-z]+s\b|[^\x00-\x7f年，。]", after):
        return True
    if _is_a_conversion(quantity, _CLAUSE_END.split(before)[-1]):
        return True
    if (_DATES.match(after) and _SPAN_OF_DATES.search(problem.text)) or (
        after.startswith(" players") and _A_TEAM.search(before)
    ):
        return True
    is_known = abs(value) in (0, 1, PI, Fraction(22, 7)) or quantity.irrational
    return bool(is_known or _KNOWN_COUNT.match(after) or _BEFORE_A_NAME.search(before[-12:]))


def slot_of(quantity: Quantity, problem: Problem, has_pi: bool, is_wide: bool) -> Slot | None:
    """None for what must stay, as words such as "twice" and "a dozen" do too."""
    if _is_fixed(quantity, problem):
        return None
    if quantity.kind == "clock":
        return _as_time(quantity)
    after = problem.text[quantity.end : quantity.end + 30]
    found = (marks for unit, marks in _LANDMARKS.items() if re.match(f"[ -]?(?:{unit})", after))
    landmarks = (100,) if quantity.kind == "percent" else next(found, ())
    slot = (
        _in_digits(quantity, landmarks, has_pi, is_wide)
        or _as_fraction(quantity)
        or _in_two_units(quantity)
        or _in_words(quantity, landmarks, is_wide)
    )
    return slot if slot and slot.options else None
