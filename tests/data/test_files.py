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

from modeling_mwp.data import charsets, files
from modeling_mwp.data.files import Row, read_rows
from modeling_mwp.data.rows import MAX_ROW_CHARACTERS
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
        (f"Sheet\n{A}\n\n{B}\n{C}\n{A}\n", ["Sheet", A, B, C, A]),
        (f"hello\n{A}\n", ["hello", A]),
        ("Add 2 and 3.\nDouble 8.\n\nHalve 6.", ["Add 2 and 3.", "Double 8.", "Halve 6."]),
        (f"Tom has 5.\nHe eats 2.\nHow many are left?\n\n{B}", ["Tom has 5.\nHe eats 2.\nHow many are left?", B]),
        (f"{A}\nShow your work.\n\n{B}\nShow your work.", [f"{A}\nShow your work.", f"{B}\nShow your work."]),
        ("Tom has 5 and\neats 2. How many are left?\n", ["Tom has 5 and\neats 2. How many are left?"]),
        ("Tom has 5.\nHe eats 2.\nHow many are left?\n", ["Tom has 5.\nHe eats 2.\nHow many are left?"]),
        ("有5个，\n吃了2个，还剩几个？\n\n3加5是多少", ["有5个，\n吃了2个，还剩几个？", "3加5是多少"]),
        (f"[3 marks] {A}\n{B}", [f"[3 marks] {A}", B]),
        (f"{A}\nQuestion, {B}", [A, f"Question, {B}"]),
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
        json.dumps(OBJECTS),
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
        *((text, "gb18030") for text in ("小明有5个苹果，还剩几个？", "3加5是多少", "5个加3个", "Tom’s 6 × £2")),
        *(
            (text, "cp1252")
            for text in ("Renée’s 3 cats", "Tom’s ½ of 6×2÷3", "6×½ of £4", "Größe 5", "£5 or €6", "ação")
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
        (b"PK\x03\x04abc", "a.xlsx", "Excel"),
        (bytes(range(256)), "a.txt", "binary"),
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
        ("id,problem\n1\n2,b", [2, "b"], "cell is empty"),
        ("id,problem\n1,é\n2,".encode() + b"5\xff\n3,c", ["é", 3, "c"], "encoding"),
        ("é?\n".encode() + b"5\xff\xfe\nc", ["é?", 2, "c"], "encoding"),
        ('{"text": "é"}\n{"text": "'.encode() + b'\xff"}', ["é", 2], "encoding"),
        ('{"text": "a\n{"text": "b"}', [1, "b"], "not valid JSON"),
        ('{"id": 1}\n{"text": "b"}', [1, "b"], "no field named"),
        ('{"text": 5}\n{"text": null}\n[1]\n{"text": "b"}', [1, 2, 3, "b"], "a number, not text"),
        ('[\n{"text": "a",\n{"text": "b"}\n]', [2, "b"], "not valid JSON"),
        ('[\n{"text": "a},\n{"text": "b"}\n]', [2, "b"], "Unterminated"),
        ('[\n{"text": "a\n1,000 b"\n},\n{"text": "b"}\n]', [2, "b"], "not closed"),
        ('[{"text": "a"},\n{"text": "b', ["a", 2], "cut short"),
        ('[{"text": "a"},\n{"text": "b"\n\n"id": 1\n}]', ["a", 2], "on line 4); lines 2 to 5 were not read"),
        ('{"', [1], "Unterminated"),
        ('[{"text": "a"},\n', ["a", 1], "cut short"),
    ],
)
def test_a_bad_row_costs_no_others(read: Read, content: str | bytes, expected: list[str | int], cause: str) -> None:
    rows = read(content)
    assert texts(rows) == expected
    assert cause in next(row.error for row in rows if row.error)


@pytest.mark.parametrize("depth", [101, 20_000])
@pytest.mark.parametrize("layout", ["{}\n{}", "[{},{}]"])
def test_deep_nesting_is_a_bad_row(read: Read, layout: str, depth: int) -> None:
    rows = read(layout.format('{"text": "a", "x": ' + "[" * depth + "]" * depth + "}", '{"text": "b"}'))
    assert texts(rows) == [1, "b"]
    assert "limit of 100 levels" in str(rows[0].error)


@pytest.mark.parametrize(
    ("layout", "line"),
    [("a?\n%s\nb", 2), ('text,id\na?,1\n"%s",2\nb,3', 3), ('{"text":"a?"}\n"%s"\n"b"', 2), ('["a?","%s","b"]', 1)],
)
def test_a_huge_cell_is_whole_or_refused(read: Read, layout: str, line: int) -> None:
    assert texts(read(layout % ("x" * 200_000))) == ["a?", "x" * 200_000, "b"]
    assert texts(read(layout % ("x" * (MAX_ROW_CHARACTERS + 200_000)))) == ["a?", line, "b"]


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


def test_an_array_after_a_long_one_is_reported(read: Read) -> None:
    rows = read(json.dumps({"train": OBJECTS * 1500, "test": OBJECTS}))
    assert len(rows) == 3001
    assert "'test' was not read" in str(rows[-1].error)


def test_unquoted_punctuation_is_kept_where_it_is_plain(read: Read) -> None:
    assert texts(read(f'problem\n{A}\n"{A}"\n', "a.csv")) == [A, A]
    assert texts(read('id\tproblem\n1\t"Dune" has 412 pages\n', "a.tsv")) == ['"Dune" has 412 pages']


@pytest.mark.parametrize(
    ("start", "row", "end"),
    [("", "%s\n", ""), ("text\n", '"%s"\n', ""), ("", '{"text": "%s"}\n', ""), ('{"a": [', '"%s",', '"z"]}')],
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
@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=5), st.sampled_from(",;\tjl"), st.integers(4, 40))
def test_what_is_written_reads_back_at_any_chunk_size(
    read: Read, monkeypatch: pytest.MonkeyPatch, rows: list[tuple[str, str]], kind: str, chunk_bytes: int
) -> None:
    monkeypatch.setattr(charsets, "CHUNK_BYTES", chunk_bytes)
    monkeypatch.setattr(files, "HEAD_CHARACTERS", 30)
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
