import copy
import json

import pytest
import torch
from datasets import Dataset
from hub_checkpoints import save_bundled_form, trained
from tiny import TEXTS, answers, overfit, tiny
from transformers import pipeline
from transformers.pipelines.pt_utils import KeyDataset

from modeling_mwp.errors import MwpError
from modeling_mwp.settings import Settings
from modeling_mwp.solving.fast import FastModel

ANSWERS = [21, 49, 9, 22, 37]


@pytest.fixture(scope="module")
def solver():
    model, processor = trained()
    return pipeline("math-word-problem", model=model, processor=processor, device="cpu")


@pytest.fixture
def batch_sizes(solver, monkeypatch):
    sizes, solve_batch = [], FastModel._solve
    monkeypatch.setattr(FastModel, "_solve", lambda *a: sizes.append(len(a[-1]["input_ids"])) or solve_batch(*a))
    return sizes


def found(records):
    return [record["answer"] for record in records]


def test_a_string_gives_the_packages_record(solver):
    record = solver(TEXTS[0])
    expected = answers(*trained(), TEXTS[:1])[0].to_dict()
    assert (
        record
        == json.loads(json.dumps(record))
        == expected | {"confidence": pytest.approx(expected["confidence"], abs=0.01)}
    )
    assert (
        pipeline("math-word-problem", model=solver.model, processor=solver.processor, reference=True)(TEXTS[0])
        == expected
    )
    assert (record["answer"], record["exact"], record["error"]) == (21, "21", None)


def test_the_fast_path_follows_a_change_to_the_weights():
    model, processor = tiny()
    solver = pipeline("math-word-problem", model=model, processor=processor, device="cpu")
    assert found(solver(TEXTS)) != ANSWERS
    overfit(model, processor)
    assert found(solver(TEXTS)) == ANSWERS


CHANGES = {
    "through data": lambda model: [weight.data.mul_(0.3) for weight in model.decoder.parameters()],
    "other tensors": lambda model: model.load_state_dict(
        tiny(**vars(Settings.from_values(vars(model.config))))[0].state_dict(), assign=True
    ),
    "fewer layers": lambda model: model.encoder.encoder.layer.pop(0),
    "a setting": lambda model: setattr(model.config, "kept_operands", 2),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_used_pipeline_can_be_copied_and_then_changed(solver, change):
    solver(TEXTS[0])
    solver = copy.deepcopy(solver)
    before = solver(TEXTS)
    CHANGES[change](solver.model)
    expected = [solution.confidence or 0 for solution in answers(solver.model, solver.processor, TEXTS)]
    after = solver(TEXTS)
    assert after != before
    assert [record["confidence"] or 0 for record in after] == pytest.approx(expected, abs=0.05)


def test_a_list_is_solved_in_batches_and_comes_back_in_order(solver, batch_sizes):
    assert found(solver(TEXTS * 4)) == ANSWERS * 4
    assert found(solver(tuple(TEXTS), batch_size=2)) == ANSWERS
    assert solver([]) == []
    assert batch_sizes == [16, 4, 2, 2, 1]


def test_a_datasets_other_columns_come_back(solver, batch_sizes):
    dataset = Dataset.from_dict({"question": TEXTS, "id": list(range(5))})
    records = solver(dataset)
    assert found(records) == found(solver(dataset["question"])) == ANSWERS
    assert found(solver(KeyDataset(dataset, "question"))) == ANSWERS
    assert found(solver(dataset.rename_column("question", "body"), column="body")) == ANSWERS
    assert [record["input"] for record in records] == [{"id": index} for index in range(5)]
    assert batch_sizes == [5] * 4


def test_a_generator_is_read_only_as_far_as_needed(solver):
    endless = iter(lambda: TEXTS[1], None)
    assert next(solver(endless, batch_size=2))["answer"] == 49


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ("", "empty"),
        ("No numbers here?", "no quantity"),
        (None, "must be a string"),
        (["3 and 4?"], "must be a string"),
        ("Add 3 and 4. " + "a b " * 400, "too long"),
        ({"body": TEXTS[0]}, "column="),
    ],
)
def test_a_bad_input_fails_alone(solver, bad, cause):
    records = solver([TEXTS[0], bad, TEXTS[1]])
    assert found(records) == [21, None, 49]
    assert cause in records[1]["error"]


def test_options_hold_for_a_call_or_for_the_pipeline(solver):
    unseen = "Zoe has 3 hats, 8 socks and 5 bags. How many does she have?"
    assert len(solver(unseen, top_k=3)["alternatives"]) == 2
    assert solver(unseen)["alternatives"] == []
    careful = pipeline(
        "math-word-problem", model=solver.model, processor=solver.processor, min_confidence=1.0, device=-1
    )
    assert "abstained" in careful(unseen)["error"]
    assert careful(unseen, min_confidence=0)["error"] is None


@pytest.mark.parametrize("option", [{"top_k": 0}, {"min_confidence": 2}, {"batch_size": 0}])
def test_a_wrong_option_is_named(solver, option):
    with pytest.raises(MwpError, match=next(iter(option))):
        solver(TEXTS, **option)


def test_an_unknown_option_is_not_ignored(solver):
    with pytest.raises(TypeError, match="topk"):
        solver(TEXTS, topk=2)


@pytest.mark.parametrize("dtype", ["auto", "bfloat16", "float16", "float64"])
def test_a_checkpoint_without_code_loads_with_the_package_in_any_dtype(solver, tmp_path, dtype):
    loaded = pipeline("math-word-problem", model=save_bundled_form(tmp_path), dtype=dtype, local_files_only=True)
    assert loaded.model.dtype == getattr(torch, dtype, torch.float32)
    assert found(loaded(TEXTS)) == ANSWERS


def test_casting_a_batch_keeps_the_quantities_exact():
    model, processor = trained()
    batch = processor(["Ben has 100001 cats. How many ears do they have?"]).to("cpu", dtype=torch.float16)
    assert batch["quantity_values"].tolist() == [[100001]]
    assert processor.decode(copy.deepcopy(model).half().generate(**batch), batch)[0].answer == 200002
