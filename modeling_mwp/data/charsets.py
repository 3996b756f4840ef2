"""Bytes to text."""

import codecs
import io
import re
from typing import BinaryIO, TextIO

import chardet

from ..errors import MwpError

ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "cp1252")
UNDECODABLE = "\udcff"  # stands for bad bytes: no decoder gives a lone surrogate, but a file may hold a real U+FFFD
SAMPLE_BYTES = 1 << 16

codecs.register_error("mwp-undecodable", lambda error: (UNDECODABLE, error.end))  # type: ignore[attr-defined]


def decode(file: BinaryIO) -> TextIO:
    """The text of a file that can be rewound, with "\\n" for every kind of line end."""
    found = chardet.detect(_sample(file), include_encodings=ENCODINGS, compat_names=False)
    if found["encoding"] is None:
        raise MwpError(f"this is a binary file ({found['mime_type']}); save it as .xlsx, CSV, JSON Lines or text")
    file.seek(0)
    return io.TextIOWrapper(file, found["encoding"], "mwp-undecodable")


def _sample(file: BinaryIO) -> bytes:
    """What is not ASCII: among English words, the one × of a file would count for too little."""
    head = file.read(SAMPLE_BYTES)
    if head.count(0) > max(3, len(head) // 1000) or head.startswith((b"\xff\xfe", b"\xfe\xff", b"%PDF-")):
        return head  # wide characters, or no text
    file.seek(0)
    runs: dict[bytes, None] = {}
    while len(runs) < 1000 and (lines := file.readlines(SAMPLE_BYTES)):
        runs |= dict.fromkeys(re.findall(rb"(?s)(?:[\x80-\xff].?)+", b"".join(lines)))
    sound = [run for run in runs if run.decode(errors="ignore").encode() == run]
    # A damaged row must not garble the others.
    sample = b" ".join(sound if 2 * len(sound) >= len(runs) else runs) + b"\n"
    # Without Chinese punctuation, a few bytes such as those of ½× need the words around them to be told from 阶.
    is_utf8 = not runs or any(run.decode().strip().isprintable() for run in sound)
    is_scant = not is_utf8 and len(sample) < 40 and not re.search(rb"[\xa1-\xa3][\xa1-\xfe]", sample)
    return head if is_scant and len(head) < SAMPLE_BYTES else sample
