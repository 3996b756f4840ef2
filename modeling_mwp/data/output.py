"""Write results so that users' text stays text, and a file is either whole or untouched."""

import csv
import json
import os
import re
import stat
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, Literal, TextIO, get_args

from ..algebra.expression import as_operand
from ..algebra.operators import OPERATORS
from ..atomic import replacing
from ..errors import MwpError
from .workbooks import write_workbook

Format = Literal["jsonl", "json", "csv", "tsv", "xlsx"]
FORMATS: tuple[Format, ...] = get_args(Format)

CSV_COLUMNS = (
    "problem",
    "answer",
    "exact",
    "expression",
    "confidence",
    "doubtful",
    "question",
    "steps",
    "alternatives",
    "warnings",
    "error",
)
LAST_COLUMNS = ("display", "unit", "kind", "parts")  # after those of the input

# Controls, bidirectional marks and overrides, line and paragraph separators, and lone surrogates.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_FORMULA = re.compile(r"\t|[\s\u200b-\u200d\u2060\ufeff]*[-=+@＝＋－＠]")
_NUMBER = re.compile(r"-(?:[0-9]+(?:[./][0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_FORMULA_AFTER_BREAK = re.compile(r'([;\t\n])(?=[ "]*(?:[=@]|[-+][^\n;(|!]{0,40}?(?:[A-Za-z]\(|[|!])))')
_DESCRIPTOR_PATH = re.compile(r"/dev/std(?:out|err)|/(?:dev|proc/self)/fd/([0-9]+)")
_ON_NUMBERS = {row.symbol for row in OPERATORS.values() if row.chosen and row.gives == "number"}
_ENCODING: dict[str, Any] = {"encoding": "utf-8", "errors": "backslashreplace", "newline": ""}


def printable(text: str, keep: str = "") -> str:
    """`text` with control, escape and bidirectional characters spelled out (`\\x1b`), except those in `keep`."""
    return _UNSAFE.sub(lambda match: match[0] if match[0] in keep else ascii(match[0])[1:-1], text)


def format_of(path: str | Path) -> Format | None:
    """The format that a file's extension names."""
    suffix = Path(path).suffix.lower()[1:]
    if suffix in ("xls", "xlsm", "ods", "numbers", "doc", "docx", "pdf", "parquet"):
        raise MwpError(f"cannot write {path}: .{suffix} is not written; use .{', .'.join(FORMATS)}")
    return next((name for name in FORMATS if name == {"ndjson": "jsonl", "tab": "tsv"}.get(suffix, suffix)), None)


@contextmanager
def atomic_output(path: str | Path, input_path: str | Path | None = None) -> Iterator[TextIO]:
    """A UTF-8 stream whose text replaces `path` only if the block ends without an error.

    "-" is standard output. It, devices and pipes cannot be replaced, and are written directly.
    """
    with ExitStack() as stack:
        try:
            stream = _open(str(path), input_path, stack)
        except OSError as error:
            raise MwpError(f"cannot write {path}: {error.strerror or error}") from None
        yield stream
        stream.flush()


def _open(path: str, input_path: str | Path | None, stack: ExitStack) -> TextIO:
    existing, source = _status(path, sys.stdout), input_path and _status(str(input_path), sys.stdin)
    if existing and source and stat.S_ISREG(existing.st_mode) and os.path.samestat(existing, source):
        raise OSError("it is the input file; choose another name for the output")
    if path == "-":
        if sys.stdout is None:
            raise OSError("standard output is closed")
        if hasattr(sys.stdout, "reconfigure"):
            sys.stdout.reconfigure(**_ENCODING)
        return sys.stdout
    if named := _DESCRIPTOR_PATH.fullmatch(path):  # opening it by name would empty a file that the shell appends to
        return stack.enter_context(os.fdopen(os.dup(int(named[1] or 1 + path.endswith("err"))), "w", **_ENCODING))
    if Path(path).is_dir():
        raise OSError("it is a folder")
    if path.endswith(("/", os.sep)) or not Path(path).resolve().parent.is_dir():
        raise OSError("its folder does not exist")
    if existing and not os.access(path, os.W_OK):
        raise OSError("the file is read-only")
    target = Path(path) if existing and not stat.S_ISREG(existing.st_mode) else stack.enter_context(replacing(path))
    return stack.enter_context(target.open("w", **_ENCODING))


def _status(path: str, standard: TextIO) -> os.stat_result | None:
    with suppress(FileNotFoundError, ValueError, AttributeError):  # or a standard stream that has no descriptor
        return os.fstat(standard.fileno()) if path == "-" else Path(path).stat()
    return None


def write_records(
    records: Iterable[Mapping[str, Any]], stream: TextIO, format: Format, columns: Sequence[str] = CSV_COLUMNS
) -> None:
    """Write the records in constant memory: JSON as they come, a table once the last has named its columns.

    A table starts with `columns`, which by default are a solution's.
    """
    if format == "jsonl":
        stream.writelines(_json(record) + "\n" for record in records)
    elif format == "json":
        stream.write("[")
        stream.writelines(f"{',' * bool(index)}\n{_json(record)}" for index, record in enumerate(records))
        stream.write("\n]\n")
    elif format in ("csv", "tsv"):
        writer = csv.writer(stream, delimiter="," if format == "csv" else "\t", lineterminator="\n")
        writer.writerows(map(_inert, cells) for cells in _table(records, columns))
    elif format != "xlsx":
        raise MwpError(f"unknown format {format!r}; expected one of {', '.join(FORMATS)}")
    elif stream.isatty() or not hasattr(stream, "buffer"):
        raise MwpError("a workbook is not text; name a file for it, as in --output answers.xlsx")
    else:
        write_workbook(_table(records, columns), stream.buffer)


def _json(value: Any) -> str:
    text = json.dumps(_finite(value), ensure_ascii=False)
    # Strict parsers refuse a lone surrogate even as an escape, so it is spelled out instead.
    return _UNSAFE.sub(lambda match: "\\" * ("\ud800" <= match[0] <= "\udfff") + f"\\u{ord(match[0]):04x}", text)


def _finite(value: Any) -> Any:
    """JSON has no NaN or Infinity: they become those words, as strings."""
    plain = json.dumps(value, default=lambda item: dict(item) if isinstance(item, Mapping) else str(item))
    return json.loads(plain, parse_constant=str)


def _table(records: Iterable[Mapping[str, Any]], first: Sequence[str]) -> Iterator[list[str]]:
    """The header, then the cells of each record. A late record can add a column, so the rows wait in a file."""
    names: dict[str, None] = {}
    with tempfile.TemporaryFile("w+", encoding="utf-8") as spool:
        for record in records:
            extra = {"correct": _cell(record["correct"])} if "correct" in record.keys() - {*first} else {}
            extra |= {f"input.{name}": _cell(value) for name, value in (record.get("input") or {}).items()}
            extra |= {name: _cell(record[name]) for name in LAST_COLUMNS[:-1] if name in record}
            extra |= {name: _cell("\n".join(record[name])) for name in ("explanation", "hints") if name in record}
            if record.get("parts"):
                extra["parts"] = _cell("\n".join(map(_part, record["parts"])))
            names |= dict.fromkeys(extra)
            spool.write(json.dumps([_fixed_cells(record, first), extra]) + "\n")
        spool.seek(0)
        columns = sorted(names, key=lambda name: LAST_COLUMNS.index(name) if name in LAST_COLUMNS else -1)
        yield [*first, *map(_cell, columns)]
        for fixed, extra in map(json.loads, spool):
            yield [*fixed, *(extra.get(name, "") for name in columns)]


def _fixed_cells(record: Mapping[str, Any], names: Sequence[str]) -> list[str]:
    readable = {
        **record,
        "steps": "; ".join(_step(step, record.get("kind")) for step in record.get("steps") or ()),
        "alternatives": "; ".join(map(_alternative, record.get("alternatives") or ())),
        "warnings": "; ".join(record.get("warnings") or ()),
    }
    return [_cell(readable.get(name)) for name in names]


def _step(step: Mapping[str, Any], kind: str | None) -> str:
    if kind not in (None, "number") or step["left"] is None or step["op"] not in _ON_NUMBERS:
        return str(step["text"])
    left, right = (as_operand(str(step[side])) for side in ("left", "right"))
    return f"{left} {step['op']} {right} = {step['result']}"


def _alternative(alternative: Mapping[str, Any]) -> str:
    value = alternative["answer"] if alternative.get("exact") is None else alternative["exact"]
    value = value if alternative.get("kind") in (None, "number") else alternative["display"]
    return f"{alternative['expression']} = {value} (confidence {alternative['confidence']:.2g})"


def _part(part: Mapping[str, Any]) -> str:
    if "feedback" in part:  # of a verdict
        return str(part["feedback"])
    question = " ".join((part["question"] or "").split())
    return f"{question} {'No answer: ' + part['error'] if part['error'] else 'Answer: ' + _alternative(part)}".lstrip()


def _cell(value: Any) -> str:
    if value is None:
        return ""
    value = _finite(value)
    return printable(value.replace("\r\n", "\n"), keep="\t\n") if isinstance(value, str) else _json(value)


def _inert(text: str) -> str:
    """A CSV cell that no spreadsheet takes for a formula."""
    # A spreadsheet set to semicolons or tabs starts a cell at each of them, and at each line break, quoted or not.
    text = _FORMULA_AFTER_BREAK.sub(r"\1'", text)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
