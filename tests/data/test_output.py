import csv
import io
import json
import os
import stat
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modeling_mwp.data.output import CSV_COLUMNS, atomic_output, printable, write_records
from modeling_mwp.errors import MwpError

RECORD = {
    "problem": "A shelf holds 18 jars. 7 are added, and 4 break. How many are left?",
    "answer": 21,
    "exact": "21",
    "expression": "18 + 7 - 4",
    "confidence": 0.98,
    "question": "How many are left?",
    "quantities": [],
    "steps": [
        {"left": "18", "op": "+", "right": "7", "result": "25"},
        {"left": "25", "op": "-", "right": "4", "result": "21"},
    ],
    "doubtful": False,
    "alternatives": [{"answer": 3.5, "exact": "7/2", "expression": "7 / 2", "confidence": 0.01, "steps": []}],
    "warnings": ["one", "two"],
    "input": {"id": 7},
    "error": None,
}

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links, pipes and modes")


def written(records: list[dict[str, Any]], format: Any) -> str:
    stream = io.StringIO()
    write_records(iter(records), stream, format)
    return stream.getvalue()


def table(*records: dict[str, Any]) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(written(list(records), "csv"))))


def test_printable_spells_out_controls_and_keeps_the_rest() -> None:
    assert printable("\x1b[31m5\x9b\r\n\u202e\ud800 小明 é") == r"\x1b[31m5\x9b\r\n\u202e\ud800 小明 é"
    assert printable("a\nb\x07", keep="\n") == "a\nb\\x07"


def test_json_lines_are_readable_and_read_back() -> None:
    record = {**RECORD, "problem": "小明\x1b\x7f\x85\u2028\u202e\n"}
    text = written([record, RECORD], "jsonl")
    assert r'"小明\u001b\u007f\u0085\u2028\u202e\n"' in text
    assert [json.loads(line) for line in text.splitlines()] == [record, RECORD]


def test_json_lines_hold_nothing_that_a_strict_parser_refuses() -> None:
    text = written([{"input": {"x": [float("nan"), float("-inf")], "\ud800": "a\udfff"}}], "jsonl")
    assert json.loads(text) == {"input": {"x": ["NaN", "-Infinity"], r"\ud800": r"a\udfff"}}


def test_json_lines_are_written_as_they_come() -> None:
    stream = io.StringIO()

    def records() -> Iterator[dict[str, Any]]:
        yield RECORD
        assert json.loads(stream.getvalue()) == RECORD

    write_records(records(), stream, "jsonl")


def test_csv_is_readable() -> None:
    assert list(table(RECORD)[0].items()) == [
        ("problem", RECORD["problem"]),
        ("answer", "21"),
        ("exact", "21"),
        ("expression", "18 + 7 - 4"),
        ("confidence", "0.98"),
        ("doubtful", "false"),
        ("question", "How many are left?"),
        ("steps", "18 + 7 = 25; 25 - 4 = 21"),
        ("alternatives", "7 / 2 = 7/2 (confidence 0.01)"),
        ("warnings", "one; two"),
        ("error", ""),
        ("input.id", "7"),
    ]
    assert written([], "csv") == ",".join(CSV_COLUMNS) + "\n"


def test_csv_steps_bracket_fractions_and_negatives() -> None:
    step = {"left": "-6", "op": "/", "right": "1/2", "result": "-12"}
    assert table({"steps": [step]})[0]["steps"] == "(-6) / (1/2) = -12"


def test_csv_keeps_fields_that_only_later_rows_have() -> None:
    rows = table({"input": {"a": 1}}, {"input": {"b": ["几", None], "a": "x\ny"}})
    assert [(row["input.a"], row["input.b"]) for row in rows] == [("1", ""), ("x\ny", '["几", null]')]


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "＝1", "-1+cmd|' /C calc'!A0"])
def test_csv_cells_cannot_be_formulas(text: str) -> None:
    row = table({"problem": text, "input": {text: text}})[0]
    assert row["problem"] == list(row.values())[-1] == f"'{text}"
    assert list(row)[-1].startswith("input.")


def test_csv_holds_no_formula_for_a_spreadsheet_set_to_semicolons() -> None:
    assert table({"problem": "a;=1+1\n@b; -SUM(A1); -5 degrees"})[0]["problem"] == "a;'=1+1\n'@b;' -SUM(A1); -5 degrees"


@pytest.mark.parametrize("number", [-5, -2.5, -1e-07, "-5", "-7/2"])
def test_csv_negative_numbers_stay_numbers(number: float | str) -> None:
    assert table({"answer": number})[0]["answer"] == str(number)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text(st.characters() | st.sampled_from('=,;"\r\n\x1b\x9b\u202e\ud800')), st.sampled_from(["jsonl", "csv"]))
def test_any_text_is_one_safe_record(text: str, format: str) -> None:
    record = {"problem": text, "input": {text: [text]}}
    output = written([record], format)
    assert printable(output, keep="\t\n") == output
    assert len(table(record) if format == "csv" else [json.loads(line) for line in output.splitlines()]) == 1


def test_the_file_changes_only_on_success(tmp_path: Path) -> None:
    path = tmp_path / "out.csv"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_output(path) as stream:
        stream.write("half")
        raise KeyboardInterrupt
    assert path.read_text() == "old"
    with atomic_output(path) as stream:
        stream.write("几\n")
    assert path.read_bytes() == "几\n".encode()
    assert list(tmp_path.iterdir()) == [path]


@posix
def test_the_input_is_never_overwritten(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    source, soft, hard = (tmp_path / name for name in ("in", "soft", "hard"))
    source.write_text("mine")
    soft.symlink_to(source)
    hard.hardlink_to(source)
    with source.open() as stdin, source.open("a") as stdout, monkeypatch.context() as patch:
        patch.setattr("sys.stdin", stdin)
        patch.setattr("sys.stdout", stdout)
        for output, given_input in [(source, source), (soft, source), (hard, soft), (source, "-"), ("-", source)]:
            with pytest.raises(MwpError, match="is the input"), atomic_output(str(output), str(given_input)):
                pass
    assert source.read_text() == "mine"


@pytest.mark.parametrize(
    ("name", "cause"), [("missing/a", "does not exist"), ("new/", "does not exist"), ("", "a folder")]
)
def test_a_wrong_place_is_refused_before_any_work(tmp_path: Path, name: str, cause: str) -> None:
    with pytest.raises(MwpError, match=cause), atomic_output(f"{tmp_path}/{name}"):
        pytest.fail("the work began")


@posix
def test_permissions_and_links_are_kept(tmp_path: Path) -> None:
    ordinary, new, private, link = (tmp_path / name for name in ("ordinary", "new", "private", "link"))
    ordinary.touch()
    private.touch(0o600)
    link.symlink_to(private)
    for path in (new, link):
        with atomic_output(path) as stream:
            stream.write("a")
    assert new.stat().st_mode == ordinary.stat().st_mode
    assert (link.is_symlink(), private.read_text(), stat.S_IMODE(private.stat().st_mode)) == (True, "a", 0o600)


@posix
def test_a_pipe_is_written_and_not_replaced(tmp_path: Path) -> None:
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        with atomic_output(pipe) as stream:
            stream.write("a")
        assert (reader.read(), pipe.is_fifo()) == ("a", True)


@posix
@pytest.mark.parametrize("path", ["-", "/dev/stdout"])
def test_standard_output_keeps_what_it_holds(capfd: pytest.CaptureFixture[str], path: str) -> None:
    os.write(1, b"before ")
    with atomic_output(path) as stream:
        stream.write("几")
    assert capfd.readouterr().out == "before 几"
