"""Finding a checkpoint's folder and checking its files, without the slow import of transformers."""

import json
import os
from functools import cache
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from ..errors import MwpError
from ..settings import MODEL_TYPE, check_format
from ..telemetry import silence_the_hub

BUNDLED = Path(__file__).parents[1] / "pretrained"
BUNDLED_MODELS = {
    "small": BUNDLED,
    **{f"large-{code}": BUNDLED.with_name(f"pretrained-{code}") for code in ("en", "zh")},
}
DEFAULT_NAME = os.path.join(BUNDLED, "")  # noqa: PTH118  # by this spelling a pipeline knows that no model was named
WEIGHTS_NAME = "model.safetensors"
INDEX_NAME = f"{WEIGHTS_NAME}.index.json"
GRAPHS_NAME = "graphs.zip"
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


def first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__


def best_for(language: str) -> Path:
    """The most accurate bundled checkpoint for a language."""
    return BUNDLED_MODELS.get(f"large-{language}", BUNDLED)


def weight_files(folder: Path) -> list[Path]:
    """The one file of weights, or its shards."""
    if (folder / WEIGHTS_NAME).exists() or not (folder / INDEX_NAME).exists():
        return [folder / WEIGHTS_NAME]
    shards = read_json(folder / INDEX_NAME).get("weight_map")
    names = sorted(set(map(str, shards.values()))) if isinstance(shards, dict) else []
    if not names or any(Path(name).name != name for name in names):
        raise MwpError(f"{folder / INDEX_NAME} is damaged: it must name files of its own folder")
    return [folder / name for name in names]


def _check_config(folder: Path, name: object) -> None:
    config = read_json(folder / "config.json")
    if config.get("model_type") != MODEL_TYPE:
        raise MwpError(f"{name} holds a model of type {config.get('model_type')!r}, not {MODEL_TYPE!r}")
    check_format(config.get("format_version"))


@cache
def _download(name: str, revision: str | None) -> Path:
    """Asks the Hub once in a process, not at every `solve`. The config comes first: a wrong model may be huge."""
    from huggingface_hub import errors, hf_hub_download, snapshot_download

    silence_the_hub()
    try:
        folder = Path(hf_hub_download(name, "config.json", revision=revision)).parent
        _check_config(folder, name)
        files = ["*config.json", "tokenizer.json", "model*.safetensors", INDEX_NAME, TRAINING_NAME, GRAPHS_NAME]
        return Path(snapshot_download(name, revision=folder.name, allow_patterns=files, ignore_patterns="*/*"))
    except errors.HFValidationError:
        raise MwpError(f"there is no model folder {name}") from None
    except errors.RevisionNotFoundError:
        raise MwpError(f"the Hub repository {name} has no revision {revision!r}") from None
    except errors.RepositoryNotFoundError:
        raise MwpError(
            f"there is no model folder {name}, and no such Hub repository that you may read; "
            "for a private one, run `hf auth login` or set HF_TOKEN"
        ) from None
    except errors.RemoteEntryNotFoundError:
        raise MwpError(f"the Hub repository {name} holds no model: it has no config.json") from None
    except (OSError, errors.HTTPError) as error:
        cause = first_line(error)
        raise MwpError(f"there is no model folder {name}, and it could not be fetched from the Hub: {cause}") from None


def locate(model: str | Path | None = None, revision: str | None = None) -> Path:
    """The folder of a sound checkpoint: a local one, a bundled one, or one from the Hub (`ORG/NAME[@REVISION]`).

    With no `model`, the small bundled one.
    """
    folder = BUNDLED if model is None else Path(model).expanduser()
    if model in BUNDLED_MODELS and not (folder / "config.json").exists():
        folder = BUNDLED_MODELS[str(model)]
    if folder.is_file():
        raise MwpError(f"{folder} is a file; a model is the folder that holds config.json")
    if folder.is_dir():
        if revision is not None:
            raise MwpError(f"a revision applies to a Hub repository, and {folder} is a folder")
    elif isinstance(model, str) and model.partition("@")[0].count("/") == 1:
        name, _, suffix = model.partition("@")
        folder = _download(name, revision or suffix or None)
    else:
        raise MwpError(f"there is no model folder {folder}, and the bundled models are {', '.join(BUNDLED_MODELS)}")

    _check_config(folder, model)
    check_format(read_json(folder / "processor_config.json").get("format_version"))
    for path in weight_files(folder):
        try:
            with safe_open(path, "np"):
                continue
        except FileNotFoundError:
            raise MwpError(f"{folder} is not a whole checkpoint: it has no {path.name}") from None
        except (OSError, SafetensorError) as error:
            raise MwpError(f"the weights file {path} is damaged: {error}") from None
    return folder
