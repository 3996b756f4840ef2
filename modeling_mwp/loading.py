"""From a checkpoint to a solver: on its exported graphs where it can be, and else on PyTorch."""

import os
from functools import lru_cache
from pathlib import Path

from tokenizers import Tokenizer

from .errors import MwpError, needing_extras
from .settings import Settings
from .solving.fast import BATCH_TOKENS, FastModel
from .solving.features import Featurizer
from .solving.graphs import Graphs
from .solving.locating import GRAPHS_NAME, best_for, locate, read_json, weight_files
from .solving.routing import SolverByLanguage
from .solving.solver import BaseSolver, Solver
from .solving.weights import read_weights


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


@lru_cache(maxsize=4)
def _load(folder: Path, reference: bool, modified: int) -> Solver:
    config = read_json(locate(folder) / "config.json")  # checks its files again, since they may have changed
    graphs = None if reference else Graphs.load(folder / GRAPHS_NAME, config)
    if graphs is None or (weights := read_weights(folder, graphs.shapes, config.get("eight_bit", False))) is None:
        why = (
            "the reference path"
            if reference
            else f"{folder} has bfloat16 weights, or no graphs that fit its config.json, so it"
        )
        with needing_extras(why):
            from .checkpoints import load_pretrained  # imports transformers, which takes seconds
        model, processor = load_pretrained(folder)
        solver, words = model.solver(processor, reference), model.config.encoder_config.vocab_size
    else:
        settings, words = Settings.from_values(config), len(weights[graphs.words])
        solver = Solver(_read_featurizer(folder, settings), FastModel(graphs, weights, settings).generate, BATCH_TOKENS)
    positions = config["encoder_config"].get("max_position_embeddings", solver.featurizer.max_tokens)
    if solver.featurizer.tokenizer.get_vocab_size() > words or solver.featurizer.max_tokens > positions:
        raise MwpError(
            f"{weight_files(folder)[0]} does not fit its config or tokenizer: it has too few words or positions"
        )
    return solver


@lru_cache(maxsize=8)
def _located(model: str | Path | None, revision: str | None, working_directory: Path) -> Path:
    return locate(model, revision).resolve()


def load_checkpoint(model: str | Path | None = None, revision: str | None = None, reference: bool = False) -> Solver:
    """Loads a checkpoint, or returns it from memory if it was among the last four and its folder has not changed."""
    folder = _located(model, revision, Path.cwd())
    return _load(
        folder, reference, folder.is_dir() and max((file.stat().st_mtime_ns for file in os.scandir(folder)), default=0)
    )


def load_solver(model: str | Path | None = None, revision: str | None = None, reference: bool = False) -> BaseSolver:
    """The named checkpoint. With none, each question goes to the most accurate bundled model for its language."""
    if not isinstance(model, str | Path | None):
        raise MwpError(f"model is of type {type(model).__name__}; expected a checkpoint folder or a Hub id")
    if model is None and revision is None:
        return SolverByLanguage(lambda language: load_checkpoint(best_for(language), reference=reference))
    return load_checkpoint(model, revision, reference)
