"""Solving texts with a loaded checkpoint."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, overload

import torch
from torch import Tensor

from .decoder import Decoder
from .decoding import Derivation, check_top_k, search
from .errors import MwpError, ProblemError
from .features import Features, Featurizer
from .locating import WEIGHTS_NAME, locate
from .problem import Problem
from .solution import Solution
from .working import check_min_confidence, make_solution, refusal

if TYPE_CHECKING:
    from .modeling import MwpModel
    from .processing import MwpProcessor

BATCH_TOKENS = 1536


@dataclass(frozen=True)
class Solver:
    featurizer: Featurizer
    encoder: Callable[[Tensor, Tensor], Tensor]  # token ids and attention mask to hidden states
    decoder: Decoder

    @classmethod
    def of(cls, model: "MwpModel", processor: "MwpProcessor") -> "Solver":
        """The reference path: the model just as transformers runs it."""
        return cls(processor.featurizer, model.hidden_states, model.decoder)

    @torch.inference_mode()
    def derive(self, batch: Sequence[Features], top_k: int = 1, beam_size: int | None = None) -> list[list[Derivation]]:
        device = self.decoder.constants.weight.device
        ids, mask, *rest = (tensor.to(device) for tensor in self.featurizer.collate(batch).values())
        return search(self.decoder, self.decoder.start(self.encoder(ids, mask), *rest), top_k, beam_size)

    def solve(
        self, texts: Sequence[str], top_k: int = 1, min_confidence: float = 0.0, beam_size: int | None = None
    ) -> list[Solution]:
        """One solution for each text, in order."""
        check_top_k(top_k)
        check_min_confidence(min_confidence)
        solutions: dict[int, Solution] = {}
        readable: list[tuple[int, Problem, Features]] = []
        for index, text in enumerate(texts):
            try:
                problem = self.featurizer.read(text)
                readable.append((index, problem, self.featurizer.features(problem)))
            except ProblemError as error:
                solutions[index] = refusal(text, error)
        for batch in _by_length(readable):
            found = self.derive([features for _, _, features in batch], top_k, beam_size)
            for (index, problem, _), derivations in zip(batch, found, strict=True):
                solutions[index] = make_solution(problem, derivations, self.decoder.settings, min_confidence)
        return [solutions[index] for index in range(len(texts))]


def _by_length(items: list[tuple[int, Problem, Features]]) -> Iterator[list[tuple[int, Problem, Features]]]:
    """Batches of similar length, so that little is padding, and of bounded size."""
    batch: list[tuple[int, Problem, Features]] = []
    for item in sorted(items, key=lambda item: len(item[2].input_ids)):
        if batch and (len(batch) + 1) * len(item[2].input_ids) > BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(item)
    if batch:
        yield batch


@lru_cache(maxsize=2)
def _load(folder: Path, reference: bool, modified: int) -> Solver:
    from .checkpoints import load_pretrained

    return Solver.of(*load_pretrained(folder))


def load_solver(model: str | Path | None = None, revision: str | None = None, reference: bool = False) -> Solver:
    """Loads a checkpoint, or returns it from memory if it was among the last two."""
    folder = locate(model, revision).resolve()
    return _load(folder, reference, (folder / WEIGHTS_NAME).stat().st_mtime_ns)
