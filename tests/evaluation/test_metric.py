import re
from fractions import Fraction
from pathlib import Path

import evaluate
import numpy as np
import pytest
import torch
from huggingface_hub import RepoCard

from modeling_mwp.evaluation.metrics import is_correct

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "eval" / "value_accuracy"


@pytest.fixture(scope="module")
def metric():
    return evaluate.load(str(FOLDER))


def score(metric, predictions, references, **options):
    return metric.compute(predictions=predictions, references=references, **options)["value_accuracy"]


def test_spellings_of_one_value_are_equal(metric):
    predictions = [10, "10.00", "20/2", "1,000", "2 1/2", "15%", "$4.50", "−3", "１２", Fraction(1, 3), np.float32(0.5)]
    references = ["10", 10, 10.0, 1e3, 2.5, "3/20", 4.5, -3, 12, 0.3333, torch.tensor(0.5)]
    assert score(metric, predictions, references) == 1


def test_what_is_not_a_number_is_wrong(metric):
    predictions = [None, "", "one", "1/0", float("nan"), float("inf"), True, "1 apple", "1e999999", "2 - 1", 1]
    assert score(metric, predictions, [1] * len(predictions)) == 1 / len(predictions)


def test_it_agrees_with_the_packages_own_rule(metric):
    references = [0, 1e-5, 0.5, -1, 7, 1 / 3, -250.75, 1e6, 1e20]
    errors = [0, 1e-9, 0.99e-4, 1.01e-4, 1e-2, 2]
    pairs = [
        (r + sign * error * scale, r) for r in references for error in errors for sign in (1, -1) for scale in (1, r)
    ]
    pairs += [(None, 1), (float("nan"), 1), (float("inf"), 1)]
    for verdict in (True, False):
        chosen = [pair for pair in pairs if is_correct(*pair) is verdict]
        assert score(metric, *zip(*chosen, strict=True)) == verdict


def test_it_agrees_at_the_very_edge_of_the_tolerance(metric):
    pairs = [(round(r + sign * 1e-4 * max(1, r), 8), r) for r in (0, 0.1, 0.3333, 0.5, 1, 3, 100) for sign in (1, -1)]
    assert [score(metric, [p], [r]) for p, r in pairs] == [is_correct(*pair) for pair in pairs]


def test_answers_can_be_added_bit_by_bit(metric):
    metric.add(prediction=None, reference=3)
    metric.add(predictions="7/2", references=3.5)
    metric.add_batch(predictions=[1, 2.01], references=[1, 2])
    assert metric.compute(tolerance=0.01) == {"value_accuracy": 0.75}


@pytest.mark.parametrize(
    ("predictions", "references", "options", "cause"),
    [
        ([1, 2], [1, None], {}, "reference 1"),
        ([1, 2], [1], {}, "2 predictions"),
        ([], [], {}, "no predictions"),
        ("12", "12", {}, "a list"),
        ([1], [1], {"tolerance": -1}, "tolerance"),
    ],
)
def test_a_mistake_is_named(predictions, references, options, cause):
    with pytest.raises(ValueError, match=cause):
        score(evaluate.load(str(FOLDER)), predictions, references, **options)


def test_the_cards_sample_prints_what_it_says(monkeypatch, capsys):
    card = RepoCard.load(FOLDER / "README.md")
    assert (FOLDER / card.data["app_file"]).is_file()
    sample = re.search(r"```python\n(.*?)```", card.text, re.DOTALL)[1]
    monkeypatch.chdir(ROOT)
    exec(sample, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"^# (.*)", sample, re.MULTILINE)
