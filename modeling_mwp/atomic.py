"""Replace files in one step, so that each is either whole or as it was."""

import os
import secrets
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

DRAFTS_NAME = ".mwp-drafts"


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
        _put_in_place(draft, target, mode)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """An empty folder for a library to write in, whose files then replace those of `folder`.

    Libraries give their temporary files random names. Under this fixed one, the next write clears a killed one's.
    """
    shutil.rmtree(drafts := folder / DRAFTS_NAME, ignore_errors=True)
    drafts.mkdir(parents=True)
    try:
        yield drafts
        mode = drafts.stat().st_mode & 0o666  # what the umask allows; safetensors makes its files private
        for draft in sorted(drafts.iterdir()):
            _put_in_place(draft, folder / draft.name, mode)
    finally:
        shutil.rmtree(drafts, ignore_errors=True)


def _put_in_place(draft: Path, target: Path, mode: int) -> None:
    with draft.open("rb+") as written:
        os.fsync(written.fileno())
    draft.chmod(mode)
    draft.replace(target)
