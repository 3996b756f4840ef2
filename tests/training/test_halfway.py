import pytest
import torch

from modeling_mwp.training.halfway import Halfway, is_clearly_worse


def test_the_weights_go_halfway_back_and_return():
    layer = torch.nn.Linear(1, 1, bias=False)
    layer.weight.data.fill_(2)
    halfway = Halfway(layer)
    layer.weight.data.fill_(8)
    with halfway.taken():
        assert layer.weight.item() == 5
    assert layer.weight.item() == 8


@pytest.mark.parametrize(
    ("lost", "won", "worse"), [(0, 0, False), (4, 0, False), (5, 0, True), (8, 3, False), (12, 3, True), (0, 9, False)]
)
def test_only_a_loss_beyond_chance_counts(lost, won, worse):
    marks = [False] * lost + [True] * won
    assert is_clearly_worse([*marks, True], [*(not mark for mark in marks), True]) == worse
