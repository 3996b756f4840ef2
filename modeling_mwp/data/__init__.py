"""Benchmarks, corpora and users' files. The loaders are imported on first use, because `datasets` is slow to import."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ..errors import needing_extras

if TYPE_CHECKING:
    from .benchmarks.loading import BENCHMARKS, load_benchmark, load_with_report
    from .corpus import load_corpus
    from .overlap import Overlap
    from .own import load_problems
    from .report import Report

__all__ = ["BENCHMARKS", "Overlap", "Report", "load_benchmark", "load_corpus", "load_problems", "load_with_report"]

_MODULES = {
    "BENCHMARKS": "benchmarks.loading",
    "Overlap": "overlap",
    "Report": "report",
    "load_benchmark": "benchmarks.loading",
    "load_corpus": "corpus",
    "load_problems": "own",
    "load_with_report": "benchmarks.loading",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    with needing_extras(name):
        return getattr(import_module(f".{_MODULES[name]}", __name__), name)
