"""A run's state in one safetensors file, replaced atomically, so that a killed run resumes exactly."""

import json
import math
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file

from ..atomic import DRAFTS_NAME, staging
from ..errors import MwpError
from .optimizing import Optimizer
from .recipe import Recipe

SNAPSHOT_NAME = "snapshot.safetensors"


@dataclass
class Progress:
    """Batches and dropout are seeded by the update's number, so no random state needs saving."""

    identity: dict[str, Any]  # the recipe and a digest of each epoch's data: a resumed run must have the same
    update: int = 0
    epochs: float = 0.0
    seconds: float = 0.0
    history: list[dict[str, Any]] = field(default_factory=list)  # one entry for each validation


Weights = dict[str, torch.Tensor]


@contextmanager
def run_lock(folder: Path) -> Iterator[None]:
    """Held by whoever trains in `folder`. Entering it raises `filelock.Timeout` if another process does."""
    with FileLock(folder / "run.lock", blocking=False):
        shutil.rmtree(folder / DRAFTS_NAME, ignore_errors=True)
        yield


def save_snapshot(folder: Path, model: torch.nn.Module, optimizer: Optimizer, progress: Progress) -> None:
    tensors = {f"model/{name}": tensor for name, tensor in model.state_dict().items()}
    tensors |= {f"optimizer/{name}": tensor for name, tensor in optimizer.state_dict().items()}
    with staging(folder) as drafts:
        save_file(tensors, drafts / SNAPSHOT_NAME, metadata={"progress": json.dumps(asdict(progress))})


def _so_far(identity: dict[str, Any], key: str, progress: Progress) -> Any:
    """The part of a setting that the rest of the run must share. Rounds that have not begun may change."""
    if key == "rounds" and identity[key]:
        return identity[key][: math.ceil(progress.epochs)] or True
    if key == "data" and identity["rounds"]:
        return identity[key][math.floor(progress.epochs) : math.ceil(progress.epochs)]
    return identity.get(key)


def load_snapshot(folder: Path, model: torch.nn.Module, optimizer: Optimizer, identity: dict[str, Any]) -> Progress:
    """Restores `model` and `optimizer`."""
    path = folder / SNAPSHOT_NAME
    try:
        with safe_open(path, "pt") as file:
            progress = Progress(**json.loads(file.metadata()["progress"]))
        tensors = load_file(path)
    except SafetensorError as error:
        raise MwpError(f"{path} is damaged: {error}") from None
    started = asdict(Recipe(name="")) | progress.identity  # a setting that is newer than the snapshot had its default
    if changed := [key for key in identity if _so_far(started, key, progress) != _so_far(identity, key, progress)]:
        raise MwpError(f"cannot resume {folder}: it was started with different {', '.join(changed)}")
    progress.identity = identity

    def group(prefix: str) -> Weights:
        return {
            name.removeprefix(prefix): tensor.clone() for name, tensor in tensors.items() if name.startswith(prefix)
        }

    model.load_state_dict(group("model/"))
    optimizer.load_state_dict(group("optimizer/"))
    return progress
