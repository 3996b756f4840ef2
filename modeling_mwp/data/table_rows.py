"""CSV and TSV, as spreadsheets save them and as people type them."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice, zip_longest

from .charsets import UNDECODABLE
from .rows import (
    BAD_BYTES,
    FENCE,
    MAX_ROW_CHARACTERS,
    TOO_LONG,
    Row,
    bad_row,
    distinct_names,
    find_column,
    mark_undecodable,
    no_such_column,
    numbered_lines,
    wanted_column,
)

MAX_TITLE_ROWS = 50

_DELIMITERS = ",\t;|"
_NO_DELIMITER = "\udcfe"  # never in decoded text: a table of one column keeps its unquoted commas
_SEP_LINE = re.compile(r'\s*"?sep=([^"\n])"?[,;\t]*\n', re.IGNORECASE)
_QUOTED_CELL = re.compile(r'\s*"(?:[^"]|"")*"\s*')
_COLUMN_NAME = re.compile(r"(?:[^\W\d][\w ./()#-]{0,30}|#)?")


@dataclass(frozen=True)
class Header:
    line: int
    delimiter: str
    cells: list[str]


@dataclass(frozen=True)
class _Record:
    line: int
    source: str
    cells: list[str] | None  # None if the quotes do not parse


def find_header(head: str, column: str | None, *, is_table: bool) -> Header | None:
    """The row that names the text's column. None for prose; an error for a table that has no such column."""
    declared = _SEP_LINE.match(head)
    lines = [entry for entry in numbered_lines([head]) if not declared or entry[0] > declared[0].count("\n")]
    tables = [_first_rows(lines, delimiter) for delimiter in (declared[1] if declared else _DELIMITERS)]
    is_table = is_table or bool(declared) or column is not None
    headers = [
        row
        for table in tables
        for index, row in enumerate(table)
        if find_column(row.cells, column) is not None
        and ((is_table and index == 0) or not any(map(_is_data, row.cells)))
    ]
    if headers:
        # A title that reads "Problem" must not win over the real header below it.
        header = min(headers, key=lambda row: (sum(map(bool, row.cells)) == 1, row.line, -len(row.cells)))
        if len(header.cells) > 1:
            return header
        if is_table or header in tables[0][:1]:
            return Header(header.line, _NO_DELIMITER, header.cells)
    for table in tables:
        if _starts_with_names(table, head):
            raise no_such_column(table[0].cells, column)
    if is_table:
        rows = [row.cells for table in tables for row in table[:5]]
        names = [cells for cells in rows if all(map(_COLUMN_NAME.fullmatch, cells))]
        raise no_such_column(max(names or rows[:1], key=lambda cells: sum(map(bool, cells)), default=[]), column)
    return None


def read_table(chunks: Iterable[str], header: Header, column: str | None) -> Iterator[Row]:
    names = _names(header.cells, len(header.cells))
    key = find_column(names, column)
    if key is None:
        raise no_such_column(header.cells, column)
    lines = (entry for entry in numbered_lines(chunks) if entry[0] >= header.line)
    for record in islice(_records(lines, header.delimiter), 1, None):
        cells = record.cells if record.cells is not None else _literal_cells(record.source, header)
        if len(record.source) > MAX_ROW_CHARACTERS:
            yield bad_row(record.line, TOO_LONG)
        elif cells is None:
            cause = 'a quote is not closed, or text follows it; write a quote inside a quoted cell as ""'
            yield bad_row(record.line, cause, record.source)
        elif any(stripped := [cell.strip() for cell in cells]) and stripped != header.cells:
            yield _row(record, stripped, header, names, key)


def _row(record: _Record, cells: list[str], header: Header, names: list[str], key: str) -> Row:
    if len(cells) > len(names):
        names = _names(header.cells, len(cells))
    fields = {
        mark_undecodable(name): mark_undecodable(cell)
        for name, title, cell in zip_longest(names, header.cells, cells, fillvalue="")
        if title or cell
    }
    text = fields.pop(mark_undecodable(key), "")
    if UNDECODABLE in record.source:
        return bad_row(record.line, BAD_BYTES, text, fields)
    if any(cells[len(header.cells) :]):
        cause = (
            f"the row has {len(cells)} cells but the header has {len(header.cells)}; "
            f"put quotes around text that contains {header.delimiter!r}"
        )
        return bad_row(record.line, cause, text, fields)
    if not text:
        return bad_row(record.line, f"the {wanted_column(key)} cell is empty", "", fields)
    return Row(record.line, text, fields)


def _names(titles: list[str], count: int) -> list[str]:
    numbered = zip_longest(range(1, count + 1), titles)
    return distinct_names([title or f"column_{number}" for number, title in numbered])


def _first_rows(lines: list[tuple[int, str]], delimiter: str) -> list[Header]:
    rows = (
        Header(record.line, delimiter, [cell.strip() for cell in record.cells or []])
        for record in _records(iter(lines), delimiter)
    )
    return list(islice((row for row in rows if any(row.cells)), MAX_TITLE_ROWS + 1))


def _is_data(cell: str) -> bool:
    """A number, or a sentence with one. Its row is no header, even if another of its cells reads "text"."""
    return cell.isdigit() or (any(map(str.isdigit, cell)) and (cell.count(" ") > 3 or cell.endswith(("?", "？", "。"))))


def _starts_with_names(table: list[Header], head: str) -> bool:
    """Short names with no space after the delimiter, over rows of the same width: not a sentence with commas."""
    if len(table) < 2 or len(table[0].cells) < 2 or f"{table[0].delimiter} " in head.lstrip().partition("\n")[0]:
        return False
    names = table[0].cells
    return (
        sum(map(bool, names)) > 1
        and all(map(_COLUMN_NAME.fullmatch, names))
        and all(len(row.cells) == len(names) for row in table[1:4])
    )


def _literal_cells(line: str, header: Header) -> list[str] | None:
    """The cells of a line whose quotes are only punctuation, as in: "Dune" has 412 pages."""
    cells = line.split(header.delimiter)
    literal = all(cell.count('"') % 2 == 0 and not _QUOTED_CELL.fullmatch(cell) for cell in cells)
    return cells if literal and len(cells) == len(header.cells) else None


def _records(lines: Iterator[tuple[int, str]], delimiter: str) -> Iterator[_Record]:
    """Records, which may span lines. The lines that an unclosed quote swallowed are read again."""
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_ROW_CHARACTERS))
    again: deque[tuple[int, str]] = deque()
    while first := again.popleft() if again else next(lines, None):
        if not first[1].strip() or FENCE.fullmatch(first[1]):
            continue
        taken: list[tuple[int, str]] = []
        # Only the last swallowed line may open a longer record, so that no line is read more than twice.
        cells = _parse(_take([first] if again else chain([first], lines), taken), delimiter)
        if cells is None:
            again.extend(taken[1:])
        yield _Record(first[0], first[1] if cells is None else "\n".join(line for _, line in taken), cells)


def _take(lines: Iterable[tuple[int, str]], taken: list[tuple[int, str]]) -> Iterator[str]:
    size = 0
    for number, line in lines:
        taken.append((number, line))
        size += len(line) + 1
        if size > MAX_ROW_CHARACTERS + 1:
            return
        yield line.rstrip(" ") + "\n" if line.rstrip(" ").endswith('"') else line + "\n"


def _parse(lines: Iterator[str], delimiter: str) -> list[str] | None:
    try:
        return next(csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != " ", strict=True), None)
    except csv.Error:
        return None
