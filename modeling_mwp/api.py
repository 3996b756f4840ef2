"""`solve`, the short way in."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, overload

from .errors import MwpError
from .loading import load_solver
from .solving.solution import Solution


@overload
def solve(problems: str, model: str | Path | None = ..., **options: Any) -> Solution: ...  # type: ignore[overload-overlap]
@overload
def solve(problems: Iterable[str], model: str | Path | None = ..., **options: Any) -> list[Solution]: ...
def solve(  # type: ignore[misc]
    problems: str | Iterable[str],
    model: str | Path | None = None,
    *,
    revision: str | None = None,
    top_k: int = 1,
    min_confidence: float = 0.0,
    reference: bool = False,
) -> Solution | list[Solution]:
    """Solves one problem, or each of several. One that cannot be solved has `answer` None and says why in `error`.

    Args:
        model: "small" for the fast bundled model, a checkpoint folder or a Hub id. By default the most accurate
            bundled model for each text's language, which needs no download.
        revision: A branch, tag or commit of a Hub model.
        top_k: How many different answers to give at most; the runners-up are in `alternatives`.
        min_confidence: Abstain where the confidence is lower.
        reference: Use the plain float32 path in place of the fast one.
    """
    if isinstance(problems, bytes | Mapping) or not isinstance(problems, Iterable):
        raise MwpError(f"problems is of type {type(problems).__name__}; expected a string or a list of strings")
    if not isinstance(model, str | Path | None):
        raise MwpError(f"model is of type {type(model).__name__}; expected a checkpoint folder or a Hub id")
    solver = load_solver(model, revision, reference)
    if isinstance(problems, str):
        return solver.solve([problems], top_k, min_confidence)[0]
    return solver.solve(list(problems), top_k, min_confidence)
