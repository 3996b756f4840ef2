import pytest
import torch
from tiny import tiny

from modeling_mwp.training.optimizers import Soap, make_optimizer, rate_factor
from modeling_mwp.training.recipe import Recipe
from modeling_mwp.training.snapshot import Progress, load_snapshot, save_snapshot


def problem(outputs, inputs):
    """Least squares on inputs whose scales differ a hundredfold, along axes that are not the weight's own."""
    torch.manual_seed(0)
    turn = torch.linalg.qr(torch.randn(inputs, inputs)).Q
    data = torch.randn(200, inputs) * torch.logspace(0, -2, inputs) @ turn
    layer, targets = torch.nn.Linear(inputs, outputs, bias=False), data @ torch.randn(inputs, outputs)
    return layer, lambda: (layer(data) - targets).square().mean()


def descend(optimizer, loss, updates):
    for _ in range(updates):
        optimizer.zero_grad()
        loss().backward()
        optimizer.step()
    return loss().item()


def soap(layer, **group):
    return Soap([{"params": [layer.weight], "lr": 0.03, "rotate": True, **group}])


def test_without_rotation_it_is_adamw():
    layer, loss = problem(12, 8)
    descend(soap(layer, rotate=False, weight_decay=0.1), loss, 30)
    other, loss = problem(12, 8)
    descend(torch.optim.AdamW(other.parameters(), lr=0.03, betas=(0.9, 0.99), weight_decay=0.1), loss, 30)
    assert torch.allclose(layer.weight, other.weight, atol=1e-3)


def test_rotation_solves_an_ill_conditioned_problem_sooner():
    rotated, plain = (
        descend(soap(layer, rotate=rotate), loss, 150) for rotate in (True, False) for layer, loss in [problem(12, 8)]
    )
    assert rotated < plain / 5


@pytest.mark.parametrize("shape", [(12, 8), (8, 12), (1, 8)])
def test_it_resumes_exactly(shape, tmp_path):
    layer, loss = problem(*shape)
    start, optimizer = loss().item(), soap(layer)
    descend(optimizer, loss, 20)
    save_snapshot(tmp_path, layer, optimizer, Progress({}))
    assert descend(optimizer, loss, 20) < start / 2
    other, loss = problem(*shape)
    load_snapshot(tmp_path, other, resumed := soap(other), {})
    descend(resumed, loss, 20)
    assert torch.equal(layer.weight, other.weight)


@pytest.mark.parametrize("name", ["adamw", "soap"])
def test_every_weight_but_the_frozen_words_is_optimised_once(name):
    model, _ = tiny()
    groups = make_optimizer(model, Recipe(name="test", optimizer=name)).param_groups
    wanted = [weight for weight in model.parameters() if weight is not model.get_input_embeddings().weight]
    assert sorted(id(weight) for group in groups for weight in group["params"]) == sorted(map(id, wanted))


def test_the_rate_warms_up_then_decays():
    assert [rate_factor(update, 10, 0.2) for update in (0, 1, 2, 6, 9)] == [0.5, 1, 1, 0.5, 0.125]
