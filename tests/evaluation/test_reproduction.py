"""The paper track's runner and tables, on a tiny checkout, and the real page against the real result files."""

import json
import shutil
from pathlib import Path
from statistics import fmean

import pytest
import torch
from click.testing import CliRunner
from filelock import FileLock
from tiny import PROBLEMS, save_tiny_encoder

from modeling_mwp.evaluation.scoring import score
from modeling_mwp.loading import load_solver
from modeling_mwp.settings import Settings
from modeling_mwp.training.recipe import Recipe, load_recipe
from modeling_mwp.training.trainer import Run
from reproduction import running
from reproduction.command import reproduce, tables
from reproduction.plan import Experiment, Plan, load_plan
from reproduction.results import Finished
from reproduction.tables import accuracy_table, breakdown_table, claims_table

ROOT = Path(__file__).parents[2]
ANSWERS = [21, 49, 9, 22, 37]
PLAN = """
[tables.one]
runs = [{ recipe = "tiny", seeds = [4], published = 92.9 }]
[tables.two]
runs = [{ recipe = "other", seeds = [0] }]
"""
PLACES = ("one", "two", "claims", "gold_steps", "unused_quantities")


def invoke(command, root, *arguments, as_ours=True):
    if command is reproduce:
        arguments += ("--data-dir", root / "data", "--output-dir", root / "runs")
        arguments += ("--results-dir", root / "eval/results") * as_ours
    return CliRunner().invoke(command, list(map(str, arguments)), obj=root, catch_exceptions=False)


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """MAWPS's fold N holds problem N, N + 1 times."""
    root = tmp_path_factory.mktemp("checkout")
    recipe = f"""
        track = "paper"
        encoder = '{save_tiny_encoder(root / "encoder")}'
        train = {{ mawps = 1 }}
        epochs = 2
        precision = "float32"
        checkpoint_minutes = 0
        model = {{ decoder_size = 8, max_steps = 3 }}
    """
    files = {
        "eval/reproduction.toml": PLAN,
        "train/recipes/tiny.toml": recipe,
        "train/recipes/other.toml": 'extends = "tiny"',
        "docs/reproduction.md": "".join(f"On {name}.\n<!-- table {name} -->\n<!-- end -->\n" for name in PLACES),
    }
    for fold, (text, equation) in enumerate(PROBLEMS.items()):
        row = {"iIndex": fold, "sQuestion": text, "new_equation": f"X = {equation}", "answer": ANSWERS[fold]}
        files[f"data/mawps/test_{fold}.json"] = json.dumps([row] * (fold + 1))
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root


@pytest.fixture(scope="module")
def finished(checkout):
    """Broken off in its first fold; then run while another process holds its third; then run to the end."""
    update, result = Run._update, checkout / "eval/results/mawps/tiny-seed4.json"

    def breaking(run, batch):
        if run.progress.update:
            raise KeyboardInterrupt
        return update(run, batch)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Run, "_update", breaking)
        assert invoke(reproduce, checkout, "one").exit_code == 1
    with FileLock(checkout / "runs/tiny-seed4/fold2/run.lock"):
        messages = invoke(reproduce, checkout, "one").stderr
    assert "resuming after update 1 of 2" in messages
    assert "another process is at work" in messages
    assert not result.exists()
    assert [path.parent.name for path in sorted(checkout.glob("runs/*/*/training.json"))] == [
        f"fold{fold}" for fold in (0, 1, 3, 4)
    ]
    assert invoke(reproduce, checkout, "tiny").exit_code == 0
    return result


@pytest.fixture
def copy(checkout, finished, tmp_path):
    return shutil.copytree(checkout, tmp_path / "copy", ignore=shutil.ignore_patterns("runs"))


def test_five_folds_make_one_result_file_in_fold_order(checkout, finished):
    result = json.loads(finished.read_text())
    assert (result["track"], result["seed"], result["epochs"]) == ("paper", 4, 2)
    assert [(run["fold"], run["problems"]) for run in result["runs"]] == [(fold, fold + 1) for fold in range(5)]
    assert result["gold_steps"] == [2] * 6 + [1] * 4 + [3] * 5
    assert [epoch for epoch, _ in result["runs"][0]["validation_curve"]] == [1, 2]
    assert "jars" not in finished.read_text()
    assert not list(checkout.glob("runs/*/*/snapshot.safetensors"))


def test_each_fold_is_scored_by_the_model_that_did_not_train_on_it(checkout, finished, monkeypatch, tmp_path):
    scored = []

    def spy(folder, rows):
        record = json.loads((folder / "training.json").read_text())
        scored.append((record["settings"]["fold"], {row["problem"] for row in rows}))
        return score(load_solver(folder, reference=True), rows)

    monkeypatch.setattr(running, "_solver", lambda folder: folder)
    monkeypatch.setattr(running, "score", spy)
    plan = load_plan(checkout / "eval/reproduction.toml", checkout / "train/recipes")
    running.Runner(checkout, checkout / "data", checkout / "runs", tmp_path).run(plan.experiments["tiny"], 4)
    assert scored == [(fold, {text}) for fold, text in enumerate(PROBLEMS)]
    assert (tmp_path / "mawps/tiny-seed4.json").read_text() == finished.read_text()


def test_scoring_takes_the_gpu_if_there_is_one(checkout, finished, monkeypatch):
    monkeypatch.setattr(
        "modeling_mwp.modeling.MwpModel.solver", lambda model, processor: (model.device.type, model.dtype)
    )
    expected = "cuda" if torch.cuda.is_available() else "cpu"
    assert running._solver(checkout / "runs/tiny-seed4/fold0") == (expected, torch.float32)


def test_a_finished_run_is_skipped_even_without_its_weights(copy):
    assert "tiny-seed4: already finished" in invoke(reproduce, copy, "one").stderr
    assert not (copy / "runs").exists()


def test_a_fresh_clone_runs_again_and_compares_with_our_result(copy):
    ours = (copy / "eval/results/mawps/tiny-seed4.json").read_text()
    printed = invoke(reproduce, copy, "tiny", as_ours=False).stdout
    accuracy = f"{fmean(json.loads(ours)['correct']):.1%}"
    assert f"tiny-seed4: {accuracy}; the project's: {accuracy}; the 95% interval" in printed
    assert (copy / "runs/results/mawps/tiny-seed4.json").exists()
    assert (copy / "eval/results/mawps/tiny-seed4.json").read_text() == ours


def test_stale_tables_and_a_stale_plot_fail_the_check(copy):
    assert invoke(tables, copy, "--check").exit_code == 1
    assert invoke(tables, copy).exit_code == invoke(tables, copy, "--check").exit_code == 0
    page = (copy / "docs/reproduction.md").read_text()
    assert "| `other` |  | not run |" in page
    assert "| 5 of 5 |" in page
    assert all(f"On {name}.\n" in page for name in PLACES)

    path = copy / "eval/results/mawps/tiny-seed4.json"
    result = json.loads(path.read_text())
    result["runs"][0]["validation_curve"][0][1] = 0.123
    path.write_text(json.dumps(result))
    assert "stale: reproduction.png;" in invoke(tables, copy, "--check").stderr


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("train/recipes/tiny.toml", "epochs = 2", "epochs = 3", "made with other epochs"),
        ("train/recipes/tiny.toml", "epochs = 2", "generated = 9", "tiny is not on the paper track"),
        ("train/recipes/tiny.toml", "mawps = 1", "mawps = 1, gsm8k = 1", "tiny is not on the paper track"),
        ("eval/reproduction.toml", "seeds", "seed", "lacks 'seeds'"),
        ("eval/reproduction.toml", "[tables.one]", "[tables.one", "cannot read the plan"),
        ("eval/reproduction.toml", "tables.one", "tables.first", "'one' is neither a table (first, two)"),
        ("eval/reproduction.toml", "[4]", "[5]", "no seed 4 for one"),
        ("eval/reproduction.toml", "[4]", "[]", "gives tiny no seeds"),
        ("eval/reproduction.toml", "92.9", "'high'", "is 'high'; expected a number"),
        ("eval/reproduction.toml", "other", "tiny", "lists tiny twice"),
        ("eval/results/mawps/tiny-seed4.json", '"runs"', '"walks"', "has no runs"),
    ],
)
def test_a_wrong_plan_or_result_names_its_cause(copy, file, old, new, cause):
    (copy / file).write_text((copy / file).read_text().replace(old, new))
    result = invoke(reproduce, copy, "one", "--seed", 4)
    assert result.exit_code == 2
    assert cause in result.stderr


def test_one_command_takes_one_precision(copy):
    (copy / "train/recipes/other.toml").write_text('extends = "tiny"\nprecision = "bf16"')
    assert "differ in precision" in invoke(reproduce, copy, "one", "two").stderr


def made_up(name, *right, published=None):
    """One seed for each count in `right`, which solves that many of 200 problems, from the first on."""
    experiment = Experiment(Recipe(name=name, track="paper", train={"svamp": 1}), (0, 1, 2), published)
    facts = {"parameters": 2e7, "epochs": 12, "train_minutes": 30, "validation_accuracy": 0.8}
    facts |= {"gold_equation_accuracy": 0.5, "runs": [{"problems": 200}], "gold_steps": [1] * 100 + [9] * 99 + [None]}
    results = {seed: {**facts, "correct": [index < count for index in range(200)]} for seed, count in enumerate(right)}
    return Finished(experiment, results)


def test_a_row_gives_the_mean_and_spread_of_the_finished_seeds():
    one = made_up("a", 100, 120, published=44.4)
    row = accuracy_table([one.experiment], {"a": one}).splitlines()[-1]
    assert row == "| `a` | 44.4 | 55.0 ± 7.1 | 50.0 | 80.0 | 2 of 3 | 20.0M | 12 | 1.0 |"
    assert breakdown_table("gold_steps", {"a": one}).endswith("| `a` | 100.0 (100) |  |  |  | 10.1 (99) |")


@pytest.mark.parametrize(
    ("first", "second", "verdict"),
    [
        ((140,) * 3, (100,) * 3, "+20.0 ± 5.6 | held"),  # 1.97 * sqrt(0.2 * 0.8 / 199)
        ((100,) * 3, (140,) * 3, "-20.0 ± 5.6 | reversed"),
        ((102,) * 3, (100,) * 3, "+1.0 ± 1.4 | within noise"),
        ((120, 140, 160), (100,) * 3, "+20.0 ± 25.3 | within noise"),  # 4.30 * 10 / sqrt(3) = 24.8 from the seeds
        ((99,) + (100,) * 19, (100,) * 20, "+0.0 ± 0.1 | within noise"),  # -0.025 loses its sign with its digits
        ((140, 140), (100, 100), "+20.0 | too few runs"),
        ((140,) * 3, (), " | not run"),
    ],
)
def test_a_claim_holds_only_beyond_the_noise_of_problems_and_seeds(first, second, verdict):
    a, b = made_up("a", *first, published=44.4), made_up("b", *second, published=44.0)
    done = {name: one for name, one in (("a", a), ("b", b)) if one.by_seed}
    table = claims_table(Plan({}, {"It helps": [(a.experiment, b.experiment)]}), done)
    assert table.endswith(f"| It helps | SVAMP | +0.4 | {verdict} |")


def test_an_ablation_differs_from_the_papers_model_in_its_own_settings_alone():
    plan = load_plan(ROOT / "eval/reproduction.toml", ROOT / "train/recipes")
    expected = {
        "paper-small": {},
        "ordered": {"constructor": "ordered"},
        "unguided": {"question_guidance": False},
        "deduct": {"constructor": "ordered", "question_guidance": False},
        "margin": {"loss": "margin", "stopping": "best_stop", "encoder_lr": 2e-5, "decoder_lr": 2e-5},
        "no-question": {"question": "deleted"},
    }
    for one in plan.tables["ablations"]:
        base = plan.experiments[f"{one.dataset}-paper-small"].recipe
        before, after = ({**vars(recipe), **recipe.model, "name": "", "model": {}} for recipe in (base, one.recipe))
        changed = {key: value for key, value in after.items() if before.get(key) != value}
        assert changed == expected[one.recipe.name.removeprefix(f"{one.dataset}-")]


@pytest.mark.parametrize(
    ("dataset", "epochs", "steps", "constants"),
    [("mawps", 100, 5, 17), ("svamp", 1000, 7, 17), ("math23k", 1000, 10, 2), ("mathqa", 1000, 10, 20)],
)
def test_the_paper_recipes_have_the_papers_settings(dataset, epochs, steps, constants):
    recipe = load_recipe(f"{dataset}-paper", ROOT / "train/recipes")
    model = Settings.from_values(recipe.model)
    assert (recipe.epochs, recipe.batch_size, recipe.encoder_lr, recipe.decoder_lr) == (epochs, 30, 2e-5, 2e-5)
    assert (model.max_steps, len(model.constants), model.decoder_size, model.mlp_layers) == (steps, constants, 768, 2)
    assert (model.loss, model.stopping, model.kept_operands, model.beam_size) == ("margin", "best_stop", None, 1)
    assert ("^" in model.operators) == dataset.startswith("math")
    assert {name for name, value in vars(model).items() if value is True} == {"question_guidance", "constant_pairs"}


def test_the_docs_tables_and_plot_are_current():
    result = invoke(tables, ROOT, "--check")
    assert result.exit_code == 0, result.stderr
