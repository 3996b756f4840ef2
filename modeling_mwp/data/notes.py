"""Model-written notes on public problems: a working, or a change to the text with its own label.

A note names its problem by a fingerprint and its change by offsets, so it holds none of the public text.
"""

import hashlib
import json
from pathlib import Path
from typing import Any

from ..errors import MwpError

# By folder, the source.
NOTED = {"gsm8k": "gsm8k", "bdci": "extra:bdci", "bdci-validation": "extra:bdci-validation", "math23k": "math23k"}
KEY_LENGTH = 12


def fingerprint(problem: str) -> str:
    return hashlib.sha256(problem.encode(errors="replace")).hexdigest()


def load_notes(path: Path, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A row for each note. It has the problem's own working and answer, unless the note gives others."""
    if not path.is_file():
        raise MwpError(f"there are no notes {path}")
    by_key = {fingerprint(row["problem"])[:KEY_LENGTH]: row for row in rows}
    noted = []
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        note = json.loads(line)
        if (row := by_key.get(note.pop("of"))) is None:
            raise MwpError(f"{path}:{number} is about a problem that its source does not have: the source has changed")
        text, (start, end, words) = row["problem"], note.pop("edit", (0, 0, ""))
        noted.append(row | note | {"problem": text[:start] + words + text[end:], "original": text})
    return noted
