"""Clocks."""

import time
from collections.abc import Callable, Iterable, Sequence
from statistics import median, quantiles
from typing import Any, TypeVar

Item = TypeVar("Item")


def milliseconds(function: Callable[[Item], Any], items: Sequence[Item]) -> list[float]:
    """The wall time for each item, after one call to warm up."""
    function(items[0])
    times = []
    for item in items:
        started = time.perf_counter()
        function(item)
        times.append(1000 * (time.perf_counter() - started))
    return times


def latency(times: Sequence[float]) -> dict[str, float]:
    return {"median_ms": round(median(times), 1), "p95_ms": round(quantiles(times, n=20, method="inclusive")[-1], 1)}


def per_second(function: Callable[[Item], Any], batches: Sequence[Item], problems: int) -> float:
    return round(1000 * problems / sum(milliseconds(function, batches)), 1)


def median_by(keys: Iterable[int], times: Sequence[float]) -> dict[int, float]:
    pairs = list(zip(keys, times, strict=True))
    return {key: round(median(ms for own, ms in pairs if own == key), 1) for key in sorted({key for key, _ in pairs})}
