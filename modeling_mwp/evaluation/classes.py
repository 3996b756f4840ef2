"""`check_file`, the short way to mark a class's file."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..data.classes import check_rows
from ..loading import load_solver
from ..tutoring.verdict import Verdict


def check_file(
    path: str | Path,
    model: str | Path | None = None,
    *,
    column: str | None = None,
    response_column: str | None = None,
    **options: Any,
) -> Iterator[Verdict]:
    """A verdict for each row, in order. Its other fields, such as the pupil's name, are under `input`.

    Args:
        column: The field that holds the problem.
        response_column: The one that holds what the pupil typed. A key, if there is one, is under `key` or `answer`.
        options: `revision` and `reference`, as for `solve`.
    """
    return check_rows(load_solver(model, **options), path, column, response_column)
