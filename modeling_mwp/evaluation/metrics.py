"""Value accuracy and the measures of calibration."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from ..data.keys import TOLERANCE
from ..errors import ProblemError
from ..forms import REASONS
from ..solving.solution import Solution
from ..tutoring.keys import OtherKey, read_any_key

BINS = 10


def is_correct(prediction: float | None, reference: float | None) -> bool:
    """Within 1e-4 of the published answer, absolutely or relatively. No answer is a wrong one."""
    if prediction is None or reference is None:
        return False
    return abs(prediction - reference) <= TOLERANCE * max(1.0, abs(reference))


def is_right(solution: Solution, row: Mapping[str, Any]) -> bool:
    """Against a row's `display` if it has one, and else its `answer`. A text with no answer is to be refused."""
    if (display := row.get("display")) is None:
        return is_correct(solution.answer, row["answer"])
    if display in REASONS:
        return solution.error is not None
    try:
        return solution.display == display or read_any_key(display, problem=solution.problem).accepts(solution)
    except ProblemError:
        return OtherKey(display).accepts(solution)


def reliability(confidences: Sequence[float], correct: Sequence[bool]) -> list[dict[str, float]]:
    """The size, mean confidence and accuracy of each of ten equal bins that is not empty."""
    bins: list[list[tuple[float, bool]]] = [[] for _ in range(BINS)]
    for confidence, right in zip(confidences, correct, strict=True):
        bins[min(int(confidence * BINS), BINS - 1)].append((confidence, right))
    return [
        {
            "problems": len(one),
            "confidence": fmean(sure for sure, _ in one),
            "accuracy": fmean(right for _, right in one),
        }
        for one in bins
        if one
    ]


def calibration_error(confidences: Sequence[float], correct: Sequence[bool]) -> float:
    """Expected calibration error: the gap between confidence and accuracy in those bins, weighted by size."""
    gaps = (one["problems"] * abs(one["confidence"] - one["accuracy"]) for one in reliability(confidences, correct))
    return sum(gaps) / len(confidences)


def coverage_curve(confidences: Sequence[float], correct: Sequence[bool]) -> list[dict[str, float | None]]:
    """For each minimum confidence, the share of problems answered and the accuracy on those."""
    curve = []
    for minimum in (0.0, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95):
        kept = [right for confidence, right in zip(confidences, correct, strict=True) if confidence >= minimum]
        accuracy = fmean(kept) if kept else None
        curve.append({"min_confidence": minimum, "coverage": len(kept) / len(correct), "accuracy": accuracy})
    return curve
