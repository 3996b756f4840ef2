"""CSV and TSV: which delimiter, if any, cuts the lines into cells."""

import csv
import itertools
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, tee
from typing import TextIO

from .rows import HEAD_ROWS, Row, lines_of
from .table_rows import Record, find_header, find_names, read_table
from .wording import is_wordy

MAX_CELL_CHARACTERS = 4_000_000

_NO_DELIMITER = "\udcfe"  # never in decoded text: a table of one column keeps its unquoted commas
_SEP_LINE = re.compile(r'(?i)\s*"?sep=([^"\n])"?[,;\t]*\n')


def read_csv(stream: TextIO, suffix: str, column: str | None) -> Iterator[Row] | None:
    """None if the file is prose."""
    declared = _SEP_LINE.fullmatch(next(filter(str.strip, lines_of(stream))))
    is_table = suffix in (".csv", ".tsv", ".tab") or bool(declared) or column is not None
    heads = {mark: list(islice(_records(stream, mark), HEAD_ROWS)) for mark in (declared[1] if declared else ",\t;|")}
    headers = [(header, mark) for mark, head in heads.items() if (header := find_header(head, column))]
    if headers:
        header, delimiter = min(headers, key=lambda found: (len(found[0].cells) == 1, found[0].line))
        if len(header.cells) == 1:
            if not is_table and header != heads[delimiter][0]:
                return None
            delimiter = _NO_DELIMITER
    else:
        delimiter = next((mark for mark, head in heads.items() if _has_cells(head, mark, is_table)), _NO_DELIMITER)
        if delimiter == _NO_DELIMITER and not is_table:
            return None
    rows = read_table(_records(stream, delimiter), column, delimiter)
    return (replace(row, has_semicolons=True) for row in rows) if delimiter == ";" else rows


def _has_cells(head: list[Record], delimiter: str, is_table: bool) -> bool:
    """Whether `delimiter` parts cells, and not the clauses of a sentence or the digits of a number."""
    rows = [record.cells for record in head if len(record.cells) > 1]
    if 2 * len(rows) <= len(head) and not (is_table and find_names(head)):
        return False
    even = len(rows) > 1 and len(set(map(len, rows))) == 1
    mark = re.escape(delimiter)
    spaced = any(re.search(rf"{mark} |\d{mark}\d{{3}}\b", re.sub('"[^"]*"', "", record.source)) for record in head[:2])
    if find_names(head):
        return is_table or (even and not spaced)
    # A number before the problem, or a cell after its end.
    border = re.compile(rf'^"?[A-Za-z]{{0,3}}\d+[.)]?"?{mark}(?:"|[^\d\sa-z]| [A-Z"])|[?？=。]"?{mark}|\."?{mark}(?! )')
    if 2 * sum(bool(border.search(record.source)) for record in head) > len(head):
        return is_table or even
    return is_table and even and not spaced and all(sum(map(is_wordy, cells)) == 1 for cells in rows)


def _records(stream: TextIO, delimiter: str) -> Iterator[Record]:
    """Records that are not empty. The lines that an unclosed quote swallowed are read again."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
    lines, line = (re.sub('" +$', '"', text) for text in lines_of(stream)), 1
    for row in itertools.count(1):
        number = None if row == line else row
        ahead, lines = tee(lines)  # type: ignore[assignment]
        reader = csv.reader(ahead, delimiter=delimiter, skipinitialspace=delimiter != " ", strict=True)
        try:
            cells, count = next(reader, None), reader.line_num
        except csv.Error:
            cells, count = None, 1
        if not (source := "".join(islice(lines, count))):
            return
        if cells is None and all(
            re.fullmatch(r'[^"]*|(?:[^"]*"[^"]*")+[^"]+', c) for c in source.strip().split(delimiter)
        ):
            cells = source.split(delimiter)  # its quotes are only punctuation: "Dune" has 412 pages
        if cells is None:
            cause = 'a quote is not closed, or text follows it; write a quote inside a quoted cell as ""'
            yield Record(line, [], source.strip(), cause, number)
        elif any(cells := [cell.strip() for cell in cells]) and not _SEP_LINE.fullmatch(source):
            yield Record(line, cells, source, number=number)
        line += count
