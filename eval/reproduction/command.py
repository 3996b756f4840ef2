"""The commands behind `eval/reproduce.py` and `eval/tables.py`. Each is given the root of a checkout."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from modeling_mwp.cli.common import reporting
from modeling_mwp.errors import MwpError

if TYPE_CHECKING:
    from .plan import Plan

HELP = {"help_option_names": ["-h", "--help"]}


def _plan(root: Path) -> "Plan":
    from .plan import load_plan

    return load_plan(root / "eval/reproduction.toml", root / "train/recipes")


@click.command(context_settings=HELP)
@click.argument("names", metavar="TABLE|RECIPE...", nargs=-1, required=True)
@click.option("--data-dir", type=click.Path(path_type=Path), help="The benchmarks' folder. Default: download them.")
@click.option("--output-dir", type=click.Path(path_type=Path), default="runs", show_default=True)
@click.option("--results-dir", type=click.Path(path_type=Path), help="Default: results in --output-dir.")
@click.option("--seed", "seeds", type=int, multiple=True, help="Only this one of the plan's seeds.")
@click.pass_obj
def reproduce(
    root: Path,
    names: tuple[str, ...],
    data_dir: Path | None,
    output_dir: Path,
    results_dir: Path | None,
    seeds: tuple[int, ...],
) -> None:
    """Train and score the runs of eval/reproduction.toml, and compare each with the project's result.

    Those that you have finished are skipped, and broken ones resumed.
    """
    with reporting():
        if os.environ.get("WORLD_SIZE", "1") != "1":
            raise MwpError("a run takes one process here: start this command once for each core or GPU instead")
        plan = _plan(root)
        chosen = [(one, seed) for name in names for one in plan.select(name) for seed in one.seeds]
        if unplanned := set(seeds) - {seed for _, seed in chosen}:
            raise MwpError(f"the plan has no seed {min(unplanned)} for {', '.join(names)}")
        if len({one.recipe.precision for one, _ in chosen}) > 1:  # accelerate fixes it for the whole process
            raise MwpError("these recipes differ in precision: run them with one command for each precision")

        from .results import comparison
        from .running import Runner

        runner = Runner(root / "train/corpus", data_dir, output_dir, results_dir or output_dir / "results")
        for experiment, seed in sorted(chosen, key=lambda pair: pair[1]):  # so that a table fills evenly
            if not seeds or seed in seeds:
                runner.run(experiment, seed)
                if line := comparison(runner.results_dir, root / "eval/results", experiment, seed):
                    click.echo(line)


@click.command(context_settings=HELP)
@click.option("--check", is_flag=True, help="Write nothing, and exit with status 1 if the page or the plot is stale.")
@click.pass_obj
def tables(root: Path, check: bool) -> None:
    """Rewrite the tables and the plot of docs/reproduction.md from the result files."""
    with reporting():
        from modeling_mwp.data.output import atomic_output

        from .plot import draw, is_current
        from .results import Finished
        from .tables import fill

        plan, page, plot = _plan(root), root / "docs/reproduction.md", root / "docs/reproduction.png"
        found = {name: Finished.read(root / "eval/results", one) for name, one in plan.experiments.items()}
        done = {name: finished for name, finished in found.items() if finished}
        old = page.read_text(encoding="utf-8")
        new = fill(old, plan, done)
        stale = [path for path, current in ((page, old == new), (plot, is_current(plot, done))) if not current]
        if check and stale:
            click.echo(f"stale: {', '.join(path.name for path in stale)}; run python eval/tables.py", err=True)
            raise SystemExit(1)
        if page in stale:
            with atomic_output(page) as stream:
                stream.write(new)
        if plot in stale:
            draw(plot, done)
        click.echo(f"{len(done)} of {len(found)} recipes have results; the page and the plot are current", err=True)
