"""Training an experiment's runs and scoring them. Several processes can share the work: each run has a lock."""

import gc
import logging
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import torch
from filelock import Timeout

from modeling_mwp.checkpoints import load_pretrained
from modeling_mwp.data.sources import Sources
from modeling_mwp.evaluation.results import write_result
from modeling_mwp.evaluation.scoring import Outcome, score
from modeling_mwp.solving.locating import TRAINING_NAME, read_json
from modeling_mwp.solving.solver import Solver
from modeling_mwp.training.recipe import Recipe
from modeling_mwp.training.snapshot import SNAPSHOT_NAME, run_lock
from modeling_mwp.training.trainer import Run

from .plan import Experiment
from .results import check_settings, read_result

logger = logging.getLogger("modeling_mwp.reproduction")  # so that the command shows it


def _solver(folder: Path) -> Solver:
    """The float32 reference path, on the GPU if there is one: a model of the paper's size is slow on a CPU."""
    model, processor = load_pretrained(folder)
    return (model.cuda() if torch.cuda.is_available() else model).solver(processor)


@dataclass(frozen=True)
class Runner:
    corpus_dir: Path
    data_dir: Path | None
    output_dir: Path
    results_dir: Path

    def run(self, experiment: Experiment, seed: int) -> None:
        """Whoever finds every fold finished scores them, so no test problem is seen before all are frozen."""
        name = f"{experiment.recipe.name}-seed{seed}"
        if read_result(self.results_dir, experiment, seed):
            logger.info("%s: already finished", name)
            return
        recipes = experiment.recipes(seed)
        elsewhere = [recipe for recipe in recipes if not self._train(recipe)]
        if not all(self._train(recipe) for recipe in elsewhere):
            logger.info("%s: another process is at work on it, and will write the result", name)
            return
        logger.info("wrote %s", self._write(experiment.dataset, recipes))

    def _folder(self, recipe: Recipe) -> Path:
        return (
            self.output_dir / f"{recipe.name}-seed{recipe.seed}" / ("" if recipe.fold is None else f"fold{recipe.fold}")
        )

    def _sources(self, recipe: Recipe) -> Sources:
        return Sources(self.corpus_dir, self.data_dir, recipe.fold, recipe.held_out)

    def _is_finished(self, recipe: Recipe) -> bool:
        path = self._folder(recipe) / TRAINING_NAME
        if not path.exists():
            return False
        record = read_json(path)
        check_settings(path, record, recipe)
        return record["epochs"] == recipe.epochs or record["history"][-1]["update"] == recipe.max_updates

    def _train(self, recipe: Recipe) -> bool:
        """False if another process has this run."""
        folder = self._folder(recipe)
        folder.mkdir(parents=True, exist_ok=True)
        try:
            with run_lock(folder):
                if not self._is_finished(recipe):
                    Run(recipe, self._sources(recipe), folder, resume=True, trackers=[]).train()
                    gc.collect()  # mixed precision leaves the model in a reference cycle
                (folder / SNAPSHOT_NAME).unlink(missing_ok=True)
        except Timeout:
            return False
        return True

    def _write(self, dataset: str, recipes: list[Recipe]) -> Path:
        outcomes: list[Outcome] = []
        records, runs = [read_json(self._folder(recipe) / TRAINING_NAME) for recipe in recipes], []
        for recipe, record in zip(recipes, records, strict=True):
            rows = self._sources(recipe).load(f"{dataset}:test")
            outcomes += score(_solver(self._folder(recipe)), rows)
            curve = [[entry["epoch"], round(entry["accuracy"], 4)] for entry in record["history"]]
            facts = {key: record[key] for key in ("commit", "hardware", "train_minutes")}
            runs.append({"fold": recipe.fold, "problems": len(rows), **facts, "validation_curve": curve})
        whole = {
            **records[0],
            "settings": {**records[0]["settings"], "fold": None},
            "train_minutes": round(sum(record["train_minutes"] for record in records), 1),
            "validation_accuracy": fmean(record["validation_accuracy"] for record in records),
        }
        return write_result(self.results_dir, dataset, whole, outcomes, runs)
