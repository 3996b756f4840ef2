"""Print the figures of docs/tutoring.md on model-written responses: python eval/marking.py [--part tuning] [--wrong]"""

import json
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean, median, quantiles
from typing import Any

import click

from modeling_mwp.cli.common import model_options, reporting
from modeling_mwp.errors import MwpError
from modeling_mwp.loading import load_solver
from modeling_mwp.tutoring.marking import TOP_K, mark
from modeling_mwp.tutoring.verdict import Verdict

RESPONSES = Path(__file__).parent / "responses"


def marked(paths: list[Path], model: str | None, revision: str | None) -> Iterator[dict[str, Any]]:
    """Each response's labels, with its verdict under the key and without it, and the time to mark it."""
    rows = [json.loads(line) for path in paths for line in path.read_bytes().splitlines()]
    solutions = load_solver(model, revision).solve([row["problem"] for row in rows], TOP_K)
    for row, solution in zip(rows, solutions, strict=True):
        for one in row["responses"]:
            verdicts, started = [], time.process_time()
            for key in (row["key"], None):
                try:
                    verdicts.append(mark(solution, one["response"], key))
                except MwpError as error:
                    verdicts.append(Verdict(None, "", error=str(error)))
            milliseconds = 500 * (time.process_time() - started)
            yield row | one | {"keyed": verdicts[0], "alone": verdicts[1], "ms": milliseconds}


def figures(rows: list[dict[str, Any]]) -> dict[str, str]:
    def share(outcomes: list[bool]) -> str:
        return f"{fmean(outcomes):.1%} of {len(outcomes):,}"

    faulty, times = [row for row in rows if row.get("line")], [row["ms"] for row in rows]
    return {
        "With a key: the verdict is right": share([row["keyed"].correct == row["correct"] for row in rows]),
        "The first wrong line is found": share([row["keyed"].line == row["line"] for row in faulty]),
        "So is the kind of mistake": share([row["keyed"].mistake == row["mistake"] for row in faulty]),
        "Without a key: there is a verdict": share([row["alone"].correct is not None for row in rows]),
        "A right response is marked wrong": share([row["alone"].correct is False for row in rows if row["correct"]]),
        "A wrong response is marked right": share([row["alone"].correct is True for row in rows if not row["correct"]]),
        "Milliseconds: median, 95th percentile": f"{median(times):.1f}, {quantiles(times, n=20)[-1]:.1f}",
    }


@click.command(help=__doc__)
@click.option("--part", type=click.Choice(["test", "tuning"]), default="test", show_default=True)
@click.option(
    "--wrong", is_flag=True, help="Also list the responses that were marked otherwise than they are labelled."
)
@model_options
def main(part: str, wrong: bool, model: str | None, revision: str | None) -> None:
    with reporting():
        english, chinese = (
            list(marked(sorted(RESPONSES.glob(f"{part}-{code}*.jsonl")), model, revision)) for code in ("en", "zh")
        )
    columns = [figures(rows) for rows in (english + chinese, english, chinese)]
    click.echo("| | All | English | Chinese |\n|---|--:|--:|--:|")
    for name in columns[0]:
        click.echo(f"| {' | '.join([name, *(column[name] for column in columns)])} |")
    for row in english + chinese if wrong else ():
        keyed, labelled = row["keyed"], (row["correct"], row.get("line"), row.get("mistake"))
        found = keyed.correct, keyed.line if row["working"] else None, keyed.mistake if row["working"] else None
        if found != labelled or row["alone"].correct not in (None, row["correct"]):
            click.echo(f"{row['problem']} [{row['key']}] {row['response']!r}")
            click.echo(f"  labelled {labelled}; found {found}; with no key {row['alone'].correct} {keyed.error or ''}")


if __name__ == "__main__":
    main()
