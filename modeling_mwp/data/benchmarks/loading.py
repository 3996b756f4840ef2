"""Loading a public benchmark as a `DatasetDict`."""

import csv
import io
import json
import logging
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path, PurePosixPath

from datasets import DatasetDict

from ...errors import MwpError
from ..report import Report
from ..schema import KeyedProblem, build_split
from .download import locate
from .formats import Record
from .registry import BENCHMARKS, Part

__all__ = ["BENCHMARKS", "load_benchmark", "load_with_report"]

logger = logging.getLogger(__name__)


def load_benchmark(
    name: str, data_dir: str | Path | None = None, fold: int | None = None, splits: Collection[str] | None = None
) -> DatasetDict:
    """A benchmark from `data_dir`, or else downloaded. `fold` picks MAWPS's test fold; `splits` loads only those."""
    dataset, report = load_with_report(name, data_dir, fold, splits)
    logger.info("%s", report.summary())
    return dataset


def load_with_report(
    name: str, data_dir: str | Path | None = None, fold: int | None = None, splits: Collection[str] | None = None
) -> tuple[DatasetDict, Report]:
    """`load_benchmark`, with what it could not use and why. Only a training split drops anything."""
    available = _splits(name, fold)
    if unknown := [split for split in splits or () if split not in available]:
        needs_fold = " without a fold" if BENCHMARKS[name].cross_validated and fold is None else ""
        raise MwpError(f"{name} has no {unknown[0]!r} split{needs_fold}; it has {', '.join(available)}")
    datasets, reports = {}, {}
    for split, parts in available.items():
        if splits is None or split in splits:
            examples = (example for part in parts for example in _read_part(part, data_dir))
            datasets[split], reports[split] = build_split(examples, drop_faulty=split == "train")
    return DatasetDict(datasets), Report(name, reports)


def _splits(name: str, fold: int | None) -> Mapping[str, tuple[Part, ...]]:
    if name not in BENCHMARKS:
        raise MwpError(f"there is no benchmark named {name!r}; choose from {', '.join(BENCHMARKS)}")
    benchmark = BENCHMARKS[name]
    if fold is None:
        return benchmark.splits
    if not benchmark.cross_validated:
        raise MwpError(f"{name} has fixed splits and takes no fold")
    folds = benchmark.splits["train"]
    if fold not in range(len(folds)):
        raise MwpError(f"{name} has folds 0 to {len(folds) - 1}, not {fold!r}")
    return {"train": folds[:fold] + folds[fold + 1 :], "test": (folds[fold],)}


def _read_part(part: Part, data_dir: str | Path | None) -> Iterator[KeyedProblem]:
    path = locate(part.file, data_dir)
    stem = PurePosixPath(part.file.local).stem
    for number, record in enumerate(_records(path), start=1):
        try:
            yield part.read(record, f"{stem}:{number}")
        except (LookupError, TypeError, AttributeError) as error:
            cause = f"it has no field {error}" if isinstance(error, KeyError) else error
            raise MwpError(f"record {number} of {path} is not in the published format: {cause}") from None


def _records(path: Path) -> list[Record]:
    """The rows of a CSV file, a JSON array or a JSON Lines file."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        if path.suffix == ".csv":
            records = list(csv.DictReader(io.StringIO(text)))
        elif text.lstrip().startswith("["):
            records = json.loads(text)
        else:
            records = [json.loads(line) for line in text.split("\n") if line.strip()]
    except (OSError, ValueError, csv.Error) as error:
        raise MwpError(f"could not read {path}: {error}") from None
    if not records:
        raise MwpError(f"{path} holds no problems")
    return list(records)
