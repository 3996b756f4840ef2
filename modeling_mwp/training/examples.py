"""Problems made ready for training, once: read, tokenised and labelled, with a cache on disk."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from huggingface_hub import cached_assets_path

from ..checkpoints import write_json
from ..data.overlap import Overlap
from ..data.sources import Rows
from ..errors import MwpError, ProblemError
from ..forms import REASONS
from ..processing import MwpProcessor
from ..solving.features import Features, Labels
from ..solving.labelling.forms import FormLabel
from ..solving.locating import read_json

OVERLAPS = "matches a validation or test problem"
LABELLING_CODE = [
    *(f"{folder}/**/*.py" for folder in ("algebra", "reading", "solving/labelling")),
    *(f"{name}.py" for name in ("forms", "limits", "settings", "solving/features", "solving/tokens")),
    *("data/overlap.py", "training/examples.py"),
]
PARTS: dict[str, Any] = {"features": Features, "form": FormLabel}


@dataclass(frozen=True)
class LabelledProblem:
    problem: str
    equation: str | None  # None for a text that has no answer
    features: Features
    labels: list[Labels]
    display: str | None
    form: FormLabel


class Preparer:
    def __init__(self, processor: MwpProcessor, excluded: list[str], max_tokens: int | None) -> None:
        self.processor, self.excluded, self.max_tokens = processor, excluded, max_tokens
        self.overlap = Overlap(excluded)

    def example(self, text: str, equation: str | None, display: str | None = None) -> LabelledProblem:
        featurizer = self.processor.featurizer
        if self.overlap.matches(text):
            raise ProblemError(OVERLAPS)
        problem = featurizer.read(text)
        features = featurizer.features(problem)
        if self.max_tokens is not None and len(features.input_ids) > self.max_tokens:
            raise ProblemError("is longer than max_train_tokens")
        labels = [[]] if equation is None else featurizer.labels(problem, equation)
        form = featurizer.form(problem, equation, display)
        return LabelledProblem(text, equation, replace(features, spans=()), labels, display, form)

    def examples(self, rows: Iterable[Mapping[str, Any]], dropped: Counter[str]) -> Iterator[LabelledProblem]:
        """The usable rows. The others are counted in `dropped`, by reason."""
        for row in rows:
            try:
                if row["equation"] is None and (
                    row["answer"] is not None or row.get("display") not in (None, *REASONS)
                ):
                    raise ProblemError("has no equation")
                if "original" in row and self.overlap.matches(row["original"]):  # it was made from that text
                    raise ProblemError(OVERLAPS)
                yield self.example(row["problem"], row["equation"], row.get("display"))
            except ProblemError as error:
                dropped[re.sub(r"-?\d+(?:[.,/]\d+)*", "N", str(error).split(". ")[0].rstrip("."))] += 1

    @cached_property
    def _key(self) -> str:
        """Everything but the rows that the examples depend on, the code included."""
        root = Path(__file__).parents[1]
        code = [file.read_bytes() for pattern in LABELLING_CODE for file in sorted(root.glob(pattern))]
        tokenizer = self.processor.featurizer.tokenizer.to_str()
        return digest(repr((code, tokenizer, self.processor.to_json_string(), self.excluded, self.max_tokens)))

    def cached(self, rows: Rows) -> tuple[list[LabelledProblem], dict[str, int]]:
        path = cached_assets_path("mwp-deepsets", subfolder="examples") / f"{digest(self._key + repr(rows))}.json"
        try:
            saved = read_json(path)
        except MwpError:  # not there yet, or cut off
            dropped: Counter[str] = Counter()
            made = [
                vars(one) | {name: vars(getattr(one, name)) for name in PARTS} for one in self.examples(rows, dropped)
            ]
            write_json(path, {"examples": made, "dropped": dict(dropped.most_common())}, indent=None)
            saved = read_json(path)  # so that lists and tuples are the same, cached or not
        parts = ({name: kind(**row[name]) for name, kind in PARTS.items()} for row in saved["examples"])
        return [LabelledProblem(**row | own) for row, own in zip(saved["examples"], parts, strict=True)], saved[
            "dropped"
        ]


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:24]
