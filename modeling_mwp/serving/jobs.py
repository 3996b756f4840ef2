"""What any server does for its requests. It travels with a checkpoint, for the endpoint handler."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from ..errors import MwpError
from ..solving.answers import check_min_confidence
from ..solving.search import check_top_k
from ..solving.solver import BaseSolver
from ..tutoring.marking import mark, solve_for_marking
from ..tutoring.practice import make_practice
from ..tutoring.verdict import Verdict

OPTIONS = {"solve": ("top_k", "min_confidence", "column", "explain"), "check": (), "practice": ("count", "seed")}
PRACTICE_COST = 3  # of a practice problem, in solves

Record = dict[str, Any]


@dataclass(frozen=True)
class Job:
    """An item is a problem or, to `check`, a row with `problem`, `response` and perhaps `key`."""

    task: str
    items: Sequence[Any]
    options: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not isinstance(self.task, str) or self.task not in OPTIONS:
            raise MwpError(f"the task is {self.task!r}; expected one of {', '.join(OPTIONS)}")
        if unknown := sorted(self.options.keys() - {*OPTIONS[self.task]}):
            raise MwpError(
                f"{self.task} has no parameter {unknown[0]!r}; it takes: {', '.join(OPTIONS[self.task]) or 'none'}"
            )
        check_top_k(self.options.get("top_k", 1))
        check_min_confidence(self.options.get("min_confidence", 0))

    @property
    def cost(self) -> int:
        """Roughly, in solves."""
        return len(self.items) * (PRACTICE_COST * self.options.get("count", 10) if self.task == "practice" else 1)


def _checked(solver: BaseSolver, rows: Sequence[Any]) -> list[Record]:
    rows = [row if isinstance(row, Mapping) else {} for row in rows]
    solutions = solve_for_marking(solver, (row["problem"] for row in rows if isinstance(row.get("problem"), str)))

    def verdict(row: Mapping[str, Any]) -> Verdict:
        if not isinstance(row.get("problem"), str):
            return Verdict(None, "", error='an item to check needs a "problem" and a "response"')
        try:
            return mark(solutions[row["problem"]], row.get("response"), row.get("key"))
        except MwpError as error:
            return Verdict(None, "", problem=row["problem"], response=str(row.get("response")), error=str(error))

    return [verdict(row).to_dict() for row in rows]


def _practised(solver: BaseSolver, problem: Any, count: int = 10, seed: int = 0) -> Record:
    try:
        made = make_practice(solver, problem, count, seed)
    except MwpError as error:
        return {"problem": problem, "practice": [], "error": str(error)}
    return {"problem": problem, "practice": [solution.to_dict() for solution in made], "error": None}


def run(solver: BaseSolver, jobs: Sequence[Job]) -> list[list[Record]]:
    """A record for each item of each job. Jobs that ask alike are done as one batch, and a bad item fails alone."""
    alike: dict[str, list[int]] = defaultdict(list)
    for index, job in enumerate(jobs):
        alike[repr((job.task, sorted(job.options.items())))].append(index)
    done: dict[int, list[Record]] = {}
    for indices in alike.values():
        first, items = jobs[indices[0]], [item for index in indices for item in jobs[index].items]
        if first.task == "solve":
            records = iter(solver.records(items, **first.options))
        elif first.task == "check":
            records = iter(_checked(solver, items))
        else:
            records = (_practised(solver, item, **first.options) for item in items)
        done |= {index: list(islice(records, len(jobs[index].items))) for index in indices}
    return [done[index] for index in range(len(jobs))]
