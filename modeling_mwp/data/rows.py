"""What the readers of all file formats share: the row, and how one is made from named fields."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import Any, TextIO

from ..errors import MwpError, ProblemError
from ..reading.columns import TEXT_COLUMNS, split_row

HEAD_ROWS = 100  # a file's layout is judged from these
_FENCE = re.compile(r"```\w*\s*")  # around text that was copied from Markdown


@dataclass(frozen=True)
class Row:
    """One problem of a file, the line it starts on and its other fields. A bad row keeps what could be read."""

    line: int
    text: str
    fields: dict[str, Any]
    error: str | None = None
    has_semicolons: bool = field(default=False, compare=False)  # as files have where the decimal mark is a comma
    number: int | None = field(default=None, compare=False)  # in a spreadsheet, if a cell above has a line break

    @property
    def place(self) -> str:
        return f"line {self.line}" if self.number is None else f"row {self.number} (line {self.line})"

    @property
    def cause(self) -> str | None:
        """The error, without its place."""
        return self.error and self.error.partition(": ")[2]

    def failing(self, cause: str | None) -> "Row":
        return replace(self, error=cause and f"{self.place}: {cause}")


def lines_of(stream: TextIO) -> Iterator[str]:
    """Lines from the start, with code fences blanked. Files that were joined have byte-order marks in the middle."""
    stream.seek(0)
    return ("\n" if _FENCE.fullmatch(line) else line for line in (raw.replace("\ufeff", "") for raw in stream))


def bad_row(line: int, cause: str, text: str = "", fields: dict[str, Any] | None = None) -> Row:
    return Row(line, text, fields or {}).failing(cause)


def named_row(line: int, fields: Mapping[str, Any], column: str | None) -> Row:
    try:
        return Row(line, *split_row(fields, column))
    except ProblemError as error:
        return bad_row(line, str(error), "", dict(fields))


def with_text(rows: Iterator[Row], column: str | None) -> Iterator[Row]:
    """If the first rows all lack the text, or have only their number for it, it is the file that is wrong."""
    head = list(islice(rows, HEAD_ROWS))
    lacking = [row for row in head if re.search("no field named|a number or a label", row.error or "")]
    if 2 * len(lacking) > len(head) and all(row.error for row in head):
        raise no_such_column(dict.fromkeys(name for row in lacking for name in row.fields), column)
    return chain(head, rows)


def list_names(names: Iterable[str], most: int = 20) -> str:
    shown = [repr(name if len(name) <= 40 else name[:40] + "...") for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most} more" if len(shown) > most else "") or "none"


def no_such_column(names: Iterable[str], column: str | None) -> MwpError:
    wanted = " or ".join(map(repr, TEXT_COLUMNS[:3] if column is None else [column]))
    return MwpError(
        f"no column named {wanted} holds problems; the columns found are {list_names(names)}. "
        "Name the one that does with --column"
    )


def distinct_names(names: list[str]) -> list[str]:
    """Number the repeats, so that no value replaces another: note, note.2, note.3."""
    taken, counts, distinct = set(names), dict.fromkeys(names, 0), []
    for name in names:
        counts[name] += 1
        while counts[name] > 1 and f"{name}.{counts[name]}" in taken:
            counts[name] += 1
        distinct.append(name if counts[name] == 1 else f"{name}.{counts[name]}")
    return distinct
