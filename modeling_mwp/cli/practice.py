"""`mwp practice`."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from ..data.files import Row, read_rows
from ..data.output import FORMATS, atomic_output, format_of, printable, write_records
from ..errors import MwpError
from ..limits import MAX_PRACTICE
from .common import VERBATIM, check_text_or_file, model_options, reference_option, reporting, stop_cleanly
from .solve import write_text


@click.command(context_settings=VERBATIM)
@click.argument("text", required=False)
@click.option("--input", "source", metavar="FILE", help="A file of problems, as for `mwp solve`.")
@click.option("--count", type=click.IntRange(1, MAX_PRACTICE), default=10, show_default=True, help="For each problem.")
@click.option("--seed", type=int, default=0, show_default=True, help="Another seed gives other problems.")
@click.option(
    "--format", "form", type=click.Choice(["text", "html", *FORMATS]), help="Default: by --output, else text."
)
@click.option("--output", default="-", metavar="FILE", help="sheet.html is a worksheet. Default: standard output.")
@click.option("--column", help="The field that holds the problem. Default: problem, question or text.")
@model_options
@reference_option
def practice(
    text: str | None,
    source: str | None,
    count: int,
    seed: int,
    form: Any,
    output: str,
    column: str | None,
    **options: Any,
) -> None:
    """Make problems like TEXT, or like each in a file, with other numbers and names."""
    check_text_or_file(text, source, column)
    stop_cleanly()
    with reporting(), atomic_output(output, source) as stream:
        from ..data.worksheet import write_worksheet
        from ..loading import load_solver
        from ..tutoring.practice import make_practice

        form = form or format_of(output) or ("html" if Path(output).suffix.lower() in (".html", ".htm") else "text")
        rows = [Row(0, text or "", {}, None)] if source is None else read_rows(source, column)
        solver, made, failures = load_solver(**options), [], 0
        for row in rows:
            try:
                if row.error:
                    raise MwpError(row.cause)
                origin = (
                    {"original": row.text} if source else {}
                )  # the row's other fields, such as a key, no longer hold
                made += [replace(one, input=origin) for one in make_practice(solver, row.text, count, seed)]
            except MwpError as error:
                if source is None:
                    raise
                failures += 1
                click.echo(printable(f"{row.place}: {error}"), err=True)
        if not made:
            raise MwpError(f"no practice could be made from any problem of {source}")
        if form == "html":
            stream.write(write_worksheet(made))
        elif form == "text":
            write_text(made, stream, with_problems=True)
        else:
            write_records((solution.to_dict() for solution in made), stream, form)
    sys.exit(1 if failures else 0)
