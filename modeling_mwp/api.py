"""`solve`, `check` and `practice`, the short ways in."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, overload

from .errors import MwpError
from .loading import load_solver
from .solving.solution import Solution
from .tutoring.verdict import Verdict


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
    solver = load_solver(model, revision, reference)
    if isinstance(problems, str):
        return solver.solve([problems], top_k, min_confidence)[0]
    return solver.solve(list(problems), top_k, min_confidence)


def _check_problem(problem: object) -> None:
    if not isinstance(problem, str):
        raise MwpError(f"the problem is of type {type(problem).__name__}; expected a string")


def check(problem: str, response: str, key: object = None, model: str | Path | None = None, **options: Any) -> Verdict:
    """Marks what a pupil typed: an answer, with or without working.

    Args:
        key: The right answer, or a list with one for each question. Without it the solver's own is used, and where that
            is in doubt the verdict is "cannot tell".
        options: `revision` and `reference`, as for `solve`.
    """
    from .tutoring.marking import TOP_K, mark  # only now, so that `solve` starts sooner

    _check_problem(problem)
    return mark(load_solver(model, **options).solve([problem], TOP_K)[0], response, key)


def practice(
    problem: str, count: int = 10, seed: int = 0, model: str | Path | None = None, **options: Any
) -> list[Solution]:
    """The same problem with other numbers and names, each solved. Raises `MwpError` if its solution is doubtful.

    Args:
        options: `revision` and `reference`, as for `solve`.
    """
    from .tutoring.practice import make_practice

    _check_problem(problem)
    return make_practice(load_solver(model, **options), problem, count, seed)
