"""Runs in rounds: their rates, their mean weights, their teacher, and going on with more of them."""

import json
import random
from itertools import islice

import pytest
import torch
from click.testing import CliRunner
from safetensors.torch import load_file
from tiny import PROBLEMS, TEXTS, overfit, save_tiny_encoder, tiny

from modeling_mwp import solve
from modeling_mwp.checkpoints import save_pretrained
from modeling_mwp.cli.main import mwp
from modeling_mwp.data.unanswerable import make_vague
from modeling_mwp.errors import ProblemError
from modeling_mwp.reading import read_problem
from modeling_mwp.training.optimizing import round_factor
from modeling_mwp.training.recipe import Recipe
from modeling_mwp.training.trainer import Run


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rounds")
    rows = "Problem;Equation\n" + "".join(f"{text};{equation}\n" for text, equation in PROBLEMS.items())
    (folder / "own.csv").write_text(rows)
    (folder / "more.csv").write_text(rows.replace("?", "?!"))
    (folder / "check.csv").write_text(rows.replace("?", " ?"))
    save_tiny_encoder(folder / "encoder")
    return folder


def train(home, folder, rounds, *options, settings="model = { decoder_size = 32 }\naverage = 4"):
    """Each round is a file, its passes and the round's other lines. A pass is one update."""
    text = f"encoder = '{home / 'encoder'}'\nvalidation = ['{home / 'check.csv'}']\n{settings}\nbatch_size = 5\n"
    text += "precision = 'float32'\ncheckpoint_minutes = 0\nencoder_lr = 3e-3\ndecoder_lr = 3e-3\n"
    text += "".join(f"[[rounds]]\ntrain = {{ '{home / name}' = {passes} }}\n{more}\n" for name, passes, more in rounds)
    (home / "recipe.toml").write_text(text)
    arguments = ["train", "--recipe", home / "recipe.toml", "--output-dir", folder, "--resume", *options]
    return CliRunner().invoke(mwp, list(map(str, arguments)), catch_exceptions=False)


FIRST, SECOND = ("own.csv", 6, ""), ("more.csv", 4, "rate = [1, 0]")


def stop_after(monkeypatch, updates):
    batches = Run._batches
    monkeypatch.setattr(Run, "_batches", lambda self: islice(batches(self), updates))


def test_a_round_follows_its_line_and_warms_up_only_where_it_starts_higher():
    recipe = Recipe(name="", warmup=0.5, rounds=[{}, {"rate": [1, 0.2]}, {"rate": [0.6, 0.6]}])
    rates = [round_factor(recipe, epoch, done, 4) for epoch in range(3) for done in range(4)]
    assert rates == pytest.approx([0.5, 1, 1, 1, 1, 0.8, 0.6, 0.4, 0.4, 0.6, 0.6, 0.6])


@pytest.mark.parametrize("updates", [3, 6])
def test_a_round_that_is_added_later_gives_the_weights_of_one_planned_from_the_start(home, tmp_path, updates):
    train(home, tmp_path / "whole", [FIRST, SECOND])
    with pytest.MonkeyPatch.context() as patch:
        stop_after(patch, updates)
        train(home, tmp_path / "grown", [FIRST])
    assert "different rounds" in train(home, tmp_path / "grown", [("own.csv", 6, "rate = [1, 0]"), SECOND]).stderr
    assert f"resuming after update {updates} of 10" in train(home, tmp_path / "grown", [FIRST, SECOND]).stderr
    whole, grown = (load_file(tmp_path / name / "snapshot.safetensors") for name in ("whole", "grown"))
    torch.testing.assert_close(grown, whole, rtol=0, atol=0)
    history = json.loads((tmp_path / "grown/training.json").read_text())["history"]
    assert [(entry["epoch"], entry["update"]) for entry in history] == [(1, 6), (2, 10)]


def test_an_interrupted_run_is_finished_with_its_mean_weights(home, tmp_path, monkeypatch):
    rounds = [("own.csv", 20, ""), SECOND]
    assert "no update to finish with" in train(home, tmp_path, rounds, "--finish").stderr
    stop_after(monkeypatch, 15)
    train(home, tmp_path, rounds)
    assert not (tmp_path / "config.json").exists()
    assert train(home, tmp_path, rounds, "--finish").exit_code == 0

    record = json.loads((tmp_path / "training.json").read_text())
    assert (record["epochs"], list(record["sources"])) == (0.75, [str(home / "own.csv")])
    name, snapshot = "decoder.constants.weight", load_file(tmp_path / "snapshot.safetensors")
    saved = load_file(tmp_path / "model.safetensors")[name]
    assert not torch.equal(saved, snapshot[f"model/{name}"])
    assert any(torch.equal(saved, mean) for key, mean in snapshot.items() if key.endswith("/mean"))


def test_imitation_alone_gives_a_new_encoder_its_teachers_answers(home, tmp_path):
    save_pretrained(*overfit(*tiny(mark_used=True)), tmp_path / "teacher")
    settings = f"teacher = '{tmp_path / 'teacher'}'\nencoder_dropout = 0.0\nmodel = {{ attention_blocks = 1 }}"
    rounds, quick = [("own.csv", 150, "imitation = 1\nrate = [1, 0]")], "--set=checkpoint_minutes=9"
    assert train(home, tmp_path / "pupil", rounds, quick, settings=settings).exit_code == 0
    assert [solution.answer for solution in solve(TEXTS, tmp_path / "pupil")] == [21, 49, 9, 22, 37]
    pupil, teacher = (load_file(tmp_path / name / "model.safetensors") for name in ("pupil", "teacher"))
    assert torch.equal(pupil["decoder.scorer.expr.0.weight"], teacher["decoder.scorer.expr.0.weight"])


@pytest.mark.parametrize(
    ("more", "settings", "cause"),
    [
        ("rates = [1, 0]", "", "rounds.rates; did you mean rate"),
        ("rate = [1]", "", "a start and an end"),
        ("imitation = 0.5", "", "needs a teacher"),
        ("", "epochs = 2", "no train or epochs"),
        ("", "languages = ['fr']", "en, zh or both"),
        ("", "teacher = 'small'\nstart_from = 'small'", "not both"),
        ("", "teacher = 'small'\nmodel = { decoder_size = 32 }", "remove decoder_size"),
    ],
)
def test_a_wrong_recipe_is_named(home, tmp_path, more, settings, cause):
    assert cause in train(home, tmp_path, [("own.csv", 1, more)], settings=settings).stderr


@pytest.mark.parametrize(
    ("text", "needed", "before", "after"),
    [
        ("Ida, who is 9, buys 4 pens for $3 each. What does she pay?", {1}, "Ida, who is 9, buys ", " pens for $3"),
        ("Ida buys 4 pens for $3 each. What does she pay?", {1}, "Ida buys 4 pens for ", " each."),
        ("小明买了4支笔，每支8元，一共多少元？", {1}, "小明买了4支笔，每支", "元，一共"),
    ],
)
def test_a_vague_word_takes_the_place_of_a_needed_number_alone(text, needed, before, after):
    vague = make_vague(read_problem(text), needed, random.Random(0))
    assert vague.startswith(before)
    assert after in vague
    assert len(read_problem(vague).quantities) == len(read_problem(text).quantities) - 1


def test_a_number_that_is_said_twice_is_not_made_vague():
    with pytest.raises(ProblemError):
        make_vague(read_problem("Ida has 4 pens at $3 each. What do the 4 pens cost?"), {0}, random.Random(0))
