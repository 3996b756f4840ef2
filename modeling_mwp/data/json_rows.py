"""JSON Lines and JSON."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from ..errors import MwpError
from .charsets import UNDECODABLE
from .json_scanner import COMMENT_MARKS, Piece, scan
from .rows import (
    BAD_BYTES,
    MAX_ROW_CHARACTERS,
    TOO_LONG,
    Row,
    bad_row,
    distinct_names,
    find_column,
    list_names,
    mark_undecodable,
    no_such_column,
    numbered_lines,
    wanted_column,
)

MAX_JSON_NESTING = 100
MAX_ROWS_WITHOUT_COLUMN = 100  # at the start of a file, before it is the file that is wrong

_START = re.compile(r"""\s*(?:\{\s*["}]|\{'\w+':|\[\s*(?:\{\s*["}]|"|\]\s*\Z))""")
_TOO_DEEP = f"the row is nested deeper than the limit of {MAX_JSON_NESTING} levels"
_KINDS = {type(None): "null", bool: "true or false", int: "a number", float: "a number", list: "an array"}


def looks_like_json(head: str) -> bool:
    lines = _first_lines(head)
    return bool(_START.match("".join(lines))) or _mostly_objects(lines)


def read_json(head: str, chunks: Iterable[str], column: str | None, *, named_lines: bool) -> Iterator[Row]:
    lines = _first_lines(head)
    if lines and not any(line.startswith(("{", "[", '"')) for line in lines):
        raise MwpError("this is named as JSON but is not; rename it to end in .txt or .csv")
    if _is_json_lines(lines, named_lines):
        pieces = (Piece(number, line) for number, line in numbered_lines(chunks) if _has_content(line))
        rows = (_row(piece, column) for piece in pieces)
    else:
        rows = (_row(piece, column) for piece in scan(chunks, column))
    start = []
    for row in islice(rows, MAX_ROWS_WITHOUT_COLUMN):
        start.append(row)
        if row.error is None:
            break
    else:
        missing = [row for row in start if str(row.error).startswith(f"line {row.line}: no field named")]
        if 2 * len(missing) > len(start) and all(row in missing or not row.fields for row in start):
            raise no_such_column(dict.fromkeys(name for row in missing for name in row.fields), column)
    return chain(start, rows)


def _first_lines(head: str) -> list[str]:
    return [line.strip() for line in head.split("\n") if _has_content(line)][:20]


def _has_content(line: str) -> bool:
    return bool(line.strip()) and not line.lstrip().startswith(COMMENT_MARKS)


def _is_json_lines(lines: list[str], named_lines: bool) -> bool:
    if len(lines) < 2:
        return False
    if lines[0].endswith(("[", "{")) or lines[0].startswith("["):
        return _all_but_first_are_objects(lines)
    return named_lines or _parses(lines[0]) or _mostly_objects(lines)


def _all_but_first_are_objects(lines: list[str]) -> bool:
    return all(line.startswith("{") and _parses(line) for line in lines[1:])


def _mostly_objects(lines: list[str]) -> bool:
    return 2 * sum(line.startswith("{") and _parses(line) for line in lines) >= max(len(lines), 1)


def _parses(source: str) -> bool:
    try:
        _loads(source)
    except (ValueError, RecursionError):
        return False
    return True


def _row(piece: Piece, column: str | None) -> Row:
    line, source, error = piece
    if len(source) > MAX_ROW_CHARACTERS:
        return bad_row(line, TOO_LONG)
    if error is not None:
        return bad_row(line, error, source)
    try:
        value = _loads(mark_undecodable(source).strip().removesuffix(","))
    except json.JSONDecodeError as cause:
        return bad_row(line, _syntax_cause(cause, line), source)
    except RecursionError:
        return bad_row(line, _TOO_DEEP, source)
    if _is_too_deep(value):
        return bad_row(line, _TOO_DEEP, source)
    row = _object_row(line, value, column) if isinstance(value, dict) else _bare_row(line, value, source)
    return bad_row(line, BAD_BYTES, row.text, row.fields) if UNDECODABLE in source else row


def _syntax_cause(error: json.JSONDecodeError, line: int) -> str:
    mistake = error.msg.removesuffix(" at").removesuffix(" starting")
    last = line + error.doc.count("\n")
    if last == line:
        return f"not valid JSON ({mistake})"
    return f"not valid JSON ({mistake} on line {line + error.lineno - 1}); lines {line} to {last} were not read"


def _object_row(line: int, fields: dict[str, Any], column: str | None) -> Row:
    key = find_column(fields, column)
    if key is None:
        cause = f"no field named {wanted_column(column)}; the fields found are {list_names(fields)}"
        return bad_row(line, cause, "", fields)
    text = fields[key]
    if not isinstance(text, str):
        return bad_row(line, f"{key!r} is {_KINDS.get(type(text), 'an object')}, not text", "", fields)
    del fields[key]
    return Row(line, text, fields) if text.strip() else bad_row(line, f"{key!r} is empty", "", fields)


def _bare_row(line: int, value: Any, source: str) -> Row:
    if not isinstance(value, str):
        return bad_row(line, f"the row is {_KINDS[type(value)]}, not an object or text", source)
    return Row(line, value, {}) if value.strip() else bad_row(line, "the text is empty")


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_JSON_NESTING + 1):
        containers = [item.values() if isinstance(item, dict) else item for item in level if type(item) in (dict, list)]
        if not containers:
            return False
        level = list(chain.from_iterable(containers))
    return True


def _loads(source: str) -> Any:
    return json.loads(source, strict=False, object_pairs_hook=_object, parse_int=_integer, parse_float=_float)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    return dict(zip(distinct_names([name for name, _ in pairs]), (value for _, value in pairs), strict=True))


def _integer(digits: str) -> int | str:
    try:
        return int(digits)
    except ValueError:  # more digits than Python converts
        return digits


def _float(digits: str) -> float | str:
    return number if math.isfinite(number := float(digits)) else digits
