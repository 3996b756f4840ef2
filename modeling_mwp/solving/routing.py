"""Several checkpoints behind one solver."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ..reading import read_parts
from ..reading.problem import Problem
from .features import without_model
from .solution import Solution
from .solver import BaseSolver, Question, Solver


@dataclass(frozen=True)
class SolverByLanguage(BaseSolver):
    """Gives each question to the model for its language, which is loaded only then. They must all read with units."""

    load: Callable[[str], Solver]  # given a language

    @property
    def languages(self) -> Sequence[str]:
        return ("en", "zh")

    def read(self, text: str) -> list[Question]:
        return [(text, part) for part in read_parts(text, units=True)]

    def answer(self, questions: Sequence[Question], *options: Any) -> list[Solution]:
        solutions, waiting = {}, defaultdict(list)
        for index, (text, part) in enumerate(questions):
            if isinstance(settled := without_model(text, part), Problem):
                waiting[settled.language].append(index)
            else:
                solutions[index] = settled
        for language, places in waiting.items():
            answers = self.load(language).answer([questions[index] for index in places], *options)
            solutions.update(zip(places, answers, strict=True))
        return [solutions[index] for index in range(len(questions))]
