"""Try each decoder option alone, at equal budget, on validation data: python eval/trials.py [--data-dir DIR]

Finished runs are skipped and broken ones resumed. Two of these with different seeds can share two cores.
"""

import json
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import click

from modeling_mwp.checkpoints import write_json
from modeling_mwp.cli.common import reporting
from modeling_mwp.data.sources import Sources
from modeling_mwp.evaluation.scoring import score
from modeling_mwp.loading import load_checkpoint
from modeling_mwp.solving.locating import TRAINING_NAME, read_json
from modeling_mwp.training.recipe import load_recipe
from modeling_mwp.training.trainer import Run

TRAIN = Path(__file__).parent.parent / "train"
RESULTS = Path(__file__).parent / "results" / "trials"
TRIALS = {
    "baseline": [],
    "order_free": ["model.order_free=true"],
    "flattened": ["model.constructor=flattened"],
    "value_features": ["model.value_features=true"],
}
BEAM_SIZE = 4  # needs no training of its own: it decodes the baseline's weights


def run_trials(seed: int, data_dir: Path | None, output_dir: Path) -> None:
    sources = Sources(TRAIN / "corpus", data_dir, held_out=load_recipe("trial", TRAIN / "recipes").held_out)
    for name, overrides in TRIALS.items():
        if (RESULTS / f"{name}-seed{seed}.json").exists():
            continue
        recipe = load_recipe("trial", TRAIN / "recipes", [*overrides, f"seed={seed}"])
        folder = output_dir / f"{name}-seed{seed}"
        Run(recipe, sources, folder, resume=True, trackers=[]).train()
        record = read_json(folder / TRAINING_NAME)
        facts = {key: record[key] for key in ("seed", "commit", "hardware", "settings", "train_minutes")}
        if name == "baseline":
            solver = load_checkpoint(folder, reference=True)
            accuracy = {
                source: fmean(outcome.correct for outcome in score(solver, sources.load(source), BEAM_SIZE))
                for source in recipe.validation
            }
            write_json(RESULTS / f"merging_beam-seed{seed}.json", {**facts, "accuracy": accuracy})
        write_json(RESULTS / f"{name}-seed{seed}.json", {**facts, "accuracy": record["history"][-1]["by_source"]})


def table() -> str:
    """Value accuracy in percent: the mean, then each seed."""
    cells: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for name in (*TRIALS, "merging_beam"):
        for path in sorted(RESULTS.glob(f"{name}-seed*.json")):
            for source, accuracy in json.loads(path.read_text())["accuracy"].items():
                cells[name][source].append(100 * accuracy)
    sources = list(cells["baseline"])
    rows = [["Option", *(f"`{source}`" for source in sources)], ["---", *["--:"] * len(sources)]]
    for name, by_source in cells.items():
        seeds = [by_source[source] for source in sources]
        rows.append([name, *(f"{fmean(each):.1f} ({', '.join(f'{one:.1f}' for one in each)})" for each in seeds)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


@click.command(help=__doc__)
@click.option("--data-dir", type=click.Path(path_type=Path), help="The benchmarks' folder. Default: download them.")
@click.option("--output-dir", type=click.Path(path_type=Path), default="runs/trials", show_default=True)
@click.option("--seed", "seeds", type=int, multiple=True, default=(0, 1), show_default=True)
def main(data_dir: Path | None, output_dir: Path, seeds: tuple[int, ...]) -> None:
    with reporting():
        for seed in seeds:
            run_trials(seed, data_dir, output_dir)
    click.echo(table())


if __name__ == "__main__":
    main()
