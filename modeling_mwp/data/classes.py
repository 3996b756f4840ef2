"""A class's file: a row for each response of each pupil, marked and then summed up."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ..errors import MwpError
from ..reading.columns import find_columns
from ..solving.solution import Solution
from ..solving.solver import BaseSolver
from ..tutoring.marking import mark, solve_for_marking
from ..tutoring.verdict import Verdict
from .files import read_rows
from .keys import ANSWER_COLUMNS, first_field
from .rows import HEAD_ROWS, Row, list_names
from .solving import CHUNK

RESPONSE_COLUMNS = (
    *("response", "pupil answer", "pupil's answer", "student answer", "student's answer"),
    *("作答", "回答", "学生答案", "学生作答"),
)
WORKING_COLUMNS = ("working", "过程", "解题过程")
VERDICT_COLUMNS = ("problem", "response", "correct", "line", "mistake", "expected", "feedback", "error")
OUTCOMES = {True: "right", False: "wrong", None: "cannot tell"}

logger = logging.getLogger(__name__)


def _verdict(row: Row, solution: Solution | None, responses: tuple[str, ...]) -> Verdict:
    """A column of working comes before the response, as more lines of it."""
    columns = [*find_columns(row.fields, WORKING_COLUMNS), *find_columns(row.fields, responses)[:1]]
    typed = [row.fields[name] for name in dict.fromkeys(columns)]
    response = "\n".join(str(value) for value in typed if value is not None and value != "")
    others = {name: value for name, value in row.fields.items() if name not in columns}
    key = first_field(replace(row, fields=others), ANSWER_COLUMNS)
    try:
        if solution is None:
            raise MwpError(row.cause)
        if row.has_semicolons and re.fullmatch(r"\D*[1-9]\d{0,2}[.,]\d{3}\D*", str(key)):
            raise MwpError(f"the key {key!r} may be a decimal or in thousands: write it with no separator, or add a 0")
        return replace(mark(solution, response, key), input=others)
    except MwpError as error:
        return Verdict(None, "", problem=row.text, response=response, error=f"{row.place}: {error}", input=others)


def _marked(rows: Iterator[Row], responses: tuple[str, ...], solver: BaseSolver) -> Iterator[Verdict]:
    while chunk := list(islice(rows, CHUNK)):
        solutions = solve_for_marking(solver, (row.text for row in chunk if row.error is None))
        yield from (_verdict(row, None if row.error else solutions[row.text], responses) for row in chunk)


def check_rows(
    solver: BaseSolver, path: str | Path, column: str | None = None, response_column: str | None = None
) -> Iterator[Verdict]:
    rows, responses = read_rows(path, column), RESPONSE_COLUMNS if response_column is None else (response_column,)
    head = list(islice(rows, HEAD_ROWS))
    if not find_columns(names := dict.fromkeys(name for row in head for name in row.fields), responses):
        raise MwpError(
            f"{path}: no column named {responses[0]!r}; beside the problem, the columns found are {list_names(names)}. "
            "Name the one with the pupils' responses with --response-column"
        )
    if not find_columns(names, ANSWER_COLUMNS):
        logger.info("%s has no column named 'key', so it is marked by the solver's answers", Path(path).name)
    return _marked(chain(head, rows), responses, solver)


@dataclass
class Summary:
    """How many responses were right, wrong and so on, and how many had each kind of mistake."""

    outcomes: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))  # by problem
    mistakes: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    def count(self, verdicts: Iterable[Verdict]) -> Iterator[Verdict]:
        """Counts the verdicts as they pass."""
        for verdict in verdicts:
            self.outcomes[verdict.problem]["not marked" if verdict.error else OUTCOMES[verdict.correct]] += 1
            if verdict.mistake or verdict.correct is False:
                self.mistakes[verdict.problem][
                    verdict.mistake or ("other" if verdict.response.strip() else "no answer")
                ] += 1
            yield verdict

    def to_dict(self) -> dict[str, Any]:
        problems = [
            {
                "problem": problem,
                **{name: counts[name] for name in (*OUTCOMES.values(), "not marked")},
                "mistakes": dict(self.mistakes[problem].most_common()),
            }
            for problem, counts in self.outcomes.items()
        ]
        return {"by_problem": problems, "by_mistake": dict(sum(self.mistakes.values(), Counter()).most_common())}

    def __str__(self) -> str:
        summary, lines = self.to_dict(), ["Right  Wrong  Cannot tell  Not marked  Problem"]
        for row in summary["by_problem"]:
            text = " ".join(row["problem"].split())
            counts = f"{row['right']:5}  {row['wrong']:5}  {row['cannot tell']:11}  {row['not marked']:10}"
            mistakes = ", ".join(f"{kind}: {count}" for kind, count in row["mistakes"].items())
            lines.append(f"{counts}  {text[:60]}{'...' * (len(text) > 60)}{f' ({mistakes})' * bool(mistakes)}")
        mistakes = ", ".join(f"{kind}: {count}" for kind, count in summary["by_mistake"].items())
        return "\n".join([*lines, f"Mistakes: {mistakes or 'none'}"])
