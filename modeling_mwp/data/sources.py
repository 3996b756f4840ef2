"""The names by which recipes refer to problems.

`NAME` or `NAME:SPLIT` is a benchmark, `corpus:PATH` a part of the model-written corpus, `generated` a sample from the
generator, `extra:NAME` a file in the data folder's `extra`, `notes:SOURCE/NAME` that source with the project's
notes on it, and anything else a user's file. `SOURCE:held-out` is a fixed tenth, at most, of a training source, and
`SOURCE:first-half` and `SOURCE:second-half` are fixed halves.
"""

import json
import logging
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..errors import MwpError
from .benchmarks.loading import BENCHMARKS, load_with_report
from .corpus import load_corpus_with_report
from .generator import generate_problems
from .notes import NOTED, fingerprint, load_notes
from .own import load_problems
from .schema import HALVES, HELD_OUT
from .unanswerable import load_unanswerable

Rows = list[dict[str, Any]]

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Sources:
    corpus_dir: Path
    data_dir: Path | None = None
    fold: int | None = None
    held_out: int = 500
    _loaded: dict[str, Rows] = field(default_factory=dict, init=False, repr=False)

    def load(self, source: str) -> Rows:
        if source not in self._loaded:
            self._loaded[source] = self._read(source)
        return self._loaded[source]

    def _read(self, source: str) -> Rows:
        if source.endswith((HELD_OUT, *HALVES)):
            rows = sorted(self.load(source.rpartition(":")[0]), key=lambda row: fingerprint(row["problem"]))
            if source.endswith(HELD_OUT):
                return rows[: min(self.held_out, max(1, len(rows) // 10))]
            return rows[: len(rows) // 2] if source.endswith(HALVES[0]) else rows[len(rows) // 2 :]
        name, _, part = source.partition(":")
        if source == "generated":
            return generate_problems(10 * self.held_out, seed=0)  # training draws on other seeds
        if name == "corpus" and part.endswith("unanswerable.jsonl"):
            return load_unanswerable(self.corpus_dir / part)
        if name == "extra":
            return self._extra(part)
        if name == "notes" and (noted := NOTED.get(part.partition("/")[0])):
            return load_notes(self.corpus_dir.parent / "notes" / f"{part}.jsonl", self.load(noted))
        if name in BENCHMARKS:
            fold = self.fold if BENCHMARKS[name].cross_validated else None
            splits, report = load_with_report(name, self.data_dir, fold, [part or "train"])
            dataset = splits[part or "train"]
        elif name == "corpus":
            dataset, report = load_corpus_with_report(self.corpus_dir / part)
        elif Path(source).exists():
            dataset, report = load_problems(source)
        else:
            raise MwpError(f"{source!r} is neither a file nor one of: {', '.join(BENCHMARKS)}, corpus:PATH, generated")
        logger.info("%s", report.summary())
        return dataset.to_list()

    def _extra(self, name: str) -> Rows:
        """An answer that is not one number is null, and stands under `written`."""
        if self.data_dir is None or not (path := self.data_dir / "extra" / f"{name}.jsonl").is_file():
            raise MwpError(f"the recipe needs extra/{name}.jsonl in --data-dir, which cannot be downloaded")
        rows = [json.loads(line) for line in path.read_bytes().splitlines()]
        for row in rows:
            row.setdefault("equation", f"{row['equation_in_x']}; x" if "equation_in_x" in row else None)
            if "problem_en" in row:
                row["original"] = row.pop("problem_en")
            row["display"] = row.get("written") if row["answer"] is None else None
        return rows
