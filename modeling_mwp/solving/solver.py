"""Solving texts with a loaded checkpoint."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, starmap
from typing import Any, TypeVar

from ..errors import ProblemError
from ..reading.columns import split_row
from ..reading.problem import Problem, Unreadable
from .answers import check_min_confidence, combine, make_solution, refusal
from .features import Batch, Featurizer
from .search import Found, check_top_k
from .solution import Solution

Item = TypeVar("Item")
Question = tuple[str, Problem | Unreadable]  # a text, and one of its parts


def by_length(
    items: Iterable[Item], length: Callable[[Item], int], rows: int | None, tokens: int | None = None
) -> Iterator[list[Item]]:
    """Batches of similar length, so that little is padding, with at most so many `rows` and padded `tokens`."""
    batch: list[Item] = []
    for item in sorted(items, key=length):
        if batch and (len(batch) == rows or (tokens and (len(batch) + 1) * length(item) > tokens)):
            yield batch
            batch = []
        batch.append(item)
    if batch:
        yield batch


class BaseSolver(ABC):
    @property
    @abstractmethod
    def languages(self) -> Sequence[str]: ...

    @abstractmethod
    def read(self, text: str) -> list[Question]: ...

    @abstractmethod
    def answer(
        self, questions: Sequence[Question], top_k: int, min_confidence: float, beam_size: int | None, /
    ) -> list[Solution]: ...

    def solve(
        self, texts: Sequence[str], top_k: int = 1, min_confidence: float = 0.0, beam_size: int | None = None
    ) -> list[Solution]:
        """One solution for each text, in order."""
        check_top_k(top_k)
        check_min_confidence(min_confidence)
        questions = [self.read(text) for text in texts]
        in_order = iter(self.answer(list(chain(*questions)), top_k, min_confidence, beam_size))
        return [combine([next(in_order) for _ in parts]) for parts in questions]

    def records(
        self, items: Sequence[Any], column: str | None = None, explain: bool = False, **options: Any
    ) -> list[dict[str, Any]]:
        """A record for each text or row, in order. A row's other fields come back under `input`."""
        split = [_split(item, column) for item in items]
        solved = iter(self.solve([text for text, _ in split if not isinstance(text, ProblemError)], **options))
        return [
            replace(refusal("", text) if isinstance(text, ProblemError) else next(solved), input=others).to_dict(
                explain
            )
            for text, others in split
        ]


@dataclass(frozen=True)
class Solver(BaseSolver):
    """One checkpoint."""

    featurizer: Featurizer
    generate: Callable[[Sequence[Batch], int, int | None], list[Found]]  # given `top_k` and the size of the beam too
    batch_tokens: int | None = 1024
    batch_rows: int | None = None

    @property
    def languages(self) -> Sequence[str]:
        return self.featurizer.languages

    def read(self, text: str) -> list[Question]:
        return [(text, part) for part in self.featurizer.read_parts(text)]

    def answer(
        self, questions: Sequence[Question], top_k: int, min_confidence: float, beam_size: int | None, /
    ) -> list[Solution]:
        prepared = dict(enumerate(starmap(self.featurizer.prepare_part, questions)))
        # As remote code, model and processor each have a copy of `Solution`, so that is no class to test for.
        solutions = {index: one for index, one in prepared.items() if not isinstance(one, tuple)}
        read = {index: one for index, one in prepared.items() if isinstance(one, tuple)}
        groups = list(by_length(read, lambda key: len(read[key][1].input_ids), self.batch_rows, self.batch_tokens))
        batches = [self.featurizer.collate([read[key][1] for key in keys]) for keys in groups]
        settings = self.featurizer.settings
        found = self.generate(batches, top_k, beam_size)
        for key, derivations in zip(chain(*groups), chain(*found), strict=True):
            solutions[key] = make_solution(read[key][0], derivations, settings, min_confidence, read[key][1].spans)
        return [solutions[index] for index in range(len(prepared))]


def _split(item: Any, column: str | None) -> tuple[Any, dict[str, Any]]:
    """An input's text and, if it is a row, its other fields."""
    try:
        return split_row(item, column) if isinstance(item, Mapping) else (item, {})
    except ProblemError as error:
        return ProblemError(f"{error}: name the field that holds the problem with column="), dict(item)
