"""`mwp export` and the card that it writes."""

import json
import re
import sys

import pytest
from click.testing import CliRunner
from hub_checkpoints import TRAINING, save_bundled_form, trained, write_result
from huggingface_hub import ModelCard
from transformers.dynamic_module_utils import get_imports

from modeling_mwp import solve
from modeling_mwp.cli.main import mwp
from modeling_mwp.hub.card import write_card
from modeling_mwp.hub.training_data import read_training, without_folders
from modeling_mwp.solving.locating import BUNDLED


def run(*arguments):
    return CliRunner().invoke(mwp, list(map(str, arguments)), catch_exceptions=False)


def card_of(training, results):
    return ModelCard(write_card("org/name", *trained(), training, results))


@pytest.fixture(scope="module")
def bundled(tmp_path_factory):
    return save_bundled_form(tmp_path_factory.mktemp("bundled"))


@pytest.fixture(scope="module")
def exported(bundled, tmp_path_factory):
    results, folder = tmp_path_factory.mktemp("results"), tmp_path_factory.mktemp("export")
    write_result(results, "svamp")
    assert run("export", folder, "--model", bundled, "--results-dir", results).exit_code == 0
    return folder


def test_the_bundled_form_has_no_code_and_points_at_none(bundled):
    assert not list(bundled.glob("*.py"))
    assert not any(re.search("auto_map|custom_pipelines", path.read_text()) for path in bundled.glob("*config.json"))


def test_an_export_is_whole_and_keeps_float16_weights(bundled, exported):
    names = {path.name for path in exported.iterdir()}
    assert names >= {"README.md", "handler.py", "requirements.txt", "pipeline.py", "tokenizer.json", "training.json"}
    assert (exported / "model.safetensors").read_bytes() == (bundled / "model.safetensors").read_bytes()
    assert json.loads((exported / "config.json").read_text())["dtype"] == "float32"


def test_the_code_that_travels_needs_only_torch_and_transformers(exported):
    files = list(exported.glob("*.py"))
    imported = {name for file in files for name in get_imports(file)} - sys.stdlib_module_names
    assert imported <= {
        "torch",
        "transformers",
        "tokenizers",
        "numpy",
        "huggingface_hub",
        "safetensors",
    }  # which it brings
    assert not {file.stem for file in files} & {"solver", *imported, *sys.stdlib_module_names}


def test_the_card_has_the_checkpoints_facts(exported):
    card = ModelCard.load(exported / "README.md")
    assert (card.data.language, card.data.base_model, card.data.license) == (["en"], "org/tiny-encoder", "apache-2.0")
    assert [(result.dataset_name, result.metric_value) for result in card.data.eval_results] == [("SVAMP", 58.3)]
    for fact in (
        r"\| MAWPS \(train\) \| 1,500 \|.*\| none stated \|",
        r"\| GSM8K \(train\) \| 2,000 \|.*\| MIT \|",
        r"corpus \(en\) \| 42 \| \*\*Model-written",
        r"\| Generated problems \| 500 an epoch \|.*model-written",
        r"state no licence: MAWPS \(train\), homework.csv",
        r"known weaknesses of such solvers",
        r"\| 1 step \| 75.0% of 40 \|",
        r"worst on problems with 3 or 4 steps: 25.0% right, against 58.3%",
        r"2 of the 32 answers not marked",
    ):
        assert re.search(fact, card.text), fact


def test_an_export_names_no_folder_of_whoever_trained_it(exported):
    assert not [path.name for path in exported.iterdir() if b"/home/someone" in path.read_bytes()]
    assert read_training(exported)["sources"]["<folder 1>/homework.csv"] == {"problems": 7}


@pytest.mark.parametrize(
    ("path", "shipped"),
    [
        ("/home/ann/own.csv:held-out", "<folder 1>/own.csv:held-out"),
        ("/models/bert-base-uncased/", "<folder 1>/bert-base-uncased/"),
        ("C:\\Users\\Ann Lee\\own.csv", "<folder 1>/own.csv"),
        ("\\\\server\\ann\\own.csv", "<folder 1>/own.csv"),
        ("../../ann/own.csv", "<folder 1>/own.csv"),
        ("corpus:/home/ann/en", "corpus:<folder 1>/en"),
        *((kept, kept) for kept in ("/", "org/encoder", "runs/quick-seed0", "corpus:en/rates-01.jsonl")),
    ],
)
def test_a_path_loses_its_folder_wherever_it_stands(path, shipped):
    assert without_folders({"earlier": {path: [path]}}, {}) == {"earlier": {shipped: [shipped]}}


def test_files_of_one_name_stay_apart():
    assert without_folders({"/a/own.csv": 1, "/b/own.csv": 2}, {}) == {"<folder 1>/own.csv": 1, "<folder 2>/own.csv": 2}


def test_the_widgets_outputs_are_the_models(exported):
    widget = ModelCard.load(exported / "README.md").data.widget
    solutions = solve([example["text"] for example in widget], exported, reference=True)
    assert [example["output"]["text"] for example in widget] == list(map(str, solutions))
    assert "Answer: 21" in widget[0]["output"]["text"]


@pytest.mark.parametrize("change", [{"commit": "fff"}, {"validation_accuracy": 0.5}, {"seed": 4}, {"recipe": "big"}])
def test_another_runs_results_are_left_out(tmp_path, change):
    write_result(tmp_path, "svamp", **change)
    card = card_of(TRAINING, tmp_path)
    assert card.data.eval_results is None
    assert "No test results" in card.text


def test_a_result_on_training_problems_is_left_out(tmp_path):
    write_result(tmp_path, "mawps")
    write_result(tmp_path, "gsm8k")
    assert [result.dataset_name for result in card_of(TRAINING, tmp_path).data.eval_results] == ["GSM8K"]


@pytest.mark.parametrize(
    ("encoders", "source", "licence"),
    [
        ("mit", "gsm8k", "mit"),
        ("cc-by-nc-sa-4.0", "gsm8k", "cc-by-nc-sa-4.0"),
        (None, "gsm8k", None),
        ("mit", "svamp", "cc-by-nc-4.0"),
        (None, "svamp", "cc-by-nc-4.0"),
        ("gemma", "svamp", "other"),
    ],
)
def test_the_licence_is_the_encoders_narrowed_by_the_datas(tmp_path, encoders, source, licence):
    changes = {"track": "paper", "encoder_licence": encoders, "sources": {source: {"problems": 3138}}}
    card = card_of(TRAINING | changes, tmp_path)
    assert card.data.license == licence
    assert (f"follow its licence, `{encoders}`" if encoders else "licence is not on record") in card.text
    assert ("and so are the weights" in card.text) == (source == "svamp")
    assert "known weaknesses" not in card.text


def test_non_commercial_data_that_chose_the_checkpoint_at_any_stage_is_named(tmp_path):
    note = "non-commercial use only (CC BY-NC 4.0) helped to choose the checkpoint: ASDiv-A (validation)"
    bundled = read_training(BUNDLED)
    free = TRAINING | {"history": [{"by_source": {"gsm8k:held-out": 0.75}}]}
    cards = [card_of(training, tmp_path) for training in (bundled, free | {"earlier": TRAINING}, free)]
    assert [(note in card.text, card.data.license) for card in cards] == [
        (noted, "apache-2.0") for noted in (True, True, False)
    ]
    assert "; ASDiv outside ASDiv-A (half)." in cards[0].text


def test_a_checkpoint_without_a_training_record_claims_nothing(tmp_path):
    write_result(tmp_path, "svamp")
    card = card_of(None, tmp_path)
    assert (card.data.license, card.data.base_model, card.data.eval_results) == (None, None, None)
    assert "no training record" in card.text


def test_an_export_replaces_nothing(bundled, tmp_path):
    (tmp_path / "README.md").write_text("mine")
    for target, cause in ((tmp_path, "already holds files (README.md)"), (tmp_path / "README.md", "is a file")):
        result = run("export", target, "--model", bundled)
        assert result.exit_code == 2
        assert cause in result.stderr
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("README.md", "mine")]


@pytest.mark.parametrize(
    ("file", "damage", "cause"),
    [
        ("model.safetensors", lambda content: content[:-100], "model.safetensors is damaged"),
        ("config.json", lambda content: content.replace(b'"format_version": 2', b'"format_version": 3'), "upgrade"),
        ("tokenizer_config.json", lambda content: content[:20], "cannot be loaded"),
        ("training.json", lambda content: b"{}", "training.json is damaged"),
    ],
)
def test_an_unsound_checkpoint_is_explained_and_leaves_no_folder(tmp_path, file, damage, cause):
    path = save_bundled_form(tmp_path / "model") / file
    path.write_bytes(damage(path.read_bytes()))
    result = run("export", tmp_path / "out", "--model", tmp_path / "model")
    assert result.exit_code == 2
    assert cause in result.stderr
    assert not (tmp_path / "out").exists()


def test_a_second_stage_lists_the_first_ones_data_too(tmp_path):
    second = {"recipe": "more", "settings": {"start_from": "first"}, "sources": {"gsm8k": {"problems": 90}}}
    card = str(card_of(TRAINING | second | {"earlier": TRAINING}, tmp_path))
    for expected in ("| MAWPS (train) | 1,500 |", "| 2,000, then 90 |", "license: apache-2.0", "Then recipe"):
        assert expected in card
