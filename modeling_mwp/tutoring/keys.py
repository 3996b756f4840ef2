"""Answer keys as people write them, and when an answer agrees with one."""

import re
import unicodedata
from dataclasses import dataclass, field, replace
from fractions import Fraction

from ..algebra.parsing import parse_number
from ..errors import ProblemError
from ..reading import read_problem
from ..solving.solution import Solution
from .agreement import TIME_OR_RATIO, could_answer, same_answer

_FLOAT_ERROR = Fraction(1, 10**14)  # relative: a spreadsheet keeps 15 digits
_NOT_ONE_NUMBER = "answer is not one number"
_AROUND_A_NUMBER = re.compile(r"^第(?=\d)|(?<=\d) ?(?:° ?[CF]|[℃℉])$")  # the reader would see a position, an unknown
_EITHER_MARK = re.compile(r"(?<![\d.,])([1-9]\d{0,2})([.,])(\d{3})(?![.,]?\d)")  # 1.550 or 1,550
# What the reader would pass over, and so leave a wrong number: 2π, √2, #DIV/0!, or 7/2 that became the date 2-Jul.
_NO_KEY = re.compile(
    r"(?i)[π√<>≤≥±]|\bpi\b|sqrt|^#|\d[-/](?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\b|^[a-z]{3}-\d\d$"
)


class Figure(str):
    """A cell that a workbook holds as a number, so that its point is a decimal point for certain."""


@dataclass(frozen=True)
class Key:
    value: Fraction
    margin: Fraction = Fraction(0)  # half of a decimal key's last place
    scale: Fraction = Fraction(1)  # 1/100 for 75%, which the answer 75 agrees with too
    written: str | None = field(default=None, compare=False)  # which may be a name too, as "Class 3" is

    @classmethod
    def of(cls, value: Fraction | float) -> "Key":
        """An equation's value, which is a float only if it is irrational."""
        return cls(Fraction(value), abs(Fraction(value)) * _FLOAT_ERROR * isinstance(value, float))

    def accepts(self, solution: Solution) -> bool:
        if solution.answer is None:
            return self.written is not None and same_answer(solution, self.written)
        found = Key.of(float(solution.answer) if solution.exact is None else Fraction(solution.exact))
        return any(abs(found.value * one - self.value) <= self.margin + found.margin for one in (1, self.scale))


@dataclass(frozen=True)
class OtherKey:
    """A time, a ratio, several numbers, a name, or yes or no."""

    written: str
    value: None = None

    def accepts(self, solution: Solution) -> bool:
        return same_answer(solution, self.written)


def read_key(written: object, decimal_mark: str = ".", problem: str = "") -> Key:
    """`7 pens`, `8只`, `7,5`, `3 1/2` or `75%`. `decimal_mark` decides only what `1.550` and `1,550` are."""
    if isinstance(written, float) and written.is_integer():  # a program's 51.0 is no rounded figure
        written = int(written)
    if isinstance(written, bool) or not isinstance(written, str | int | float):
        raise ProblemError(_NOT_ONE_NUMBER)
    text = re.split("####|[=＝≈]", str(written))[-1].strip()  # what follows the working
    text = re.sub("[！-～\xa0\u202f]", lambda match: unicodedata.normalize("NFKC", match[0]), text)
    text = _AROUND_A_NUMBER.sub("", text)
    if is_typed(written):
        text = _EITHER_MARK.sub(lambda match: match[1] + "." * (match[2] == decimal_mark) + match[3], text)
    value, scale = parse_number(text), Fraction(1)
    if value is None:
        try:  # a Chinese numeral counts only before a measure word
            (quantity,) = read_problem(re.sub("^([零一二两三四五六七八九十百千万]+)$", r"有\1个", text)).quantities
        except ValueError:
            raise ProblemError(_NOT_ONE_NUMBER) from None
        value, text_of_value = quantity.value, quantity.text
    else:
        text_of_value = text
    if _NO_KEY.search(text):
        raise ProblemError(_NOT_ONE_NUMBER)
    # The digits, and what multiplies them: "%", "million", "万" or "E+03".
    digits = re.search(r"(\d[\d,. ]*?)?(?:[.,](\d+))?(?![\d,. ]*\d)(?<=\d)\s*(.*)", text_of_value)
    if digits is None or "/" in text_of_value:
        return Key(value, scale=Fraction(1, 100) if re.search("%|percent|百分之", text) else scale)
    whole, decimals, factor = re.sub(r"\D", "", digits[1] or ""), digits[2] or "", digits[3]
    figure = int(whole + decimals)
    last_place = abs(value) / figure if figure else Fraction(1, 10 ** len(decimals))
    if re.match("%|per ?cent", factor):
        scale = Fraction(1, 100)
    elif factor and factor in problem:  # "How many million ...?"
        scale = last_place * 10 ** len(decimals)
    is_decimal = bool(decimals) and (last_place < 1 or bool(factor))  # 1,234,567 has no decimals
    return Key(value, max(last_place / 2, abs(value) * _FLOAT_ERROR) * is_decimal, scale)


def read_any_key(written: object, decimal_mark: str = ".", problem: str = "") -> Key | OtherKey:
    if not isinstance(written, str):
        return read_key(written, decimal_mark, problem)
    try:
        if not TIME_OR_RATIO.search(written):
            return replace(read_key(written, decimal_mark, problem), written=written)
    except ProblemError:
        if _NO_KEY.search(written) or not could_answer(written, problem):
            raise
    return OtherKey(written)


def is_typed(key: object) -> bool:
    return isinstance(key, str) and not isinstance(key, Figure)
