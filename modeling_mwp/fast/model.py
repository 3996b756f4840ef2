"""The fast encoder and decoder together, loaded from a checkpoint's files."""

import os
import sys
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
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

BATCH_TOKENS = 256  # small enough to stay in a core's cache
CLOSE_CALL = 0.75  # a runner-up with this share of the best answer's probability could win without rounding
MOST_THREADS = 8  # by default: the matrices are too small to share among more

Found = list[list[Derivation]]  # the answers to each problem of a batch


class FastModel:
    """Threads share one batch's encoder pass, or, given many batches, each takes whole batches, which scales better."""

    def __init__(self, encoder_config: Mapping[str, Any], settings: Settings, weight: Weights, threads: int) -> None:
        self._build = partial(encoder.FastEncoder, encoder_config, lambda name: weight(f"encoder.{name}"))
        self.threads = threads
        self.shared_encoder = self._build(int8=True, threads=threads)
        self.decoder = decoder.FastDecoder(settings, lambda name: weight(f"decoder.{name}"))

    @cached_property
    def own_encoder(self) -> encoder.FastEncoder:
        """Runs on its caller's thread alone."""
        return self._build(int8=True)

    @cached_property
    def precise_encoder(self) -> encoder.FastEncoder:
        return self._build(int8=False)

    def search(self, encode: encoder.FastEncoder, batch: decoder.Batch, top_k: int, beam_size: int) -> Found:
        marks = self.decoder.token_marks(batch["input_ids"], batch["question_mask"])
        hidden = encode(batch["input_ids"], batch["attention_mask"], marks)
        return search(decoder.FastStepper(self.decoder, hidden, batch), top_k, beam_size)

    def _solve(self, encode: encoder.FastEncoder, top_k: int, beam_size: int, batch: decoder.Batch) -> Found:
        """In 8 bits, and again in float32 where rounding could have decided."""
        found = self.search(encode, batch, max(top_k, 2), beam_size)
        if close := [row for row, derivations in enumerate(found) if _is_close(derivations, beam_size)]:
            rows = {name: array[close] for name, array in batch.items()}
            for row, derivations in zip(close, self.search(self.precise_encoder, rows, top_k, beam_size), strict=True):
                found[row] = derivations
        return [derivations[:top_k] for derivations in found]

    def generate(self, batches: Sequence[decoder.Batch], top_k: int, beam_size: int | None) -> list[Found]:
        beam_size = beam_size or self.decoder.settings.beam_for(top_k)
        if self.threads == 1 or len(batches) < self.threads:
            return [self._solve(self.shared_encoder, top_k, beam_size, batch) for batch in batches]
        with ThreadPoolExecutor(self.threads) as pool:
            return list(pool.map(partial(self._solve, self.own_encoder, top_k, beam_size), batches))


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
        model.search(model.shared_encoder, featurizer.collate([probe]), 1, 1)  # a wrong shape shows now
    except MwpError:
        raise
    except Exception as error:  # ONNX Runtime's errors share no narrower type
        raise MwpError(f"{folder / WEIGHTS_NAME} does not fit its config: {first_line(error)}") from None
    return featurizer, model
