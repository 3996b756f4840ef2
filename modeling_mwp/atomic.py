"""Replace a file in one step, so that it is either whole or as it was."""

import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """An empty draft to write in any way, which takes the place of `path` if the block ends without an error.

    An existing file keeps its permissions, and a link stays a link. Close the draft before the block ends.
    """
    target = Path(path).resolve()
    draft = target.with_name(f".{target.name[:40]}.{secrets.token_hex(6)}.part")
    existing = target.exists()
    draft.touch(0o600 if existing else 0o666, exist_ok=False)
    try:
        mode = stat.S_IMODE((target if existing else draft).stat().st_mode)
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.chmod(mode)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
