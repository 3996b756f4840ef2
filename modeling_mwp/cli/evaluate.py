"""`mwp evaluate`."""

import json
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from ..data.output import atomic_output, format_of, printable, write_records
from ..errors import MwpError
from .common import model_options, reference_option, reporting


def _load(dataset: str, split: str, fold: int | None, data_dir: Path | None) -> list[dict[str, Any]]:
    from ..data.benchmarks.loading import BENCHMARKS, load_benchmark

    every_fold = dataset in BENCHMARKS and BENCHMARKS[dataset].cross_validated and fold is None and split == "test"
    folds = range(len(BENCHMARKS[dataset].splits["train"])) if every_fold else [fold]
    return [row for one in folds for row in load_benchmark(dataset, data_dir, one, [split])[split].to_list()]


def _report(summary: dict[str, Any]) -> Iterator[str]:
    yield printable(f"{summary['dataset']}: {summary['problems']:,} problems, {summary['unanswered']:,} unanswered")
    yield f"Value accuracy: {summary['value_accuracy']:.1%} ({summary['correct']:,} right)"
    if summary["gold_equation_accuracy"] not in (None, summary["value_accuracy"]):
        yield f"  against the gold equation's value: {summary['gold_equation_accuracy']:.1%}"
    if summary["expression_accuracy"] is not None:
        yield f"  with an expression equivalent to the gold one: {summary['expression_accuracy']:.1%}"
    yield f"Expected calibration error: {summary['expected_calibration_error']:.3f}"
    for title, key in (("Steps", "by_steps"), ("Unused numbers", "by_unused_quantities")):
        if summary[key]:
            yield f"\n{title:>14}  Problems  Accuracy"
        for name, group in summary[key].items():
            yield f"{name:>14}  {group['problems']:8,}  {group['value_accuracy']:8.1%}"
    yield "\nMin confidence  Coverage  Accuracy"
    for point in summary["coverage"]:
        accuracy = "-" if point["accuracy"] is None else f"{point['accuracy']:.1%}"
        yield f"{point['min_confidence']:14.2f}  {point['coverage']:8.1%}  {accuracy:>8}"


@click.command()
@click.option("--dataset", help="mawps, svamp, asdiv-a, math23k, mathqa or gsm8k.")
@click.option("--split", type=click.Choice(["train", "validation", "test"]), default="test", show_default=True)
@click.option("--fold", type=int, help="One of MAWPS's five test folds. Default: all.")
@click.option("--data-dir", type=click.Path(path_type=Path), help="The benchmarks' folder. Default: download them.")
@click.option("--input", "source", metavar="FILE", help="Your own problems, each with an answer or an equation.")
@click.option("--column", help="The field of --input that holds the problem.")
@click.option("--output", metavar="FILE", help="Write each row's record, with `correct`, in the extension's format.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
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
    with reporting(), nullcontext() if output is None else atomic_output(output, source) as stream:
        from ..data.keys import read_keyed_rows
        from ..data.rows import Row
        from ..data.solving import solve_rows, with_progress
        from ..evaluation.results import write_result
        from ..evaluation.scoring import judge, summarize
        from ..loading import load_solver
        from ..reading.language import detect_language
        from ..solving.locating import TRAINING_NAME, best_for, locate, read_json

        form = format_of(output or "") or "jsonl"
        solver = load_solver(model, revision, reference)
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
        outcomes, records = [], []
        solutions = with_progress(solve_rows(solver, rows), len(rows))
        for solution, gold in zip(solutions, golds, strict=True):
            if (fault := gold.get("fault")) is None:
                outcomes.append(judge(solution, gold))
            if stream is not None:
                warnings = solution.warnings + ([f"Not marked: {fault}."] if fault else [])
                records.append(
                    solution.to_dict() | {"warnings": warnings, "correct": None if fault else outcomes[-1].correct}
                )
        if stream is not None:
            write_records(records, stream, form)
        summary = {"dataset": source or dataset, **summarize(outcomes), "left_out": left_out}
        click.echo(json.dumps(summary, indent=1) if as_json else "\n".join(_report(summary)), err=output == "-")
        if results_dir is not None and dataset is not None:
            click.echo(f"wrote {write_result(results_dir, dataset, training, outcomes)}", err=True)
    raise SystemExit(1 if left_out else 0)
