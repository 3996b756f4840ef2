"""The fast path: the exported graphs with an 8-bit encoder, a second look at close calls, and threads."""

import os
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Lock

from ..settings import Settings
from .features import Batch
from .graphs import GraphRuntime, Graphs, open_graph
from .search import Derivation, Found, search
from .weights import Rounded, Weights

BATCH_TOKENS = 448  # small enough to stay in a core's cache
CLOSE_CALL = 0.75  # a runner-up with this share of the best answer's probability could win without rounding
MOST_THREADS = 8  # the matrices are too small to share among more
WIDE = 512  # a narrower decoder has too little work in a step to share among threads


def thread_count() -> int:
    """PyTorch's setting in a program that has imported it, else OMP_NUM_THREADS, else the cores that may be used."""
    count = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    if (torch := sys.modules.get("torch")) is not None:
        count = torch.get_num_threads()
    elif (wanted := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        count = int(wanted) or count
    return min(count, MOST_THREADS)


class FastModel:
    """Threads share one batch's encoder pass, or, given many batches, each takes whole batches, which scales better."""

    def __init__(self, graphs: Graphs, weights: Weights, settings: Settings) -> None:
        self.settings, self.threads, self.words = settings, thread_count(), weights[graphs.words]
        self._open, self._lock = partial(open_graph, graphs, weights=weights), Lock()
        # Weights that are stored in 8 bits would gain nothing from float32, and take four times the memory.
        self.careful = "start-int16" if isinstance(self.words, Rounded) else "start"
        self.is_wide = settings.decoder_size >= WIDE
        self._decoder = [
            self._open(name, threads=self.threads if self.is_wide else 1) for name in ("propose", "advance")
        ]
        self.runtimes: dict[tuple[str, int], GraphRuntime] = {}

    def runtime(self, encoder: str, threads: int) -> GraphRuntime:
        """Started at first need."""
        with self._lock:
            if (encoder, threads) not in self.runtimes:
                started = GraphRuntime(self.words, self._open(encoder, threads=threads), *self._decoder)
                self.runtimes[encoder, threads] = started
            return self.runtimes[encoder, threads]

    def _solve(self, threads: int, top_k: int, beam_size: int, batch: Batch) -> Found:
        """In 8 bits, and again more finely where rounding could have decided."""
        found = search(self.runtime("start-int8", threads), self.settings, batch, max(top_k, 2), beam_size)
        if close := [row for row, derivations in enumerate(found) if _is_close(derivations, beam_size)]:
            rows = {name: array[close] for name, array in batch.items()}
            again = search(self.runtime(self.careful, 1), self.settings, rows, top_k, beam_size)
            for row, derivations in zip(close, again, strict=True):
                found[row] = derivations
        return [derivations[:top_k] for derivations in found]

    def generate(self, batches: Sequence[Batch], top_k: int, beam_size: int | None) -> list[Found]:
        beam_size = beam_size or self.settings.beam_for(top_k)
        if not 1 < self.threads <= len(batches) or self.is_wide:
            return [self._solve(self.threads, top_k, beam_size, batch) for batch in batches]
        with ThreadPoolExecutor(self.threads) as pool:
            return list(pool.map(partial(self._solve, 1, top_k, beam_size), batches))


def _is_close(derivations: list[Derivation], beam_size: int) -> bool:
    if not derivations:
        return True
    best, *others = (derivation.probability for derivation in derivations)
    runner_up = 1 - best if beam_size == 1 else max(others, default=0)  # a greedy search does not see it
    return runner_up > CLOSE_CALL * best
