import csv
import json
import subprocess
import sys
from fractions import Fraction

import pytest
from click.testing import CliRunner

from modeling_mwp.cli.main import mwp
from modeling_mwp.data.keys import read_keyed_rows
from modeling_mwp.errors import ProblemError
from modeling_mwp.solving.solution import Solution
from modeling_mwp.tutoring.keys import read_key

JARS = "A shelf holds 18 jars. 7 are added and 4 break. How many are left?"


def solved(exact):
    return Solution("", float(Fraction(exact)), exact)


@pytest.mark.parametrize(
    ("key", "right", "wrong"),
    [
        ("3.33", "10/3", "3.34"),
        (3.33, "10/3", "3.324"),
        ("3.30", "3.304", "10/3"),
        ("0.67", "2/3", "0.66"),
        ("0.13", "1/8", "0.124"),
        ("3.33333333333333", "10/3", "3.3333333"),
        (10 / 3, "10/3", "3.3333333"),
        ("75%", "75", "7.5"),
        ("75 percent", "3/4", "0.751"),
        ("33.3%", "100/3", "33.4"),
        ("33.3%", "1/3", "0.334"),
        ("百分之七十五", "75", "74"),
        ("-7℃", "-7", "7"),
        ("-7 °C", "-7", "7"),
        ("第20个", "20", "2"),
        (12346, "12346", "12345"),
        (51.0, "51", "51.01"),
        ("1234567890123456789", "1234567890123456789", "1234567890123456788"),
        ("3", "3", "10/3"),
        ("1/3", "1/3", "0.33333"),
        ("20/2", "10", "20"),
        ("3 1/2 cups", "7/2", "3.51"),
        ("7 pens", "7", "7.01"),
        ("seven", "7", "8"),
        ("8只", "8", "9"),
        ("八", "8", "9"),
        ("还剩８只。", "8", "9"),
        ("7,5", "15/2", "75"),
        ("1,550", "1550", "1.55"),
        ("1,234,567", "1234567", "1234567.4"),
        ("1.234,5", "1234.54", "1234.6"),
        ("1\u00a0234,5", "1234.5", "234.5"),
        ("$4.50", "9/2", "4.51"),
        ("−2.5 °C", "-5/2", "5/2"),
        ("0.0", "0", "0.1"),
        (".5", "1/2", "5"),
        ("1.793E+03", "1793", "1794"),
        (1e-05, "1/100000", "0"),
        ("2.5 million", "2500000", "2.5"),
        ("12 cm2", "12", "2"),
        ("3 + 4 = 7 pens", "7", "3"),
        ("It is 3 + 4.\n#### 7", "7", "3"),
    ],
)
def test_a_decimal_key_is_compared_at_its_own_precision_and_any_other_exactly(key, right, wrong):
    assert (read_key(key).accepts(solved(right)), read_key(key).accepts(solved(wrong))) == (True, False)


def test_a_scale_that_the_question_asks_in_is_a_unit():
    assert read_key("3.5万元", problem="一共多少万元？").accepts(solved("7/2"))


@pytest.mark.parametrize(
    "key", ["lots", "n/a", "3 and 4", "2π", "#DIV/0!", "2-Jul", "2024-07-02", "8:35", True, [7], float("nan")]
)
def test_what_is_not_one_number_is_no_key(key):
    with pytest.raises(ProblemError, match="not one number"):
        read_key(key)


@pytest.mark.parametrize(
    ("delimiter", "keys", "value"),
    [
        (";", ["1.550"], 1550),
        (";", ["1,550"], 1.55),
        (";", ["1.550", "2.5"], 1.55),
        (";", ["0.550"], 0.55),
        (",", ["1.550"], 1.55),
        ("\t", ["1.550", "7,5"], 1550),
        ("\t", ["1,550"], 1550),
    ],
)
def test_the_file_tells_which_mark_is_the_decimal_one(tmp_path, delimiter, keys, value):
    (tmp_path / "a.csv").write_text("\n".join([f"problem{delimiter}answer", *(JARS + delimiter + key for key in keys)]))
    assert float(read_keyed_rows(tmp_path / "a.csv")[0][0].key.value) == value


def test_the_equation_tells_what_a_percentage_stands_for(tmp_path):
    (tmp_path / "a.csv").write_text(f"problem,equation,answer\n{JARS},3/4,75%\n{JARS},3/4*100,75%")
    assert [one.key.value for one in read_keyed_rows(tmp_path / "a.csv")[0]] == [0.75, 75]


def test_evaluate_writes_each_row_with_its_mark(tmp_path):
    source, target = tmp_path / "sheet.txt", tmp_path / "marked.csv"
    source.write_text("".join(f"{JARS}\nAnswer: {key}\n" for key in ("21 jars", "22", "lots")))
    result = CliRunner().invoke(mwp, ["evaluate", "--input", str(source), "--output", str(target)])
    assert result.exit_code == 1
    assert "Value accuracy: 50.0% (1 right)" in result.stdout
    assert "gold" not in result.stdout and "Steps" not in result.stdout
    rows = list(csv.DictReader(target.read_text().splitlines()))
    assert [(row["answer"], row["input.answer"], row["correct"], row["warnings"]) for row in rows] == [
        ("21", "21 jars", "true", ""),
        ("21", "22", "false", ""),
        ("21", "lots", "", "Not marked: answer is not one number."),
    ]
    assert CliRunner().invoke(mwp, ["evaluate", "--input", str(source), "--output", str(source)]).exit_code == 2


def test_evaluating_a_file_needs_no_heavy_library(tmp_path):
    (tmp_path / "a.csv").write_text(f"problem,answer\n{JARS},21")
    code = "import sys; sys.modules.update(dict.fromkeys(['torch', 'transformers', 'datasets']))\n"
    code += "from modeling_mwp.cli.main import mwp; mwp()"
    arguments = ["evaluate", "--input", tmp_path / "a.csv", "--output", tmp_path / "a.xlsx", "--json"]
    figures = json.loads(subprocess.check_output([sys.executable, "-c", code, *arguments]))
    assert [figures[name] for name in ("correct", "gold_equation_accuracy", "expression_accuracy")] == [1, None, None]
