"""Folders that lie beside the package in a checkout, and inside it in a wheel (see pyproject.toml)."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE / "_shipped" if (_PACKAGE / "_shipped").is_dir() else _PACKAGE.parent

HUB_CARD = _ROOT / "hub_card"
RESULTS = _ROOT / "eval" / "results"
TRAIN = _ROOT / "train"
