"""Excel workbooks (.xlsx), in and out."""

import json
import re
import warnings
from collections.abc import Iterator
from dataclasses import replace
from datetime import time
from itertools import islice
from typing import Any, BinaryIO

from ..errors import MwpError
from ..tutoring.keys import Figure
from .rows import HEAD_ROWS, Row, distinct_names
from .table_rows import Record, find_header, read_table
from .wording import is_problem

MAX_ROWS, MAX_COLUMNS, MAX_CELL_CHARACTERS = 1_048_576, 16_384, 32_767  # Excel's

_TYPED_COLUMNS = ("answer", "confidence", "doubtful", "correct")  # all others are text, so that 7/2 is no date
_WIDTHS = {"problem": 70, "question": 40, "steps": 40, "expression": 24, "error": 40}


def read_workbook(file: BinaryIO, column: str | None) -> Iterator[Row]:
    """The rows of each visible sheet that has problems. If there are several, the field `sheet` tells them apart."""
    from openpyxl import load_workbook  # slow to import

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            book = load_workbook(file, data_only=True, keep_links=False)
    except Exception as error:  # a zip, XML or lookup error, by where the damage is
        raise MwpError(
            f"this is a zip archive but no sound .xlsx workbook ({error}); save it as .xlsx or CSV"
        ) from None
    visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    sheets = [sheet for sheet in visible if _has_problems(sheet, column)] or visible[:1]
    for sheet in sheets:
        try:
            for row in read_table(_records(sheet), column):
                name = distinct_names([*row.fields, "sheet"])[-1]
                yield replace(row, fields=row.fields | ({name: sheet.title} if sheets[1:] else {}))
        except MwpError as error:
            raise MwpError(f"sheet {sheet.title!r}: {error}") from None


def _has_problems(sheet: Any, column: str | None) -> bool:
    head = list(islice(_records(sheet), HEAD_ROWS))
    return bool(find_header(head, column)) or any(is_problem(cell) for record in head for cell in record.cells)


def _records(sheet: Any) -> Iterator[Record]:
    # A story that is merged down over its questions belongs to each of them.
    merged = {
        (row, cells.min_col): cells.start_cell
        for cells in sheet.merged_cells.ranges
        if cells.min_col == cells.max_col
        for row in range(cells.min_row, cells.max_row + 1)
    }
    for line, row in enumerate(sheet.iter_rows(), 1):
        if any(cell.value is not None and str(cell.value).strip() for cell in row):
            yield Record(line, [_shown(merged.get((line, cell.column), cell)) for cell in row])


def _shown(cell: Any) -> str:
    """A number keeps all its digits, and the percent sign and trailing zeros that its format shows."""
    value = cell.value
    if isinstance(value, time) and not value.second:
        if "AM/PM" in cell.number_format.upper():
            return f"{value.hour % 12 or 12}:{value:%M} {'a.m.' if value.hour < 12 else 'p.m.'}"
        return f"{value.hour}:{value:%M}"
    if isinstance(value, bool) or not isinstance(value, int | float):
        text = "" if value is None else str(value).removesuffix(" 00:00:00" * cell.is_date)
        return re.sub("_x(00[01][0-9A-F])_", lambda match: chr(int(match[1], 16)), text).replace("\r\n", "\n").strip()
    form = re.sub(r'"[^"]*"|\\.', "", cell.number_format)
    percent, places = "%" * ("%" in form), re.search(r"\.(0+)", form)
    value *= 100 if percent else 1
    text = f"{value:.15g}" if isinstance(value, float) else str(value)
    if places and "e" not in text and len(text.partition(".")[2]) < len(places[1]):
        text = f"{value:.{len(places[1])}f}"
    return Figure(text + percent)


def write_workbook(table: Iterator[list[str]], file: BinaryIO) -> None:
    """`table` is a header and then rows. No cell is a formula."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter

    header = next(table)
    if len(header) > MAX_COLUMNS:
        raise MwpError(f"a sheet holds at most {MAX_COLUMNS:,} columns; write JSON Lines instead")
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Answers")
    sheet.freeze_panes = "A2"
    for number, name in enumerate(header, 1):
        sheet.column_dimensions[get_column_letter(number)].width = _WIDTHS.get(name, 14)
    wrapped, bold = Alignment(wrap_text=True, vertical="top"), Font(bold=True)

    def make_cell(line: int, name: str, text: str) -> Any:
        if line > 1 and name in _TYPED_COLUMNS and re.fullmatch(r"true|false|-?\d{1,15}|-?\d[\d.]*[.e][\de+-]+", text):
            cell = WriteOnlyCell(sheet, json.loads(text))
        else:
            # XML has no place for two code points, and Excel reads _x0041_ as a code.
            text = re.sub("_(?=x[0-9A-Fa-f]{4}_)|[\ufffe\uffff]", lambda match: f"_x{ord(match[0]):04X}_", text)
            if line > MAX_ROWS or len(text) > MAX_CELL_CHARACTERS:
                limits = f"{MAX_ROWS:,} rows, and {MAX_CELL_CHARACTERS:,} characters in a cell"
                raise MwpError(f"row {line:,} of the results does not fit a sheet's {limits}; write CSV instead")
            cell = WriteOnlyCell(sheet, text)
            cell.data_type, cell.number_format = "s", "@" if len(text) < 256 else "General"  # Excel would show ###
        cell.alignment = wrapped
        if line == 1:
            cell.font = bold
        return cell

    try:
        sheet.append([make_cell(1, name, name) for name in header])
        for line, row in enumerate(table, 2):
            sheet.append([make_cell(line, *entry) if entry[1] else None for entry in zip(header, row, strict=True)])
    finally:
        sheet.close()
    book.save(file)
