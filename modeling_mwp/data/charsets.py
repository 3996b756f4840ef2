"""Bytes to text, a chunk at a time.

General detectors guess wrongly on a line or two ("Renée’s 3 cats" passes for Chinese), so the rule is a plain one:
a byte-order mark, else UTF-8, else GB18030 if the bytes come in Chinese pairs, else Windows-1252.
"""

import codecs
import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import BinaryIO

from ..errors import MwpError

CHUNK_BYTES = 1 << 16
UNDECODABLE = "\udcff"  # stands for bad bytes: no decoder gives a lone surrogate, but a file may hold a real U+FFFD

_ERROR_HANDLER = "modeling_mwp.undecodable"
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",  # before UTF-16, whose mark it starts with
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
    "\ufeff".encode("gb18030"): "gb18030",
}
_SIGNATURES = {
    b"PK\x03\x04": "an Excel or Word file, or another zip archive",
    b"\xd0\xcf\x11\xe0": "an old Excel or Word file",
    b"%PDF-": "a PDF file",
    b"{\\rtf": "a rich text file",
    b"PAR1": "a Parquet file",
    b"\x1f\x8b": "a gzip archive",
}
_CONTROL = re.compile(rb"[\x00-\x06\x0e-\x1a\x1c-\x1f]")
_HIGH = re.compile(rb"[\x80-\xff]")
_CHINESE = re.compile(
    rb"(?:[\xa1-\xf7][\xa1-\xfe]){2,}"  # a run of characters; accented letters stand alone or in twos
    rb"|[\xa1-\xa3\xa8][\xa1-\xfe]"  # punctuation, signs and pinyin letters
    rb"|[\x81-\x84][0-9][\x81-\xfe][0-9]"  # the four-byte form
)


def decode(stream: BinaryIO) -> Iterator[str]:
    """The stream's text, with "\\n" for every kind of line end and UNDECODABLE for bad bytes."""
    codecs.register_error(_ERROR_HANDLER, _mark_bad_bytes)
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    for text in _decode_chunks(iter(partial(stream.read, CHUNK_BYTES), b"")):
        yield newlines.decode(text.replace("\ufeff", ""))  # files that were joined have marks in the middle too
    yield newlines.decode("", final=True)


def _mark_bad_bytes(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return UNDECODABLE, error.end


def _decode_chunks(chunks: Iterator[bytes]) -> Iterator[str]:
    chunk = next(chunks, b"")
    encoding = _declared_encoding(chunk)
    if encoding is None:
        _refuse_binary(chunk)
        while chunk and chunk.isascii():  # the same in all the candidates, so the choice can wait
            yield chunk.decode("ascii")
            chunk = next(chunks, b"")
        chunk += next(chunks, b"")
        encoding = _likely_encoding(chunk)
    yield from codecs.iterdecode(chain([chunk], chunks), encoding, _ERROR_HANDLER)


def _declared_encoding(head: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if head.startswith(mark):
            return encoding
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > max(2, len(head) // 20, 5 * min(even, odd)):  # UTF-16 without a mark: ASCII's other byte is 0
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _refuse_binary(head: bytes) -> None:
    kind = next((kind for signature, kind in _SIGNATURES.items() if head.startswith(signature)), None)
    if kind is None and len(_CONTROL.findall(head)) > max(3, len(head) // 20):
        kind = "a binary file"
    if kind is not None:
        raise MwpError(f"this is {kind}, not plain text; save it as CSV, JSON Lines or text, in UTF-8")


def _likely_encoding(sample: bytes) -> str:
    lines = [line.decode("utf-8", _ERROR_HANDLER) for line in sample.splitlines() if not line.isascii()]
    whole_lines = sum(UNDECODABLE not in line for line in lines)
    bad = sum(line.count(UNDECODABLE) for line in lines)
    good = sum(not character.isascii() for line in lines for character in line) - bad
    if good > bad or 4 * whole_lines >= len(lines):  # other encodings are seldom valid UTF-8 by chance
        return "utf-8"
    chinese_bytes = sum(map(len, _CHINESE.findall(sample)))
    return "gb18030" if 3 * chinese_bytes >= len(_HIGH.findall(sample)) else "cp1252"
