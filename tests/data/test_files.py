import csv
import io
import json
import math
import tracemalloc
from collections import deque
from collections.abc import Callable
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from modeling_mwp.data.files import Row, read_rows
from modeling_mwp.errors import MwpError

A = "A shelf holds 1,800 jars, and 7 break. How many are left?"
B = "Tom reads 20 pages a day for 5 days. How many pages is that?"
C = "A rope is 12 m long; 4 m are cut off. Find the rest."
TABLE = f'id,problem\n1,"{A}"\n2,{B}\n'
OBJECTS = [{"id": 1, "problem": A}, {"id": 2, "problem": B}]
JSON_LINES = "".join(json.dumps(row) + "\n" for row in OBJECTS)

Read = Callable[..., list[Row]]
seeded = settings(
    derandomize=True, max_examples=100, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)


@pytest.fixture
def read(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Read:
    def read(content: str | bytes, name: str = "-", column: str | None = None) -> list[Row]:
        data = content.encode() if isinstance(content, str) else content
        if name == "-":
            monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
            return list(read_rows("-", column))
        (tmp_path / name).write_bytes(data)
        return list(read_rows(tmp_path / name, column))

    return read


def texts(rows: list[Row]) -> list[str | int]:
    """The text of each good row, and the line of each bad one."""
    assert all(row.error is None or row.error.startswith(f"line {row.line}: ") for row in rows)
    return [row.text if row.error is None else row.line for row in rows]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (f"{A}\n{B}\n{C}", [A, B, C]),
        (f"\n{A}\n{B}\n\n\n", [A, B]),
        (f"{A}\n{B}\n \n{C}\n", [A, B, C]),
        (f"Sheet\n{A}\n\n{B}\n{C}\n{A}\n", [A, B, C, A]),
        (f"hello\n{A}\n", ["hello", A]),
        ("Add 2 and 3.\nDouble 8.\n\nHalve 6.", ["Add 2 and 3.", "Double 8.", "Halve 6."]),
        (f"Tom has 5.\nHe eats 2.\nHow many are left?\n\n{B}", ["Tom has 5.\nHe eats 2.\nHow many are left?", B]),
        (f"{A}\nShow your work.\n\n{B}\nShow your work.", [f"{A}\nShow your work.", f"{B}\nShow your work."]),
        ("Tom has 5 and\neats 2. How many are left?\n", ["Tom has 5 and\neats 2. How many are left?"]),
        ("Tom has 5.\nHe eats 2.\nHow many are left?\n", ["Tom has 5.\nHe eats 2.\nHow many are left?"]),
        ("有5个，\n吃了2个，还剩几个？\n\n3加5是多少", ["有5个，\n吃了2个，还剩几个？", "3加5是多少"]),
        (f"[3 marks] {A}\n{B}", [f"[3 marks] {A}", B]),
        (f"{A}\nQuestion, {B}", [A, f"Question, {B}"]),
        (f"1. {A}\n\x1b[32m2. {B}\x1b[0m", [f"1. {A}", f"\x1b[32m2. {B}\x1b[0m"]),
        (f"```text\n{A}\n{B}\n```\n", [A, B]),
    ],
)
def test_plain_text_is_cut_into_lines_or_paragraphs(read: Read, content: str, expected: list[str]) -> None:
    assert texts(read(content)) == expected


def test_a_late_blank_line_merges_nothing(read: Read) -> None:
    assert texts(read(f"{A}\n" * 2000 + "\nhello\nthere\n"))[-3:] == [A, "hello", "there"]


@pytest.mark.parametrize("name", ["-", "a.csv", "a.txt"])
@pytest.mark.parametrize(
    "content",
    [
        TABLE,
        TABLE.replace("\n", "\r\n"),
        TABLE.replace("\n", "\r"),
        TABLE.replace("problem", " QUESTION "),
        f"id;problem\n1;{A}\n2;{B}",
        f"id\ttext\n1\t{A}\n2\t{B}",
        f"sep=:\nid:problem\n1:{A}\n2:{B}",
        f"Problem,\nClass 4, week 2\n\n{TABLE}",
        f'id,problem,,\n,,,\n1, "{A}",,\n\n2,{B},,,,\n',
        f'id,problem\n1,"{A}"\n\ufeffid,problem\n2,{B}\n',
        f"{TABLE}Total,\n",
        f"```csv\n{TABLE}```\n",
    ],
)
def test_tables_read_as_the_clean_one(read: Read, content: str, name: str) -> None:
    assert [(row.text, row.fields, row.error) for row in read(content, name)] == [
        (A, {"id": "1"}, None),
        (B, {"id": "2"}, None),
    ]


@pytest.mark.parametrize("name", ["-", "a.json", "a.jsonl"])
@pytest.mark.parametrize(
    "content",
    [
        JSON_LINES,
        JSON_LINES.replace("problem", "Question").replace("\n", "\r\n\r\n"),
        JSON_LINES.replace("}", ",}"),
        json.dumps(OBJECTS),
        json.dumps(OBJECTS).replace("]", ", ] // the end"),
        json.dumps(OBJECTS, indent=2),
        json.dumps({"tags": ["easy"], "data": OBJECTS, "sizes": [1]}),
        json.dumps({"meta": {"problem": "none"}, "data": OBJECTS}, indent=2),
        "\n".join(json.dumps(row, indent=2) for row in OBJECTS),
        f"```json\n// exported\n{json.dumps({'data': OBJECTS}, indent=2)}\n```",
        f"```\n// exported\n{JSON_LINES}```",
    ],
)
def test_json_layouts_read_alike(read: Read, content: str, name: str) -> None:
    assert [(row.text, row.fields, row.error) for row in read(content, name)] == [
        (A, {"id": 1}, None),
        (B, {"id": 2}, None),
    ]


def test_json_strings_and_single_objects(read: Read) -> None:
    assert read(json.dumps([A, B], indent=1)) == [Row(2, A, {}), Row(3, B, {})]
    assert texts(read(json.dumps({"tags": ["easy"], "problems": [A, B]}))) == [A, B]
    options = [{"text": "7"}]
    assert read(json.dumps({"options": options, "problem": A})) == [Row(1, A, {"options": options})]


def test_the_column_is_chosen_by_name_or_by_priority(read: Read) -> None:
    assert read("text,Problem\na,b") == [Row(2, "b", {"text": "a"})]
    assert read("Body,problem\na,b", column="body") == [Row(2, "a", {"problem": "b"})]
    assert read('{"Body": "a", "problem": "b"}', column="body") == [Row(1, "a", {"problem": "b"})]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((B + " 还剩几个？", name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")),
        ("小明有5个苹果，还剩几个？", "utf-16"),
        *(
            (text, "gb18030")
            for text in ("小明有5个苹果，还剩几个？", "3加5是多少", "5个加3个", "Tom’s 6 × £2", "3×4=")
        ),
        *(
            (text, "cp1252")
            for text in (
                "Renée’s 3 cats",
                "Tom’s ½ of 6×2÷3",
                "6×½ of £4",
                "Work out 3½×2",
                "Größe 5",
                "£5 or €6",
                "ação",
            )
        ),
    ],
)
def test_short_files_decode_rightly(read: Read, text: str, encoding: str) -> None:
    assert texts(read(text.encode(encoding))) == [text]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "gb18030"])
def test_the_first_accent_may_come_late(read: Read, encoding: str) -> None:
    assert read((f"{B}\n" * 2000 + "A café has 6 × 2 seats").encode(encoding))[-1].text == "A café has 6 × 2 seats"


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (b"", "a.csv", "empty"),
        ("\ufeff \n", "-", "standard input: the file is empty"),
        ("id,problem\n", "a.csv", "no problems"),
        ("[]", "a.json", "no problems"),
        (b"PK\x03\x04abc", "a.xlsx", "no sound .xlsx workbook"),
        (b"%PDF-1.4\nabc", "a.pdf", "binary file .application/pdf"),
        (b"{\\rtf1 abc", "a.txt", "rich text"),
        ('[\n{"text": "a",\n{"text": "b"}\n]', "-", "line 3: not valid JSON"),
        ('[{"text": "a"},\n{"text": "b', "a.json", "line 2: not valid JSON .Unterminated"),
        ('[{"text": "a"},\n', "a.json", "line 2: not valid JSON"),
        ("[" * 20_000, "a.json", "limit of 100 levels"),
        (json.dumps({"train": OBJECTS * 1500, "test": OBJECTS}), "-", "several arrays"),
        (f"Question,Wording\n1,{B}\n2,{B}", "a.csv", "columns found are 'Question', 'Wording'"),
        (f"1,{B},{C}\n2,{C},{B}", "a.csv", "columns found are 'column_1', 'column_2', 'column_3'"),
        (bytes(range(256)) * 8, "a.txt", "binary"),
        ("Sheet 1\nid;body\n1;a", "a.csv", "columns found are 'id', 'body'"),
        (f"id,body\n1,{B}", "-", "columns found are 'id', 'body'"),
        (f"id,type,body\n1,text,{B}", "a.csv", "columns found are 'id', 'type', 'body'"),
        ('{"id": 1, "body": "a"}\n' * 2, "a.jsonl", "columns found are 'id', 'body'"),
        (json.dumps({"train": OBJECTS, "test": OBJECTS}), "a.json", "several arrays .'train', 'test'"),
        (A, "a.json", "named as JSON but is not"),
    ],
)
def test_an_unusable_file_is_refused_with_its_cause(read: Read, content: str | bytes, name: str, cause: str) -> None:
    with pytest.raises(MwpError, match=cause):
        read(content, name)


def test_a_wrong_path_is_refused_before_any_row_is_asked_for(tmp_path: Path) -> None:
    with pytest.raises(MwpError, match="no such file"):
        read_rows(tmp_path / "missing.csv")
    with pytest.raises(MwpError, match="folder"):
        read_rows(tmp_path)


@pytest.mark.parametrize(
    ("content", "expected", "cause"),
    [
        ("id,problem\n1,has 1,000 jars\n2,b", [2, "b"], "3 cells but the header has 2"),
        ('id,problem\n1,"a\n2,b\n3,c', [2, "b", "c"], "quote is not closed"),
        ('id,problem\n1,"a\n2,b\n3,"c\nd"\n4,e', [2, "b", "c\nd", "e"], "quote is not closed"),
        ("id,problem\n1\n2,b", [2, "b"], "'problem' is empty"),
        ("id,problem\n1,é\n2,".encode() + b"5\xff\n3,c", ["é", 3, "c"], "encoding"),
        ("é 4?\n".encode() + b"5\xff\xfe?\n6?", ["é 4?", 2, "6?"], "encoding"),
        ('{"text": "é"}\n{"text": "'.encode() + b'\xff"}', ["é", 2], "encoding"),
        ('{"text": "a\n{"text": "b"}', [1, "b"], "not valid JSON"),
        ('{"id": 1}\n{"text": "b"}', [1, "b"], "no field named"),
        ('{"text": 5}\n{"text": null}\n[1]\n{"text": "b"}', [1, 2, 3, "b"], "a number, not text"),
    ],
)
def test_a_bad_row_costs_no_others(read: Read, content: str | bytes, expected: list[str | int], cause: str) -> None:
    rows = read(content)
    assert texts(rows) == expected
    assert cause in next(row.error for row in rows if row.error)


@pytest.mark.parametrize(("layout", "depth"), [("{}\n{}", 101), ("{}\n{}", 20_000), ("[{},{}]", 101)])
def test_deep_nesting_is_a_bad_row(read: Read, layout: str, depth: int) -> None:
    rows = read(layout.format('{"text": "a", "x": ' + "[" * depth + "]" * depth + "}", '{"text": "b"}'))
    assert texts(rows) == [1, "b"]
    assert "limit of 100 levels" in str(rows[0].error)


@pytest.mark.parametrize(
    "layout", ["a?\n\n%s\n\nb", 'text,id\na?,1\n"%s",2\nb,3', '{"text":"a?"}\n"%s"\n"b"', '["a?","%s","b"]']
)
def test_a_huge_cell_is_whole(read: Read, layout: str) -> None:
    assert texts(read(layout % ("x" * 200_000))) == ["a?", "x" * 200_000, "b"]


def test_no_field_is_lost(read: Read) -> None:
    assert read("note,,problem,note,note.2\na,b,c,d,e")[0].fields == {
        "note": "a",
        "column_2": "b",
        "note.3": "d",
        "note.2": "e",
    }
    fields = read(f'{{"text": "a", "n": NaN, "n": 1e999, "big": {"9" * 5000}}}')[0].fields
    assert math.isnan(fields.pop("n"))
    assert fields == {"n.2": "1e999", "big": "9" * 5000}


@pytest.mark.parametrize("name", ["-", "a.csv", "a.txt"])
@pytest.mark.parametrize(
    ("content", "fields"),
    [
        (f'1,"{A}",1793\n2,{B},100', {"column_1": "1", "column_3": "1793"}),
        (f'"{A}",1793\n{B},100', {"column_2": "1793"}),
        (f"{A};1793\n{B};100", {"column_2": "1793"}),
        (f"Week 3\n\nq1\t{A}\t1793\nq2\t{B}\t100", {"column_1": "q1", "column_3": "1793"}),
        (f'Question,"{A}",x\nQuestion,{B},y', {"column_1": "Question", "column_3": "x"}),
        (f"{A}\n{B}", {}),
    ],
)
def test_a_table_with_no_header_keeps_its_first_row(
    read: Read, name: str, content: str, fields: dict[str, str]
) -> None:
    rows = read(content, name)
    assert (texts(rows), rows[0].fields) == ([A, B], fields)


def test_a_column_with_no_header_is_named_by_its_position(read: Read) -> None:
    assert texts(read(f"1,{B},{C}\n2,{C},{B}", "a.csv", column="column_3")) == [C, B]
    assert texts(read("3 + 4,7\n56 ÷ 7 =,8", "a.csv")) == ["3 + 4", "56 ÷ 7 ="]


@pytest.mark.parametrize("name", ["-", "a.csv"])
@pytest.mark.parametrize(
    "lines",
    [
        ["1,800 jars stand here and 7 break. How many are left?", "2,500 pens go in 5 boxes. How many in each?"],
        ["Today, Tom reads 5 pages and 3 more. How many?", "In 2019, Ann was 7. How old was she 2 years on?"],
        ["What is 5 + 1,200", "What is 7 + 3,400"],
    ],
)
def test_the_commas_of_a_sentence_make_no_cells(read: Read, name: str, lines: list[str]) -> None:
    assert texts(read("\n".join(lines), name)) == lines


@pytest.mark.parametrize(
    ("row", "text", "others"),
    [
        ({"ID": "a", "Body": "Ivo has 9 pins.", "Question": "How many?"}, "Ivo has 9 pins. How many?", ["ID"]),
        ({"Body": "Ivo has 9 pins", "Question": "How many?"}, "Ivo has 9 pins. How many?", []),
        ({"Body": "If 9 pins bend", "Question": "how many bend?"}, "If 9 pins bend, how many bend?", []),
        ({"题干": "有9个苹果。", "问题": "还剩几个？"}, "有9个苹果。 还剩几个？", []),
        ({"Text": "Ivo has 9 pins.", "Question": "How many?"}, "Ivo has 9 pins. How many?", []),
        ({"Body": "Tom reads 20 pages a day for 5 days.", "Question": B}, B, ["Body"]),
        ({"Body": "N/A", "Question": B}, B, ["Body"]),
        ({"Body": "", "Question": B}, B, ["Body"]),
        ({"problem": B, "question": "How many pages is that?"}, B, ["question"]),
        ({"question": B, "text": "easy"}, B, ["text"]),
        ({"Question": 1, "Text": B}, B, ["Question"]),
        ({"Problem": "Q2b", "Question": B}, B, ["Problem"]),
    ],
)
def test_the_text_is_taken_from_the_columns_that_hold_it(read: Read, row: dict, text: str, others: list[str]) -> None:
    table = io.StringIO()
    csv.writer(table).writerows([row, row.values()])
    for (found,) in (read(table.getvalue(), "a.csv"), read(json.dumps([row]))):
        assert (found.text, list(found.fields), found.error) == (text, others, None)


def test_a_key_under_the_problem_in_its_cell_is_a_field(read: Read) -> None:
    assert read(f'problem,id\n"{B}\nAnswer: 100",1') == [Row(2, B, {"id": "1", "answer": "100"})]


def test_unquoted_punctuation_is_kept_where_it_is_plain(read: Read) -> None:
    assert texts(read(f'problem\n{A}\n"{A}"\n', "a.csv")) == [A, A]
    assert texts(read('id\tproblem\n1\t"Dune" has 412 pages\n', "a.tsv")) == ['"Dune" has 412 pages']


@pytest.mark.parametrize(
    ("start", "row", "end"),
    [("", "%s\n", ""), ("text\n", '"%s"\n', ""), ("", '{"text": "%s"}\n', "")],
)
def test_memory_does_not_grow_with_the_file(tmp_path: Path, start: str, row: str, end: str) -> None:
    def peak(count: int) -> int:
        path = tmp_path / "long"
        path.write_text(start + row % (A * 20) * count + end)
        tracemalloc.start()
        try:
            deque(read_rows(path), maxlen=0)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(4000) < 1.1 * peak(1000)


cells = st.text('ab5 ,;"\\\n\t{}[]:/é几', min_size=1, max_size=12).map(lambda text: f"a{text}z")


@seeded
@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=5), st.sampled_from(",;\tjl"))
def test_what_is_written_reads_back(read: Read, rows: list[tuple[str, str]], kind: str) -> None:
    stream = io.StringIO()
    objects = [json.dumps({"problem": text, "note": note}, ensure_ascii=False) for text, note in rows]
    if kind in "jl":
        stream.write(f"[{','.join(objects)}]" if kind == "j" else "\n".join(objects))
    else:
        csv.writer(stream, delimiter=kind).writerows([("problem", "note"), *rows])
    found = read(stream.getvalue().encode("utf-8-sig"))
    assert [(row.text, row.fields, row.error) for row in found] == [(text, {"note": note}, None) for text, note in rows]


@seeded
@given(
    st.lists(st.sampled_from([b"text", b'"text":', b"\xff", b"\0", *(bytes([c]) for c in b'[]{}",;:\\\r\n 5')])),
    st.sampled_from(["-", "a.csv", "a.json", "a.jsonl"]),
)
def test_any_bytes_give_rows_or_a_named_error(read: Read, parts: list[bytes], name: str) -> None:
    try:
        rows = read(b"".join(parts), name)
    except MwpError:
        return
    assert all(texts(rows))
