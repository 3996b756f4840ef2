"""Solving texts with a loaded checkpoint."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from .decoding import check_top_k
from .fast.loading import load_fast
from .fast.model import BATCH_TOKENS, Found
from .features import Batch, Features, Featurizer
from .locating import locate
from .solution import Solution
from .working import check_min_confidence, combine, make_solution

if TYPE_CHECKING:
    from .modeling import MwpModel
    from .processing import MwpProcessor


@dataclass(frozen=True)
class Solver:
    featurizer: Featurizer
    generate: Callable[[Sequence[Batch], int, int | None], list[Found]]  # given `top_k` and the size of the beam too
    batch_tokens: int = 1024

    @classmethod
    def of(cls, model: "MwpModel", processor: "MwpProcessor") -> "Solver":
        """The reference path: the model just as transformers runs it."""
        from .processing import to_tensors

        def generate(batches: Sequence[Batch], top_k: int, beam_size: int | None) -> list[Found]:
            return [model.generate(top_k, beam_size, **to_tensors(batch, model.device)) for batch in batches]

        return cls(processor.featurizer, generate)

    def solve(
        self, texts: Sequence[str], top_k: int = 1, min_confidence: float = 0.0, beam_size: int | None = None
    ) -> list[Solution]:
        """One solution for each text, in order."""
        check_top_k(top_k)
        check_min_confidence(min_confidence)
        questions = [self.featurizer.prepare(text) for text in texts]
        prepared = dict(enumerate(chain(*questions)))
        solutions = {index: one for index, one in prepared.items() if isinstance(one, Solution)}
        read = {index: one for index, one in prepared.items() if not isinstance(one, Solution)}
        groups = list(_by_length({index: features for index, (_, features) in read.items()}, self.batch_tokens))
        batches = [self.featurizer.collate([read[key][1] for key in keys]) for keys in groups]
        settings = self.featurizer.settings
        found = self.generate(batches, top_k, beam_size)
        for key, derivations in zip(chain(*groups), chain(*found), strict=True):
            solutions[key] = make_solution(read[key][0], derivations, settings, min_confidence)
        in_order = (solutions[index] for index in range(len(prepared)))
        return [combine([next(in_order) for _ in parts]) for parts in questions]


def _by_length(features: dict[int, Features], tokens: int) -> Iterator[list[int]]:
    """Batches of similar length, so that little is padding, and of bounded size."""
    batch: list[int] = []
    for length, key in sorted((len(item.input_ids), key) for key, item in features.items()):
        if batch and (len(batch) + 1) * length > tokens:
            yield batch
            batch = []
        batch.append(key)
    if batch:
        yield batch


@lru_cache(maxsize=2)
def _load(folder: Path, reference: bool, modified: int) -> Solver:
    locate(folder)  # checks its files again, since they may have changed
    if not reference and (fast := load_fast(folder)):
        return Solver(fast[0], fast[1].generate, BATCH_TOKENS)
    from .checkpoints import load_pretrained  # imports transformers, which takes seconds

    return Solver.of(*load_pretrained(folder))


@lru_cache(maxsize=8)
def _located(model: str | Path | None, revision: str | None, working_directory: Path) -> Path:
    return locate(model, revision).resolve()


def load_solver(model: str | Path | None = None, revision: str | None = None, reference: bool = False) -> Solver:
    """Loads a checkpoint, or returns it from memory if it was among the last two and its folder has not changed."""
    folder = _located(model, revision, Path.cwd())
    return _load(
        folder, reference, folder.is_dir() and max((file.stat().st_mtime_ns for file in folder.iterdir()), default=0)
    )
