"""The time to solve: our whole path, the bare paper-size encoder, and paper-size decoders on top of it."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean, median
from typing import Any

import torch
from transformers import RobertaConfig, RobertaModel

from ...checkpoints import load_pretrained, save_pretrained
from ...decoder import Decoder
from ...decoding import search
from ...features import Featurizer
from ...settings import Settings
from ...solver import Solver
from .timing import latency, median_by, milliseconds, per_second

BATCH = 16
Batch = Mapping[str, torch.Tensor]


@torch.no_grad()
def save_deepened(source: Path, target: Path, layers: int) -> None:
    """The same BERT-like model with idle layers on top: the cost of a deeper encoder, and the same steps to decode."""
    model, processor = load_pretrained(source)
    stack = model.encoder.encoder.layer
    last_norm = copy.deepcopy(stack[-1].output.LayerNorm)
    while len(stack) < layers:
        stack[-1].output.LayerNorm.reset_parameters()
        stack.append(idle := copy.deepcopy(stack[-1]))
        for block in (idle.attention.output, idle.output):
            block.dense.weight.zero_()
            block.dense.bias.zero_()
            block.LayerNorm.reset_parameters()
    stack[-1].output.LayerNorm = last_norm
    model.config.encoder_config.num_hidden_layers = len(stack)
    save_pretrained(model, processor, target, half=True, code=False)


def _list_problem(count: int) -> str:
    numbers = ", ".join(str(11 + 3 * index) for index in range(count - 1))
    return f"A shop sold {numbers} and 7 pies on different days. How many pies did it sell in all?"


def time_solver(solver: Solver, texts: list[str]) -> dict[str, Any]:
    """From text to solution."""
    solutions = solver.solve(texts)
    times = milliseconds(lambda text: solver.solve([text]), texts)
    lists = {count: milliseconds(solver.solve, [[_list_problem(count)]] * 3) for count in (5, 10, 20, 30)}
    return {
        **latency(times),
        "per_second": per_second(solver.solve, [texts], len(texts)),
        "ms_by_steps": median_by((len(solution.steps) for solution in solutions), times),
        "ms_by_quantities": median_by((len(solution.quantities) for solution in solutions), times),
        "ms_for_a_list_of": {count: round(median(found), 1) for count, found in lists.items()},
    }


def _decoders(paper: Settings) -> Iterator[tuple[str, Decoder, bool]]:
    """Each with whether it ends at the first stop. Their weights are random, and set so as never to stop unasked."""
    for name, settings in {
        "pruned": replace(paper, stopping="first_stop", kept_operands=5, constant_pairs=False),
        "paper": replace(paper),
        "deduct_reasoner": replace(paper, constructor="ordered", question_guidance=False, mlp_layers=1),
    }.items():
        decoder = Decoder(settings, 768).eval()
        if settings.stopping == "first_stop":
            *_, bias = decoder.scorer.stop.parameters()
            bias.data[1] = -1e4
        yield name, decoder, settings.stopping == "first_stop"


@torch.inference_mode()
def time_paper_size(featurizer: Featurizer, texts: list[str], steps: list[int], paper: Settings) -> dict[str, Any]:
    """A roberta-base-sized encoder in default float32, alone and under each decoder.

    A decoder that ends at the first stop takes the gold `steps`. The others take all, on a tenth of the texts.
    """
    encoder = RobertaModel(RobertaConfig(max_position_embeddings=514), add_pooling_layer=False).eval()
    features = [featurizer.features(featurizer.read(text)) for text in texts]
    singles = [featurizer.collate([one]) for one in features]
    features.sort(key=lambda one: len(one.input_ids))
    batches = [featurizer.collate(features[start : start + BATCH]) for start in range(0, len(features), BATCH)]

    def encode(batch: Batch) -> torch.Tensor:
        return encoder(batch["input_ids"], batch["attention_mask"]).last_hidden_state

    def decode(job: tuple[Decoder, Batch, torch.Tensor, int]) -> None:
        decoder, batch, hidden, count = job
        decoder.settings.max_steps = count
        state = decoder.start(hidden, *list(batch.values())[1:])
        search(decoder, state)

    bare = milliseconds(encode, singles)
    figures: dict[str, Any] = {"bare": {**latency(bare), "per_second": per_second(encode, batches, len(texts))}}
    hidden = [torch.randn(*batch["input_ids"].shape, 768) for batch in singles]
    for name, decoder, stops in _decoders(paper):
        counts: Sequence[int] = steps if stops else [paper.max_steps] * max(2, len(texts) // 10)
        alone = milliseconds(decode, list(zip([decoder] * len(counts), singles, hidden, counts, strict=False)))
        whole = [ms + encoder_ms for ms, encoder_ms in zip(alone, bare, strict=False)]
        share = fmean(alone) / fmean(bare[: len(alone)])
        figures[name] = {**latency(whole), "problems": len(alone), "decoder_over_encoder": round(share, 2)}
    return figures
