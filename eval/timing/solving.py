"""The time to solve: our whole path, the bare paper-size encoder, and paper-size decoders on top of it."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import fmean, median
from typing import Any

import torch
from transformers import RobertaConfig, RobertaModel, pipeline

from modeling_mwp import MwpConfig, MwpModel
from modeling_mwp.processing import to_tensors
from modeling_mwp.settings import Settings
from modeling_mwp.solving.fast import FastModel
from modeling_mwp.solving.features import Batch, Featurizer
from modeling_mwp.solving.search import search
from modeling_mwp.solving.solver import Solver, by_length

from .clocks import latency, median_by, milliseconds, per_second

BATCH = 16
Decode = Callable[[Batch, int], object]  # a batch, and the number of steps to take


def _list_problem(count: int) -> str:
    numbers = ", ".join(str(11 + 3 * index) for index in range(count - 1))
    return f"A shop sold {numbers} and 7 pies on different days. How many pies did it sell in all?"


def time_solver(solver: Solver, texts: list[str]) -> dict[str, Any]:
    """From text to solution."""
    solutions = solver.solve(texts)
    times = milliseconds(lambda text: solver.solve([text]), texts)
    return {
        **latency(times),
        "per_second": per_second(solver.solve, [texts], len(texts)),
        "ms_by_steps": median_by((len(solution.steps) for solution in solutions), times),
        "ms_by_quantities": median_by((len(solution.quantities) for solution in solutions), times),
    }


def time_pipeline(folder: Path, texts: list[str]) -> dict[str, Any]:
    task: Any = "math-word-problem"
    solver: Any = pipeline(task, model=str(folder))
    return {**latency(milliseconds(solver, texts)), "per_second": per_second(solver, [texts], len(texts))}


def time_lists(solver: Solver) -> dict[int, dict[str, float]]:
    """Totals of ever more numbers. The steps taken are given too, because stopping early would flatter the time."""
    texts = {count: _list_problem(count) for count in (5, 12, 20, 30)}
    return {
        count: {
            "ms": round(median(milliseconds(solver.solve, [[text]] * 5)), 1),
            "steps": len(solver.solve([text])[0].steps),
        }
        for count, text in texts.items()
    }


def _paper_size(settings: Settings, fast: bool) -> Decode:
    """A random decoder on an encoder with no layers, whose time is next to nothing. It never stops unasked."""
    encoder = RobertaConfig(max_position_embeddings=514, num_hidden_layers=0)
    model = MwpModel(MwpConfig(encoder_config=encoder, **vars(settings))).eval()
    if not fast:
        return lambda batch, _: model.generate(**to_tensors(batch))
    model.get_parameter("decoder.scorer.stop.read_out.bias")[1] = -1e4
    model.get_parameter(f"decoder.scorer.var.{4 * settings.mlp_layers}.weight").zero_()  # so that no pair is skipped
    graphs = model.graphs()
    assert graphs is not None
    weights = {name: tensor.numpy() for name, tensor in model.state_dict().items()}
    runtime = FastModel(graphs, weights, settings).runtime("start", 1)
    return lambda batch, steps: search(runtime, replace(settings, max_steps=steps), batch)


@cache
def bare_encoder() -> Callable[[Batch], object]:
    """One of roberta-base's size, in default float32: the yardstick for speed."""
    encoder = RobertaModel(RobertaConfig(max_position_embeddings=514), add_pooling_layer=False).eval()
    encoder.requires_grad_(False)
    return lambda batch: encoder(torch.from_numpy(batch["input_ids"]), torch.from_numpy(batch["attention_mask"]))


@torch.no_grad()
def time_paper_size(
    featurizer: Featurizer, texts: list[str], steps: list[int], paper: Settings | None
) -> dict[str, Any]:
    """The bare encoder, alone and, given the `paper`'s settings, under each decoder.

    A pruned decoder takes the gold `steps`. The slow unpruned ones run on four of the texts.
    """
    encode = bare_encoder()
    features = [featurizer.features(featurizer.read(text)) for text in texts]
    singles = [featurizer.collate([one]) for one in features]
    batches = [featurizer.collate(group) for group in by_length(features, lambda one: len(one.input_ids), BATCH)]
    bare = milliseconds(encode, singles)
    figures: dict[str, Any] = {"bare": {**latency(bare), "per_second": per_second(encode, batches, len(texts))}}
    if paper is None:
        return figures
    jobs = list(zip(singles, steps, strict=True))

    def on_top(decode: Decode, count: int) -> dict[str, float]:
        alone = milliseconds(lambda job: decode(*job), jobs[:count])
        whole = [ms + encoder_ms for ms, encoder_ms in zip(alone, bare, strict=False)]
        share = fmean(alone) / fmean(bare[:count])
        return {**latency(whole), "problems": len(alone), "decoder_over_encoder": round(share, 2)}

    rival = replace(paper, constructor="ordered", question_guidance=False, mlp_layers=1)
    pruned = replace(paper, stopping="first_stop", constant_pairs=False)
    return figures | {
        **{f"pruned_to_{k}": on_top(_paper_size(replace(pruned, kept_operands=k), True), len(jobs)) for k in (3, 5)},
        "paper": on_top(_paper_size(paper, False), 4),
        "deduct_reasoner": on_top(_paper_size(rival, False), 4),
    }
