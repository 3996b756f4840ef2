"""Writing a complete Hub repository into a folder."""

import shutil
from pathlib import Path

from ..atomic import staging
from ..errors import MwpError
from ..remote_code import save_code
from ..resources import HUB_CARD, RESULTS
from ..solving.locating import INDEX_NAME, TRAINING_NAME, WEIGHTS_NAME, locate, read_json, weight_files

ENDPOINT_FILES = ("handler.py", "requirements.txt")


def _check_free(folder: Path) -> None:
    if folder.is_dir():
        if held := sorted(path.name for path in folder.iterdir()):
            names = ", ".join(held[:3]) + ", ..." * (len(held) > 3)
            raise MwpError(f"{folder} already holds files ({names}); export to a new or empty folder")
    elif folder.exists() or folder.is_symlink():
        raise MwpError(f"{folder} is a file; export to a new or empty folder")


def export(
    folder: Path,
    model: str | Path | None = None,
    revision: str | None = None,
    name: str | None = None,
    results: Path | None = None,
) -> list[Path]:
    """Fills a new or empty folder, and returns its files. No file is ever replaced.

    Args:
        model: A checkpoint folder, a bundled model's name or a Hub id. By default the small bundled model.
        name: What the card's code samples load. By default the folder's name.
        results: The folder of result files. By default the project's own.
    """
    _check_free(folder)
    source = locate(model, revision)

    # Only now the slow imports, so that a mistake above is reported at once.
    from ..checkpoints import load_pretrained, mark_eight_bit, save_pretrained, write_json
    from .card import write_card
    from .training_data import read_training, without_folders

    loaded, processor = load_pretrained(source)
    encoder = loaded.config.encoder_config
    training, encoder.name_or_path = without_folders([read_training(source), encoder.name_or_path], {})
    card = write_card(name or folder.resolve().name, loaded, processor, training, results or RESULTS)

    _check_free(folder)
    with staging(folder) as drafts:
        save_pretrained(loaded, processor, drafts)
        save_code(drafts, "loading", "serving.jobs")  # for the handler
        (drafts / WEIGHTS_NAME).unlink()  # the weights stay as they were stored
        weights = weight_files(source)
        index = [] if weights == [source / WEIGHTS_NAME] else [source / INDEX_NAME]
        for file in (*weights, *index, *(HUB_CARD / file for file in ENDPOINT_FILES)):
            shutil.copyfile(file, drafts / file.name)
        if read_json(source / "config.json").get("eight_bit"):
            mark_eight_bit(drafts)
        if training:
            write_json(drafts / TRAINING_NAME, training)
        (drafts / "README.md").write_text(card, encoding="utf-8")
    return sorted(folder.iterdir())
