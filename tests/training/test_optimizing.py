from dataclasses import asdict

import pytest
import torch
from tiny import PROBLEMS, TEXTS, tiny

from modeling_mwp.errors import MwpError
from modeling_mwp.training.optimizing import Optimizer, rate_factor
from modeling_mwp.training.recipe import Recipe
from modeling_mwp.training.snapshot import Progress, load_snapshot, save_snapshot

MUON = Recipe(name="mine", optimizer="muon", freeze_embeddings=False)


def test_the_rate_warms_up_then_decays():
    assert [rate_factor(update, 10, 0.2) for update in (0, 1, 2, 6, 9)] == [0.5, 1, 1, 0.5, 0.125]


def test_muon_has_the_encoders_hidden_matrices_and_adamw_the_rest():
    model = tiny()[0]
    names = {p: name for name, p in model.named_parameters()}
    adamw, muon = (
        [names[p] for group in part.param_groups for p in group["params"]] for part in Optimizer(model, MUON).parts
    )
    assert muon == [name for p, name in names.items() if name.startswith("encoder.encoder.") and p.dim() == 2]
    assert sorted(adamw + muon) == sorted(names.values())


def test_muon_follows_the_schedule_at_the_encoders_rate():
    model, processor = tiny()
    optimizer = Optimizer(model, MUON)
    matrix = optimizer.parts[1].param_groups[0]["params"][-1]
    before = matrix.detach().clone()
    model(**processor(TEXTS, list(PROBLEMS.values()))).loss.backward()
    optimizer.step(0.0)
    assert torch.equal(matrix, before)
    optimizer.step(0.5)
    size = (matrix - before).square().mean().sqrt().item()
    assert size == pytest.approx(0.2 * 0.5 * MUON.encoder_lr, rel=0.4)  # AdamW's updates have a size of about 0.2


def test_a_snapshot_that_names_no_optimizer_is_adamws(tmp_path):
    model, recipe = tiny()[0], Recipe(name="mine", freeze_embeddings=False)
    older = {key: value for key, value in asdict(recipe).items() if key != "optimizer"}
    save_snapshot(tmp_path, model, Optimizer(model, recipe), Progress(older, update=3))
    assert load_snapshot(tmp_path, model, Optimizer(model, recipe), asdict(recipe)).update == 3
    with pytest.raises(MwpError, match=r"different optimizer$"):
        load_snapshot(tmp_path, model, Optimizer(model, MUON), asdict(MUON))
