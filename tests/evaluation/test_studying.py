import json

import pytest
import torch
from click.testing import CliRunner
from datasets import Dataset
from tiny import TEXTS, overfit, tiny

from modeling_mwp import solve
from modeling_mwp.checkpoints import save_pretrained
from modeling_mwp.cli.main import mwp
from modeling_mwp.evaluation.comparing import compare


@pytest.fixture(scope="module")
def trained():
    return overfit(*tiny(beam_size=3))


def test_forward_follows_transformers_conventions(trained):
    model, processor = trained
    batch = processor(TEXTS)
    output = model(**batch, output_attentions=True, output_hidden_states=True)
    rows, tokens = batch["input_ids"].shape
    assert [one.shape for one in (*output.hidden_states, *output.attentions)] == [(rows, tokens, 32)] * 2 + [
        (rows, 2, tokens, tokens)
    ]
    assert model.encoder.config._attn_implementation == "sdpa"
    torch.testing.assert_close(model(**batch, return_dict=False), (output.question, output.quantities))


def test_generate_gives_each_steps_probability(trained):
    model, processor = trained
    batch = processor(TEXTS)
    output = model.generate(**batch, beam_size=1, output_scores=True, return_dict_in_generate=True)
    assert processor.decode(output, batch) == processor.decode(model.generate(**batch, beam_size=1), batch)
    steps = torch.stack(output.scores)[..., 0]
    assert (steps < 0).sum(0).tolist() == [len(row[0].steps) for row in output.sequences]
    torch.testing.assert_close(steps.sum(0), output.sequences_scores[:, 0])


def test_a_paired_interval_counts_only_the_rows_that_differ():
    same = [True] * 500 + [False] * 480
    found = compare([*same, *[True] * 20], [*same, *[False] * 20])
    assert (found["difference"], found["only_this_right"], found["only_other_right"]) == (0.02, 20, 0)
    assert found["interval"] == pytest.approx([0.0109, 0.0291], abs=1e-4)


def test_evaluate_groups_lists_compares_and_reports(trained, tmp_path):
    save_pretrained(*trained, tmp_path / "model")
    rows = [(TEXTS[0], 21, 10), (TEXTS[1], 49, 9), ("<b>Add</b> & 2 + 2 = ?", 5, 9)]
    (tmp_path / "in.jsonl").write_text(
        "".join(json.dumps(dict(zip(("problem", "answer", "Grade"), row, strict=True))) + "\n" for row in rows)
    )
    arguments = ["evaluate", "--input", str(tmp_path / "in.jsonl"), "--model", str(tmp_path / "model"), "--group-by"]
    more = ["--wrong", "--compare", "small", "--report", str(tmp_path / "report.html")]
    summary = json.loads(CliRunner().invoke(mwp, [*arguments, "grade", *more, "--json"], catch_exceptions=False).stdout)
    assert [(name, one["value_accuracy"]) for name, one in summary["by_column"]["grade"].items()] == [
        ("9", 0.5),
        ("10", 1),
    ]
    assert [(row["id"], row["expected"]) for row in summary["wrong"]] == [("line 3", "5")]
    assert summary["compared"]["interval"][0] < summary["compared"]["difference"] < summary["compared"]["interval"][1]
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert (page.count("<circle"), "&lt;b&gt;Add" in page, "<b>" in page) == (len(summary["reliability"]), True, False)
    assert "95% interval" in CliRunner().invoke(mwp, [*arguments, "grade", *more]).stdout
    twice = ["--report", str(tmp_path / "out"), "--output", str(tmp_path / "model/../out")]
    assert "name the same file" in CliRunner().invoke(mwp, [*arguments, "grade", *twice]).stderr
    assert "'Grade'" in CliRunner().invoke(mwp, [*arguments, "year"]).stderr


def answers(batch):
    return {"display": [solution.display for solution in solve(batch["problem"], "small")]}


def test_a_dataset_is_solved_by_several_processes():
    rows = Dataset.from_dict({"problem": TEXTS * 2})
    expected = answers(rows[:])["display"]  # so that the workers start with a model in memory
    assert list(rows.map(answers, batched=True, num_proc=2)["display"]) == expected
