"""The `math-word-problem` pipeline."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sized
from dataclasses import replace
from itertools import islice
from typing import Any

import torch
from transformers import Pipeline

from .errors import MwpError
from .solving.answers import check_min_confidence
from .solving.graphs import NETWORK_SETTINGS
from .solving.search import check_top_k

BATCH_SIZE = 16
SORTED_BATCHES = 16  # batches whose texts are sorted by length together, so that little is padding


Record = dict[str, Any]


class MwpPipeline(Pipeline):
    """Problems in, records out. A float32 model on a CPU takes the fast path, where ONNX Runtime is installed."""

    _load_processor: Any = True
    _load_tokenizer: Any = False
    _load_image_processor: Any = False
    _load_video_processor: Any = False
    _load_feature_extractor: Any = False

    model: Any
    processor: Any

    def __init__(self, *args: Any, reference: bool = False, local_files_only: bool = False, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)  # `pipeline()` passes on local_files_only, which it has already obeyed
        if self.device.type == "mps":  # the default on a Mac, but it has no float64 for the operands' values
            self.device = torch.device("cpu")
            self.model.to(self.device)
        self.reference = reference
        self._solver: tuple[object, list[Any], Any] = None, [], None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_solver": (None, [], None)}  # a copy, as for `datasets.map`, starts its own

    def _is_plain(self) -> bool:
        return self.model.device.type == "cpu" and self.model.dtype == torch.float32

    def _solver_of(self, size: int) -> Any:
        """The fast path has its own copy of the weights, so it starts again when the model has changed."""
        model, (known, tails, solver) = self.model, self._solver
        weights = list(model.parameters())
        marks = [(weight.data_ptr(), weight._version) for weight in weights]
        state = model, self.processor, marks, repr([getattr(model.config, name) for name in NETWORK_SETTINGS])
        if known != (state, [tail.tobytes() for tail in tails]):
            reference = self.reference or not self._is_plain()
            solver = model.solver(self.processor, reference)
            solver = replace(solver, batch_tokens=None) if reference else solver
            # A change through `.data` leaves no mark, so the last values of each weight are watched too.
            tails = [] if reference else [weight.detach().numpy().ravel()[-8:] for weight in weights]
            self._solver = (state, [tail.tobytes() for tail in tails]), tails, solver
        return replace(solver, batch_rows=size)

    def _sanitize_parameters(  # type: ignore[override]
        self, top_k: int | None = None, min_confidence: float | None = None, column: str | None = None
    ) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        check_top_k(1 if top_k is None else top_k)
        check_min_confidence(0 if min_confidence is None else min_confidence)
        options = {"top_k": top_k, "min_confidence": min_confidence, "column": column}
        return {}, {name: value for name, value in options.items() if value is not None}, {}

    def preprocess(self, items: list[Any]) -> list[Any]:  # type: ignore[override]
        return items

    def _forward(self, items: list[Any], size: int = BATCH_SIZE, **options: Any) -> list[Record]:  # type: ignore[override]
        """The solver reads, batches and decodes, as it does behind `solve`."""
        return self._solver_of(size).records(items, **options)

    def postprocess(self, records: list[Record]) -> list[Record]:  # type: ignore[override]
        return records

    def __call__(  # type: ignore[override]
        self, inputs: Any, *, batch_size: int | None = None, **parameters: Any
    ) -> Record | list[Record] | Iterator[Record]:
        """One record for each problem, in order. One that cannot be solved has `answer` None and an `error`.

        Args:
            inputs: A text or a row gives a record, a list or a `Dataset` a list, and a generator a generator.
            batch_size: How many problems the model takes at once, at most.
            top_k: How many different answers to give at most; the runners-up are in `alternatives`.
            min_confidence: Abstain where the confidence is lower.
            column: A row's field that holds the text; by default `problem`, `question` or `text`.
        """
        size = next(size for size in (batch_size, self._batch_size, BATCH_SIZE) if size is not None)
        if not isinstance(size, int) or size < 1:
            raise MwpError(f"batch_size is {size!r}; expected a whole number, 1 or more")
        options = self._forward_params | self._sanitize_parameters(**parameters)[1]
        if isinstance(inputs, str | bytes | Mapping) or not isinstance(inputs, Iterable | Sized):
            return self._forward([inputs], size, **options)[0]
        items: Iterator[Any] = iter(inputs)  # type: ignore[arg-type]  # a torch Dataset iterates by index
        windows = iter(lambda: list(islice(items, size * SORTED_BATCHES)), [])
        records = (record for window in windows for record in self._forward(window, size, **options))
        return list(records) if isinstance(inputs, Sized) else records

    def save_pretrained(self, save_directory: str | os.PathLike[str], **kwargs: Any) -> None:
        """The base class would save the tokenizer without the processor around it."""
        self.model.save_pretrained(save_directory, **kwargs)
        self.processor.save_pretrained(save_directory)
