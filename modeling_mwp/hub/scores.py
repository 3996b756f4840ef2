"""A checkpoint's test results, from the result files that are its own."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..data.benchmarks.registry import BENCHMARKS, trained_on
from ..errors import MwpError
from ..evaluation.results import result_path
from ..solving.locating import read_json
from ..solving.solution import DOUBTFUL_BELOW
from .training_data import Training, stages

IDENTITY = ("recipe", "seed", "commit", "validation_accuracy")
COLUMNS = ("correct", "confidence", "gold_steps", "unused_quantities")
LEAST_GROUP = 20  # fewer problems than this show nothing about a kind of failure

GROUPS: Mapping[str, tuple[str, Callable[[int], bool]]] = {
    "1 step": ("gold_steps", lambda steps: steps == 1),
    "2 steps": ("gold_steps", lambda steps: steps == 2),
    "3 or 4 steps": ("gold_steps", lambda steps: 3 <= steps <= 4),
    "5 or more steps": ("gold_steps", lambda steps: steps >= 5),
    "no unused number": ("unused_quantities", lambda unused: unused == 0),
    "an unused number": ("unused_quantities", lambda unused: unused > 0),
}


@dataclass(frozen=True)
class Share:
    right: int
    problems: int

    @classmethod
    def of(cls, correct: Iterable[bool]) -> "Share":
        outcomes = list(correct)
        return cls(sum(outcomes), len(outcomes))

    @property
    def accuracy(self) -> float:
        return self.right / self.problems

    def __str__(self) -> str:
        return f"{self.accuracy:.1%} of {self.problems:,}" if self.problems else "-"


@dataclass(frozen=True)
class Score:
    dataset: str
    title: str
    overall: Share
    confident: Share  # the answers that are not marked doubtful
    groups: Mapping[str, Share]

    @property
    def weakest(self) -> str | None:
        """The group that the model does worst on, if any is large enough to tell and below the overall accuracy."""
        large = {name: share.accuracy for name, share in self.groups.items() if share.problems >= LEAST_GROUP}
        return min((name for name in large if large[name] < self.overall.accuracy), key=large.__getitem__, default=None)


def _score(dataset: str, result: Mapping[str, Sequence[Any]]) -> Score:
    def share(column: str, belongs: Callable[[Any], bool]) -> Share:
        pairs = zip(result[column], result["correct"], strict=True)
        return Share.of(right for value, right in pairs if value is not None and belongs(value))

    return Score(
        dataset,
        BENCHMARKS[dataset].title,
        overall=Share.of(result["correct"]),
        confident=share("confidence", lambda confidence: confidence >= DOUBTFUL_BELOW),
        groups={name: share(*rule) for name, rule in GROUPS.items()},
    )


def find_scores(folder: Path, training: Training) -> list[Score]:
    """A later run can have the same recipe and seed, so a file counts only if it agrees on all of `IDENTITY`."""
    scores = []
    for dataset in BENCHMARKS:
        path = result_path(folder, dataset, training["recipe"], training["seed"])
        if not path.is_file() or any(trained_on(run["settings"], dataset) for run in stages(training)):
            continue
        result = read_json(path)
        if any(result.get(name) != training[name] for name in IDENTITY):
            continue
        lengths = {len(result[name]) if isinstance(result.get(name), list) else 0 for name in COLUMNS}
        if len(lengths) > 1 or 0 in lengths:
            raise MwpError(f"{path} is damaged: it needs lists of one length under {', '.join(COLUMNS)}")
        scores.append(_score(dataset, result))
    return scores
