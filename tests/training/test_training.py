import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path

import pytest
import torch
from click.testing import CliRunner
from filelock import FileLock
from safetensors.torch import load_file
from tiny import PROBLEMS, TEXTS, save_tiny_encoder, tiny

from modeling_mwp import solve
from modeling_mwp.checkpoints import load_pretrained
from modeling_mwp.cli.main import mwp
from modeling_mwp.data.sources import Sources
from modeling_mwp.errors import MwpError
from modeling_mwp.solving.locating import BUNDLED, locate
from modeling_mwp.training.building import build
from modeling_mwp.training.calibration import fit_calibration
from modeling_mwp.training.examples import Preparer
from modeling_mwp.training.launching import launcher_overrides
from modeling_mwp.training.mixture import Mixture, load_sources
from modeling_mwp.training.recipe import Recipe, load_recipe
from modeling_mwp.training.trainer import Run

HOME = Path(__file__).parents[2] / "train"


@pytest.fixture(scope="module")
def recipe(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recipe")
    own = folder / "own.csv"
    own.write_text("Problem;Equation\n" + "".join(f"{text};{equation}\n" for text, equation in PROBLEMS.items()))
    check = folder / "check.csv"  # the same problems in other words, as far as the trainer can tell
    check.write_text(own.read_text().replace("?", " ?"))
    path = folder / "tiny.toml"
    path.write_text(f"""
        encoder = '{save_tiny_encoder(folder / "encoder")}'
        train = {{ '{own}' = 2 }}
        validation = ['{check}']
        epochs = 120
        validate_every = 40
        batch_size = 5
        encoder_lr = 3e-3
        decoder_lr = 3e-3
        precision = "float32"
        model = {{ decoder_size = 32, order_free = true, mark_used = true, see_rest = true }}
    """)
    return path


def run(*arguments):
    return CliRunner().invoke(mwp, ["train", *map(str, arguments)], catch_exceptions=False)


def weights(folder):
    return load_file(folder / "model.safetensors")


@pytest.fixture(scope="module")
def finished(recipe):
    assert run("--recipe", recipe, "--output-dir", recipe.parent / "whole", "--tracker", "tensorboard").exit_code == 0
    return recipe.parent / "whole"


def test_training_on_a_users_file_saves_a_calibrated_model_that_solves(finished):
    assert [solution.answer for solution in solve(TEXTS, finished)] == [21, 49, 9, 22, 37]
    record = json.loads((finished / "training.json").read_text())
    assert record["validation_accuracy"] == max(entry["accuracy"] for entry in record["history"]) == 1
    assert json.loads((finished / "config.json").read_text())["calibration"] != [1.0, 0.0]
    assert list(finished.glob("logs/tiny/events.*"))


def test_a_killed_and_resumed_run_ends_with_the_same_weights(recipe, finished, tmp_path):
    arguments = ["--recipe", str(recipe), "--output-dir", str(tmp_path)]
    with subprocess.Popen(
        [sys.executable, HOME / "run.py", *arguments, "--set", "checkpoint_minutes=0.005"]
    ) as process:
        while process.poll() is None and not (tmp_path / "training.json").exists():  # the first validation
            time.sleep(0.01)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert json.loads((tmp_path / "training.json").read_text())["epochs"] < 120

    assert "different seed" in run(*arguments, "--resume", "--seed", 1).stderr
    assert re.search(r"resuming after update [1-9]", run(*arguments, "--resume").stderr)
    expected = weights(finished)
    assert all(torch.equal(tensor, expected[name]) for name, tensor in weights(tmp_path).items())


@pytest.mark.parametrize(("optimizer", "other"), [("adamw", "muon"), ("muon", "adamw")])
def test_each_optimizer_resumes_exactly(recipe, tmp_path, monkeypatch, optimizer, other):
    settings = [f"optimizer={optimizer}", "max_updates=6", "checkpoint_minutes=0"]
    arguments = ["--recipe", recipe, "--resume", *(f"--set={one}" for one in settings), "--output-dir"]
    run(*arguments, tmp_path / "whole")
    batches = Run._batches
    with monkeypatch.context() as patch:
        patch.setattr(Run, "_batches", lambda self: islice(batches(self), 3))
        run(*arguments, tmp_path / "broken")
    assert "different optimizer" in run(*arguments, tmp_path / "broken", "--set", f"optimizer={other}").stderr
    assert "resuming after update 3 of 6" in run(*arguments, tmp_path / "broken").stderr
    whole, resumed = (load_file(tmp_path / name / "snapshot.safetensors") for name in ("whole", "broken"))
    torch.testing.assert_close(resumed, whole, rtol=0, atol=0)
    assert any(name.endswith("/momentum_buffer") for name in whole) == (optimizer == "muon")


def test_two_processes_that_accumulate_train_as_one_pass_does(recipe, tmp_path):
    no_dropout = "encoder_settings={hidden_dropout_prob=0.0,attention_probs_dropout_prob=0.0}"
    arguments = ["--recipe", str(recipe), "--set", no_dropout, "--set", "max_updates=6", "--set", "generated=5"]
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    launch = "-m accelerate.commands.launch --multi_gpu --num_processes 2"
    launch += f" --main_process_ip 127.0.0.1 --main_process_port {port}"
    launch += " --gradient_accumulation_steps 3"  # six pieces of five problems, so one is empty
    command = [
        sys.executable,
        *launch.split(),
        "-m",
        "modeling_mwp",
        "train",
        *arguments,
        "--output-dir",
        tmp_path / "two",
    ]
    subprocess.run(command, env={**os.environ, "ACCELERATE_USE_CPU": "true"}, check=True, timeout=300)
    record = json.loads((tmp_path / "two/training.json").read_text())
    assert (record["processes"], record["settings"]["accumulate"]) == (2, 3)

    run(*arguments, "--output-dir", tmp_path / "one")
    run(*arguments, "--output-dir", tmp_path / "untrained", "--set", "decoder_lr=0")
    one, two, untrained = (
        weights(tmp_path / name)["decoder.quantity_input.0.weight"] for name in ("one", "two", "untrained")
    )
    assert (one - two).norm() < 0.01 * (one - untrained).norm()


@pytest.mark.parametrize(
    ("options", "settings"),
    [
        ("", ["bf16", 1, 1.0]),
        ("--mixed_precision no --gradient_accumulation_steps 4 --gradient-clipping=0.5", ["float32", 4, 0.5]),
    ],
)
def test_the_launchers_options_change_the_recipe_and_its_defaults_do_not(recipe, tmp_path, options, settings):
    (tmp_path / "half.toml").write_text(f"extends = '{recipe}'\nprecision = 'bf16'\nmax_updates = 1")
    launch = [Path(sys.executable).with_name("accelerate"), "launch", *options.split()]
    subprocess.run([*launch, HOME / "run.py", "--recipe", tmp_path / "half.toml", "--output-dir", tmp_path], check=True)
    used = json.loads((tmp_path / "training.json").read_text())["settings"]
    assert [used[name] for name in ("precision", "accumulate", "clip")] == settings


def test_accelerates_environment_counts_too_and_fp16_is_refused(recipe, tmp_path, monkeypatch):
    monkeypatch.setenv("ACCELERATE_GRADIENT_ACCUMULATION_STEPS", "4")
    monkeypatch.setenv("ACCELERATE_MIXED_PRECISION", "bf16")
    assert launcher_overrides() == ["precision=bf16", "accumulate=4"]
    monkeypatch.setenv("ACCELERATE_MIXED_PRECISION", "fp16")
    assert "mixed precision is fp16" in run("--recipe", recipe, "--output-dir", tmp_path).stderr


@pytest.mark.parametrize("writer", ["training.snapshot.save_file", "checkpoints.MwpProcessor.save_pretrained"])
def test_what_a_run_was_writing_when_it_was_killed_is_removed(recipe, finished, tmp_path, writer):
    arguments = ["--recipe", str(recipe), "--output-dir", str(tmp_path), "--set", "max_updates=1", "--resume"]
    code = f"""
import os, pathlib, runpy, modeling_mwp.training.trainer

def die(_, target, **options):  # like safetensors, which writes to a random name and then renames
    (target if target.is_dir() else target.parent).joinpath(".tmpAbc123").touch()
    os._exit(9)

modeling_mwp.{writer} = die
runpy.run_path({str(HOME / "run.py")!r}, run_name="__main__")
"""
    assert subprocess.run([sys.executable, "-c", code, *arguments]).returncode == 9
    assert list(tmp_path.rglob(".tmpAbc123"))
    assert run(*arguments).exit_code == 0
    assert {path.name for path in tmp_path.iterdir()} == {path.name for path in finished.iterdir()} - {"logs"}


@pytest.mark.parametrize("length", [0, 100])
def test_a_cache_that_was_cut_off_is_made_again(tmp_path, monkeypatch, length):
    monkeypatch.setattr("modeling_mwp.training.examples.cached_assets_path", lambda *_, **__: tmp_path)
    preparer = Preparer(tiny()[1], [], None)
    rows = [{"problem": text, "equation": equation} for text, equation in PROBLEMS.items()]
    made = preparer.cached(rows)
    (path,) = tmp_path.rglob("*.json")
    whole = path.read_bytes()
    path.write_bytes(whole[:length])
    assert (preparer.cached(rows), path.read_bytes()) == (made, whole)


def test_fine_tuning_starts_from_a_checkpoint(recipe, finished, tmp_path):
    changes = [f"start_from='{finished}'", "model={}", "max_updates=1", "encoder_lr=1e-6", "decoder_lr=1e-6"]
    assert run("--recipe", recipe, "--output-dir", tmp_path, *(f"--set={one}" for one in changes)).exit_code == 0
    assert solve(TEXTS[4], tmp_path).answer == 37


def test_small_names_the_bundled_model_and_is_recorded_as_that_word(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.toml").write_text("start_from = 'small'\ngenerated = 2\nheld_out = 2\nprecision = 'float32'")
    assert run("--recipe", "mine.toml").exit_code == 0
    record = json.loads(Path("runs/mine-seed0/training.json").read_text())
    assert record["settings"]["start_from"] == "small"
    assert record["earlier"] == json.loads((BUNDLED / "training.json").read_text())


def test_a_checkpoint_named_small_comes_before_the_bundled_model(finished, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("small").symlink_to(finished)
    assert locate("small").resolve() == finished.resolve()


def test_built_in_recipes_are_found_from_any_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert re.search("one of: .*quick", run("--recipe", "nope").stderr)


def test_fine_tuning_can_add_constants_and_the_count_mark_and_keeps_every_weight(finished):
    old = load_pretrained(finished)[0]
    additions = {"constants": [2, 2.54], "mark_count": True}
    model, processor = build(Recipe(name="mine", start_from=str(finished), model=additions), ["en"])
    assert model.config.constants == [*old.config.constants, "2.54"]
    assert model.config.mark_count
    grown = model.state_dict()
    assert all(torch.equal(grown[name][: len(weight)], weight) for name, weight in old.state_dict().items())
    assert (model.decoder.constants.weight[-1] - old.decoder.constants.weight.mean(0)).std() < 0.4
    assert model(**processor(["How many cm are 7 inches?"], ["7 * 2.54"])).loss.isfinite()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [({"decoder_size": 64, "constants": [9]}, "remove decoder_size$"), ({"mark_count": False}, "cannot be turned off")],
)
def test_fine_tuning_refuses_other_changes_to_the_model(changes, cause):
    with pytest.raises(MwpError, match=cause):
        build(Recipe(name="mine", start_from=str(BUNDLED), model=changes), ["en"])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--recipe", "nope"], "unknown recipe 'nope'; give a .toml file or one of: "),
        (["--data-dir", "no/such/folder"], "data folder no/such/folder does not exist"),
        (["--set", "epoch=2"], "did you mean epochs?"),
        (["--set", "epochs=two"], "epochs is 'two'; expected int"),
        (["--set", "batch_size=0"], "batch_size is 0"),
        (["--set", "model.loss=hinge"], "loss is 'hinge'"),
        (["--set", "format_version=2"], "format 2"),
        (["--set", "train={nowhere=1}"], "'nowhere' is neither a file nor"),
        (["--set", "encoder=./no/encoder"], "cannot load the encoder"),
        (["--set", "question=first"], "question is 'first'"),
        (["--set", "model.constants=100"], "model.constants is 100"),
        (["--set", "model.decoder_dropout=10"], "decoder_dropout is 10"),
        (["--set", "encoder_settings.hidden_size=64"], "cannot load the encoder"),
        (["--set", "validation=['svamp:test']"], "svamp:test is a test split"),
        (["--set", "optimizer=sgd"], "optimizer is 'sgd'; expected adamw or muon"),
        (["--tracker", "abacus"], "abacus"),
    ],
)
def test_a_wrong_run_names_its_cause(recipe, arguments, cause, tmp_path):
    result = run("--recipe", recipe, "--output-dir", tmp_path, *arguments)
    assert result.exit_code == 2
    assert cause in result.stderr


def test_two_runs_cannot_share_a_folder(recipe, tmp_path):
    with FileLock(tmp_path / "run.lock"):
        assert "another process is training in" in run("--recipe", recipe, "--output-dir", tmp_path).stderr
    assert not list(tmp_path.glob("*.safetensors"))


def test_an_earlier_run_is_not_overwritten(recipe, finished):
    assert "already holds a run" in run("--recipe", recipe, "--output-dir", finished).stderr


@pytest.mark.parametrize("path", sorted(HOME.glob("recipes/*.toml")), ids=lambda path: path.stem)
def test_every_recipe_loads_and_released_ones_never_train_on_asdiv(path):
    loaded = load_recipe(path.stem, path.parent)
    assert loaded.name == path.stem
    assert loaded.track == "paper" or not any(name.startswith(("svamp", "asdiv")) for name in loaded.train)


def test_a_recipe_cannot_extend_itself(tmp_path):
    (tmp_path / "loop.toml").write_text('extends = "loop"')
    with pytest.raises(MwpError, match="extends itself"):
        load_recipe("loop", tmp_path)


def test_epochs_are_seeded_bucketed_and_free_of_excluded_problems(recipe, tmp_path):
    own = str(recipe.parent / "own.csv")
    near_copy = tmp_path / "test.jsonl"
    near_copy.write_text(json.dumps({"problem": TEXTS[0].replace("18", "90").upper(), "answer": 93}))
    settings = Recipe(
        name="mix",
        encoder=str(recipe.parent / "encoder"),
        train={own: 2},
        generated=80,
        unanswerable=4,
        epochs=2,
        validation=[str(recipe.parent / "check.csv")],
        exclude=[str(near_copy)],
        batch_size=8,
    )
    sources = Sources(HOME / "corpus")
    mixture = Mixture(settings, load_sources(settings, sources)[0], sources, build(settings, ["en"])[1])
    assert mixture.report[own] == {"problems": 4, "dropped": {"matches a validation or test problem": 1}}
    batches = mixture.batches(0)
    assert batches == mixture.batches(0) != mixture.batches(1)
    examples = [example for batch in batches for example in batch]
    assert (len(examples), sum(example.equation is None for example in examples)) == (92, 4)
    assert TEXTS[0] not in [example.problem for example in examples]
    lengths = [
        len(e.features.input_ids)
        for batch in sorted(batches, key=lambda b: len(b[0].features.input_ids))
        for e in batch
    ]
    assert lengths == sorted(lengths)


def test_held_out_problems_are_not_trained_on(recipe):
    own = str(recipe.parent / "own.csv")
    training, validation = load_sources(Recipe(name="own", train={own: 1}), Sources(HOME / "corpus"))
    assert sorted(row["problem"] for row in training[own] + validation[f"{own}:held-out"]) == sorted(TEXTS)


def test_calibration_finds_the_line_that_made_the_data():
    generator = torch.Generator().manual_seed(0)
    odds = 3 * torch.randn(5000, generator=generator)
    correct = torch.rand(5000, generator=generator) < (0.5 * odds - 1).sigmoid()
    assert fit_calibration(odds.sigmoid().tolist(), correct.tolist()) == pytest.approx([0.5, -1], abs=0.08)


def test_fine_tuning_on_a_few_rows_rehearses_and_keeps_the_calibration(recipe, finished, tmp_path):
    (tmp_path / "mine.toml").write_text(f"start_from = '{finished}'\ntrain = {{ '{recipe.parent / 'own.csv'}' = 1 }}")
    assert (
        run(
            "--recipe", tmp_path / "mine.toml", "--output-dir", tmp_path / "run", "--set", "precision=float32"
        ).exit_code
        == 0
    )
    before, after = (json.loads((folder / "config.json").read_text()) for folder in (finished, tmp_path / "run"))
    assert after["calibration"] == before["calibration"]
    assert json.loads((tmp_path / "run/training.json").read_text())["sources"]["corpus:"]["problems"] == 3 * 4


@pytest.mark.parametrize(("rehearsal", "share"), [(3, 0.5), (0, 1)])
def test_fine_tuning_that_gains_nothing_goes_only_halfway(recipe, finished, tmp_path, rehearsal, share):
    (tmp_path / "mine.toml").write_text(f"start_from = '{finished}'\ntrain = {{ '{recipe.parent / 'own.csv'}' = 1 }}")
    settings = ["--set", f"rehearsal={rehearsal}", "--set", "precision=float32"]
    run("--recipe", tmp_path / "mine.toml", "--output-dir", tmp_path / "run", *settings)
    name = "decoder.constants.weight"
    start, saved = (weights(folder)[name] for folder in (finished, tmp_path / "run"))
    tuned = load_file(tmp_path / "run/snapshot.safetensors")[f"model/{name}"]
    assert not torch.equal(start, tuned)
    assert torch.allclose(saved, start.lerp(tuned, share), atol=1e-6)


def test_a_recipe_changes_the_tokenizer(recipe):
    def reads_case(*settings):
        featurizer = build(load_recipe(str(recipe), HOME, settings), ["en"])[1].featurizer
        return featurizer.tokenizer.encode("Jars").ids != featurizer.tokenizer.encode("jars").ids

    assert not reads_case()
    assert reads_case("tokenizer_settings.do_lower_case=false")
