"""The fast encoder and decoder together, loaded from a checkpoint's files."""

import os
import sys
from collections.abc import Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from tokenizers import Tokenizer

from ..decoding import Derivation, search
from ..errors import MwpError
from ..features import Features, Featurizer
from ..locating import WEIGHTS_NAME, first_line, read_json
from ..settings import Settings
from . import decoder, encoder
from .graph import Weights

CLOSE_CALL = 0.75  # a runner-up with this share of the best answer's probability could win without rounding
MOST_THREADS = 8  # by default: the matrices are too small to share among more


class FastModel:
    def __init__(self, encoder_config: Mapping[str, Any], settings: Settings, weight: Weights, threads: int) -> None:
        self._encoder = partial(
            encoder.FastEncoder, encoder_config, lambda name: weight(f"encoder.{name}"), threads=threads
        )
        self.encoder = self._encoder(int8=True)
        self.decoder = decoder.FastDecoder(settings, lambda name: weight(f"decoder.{name}"))

    @cached_property
    def precise_encoder(self) -> encoder.FastEncoder:
        """Built at the first close call."""
        return self._encoder(int8=False)

    def search(self, batch: decoder.Batch, top_k: int, beam_size: int, precise: bool = False) -> list[list[Derivation]]:
        marks = self.decoder.token_marks(batch["input_ids"], batch["question_mask"])
        hidden = (self.precise_encoder if precise else self.encoder)(batch["input_ids"], batch["attention_mask"], marks)
        return search(decoder.FastStepper(self.decoder, hidden, batch), top_k, beam_size)

    def generate(self, batch: decoder.Batch, top_k: int, beam_size: int | None) -> list[list[Derivation]]:
        """In 8 bits, and again in float32 where rounding could have decided."""
        beam_size = beam_size or self.decoder.settings.beam_for(top_k)
        found = self.search(batch, max(top_k, 2), beam_size)
        if close := [row for row, derivations in enumerate(found) if _is_close(derivations, beam_size)]:
            again = self.search({name: array[close] for name, array in batch.items()}, top_k, beam_size, precise=True)
            for row, derivations in zip(close, again, strict=True):
                found[row] = derivations
        return [derivations[:top_k] for derivations in found]


def _is_close(derivations: list[Derivation], beam_size: int) -> bool:
    if not derivations:
        return True
    best, *others = (derivation.probability for derivation in derivations)
    runner_up = 1 - best if beam_size == 1 else max(others, default=0)  # a greedy search does not see it
    return runner_up > CLOSE_CALL * best


def thread_count() -> int:
    """PyTorch's setting in a program that has imported it, else OMP_NUM_THREADS, else the cores that may be used."""
    if (torch := sys.modules.get("torch")) is not None:
        return torch.get_num_threads()
    if (wanted := os.environ.get("OMP_NUM_THREADS", "")).isdecimal() and int(wanted):
        return int(wanted)
    return min(len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1, MOST_THREADS)


class _WeightsFile:
    """Reads one tensor at a time, as float32. The file stays open, so replacing it does not change a loaded model."""

    def __init__(self, path: Path) -> None:
        self.path, self.file = path, safe_open(path, "np")
        self.names = set(self.file.keys())

    def is_readable(self) -> bool:
        return all(self.file.get_slice(name).get_dtype() != "BF16" for name in self.names)  # NumPy has no such type

    def read(self, name: str) -> np.ndarray:
        if name not in self.names:
            raise MwpError(f"{self.path} is damaged or does not fit its config: it has no {name}")
        array = self.file.get_tensor(name).astype(np.float32, copy=False)
        if not np.isfinite(array).all():
            raise MwpError(f"the weights file {self.path} is damaged: it holds values that are not finite")
        return array


def load_fast(folder: Path) -> tuple[Featurizer, FastModel] | None:
    """None if the checkpoint's encoder, constructor or number type has no fast form."""
    config, processor = read_json(folder / "config.json"), read_json(folder / "processor_config.json")
    settings, weights = Settings.from_values(config), _WeightsFile(folder / WEIGHTS_NAME)
    encoder_config = config.get("encoder_config", {})
    if not (encoder.supports(encoder_config) and decoder.supports(settings) and weights.is_readable()):
        return None
    try:
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    except Exception as error:  # tokenizers raises nothing narrower
        raise MwpError(f"{folder / 'tokenizer.json'} is missing or damaged: {error}") from None
    featurizer = Featurizer(tokenizer, settings, processor["max_tokens"], processor["languages"], processor["question"])
    probe = Features([featurizer.quant_id] * 2, (0, 2), [0, 1], [2.0, 3.0], [0, 0])
    try:
        model = FastModel(encoder_config, settings, weights.read, thread_count())
        model.search(featurizer.collate([probe]), 1, 1)  # a wrong shape shows now, and not later
    except MwpError:
        raise
    except Exception as error:  # ONNX Runtime's errors share no narrower type
        raise MwpError(f"{folder / WEIGHTS_NAME} does not fit its config: {first_line(error)}") from None
    return featurizer, model
