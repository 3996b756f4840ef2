"""An answer as a person writes it: with its unit, or as a fraction, a percentage, a ratio, a time or a name."""

import math
import re
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Literal, NamedTuple

from ..algebra.expression import (
    Expression,
    Number,
    Operation,
    Source,
    evaluate,
    format_exact,
    format_number,
    leaves,
    operations,
)
from ..algebra.numbers import Value, nearest
from ..algebra.operators import DAY, OPERATORS
from ..errors import ProblemError
from ..forms import IMPLIED_UNITS, Form
from ..reading.problem import Problem, Quantity
from ..reading.units.names import unit_named, units_named
from .inflection import plural, singular
from .labelling.forms import telling
from .programs import Clocks, clock_of
from .tokens import Tokens

Kind = Literal["number", "ratio", "time", "numbers", "choice"]
SURE_OF_UNIT = 0.5
_SIGNS = {"dollar": "$", "dollars": "$", "euro": "€", "euros": "€"}
_SIGNS_IF_WRITTEN = {"pounds": "£", "°C": "℃", "°F": "℉"}
_BEFORE_THE_NUMBER = re.compile(r"(?:[A-Z]{0,2}\$|[£€¥₹₱₦₩]|Rs\.?|RM|R)$")
_WRITTEN_FRACTION = re.compile(r"[/⁄¼-¾⅐-⅞]|分之|frac|[- ](?:third|quarter|[a-z]+th)")
_MIXED = re.compile(r"\d \d+/\d|\d ?[¼-¾⅐-⅞]")
_MODIFIERS = {  # for a symbol, for a word, and in Chinese
    "square": ("{}²", "square {}", "平方{}"),
    "cubic": ("{}³", "cubic {}", "立方{}"),
    "hour": ("{}/h", "{} per hour", "{}/时"),
    "minute": ("{}/min", "{} per minute", "{}/分"),
    "second": ("{}/s", "{} per second", "{}/秒"),
}
_ASKS_24_HOURS = re.compile(r"24[- ]?(?:hour|h\b|时|小时制)|military", re.IGNORECASE)
_ASKS_12_HOURS = re.compile(r"12[- ]?(?:hour|h\b|时计|小时制)|普通计时|[ap]\.?m\.? or [ap]\.?m", re.IGNORECASE)
_ASKED_FORM = re.compile(
    r"\b(?:as|to|into) (?:an? )?(?:simpl\w+ |common |single )?"
    r"(decimal(?! (?:place|point))|percent|fraction|improper|mixed)|[成用](?:最简)?(小数|百分数|[带假]?分数)",
    re.IGNORECASE,
)
_ABOUT_THE_ANSWER = re.compile(r"[\s(（]*(?:[A-Za-z]+ (?:your|the) answer|[Aa]nswer|结果|得数|用)[^.?。？]*")
_CHINESE_FORMS = {"小数": "decimal", "百分数": "percent", "分数": "fraction", "假分数": "improper", "带分数": "mixed"}
_WEIGHED = re.compile(r"\b(?:(?:per|an?|each) pound|pounds? of|lbs?)\b")
_CHINESE_VERB = re.compile("够|能|会|可以|相等|一样[多长大高重远快]?|超过|符合|正确(?![的答])|对(?=吗|不对)")


class Written(NamedTuple):
    display: str
    kind: Kind = "number"
    unit: str | None = None
    is_number: bool = True  # whether the expression's value is the answer


def is_ratio_for_percentage(expression: Expression, problem: Problem) -> bool:
    """Whether 0.375 stands for 37.5%."""
    while isinstance(expression, Operation) and expression.op == "round":
        expression = expression.left
    numbers = [leaf for leaf in leaves(expression) if leaf.source]
    last_factors = expression.operands if isinstance(expression, Operation) and expression.op == "*" else ()
    if any(isinstance(factor, Number) and factor.value == 100 for factor in last_factors) or any(
        leaf.source and leaf.source.kind == "constant" and leaf.value in (100, Fraction(1, 100)) for leaf in numbers
    ):
        return False
    size = math.fabs(evaluate(expression))
    is_share = any(step.op == "/" for step in operations(expression)) or any(leaf.value % 1 for leaf in numbers)
    return problem.language == "zh" or size < 1 or (size < 10 and is_share)


def _decimals(value: Fraction, places: int) -> str:
    whole, rest = divmod(int(nearest(abs(value) * 10**places, Fraction(1))), 10**places)
    return f"{'-' * (value < 0)}{whole}.{rest:0{places}d}"


def with_unit(number: str, value: Value, unit: str | None) -> str:
    if unit is None:
        return number
    if _BEFORE_THE_NUMBER.match(unit):
        return "-" * (value < 0) + unit + " " * unit[-1].isalpha() + number.lstrip("-")
    joined = not unit[0].isascii() or unit in ("%", "p")
    return number + " " * (not joined) + (singular(unit) if value == 1 or (0 < value < 1 and "/" in number) else unit)


@dataclass(frozen=True)
class Writer:
    """Writes the values of one working."""

    problem: Problem
    answer: Expression
    clocks: Clocks
    form: Form | None = None
    tokens: Tokens | None = None

    @cached_property
    def unit(self) -> str | None:
        """The answer's, as the model points to it."""
        form = self.form
        if form is None or self.tokens is None or form.unit.chance < SURE_OF_UNIT or form.style == "percentage":
            return None
        start, length, _ = form.unit
        words = IMPLIED_UNITS[start] if start < 0 else self.tokens.words(start, length).strip(" .,?，。？")
        if not words or re.match(r"\d", words):
            return None
        if words.istitle() and len(words) > 3 and re.search(rf"(?:^|[.?!] ){re.escape(words)}", self.problem.masked):
            words = words.lower()  # it only starts a sentence
        words = self._converted(self.answer, words) or words
        known, is_chinese = unit_named(words), self.problem.language == "zh" and words[0] >= "\u3400"
        is_symbol = known is not None and known.is_symbol(words)
        if known and not (is_symbol or is_chinese):
            words = known.name(True, words) if any(words.lower() in pair for pair in known.spellings) else words
        elif form.modifier == "plural" and not is_symbol:
            words = plural(words)
        is_length = known is not None and known.dimension == "length"
        if form.modifier in _MODIFIERS and (is_length or form.modifier not in ("square", "cubic")):
            return _MODIFIERS[form.modifier][2 if is_chinese else not is_symbol].format(words)
        text, sign = self.problem.text, _SIGNS_IF_WRITTEN.get(words)
        return _SIGNS.get(words.lower(), sign if sign and sign in text and not _WEIGHED.search(text) else words)

    def _converted(self, node: Expression, unit: str) -> str | None:
        """What a term of this sum was converted to, if that measures the same as `unit` and is another."""
        if isinstance(node, Operation) and node.op in ("+", "-"):
            return self._converted(node.left, unit) or self._converted(node.right, unit)
        if not isinstance(node, Operation) or node.op not in ("*", "/"):
            return None
        quantities = self.problem.quantities
        places = [
            at.index
            for one in node.operands
            if isinstance(one, Number) and (at := one.source) and at.kind == "quantity"
        ]
        match sorted(places) if node.op == "*" else places:
            case [amount, known] if amount < len(quantities) <= known:
                fact = self.problem.facts[known - len(quantities)]
                before, after = (fact.large, fact.small) if node.op == "*" else (fact.small, fact.large)
                own, pointed = (set(units_named(word)) for word in (quantities[amount].unit or "", unit))
                is_alike = {one.dimension for one in pointed} & {one.dimension for one in units_named(after)}
                if own & set(units_named(before)) and is_alike and not pointed & set(units_named(after)):
                    return after
        return None

    def _quantities(self, expression: Expression) -> list[Quantity]:
        places = (leaf.source.index for leaf in leaves(expression) if leaf.source and leaf.source.kind == "quantity")
        return [self.problem.quantities[index] for index in places if index < len(self.problem.quantities)]

    @cached_property
    def asked(self) -> str:
        """The form that an instruction names: "decimal", "percent", "fraction", "improper", "mixed" or none."""
        text, (start, end) = self.problem.text, self.problem.question_span
        after = _ABOUT_THE_ANSWER.match(text, end)  # anything else that follows is another part's
        found = list(_ASKED_FORM.finditer(text, start, after.end() if after else end))
        word = (found[-1][1] or found[-1][2]).lower() if found else ""
        return _CHINESE_FORMS.get(word, word)

    @cached_property
    def places(self) -> int | None:
        """The decimals that an instruction to round asks for."""
        place = self.problem.rounding and self.problem.rounding.place
        digits = str(1 / place) if place else ""
        return len(digits) - 1 if re.fullmatch("10+", digits) else None

    @cached_property
    def in_fractions(self) -> bool:
        """A problem written in fractions is worked in fractions, unless it is about money or has decimals too."""
        if self.asked or self.places or (self.problem.rounding and self.problem.rounding.figures):
            return self.asked in ("fraction", "improper", "mixed")
        if self.form is not None and (self.form.style != "number" or evaluate(self.answer) % 1):
            return self.form.style == "fraction"
        broken = [quantity for quantity in self._quantities(self.answer) if quantity.value.denominator > 1]
        is_money = bool(self.unit and (_BEFORE_THE_NUMBER.match(self.unit) or self.unit == "元"))
        return bool(broken) and not is_money and all(_WRITTEN_FRACTION.search(quantity.text) for quantity in broken)

    def number(self, value: Value) -> str:
        return format_exact(value) if self.in_fractions else format_number(value)

    def value(self, node: Expression, value: Value) -> str:
        """A time of day, or a number."""
        clock = clock_of(node, self.clocks)
        return self.number(value) if clock is None else self._time(value, clock)

    def _time(self, minutes: Value, clock: Source) -> str:
        rest, seconds = divmod(round(minutes * 60) % (DAY * 60), 60)
        hour, minute = divmod(rest, 60)
        after = f":{minute:02d}" + f":{seconds:02d}" * bool(seconds)
        given, text = self.problem.quantities[clock.index], self.problem.text
        if given.twelve_hour:
            return f"{hour % 12 or 12}{after}"
        digits = re.fullmatch(r"(\d\d?)[:：.时点]? ?(?:\d\d分?)?", given.text)
        has_24_hours = digits is not None and int(digits[1]) == given.value // 60 and len(digits[1]) == 2
        if _ASKS_24_HOURS.search(text) or (has_24_hours and not _ASKS_12_HOURS.search(text)):
            return f"{hour:02d}{after}"
        if self.problem.language != "zh":
            return f"{hour % 12 or 12}{after} {'a.m.' if hour < 12 else 'p.m.'}"
        half = "凌晨" if hour < 6 else "上午" if hour < 12 else "中午" if hour < 13 else "下午" if hour < 18 else "晚上"
        return f"{half}{hour % 12 or hour}{after}"

    def _amount(self, node: Expression) -> Written:
        value, unit = evaluate(node), self.unit
        if clock := clock_of(node, self.clocks):
            return Written(self._time(value, clock), "time", is_number=False)
        if self.problem.written and self.asked == "percent":
            unit = "%"
        elif self.form is not None and self.form.style == "percentage":
            value, unit = value * 100 if is_ratio_for_percentage(node, self.problem) else value, "%"
        if isinstance(value, float):
            return Written(self._about(with_unit(f"{value:.10g}", value, unit)), unit=unit)
        number, is_money = self.number(value), bool(unit and _BEFORE_THE_NUMBER.match(unit))
        if is_money and "/" in number and 100 % value.denominator:
            return Written(self._about(with_unit(_decimals(value, 2), value, unit)), unit=unit)
        if is_money and value.denominator > 1 and 100 % value.denominator == 0:
            number = _decimals(value, 2)
        elif self.places and unit != "%" and not self.in_fractions and 10**self.places % value.denominator == 0:
            number = _decimals(value, self.places)
        elif "/" in number and abs(value) > 1 and self._is_mixed(unit):
            number = f"{int(value)} {abs(value) % 1}"
        return Written(with_unit(number, value, unit), unit=unit)

    def _is_mixed(self, unit: str | None) -> bool:
        if self.asked in ("mixed", "improper"):
            return self.asked == "mixed"
        return bool(unit or _MIXED.search(self.problem.text)) and self.problem.language != "zh"

    def _about(self, amount: str) -> str:
        return f"约{amount}" if self.problem.language == "zh" else f"about {amount}"

    def truth(self, holds: bool) -> str:
        if self.problem.language != "zh":
            return "Yes" if holds else "No"
        verb = ["是", *_CHINESE_VERB.findall(self.problem.text, *self.problem.question_span)][-1]
        return verb if holds else ("没有" if verb == "超过" else "不") + verb

    def _several(self, listed: Operation) -> Written:
        is_chinese, first, last = self.problem.language == "zh", listed.left, listed.right
        if isinstance(first, Operation) and first.op == "floordiv" and last == Operation("mod", *first.operands):
            display = ("……" if is_chinese else " r ").join(self.number(evaluate(one)) for one in (first, last))
            return Written(display, "numbers", is_number=False)
        # The model points to one unit, and what is counted may differ: hens and pigs.
        is_shared = is_chinese or not (self.unit or "").isalpha() or unit_named(self.unit or "")
        writer = self if is_shared else replace(self, tokens=None)
        *others, final = amounts = [writer._amount(one) for one in listed.operands]
        start = ("、" if is_chinese else ", ").join(amount.display for amount in others)
        display = start + ("和" if is_chinese else " and ") + final.display
        return Written(display, "numbers", amounts[0].unit, is_number=False)

    def _name(self, quantities: set[int], taken: set[str]) -> str:
        """The option that the model is surest that one of these belongs to."""
        assert self.form is not None and self.tokens is not None
        spans = sorted((self.form.names[index] for index in quantities), key=lambda span: -span.chance)
        names = [self.tokens.words(span.start, span.length).strip(" .,:，。：") for span in spans]
        return next((name for name in names if name not in taken), names[0] if names else "")

    def _choice(self, choice: Operation) -> Written:
        if self.form is None:
            return self._amount(choice)
        best, tellers = evaluate(choice), telling(choice)
        won = [evaluate(option) == best for option in choice.operands]
        if all(won) and len(won) > 1:
            return Written("一样" if self.problem.language == "zh" else "They are equal", "choice", is_number=False)
        losers = {self._name(own, set()) for own, wins in zip(tellers, won, strict=True) if not wins}
        names = dict.fromkeys(self._name(own, losers) for own, wins in zip(tellers, won, strict=True) if wins)
        if not (display := ("和" if self.problem.language == "zh" else " and ").join(filter(None, names))):
            return self._amount(choice)
        is_itself = any(display == quantity.text and quantity.value == best for quantity in self.problem.quantities)
        return Written(display, "choice", is_number=is_itself)

    def write(self) -> Written:
        answer = self.answer
        if isinstance(answer, Number) or (gives := OPERATORS[answer.op].gives) == "number":
            return self._amount(answer)
        if gives == "ratio":
            if isinstance(value := evaluate(answer), float) and value % 1:
                raise ProblemError("the ratio has no whole terms")
            return Written("{}:{}".format(*value.as_integer_ratio()), "ratio")
        if gives == "truth":
            return Written(self.truth(bool(evaluate(answer))), "choice", is_number=False)
        return self._several(answer) if gives == "numbers" else self._choice(answer)
