"""The share of each benchmark's training problems that the reader and the alignment can express.

Run as `python -m modeling_mwp.data.coverage DATA_DIR`.
"""

from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

import click

from ..algebra.parsing import parse_equation
from ..errors import MwpError, ProblemError
from ..reading import read_problem
from ..solving.labelling.alignment import align
from .benchmarks.loading import BENCHMARKS, load_with_report
from .report import Report, SplitReport

UNREADABLE = "the reader refuses the text"
UNEXPLAINED = "a number is neither a quantity nor a constant"


def measure_coverage(name: str, data_dir: str | Path | None = None) -> SplitReport:
    """`kept` counts the problems that can be expressed; `total` includes those that the loader dropped."""
    dataset, report = load_with_report(name, data_dir, splits=["train"])
    failed = {reason: list(ids) for reason, ids in report.splits["train"].dropped.items()}
    expressed = 0
    for row in dataset["train"]:
        if reason := _obstacle(row["problem"], row["equation"], BENCHMARKS[name].constants):
            failed.setdefault(reason, []).append(row["id"])
        else:
            expressed += 1
    return SplitReport(expressed, {reason: tuple(ids) for reason, ids in failed.items()})


def _obstacle(problem: str, equation: str, constants: Sequence[Fraction]) -> str | None:
    try:
        quantities = read_problem(problem).quantities
    except ProblemError:
        return UNREADABLE
    try:
        align(parse_equation(equation), quantities, constants)
    except ProblemError:
        return UNEXPLAINED
    return None


@click.command()
@click.argument("data_dir", required=False, type=click.Path(path_type=Path))
def main(data_dir: Path | None) -> None:
    """Print the coverage of every benchmark that is both trained and tested on, from DATA_DIR or downloaded."""
    for name, benchmark in BENCHMARKS.items():
        if benchmark.cross_validated or {"train", "test"} <= benchmark.splits.keys():
            try:
                coverage = measure_coverage(name, data_dir)
            except MwpError as error:
                raise click.UsageError(str(error)) from None
            click.echo(Report(f"{coverage.kept / coverage.total:.1%} of {name}", {"train": coverage}).summary())


if __name__ == "__main__":
    main()
