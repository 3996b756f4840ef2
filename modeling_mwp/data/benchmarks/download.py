"""Finding a benchmark's file: in the user's data folder, or by a pinned, checked and cached download."""

import hashlib
import logging
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from huggingface_hub import constants, errors, utils

from ...atomic import replacing
from ...errors import MwpError
from ...solving.locating import first_line

BASE_URL = "https://raw.githubusercontent.com"
TIMEOUT_SECONDS = 60

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class DataFile:
    local: str  # its path under a data folder
    origin: str  # OWNER/REPOSITORY/COMMIT
    path: str  # in that repository
    blob: str  # what `git hash-object` gives for the download


def locate(file: DataFile, data_dir: str | Path | None) -> Path:
    if data_dir is None:
        return _download(file)
    folder = Path(data_dir).expanduser()
    if not folder.is_dir():
        raise MwpError(f"the data folder {folder} does not exist")
    local = folder / file.local
    for path in (local, local.with_name(PurePosixPath(file.path).name)):  # or under its published name
        if path.is_file():
            return path
    raise MwpError(f"the data folder {folder} has no {file.local}: add it, or give no data folder to download it")


def blob_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()


def cache_folder() -> Path:
    return Path(constants.HF_ASSETS_CACHE) / "mwp-deepsets"


def _download(file: DataFile) -> Path:
    cached = cache_folder() / f"{file.blob}{PurePosixPath(file.path).suffix}"
    if cached.is_file() and blob_id(cached.read_bytes()) == file.blob:
        return cached
    url = f"{BASE_URL}/{file.origin}/{file.path}"
    remedy = f"put the file at {file.local} in a folder and pass that as the data folder (--data-dir)"
    if constants.HF_HUB_OFFLINE:
        raise MwpError(f"{url} is not in the cache and HF_HUB_OFFLINE is set: unset it, or {remedy}")
    logger.info("Downloading %s", url)
    try:
        content = utils.http_backoff("GET", url, max_retries=3, timeout=TIMEOUT_SECONDS).raise_for_status().content
    except (OSError, errors.HTTPError) as error:
        raise MwpError(f"could not download {url} ({first_line(error)}): try again, or {remedy}") from None
    if (found := blob_id(content)) != file.blob:
        raise MwpError(f"the download of {url} has git blob id {found}, not {file.blob}: try again, or {remedy}")
    try:
        cached.parent.mkdir(parents=True, exist_ok=True)
        with replacing(cached) as draft:
            draft.write_bytes(content)
    except OSError as error:
        raise MwpError(f"could not write to the cache {cached.parent} ({error}): set HF_HOME to another") from None
    return cached
