"""JSON Lines and JSON."""

import json
import math
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, TextIO

from ..errors import MwpError
from ..reading.columns import TEXT_COLUMNS, find_columns
from .rows import Row, bad_row, distinct_names, lines_of, list_names, named_row, with_text

MAX_NESTING = 100

_START = re.compile(r"""\s*(?:\{\s*["}]|\{'\w+':|\[\s*(?:\{\s*["}]|"|\]\s*\Z))""")
_LIBERTIES = re.compile(r'("(?:[^"\\]++|\\.)*+")|//.*|,(?=\s*[]}])')  # comments and trailing commas, outside strings
_NEXT_VALUE = re.compile(r"[\s,:]*")
_TOO_DEEP = f"nested deeper than the limit of {MAX_NESTING} levels"
_DECODER = json.JSONDecoder(  # no field is lost: not a repeated name, nor a number too long for Python
    strict=False,
    object_pairs_hook=lambda pairs: dict(
        zip(distinct_names([name for name, _ in pairs]), (value for _, value in pairs), strict=True)
    ),
    parse_int=lambda digits: int(digits) if len(digits) < 4000 else digits,
    parse_float=lambda digits: float(digits) if math.isfinite(float(digits)) else digits,
)


def read_json(stream: TextIO, suffix: str, column: str | None) -> Iterator[Row] | None:
    """None if the file is not JSON."""
    head = [line for _, line in islice(_content(stream), 20)]
    whole = sum(line.startswith(("{", '"')) and _is_value(line) for line in head)
    named_lines = suffix in (".jsonl", ".ndjson")
    if suffix == ".json" or named_lines:
        if not any(line.startswith(("{", "[", '"')) for line in head):
            raise MwpError("this is named as JSON but is not; rename it to end in .txt or .csv")
    elif not _START.match("".join(head)) and not any(line.startswith('{"') and _is_value(line) for line in head):
        return None
    if len(head) > 1 and (2 * whole >= len(head) or (named_lines and re.fullmatch(r"\{.*[^[{]", head[0]))):
        return with_text((_line_row(number, line, column) for number, line in _content(stream)), column)
    return with_text(_document_rows(_LIBERTIES.sub(r"\1", "".join(lines_of(stream))), column), column)


def _content(stream: TextIO) -> Iterator[tuple[int, str]]:
    lines = enumerate(map(str.strip, lines_of(stream)), 1)
    return ((number, line) for number, line in lines if line and not line.startswith("//"))


def _is_value(source: str) -> bool:
    try:
        _DECODER.decode(source)
    except (ValueError, RecursionError):
        return False
    return True


def _line_row(line: int, source: str, column: str | None) -> Row:
    try:
        return _row(line, _DECODER.decode(_LIBERTIES.sub(r"\1", source).rstrip(", ")), column)
    except json.JSONDecodeError as error:
        return bad_row(line, f"not valid JSON ({error.msg}: column {error.colno})", source)
    except RecursionError:
        return bad_row(line, _TOO_DEEP, source)


def _document_rows(text: str, column: str | None) -> Iterator[Row]:
    line, counted = 1, 0
    try:
        for start, value in _values(text, 0):
            if isinstance(value, dict) and (name := _wrapped_array(value, column)) is not None:
                start, value = list(_values(text, start + 1))[2 * list(value).index(name) + 1]
            for position, item in _values(text, start + 1) if isinstance(value, list) else [(start, value)]:
                line, counted = line + text.count("\n", counted, position), position
                yield _row(line, item, column)
    except json.JSONDecodeError as error:
        raise MwpError(f"line {error.lineno}: not valid JSON ({error.msg}: column {error.colno})") from None
    except RecursionError:
        raise MwpError(f"the JSON is {_TOO_DEEP}") from None


def _values(text: str, position: int) -> Iterator[tuple[int, Any]]:
    """The values from `position` to the end of their array, object or file, each with where it starts."""
    inside = position > 0
    while (start := _NEXT_VALUE.match(text, position).end()) < len(text) and not (inside and text[start] in "]}"):  # type: ignore[union-attr]
        value, position = _DECODER.raw_decode(text, start)
        yield start, value


def _wrapped_array(members: dict[str, Any], column: str | None) -> str | None:
    """The member that holds the problems, unless the object is itself one."""
    wanted = TEXT_COLUMNS if column is None else (column,)
    if any(not isinstance(members[name], list) for name in find_columns(members, wanted)):
        return None
    ranks = {
        name: 2 if isinstance(items[0], dict) and find_columns(items[0], wanted) else int(is_named)
        for name, items in members.items()
        if isinstance(items, list) and items and isinstance(items[0], dict | str)
        for is_named in [bool(find_columns([name, name.removesuffix("s")], wanted))]
    }
    best = [name for name, rank in ranks.items() if rank == max(ranks.values())]
    if len(best) > 1:
        raise MwpError(f"the object holds several arrays ({list_names(best)}); keep only the one with the problems")
    return best[0] if best else None


def _row(line: int, value: Any, column: str | None) -> Row:
    if _is_too_deep(value):
        return bad_row(line, _TOO_DEEP)
    if isinstance(value, str):
        return Row(line, value, {}) if value.strip() else bad_row(line, "the text is empty")
    if isinstance(value, dict):
        return named_row(line, value, column)
    return bad_row(line, "the row is neither an object nor text", json.dumps(value, ensure_ascii=False))


def _is_too_deep(value: Any, levels: int = MAX_NESTING) -> bool:
    items = value.values() if isinstance(value, dict) else value
    return isinstance(value, dict | list) and (not levels or any(_is_too_deep(item, levels - 1) for item in items))
