import dataclasses
import json
import logging
import subprocess
import sys
import threading
from fractions import Fraction
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from click.testing import CliRunner

from modeling_mwp.data import BENCHMARKS, load_benchmark, load_corpus, load_problems, load_with_report
from modeling_mwp.data.benchmarks import download
from modeling_mwp.data.benchmarks.gsm8k import chain_solution
from modeling_mwp.data.benchmarks.mathqa import formula_to_equation
from modeling_mwp.data.corpus import load_corpus_with_report
from modeling_mwp.data.coverage import UNEXPLAINED, main, measure_coverage
from modeling_mwp.data.schema import BAD_EQUATION, MISSES_ANSWER, NO_EQUATION, gives_answer
from modeling_mwp.errors import MwpError

CSV = (
    "Question,Numbers,Equation,Answer\n"
    '"Ivo \'s tin has number0 pins , and number1 bend . How many are straight ?",9.0 2.5,- number0 number1,6.5\n'
    "number0 bags of number1 cost $ number2 . What does one cost ?,2 3 12,/ number2 * number0 number1,2\n"
)
SVAMP = [
    {"ID": "a", "Body": "Ivo has 9 pins", "Question": "How many do 2 need?", "Equation": "( 9.0 * 2.0 )", "Answer": 18},
    {"ID": "b", "Body": "If 9 pins bend", "Question": "how many bend?", "Equation": "9.0", "Answer": 4.0},
]
MATH23K = [
    {"id": "1", "original_text": "绳长12米，剪去(1/3)，剪去多少米？", "equation": "x=12*(1/3)", "ans": "4"},
    {"id": "2", "original_text": "绳长7米，分成2段，每段多少米？", "equation": "x=7/2", "ans": "3((1)/(2))"},
    {"id": "3", "original_text": "绳长7米，用去2米，还剩多少米？", "equation": "x=7-2", "ans": "6"},
    {"id": "4", "original_text": "绳长7米，用去2米，还剩多少米？", "equation": "x=7-(2", "ans": "5"},
    {"id": "5", "original_text": "绳长7米，合多少厘米？", "equation": "x=7*100", "ans": "700"},
]
MATHQA = [
    {"Problem": "what is 15 % of 80 ?", "linear_formula": "multiply(n0,n1)|divide(#0,const_100)|", "answer": 12.0},
    {"Problem": "what is the log of 8 ?", "linear_formula": "log(n0)", "answer": 3.0},
]
GSM8K = [
    {"question": "Ivo has 3 tins of 400 pins. How many?", "answer": "3*400 = <<3*400=1200>>1200\n#### 1,200"},
    {"question": "Ivo has 3 tins. How many lids?", "answer": "One each.\n#### 3"},
]


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def mawps_fold(fold):
    record = {"iIndex": fold, "sQuestion": " Add 4 and 7 . ", "new_equation": "X = ( 4.0 + 7.0 )", "answer": "11"}
    return json.dumps([record])


@pytest.fixture
def data_dir(tmp_path):
    files = {"svamp/train.csv": CSV, "svamp/SVAMP.json": json.dumps(SVAMP)}
    files |= {f"mawps/test_{fold}.json": mawps_fold(fold) for fold in range(5)}
    files |= {f"asdiv-a/fold{fold}.csv": CSV for fold in range(5)}
    files |= {f"math23k/{split}.jsonl": lines(MATH23K) for split in ("train", "valid", "test")}
    files |= {"ape210k/valid.ape.json": lines(MATH23K)}
    files |= {f"mathqa/{split}.jsonl": lines(MATHQA) for split in ("train", "dev")}
    files |= {"mathqa/mathqa_test_nodup_our_filtered.json": json.dumps(MATHQA)}
    files |= {f"gsm8k/{split}.jsonl": lines(GSM8K) for split in ("train", "test")}
    return write(tmp_path / "data", files)


@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("mawps", {"train": 5}),
        ("svamp", {"train": 2, "test": 2}),
        ("asdiv-a", {"validation": 6, "test": 4}),
        ("math23k", {"train": 3, "validation": 5, "test": 5}),
        ("mathqa", {"train": 1, "validation": 2, "test": 2}),
        ("gsm8k", {"train": 1, "test": 2}),
        ("ape210k", {"train": 3}),
    ],
)
def test_every_benchmark_has_the_one_schema(data_dir, name, sizes):
    dataset = load_benchmark(name, data_dir)
    assert dataset.num_rows == sizes
    for split in dataset.values():
        assert {name: kind.dtype for name, kind in split.features.items()} == dict.fromkeys(
            ("id", "problem", "equation"), "string"
        ) | {"answer": "float64"}
        assert len(set(split["id"])) == len(split)


def test_a_mawps_fold_trains_on_the_other_four(data_dir):
    dataset = load_benchmark("mawps", data_dir, fold=2)
    assert list(dataset["train"]["id"]) == ["0", "1", "3", "4"]
    assert dataset["test"][0] == {"id": "2", "problem": "Add 4 and 7.", "equation": "(4 + 7)", "answer": 11.0}


def test_placeholders_are_filled_and_prefix_equations_turned_infix(data_dir):
    train = load_benchmark("svamp", data_dir)["train"]
    assert list(train["problem"]) == [
        "Ivo's tin has 9 pins, and 2.5 bend. How many are straight?",
        "2 bags of 3 cost $12. What does one cost?",
    ]
    assert list(train["equation"]) == ["9 - 2.5", "12 / (2 * 3)"]


def test_a_svamp_body_gets_its_missing_stop(data_dir):
    test = load_benchmark("svamp", data_dir, splits=["test"])["test"]
    assert list(test["problem"]) == ["Ivo has 9 pins. How many do 2 need?", "If 9 pins bend, how many bend?"]


def test_only_a_training_split_drops_rows_and_says_why(data_dir, caplog):
    dataset, report = load_with_report("math23k", data_dir)
    assert report.splits["train"].dropped == {MISSES_ANSWER: ("3",), BAD_EQUATION: ("4",)}
    assert report.splits["test"].dropped == {}
    assert report.splits["test"].flawed == report.splits["train"].dropped
    assert list(dataset["test"]["answer"]) == [4, 3.5, 6, 5, 700]
    assert dataset["test"][3]["equation"] is None
    with caplog.at_level(logging.INFO):
        load_benchmark("gsm8k", data_dir)
    assert "gsm8k train: kept 1 of 2" in caplog.text and f"dropped 1: {NO_EQUATION} (train:2)" in caplog.text


@pytest.mark.parametrize(
    ("value", "answer", "fair"),
    [(100 / 3, 33.33, True), (200 / 3, 66.6, True), (4.4, 4.0, False), (0.14, 0.1, False), (33.5, 33.3, False)],
)
def test_an_answer_may_be_rounded_in_its_decimals(value, answer, fair):
    assert gives_answer(value, answer) == fair


def test_official_json_arrays_read_like_the_stand_ins(data_dir, tmp_path):
    official = write(tmp_path / "official", {"math23k/train23k_processed_nodup.json": json.dumps(MATH23K)})
    first, second = (load_benchmark("math23k", folder, splits=["train"])["train"] for folder in (data_dir, official))
    assert first.to_list() == second.to_list()


@pytest.mark.parametrize(
    ("formula", "problem", "equation"),
    [
        ("subtract(n0,n1)|multiply(#0,#0)", "1,200 less 2.5", "(1200 - 2.5) * (1200 - 2.5)"),
        ("circle_area(n0)|multiply(#0,const_0_25)", "radius 7", "7 * 7 * 3.1416 * 0.25"),
        ("divide(n0,const_2)", "halve 2 %", "0.02 * 100 / 2"),
        ("add(n0,n1)", "only 7", None),
        ("", "7", None),
    ],
)
def test_mathqa_programs(formula, problem, equation):
    assert formula_to_equation(formula, problem) == equation


@pytest.mark.parametrize(
    ("problem", "solution", "answer", "equation"),
    [
        ("9, 4 and 3", "<<9-4=5>>5 and <<5*3=15>>15", 15, "(9 - 4) * 3"),
        ("9, 4 and 5", "<<9-4=5>>5\n<<5*5=25>>25", 25, "(9 - 4) * 5"),
        ("9, 4, 5 and 7", "<<9-4=5>>5\n<<5*7=35>>35\n<<35+5=40>>40", 40, "(9 - 4) * 7 + 5"),
        ("9, 4 and 3", "So 9 pins - 4 pins = 5 pins.\n<<5*3=15>>15", 15, "(9 - 4) * 3"),
        ("9, 4 and 3", "<<9-4=5>>5\nThat is 5 x $3 = $15.", 15, "(9 - 4) * 3"),
        ("9 and 4", "<<9=9>>9\n9/4 = <<9/4=2.25>>2.25, so 3 trips", 3, "ceildiv(9, 4)"),
        ("9 and 4", "<<9-4=5>>5, and one more", 6, None),
    ],
)
def test_gsm8k_notes_chain_into_one_equation(problem, solution, answer, equation):
    assert chain_solution(f"Ivo has {problem} pins. How many?", solution, Fraction(answer)) == equation


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"name": "maps"}, "no benchmark named 'maps'; choose from mawps"),
        ({"name": "mawps", "fold": 5}, "folds 0 to 4"),
        ({"name": "svamp", "fold": 0}, "takes no fold"),
        ({"name": "mawps", "splits": ["test"]}, "no 'test' split without a fold"),
    ],
)
def test_a_wrong_argument_is_named(data_dir, arguments, cause):
    with pytest.raises(MwpError, match=cause):
        load_benchmark(data_dir=data_dir, **arguments)


def test_a_missing_folder_or_file_is_named(tmp_path):
    with pytest.raises(MwpError, match="nowhere does not exist"):
        load_benchmark("svamp", tmp_path / "nowhere")
    with pytest.raises(MwpError, match=r"has no svamp/train\.csv"):
        load_benchmark("svamp", tmp_path)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "holds no problems"), ("{", "could not read"), ("{}", "no field 'question'"), ("7", "record 1")],
)
def test_a_damaged_file_is_named(tmp_path, text, cause):
    with pytest.raises(MwpError, match=cause):
        load_benchmark("gsm8k", write(tmp_path, {"gsm8k/train.jsonl": text}))


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The file that a loopback server gives for GSM8K's training split, with the pin changed to match it."""
    (part,) = BENCHMARKS["gsm8k"].splits["train"]
    name = f"{part.file.origin}/{part.file.path}"
    root = write(tmp_path / "site", {name: lines(GSM8K)})
    file = dataclasses.replace(part.file, blob=download.blob_id((root / name).read_bytes()))
    splits = {"train": (dataclasses.replace(part, file=file),)}
    monkeypatch.setitem(BENCHMARKS, "gsm8k", dataclasses.replace(BENCHMARKS["gsm8k"], splits=splits))
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=root)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(download, "BASE_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(download.constants, "HF_ASSETS_CACHE", tmp_path / "cache")
        monkeypatch.setattr(download.constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield root / name
        server.shutdown()


def test_the_blob_id_is_the_one_git_gives():
    assert download.blob_id(b"") == "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"


def test_a_download_is_cached(served):
    first = load_benchmark("gsm8k")["train"].to_list()
    served.unlink()
    assert load_benchmark("gsm8k")["train"].to_list() == first
    assert len(list(download.cache_folder().iterdir())) == 1


def test_a_damaged_cache_is_downloaded_again(served):
    load_benchmark("gsm8k")
    (cached,) = download.cache_folder().iterdir()
    cached.write_text("{")
    assert load_benchmark("gsm8k").num_rows == {"train": 1}


def test_a_changed_download_is_refused_and_not_cached(served):
    served.write_text(lines(GSM8K[:1]))
    with pytest.raises(MwpError, match="has git blob id"):
        load_benchmark("gsm8k")
    assert not download.cache_folder().exists()


def test_a_failed_download_suggests_a_data_folder(served):
    served.unlink()
    with pytest.raises(MwpError, match=r"could not download .*404.*--data-dir"):
        load_benchmark("gsm8k")


@pytest.mark.parametrize("failures", [2, 100])
def test_a_busy_server_is_asked_again_but_not_for_ever(served, monkeypatch, failures):
    statuses, serve = [503] * failures, SimpleHTTPRequestHandler.do_GET
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    monkeypatch.setattr(
        SimpleHTTPRequestHandler, "do_GET", lambda self: self.send_error(statuses.pop()) if statuses else serve(self)
    )
    if failures == 2:
        assert load_benchmark("gsm8k").num_rows == {"train": 1}
    else:
        with pytest.raises(MwpError, match=r"could not download .*503.*--data-dir"):
            load_benchmark("gsm8k")


def test_offline_mode_downloads_nothing(served, monkeypatch):
    monkeypatch.setattr(download.constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(MwpError, match="HF_HUB_OFFLINE"):
        load_benchmark("gsm8k")


def test_own_file_reports_bad_rows_by_line(tmp_path):
    rows = ["Problem,EQUATION,Answer", "Add 4 and 7.,4+7,", "Add 4 and 8.,,12", "Add 4 and 9.,4+,13"]
    rows += ["Add 5 and 7.,5+7,13", "Add 5 and 8.,,", "Add 5 and 9.,5+9,lots", ",1+1,2"]
    dataset, report = load_problems(write(tmp_path, {"own.csv": "\n".join(rows)}) / "own.csv")
    assert dataset.to_list() == [
        {"id": "line 2", "problem": "Add 4 and 7.", "equation": "4+7", "answer": 11.0},
        {"id": "line 3", "problem": "Add 4 and 8.", "equation": None, "answer": 12.0},
    ]
    dropped = report.splits["all"].dropped
    assert list(dropped.values()) == [(f"line {line}",) for line in range(4, 9)]
    assert dropped[MISSES_ANSWER] == ("line 5",)


def test_own_file_may_name_its_column_and_answer_zero(tmp_path):
    path = write(tmp_path, {"own.jsonl": lines([{"body": "Take 4 from 4.", "answer": 0}])}) / "own.jsonl"
    assert load_problems(path, column="body")[0][0]["answer"] == 0


def test_own_file_with_no_labels_is_refused(tmp_path):
    with pytest.raises(MwpError, match="nothing under 'equation' or 'answer'"):
        load_problems(write(tmp_path, {"own.txt": "Add 4 and 7.\n"}) / "own.txt")


def test_corpus_gives_one_problem_for_each_question(tmp_path):
    stories = [
        {"story": "Ivo has 9 pins and 2 tins.", "questions": {"How many things?": "9+2", "Broken?": "9+"}},
        {"story": "{q} 9 pins go in tins of 2.", "questions": {"How many tins?": "ceildiv(9,2)"}},
        {"story": "no questions"},
    ]
    chinese = {"story": "绳长7米，用去2米。", "questions": {"还剩多少米？": "7-2"}}
    write(tmp_path, {"en/a.jsonl": lines(stories), "zh/a.jsonl": lines([chinese]), "README.md": "notes"})
    dataset, report = load_corpus_with_report(tmp_path)
    assert [(row["id"], row["problem"], row["answer"]) for row in dataset] == [
        ("en/a.jsonl:1:1", "Ivo has 9 pins and 2 tins. How many things?", 11),
        ("en/a.jsonl:2:1", "How many tins? 9 pins go in tins of 2.", 5),
        ("zh/a.jsonl:1:1", "绳长7米，用去2米。还剩多少米？", 5),
    ]
    assert list(report.splits["all"].dropped.values()) == [("en/a.jsonl:1:2",), ("en/a.jsonl:3",)]
    assert load_corpus(tmp_path / "zh/a.jsonl")[0]["id"] == "a.jsonl:1:1"
    with pytest.raises(MwpError, match="does not exist"):
        load_corpus(tmp_path / "fr")


def test_coverage_keeps_dropped_problems_in_the_denominator(data_dir):
    coverage = measure_coverage("math23k", data_dir)
    assert (coverage.kept, coverage.total, coverage.dropped[UNEXPLAINED]) == (2, 5, ("5",))
    assert "40.0% of math23k" in CliRunner().invoke(main, [str(data_dir)]).output


def test_reading_files_does_not_import_datasets():
    code = "import sys, modeling_mwp.data.files; sys.exit('datasets' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
