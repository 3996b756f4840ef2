"""Solving texts with a loaded checkpoint."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import torch

from .decoder import Decoder
from .decoding import Derivation, check_top_k, search
from .errors import ProblemError
from .fast_path import Encoder, load_fast, one_torch_thread
from .features import Features, Featurizer
from .locating import locate
from .problem import Problem
from .solution import Solution
from .working import check_min_confidence, make_solution, refusal

if TYPE_CHECKING:
    from .modeling import MwpModel
    from .processing import MwpProcessor

BATCH_TOKENS = 1024
CLOSE_CALL = 0.6  # a runner-up with this share of the best answer's probability could win without rounding


@dataclass(frozen=True)
class Solver:
    featurizer: Featurizer
    encoder: Encoder
    decoder: Decoder
    precise_encoder: Encoder | None = None  # decides the close calls of an `encoder` that rounds

    @classmethod
    def of(cls, model: "MwpModel", processor: "MwpProcessor") -> "Solver":
        """The reference path: the model just as transformers runs it."""
        return cls(processor.featurizer, model.hidden_states, model.decoder)

    @torch.inference_mode()
    def _search(
        self, encoder: Encoder, features: dict[int, Features], top_k: int, beam_size: int
    ) -> dict[int, list[Derivation]]:
        device = self.decoder.constants.weight.device
        found: dict[int, list[Derivation]] = {}
        for keys in _by_length(features):
            batch = self.featurizer.collate([features[key] for key in keys])
            input_ids, attention_mask, question_mask, *rest = (tensor.to(device) for tensor in batch.values())
            hidden = encoder(input_ids, attention_mask, self.decoder.token_marks(input_ids, question_mask))
            state = self.decoder.start(hidden, attention_mask, question_mask, *rest)
            found.update(zip(keys, search(self.decoder, state, top_k, beam_size), strict=True))
        return found

    def solve(
        self, texts: Sequence[str], top_k: int = 1, min_confidence: float = 0.0, beam_size: int | None = None
    ) -> list[Solution]:
        """One solution for each text, in order."""
        check_top_k(top_k)
        check_min_confidence(min_confidence)
        settings = self.decoder.settings
        solutions: dict[int, Solution] = {}
        problems: dict[int, Problem] = {}
        features: dict[int, Features] = {}
        for index, text in enumerate(texts):
            try:
                problems[index] = self.featurizer.read(text)
                features[index] = self.featurizer.features(problems[index])
            except ProblemError as error:
                solutions[index] = refusal(text, error)

        beam_size = beam_size or settings.beam_for(top_k)
        if self.precise_encoder is None:
            found = self._search(self.encoder, features, top_k, beam_size)
        else:
            with one_torch_thread():
                found = self._search(self.encoder, features, max(top_k, 2), beam_size)
                close = {index: features[index] for index, derivations in found.items() if _is_close(derivations)}
                found |= self._search(self.precise_encoder, close, top_k, beam_size)
        for index, derivations in found.items():
            solutions[index] = make_solution(problems[index], derivations[:top_k], settings, min_confidence)
        return [solutions[index] for index in range(len(texts))]


def _is_close(derivations: list[Derivation]) -> bool:
    if len(derivations) < 2:  # a greedy search: the runner-up could hold all the rest
        return not derivations or 1 - derivations[0].probability > CLOSE_CALL * derivations[0].probability
    return derivations[1].probability > CLOSE_CALL * derivations[0].probability


def _by_length(features: dict[int, Features]) -> Iterator[list[int]]:
    """Batches of similar length, so that little is padding, and of bounded size."""
    batch: list[int] = []
    for length, key in sorted((len(item.input_ids), key) for key, item in features.items()):
        if batch and (len(batch) + 1) * length > BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(key)
    if batch:
        yield batch


@lru_cache(maxsize=2)
def _load(folder: Path, reference: bool, modified: int) -> Solver:
    locate(folder)  # checks its files again, since they may have changed
    if not reference and (parts := load_fast(folder)):
        return Solver(*parts)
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
