"""The answer keys of a file's rows."""

import math
import re
from collections import Counter
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

from ..algebra.expression import evaluate
from ..algebra.parsing import parse_equation
from ..errors import MwpError, ProblemError
from ..reading.columns import find_columns
from ..tutoring.keys import Key, OtherKey, is_typed, read_any_key, read_key
from .files import Row, read_rows
from .report import Report, SplitReport

TOLERANCE = 1e-4  # of benchmarks: absolute or relative, as in value accuracy
MISSES_ANSWER = "equation misses the answer"
EQUATION_COLUMNS = ("equation", "expression", "算式")
ANSWER_COLUMNS = (
    *("answer", "ans", "key", "answer key", "correct answer", "right answer", "expected answer"),
    *("答案", "正确答案", "标准答案", "参考答案", "written"),
)

_DECIMAL_MARK = re.compile(r"\d([.,])(?:\d{1,2}|\d{4,})(?![.,]?\d)|(?<![\d.,])(?:0|\d{4,})([.,])\d")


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


def read_keyed_rows(path: str | Path, column: str | None = None) -> tuple[list[KeyedRow], Report]:
    """Every row of a file that `read_rows` reads, and a report on those that have no usable key or equation."""
    rows = list(read_rows(path, column))
    mark = _decimal_mark(rows)
    keyed, seen = [], Counter[int]()
    dropped: dict[str, list[str]] = {}
    for row in rows:
        seen[row.line] += 1  # a JSON array may have many rows on a line
        place = row.place + f", item {seen[row.line]}" * (seen[row.line] > 1)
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


def _decimal_mark(rows: list[Row]) -> str:
    """The mark of the keys that leave no doubt, such as 7,5. Else a comma if the file has semicolons for it."""
    keys = [first_field(row, ANSWER_COLUMNS) for row in rows]
    marks = {"".join(found) for key in keys if is_typed(key) for found in _DECIMAL_MARK.findall(str(key))}
    if len(marks) == 1:
        return marks.pop()
    in_problems = {"".join(found) for row in rows for found in _DECIMAL_MARK.findall(row.text)}
    return "," if rows[0].has_semicolons and in_problems != {"."} else "."


def _equation_and_key(row: Row, decimal_mark: str) -> tuple[str | None, Key | OtherKey]:
    if row.error:
        raise ProblemError(row.cause)
    equation, stated = first_field(row, EQUATION_COLUMNS), first_field(row, ANSWER_COLUMNS)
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


def first_field(row: Row, names: tuple[str, ...]) -> object | None:
    values = (row.fields[name] for name in find_columns(row.fields, names))
    return next((value for value in values if value is not None and str(value).strip()), None)
