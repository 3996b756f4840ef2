"""Loading and saving a checkpoint through transformers."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch
from transformers.utils import logging

from .errors import MwpError
from .locating import WEIGHTS_NAME, locate, read_json
from .modeling import MwpModel
from .processing import MwpProcessor
from .registration import register

register()


@contextmanager
def quiet() -> Iterator[None]:
    """Without transformers' progress bars and notices."""
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()


def load_pretrained(name: str | Path | None = None, revision: str | None = None) -> tuple[MwpModel, MwpProcessor]:
    """A float32 model and its processor. No code from the checkpoint is run."""
    folder = locate(name, revision)
    read_json(folder / "tokenizer.json")
    with quiet():
        model, report = MwpModel.from_pretrained(
            folder, dtype=torch.float32, output_loading_info=True, ignore_mismatched_sizes=True
        )
        processor = MwpProcessor.from_pretrained(folder)
    if wrong := [*report["missing_keys"], *report["unexpected_keys"], *report["mismatched_keys"]]:
        raise MwpError(f"{folder / WEIGHTS_NAME} is damaged or does not fit its config, starting at {wrong[0]}")
    if not all(weight.isfinite().all() for weight in model.parameters()):
        raise MwpError(f"the weights file {folder / WEIGHTS_NAME} is damaged: it holds values that are not finite")
    return model, processor


def save_pretrained(model: MwpModel, processor: MwpProcessor, folder: Path, half: bool = False) -> None:
    """Each file appears whole or not at all. With `half` the weights are stored as float16, and load as float32."""
    weights = {name: t.half() if half and t.is_floating_point() else t for name, t in model.state_dict().items()}
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as staging, quiet():
        model.save_pretrained(staging, state_dict=weights)
        processor.save_pretrained(staging)
        shutil.copymode(Path(staging, "config.json"), Path(staging, WEIGHTS_NAME))
        for file in Path(staging).iterdir():
            file.replace(folder / file.name)


def write_json(path: Path, values: object, indent: int | None = 1) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
    partial.write_text(json.dumps(values, indent=indent, ensure_ascii=False) + "\n", encoding="utf-8")
    partial.replace(path)
