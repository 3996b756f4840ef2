import csv
import datetime
import shutil
import subprocess

import pytest
from openpyxl import Workbook, load_workbook

from modeling_mwp.data.files import Row, read_rows
from modeling_mwp.data.keys import read_keyed_rows
from modeling_mwp.data.output import atomic_output, write_records
from modeling_mwp.errors import MwpError

A = "A shelf holds 18 jars, and 7 break. How many are left?"
ZH = "绳长7米，分成2段，\n每段多少米？"
NOTES = {"formula": "=1+1", "error": "#N/A", "code": "007", "escape": "_x0041_\x1b", "sum": "-2+3"}
RECORD = {"problem": ZH, "answer": 3.5, "exact": "7/2", "doubtful": False, "input": NOTES}


def book(**sheets):
    made = Workbook()
    made.remove(made.active)
    for name, rows in sheets.items():
        sheet = made.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return made


@pytest.fixture
def read(tmp_path):
    def read(workbook):
        workbook.save(tmp_path / "in.xlsx")
        return list(read_rows(tmp_path / "in.xlsx"))

    return read


def write(path, *records):
    with atomic_output(path) as stream:
        write_records(records, stream, "xlsx")
    return path


def test_a_time_of_day_reads_as_it_was_typed(read):
    made = book(Data=[["problem", "key", "response"], [A, datetime.time(20, 35), datetime.time(8, 5)]])
    made["Data"]["C2"].number_format = "h:mm AM/PM"
    assert read(made)[0].fields == {"key": "20:35", "response": "8:05 a.m."}


def test_the_table_is_found_under_titles_and_after_notes(read):
    rows = [["Week 3"], [], [None, "No", "题目", "答案"], [None, 1, ZH, 3.5], [], [None, 2, A, "11"]]
    assert read(book(Notes=[["Made for class 4"]], Data=rows)) == [
        Row(4, ZH, {"No": "1", "答案": "3.5"}),
        Row(6, A, {"No": "2", "答案": "11"}),
    ]


def test_every_sheet_of_problems_is_read(read):
    rows = read(book(One=[["problem"], [A]], Two=[[ZH], [A]], Three=[[1, A, 11]]))
    assert [(row.text, row.fields["sheet"]) for row in rows] == [(A, "One"), (ZH, "Two"), (A, "Two"), (A, "Three")]
    with pytest.raises(MwpError, match=r"sheet 'Two': no column .* 'id', 'wording'"):
        read(book(One=[["problem"], [A]], Two=[["id", "wording"], [1, A]]))


@pytest.mark.parametrize(
    ("value", "form", "text"),
    [
        (0.75, "0%", "75%"),
        (0.07, "0.0%", "7.0%"),
        (75, '0"%"', "75"),
        (3.3, "0.00", "3.30"),
        (10 / 3, "0.00", "3.33333333333333"),
        (0.1 + 0.2, "General", "0.3"),
        (datetime.datetime(2024, 7, 2), "d-mmm", "2024-07-02"),
    ],
)
def test_a_number_reads_as_it_is_meant(read, value, form, text):
    workbook = book(Data=[["problem", "answer"], [A, value]])
    workbook["Data"]["B2"].number_format = form
    assert read(workbook)[0].fields == {"answer": text}


def test_a_number_keeps_its_point_among_keys_typed_with_commas(tmp_path):
    book(Data=[["problem", "answer"], [A, 1.125], [A, "1.125"], [A, "7,5"]]).save(tmp_path / "in.xlsx")
    assert [one.key.value for one in read_keyed_rows(tmp_path / "in.xlsx")[0]] == [1.125, 1125, 7.5]


def test_a_merged_story_belongs_to_each_of_its_questions(read):
    workbook = book(Data=[["Body", "Question"], ["Pens cost $2.", "What do 3 cost?"], [None, "What do 5 cost?"]])
    workbook["Data"].merge_cells("A2:A3")
    assert [row.text for row in read(workbook)] == ["Pens cost $2. What do 3 cost?", "Pens cost $2. What do 5 cost?"]


def test_answers_are_numbers_and_all_text_is_text(tmp_path):
    header, row = load_workbook(write(tmp_path / "out.xlsx", RECORD)).active.rows
    cells = {name.value: (cell.value, cell.data_type) for name, cell in zip(header, row, strict=True)}
    assert [cells[name] for name in ("answer", "doubtful", "exact", "input.formula", "input.error")] == [
        (3.5, "n"),
        (False, "b"),
        ("7/2", "s"),
        ("=1+1", "s"),
        ("#N/A", "s"),
    ]


def test_a_cell_that_excel_would_cut_is_refused(tmp_path):
    with pytest.raises(MwpError, match=r"row 2 .* 32,767 characters"):
        write(tmp_path / "out.xlsx", {"problem": "x" * 40_000})
    assert list(tmp_path.iterdir()) == []


@pytest.mark.skipif(shutil.which("soffice") is None, reason="needs LibreOffice")
def test_a_workbook_survives_libreoffice(tmp_path):
    ours = write(tmp_path / "out.xlsx", RECORD)
    for form in ("csv:Text - txt - csv (StarCalc):44,34,76", "xlsx"):
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        command = ["soffice", profile, "--headless", "--convert-to", form, "--outdir", tmp_path / "saved", ours]
        subprocess.run(command, check=True, capture_output=True, timeout=120)
    expected = {"answer": "3.5", "exact": "7/2"} | {f"input.{name}": text for name, text in NOTES.items()}
    expected["input.escape"] = "_x0041_\\x1b"
    with (tmp_path / "saved" / "out.csv").open(encoding="utf-8", newline="") as stream:
        (shown,) = csv.DictReader(stream)
    (row,) = read_rows(tmp_path / "saved" / "out.xlsx")
    assert shown["problem"] == row.text == ZH
    assert {name: shown[name] for name in expected} == {name: row.fields[name] for name in expected} == expected
