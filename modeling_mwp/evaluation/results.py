"""Result files: a run's facts and its outcome on each test problem, with no problem text."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..data.output import atomic_output
from .scoring import Outcome

RUN_FIELDS = (
    *("recipe", "track", "seed", "commit", "hardware", "settings"),
    *("parameters", "epochs", "train_minutes", "validation_accuracy"),
)


def write_result(folder: Path, dataset: str, training: Mapping[str, Any], outcomes: Sequence[Outcome]) -> Path:
    """Writes `folder/DATASET/RECIPE-seedN.json`, one field a line."""
    result = {"dataset": dataset, **{name: training[name] for name in RUN_FIELDS}}
    result["predictions"] = [outcome.prediction for outcome in outcomes]
    for name in ("correct", "confidence", "gold_steps", "unused_quantities"):
        result[name] = [getattr(outcome, name) for outcome in outcomes]
    path = folder / dataset / f"{training['recipe']}-seed{training['seed']}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_output(path) as stream:
        stream.write("{\n" + ",\n".join(f' "{name}": {json.dumps(value)}' for name, value in result.items()) + "\n}\n")
    return path
