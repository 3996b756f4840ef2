import csv
import json

import pytest
from click.testing import CliRunner

from modeling_mwp.cli.main import mwp

JARS = "A shelf holds 18 jars. 7 are added and 4 break. How many are left?"


def run(*arguments):
    return CliRunner().invoke(mwp, [*map(str, arguments), "--model", "small"], catch_exceptions=False)


def test_check_names_the_line_and_the_mistake():
    result = run("check", JARS, "18 + 7 = 26\n26 - 4 = 22")
    assert (result.exit_code, result.stdout.splitlines()[:4]) == (
        0,
        ["Verdict: Wrong", "Line: 1", "Mistake: slip", "Expected: 21 jars"],
    )
    assert json.loads(run("check", JARS, "-3", "--key", "-3", "--format", "json").stdout)[0]["correct"] is True


@pytest.fixture
def pupils(tmp_path):
    rows = [("Ann", "21", ""), ("Bo", "18+7=25", "21"), ("=cmd()", "=1+1", "21"), ("Di", "", ""), ("Ed", "21", "#REF!")]
    with (tmp_path / "class.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [("Pupil", "Problem", "Response", "Key"), *((name, JARS, *rest) for name, *rest in rows)]
        )
    return tmp_path / "class.csv"


def test_a_classs_file_gives_a_marked_file_and_a_summary(pupils, tmp_path):
    result = run(
        "check", "--input", pupils, "--output", tmp_path / "marked.csv", "--summary", tmp_path / "summary.json"
    )
    marked = list(csv.DictReader((tmp_path / "marked.csv").read_text().splitlines()))
    assert [(row["input.Pupil"], row["response"], row["correct"], row["mistake"]) for row in marked[:2]] == [
        ("Ann", "21", "true", ""),
        ("Bo", "18+7=25", "false", "stopped early"),
    ]
    assert (marked[2]["input.Pupil"], marked[2]["response"]) == ("'=cmd()", "'=1+1")
    assert (result.exit_code, marked[4]["error"][:23]) == (1, "line 6: the key '#REF!'")
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert [summary["by_problem"][0][name] for name in ("right", "wrong", "cannot tell", "not marked")] == [1, 3, 0, 1]
    assert {"stopped early": 1, "no answer": 1}.items() <= summary["by_mistake"].items()
    assert "stopped early: 1" in result.stderr


def test_a_column_of_working_is_marked_with_the_answer_and_is_never_the_response_alone(tmp_path):
    (tmp_path / "in.csv").write_text(f"problem,working,answer\n{JARS},18+7=26,22\n")
    assert "--response-column" in run("check", "--input", tmp_path / "in.csv").stderr
    (record,) = json.loads(
        run("check", "--input", tmp_path / "in.csv", "--response-column", "answer", "--format", "json").stdout
    )
    assert (record["correct"], record["line"], record["expected"]) == (False, 1, "21 jars")


def test_a_file_with_no_responses_is_refused(pupils):
    pupils.write_text(pupils.read_text().replace("Response", "Typed"))
    assert "'Typed'" in run("check", "--input", pupils).stderr
    assert "Verdict: Right" in run("check", "--input", pupils, "--response-column", "typed").stdout


def test_solve_explains():
    assert run("solve", JARS, "--explain").stdout.endswith("So the answer is 21 jars.\n")
    assert "So the answer is 21 jars." in run("solve", JARS, "--explain", "--format", "csv").stdout


def test_a_worksheet_has_its_key_apart_and_keeps_text_as_text(tmp_path):
    text = 'Tom & Co. <script>alert("hi")</script> ' + JARS
    assert run("practice", text, "--count", 3, "--output", tmp_path / "sheet.html").exit_code == 0
    problems, key = (tmp_path / "sheet.html").read_text(encoding="utf-8").split('<section class="key">')
    assert (problems.count("<li>"), key.count("<li>"), problems.count("&lt;script&gt;")) == (3, 3, 3)
    assert "<script" not in problems + key
    assert " = " not in problems.partition("<body>")[2]


def test_practice_on_a_file_goes_on_past_a_problem_that_it_refuses(tmp_path):
    (tmp_path / "in.jsonl").write_text("".join(json.dumps({"problem": text}) + "\n" for text in ("Hello there", JARS)))
    result = run("practice", "--input", tmp_path / "in.jsonl", "--count", 2, "--format", "jsonl")
    assert [json.loads(line)["input"] for line in result.stdout.splitlines()] == [{"original": JARS}] * 2
    assert (result.exit_code, result.stderr[:19]) == (1, "line 1: no practice")


@pytest.mark.parametrize(("header", "correct"), [("正确答案", True), ("备注", False)])
def test_a_class_is_marked_by_its_key_or_told_that_it_has_none(tmp_path, header, correct):
    (tmp_path / "class.csv").write_text(f"题目,学生答案,{header}\n3 + 4,8,8\n", encoding="utf-8")
    result = run("check", "--input", str(tmp_path / "class.csv"), "--format", "jsonl")
    assert (json.loads(result.stdout)["correct"], "no column named 'key'" in result.stderr) == (correct, not correct)
