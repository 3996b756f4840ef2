"""A small, exact solver of math word problems. After its import, transformers' Auto classes know the model."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from . import telemetry  # noqa: F401  # before the program can start ONNX Runtime
from .errors import MwpError, needing_extras
from .registration import register_with_transformers

if TYPE_CHECKING:
    from .api import check, practice, solve
    from .configuration import MwpConfig
    from .evaluation.classes import check_file
    from .modeling import MwpModel
    from .processing import MwpProcessor
    from .solving.locating import BUNDLED_MODELS
    from .solving.solution import Solution
    from .tutoring.verdict import Verdict

__all__ = [
    "BUNDLED_MODELS",
    "MwpConfig",
    "MwpError",
    "MwpModel",
    "MwpProcessor",
    "Solution",
    "Verdict",
    "check",
    "check_file",
    "practice",
    "solve",
]

_MODULES = {
    "BUNDLED_MODELS": "solving.locating",
    "MwpConfig": "configuration",
    "MwpModel": "modeling",
    "MwpProcessor": "processing",
    "Solution": "solving.solution",
    "check_file": "evaluation.classes",
    "Verdict": "tutoring.verdict",
    **dict.fromkeys(("check", "practice", "solve"), "api"),
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    with needing_extras(name):
        return getattr(import_module(f".{_MODULES[name]}", __name__), name)


register_with_transformers()
