"""Whether an amount that a pupil wrote is the one wanted: in value, in unit, and in how it is rounded."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from fractions import Fraction
from typing import Literal

from ..algebra.numbers import nearest
from ..reading.language import word_set
from ..reading.units.names import unit_after, units_named
from ..reading.units.table import ALSO, CALENDAR, UNITS
from ..solving.inflection import singular
from .response import Amount

Match = Literal["right", "unit", "form", "value", "unsure"]  # right, or what is wrong, or right in another unit

# Words that may follow a number and name no other thing than the question does.
_GENERAL = word_set(
    """thing item piece unit object one time part lot set group way year people person kid child student pupil boy girl
    animal pet fruit sweet candy treat coin toy vehicle flower plant buck point mark degree left total is was has does
    goe need get remain cost take make weigh plus les more altogether each thank ye alway guess hi it thi a"""
)
_COUNTS_THINGS = set("只人名岁本棵张箱袋辆件支页台朵条根颗盒瓶头次份包套双筐桶")  # 个 and 块 also go with units
_SMALL_MONEY = re.compile(r"\d ?(p\b|pence|cents|¢)")
_ASKS_PERCENT = re.compile(r"(?i)(?:what|which|the|an?|to)(?: \w+)? per ?cent|百分之(?:几|多少)|百分数")
_ASKS_FRACTION = re.compile(
    r"(?i)(?:what|as an?|to an?|into an?)(?: \w+)? (?:fraction|mixed number)|几分之几|[成用](?:最简)?分数"
)
_ASKS_DECIMAL = re.compile(r"(?i)\b(?:as|to|into) an? decimal(?! place)|[成用]小数")
_ASKS_SIMPLEST = re.compile(r"(?i)simplest|lowest terms|simplify|最简|化简")


def factor(source: str, target: str) -> Fraction | None:
    """How many of `target` make one `source`, if the two units convert."""
    ones, others = ((*units_named(word), *units_named(ALSO.get(word.lower(), ""))) for word in (source, target))
    for one, other in sorted(((a, b) for a in ones for b in others), key=lambda pair: pair[0] is not pair[1]):
        if (one.dimension, one.system) == (other.dimension, other.system) or {one.system, other.system} == {
            "coin",
            "dollar",
        }:
            days, inverse = (CALENDAR.get((a.singular, b.singular)) for a, b in ((one, other), (other, one)))
            return Fraction(days) if days else Fraction(1, inverse) if inverse else one.size / other.size
    return None


@dataclass(frozen=True)
class Wanted:
    amount: Amount
    problem: str
    question: str
    is_rounded: bool = False  # as the problem orders, so that nothing longer will do
    is_guessed: bool = False  # whether the unit is the solver's prediction

    def _is_close(self, given: Amount, value: Fraction) -> bool:
        """The same, or rightly rounded from a value that has no short decimal."""
        wanted, is_money = self.amount.value, any(u.dimension == "money" for u in units_named(self.amount.unit or ""))
        if value == wanted:
            return True
        if self.is_rounded or (wanted * (100 if is_money else 10_000)).denominator == 1:
            is_endless = (value * 10**6).denominator > 1 and self.amount.places >= 2 and not self.is_rounded
            return is_endless and nearest(value, Fraction(1, 10**self.amount.places)) == wanted  # a rounded key
        least = 2 if is_money or abs(wanted) < 1 else 1
        if not given.value or re.search(r"(?i)\bexact|精确值", self.problem):
            return False
        if 10**given.places * max(1, given.value / value) < 10**least:  # 333p has the places of £3.33
            return False
        return nearest(wanted * given.value / value, Fraction(1, 10**given.places)) == given.value

    def _has_the_form(self, given: Amount) -> bool:
        if _ASKS_SIMPLEST.search(self.problem) and (terms := re.search(r"(\d+)/(\d+)", given.text)):
            return int(terms[2]) == given.value.denominator
        if _ASKS_DECIMAL.search(self.question):
            return given.kind == "number"
        if _ASKS_FRACTION.search(self.question) and given.value % 1:
            return given.kind == "fraction"
        return True

    def _names_its_unit(self) -> bool:
        """Whether the question says which unit the answer is to be in. Money is right in either of its units."""
        asked = re.findall(r"(?i)(?:many(?: more| fewer)?|\bin|into|\bto) ((?:square |cubic )?\w+)", self.question)
        asked += [word[:size] for word in re.findall(r"(?:多少|几)(\w{1,4})", self.question) for size in range(1, 5)]
        units = units_named(self.amount.unit or "")
        return any(factor(word, self.amount.unit or "") == 1 for word in asked) and units[0].dimension != "money"

    def _is_another_thing(self, given: Amount) -> bool:
        """As dogs are, where frogs were asked for. A like word, a general one or the question's own is not."""
        if self.amount.unit and given.after and given.after[0] in _COUNTS_THINGS:
            return given.after[0] not in self.question
        if not self.amount.after or not given.after or not re.fullmatch("[a-z]{3,}s", given.after[0]):
            return False
        noun, thing = singular(given.after[0]), singular(self.amount.after[-1])
        asked = {singular(word) for word in re.findall("[a-z]+", self.question.lower())}
        known = asked | {singular(word) for word in self.amount.after}
        if noun in _GENERAL or thing in _GENERAL or noun in thing or re.match(".*".join(noun), thing) or thing in noun:
            return False
        if known & {singular(word) for word in given.after} or get_close_matches(noun, known, 1, 0.7):
            return False
        return thing in asked or noun not in self.problem.lower()

    def _in_units(self, given: Amount, unit: str, wanted: str) -> Match:
        is_same_number = self._is_close(given, given.value)
        if (ratio := factor(unit, wanted)) is None:
            is_part_of_rate = {one.dimension for one in (*units_named(wanted), *units_named(unit))} == {
                "speed",
                "length",
            }
            return "value" if not is_same_number else "right" if is_part_of_rate else "unit"
        if not self._is_close(given, given.value * ratio):
            return "unit" if is_same_number else "value"
        is_in_two_units = len(re.findall(r"[\d.]+", given.text)) > 1 and "/" not in given.text
        is_copied = re.search(rf"(?<![\d.]){re.escape(given.text)}(?![\d.]\d|\d)", self.problem)
        return "right" if ratio == 1 or not (is_copied or (self._names_its_unit() and not is_in_two_units)) else "unit"

    def _rival_units(self, unit: str) -> list[str]:
        """The problem's other units, one of which a predicted unit might have been."""
        if not self.is_guessed or self._names_its_unit() or units_named(unit)[0].dimension == "money":
            return []
        after = (unit_after(self.problem, number.end()) for number in re.finditer(r"\d", self.problem))
        return [found["word"] for found in after if found and factor(found["word"], unit) != 1]

    def match(self, given: Amount) -> Match:
        wanted = self.amount
        if given.unit and wanted.unit:
            found = self._in_units(given, given.unit, wanted.unit)
            if found != "right" and any(
                self._in_units(given, given.unit, one) == "right" for one in self._rival_units(wanted.unit)
            ):
                return "unsure"
            return "form" if found == "right" and not self._has_the_form(given) else found
        if not given.unit and wanted.unit and (small := _SMALL_MONEY.search(self.problem)):  # 195 or 1.95
            ratio = factor(wanted.unit, small[1])
            is_open = ratio in (1, 100) and not re.search(
                r"(?i)\b(?:many|in) (?:cents|pence|dollars|pounds)", self.question
            )
            if is_open and given.value == (wanted.value / 100 if ratio == 1 else wanted.value * 100):
                return "right"
        if wanted.kind == "percent" and given.kind != "percent":
            if self._is_close(Amount(given.value / 100, given.text, "percent"), given.value / 100):
                return "right"
            if self._is_close(given, given.value) and _ASKS_PERCENT.search(self.question):
                return "form"
        if given.kind == "percent" and wanted.kind != "percent" and _ASKS_PERCENT.search(self.question):
            in_points = Amount(given.value * 100, given.text)  # the key is 75, for 75%
            if self._is_close(in_points, in_points.value):
                return "right"
        if not self._is_close(given, given.value):
            others = [unit.singular for unit in UNITS] if self.is_guessed and given.unit and not wanted.after else []
            ratios = (factor(given.unit or "", other) for other in others)  # the solver names no unit
            return "unsure" if any(ratio and given.value * ratio == wanted.value for ratio in ratios) else "value"
        allowed = self.problem if self.is_guessed else self.question  # where a unit that will do is named
        is_stray = given.unit and wanted.after and given.unit.rstrip("s").lower() not in allowed.lower()
        is_stray_percent = given.kind == "percent" and wanted.kind == "number" and (wanted.unit or wanted.after)
        if is_stray or is_stray_percent or (not given.unit and self._is_another_thing(given)):
            return "unit"
        return "right" if self._has_the_form(given) else "form"
