"""Print the figures on other people's problems, for docs/evaluation.md: python eval/outside.py --data-dir DIR"""

import logging
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import click

from modeling_mwp import Solution, solve
from modeling_mwp.cli.common import model_options, reporting
from modeling_mwp.data.schema import HALVES
from modeling_mwp.data.sources import Rows, Sources
from modeling_mwp.evaluation.metrics import is_right

CORPUS = Path(__file__).parent.parent / "train/corpus"
SETS = {"asdiv-rest": "ASDiv outside ASDiv-A", "edumath": "EDUMATH", "bdci": "CCF BDCI 2020, in Chinese"}
CHANGED = {"gsm8k/held-out-": "Held out of GSM8K", "bdci-validation/": "CCF BDCI 2020, first half"}
SURE = 0.9

Marked = list[tuple[Solution, bool]]


def share(outcomes: Sequence[bool]) -> str:
    return f"{fmean(outcomes):.1%}" if outcomes else "-"


def accuracy_row(title: str, marked: Marked) -> str:
    sure = [right for solution, right in marked if (solution.confidence or 0) >= SURE]
    cells = share([right for _, right in marked]), f"{len(sure) / len(marked):.1%}", share(sure)
    return f"| {title} | {len(marked):,} | {' | '.join(cells)} |"


@click.command(help=__doc__)
@click.option("--data-dir", type=click.Path(path_type=Path), required=True, help="The benchmarks' folder.")
@click.option("--half", type=click.IntRange(1, 2), default=2, show_default=True, help="1 is the half to steer by.")
@model_options
def main(data_dir: Path, half: int, model: str | None, revision: str | None) -> None:
    def marked(rows: Rows, column: str = "problem") -> Marked:
        solutions = solve([row[column] for row in rows], model, revision=revision)
        return [(solution, is_right(solution, row)) for solution, row in zip(solutions, rows, strict=True)]

    with reporting():
        logging.getLogger("modeling_mwp").setLevel(logging.WARNING)
        sources = Sources(CORPUS, data_dir)
        click.echo(
            f"| Set | Problems | Accuracy | Share at {SURE} or more | Accuracy on those |\n|---|--:|--:|--:|--:|"
        )
        everything: Marked = []
        for name, title in SETS.items():
            everything += (found := marked(sources.load(f"extra:{name}-validation{HALVES[half - 1]}")))
            click.echo(accuracy_row(title, found))
        click.echo(accuracy_row("All three", everything))

        click.echo(
            "\n| Set | As written | With a needless fact | Doubted or refused, with a fact removed |\n|---|--:|--:|--:|"
        )
        for name, title in CHANGED.items():
            rows = sources.load(f"notes:{name}needless")
            cells = [share([right for _, right in marked(rows, column)]) for column in ("original", "problem")]
            missing = marked(sources.load(f"notes:{name}missing"))
            cells.append(share([right or solution.doubtful for solution, right in missing]))
            click.echo(f"| {title} | {cells[0]} of {len(rows)} | {cells[1]} | {cells[2]} of {len(missing)} |")


if __name__ == "__main__":
    main()
