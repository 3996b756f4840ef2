"""Answering or marking an uploaded file, by the same path as the command."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...data.classes import VERDICT_COLUMNS, Summary, check_rows
from ...data.files import read_rows
from ...data.output import CSV_COLUMNS, Format, atomic_output, write_records
from ...data.solving import solve_rows
from ...errors import MwpError
from ...solving.solution import Solution
from ...solving.solver import BaseSolver

PREVIEW_ROWS = 10
TOP_K = 3  # for typed problems too: it widens the search, and both tabs should give one answer


@dataclass
class Answers:
    """Where a file's answers were written, and what the page shows of them."""

    path: Path
    first: list[Solution] = field(default_factory=list)
    total: int = 0
    failed: int = 0
    doubtful: int = 0

    def count(self, solution: Solution) -> None:
        self.total += 1
        self.failed += solution.failed
        self.doubtful += not solution.failed and any(part.doubtful for part in solution.parts or [solution])
        if len(self.first) < PREVIEW_ROWS:
            self.first.append(solution)


def answer_file(
    solver: BaseSolver, upload: Path, column: str | None, form: Format, folder: Path, progress: Callable[[int], object]
) -> Answers:
    """Writes the answers into `folder`, and now and then tells `progress` how many there are so far."""
    answers = Answers(folder / f"{upload.stem[:50]}-answers.{form}")

    def records() -> Iterator[dict[str, Any]]:
        for solution in solve_rows(solver, read_rows(upload, column), TOP_K):
            answers.count(solution)
            if answers.total % 100 == 0:
                progress(answers.total)
            yield solution.to_dict()

    _write(records(), answers.path, form, upload)
    return answers


def mark_file(
    solver: BaseSolver, upload: Path, column: str | None, form: Format, folder: Path, progress: Callable[[int], object]
) -> tuple[Path, Summary]:
    """Likewise, for a class's file."""
    path, summary = folder / f"{upload.stem[:50]}-marked.{form}", Summary()

    def records() -> Iterator[dict[str, Any]]:
        for count, verdict in enumerate(summary.count(check_rows(solver, upload, column)), 1):
            if count % 100 == 0:
                progress(count)
            yield verdict.to_dict()

    _write(records(), path, form, upload, VERDICT_COLUMNS)
    return path, summary


def _write(
    records: Iterator[dict[str, Any]], path: Path, form: Format, upload: Path, columns: Sequence[str] = CSV_COLUMNS
) -> None:
    try:
        with atomic_output(path) as stream:
            if form == "csv":
                stream.write("\ufeff")  # without the mark, Excel does not take the file for UTF-8
            write_records(records, stream, form, columns)
    except MwpError as error:  # the user knows the file by its name, not by where the server keeps it
        message = str(error).replace(str(upload), upload.name).replace("with --column", "under Column")
        raise MwpError(message.partition(" Name the one with the pupils'")[0]) from None
