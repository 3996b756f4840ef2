"""A user's own file of problems, each with an equation, an answer or both, as a data set."""

from pathlib import Path

from datasets import Dataset

from ..tutoring.keys import Key
from .keys import read_keyed_rows
from .report import Report
from .schema import KeyedProblem, to_dataset


def load_problems(path: str | Path, column: str | None = None) -> tuple[Dataset, Report]:
    """The usable rows of any file that `read_rows` reads. Ids, in the data set and the report, are `line 7`.

    A row with no answer takes its equation's value. A row with no equation can be evaluated on, but not trained on.
    """
    rows, report = read_keyed_rows(path, column)
    examples = (
        KeyedProblem(one.place, one.row.text, one.equation, float(key.value))
        if isinstance(key, Key)
        else KeyedProblem(one.place, one.row.text, one.equation, None, key.written)
        for one in rows
        if (key := one.key)
    )
    return to_dataset(examples), report
