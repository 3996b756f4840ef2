"""Read problems from a file as people save them: plain text, CSV, TSV, JSON Lines or JSON."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from ..errors import MwpError
from .charsets import decode
from .json_rows import looks_like_json, read_json
from .rows import Row
from .table_rows import find_header, read_table
from .text_rows import read_text

__all__ = ["Row", "read_rows"]

HEAD_CHARACTERS = 32_000  # the layout is judged from at least this much

_JSON_LINES_SUFFIXES = (".jsonl", ".ndjson")
_TABLE_SUFFIXES = (".csv", ".tsv", ".tab")


def read_rows(path: str | Path, column: str | None = None) -> Iterator[Row]:
    """Stream the problems of a file, or of standard input if `path` is "-".

    The text is under `column`, or else under "problem", "question" or "text", in any case. A bad row carries its own
    error. A file that cannot be used at all raises `MwpError` from this call, before any row is asked for.
    """
    rows = _read(path, column)
    first = next(rows, None)
    if first is None:
        raise MwpError(f"{_label(path)}: there are no problems in it")
    return chain([first], rows)


def _read(path: str | Path, column: str | None) -> Iterator[Row]:
    try:
        with _open(path) as stream:
            yield from _parse(decode(stream), Path(path).suffix.lower(), column)
    except FileNotFoundError:
        raise MwpError(f"{_label(path)}: no such file") from None
    except OSError as error:
        raise MwpError(f"{_label(path)}: cannot be read: {error.strerror or error}") from None
    except MwpError as error:
        raise MwpError(f"{_label(path)}: {error}") from None


def _label(path: str | Path) -> str:
    return "standard input" if str(path) == "-" else str(path)


def _open(path: str | Path) -> AbstractContextManager[BinaryIO]:
    if str(path) == "-":
        if sys.stdin is None:
            raise MwpError("it is closed")
        return nullcontext(sys.stdin.buffer)
    if Path(path).is_dir():
        raise MwpError("this is a folder, not a file")
    return Path(path).open("rb")


def _parse(chunks: Iterator[str], suffix: str, column: str | None) -> Iterator[Row]:
    """The content chooses the reader. The suffix only keeps a damaged table or JSON file from passing for prose."""
    head = ""
    for chunk in chunks:
        head += chunk
        if len(head.strip()) >= HEAD_CHARACTERS:
            break
    if not head.strip():
        raise MwpError("the file is empty")
    chunks = chain([head], chunks)
    if suffix in (".json", *_JSON_LINES_SUFFIXES) or looks_like_json(head):
        return read_json(head, chunks, column, named_lines=suffix in _JSON_LINES_SUFFIXES)
    header = find_header(head, column, is_table=suffix in _TABLE_SUFFIXES)
    return read_text(head, chunks) if header is None else read_table(chunks, header, column)
