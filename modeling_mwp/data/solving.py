"""Solving a stream of rows in constant memory."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from tqdm import tqdm

from ..solving.solution import Solution
from ..solving.solver import BaseSolver
from .rows import Row

CHUNK = 512  # rows held at once, and sorted by length together


def solve_rows(
    solver: BaseSolver, rows: Iterable[Row], top_k: int = 1, min_confidence: float = 0.0
) -> Iterator[Solution]:
    """One solution for each row, in order. An error starts with the row's line number, if it has one."""
    rows = iter(rows)
    while chunk := list(islice(rows, CHUNK)):
        solved = iter(solver.solve([row.text for row in chunk if row.error is None], top_k, min_confidence))
        for row in chunk:
            solution = next(solved) if row.error is None else Solution(row.text)
            place = f"{row.place}: " if row.line else ""
            yield replace(solution, input=row.fields, error=row.error or (solution.error and place + solution.error))


def with_progress(solutions: Iterable[Solution], total: int | None = None) -> Iterator[Solution]:
    """Counts on standard error once the work takes a while; seldom, if that is a log."""
    return iter(tqdm(solutions, total=total, unit=" problems", delay=2, mininterval=0.5 if sys.stderr.isatty() else 10))
