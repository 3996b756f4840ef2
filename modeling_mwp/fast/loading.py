"""Loads a checkpoint's files into the fast model, and refuses those that do not fit together."""

import os
import sys
from pathlib import Path

import numpy as np
from safetensors import safe_open
from tokenizers import Tokenizer

from ..errors import MwpError
from ..expression import FAMILIES, OperatorLayout
from ..features import Features, Featurizer
from ..locating import WEIGHTS_NAME, first_line, read_json
from ..settings import Settings
from . import decoder, encoder
from .model import FastModel

MOST_THREADS = 8  # the matrices are too small to share among more


def thread_count() -> int:
    """PyTorch's setting in a program that has imported it, else OMP_NUM_THREADS, else the cores that may be used."""
    count = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    if (torch := sys.modules.get("torch")) is not None:
        count = torch.get_num_threads()
    elif (wanted := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        count = int(wanted) or count
    return min(count, MOST_THREADS)


def _read_weights(path: Path) -> dict[str, np.ndarray] | None:
    """All at once, so that a later change to the file does not reach a loaded model. None for bfloat16."""
    with safe_open(path, "np") as file:
        names = file.keys()
        if any(file.get_slice(name).get_dtype() == "BF16" for name in names):  # NumPy has no such type
            return None
        weights = {name: file.get_tensor(name) for name in names}
    if not all(np.isfinite(array).all() for array in weights.values()):
        raise MwpError(f"the weights file {path} is damaged: it holds values that are not finite")
    return weights


def _read_featurizer(folder: Path, settings: Settings) -> Featurizer:
    try:
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    except Exception as error:  # tokenizers raises nothing narrower
        raise MwpError(f"{folder / 'tokenizer.json'} is missing or damaged: {error}") from None
    saved = read_json(path := folder / "processor_config.json")
    try:
        return Featurizer(tokenizer, settings, saved["max_tokens"], saved["languages"], saved["question"])
    except KeyError as error:
        raise MwpError(f"{path} is damaged: it has no {error}") from None


def load_fast(folder: Path) -> tuple[Featurizer, FastModel] | None:
    """None if the checkpoint's encoder, constructor or number type has no fast form."""
    config = read_json(folder / "config.json")
    settings, encoder_config = Settings.from_values(config), config.get("encoder_config", {})
    if not (encoder.supports(encoder_config) and decoder.supports(settings)):
        return None
    if (weights := _read_weights(folder / WEIGHTS_NAME)) is None:
        return None
    featurizer = _read_featurizer(folder, settings)
    idle = set(FAMILIES) - set(OperatorLayout.of(settings.operators).networks)  # families with no operator
    unread = {name for name in weights if not any(f".rho_rest.{family}." in name for family in idle)}

    def weight(name: str) -> np.ndarray:
        if name not in weights:
            raise ValueError(f"it has no {name}")
        unread.discard(name)
        return weights[name]

    # Its first token is the tokenizer's last. A wrong shape shows now, and not in the middle of a user's file.
    probe = Features([featurizer.tokenizer.get_vocab_size() - 1, featurizer.quant_id], (0, 2), [0, 1], [2, 3], [0, 0])
    try:
        model = FastModel(encoder_config, settings, weight, thread_count())
        if unread:
            raise ValueError(f"it also has {min(unread)}")
        if featurizer.max_tokens > (positions := len(model.shared_encoder.positions)):
            raise ValueError(f"it has {positions} positions, and the processor takes {featurizer.max_tokens} tokens")
        model.search(model.shared_encoder, featurizer.collate([probe]), 1, 1)
    except Exception as error:  # ONNX Runtime's errors share no narrower type
        cause = first_line(error)
        raise MwpError(f"{folder / WEIGHTS_NAME} is damaged or does not fit its config or tokenizer: {cause}") from None
    return featurizer, model
