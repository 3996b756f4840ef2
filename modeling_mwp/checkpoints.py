"""Loading and saving a checkpoint through transformers."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from transformers.utils import logging

from .atomic import replacing, staging
from .errors import MwpError
from .modeling import MwpModel
from .processing import MwpProcessor
from .solving.locating import first_line, locate, read_json, weight_files
from .solving.weights import ROW_SIZES, Rounded, rounded_rows

LARGEST_SHARD = "90MB"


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
    try:
        with quiet():
            loaded: Any = MwpModel.from_pretrained(
                folder, dtype=torch.float32, output_loading_info=True, ignore_mismatched_sizes=True
            )
            processor = MwpProcessor.from_pretrained(folder, trust_remote_code=False)
    except MwpError:
        raise
    except Exception as error:  # transformers and tokenizers answer a damaged file with any type, even `Exception`
        raise MwpError(f"the checkpoint in {folder} cannot be loaded: {first_line(error)}") from error
    model, report = loaded
    if wrong := [*report["missing_keys"], *report["unexpected_keys"], *report["mismatched_keys"]]:
        raise MwpError(f"{weight_files(folder)[0]} is damaged or does not fit its config, starting at {wrong[0]}")
    if not all(weight.isfinite().all() for weight in model.parameters()):
        raise MwpError(f"the weights file {weight_files(folder)[0]} is damaged: it holds values that are not finite")
    return model, processor


def _remove_code(folder: Path) -> None:
    for file in folder.glob("*.py"):
        file.unlink()
    for file in folder.glob("*config.json"):
        values = {key: value for key, value in read_json(file).items() if key not in ("auto_map", "custom_pipelines")}
        write_json(file, values, indent=2)


def _in_eight_bits(weights: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    rounded = {name: Rounded.of(weights[name].numpy(force=True)) for name in rounded_rows(weights)}
    sizes = torch.cat([torch.from_numpy(one.sizes) for one in rounded.values()])
    return {name: torch.from_numpy(one.levels) for name, one in rounded.items()} | {ROW_SIZES: sizes}


def save_pretrained(model: MwpModel, processor: MwpProcessor, folder: Path, bits: int = 32, code: bool = True) -> None:
    """Each file appears whole or not at all.

    Args:
        bits: With 16, the weights are stored as float16. With 8, the encoder's matrices are rounded further, and the
            files are small enough for a git host. Either way they load as float32.
        code: Without it the checkpoint has no copy of the model's code and needs this package, as the bundled ones do.
    """
    weights = {name: t.half() if bits < 32 and t.is_floating_point() else t for name, t in model.state_dict().items()}
    shards: dict[str, Any] = {}
    if bits == 8:
        weights, shards = weights | _in_eight_bits(model.state_dict()), {"max_shard_size": LARGEST_SHARD}
    with staging(folder) as drafts, quiet():
        model.save_pretrained(drafts, state_dict=weights, **shards)
        processor.save_pretrained(drafts)
        if bits == 8:
            mark_eight_bit(drafts)
        if not code:
            _remove_code(drafts)


def mark_eight_bit(folder: Path) -> None:
    write_json(folder / "config.json", read_json(folder / "config.json") | {"eight_bit": True}, indent=2)


def write_json(path: Path, values: object, indent: int | None = 1) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft:
        draft.write_text(json.dumps(values, indent=indent, ensure_ascii=False) + "\n", encoding="utf-8")
