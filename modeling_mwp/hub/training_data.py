"""What a checkpoint was trained on, from its training record, as the card lists it."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any

from ..data.benchmarks.registry import BENCHMARKS
from ..data.notes import NOTED
from ..data.schema import HALVES, HELD_OUT
from ..errors import MwpError
from ..solving.locating import TRAINING_NAME, read_json

OWN_LICENCE = "Apache-2.0"
FIELDS = {
    **dict.fromkeys(("recipe", "track", "hardware"), str),
    **dict.fromkeys(("epochs", "train_minutes", "validation_accuracy"), int | float),
    **dict.fromkeys(("settings", "sources"), dict),
    "seed": int,
    "commit": str | None,
}

# All but the last part of a path that is absolute, on any system, or that leaves the working folder.
FOLDER = re.compile(r"(?:^|(?<=^corpus:))(?:[A-Za-z]:|\.\.)?[\\/](?:.*[\\/])?(?=[^\\/])")

Training = Mapping[str, Any]


@dataclass(frozen=True)
class Origin:
    title: str
    made_by: str
    licence: str

    @property
    def non_commercial(self) -> bool:
        return "-NC" in self.licence


GENERATED = Origin(
    "Generated problems", "This project's program, from **model-written** templates and word lists", OWN_LICENCE
)
SPOILT = Origin(
    "Unanswerable variants", "This project's program, by spoiling the problems above", "as the problems above"
)
EXTRA = {
    "asdiv-rest-validation": Origin("ASDiv outside ASDiv-A (half)", "Miao et al. 2020", "CC BY-NC 4.0"),
    "edumath-validation": Origin("EDUMATH (a sample)", "Christ et al. 2025", "GPL-3.0"),
    "bdci-validation": Origin("CCF BDCI 2020 (a sample)", "CCF BDCI 2020", "none stated"),
    "tinygsm": Origin("TinyGSM (a prepared copy of a filtered sample)", "Liu et al. 2023; Thomas Nguyen", "MIT"),
    "paramawps": Origin("ParaMAWPS (a prepared copy)", "Raiyan et al. 2023", "MIT"),
    "gsm8k-zh": Origin(
        "GSM8K in Chinese (a prepared copy)", "Cobbe et al. 2021; Chen et al. 2023; Zhu et al. 2024", "none stated"
    ),
    "cm17k-hmwp": Origin("CM17K and HMWP (a prepared copy)", "Qin et al. 2020, 2021", "none stated"),
    "unbiased-mwp": Origin("UnbiasedMWP (a prepared copy)", "Yang et al. 2022", "none stated"),
    "bdci": Origin("CCF BDCI 2020 (a prepared copy)", "CCF BDCI 2020", "none stated"),
}


def read_training(folder: Path) -> Training | None:
    """The record that training leaves beside the weights. A checkpoint that was saved another way has none."""
    path = folder / TRAINING_NAME
    if not path.exists():
        return None
    training = read_json(path)
    for name, kind in FIELDS.items():
        if name not in training or not isinstance(training[name], kind):  # type: ignore[arg-type]
            raise MwpError(f"{path} is damaged: its {name!r} is missing or of the wrong type")
    return training


def without_folders(value: Any, numbers: dict[str, int]) -> Any:
    """`/home/ann/own.csv` becomes `<folder 1>/own.csv`, at any depth. `numbers` keeps the folders apart."""
    if isinstance(value, dict):
        return {without_folders(key, numbers): without_folders(item, numbers) for key, item in value.items()}
    if isinstance(value, list):
        return [without_folders(item, numbers) for item in value]
    if isinstance(value, str):
        return FOLDER.sub(lambda found: f"<folder {numbers.setdefault(found[0], len(numbers) + 1)}>/", value)
    return value


def origin(source: str) -> Origin:
    """Who made a source that a recipe names, and on what terms. A user's file is named without its folder."""
    name, _, part = (source.rpartition(":")[0] if source.endswith((HELD_OUT, *HALVES)) else source).partition(":")
    if name == "notes" and (noted := NOTED.get(part.partition("/")[0])):
        base = origin(noted)
        return Origin(
            f"{base.title}, with notes", f"{base.made_by}; **model-written** workings and changes", base.licence
        )
    if name in BENCHMARKS:
        benchmark = BENCHMARKS[name]
        return Origin(f"{benchmark.title} ({part or 'train'})", benchmark.credit, benchmark.licence)
    if name == "corpus":
        folder = "validation" if "validation" in part.split("/") else part.split("/")[0]
        title = f"Project corpus ({folder.removesuffix('.jsonl') or 'all'})"
        return Origin(title, "**Model-written** and model-labelled", OWN_LICENCE)
    if name == "extra" and part in EXTRA:
        return EXTRA[part]
    if name == "generated":
        return GENERATED
    return Origin(PurePath(source.removesuffix(HELD_OUT)).name, "A file of whoever trained the model", "none stated")


def stages(training: Training) -> list[Training]:
    """The run and those on record that it went on from or had as its teacher, earliest first."""
    return [*(stages(training["earlier"]) if training.get("earlier") else []), training]


def first_of_its_encoder(training: Training) -> Training:
    """The stage in which the checkpoint's encoder was first trained. A teacher has another encoder."""
    return [run for index, run in enumerate(stages(training)) if not index or run["settings"].get("teacher")][-1]


def training_sources(training: Training) -> dict[Origin, str]:
    """Every source, with the number of its problems that were used."""
    runs = stages(training)
    by_stage: dict[Origin, list[str]] = {}
    for run in runs:  # stages can share problems, so their counts are not added up
        counts: Counter[Origin] = Counter()
        for name, report in run["sources"].items():
            counts[origin(name)] += report["problems"]
        for source, count in counts.items():
            by_stage.setdefault(source, []).append(f"{count:,}")
    sources = {source: ", then ".join(dict.fromkeys(amounts)) for source, amounts in by_stage.items()}
    for source, setting in ((GENERATED, "generated"), (SPOILT, "unanswerable")):
        if amounts := [f"{size:,}" for run in runs if (size := run["settings"].get(setting))]:
            sources[source] = f"{', then '.join(amounts)} an epoch"
    return sources


def titles(names: Iterable[str]) -> list[str]:
    parts = (
        "a held-out part of " * name.endswith(HELD_OUT) + "half of " * name.endswith(HALVES) + origin(name).title
        for name in names
    )
    return list(dict.fromkeys(parts))


def validation_sources(training: Training) -> list[str]:
    """The data that chose the checkpoint and fitted its confidence."""
    return list(training["history"][-1]["by_source"]) if training.get("history") else []
