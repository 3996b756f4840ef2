"""A small, exact solver of math word problems. Importing it registers the model with transformers' Auto classes."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from . import telemetry  # noqa: F401  # before the program can start ONNX Runtime

if TYPE_CHECKING:
    from .api import solve
    from .configuration import MwpConfig
    from .errors import MwpError
    from .modeling import MwpModel
    from .processing import MwpProcessor
    from .solution import Solution

__all__ = ["MwpConfig", "MwpError", "MwpModel", "MwpProcessor", "Solution", "solve"]

_MODULES = {
    "MwpConfig": "configuration",
    "MwpError": "errors",
    "MwpModel": "modeling",
    "MwpProcessor": "processing",
    "Solution": "solution",
    "solve": "api",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)


if "mwp_command" not in sys.modules:  # the command imports transformers only when it needs it
    import_module(".registration", __name__).register()
