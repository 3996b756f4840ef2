"""`mwp solve`."""

import sys
from collections.abc import Iterable, Iterator
from typing import Any, TextIO

import click

from ..data.files import Row, read_rows
from ..data.output import FORMATS, atomic_output, format_of, printable, write_records
from ..limits import MAX_TOP_K
from ..solving.solution import Solution
from .common import VERBATIM, check_text_or_file, model_options, reference_option, reporting, stop_cleanly


def write_text(solutions: Iterable[Solution], stream: TextIO, with_problems: bool, explain: bool = False) -> None:
    for number, solution in enumerate(solutions):
        if with_problems:
            stream.write("\n" * bool(number) + f"Problem: {printable(' '.join(solution.problem.split()))}\n")
        lines = (
            [*solution.explain(), *(f"Warning: {one}" for one in solution.warnings)]
            if explain
            else str(solution).split("\n")
        )
        stream.writelines(printable(line) + "\n" for line in lines)


@click.command(context_settings=VERBATIM)
@click.argument("text", required=False)
@click.option("--input", "source", metavar="FILE", help="Text, CSV, TSV, .xlsx or JSON (Lines); - for standard input.")
@click.option("--format", "form", type=click.Choice(["text", *FORMATS]), help="Default: by --output, else text.")
@click.option("--output", default="-", metavar="FILE", help="Default: standard output.")
@click.option("--column", help="The field that holds the problem. Default: problem, question or text.")
@click.option("--top-k", type=click.IntRange(1, MAX_TOP_K), default=1, help="Give up to this many different answers.")
@click.option("--min-confidence", type=click.FloatRange(0, 1), default=0.0, help="Abstain below this confidence.")
@click.option("--explain", is_flag=True, help="Give the working in sentences that a child can read.")
@model_options
@reference_option
def solve(
    text: str | None,
    source: str | None,
    form: Any,
    output: str,
    column: str | None,
    top_k: int,
    min_confidence: float,
    explain: bool,
    model: str | None,
    revision: str | None,
    reference: bool,
) -> None:
    """Solve the problem TEXT, or each problem in a file."""
    check_text_or_file(text, source, column)
    stop_cleanly()
    failures = 0

    def counted(solutions: Iterable[Solution]) -> Iterator[Solution]:
        nonlocal failures
        for solution in solutions:
            failures += solution.failed
            yield solution

    with reporting(), atomic_output(output, source) as stream:
        form = form or format_of(output) or "text"
        rows = [Row(0, text or "", {}, None)] if source is None else read_rows(source, column)

        from ..data.solving import solve_rows, with_progress
        from ..loading import load_solver

        solutions = counted(solve_rows(load_solver(model, revision, reference), rows, top_k, min_confidence))
        if source is not None and not stream.isatty():
            solutions = with_progress(solutions)
        if form != "text":
            write_records((solution.to_dict(explain) for solution in solutions), stream, form)
        else:
            write_text(solutions, stream, source is not None, explain)
    if failures and source is not None:
        click.echo(f"{failures:,} of the problems got an error in place of an answer.", err=True)
    sys.exit(1 if failures else 0)
