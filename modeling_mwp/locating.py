"""Finding a checkpoint's folder and checking its files, without the slow import of transformers."""

import json
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from .errors import MwpError
from .settings import MODEL_TYPE, check_format

BUNDLED = Path(__file__).parent / "pretrained"
WEIGHTS_NAME = "model.safetensors"
TRAINING_NAME = "training.json"


def read_json(path: Path) -> dict[str, Any]:
    try:
        values = json.loads(path.read_text(encoding="utf-8"))
    except FileNotFoundError:
        raise MwpError(f"{path.parent} is not a whole checkpoint: it has no {path.name}") from None
    except (OSError, ValueError) as error:
        raise MwpError(f"{path} is damaged: {error}") from None
    if not isinstance(values, dict):
        raise MwpError(f"{path} is damaged: it holds no JSON object")
    return values


def _download(name: str, revision: str | None) -> Path:
    from huggingface_hub import errors, snapshot_download

    try:
        return Path(snapshot_download(name, revision=revision, allow_patterns=["*.json", "*.safetensors", "*.txt"]))
    except errors.HFValidationError:
        raise MwpError(f"there is no model folder {name}") from None
    except errors.RevisionNotFoundError:
        raise MwpError(f"the Hub repository {name} has no revision {revision!r}") from None
    except errors.RepositoryNotFoundError:
        raise MwpError(f"there is no model folder {name}, and no such Hub repository that you may read") from None
    except OSError as error:
        cause = str(error).splitlines()[0]
        raise MwpError(f"there is no model folder {name}, and it could not be fetched from the Hub: {cause}") from None


def locate(model: str | Path | None = None, revision: str | None = None) -> Path:
    """The folder of a sound checkpoint: the bundled one, a local one, or one from the Hub (`ORG/NAME[@REVISION]`)."""
    folder = BUNDLED if model is None else Path(model).expanduser()
    if folder.is_file():
        raise MwpError(f"{folder} is a file; a model is the folder that holds config.json")
    if folder.is_dir():
        if revision is not None:
            raise MwpError(f"a revision applies to a Hub repository, and {folder} is a folder")
    elif isinstance(model, str) and model.partition("@")[0].count("/") == 1:
        name, _, suffix = model.partition("@")
        folder = _download(name, revision or suffix or None)
    else:
        raise MwpError(f"there is no model folder {folder}")

    config = read_json(folder / "config.json")
    if config.get("model_type") != MODEL_TYPE:
        raise MwpError(f"{model} holds a model of type {config.get('model_type')!r}, not {MODEL_TYPE!r}")
    check_format(config.get("format_version"))
    check_format(read_json(folder / "processor_config.json").get("format_version"))
    try:
        with safe_open(folder / WEIGHTS_NAME, "np"):
            return folder
    except FileNotFoundError:
        raise MwpError(f"{folder} is not a whole checkpoint: it has no {WEIGHTS_NAME}") from None
    except (OSError, SafetensorError) as error:
        raise MwpError(f"the weights file {folder / WEIGHTS_NAME} is damaged: {error}") from None
