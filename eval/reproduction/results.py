"""An experiment's result files, and what follows from them."""

import math
from collections import defaultdict
from dataclasses import asdict, dataclass, replace
from itertools import accumulate, pairwise
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from modeling_mwp.errors import MwpError
from modeling_mwp.evaluation.comparing import compare
from modeling_mwp.evaluation.results import result_path
from modeling_mwp.solving.locating import read_json
from modeling_mwp.training.recipe import Recipe

from .plan import Experiment

Result = dict[str, Any]
BREAKDOWNS = {"gold_steps": range(1, 6), "unused_quantities": range(4)}  # the last group takes all that are larger


def check_settings(path: Path, record: Result, recipe: Recipe) -> None:
    """A setting that is newer than the record had its default there."""
    used = asdict(Recipe(name=recipe.name)) | record["settings"] | {"checkpoint_minutes": recipe.checkpoint_minutes}
    if changed := [key for key, value in asdict(recipe).items() if used[key] != value]:
        raise MwpError(
            f"{path} was made with other {', '.join(changed)} than its recipe has: "
            f"delete the result file and the run folder of {recipe.name}-seed{recipe.seed}, and run again"
        )


def read_result(folder: Path, experiment: Experiment, seed: int) -> Result | None:
    """None if that seed has not finished. A result of other settings than the recipe's is an error."""
    path = result_path(folder, experiment.dataset, experiment.recipe.name, seed)
    if not path.exists():
        return None
    result = read_json(path)
    if missing := [name for name in ("settings", "runs", "correct", *BREAKDOWNS) if not result.get(name)]:
        raise MwpError(f"{path} has no {missing[0]}: delete it, and make it with eval/reproduce.py")
    check_settings(path, result, replace(experiment.recipe, seed=seed, fold=None))
    return result


def comparison(yours: Path, ours: Path, experiment: Experiment, seed: int) -> str | None:
    """A line on a run's result beside the project's. None while it has none."""
    if (result := read_result(yours, experiment, seed)) is None:
        return None
    line = f"{experiment.recipe.name}-seed{seed}: {fmean(result['correct']):.1%}"
    if yours.resolve() == ours.resolve() or (published := read_result(ours, experiment, seed)) is None:
        return f"{line}, with no other result to compare"
    gap: Any = compare(result["correct"], published["correct"])
    low, high = (f"{100 * end:+.1f}" for end in gap["interval"])
    return f"{line}; the project's: {gap['value_accuracy']:.1%}; the 95% interval of the gap: {low} to {high} points"


@dataclass(frozen=True)
class Finished:
    """The finished seeds of an experiment; there is at least one."""

    experiment: Experiment
    by_seed: dict[int, Result]

    @classmethod
    def read(cls, folder: Path, experiment: Experiment) -> "Finished | None":
        by_seed = {seed: result for seed in experiment.seeds if (result := read_result(folder, experiment, seed))}
        return cls(experiment, by_seed) if by_seed else None

    @property
    def results(self) -> list[Result]:
        return list(self.by_seed.values())

    def mean(self, field: str) -> float:
        return fmean(result[field] for result in self.results)

    @property
    def by_problem(self) -> list[float]:
        """The share of seeds that solve each test problem."""
        return [fmean(seeds) for seeds in zip(*(result["correct"] for result in self.results), strict=True)]

    @property
    def by_run(self) -> dict[tuple[int, int], float]:
        """Each trained model's accuracy, by seed and fold."""
        return {
            (seed, fold): fmean(result["correct"][start:end])
            for seed, result in self.by_seed.items()
            for fold, (start, end) in enumerate(pairwise([0, *accumulate(run["problems"] for run in result["runs"])]))
        }

    def breakdown(self, field: str) -> dict[int, list[float]]:
        """`by_problem` in the groups of `BREAKDOWNS`, without the problems whose gold equation cannot be read."""
        groups, sizes = defaultdict(list), BREAKDOWNS[field]
        for value, share in zip(self.results[0][field], self.by_problem, strict=True):
            if value is not None:
                groups[min(max(value, sizes[0]), sizes[-1])].append(share)
        return dict(sorted(groups.items()))

    @property
    def curve(self) -> dict[float, float]:
        """Validation accuracy by epoch, the mean of all runs."""
        points = defaultdict(list)
        for run in (run for result in self.results for run in result["runs"]):
            for epoch, accuracy in run["validation_curve"]:
                points[epoch].append(accuracy)
        return {epoch: fmean(accuracies) for epoch, accuracies in sorted(points.items())}


def _student_t(degrees: int) -> float:
    """The two-sided 95% point, to within 0.02."""
    return {1: 12.71, 2: 4.30, 3: 3.18, 4: 2.78}.get(degrees, 1.96 + 2.4 / degrees + 3 / degrees**2)


def difference(first: Finished, second: Finished) -> tuple[float, float | None]:
    """The gap in accuracy, and half the width of its 95% interval: None unless both have the same runs, two or more.

    The interval joins those over test problems and over runs, both paired.
    """
    problems = [a - b for a, b in zip(first.by_problem, second.by_problem, strict=True)]
    ours, theirs = first.by_run, second.by_run
    if len(ours) < 2 or ours.keys() != theirs.keys():
        return fmean(problems), None
    runs = [ours[run] - theirs[run] for run in ours]
    widths = (_student_t(len(gaps) - 1) * stdev(gaps) / math.sqrt(len(gaps)) for gaps in (problems, runs))
    return fmean(problems), math.hypot(*widths)
