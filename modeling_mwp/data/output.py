"""Write results so that users' text stays text, and a file is either whole or untouched."""

import csv
import json
import math
import os
import re
import secrets
import stat
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Literal, TextIO

from ..errors import MwpError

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

# Controls, bidirectional marks and overrides, line and paragraph separators, and lone surrogates.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_FORMULA = re.compile(r"\t|[\s\u200b-\u200d\u2060\ufeff]*[-=+@＝＋－＠]")
_NUMBER = re.compile(r"-(?:[0-9]+(?:[./][0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_FORMULA_AFTER_BREAK = re.compile(r'([;\t\n])(?=[ "]*(?:[=@]|[-+][^\n;(|!]{0,40}?(?:[A-Za-z]\(|[|!])))')
_DESCRIPTOR_PATH = re.compile(r"/(?:dev|proc/self)/fd/([0-9]+)")
_STANDARD_DESCRIPTORS = {"/dev/stdout": 1, "/dev/stderr": 2}


def printable(text: str, keep: str = "") -> str:
    """`text` with control, escape and bidirectional characters spelled out (`\\x1b`), except those in `keep`."""
    return _UNSAFE.sub(lambda match: match[0] if match[0] in keep else ascii(match[0])[1:-1], text)


@contextmanager
def atomic_output(path: str | Path, input_path: str | Path | None = None) -> Iterator[TextIO]:
    """A UTF-8 stream whose text replaces `path` only if the block ends without an error.

    "-" is standard output. It, devices and pipes cannot be replaced, and are written directly.
    """
    with _naming_errors(path):
        existing = _status(path, sys.stdout)
    is_file = existing is None or stat.S_ISREG(existing.st_mode)
    if existing is not None and stat.S_ISDIR(existing.st_mode):
        raise MwpError(f"cannot write {path}: it is a folder")
    if existing is not None and is_file and input_path is not None and _is_input(existing, input_path):
        raise MwpError(f"cannot write {path}: it is the input file; choose another name for the output")
    descriptor = _descriptor(path)
    if str(path) == "-":
        with _standard_output() as stream:
            yield stream
    elif descriptor is not None or not is_file:
        with _naming_errors(path):  # opening /dev/stdout by name would empty a file that the shell appends to
            direct = _open(os.dup(descriptor) if descriptor is not None else os.open(path, os.O_WRONLY))
        with direct:
            yield direct
    else:
        with _replacement(path, existing) as stream:
            yield stream


def write_records(records: Iterable[Mapping[str, Any]], stream: TextIO, format: Literal["jsonl", "csv"]) -> None:
    """Write the records in constant memory: JSON Lines as they come, CSV once the last has named its columns."""
    if format == "jsonl":
        for record in records:
            stream.write(_json(record) + "\n")
    elif format == "csv":
        _write_csv(records, stream)
    else:
        raise MwpError(f"unknown format {format!r}; expected 'jsonl' or 'csv'")


@contextmanager
def _naming_errors(path: str | Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise MwpError(f"cannot write {path}: {error.strerror or error}") from None


def _status(path: str | Path, standard: TextIO | None) -> os.stat_result | None:
    if str(path) != "-":
        with suppress(FileNotFoundError):
            return Path(path).stat()
    elif standard is not None:
        with suppress(OSError, ValueError):  # closed, or a stand-in that has no descriptor
            return os.fstat(standard.fileno())
    return None


def _is_input(output: os.stat_result, input_path: str | Path) -> bool:
    with suppress(OSError):
        source = _status(input_path, sys.stdin)
        return source is not None and os.path.samestat(output, source)
    return False


def _descriptor(path: str | Path) -> int | None:
    numbered = _DESCRIPTOR_PATH.fullmatch(str(path))
    return int(numbered[1]) if numbered else _STANDARD_DESCRIPTORS.get(str(path))


def _open(descriptor: int) -> TextIO:
    return os.fdopen(descriptor, "w", encoding="utf-8", errors="backslashreplace", newline="")


@contextmanager
def _standard_output() -> Iterator[TextIO]:
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    yield sys.stdout
    sys.stdout.flush()


@contextmanager
def _replacement(path: str | Path, existing: os.stat_result | None) -> Iterator[TextIO]:
    target = Path(path).resolve()  # a link stays a link
    if str(path).endswith(("/", os.sep)):
        raise MwpError(f"cannot write {path}: the folder does not exist, and a file's name is needed")
    if not target.parent.is_dir():
        raise MwpError(f"cannot write {path}: the folder {target.parent} does not exist")
    if existing is not None and not os.access(target, os.W_OK):
        raise MwpError(f"cannot write {path}: the file is read-only")
    draft = target.with_name(f".mwp-{secrets.token_hex(6)}.part")
    mode = 0o666 if existing is None else stat.S_IMODE(existing.st_mode)
    with _naming_errors(path):
        stream = _open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0), mode))
    try:
        yield stream
        with _naming_errors(path):
            stream.flush()
            os.fsync(stream.fileno())
            stream.close()
            if existing is not None:
                draft.chmod(mode)  # the umask may have narrowed it
            draft.replace(target)
    finally:
        with suppress(OSError):
            stream.close()
        draft.unlink(missing_ok=True)


def _json(value: Any) -> str:
    text = json.dumps(_finite(value), ensure_ascii=False, allow_nan=False, default=str)
    # Strict parsers refuse a lone surrogate even as an escape, so it is spelled out instead.
    return _UNSAFE.sub(lambda match: "\\" * ("\ud800" <= match[0] <= "\udfff") + f"\\u{ord(match[0]):04x}", text)


def _finite(value: Any) -> Any:
    """JSON has no NaN or Infinity: they become those words, as strings."""
    if isinstance(value, Mapping):
        return {name: _finite(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return json.dumps(value) if isinstance(value, float) and not math.isfinite(value) else value


def _write_csv(records: Iterable[Mapping[str, Any]], stream: TextIO) -> None:
    positions: dict[str, int] = {}
    has_parts = False
    with tempfile.TemporaryFile("w+", encoding="utf-8") as spool:
        for record in records:
            fields = record.get("input") or {}
            extra = [(positions.setdefault(name, len(positions)), _cell(value)) for name, value in fields.items()]
            parts = _cell("\n".join(map(_part, record.get("parts") or ())))
            has_parts |= bool(parts)
            spool.write(json.dumps([_fixed_cells(record), extra, parts]) + "\n")
        spool.seek(0)
        writer = csv.writer(stream, lineterminator="\n")
        writer.writerow([*CSV_COLUMNS, *(_cell(f"input.{name}") for name in positions), *["parts"] * has_parts])
        for fixed, extra, parts in map(json.loads, spool):
            cells = dict(extra)
            writer.writerow(
                [*fixed, *(cells.get(position, "") for position in positions.values()), *[parts] * has_parts]
            )


def _fixed_cells(record: Mapping[str, Any]) -> list[str]:
    readable = {
        **record,
        "steps": "; ".join(map(_step, record.get("steps") or ())),
        "alternatives": "; ".join(map(_alternative, record.get("alternatives") or ())),
        "warnings": "; ".join(record.get("warnings") or ()),
    }
    return [_cell(readable.get(name)) for name in CSV_COLUMNS]


def _step(step: Mapping[str, Any]) -> str:
    left, right = (_operand(str(step[side])) for side in ("left", "right"))
    return f"{left} {step['op']} {right} = {step['result']}"


def _operand(number: str) -> str:
    """Bracketed where it would misread: 6 / (1/2), (-2) ^ 2."""
    return f"({number})" if "/" in number or number.startswith("-") else number


def _alternative(alternative: Mapping[str, Any]) -> str:
    value = alternative["answer"] if alternative.get("exact") is None else alternative["exact"]
    return f"{alternative['expression']} = {value} (confidence {alternative['confidence']:.2g})"


def _part(part: Mapping[str, Any]) -> str:
    question = " ".join((part["question"] or "").split())
    return f"{question} {'No answer: ' + part['error'] if part['error'] else 'Answer: ' + _alternative(part)}".lstrip()


def _cell(value: Any) -> str:
    if value is None:
        return ""
    value = _finite(value)
    text = printable(value.replace("\r\n", "\n"), keep="\t\n") if isinstance(value, str) else _json(value)
    # A spreadsheet set to semicolons or tabs starts a cell at each of them, and at each line break, quoted or not.
    text = _FORMULA_AFTER_BREAK.sub(r"\1'", text)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
