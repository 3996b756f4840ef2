"""A user's own file of problems, each with an equation, an answer or both."""

from collections.abc import Mapping
from pathlib import Path

from datasets import Dataset

from ..algebra.expression import evaluate
from ..algebra.parsing import parse_equation
from ..errors import MwpError, ProblemError
from .files import Row, read_rows
from .report import Report, SplitReport
from .schema import MISSES_ANSWER, NO_ANSWER, Example, gives_answer, read_answer, to_dataset

_EQUATION_COLUMNS = ("equation", "expression")
_ANSWER_COLUMNS = ("answer", "ans")


def load_problems(path: str | Path, column: str | None = None) -> tuple[Dataset, Report]:
    """The usable rows of any file that `read_rows` reads. Ids, in the data set and the report, are `line 7`.

    A row with no answer takes its equation's value. A row with no equation can be evaluated on, but not trained on.
    """
    examples = []
    dropped: dict[str, list[str]] = {}
    seen: dict[int, int] = {}
    for row in read_rows(path, column):
        seen[row.line] = count = seen.get(row.line, 0) + 1  # a JSON array may have many rows on a line
        place = f"line {row.line}" if count == 1 else f"line {row.line}, item {count}"
        try:
            examples.append(_example(row, place))
        except ProblemError as error:
            dropped.setdefault(str(error), []).append(place)
    split = SplitReport(len(examples), {reason: tuple(places) for reason, places in dropped.items()})
    report = Report(str(path), {"all": split})
    if not examples:
        raise MwpError(f"no row of {path} has a problem with a usable equation or answer\n{report.summary()}")
    return to_dataset(examples), report


def _example(row: Row, place: str) -> Example:
    if row.error or not row.text:
        raise ProblemError((row.error or "no problem text").removeprefix(f"line {row.line}: "))
    equation, stated = _field(row.fields, _EQUATION_COLUMNS), _field(row.fields, _ANSWER_COLUMNS)
    if equation is None and stated is None:
        raise ProblemError("nothing under 'equation' or 'answer'")
    answer = read_answer(stated)
    if stated is not None and answer is None:
        raise ProblemError(NO_ANSWER)
    if equation is None:
        return Example(place, row.text, None, answer)
    value = float(evaluate(parse_equation(str(equation))))
    if answer is not None and not gives_answer(value, answer):
        raise ProblemError(MISSES_ANSWER)
    return Example(place, row.text, str(equation).strip(), value if answer is None else answer)


def _field(fields: Mapping[str, object], names: tuple[str, ...]) -> object | None:
    filled = {
        key.strip().casefold(): value for key, value in fields.items() if value is not None and str(value).strip()
    }
    return next((filled[name] for name in names if name in filled), None)
