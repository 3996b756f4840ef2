"""The fast encoder and decoder together, and how they use threads."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Lock
from typing import Any

from ..decoding import Derivation, search
from ..features import Batch
from ..settings import Settings
from . import decoder, encoder
from .graph import Weights

BATCH_TOKENS = 256  # small enough to stay in a core's cache
CLOSE_CALL = 0.75  # a runner-up with this share of the best answer's probability could win without rounding

Found = list[list[Derivation]]  # the answers to each problem of a batch


class FastModel:
    """Threads share one batch's encoder pass, or, given many batches, each takes whole batches, which scales better."""

    def __init__(self, encoder_config: Mapping[str, Any], settings: Settings, weight: Weights, threads: int) -> None:
        self._build = partial(encoder.FastEncoder, encoder_config, lambda name: weight(f"encoder.{name}"))
        self._lock, self.threads = Lock(), threads
        self.shared_encoder = self._build(int8=True, threads=threads)
        self.own_encoders: dict[bool, encoder.FastEncoder] = {}
        self.decoder = decoder.FastDecoder(settings, lambda name: weight(f"decoder.{name}"), threads)

    def own_encoder(self, int8: bool) -> encoder.FastEncoder:
        """One that runs on its caller's thread alone, built at first need."""
        with self._lock:
            if int8 not in self.own_encoders:
                self.own_encoders[int8] = self._build(int8=int8)
            return self.own_encoders[int8]

    def search(self, encode: encoder.FastEncoder, batch: Batch, top_k: int, beam_size: int) -> Found:
        marks = self.decoder.token_marks(batch["input_ids"], batch["question_mask"])
        hidden = encode(batch["input_ids"], batch["attention_mask"], marks)
        return search(decoder.FastStepper(self.decoder, hidden, batch), top_k, beam_size)

    def _solve(self, encode: encoder.FastEncoder, top_k: int, beam_size: int, batch: Batch) -> Found:
        """In 8 bits, and again in float32 where rounding could have decided."""
        found = self.search(encode, batch, max(top_k, 2), beam_size)
        if close := [row for row, derivations in enumerate(found) if _is_close(derivations, beam_size)]:
            rows = {name: array[close] for name, array in batch.items()}
            again = self.search(self.own_encoder(int8=False), rows, top_k, beam_size)
            for row, derivations in zip(close, again, strict=True):
                found[row] = derivations
        return [derivations[:top_k] for derivations in found]

    def generate(self, batches: Sequence[Batch], top_k: int, beam_size: int | None) -> list[Found]:
        beam_size = beam_size or self.decoder.settings.beam_for(top_k)
        if not 1 < self.threads <= len(batches) or self.decoder.threads > 1:
            return [self._solve(self.shared_encoder, top_k, beam_size, batch) for batch in batches]
        with ThreadPoolExecutor(self.threads) as pool:
            return list(pool.map(partial(self._solve, self.own_encoder(int8=True), top_k, beam_size), batches))


def _is_close(derivations: list[Derivation], beam_size: int) -> bool:
    if not derivations:
        return True
    best, *others = (derivation.probability for derivation in derivations)
    runner_up = 1 - best if beam_size == 1 else max(others, default=0)  # a greedy search does not see it
    return runner_up > CLOSE_CALL * best
