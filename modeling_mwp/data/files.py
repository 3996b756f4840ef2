"""Read problems from a file as people save them: plain text, CSV, TSV, .xlsx, JSON Lines or JSON."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from ..errors import MwpError
from .charsets import UNDECODABLE, decode
from .csv_rows import read_csv
from .json_rows import read_json
from .rows import Row, lines_of
from .text_rows import read_text
from .wording import split_key
from .workbooks import read_workbook

__all__ = ["Row", "read_rows"]


def read_rows(path: str | Path, column: str | None = None) -> Iterator[Row]:
    """Stream the problems of a file, or of standard input if `path` is "-".

    The text is under `column`, or else under "problem", "question" or "text", in any case. A bad row carries its own
    error. A file that cannot be used at all raises `MwpError` from this call, before any row is asked for.
    """
    rows = _read(str(path), column)
    return chain([next(rows)], rows)


def _read(path: str, column: str | None) -> Iterator[Row]:
    label = "standard input" if path == "-" else path
    try:
        with ExitStack() as stack:
            rows = map(_finished, _parse(_open(path, stack), Path(path).suffix.lower(), column))
            if (first := next(rows, None)) is None:
                raise MwpError("there are no problems in it")
            yield from chain([first], rows)
    except FileNotFoundError:
        raise MwpError(f"{label}: no such file") from None
    except OSError as error:
        raise MwpError(f"{label}: cannot be read: {error.strerror or error}") from None
    except MwpError as error:
        raise MwpError(f"{label}: {error}") from None


def _open(path: str, stack: ExitStack) -> BinaryIO:
    """A file that can be rewound: a pipe is copied into one."""
    if path == "-" and sys.stdin is None:
        raise MwpError("it is closed")
    if path != "-" and Path(path).is_dir():
        raise MwpError("this is a folder, not a file")
    source = sys.stdin.buffer if path == "-" else stack.enter_context(Path(path).open("rb"))  # noqa: SIM115
    if path != "-" and source.seekable():
        return source
    shutil.copyfileobj(source, copy := stack.enter_context(tempfile.TemporaryFile()))  # noqa: SIM115
    return copy


def _parse(file: BinaryIO, suffix: str, column: str | None) -> Iterator[Row]:
    """The content chooses the reader. The suffix only keeps a damaged table or JSON file from passing for prose."""
    file.seek(0)
    signature = file.read(5)
    file.seek(0)
    if signature.startswith(b"PK\x03\x04"):
        yield from read_workbook(file, column)
        return
    if signature == b"{\\rtf":
        raise MwpError("this is a rich text file; save it as plain text")
    with decode(file) as stream:
        if not any(map(str.strip, lines_of(stream))):
            raise MwpError("the file is empty")
        rows = read_json(stream, suffix, column) or read_csv(stream, suffix, column)
        yield from rows or read_text(enumerate(lines_of(stream), 1))


def _finished(row: Row) -> Row:
    if UNDECODABLE in row.text or ascii(UNDECODABLE)[1:-1] in repr(row.fields):
        cause = "the row has bytes that do not fit the file's encoding; save the file as UTF-8"
        return replace(row, text=row.text.replace(UNDECODABLE, "\N{REPLACEMENT CHARACTER}")).failing(cause)
    if row.error is not None:
        return row
    text, fields = split_key(row.text, row.fields)
    return replace(row, text=text, fields=fields)
