import csv
import json
import subprocess
import sys

import pytest
from click.testing import CliRunner
from tiny import TEXTS, overfit, tiny

from modeling_mwp import MwpError, solve
from modeling_mwp.checkpoints import save_pretrained
from modeling_mwp.cli.main import mwp
from modeling_mwp.data.benchmarks.registry import trained_on
from modeling_mwp.data.files import read_rows
from modeling_mwp.evaluation.metrics import calibration_error, coverage_curve


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    save_pretrained(*overfit(*tiny(beam_size=3)), folder)
    return folder


@pytest.fixture
def run(model):
    def invoke(command, *arguments, **options):
        arguments = [command, "--model", model, *arguments]
        return CliRunner().invoke(mwp, list(map(str, arguments)), catch_exceptions=False, **options)

    return invoke


def test_a_problem_gets_its_steps_and_answer(run):
    result = run("solve", TEXTS[0])
    assert result.exit_code == 0
    assert '1. 18 + 7 = 25   from "18 jars" and "7"' in result.stdout
    assert "\nAnswer: 21\n" in result.stdout


def test_the_record_has_the_documented_fields(run):
    record = json.loads(run("solve", TEXTS[0], "--format", "jsonl").stdout)
    assert record.pop("confidence") > 0.9
    assert record.pop("quantities")[0] == {
        "text": "18", "value": "18", "start": 14, "end": 16, "used": True, "phrase": "18 jars",
    }  # fmt: skip
    assert record.pop("steps")[1] == {
        "left": "25", "op": "-", "right": "4", "result": "21",
        "left_source": {"kind": "step", "index": 0}, "right_source": {"kind": "quantity", "index": 2},
        "text": "25 - 4 = 21", "unit": None, "operands": [], "sources": [],
    }  # fmt: skip
    assert record == {
        "problem": TEXTS[0], "answer": 21, "exact": "21", "expression": "18 + 7 - 4", "question": "How many are left?",
        "doubtful": False, "alternatives": [], "warnings": [], "input": {}, "error": None, "parts": [],
        "display": "21", "unit": None, "kind": "number",
    }  # fmt: skip


def test_a_typed_problem_gets_the_answer_of_its_clean_form(model):
    clean, typed = solve(
        [TEXTS[0], "3) A shelf holds eighteen jars.７ are added\r\nand four break.How many are left"], model
    )
    assert (typed.steps, typed.confidence) == (clean.steps, clean.confidence)


def test_bad_rows_fail_alone_with_their_line_numbers(run):
    lines = [
        json.dumps({"id": 1, "Question": TEXTS[0]}),
        "{broken",
        '{"question": "Hi"}',
        json.dumps({"question": TEXTS[1]}),
    ]
    result = run("solve", "--input", "-", "--format", "jsonl", input="\n".join(lines))
    records = [json.loads(line) for line in result.stdout.splitlines()]
    assert result.exit_code == 1
    assert [record["answer"] for record in records] == [21, None, None, 49]
    assert [(record["error"] or "")[:7] for record in records] == ["", "line 2:", "line 3:", ""]
    assert records[0]["input"] == {"id": 1}


def test_the_output_file_takes_its_format_from_its_name_and_spares_the_input(run, tmp_path):
    source, target = tmp_path / "in.csv", tmp_path / "out.csv"
    source.write_text(content := f"note;problem\n=1+1;{TEXTS[0]}\n")
    assert run("solve", "--input", source, "--output", target).exit_code == 0
    (row,) = csv.DictReader(target.read_text(encoding="utf-8-sig").splitlines())
    assert (row["answer"], row["input.note"]) == ("21", "'=1+1")
    assert run("solve", "--input", source, "--output", source).exit_code == 2
    assert source.read_text() == content


def test_each_extension_picks_its_format_unless_one_is_given(run, tmp_path):
    def output(name, *options):
        assert run("solve", TEXTS[0], "--output", tmp_path / name, *options).exit_code == 0
        return tmp_path / name

    assert json.loads(output("o.JSON").read_text())[0]["answer"] == 21
    assert output("o.tsv").read_text().splitlines()[1].split("\t")[:2] == [TEXTS[0], "21"]
    assert next(read_rows(output("o.xlsx"))).fields["answer"] == "21"
    assert "Answer: 21" in output("o.json", "--format", "text").read_text()
    assert ".ods is not written" in run("solve", TEXTS[0], "--output", tmp_path / "o.ods").stderr


def test_escape_codes_do_not_reach_the_terminal(run):
    result = run("solve", "--input", "-", input=TEXTS[0].replace("many", "\x1b[31m[bold]many\x07"), color=True)
    assert "\\x1b[31m[bold]many\\x07" in result.stdout
    assert "\x1b" not in result.stdout


def test_top_k_and_min_confidence(run):
    record = json.loads(run("solve", TEXTS[0], "--format", "jsonl", "--top-k", 3).stdout)
    assert len({one["answer"] for one in (record, *record["alternatives"])}) == 3
    assert "abstained" in run("solve", TEXTS[0], "--min-confidence", 1).stdout


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["solve", ""], 1, "empty"),
        (["solve", "How many jars?"], 1, "no quantity"),
        (["solve", "-5 jars" + " and then so" * 200], 1, "over the limit of 512"),
        (["solve"], 2, "Give either"),
        (["solve", "--inptu"], 2, "No such option"),
        (["solve", "--input", "no/such.csv"], 2, "no/such.csv"),
        (["solve", TEXTS[0], "--model", "no/such/model"], 2, "no model folder no/such/model"),
        (["evaluate", "--dataset", "svamp", "--data-dir", "no/such/data"], 2, "no/such/data"),
        (["evaluate", "--dataset", "swamp"], 2, "no benchmark named 'swamp'"),
    ],
)
def test_bad_input_names_its_cause(run, arguments, status, cause):
    result = run(*arguments)
    assert result.exit_code == status
    assert cause in result.output


def test_solve_takes_a_string_or_a_list_and_nothing_else(model):
    assert solve(TEXTS[0], model).answer == 21
    assert [solution.answer for solution in solve(iter(TEXTS[:2]), model)] == [21, 49]
    assert solve([], model) == []
    with pytest.raises(MwpError, match="of type bytes"):
        solve(b"18 jars", model)


def test_evaluate_counts_every_problem_and_breaks_accuracy_down(run, tmp_path):
    rows = [
        {"problem": TEXTS[0], "equation": "18 - 4 + 7"},
        {"problem": TEXTS[1], "equation": "6 * 9"},
        {"problem": TEXTS[3], "equation": "11 + 11"},
        {"problem": "No numbers at all?", "answer": 3},
    ]
    (tmp_path / "own.json").write_text(json.dumps(rows))
    figures = json.loads(run("evaluate", "--input", tmp_path / "own.json", "--json").stdout)
    assert [figures[name] for name in ("problems", "unanswered", "value_accuracy", "expression_accuracy")] == [
        4,
        1,
        0.5,
        0.5,
    ]
    assert figures["by_steps"] == {
        "1": {"problems": 2, "value_accuracy": 0.5},
        "2": {"problems": 1, "value_accuracy": 1},
        "unknown": {"problems": 1, "value_accuracy": 0},
    }
    assert figures["by_unused_quantities"]["1"] == {"problems": 1, "value_accuracy": 0}
    assert "Value accuracy: 50.0% (2 right)" in run("evaluate", "--input", tmp_path / "own.json").stdout


def test_a_test_result_is_refused_for_problems_that_the_model_was_trained_on():
    assert trained_on({"train": {"mawps": 1}, "fold": None}, "mawps", "test", None)
    assert trained_on({"train": {"mawps": 1}, "fold": 0}, "mawps", "test", 1)
    assert not trained_on({"train": {"mawps": 1}, "fold": 0}, "mawps", "test", 0)
    assert trained_on({"train": {"svamp": 1}}, "asdiv-a", "test", None)
    assert not trained_on({"train": {"gsm8k": 1}}, "gsm8k", "test", None)


def test_calibration_error_and_coverage():
    confidences, correct = [0.95, 0.95, 0.25, 0.25], [True, False, True, False]
    assert calibration_error(confidences, correct) == pytest.approx((0.45 + 0.25) / 2)
    assert {"min_confidence": 0.9, "coverage": 0.5, "accuracy": 0.5} in coverage_curve(confidences, correct)


@pytest.mark.parametrize(
    ("arguments", "absent"),
    [(["--help"], "torch"), (["solve", TEXTS[0]], "torch"), (["solve", TEXTS[0]], "transformers")],
)
def test_the_command_imports_only_what_it_needs(arguments, absent):
    code = f"import atexit, sys; atexit.register(lambda: print({absent!r} in sys.modules))\n"
    code += "from modeling_mwp.cli.main import mwp; mwp()"
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True, check=True)
    assert done.stdout.endswith("\nFalse\n")
