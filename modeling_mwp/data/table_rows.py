"""The rows of a table, from CSV or a workbook: under a header, or with none."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice, takewhile, zip_longest

from ..reading.columns import TEXT_COLUMNS, find_columns
from .rows import HEAD_ROWS, Row, bad_row, distinct_names, named_row, no_such_column, with_text
from .text_rows import read_text
from .wording import is_problem, is_wordy

_NAME = re.compile(r"(?:[^\W\d][\w ./()#-]{0,30}|#)?")


@dataclass(frozen=True)
class Record:
    line: int
    cells: list[str]
    source: str = ""
    error: str | None = None
    number: int | None = None  # see `Row`


def find_header(head: list[Record], column: str | None) -> Record | None:
    """The row that names the text's column. A title that reads "Problem" does not win over the header below it."""
    wanted = TEXT_COLUMNS if column is None else (column,)
    above = takewhile(lambda record: sum(map(bool, record.cells)) < 2 or not any(map(is_problem, record.cells)), head)
    found = [
        record
        for record in above
        if find_columns(record.cells, wanted) and (record is head[0] or not any(map(str.isdigit, record.cells)))
    ]
    return min(found, key=lambda record: sum(map(bool, record.cells)) == 1, default=None)


def find_names(head: list[Record]) -> Record | None:
    """A header with no name that is known: a row of short names above any problem."""
    above = takewhile(lambda record: not any(map(is_problem, record.cells)), head)
    named = [record for record in above if sum(map(bool, record.cells)) > 1 and all(map(_NAME.fullmatch, record.cells))]
    return max(named, key=lambda record: sum(map(bool, record.cells)), default=None)


def read_table(records: Iterator[Record], column: str | None, delimiter: str = "") -> Iterator[Row]:
    records = (record for record in records if not _is_total(record))
    if not (head := list(islice(records, HEAD_ROWS))):
        return iter(())
    records = chain(head, records)
    if header := find_header(head, column):
        titles = header.cells
        records = (record for record in records if record.line > header.line and record.cells != titles)
    elif names := find_names(head):
        raise no_such_column(names.cells, column)
    elif column is None and all(sum(map(bool, record.cells)) < 2 for record in head):
        return read_text((record.line, " ".join(record.cells) or record.source) for record in records)
    else:
        first = next((record for record in head if sum(map(bool, record.cells)) > 1), head[0])
        titles = [""] * Counter(len(record.cells) for record in head if record.line >= first.line).most_common()[0][0]
        column = _text_column(head, _names(titles, len(titles)), column)
        # Titles above the table are skipped.
        records = (record for record in records if record.line >= first.line or any(map(is_problem, record.cells)))
    return with_text((_numbered(_row(record, titles, column, delimiter), record) for record in records), column)


def _numbered(row: Row, record: Record) -> Row:
    return row if record.number is None else replace(row, number=record.number).failing(row.cause)


def _is_total(record: Record) -> bool:
    words = [cell.casefold().rstrip(":：") for cell in record.cells if not re.fullmatch(r"[\d\s.,%-]*", cell)]
    return words in (["total"], ["合计"], ["总计"])


def _text_column(head: list[Record], names: list[str], column: str | None) -> str:
    """With no header, the one column that has sentences or sums."""
    counts = Counter(name for record in head for name, cell in zip(names, record.cells, strict=False) if is_wordy(cell))
    likely = [name for name in names if 2 * counts[name] > max(counts.values(), default=0)]
    if column in names or (column is None and len(likely) == 1):
        return column or likely[0]
    raise no_such_column(names, column)


def _row(record: Record, titles: list[str], column: str | None, delimiter: str) -> Row:
    if record.error:
        return bad_row(record.line, record.error, record.source)
    cells = zip_longest(_names(titles, len(record.cells)), titles, record.cells, fillvalue="")
    row = named_row(record.line, {name: cell for name, title, cell in cells if title or cell or name == column}, column)
    if delimiter and any(record.cells[len(titles) :]):
        cause = (
            f"the row has {len(record.cells)} cells but the {'header has' if any(titles) else 'others have'} "
            f"{len(titles)}; put quotes around text that contains {delimiter!r}"
        )
        return bad_row(record.line, cause, row.text, row.fields)
    return row


def _names(titles: list[str], count: int) -> list[str]:
    numbered = zip_longest(range(1, max(count, len(titles)) + 1), titles)
    return distinct_names([title or f"column_{number}" for number, title in numbered])
