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
from modeling_mwp.loading import load_checkpoint
from modeling_mwp.settings import Settings
from modeling_mwp.solving.locating import BUNDLED_MODELS, locate
from modeling_mwp.training.recipe import load_recipe
from timing.commands import peak_megabytes, time_start_up
from timing.solving import time_lists, time_paper_size, time_pipeline, time_solver
from timing.training import time_training

TRAIN = Path(__file__).parent.parent / "train"


def solving(name: str, sources: Sources, count: int, models: dict[str, Path], brief: bool) -> dict[str, Any]:
    """All on the same seeded sample of a test split. Answers are not looked at."""
    solver = load_checkpoint(next(iter(models.values())))
    rows = random.Random(0).sample(sources.load(f"{name}:test"), count)
    read = zip(rows, solver.solve([row["problem"] for row in rows]), strict=True)
    rows = [row for row, solution in read if solution.quantities and row["equation"]]
    texts = [row["problem"] for row in rows]
    steps = [max(1, len(operations(parse_equation(row["equation"])))) for row in rows]
    paper = None if brief else Settings.from_values(load_recipe(f"{name}-paper", TRAIN / "recipes").model)
    return {
        "problems": len(texts),
        **{label: time_solver(load_checkpoint(folder), texts) for label, folder in models.items()},
        "pipeline": {label: time_pipeline(folder, texts) for label, folder in models.items()},
        "reference": {label: time_solver(load_checkpoint(one, reference=True), texts) for label, one in models.items()},
        **time_paper_size(solver.featurizer, texts, steps, paper),
    }


@click.command(help=__doc__)
@click.option("--data-dir", type=click.Path(path_type=Path), help="The benchmarks' folder. Default: download them.")
@click.option("--model", help="A checkpoint that knows English. Default: each bundled one that does.")
@click.option("--problems", type=click.IntRange(20, 1000), default=64, help="How many to time from each benchmark.")
@click.option("--threads", type=click.IntRange(1), default=torch.get_num_threads(), show_default=True)
@click.option("--brief", is_flag=True, help="Leave out the paper-size decoders and training.")
def main(data_dir: Path | None, model: str | None, problems: int, threads: int, brief: bool) -> None:
    torch.set_num_threads(threads)
    sources = Sources(TRAIN / "corpus", data_dir)
    figures: dict[str, Any] = {"commit": commit(), "hardware": hardware(), "threads": threads}
    with reporting(), tempfile.TemporaryDirectory() as scratch:
        names = [model] if model else [name for name in BUNDLED_MODELS if "en" in load_checkpoint(name).languages]
        models = {name: locate(name) for name in names}
        for name in ("svamp", "mathqa"):
            figures[name] = solving(name, sources, problems, models, brief)
        figures["lists"] = {label: time_lists(load_checkpoint(path)) for label, path in models.items()}
        texts = [row["problem"] for row in sources.load("svamp:test")]
        figures["start_up"] = time_start_up(
            models, "A shelf holds 18 jars. 7 are added and 4 break. How many are left?"
        )
        figures["peak_mb"] = {label: peak_megabytes(path, texts, 600, Path(scratch)) for label, path in models.items()}
        figures["training"] = {
            recipe: time_training(load_recipe(recipe, TRAIN / "recipes"), sources.load(source), language)
            for recipe, source, language in (("english", "mawps", "en"), ("math23k-small", "math23k", "zh"))
            if not brief
        }
    click.echo(json.dumps(figures, indent=1))


if __name__ == "__main__":
    main()
