"""Result files: a run's facts and its outcome on each test problem, with no problem text."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from ..data.output import atomic_output
from .scoring import Outcome

RUN_FIELDS = (
    *("recipe", "track", "seed", "commit", "hardware", "settings"),
    *("parameters", "epochs", "train_minutes", "validation_accuracy"),
)


def result_path(folder: Path, dataset: str, recipe: str, seed: int) -> Path:
    return folder / dataset / f"{recipe}-seed{seed}.json"


def write_result(
    folder: Path,
    dataset: str,
    training: Mapping[str, Any],
    outcomes: Sequence[Outcome],
    runs: Sequence[Mapping[str, Any]] = (),
) -> Path:
    """Writes one field a line. `runs` describes each of the models whose outcomes these are."""
    result = {"dataset": dataset, **{name: training[name] for name in RUN_FIELDS}}
    result["gold_equation_accuracy"] = fmean(outcome.matches_gold_value for outcome in outcomes)
    result["runs"] = runs
    result["predictions"] = [outcome.prediction for outcome in outcomes]
    for name in ("correct", "confidence", "gold_steps", "unused_quantities"):
        result[name] = [getattr(outcome, name) for outcome in outcomes]
    path = result_path(folder, dataset, training["recipe"], training["seed"])
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_output(path) as stream:
        stream.write("{\n" + ",\n".join(f' "{name}": {json.dumps(value)}' for name, value in result.items()) + "\n}\n")
    return path
