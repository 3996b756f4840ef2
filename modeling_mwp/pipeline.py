"""The `math-word-problem` pipeline."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sized
from functools import partial
from itertools import islice
from typing import Any

import torch
from transformers import Pipeline

from .decoding import check_top_k
from .errors import MwpError, ProblemError
from .working import check_min_confidence, refusal

BATCH_SIZE = 16
SORTED_BATCHES = 16  # batches whose texts are sorted by length together, so that little is padding
TEXT_FIELDS = ("problem", "question", "text")

Record = dict[str, Any]


def _split(item: Any, column: str | None) -> tuple[Any, dict[str, Any]]:
    """An input's text and, if it is a row, its other fields."""
    if not isinstance(item, Mapping):
        return item, {}
    names = TEXT_FIELDS if column is None else (column,)
    if (name := next((name for name in names if name in item), None)) is None:
        raise ProblemError(f"the row has no field {' or '.join(map(repr, names))}: name the right one with column=")
    return item[name], {key: value for key, value in item.items() if key != name}


def _given(**parameters: Any) -> dict[str, Any]:
    return {name: value for name, value in parameters.items() if value is not None}


class MwpPipeline(Pipeline):
    """Problems in, records out. The three stages each work on a whole batch, which the processor pads."""

    _load_processor: Any = True
    _load_tokenizer: Any = False
    _load_image_processor: Any = False
    _load_video_processor: Any = False
    _load_feature_extractor: Any = False

    model: Any
    processor: Any

    def __init__(self, *args: Any, local_files_only: bool = False, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)  # `pipeline()` passes on local_files_only, which it has already obeyed
        if self.device.type == "mps":  # the default on a Mac, but it has no float64 for the operands' values
            self.device = torch.device("cpu")
            self.model.to(self.device)

    def _sanitize_parameters(  # type: ignore[override]
        self, top_k: int | None = None, min_confidence: float | None = None, column: str | None = None
    ) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        if top_k is not None:
            check_top_k(top_k)
        if min_confidence is not None:
            check_min_confidence(min_confidence)
        return _given(column=column), _given(top_k=top_k), _given(min_confidence=min_confidence)

    def preprocess(self, texts: list[Any]) -> dict[str, Any]:  # type: ignore[override]
        batch = self.processor(texts, return_tensors="pt")
        return {"tensors": dict(batch), "decode": partial(self.processor.decode, batch=batch)}

    def _forward(self, inputs: dict[str, Any], top_k: int = 1) -> dict[str, Any]:  # type: ignore[override]
        return {"generated": self.model.generate(**inputs["tensors"], top_k=top_k), "decode": inputs["decode"]}

    def postprocess(self, outputs: dict[str, Any], min_confidence: float = 0.0) -> list[Record]:  # type: ignore[override]
        return [found.to_dict() for found in outputs["decode"](outputs["generated"], min_confidence=min_confidence)]

    def __call__(  # type: ignore[override]
        self, inputs: Any, *, batch_size: int | None = None, **parameters: Any
    ) -> Record | list[Record] | Iterator[Record]:
        """One record for each problem, in order. One that cannot be solved has `answer` None and an `error`.

        Args:
            inputs: A text or a row gives a record, a list or a `Dataset` a list, and a generator a generator.
            batch_size: How many problems the model takes at once.
            top_k: How many different answers to give at most; the runners-up are in `alternatives`.
            min_confidence: Abstain where the confidence is lower.
            column: A row's field that holds the text; by default `problem`, `question` or `text`.
        """
        size = next(size for size in (batch_size, self._batch_size, BATCH_SIZE) if size is not None)
        if not isinstance(size, int) or size < 1:
            raise MwpError(f"batch_size is {size!r}; expected a whole number, 1 or more")
        defaults = (self._preprocess_params, self._forward_params, self._postprocess_params)
        stages = [old | new for old, new in zip(defaults, self._sanitize_parameters(**parameters), strict=True)]

        if isinstance(inputs, str | bytes | Mapping) or not isinstance(inputs, Iterable | Sized):
            return self._solve([inputs], size, *stages)[0]
        items: Iterator[Any] = iter(inputs)  # type: ignore[arg-type]  # a torch Dataset iterates by index
        windows = iter(lambda: list(islice(items, size * SORTED_BATCHES)), [])
        records = (record for window in windows for record in self._solve(window, size, *stages))
        return list(records) if isinstance(inputs, Sized) else records

    def _solve(
        self, items: list[Any], size: int, reading: dict[str, Any], search: dict[str, Any], decoding: dict[str, Any]
    ) -> list[Record]:
        records: dict[int, Record] = {}
        waiting = []
        for index, item in enumerate(items):
            try:
                waiting.append((index, *_split(item, reading.get("column"))))
            except ProblemError as error:
                records[index] = refusal("", error).to_dict() | {"input": dict(item)}
        waiting.sort(key=lambda entry: len(entry[1]) if isinstance(entry[1], str) else 0)
        for start in range(0, len(waiting), size):
            batch = waiting[start : start + size]
            solved = self.run_single([text for _, text, _ in batch], {}, search, decoding)
            for (index, _, others), record in zip(batch, solved, strict=True):
                records[index] = record | {"input": others}
        return [records[index] for index in range(len(items))]

    def save_pretrained(self, save_directory: str | os.PathLike[str], **kwargs: Any) -> None:
        """The base class would save the tokenizer without the processor around it."""
        self.model.save_pretrained(save_directory, **kwargs)
        self.processor.save_pretrained(save_directory)
