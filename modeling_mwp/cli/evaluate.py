"""`mwp evaluate`."""

import json
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from ..data.output import atomic_output, format_of, printable, write_records
from ..data.rows import Row, list_names
from ..errors import MwpError
from ..reading.columns import find_columns
from ..solving.solution import Solution, format_confidence
from .common import check_apart, model_options, reference_option, reporting


def _load(dataset: str, split: str, fold: int | None, data_dir: Path | None) -> list[dict[str, Any]]:
    from ..data.benchmarks.loading import BENCHMARKS, load_benchmark

    every_fold = dataset in BENCHMARKS and BENCHMARKS[dataset].cross_validated and fold is None and split == "test"
    folds = range(len(BENCHMARKS[dataset].splits["train"])) if every_fold else [fold]
    return [row for one in folds for row in load_benchmark(dataset, data_dir, one, [split])[split].to_list()]


def _column(rows: list[Row], name: str) -> list[object]:
    """A row that lacks it, as one of JSON may, has None."""
    if not (found := find_columns(names := dict.fromkeys(field for row in rows for field in row.fields), [name])):
        raise MwpError(f"there is no column {name!r} to group by; the others are {list_names(names)}")
    return [row.fields.get(found[0]) for row in rows]


def _wrong_row(solution: Solution, gold: dict[str, Any]) -> dict[str, str]:
    key = gold.get("key")
    expected = (
        f"{gold['answer']:.10g}" if key is None and gold["answer"] is not None else key and (key.written or key.value)
    )
    found = (
        solution.error
        or f"{solution.display} from {solution.expression}, confidence {format_confidence(solution.confidence)}"
    )
    return {
        "id": str(gold.get("place") or gold["id"]),
        "problem": solution.problem,
        "expected": str(expected),
        "found": found,
    }


@click.command()
@click.option("--dataset", help="mawps, svamp, asdiv-a, math23k, mathqa or gsm8k.")
@click.option("--split", type=click.Choice(["train", "validation", "test"]), default="test", show_default=True)
@click.option("--fold", type=int, help="One of MAWPS's five test folds. Default: all.")
@click.option("--data-dir", type=click.Path(path_type=Path), help="The benchmarks' folder. Default: download them.")
@click.option("--input", "source", metavar="FILE", help="Your own problems, each with an answer or an equation.")
@click.option("--column", help="The field of --input that holds the problem.")
@click.option("--output", metavar="FILE", help="Write each row's record, with `correct`, in the extension's format.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
@click.option(
    "--group-by", "columns", multiple=True, metavar="COLUMN", help="Give the accuracy for each of its values."
)
@click.option("--wrong", "lists_wrong", is_flag=True, help="List the rows that the model gets wrong.")
@click.option("--compare", "other", metavar="MODEL", help="Run this model too, and give the paired difference.")
@click.option("--report", "page", metavar="FILE", help="Write an HTML page with all this, and a reliability plot.")
@click.option("--results-dir", type=click.Path(path_type=Path), help="Also write a result file under this folder.")
@model_options
@reference_option
def evaluate(
    dataset: str | None,
    split: str,
    fold: int | None,
    data_dir: Path | None,
    source: str | None,
    column: str | None,
    output: str | None,
    as_json: bool,
    columns: tuple[str, ...],
    lists_wrong: bool,
    other: str | None,
    page: str | None,
    results_dir: Path | None,
    model: str | None,
    revision: str | None,
    reference: bool,
) -> None:
    """Measure value accuracy and calibration, from raw text."""
    if (dataset is None) == (source is None):
        raise click.UsageError("Give either --dataset NAME or --input FILE.")
    if results_dir is not None and (dataset is None or split != "test" or fold is not None):
        raise click.UsageError("A result file holds a benchmark's whole test split: give only --dataset.")
    if page == "-":
        raise click.UsageError("--report needs a file of its own.")
    check_apart("--report", page, output)
    with reporting(), ExitStack() as files:
        stream, html = (
            None if name is None else files.enter_context(atomic_output(name, source)) for name in (output, page)
        )
        from ..data.keys import read_keyed_rows
        from ..data.solving import solve_rows, with_progress
        from ..evaluation.comparing import compare
        from ..evaluation.report import as_lines, as_page
        from ..evaluation.results import write_result
        from ..evaluation.scoring import breakdown, judge, summarize
        from ..loading import load_solver
        from ..reading.language import detect_language
        from ..solving.locating import TRAINING_NAME, best_for, locate, read_json

        form = format_of(output or "") or "jsonl"
        solver = load_solver(model, revision, reference)
        rival = None if other is None else load_solver(other, reference=reference)
        left_out, training = {}, {}
        if source is None:
            from ..data.benchmarks.registry import trained_on

            golds = _load(str(dataset), split, fold, data_dir)
            rows = [Row(0, gold["problem"], {name: gold[name] for name in gold if name != "problem"}) for gold in golds]
            folder = locate(model or best_for(detect_language(golds[0]["problem"])), revision)
            if results_dir is not None or (folder / TRAINING_NAME).exists():
                training = read_json(folder / TRAINING_NAME)
            if trained_on(training.get("settings", {}), str(dataset), split, fold):
                if results_dir is not None:
                    raise MwpError(f"the model was trained on these {dataset} problems, so they give no test result")
                click.echo(f"Warning: the model was trained on these {dataset} problems.", err=True)
        else:
            keyed, report = read_keyed_rows(source, column)
            rows, left_out = [one.row for one in keyed], dict(report.splits["all"].dropped)
            golds = [{"problem": one.row.text, **vars(one)} for one in keyed]
            click.echo(printable(report.summary(), keep="\n"), err=True)
        if not rows:
            raise MwpError("there is no problem to evaluate on")
        usable = [(row, gold) for row, gold in zip(rows, golds, strict=True) if gold.get("fault") is None]
        groups = {name: _column([row for row, _ in usable], name) for name in columns}
        outcomes, records, wrong = [], [], []
        solutions = with_progress(solve_rows(solver, rows), len(rows))
        for solution, gold in zip(solutions, golds, strict=True):
            if (fault := gold.get("fault")) is None:
                outcomes.append(judge(solution, gold))
                wrong += [] if outcomes[-1].correct else [_wrong_row(solution, gold)]
            if stream is not None:
                warnings = solution.warnings + ([f"Not marked: {fault}."] if fault else [])
                records.append(
                    solution.to_dict() | {"warnings": warnings, "correct": None if fault else outcomes[-1].correct}
                )
        if stream is not None:
            write_records(records, stream, form)
        summary = {"dataset": source or dataset, **summarize(outcomes), "left_out": left_out}
        correct = [outcome.correct for outcome in outcomes]
        summary["by_column"] = {name: breakdown(values, correct) for name, values in groups.items()}
        if rival is not None:
            theirs = with_progress(solve_rows(rival, (row for row, _ in usable)), len(usable))
            marks = [judge(solution, gold).correct for solution, (_, gold) in zip(theirs, usable, strict=True)]
            summary["compared"] = {"model": other, **compare(correct, marks)}
        if html is not None:
            html.write(as_page(summary, wrong))
        summary |= {"wrong": wrong} if lists_wrong else {}
        text = json.dumps(summary, indent=1) if as_json else "\n".join(map(printable, as_lines(summary)))
        click.echo(text, err=output == "-")
        if results_dir is not None and dataset is not None:
            click.echo(f"wrote {write_result(results_dir, dataset, training, outcomes)}", err=True)
    raise SystemExit(1 if left_out else 0)
