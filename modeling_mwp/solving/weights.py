"""A checkpoint's weights as NumPy arrays, and the rounding by which an encoder is stored and run in 8 bits."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open

from ..errors import MwpError
from .locating import weight_files

LEVELS = 64  # on each side of zero. More would overflow the 16-bit sums of CPUs that have no int8 instructions
ROW_SIZES = "row_sizes"  # in an 8-bit checkpoint: what a level is worth in each row of each rounded matrix


@dataclass(frozen=True)
class Rounded:
    """A matrix in 8 bits."""

    levels: np.ndarray
    sizes: np.ndarray  # of a level, in each row

    @classmethod
    def of(cls, matrix: "np.ndarray | Rounded") -> "Rounded":
        if isinstance(matrix, Rounded):
            return matrix
        matrix = matrix.astype(np.float32, copy=False)
        sizes = abs(matrix).max(1).clip(1e-12) / LEVELS
        return cls(np.rint(matrix / sizes[:, None]).astype(np.int8), sizes)

    def __len__(self) -> int:
        return len(self.levels)

    def __getitem__(self, rows: Any) -> np.ndarray:
        return self.levels[rows] * self.sizes[rows][..., None]


Weights = Mapping[str, np.ndarray | Rounded]


def rounded_rows(weights: Mapping[str, Any]) -> dict[str, slice]:
    """The weights that an 8-bit checkpoint rounds, which are the encoder's matrices, and their parts of `ROW_SIZES`."""
    rows, start = {}, 0
    for name in sorted(weights):
        if name.startswith("encoder.") and weights[name].ndim == 2:
            rows[name] = slice(start, start := start + len(weights[name]))
    return rows


def read_weights(folder: Path, shapes: dict[str, list[int]], eight_bit: bool) -> Weights | None:
    """All at once, so that a later change to a file does not reach a loaded model. None for bfloat16."""
    weights: dict[str, Any] = {}
    for path in (files := weight_files(folder)):
        with safe_open(path, "np") as file:
            names = file.keys()
            if any(file.get_slice(name).get_dtype() == "BF16" for name in names):  # NumPy has no such type
                return None
            weights |= (own := {name: file.get_tensor(name) for name in names})
        if not all(weight.dtype == np.int8 or np.isfinite(weight).all() for weight in own.values()):
            raise MwpError(f"the weights file {path} is damaged: it holds values that are not finite")
    rows = rounded_rows(weights) if eight_bit else {}
    wanted = shapes | {ROW_SIZES: [max(part.stop for part in rows.values())]} if rows else shapes
    for name in sorted({*weights, *wanted}):
        fits = name in weights and list(weights[name].shape) == wanted.get(name)
        if not fits or (weights[name].dtype == np.int8) != (name in rows):
            raise MwpError(f"{files[0]} is damaged or does not fit its config, starting at {name}")
    return weights | {name: Rounded(weights[name], weights[ROW_SIZES][part]) for name, part in rows.items()}
