"""The time of a training update, against the encoder's own share of it."""

import itertools
from collections import Counter
from collections.abc import Mapping

import torch

from modeling_mwp.checkpoints import quiet
from modeling_mwp.data.sources import Rows
from modeling_mwp.processing import to_tensors
from modeling_mwp.training.building import build
from modeling_mwp.training.cpu import tune_for_training
from modeling_mwp.training.examples import Preparer
from modeling_mwp.training.optimizing import Optimizer
from modeling_mwp.training.recipe import Recipe

from .clocks import milliseconds

BATCHES = 2


def time_training(recipe: Recipe, rows: Rows, language: str) -> dict[str, float]:
    tune_for_training()
    with quiet():
        model, processor = build(recipe, [language])
    optimizer = Optimizer(model.train(), recipe)
    usable = Preparer(processor, [], recipe.max_train_tokens).examples(rows, Counter())
    examples = sorted(itertools.islice(usable, 1024), key=lambda example: len(example.features.input_ids))
    # One batch from the middle of each half by length, as length bucketing gives them.
    starts = [(2 * index + 1) * len(examples) // (2 * BATCHES) - recipe.batch_size // 2 for index in range(BATCHES)]
    chunks = [examples[start : start + recipe.batch_size] for start in starts]
    collate = processor.featurizer.collate
    batches = [to_tensors(collate([e.features for e in one], [e.labels[0] for e in one])) for one in chunks]

    def update(batch: Mapping[str, torch.Tensor]) -> None:
        model(**batch).loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), recipe.clip)
        optimizer.step()
        optimizer.zero_grad()

    def encoder_alone(batch: Mapping[str, torch.Tensor]) -> None:
        model.run_encoder(batch["input_ids"], batch["attention_mask"]).last_hidden_state.sum().backward()
        optimizer.zero_grad()

    whole, encoder = sum(milliseconds(update, batches)), sum(milliseconds(encoder_alone, batches))
    return {
        "per_second": round(1000 * BATCHES * recipe.batch_size / whole, 1),
        "update_over_encoder": round(whole / encoder, 2),
    }
