"""Uploading an export to the Hub, in one commit."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, errors, get_token
from huggingface_hub.utils import validate_repo_id

from ..errors import MwpError
from ..settings import MODEL_TYPE
from ..solving.locating import TRAINING_NAME, first_line, read_json
from ..telemetry import silence_the_hub
from .export import export

LOG_IN = "run `hf auth login` or set HF_TOKEN, with a token that may write"


def _begin(repo_id: str) -> None:
    """What comes before any request: no telemetry, from huggingface_hub or from hf_xet, and a valid name."""
    silence_the_hub()
    with suppress(errors.HFValidationError):
        validate_repo_id(repo_id)
        if re.fullmatch(r"[\w.-]+/[\w.-]+", repo_id, re.ASCII):
            return
    raise MwpError(f"{repo_id!r} is not a repository name; expected ORG/NAME, of letters, digits, '-', '_' and '.'")


@contextmanager
def _explained(action: str) -> Iterator[None]:
    """Turns the Hub's refusals and a failed connection into a one-line message."""
    try:
        yield
    except errors.HfHubHTTPError as error:
        status = error.response.status_code
        advice = f"; {LOG_IN}" if status in (401, 403) else ""
        cause = (error.server_message or first_line(error)).rstrip(".")
        raise MwpError(f"the Hub refused {action} (HTTP {status}: {cause}){advice}") from None
    except (errors.HTTPError, errors.OfflineModeIsEnabled, errors.LocalEntryNotFoundError) as error:
        raise MwpError(f"the Hub could not be reached for {action}: {first_line(error)}") from None
    except MwpError:
        raise
    except ValueError as error:  # how huggingface_hub reports a card that the Hub rejects
        raise MwpError(f"the Hub refused {action}: {error}") from None
    except (RuntimeError, OSError) as error:  # from the storage of large files
        raise MwpError(f"{action} failed: {' '.join(str(error.__cause__ or error).split())}") from None


def _check_may_create(account: dict[str, Any], owner: str) -> None:
    token = account.get("auth", {}).get("accessToken", {})
    if token.get("role") == "fineGrained":
        scopes = token["fineGrained"]["scoped"]
        writing = [one for one in scopes if any(re.fullmatch(r"repo\..*write", right) for right in one["permissions"])]
        owners = [one["entity"].get("name", "") for one in writing]
    elif token.get("role") == "read":
        owners = []
    elif token.get("role") == "write":
        owners = [account["name"], *(org["name"] for org in account.get("orgs", []) if org.get("roleInOrg") != "read")]
    else:  # other kinds of token do not state their rights
        return
    if not owners:
        raise MwpError(f"the Hub token may only read: {LOG_IN}")
    if owner.lower() not in map(str.lower, owners):
        raise MwpError(f"the Hub token cannot publish under {owner}, only under {', '.join(owners)}")


def _existing_files(api: HfApi, account: dict[str, Any], repo_id: str, private: bool) -> set[str]:
    try:
        info = api.model_info(repo_id)
    except errors.RepositoryNotFoundError:
        _check_may_create(account, repo_id.partition("/")[0])
        return set()
    api.auth_check(repo_id, write=True)
    if private and not info.private:
        raise MwpError(f"{repo_id} exists and is public, so the model would be too: add --public if you mean that")
    files = {file.rfilename for file in info.siblings or []} - {".gitattributes"}
    config = read_json(Path(api.hf_hub_download(repo_id, "config.json"))) if "config.json" in files else {}
    if files and config.get("model_type") != MODEL_TYPE:
        raise MwpError(f"{repo_id} already holds something other than an {MODEL_TYPE} model: choose another name")
    return files


def check_target(repo_id: str, private: bool) -> set[str]:
    """Raises `MwpError` for whatever is known to stop an upload, and changes nothing. Returns the files there now."""
    _begin(repo_id)
    if get_token() is None:
        raise MwpError(f"there is no Hub token: {LOG_IN}")
    api = HfApi()
    with _explained("the token"):
        account = api.whoami()
    with _explained(f"write access to {repo_id}"):
        return _existing_files(api, account, repo_id, private)


def dry_run(
    repo_id: str, model: str | Path | None = None, revision: str | None = None, results: Path | None = None
) -> dict[str, int]:
    """The size of each file that `publish` would upload. Needs no token and sends nothing."""
    _begin(repo_id)
    with tempfile.TemporaryDirectory() as folder:
        return {file.name: file.stat().st_size for file in export(Path(folder), model, revision, repo_id, results)}


def publish(
    repo_id: str,
    model: str | Path | None = None,
    revision: str | None = None,
    results: Path | None = None,
    private: bool = True,
) -> str:
    """Exports a checkpoint and uploads it. Returns the commit's address."""
    existing = check_target(repo_id, private)
    api = HfApi()
    with tempfile.TemporaryDirectory() as folder:
        files = export(Path(folder), model, revision, repo_id, results)
        operations: list[CommitOperationAdd | CommitOperationDelete] = [CommitOperationAdd(f.name, f) for f in files]
        if TRAINING_NAME in existing - {file.name for file in files}:  # it would pass for the new model's record
            operations.append(CommitOperationDelete(TRAINING_NAME))
        with _explained(f"the upload to {repo_id}"):
            api.create_repo(repo_id, private=private, exist_ok=True)
            return api.create_commit(repo_id, operations, commit_message="Upload the model and its card").commit_url
