"""`mwp check`."""

import json
import sys
from typing import Any

import click

from ..data.output import FORMATS, atomic_output, format_of, printable, write_records
from .common import VERBATIM, check_apart, model_options, reference_option, refuse_stray_option, reporting, stop_cleanly


@click.command(context_settings=VERBATIM)
@click.argument("text", required=False)
@click.argument("response", required=False)
@click.option("--key", help="The right answer. Without it, the solver's is used where it is sure.")
@click.option("--input", "source", metavar="FILE", help="A class's file, with a problem and a response in each row.")
@click.option("--format", "form", type=click.Choice(["text", *FORMATS]), help="Default: by --output, else text.")
@click.option("--output", default="-", metavar="FILE", help="Default: standard output.")
@click.option("--summary", "summary_path", metavar="FILE", help="Also write the summary of --input, as JSON.")
@click.option("--column", help="The field that holds the problem. Default: problem, question or text.")
@click.option("--response-column", help="The field that holds what the pupil typed. Default: response.")
@model_options
@reference_option
def check(
    text: str | None,
    response: str | None,
    key: str | None,
    source: str | None,
    form: Any,
    output: str,
    summary_path: str | None,
    column: str | None,
    response_column: str | None,
    **options: Any,
) -> None:
    """Mark a pupil's RESPONSE to the problem TEXT, or each row of a class's file."""
    refuse_stray_option(text, response)
    if (response is None) == (source is None) or (text is None) != (response is None):
        raise click.UsageError('Give either a problem and a response, "TEXT" "RESPONSE", or --input FILE.')
    if key is not None and source is not None:
        raise click.UsageError("--key goes with one problem. A file has its keys in a column named key.")
    if source is None and (column or response_column or summary_path):
        raise click.UsageError("--column, --response-column and --summary go with --input.")
    check_apart("--summary", summary_path, output)
    stop_cleanly()
    with reporting(), atomic_output(output, source) as stream:
        from .. import api
        from ..data.classes import VERDICT_COLUMNS, Summary
        from ..evaluation.classes import check_file

        form, summary = form or format_of(output) or "text", Summary()
        if source is None:
            verdicts = summary.count([api.check(str(text), str(response), key, **options)])
        else:
            verdicts = summary.count(check_file(source, column=column, response_column=response_column, **options))
        if form != "text":
            write_records((verdict.to_dict() for verdict in verdicts), stream, form, VERDICT_COLUMNS)
        else:
            for number, verdict in enumerate(verdicts):
                shown = {**verdict.input, "Problem": verdict.problem, "Response": verdict.response} if source else {}
                facts = "".join(f"{name}: {' '.join(str(value).split())}\n" for name, value in shown.items())
                stream.write(printable("\n" * bool(number) + f"{facts}{verdict}\n", keep="\n"))
        if source is not None:
            click.echo(printable(str(summary), keep="\n"), err=True)
    if summary_path is not None:
        with reporting(), atomic_output(summary_path, source) as stream:
            stream.write(json.dumps(summary.to_dict(), indent=1) + "\n")
    sys.exit(1 if any(counts["not marked"] for counts in summary.outcomes.values()) else 0)
