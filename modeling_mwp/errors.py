"""The errors that a user can cause, and so can mend. Each message names the cause."""

from collections.abc import Iterator
from contextlib import contextmanager

EXTRAS = dict.fromkeys(("torch", "transformers", "onnx", "jinja2"), "torch") | {"gradio": "demo", "matplotlib": "plot"}
EXTRAS |= dict.fromkeys(("accelerate", "datasets", "evaluate", "filelock", "psutil"), "train")
EXTRAS |= dict.fromkeys(("fastapi", "uvicorn"), "serve")


class MwpError(ValueError):
    """A file, model, recipe or argument is wrong."""


class ProblemError(MwpError):
    """One problem or equation cannot be used; others in its batch are not affected."""


class MissingExtra(MwpError, ImportError):
    """The light install lacks a library."""


@contextmanager
def needing_extras(what: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        if (extra := EXTRAS.get((error.name or "").partition(".")[0])) is None:
            raise
        advice = f'install the extra [{extra}], as by `pip install ".[{extra}]"` in a clone of mwp-deepsets'
        raise MissingExtra(f"{what} needs {error.name}: {advice}") from None
