"""The docs' tables, from the plan and its result files."""

import re
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean, stdev

from modeling_mwp.data.benchmarks.registry import BENCHMARKS
from modeling_mwp.errors import MwpError

from .plan import Experiment, Plan
from .results import BREAKDOWNS, Finished, difference

NOT_RUN = "not run"
Done = Mapping[str, Finished]  # by recipe


def markdown(header: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1) -> str:
    rule = ["---"] * text_columns + ["--:"] * (len(header) - text_columns)
    return "\n".join(f"| {' | '.join([*row, *[''] * (len(header) - len(row))])} |" for row in [header, rule, *rows])


def group_name(field: str, size: int) -> str:
    return f"{size}+" if size == BREAKDOWNS[field][-1] else str(size)


def _row(experiment: Experiment, finished: Finished | None) -> list[str]:
    start = [f"`{experiment.recipe.name}`", "" if experiment.published is None else f"{experiment.published:.1f}"]
    if finished is None:
        return [*start, NOT_RUN]
    runs = [100 * accuracy for accuracy in finished.by_run.values()]
    return [
        *start,
        f"{100 * fmean(finished.by_problem):.1f}" + (f" ± {stdev(runs):.1f}" if len(runs) > 1 else ""),
        f"{100 * finished.mean('gold_equation_accuracy'):.1f}",
        f"{100 * finished.mean('validation_accuracy'):.1f}",
        f"{len(runs)} of {len(experiment.seeds) * len(experiment.recipes(0))}",
        f"{finished.mean('parameters') / 1e6:.1f}M",
        f"{finished.mean('epochs'):g}",
        f"{sum(result['train_minutes'] for result in finished.results) / 60:.1f}",
    ]


def accuracy_table(experiments: Sequence[Experiment], done: Done) -> str:
    header = ["Recipe", "Paper", "Ours", "Gold value", "Validation", "Runs", "Parameters", "Epochs", "Hours"]
    return markdown(header, (_row(one, done.get(one.recipe.name)) for one in experiments))


def _verdict(first: Finished | None, second: Finished | None) -> list[str]:
    if first is None or second is None:
        return ["", NOT_RUN]
    gap, noise = difference(first, second)
    if noise is None or any(len(one.by_seed) < len(one.experiment.seeds) for one in (first, second)):
        return [f"{100 * gap:+z.1f}", "too few runs"]
    verdict = "within noise" if abs(gap) <= noise else "held" if gap > 0 else "reversed"
    return [f"{100 * gap:+z.1f} ± {100 * noise:.1f}", verdict]


def claims_table(plan: Plan, done: Done) -> str:
    rows = []
    for claim, pairs in plan.claims.items():
        for first, second in pairs:
            published = f"{first.published - second.published:+z.1f}" if first.published and second.published else ""
            ours = _verdict(done.get(first.recipe.name), done.get(second.recipe.name))
            rows.append([claim, BENCHMARKS[first.dataset].title, published, *ours])
    return markdown(["Claim", "Benchmark", "Paper's gap", "Our gap", "Verdict"], rows, text_columns=2)


def breakdown_table(field: str, done: Done) -> str:
    rows = []
    for name, finished in done.items():
        cells = {
            size: f"{100 * fmean(group):.1f} ({len(group):,})" for size, group in finished.breakdown(field).items()
        }
        rows.append([f"`{name}`", *(cells.get(size, "") for size in BREAKDOWNS[field])])
    return markdown(["Recipe", *(group_name(field, size) for size in BREAKDOWNS[field])], rows)


def fill(page: str, plan: Plan, done: Done) -> str:
    """Puts each table between the page's lines `<!-- table NAME -->` and `<!-- end -->`."""
    tables = {name: accuracy_table(experiments, done) for name, experiments in plan.tables.items()}
    tables |= {"claims": claims_table(plan, done), **{field: breakdown_table(field, done) for field in BREAKDOWNS}}
    for name, table in tables.items():
        place = re.search(rf"<!-- table {re.escape(name)} -->\n((?:\|.*\n|\n)*)<!-- end -->", page)
        if place is None:
            raise MwpError(f"the page has no place for a table: add the lines <!-- table {name} --> and <!-- end -->")
        page = f"{page[: place.start(1)]}{table}\n{page[place.end(1) :]}"
    return page
