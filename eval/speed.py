"""Measure speed and memory in one run: python eval/speed.py [--data-dir DIR]"""

import json
import random
import tempfile
from pathlib import Path
from typing import Any

import click
import torch

from modeling_mwp.algebra.expression import operations
from modeling_mwp.algebra.parsing import parse_equation
from modeling_mwp.cli.common import reporting
from modeling_mwp.data.sources import Sources
from modeling_mwp.evaluation.provenance import commit, hardware
from modeling_mwp.loading import load_solver
from modeling_mwp.settings import Settings
from modeling_mwp.solving.locating import locate
from modeling_mwp.training.recipe import load_recipe
from timing.commands import peak_megabytes, time_start_up
from timing.solving import save_deepened, time_lists, time_paper_size, time_pipeline, time_solver
from timing.training import time_training

TRAIN = Path(__file__).parent.parent / "train"


def solving(name: str, sources: Sources, count: int, models: dict[str, Path]) -> dict[str, Any]:
    """All on the same seeded sample of a test split. Answers are not looked at."""
    solver = load_solver(models["model"])
    rows = random.Random(0).sample(sources.load(f"{name}:test"), count)
    read = zip(rows, solver.solve([row["problem"] for row in rows]), strict=True)
    rows = [row for row, solution in read if solution.quantities and row["equation"]]
    texts = [row["problem"] for row in rows]
    steps = [max(1, len(operations(parse_equation(row["equation"])))) for row in rows]
    paper = Settings.from_values(load_recipe(f"{name}-paper", TRAIN / "recipes").model)
    return {
        "problems": len(texts),
        **{label: time_solver(load_solver(folder), texts) for label, folder in models.items()},
        "pipeline": time_pipeline(models["model"], texts),
        "reference": time_solver(load_solver(models["model"], reference=True), texts),
        **time_paper_size(solver.featurizer, texts, steps, paper),
    }


@click.command(help=__doc__)
@click.option("--data-dir", type=click.Path(path_type=Path), help="The benchmarks' folder. Default: download them.")
@click.option("--model", help="A checkpoint with a BERT-like encoder. Default: the bundled one.")
@click.option("--problems", type=click.IntRange(20, 1000), default=64, help="How many to time from each benchmark.")
@click.option("--threads", type=click.IntRange(1), default=torch.get_num_threads(), show_default=True)
def main(data_dir: Path | None, model: str | None, problems: int, threads: int) -> None:
    torch.set_num_threads(threads)
    sources = Sources(TRAIN / "corpus", data_dir)
    figures: dict[str, Any] = {"commit": commit(), "hardware": hardware(), "threads": threads}
    with reporting(), tempfile.TemporaryDirectory() as scratch:
        models = {"model": locate(model), "12_layers": Path(scratch, "deep")}
        save_deepened(models["model"], models["12_layers"], 12)
        for name in ("svamp", "mathqa"):
            figures[name] = solving(name, sources, problems, models)
        figures["lists"] = {label: time_lists(load_solver(path)) for label, path in models.items()}
        texts = [row["problem"] for row in sources.load("svamp:test")]
        figures["start_up"] = time_start_up(
            models, "A shelf holds 18 jars. 7 are added and 4 break. How many are left?"
        )
        figures["peak_mb"] = {label: peak_megabytes(path, texts, 600, Path(scratch)) for label, path in models.items()}
        figures["training"] = {
            recipe: time_training(load_recipe(recipe, TRAIN / "recipes"), sources.load(source), language)
            for recipe, source, language in (("english", "mawps", "en"), ("math23k-small", "math23k", "zh"))
        }
    click.echo(json.dumps(figures, indent=1))


if __name__ == "__main__":
    main()
