"""Which numbers of a problem may change, to what, and how each new one is written."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from ..reading.problem import Problem, Quantity

PI = Fraction(157, 50)
# A number stays on its side of each of these: a day has 24 hours, an acute angle under 90 degrees.
_LANDMARKS = {
    r"days?|nights?|天": (7, 31),
    r"hours?|hrs?|h\b|小时": (12, 24),
    r"months?|个月": (12,),
    r"min|sec|分钟|秒": (60,),
    r"°|degrees?|度": (90, 180, 360),
    r"years?|岁": (13, 18, 100),
    r"points?|marks?|分(?!米)|cents?|p\b|¢": (100,),
}
_KNOWN_COUNT = re.compile(
    r"(?i)[ -]?(?:legs?|wheels?|sides?|sided|faces?|edges?|wings?|tires?|tyres?|fingers?|seasons?|quarters|halves|"
    r"(?:dollar |pound |euro |cent |rupee |p )?(?:bills?|notes?|coins?)|decimal|digits?|\w{,2}[腿脚轮]|条[边棱]|位[数小]|元(?:的)?(?:人民币|纸币|硬币))"
)
_BEFORE_A_NAME = re.compile(
    r"(?i)(?:grade|class|year|room|number|no\.|nearest|面值|第|π\s*[=取≈]|pi\s*(?:=|is|as))\s*$"
)
_COUNTING = "two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_CHINESE = "两三四五六七八九十"
_FRACTIONS = 2520  # every denominator up to 10 divides it


@dataclass(frozen=True)
class Slot:
    """The values are `grain` times the `options`."""

    grain: Fraction
    options: Sequence[int]
    write: Callable[[Fraction], str]
    is_reserve: bool = False  # it changes only if the others give too few problems

    def allows(self, value: Fraction) -> bool:
        return (count := value / self.grain).denominator == 1 and count.numerator in self.options


def _between(value: Fraction, grain: Fraction, landmarks: Sequence[int]) -> range:
    """From half to twice its size, with as many digits. A small count may be any small count."""
    size, digits = abs(value), Fraction(10) ** math.floor(math.log10(abs(value)))
    low, high = (Fraction(2), Fraction(9)) if size < 10 and grain == 1 else (max(size / 2, digits), 2 * size)
    marks = (*landmarks, 10 * digits)
    low = max([low, *(mark + grain / 2 for mark in marks if mark < size)])
    high = min([high, *(mark - grain / 2 for mark in marks if mark > size)])
    options = range(max(math.ceil(low / grain), 1 + (grain == 1)), math.floor(high / grain) + 1)
    return options if value > 0 else range(-options.stop + 1, -options.start + 1)


def _in_digits(quantity: Quantity, after: str, has_pi: bool) -> Slot | None:
    if not (found := re.fullmatch(r"(\D{0,3}?)(\d[\d,]*)(?:\.(\d+))?(\D*)", quantity.text)):
        return None
    before, whole, decimals, tail = found[1], found[2], found[3] or "", found[4]
    figure = Fraction(f"{whole.replace(',', '')}.{decimals}0")
    scale = quantity.value / figure  # as of 5%, 3 million or -4
    grain = Fraction(1, 10 ** len(decimals))
    if has_pi and figure % PI and (figure / PI * 10).denominator == 1 or (has_pi and not figure % PI and decimals):
        grain, decimals = PI / (10 if figure % PI else 1), ""
    elif figure > 10 or decimals:  # a round number stays round
        steps = (grain * step for step in (10**6, 10**5, 10**4, 1000, 100, 50, 25, 10, 5))
        grain = next((step for step in steps if not figure % step and figure >= 3 * step), grain)
    landmarks = (
        (100,)
        if quantity.kind == "percent"
        else next((marks for unit, marks in _LANDMARKS.items() if re.match(f"[ -]?(?:{unit})", after)), ())
    )
    if figure in landmarks or "折" in tail or ("," in whole and not re.fullmatch(r"\d{1,3}(?:,\d{3})+", whole)):
        return None

    def write(value: Fraction) -> str:
        number = (
            f"{float(value / scale):{',' * (',' in whole)}.{len(decimals) if grain % PI and (grain * 10) % PI else 3}f}"
        )
        return before + (number if decimals or "." not in number else number.rstrip("0").rstrip(".")) + tail

    return Slot(grain * scale, _between(figure, grain, landmarks), write)


def _in_words(quantity: Quantity) -> Slot | None:
    text = quantity.text
    if text.lower() in _COUNTING[1:]:
        return Slot(
            Fraction(1),
            range(3, 13),
            lambda value: (str.title if text.istitle() else str)(_COUNTING[int(value) - 2]),
            True,
        )
    if len(text) == 1 and text in _CHINESE[1:]:
        return Slot(Fraction(1), range(3, 11), lambda value: _CHINESE[int(value) - 2], True)
    return None


def _as_fraction(quantity: Quantity) -> Slot | None:
    if not (found := re.fullmatch(r"(?:(\d+) )?(\d+)/(\d+)", quantity.text)) or _FRACTIONS % int(found[3]):
        return None
    if int(found[2]) >= int(found[3]):
        return None
    parts = {Fraction(top, bottom) for bottom in {*range(2, 11), int(found[3])} for top in range(1, bottom)}
    wholes = range(1, int(found[1]) + 3) if found[1] else [0]
    options = sorted(int((whole + part) * _FRACTIONS) for whole in wholes for part in parts)
    return Slot(Fraction(1, _FRACTIONS), options, lambda value: f"{int(value)} {value % 1}".removeprefix("0 "), True)


def _as_time(quantity: Quantity) -> Slot | None:
    """Within an hour or two, on the same side of 12:00 and 1:00."""
    if not (found := re.fullmatch(r"(\D*)(\d\d?)([:：])\d\d(\D*)", quantity.text)):
        return None
    hour, shift = int(found[2]), int(quantity.value) // 60 - int(found[2])
    hours = [one for one in range(hour - 1, hour + 2) if one == hour or (one % 12 and hour % 12)]
    options = [12 * (one + shift) + minute for one in hours for minute in range(12)]

    def write(value: Fraction) -> str:
        return f"{found[1]}{int(value) // 60 - shift:0{len(found[2]) if found[2][0] == '0' else 1}d}{found[3]}{int(value) % 60:02d}{found[4]}"

    return Slot(Fraction(5), options, write)


def slot_of(quantity: Quantity, problem: Problem, has_pi: bool) -> Slot | None:
    """None for what must stay: a fact, a name, a banknote, a 1, and words such as "twice" or "a dozen"."""
    text, value = problem.text, quantity.value
    before, after = text[max(0, quantity.start - 12) : quantity.start], text[quantity.end : quantity.end + 20]
    is_year = (
        1900 <= value <= 2100 and quantity.text.isdecimal() and not re.match(r" [a-z]+s\b|[^\x00-\x7f年，。]", after)
    )
    sentence = (
        re.split(r"[.?!。？；，,]", text[: quantity.start])[-1] + re.split(r"[.?!。？；，,]", text[quantity.end :])[0]
    )
    is_stated_fact = any(
        fact.value == value and fact.large in sentence and fact.small.rstrip("s") in after for fact in problem.facts
    )
    if abs(value) in (0, 1) or value in (PI, Fraction(22, 7)) or is_year or is_stated_fact or quantity.irrational:
        return None
    if _KNOWN_COUNT.match(after) or _BEFORE_A_NAME.search(before) or re.search(r"\d(?:st|nd|rd|th)$", quantity.text):
        return None
    if quantity.kind == "clock":
        return _as_time(quantity)
    slot = _in_digits(quantity, after, has_pi) or _as_fraction(quantity) or _in_words(quantity)
    return slot if slot and slot.options else None
