"""Answer keys as people write them, and when an answer agrees with one."""

import math
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

from ..algebra.expression import evaluate
from ..algebra.parsing import parse_equation, parse_number
from ..errors import MwpError, ProblemError
from ..reading import read_problem
from ..reading.columns import find_columns
from ..solving.solution import Solution
from .agreement import TIME_OR_RATIO, could_answer, same_answer
from .files import Row, read_rows
from .report import Report, SplitReport
from .rows import Figure

TOLERANCE = 1e-4  # of benchmarks: absolute or relative, as in value accuracy
MISSES_ANSWER = "equation misses the answer"
EQUATION_COLUMNS = ("equation", "expression", "算式")
ANSWER_COLUMNS = ("answer", "ans", "key", "answer key", "correct answer", "答案", "written")

_FLOAT_ERROR = Fraction(1, 10**14)  # relative: a spreadsheet keeps 15 digits
_NOT_ONE_NUMBER = "answer is not one number"
_AROUND_A_NUMBER = re.compile(r"^第(?=\d)|(?<=\d) ?(?:° ?[CF]|[℃℉])$")  # the reader would see a position, an unknown
_EITHER_MARK = re.compile(r"(?<![\d.,])([1-9]\d{0,2})([.,])(\d{3})(?![.,]?\d)")  # 1.550 or 1,550
_DECIMAL_MARK = re.compile(r"\d([.,])(?:\d{1,2}|\d{4,})(?![.,]?\d)|(?<![\d.,])(?:0|\d{4,})([.,])\d")
# What the reader would pass over, and so leave a wrong number: 2π, √2, #DIV/0!, or 7/2 that became the date 2-Jul.
_NO_KEY = re.compile(
    r"(?i)[π√<>≤≥±]|\bpi\b|sqrt|^#|\d[-/](?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\b|^[a-z]{3}-\d\d$"
)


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


@dataclass(frozen=True)
class KeyedRow:
    """A row with its key, or with the fault that keeps it from being marked."""

    place: str
    row: Row
    equation: str | None = None
    key: Key | OtherKey | None = None
    fault: str | None = None


def gives_answer(value: float, answer: float) -> bool:
    """Whether `answer` is `value`, perhaps rounded or cut short in its decimals: 33.33 and 66.6 are fair answers."""
    if math.isclose(value, answer, rel_tol=TOLERANCE, abs_tol=TOLERANCE):
        return True
    last_place = 10.0 ** int(Decimal(repr(answer)).normalize().as_tuple().exponent)
    return last_place < 1 and abs(value - answer) < min(last_place, abs(answer) / 50)


def read_key(written: object, decimal_mark: str = ".", problem: str = "") -> Key:
    """`7 pens`, `8只`, `7,5`, `3 1/2` or `75%`. `decimal_mark` decides only what `1.550` and `1,550` are."""
    if isinstance(written, float) and written.is_integer():  # a program's 51.0 is no rounded figure
        written = int(written)
    if isinstance(written, bool) or not isinstance(written, str | int | float):
        raise ProblemError(_NOT_ONE_NUMBER)
    text = re.split("####|[=＝≈]", str(written))[-1].strip()  # what follows the working
    text = re.sub("[！-～\xa0\u202f]", lambda match: unicodedata.normalize("NFKC", match[0]), text)
    text = _AROUND_A_NUMBER.sub("", text)
    if _is_typed(written):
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


def read_keyed_rows(path: str | Path, column: str | None = None) -> tuple[list[KeyedRow], Report]:
    """Every row of a file that `read_rows` reads, and a report on those that have no usable key or equation."""
    rows = list(read_rows(path, column))
    mark = _decimal_mark(rows)
    keyed, seen = [], Counter[int]()
    dropped: dict[str, list[str]] = {}
    for row in rows:
        seen[row.line] += 1  # a JSON array may have many rows on a line
        place = f"line {row.line}" + f", item {seen[row.line]}" * (seen[row.line] > 1)
        try:
            keyed.append(KeyedRow(place, row, *_equation_and_key(row, mark)))
        except ProblemError as error:
            keyed.append(KeyedRow(place, row, fault=str(error)))
            dropped.setdefault(str(error), []).append(place)
    kept = sum(one.fault is None for one in keyed)
    report = Report(str(path), {"all": SplitReport(kept, {cause: tuple(places) for cause, places in dropped.items()})})
    if not kept:
        raise MwpError(f"no row of {path} has a problem with a usable equation or answer\n{report.summary()}")
    return keyed, report


def _is_typed(key: object) -> bool:
    return isinstance(key, str) and not isinstance(key, Figure)


def _decimal_mark(rows: list[Row]) -> str:
    """The mark of the keys that leave no doubt, such as 7,5. Else a comma if the file has semicolons for it."""
    keys = [_field(row, ANSWER_COLUMNS) for row in rows]
    marks = {"".join(found) for key in keys if _is_typed(key) for found in _DECIMAL_MARK.findall(str(key))}
    if len(marks) == 1:
        return marks.pop()
    in_problems = {"".join(found) for row in rows for found in _DECIMAL_MARK.findall(row.text)}
    return "," if rows[0].has_semicolons and in_problems != {"."} else "."


def _equation_and_key(row: Row, decimal_mark: str) -> tuple[str | None, Key | OtherKey]:
    if row.error:
        raise ProblemError(row.error.removeprefix(f"line {row.line}: "))
    equation, stated = _field(row, EQUATION_COLUMNS), _field(row, ANSWER_COLUMNS)
    if equation is None and stated is None:
        raise ProblemError("nothing under 'equation' or 'answer'")
    if equation is None:
        return None, read_any_key(stated, decimal_mark, row.text)
    value = evaluate(parse_equation(equation := str(equation).strip()))
    if stated is not None and isinstance(other := read_any_key(stated, decimal_mark, row.text), OtherKey):
        return None, other  # the equation gives a number, which is not the answer
    key = Key.of(value) if stated is None else read_key(stated, decimal_mark, row.text)
    # The equation tells whether 75% stands for 3/4 or for 75.
    for reading in (key, replace(key, value=key.value / key.scale, margin=key.margin / key.scale, scale=1 / key.scale)):
        if abs(reading.value - Fraction(value)) <= reading.margin or gives_answer(float(value), float(reading.value)):
            return equation, reading
    raise ProblemError(MISSES_ANSWER)


def _field(row: Row, names: tuple[str, ...]) -> object | None:
    values = (row.fields[name] for name in find_columns(row.fields, names))
    return next((value for value in values if value is not None and str(value).strip()), None)
