"""What the readers of all file formats share: the row, its limits and the choice of the text's column."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from ..errors import MwpError
from .charsets import UNDECODABLE

TEXT_COLUMNS = ("problem", "question", "text")
FENCE = re.compile(r"```\w*")  # around text that was copied from Markdown
MAX_ROW_CHARACTERS = 4_000_000
TOO_LONG = f"the row is longer than the limit of {MAX_ROW_CHARACTERS:,} characters"
BAD_BYTES = "the row has bytes that do not fit the file's encoding; save the file as UTF-8"


@dataclass(frozen=True)
class Row:
    """One problem of a file, the line it starts on and its other fields. A bad row keeps what could be read."""

    line: int
    text: str
    fields: dict[str, Any]
    error: str | None = None


def bad_row(line: int, cause: str, text: str = "", fields: dict[str, Any] | None = None) -> Row:
    return Row(line, mark_undecodable(text), fields or {}, f"line {line}: {cause}")


def mark_undecodable(text: str) -> str:
    return text.replace(UNDECODABLE, "\N{REPLACEMENT CHARACTER}")


def find_column(names: Iterable[str], column: str | None) -> str | None:
    """The name that holds the problem's text. An exact match comes before one in another case."""
    names = list(names)
    for wanted in TEXT_COLUMNS if column is None else (column,):
        if wanted in names:
            return wanted
        for name in names:
            if name.strip().casefold() == wanted.strip().casefold():
                return name
    return None


def wanted_column(column: str | None) -> str:
    return "'problem', 'question' or 'text'" if column is None else repr(column)


def list_names(names: Iterable[str], most: int = 20) -> str:
    shown = [repr(name if len(name) <= 40 else name[:40] + "...") for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most} more" if len(shown) > most else "") or "none"


def no_such_column(names: Iterable[str], column: str | None) -> MwpError:
    return MwpError(
        f"no column named {wanted_column(column)}; the columns found are {list_names(names)}. "
        "Name the one that holds the problems with --column"
    )


def distinct_names(names: list[str]) -> list[str]:
    """Number the repeats, so that no value replaces another: note, note.2, note.3."""
    taken = set(names)
    counts: dict[str, int] = {}
    distinct = []
    for name in names:
        if name in counts:
            while f"{name}.{counts[name]}" in taken:
                counts[name] += 1
            name = f"{name}.{counts[name]}"
            taken.add(name)
        else:
            counts[name] = 2
        distinct.append(name)
    return distinct


def numbered_lines(chunks: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Lines without their ends. One past the limit is kept only far enough for its reader to see that it is."""
    number, rest = 1, ""
    for chunk in chunks:
        if len(rest) > MAX_ROW_CHARACTERS and "\n" not in chunk:
            continue
        *lines, rest = (rest + chunk).split("\n")
        for line in lines:
            yield number, line
            number += 1
    if rest:
        yield number, rest
