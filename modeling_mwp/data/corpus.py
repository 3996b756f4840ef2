"""The corpus of model-written problems: one story a line, with its questions and their equations."""

import json
import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from datasets import Dataset

from ..algebra.expression import evaluate
from ..algebra.parsing import parse_equation
from ..errors import MwpError, ProblemError
from ..tutoring.keys import read_any_key
from .report import Report, SplitReport
from .schema import BAD_EQUATION, KeyedProblem, to_dataset

_NOT_A_STORY = "line is not a story with questions"
_ENDS_IN_CHINESE = re.compile(r"[\u3000-\u9fff\uff00-\uffef]$")

logger = logging.getLogger(__name__)


def load_corpus(path: str | Path) -> Dataset:
    """The problems of one corpus file, or of every `.jsonl` file under a folder. An id is `file:line:n`."""
    dataset, report = load_corpus_with_report(path)
    logger.log(logging.WARNING if report.splits["all"].dropped else logging.INFO, "%s", report.summary())
    return dataset


def load_corpus_with_report(path: str | Path) -> tuple[Dataset, Report]:
    root = Path(path)
    if not root.exists():
        raise MwpError(f"the corpus {root} does not exist")
    files = sorted(root.rglob("*.jsonl")) if root.is_dir() else [root]
    if not files:
        raise MwpError(f"the corpus folder {root} has no .jsonl file")
    examples = []
    dropped: dict[str, list[str]] = {}
    for file in files:
        for place, line in _lines(file, file.relative_to(root).as_posix() if root.is_dir() else file.name):
            if not (problems := _problems(line)):
                dropped.setdefault(_NOT_A_STORY, []).append(place)
            for number, (problem, label) in enumerate(problems, start=1):
                try:
                    examples.append(KeyedProblem(f"{place}:{number}", problem, *read_label(label)))
                except ProblemError:
                    dropped.setdefault(BAD_EQUATION, []).append(f"{place}:{number}")
    report = SplitReport(len(examples), {reason: tuple(ids) for reason, ids in dropped.items()})
    return to_dataset(examples), Report(str(root), {"all": report})


def read_label(label: object) -> tuple[str | None, float | None, str | None]:
    """The equation, the answer and its display."""
    match label:
        case ["none", str(reason)]:
            return None, None, reason
        case [str(working), str(display)]:
            value = None
            with suppress(ProblemError):
                value = read_any_key(display).value
            scale = 100 if display.endswith("%") and "*100" in working else 1
            return working, None if value is None else float(value * scale), display
    return str(label), float(evaluate(parse_equation(str(label)))), None


def pose(story: str, question: str) -> str:
    """The story followed by the question, or with the question in place of `{q}`."""
    if "{q}" in story:
        return story.replace("{q}", question)
    return f"{story}{'' if _ENDS_IN_CHINESE.search(story) else ' '}{question}".strip()


def _lines(file: Path, name: str) -> Iterator[tuple[str, str]]:
    try:
        text = file.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise MwpError(f"could not read {file}: {error}") from None
    return ((f"{name}:{number}", line) for number, line in enumerate(text.split("\n"), start=1) if line.strip())


def _problems(line: str) -> list[tuple[str, object]]:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        return []
    match record:
        case {"story": str(story), "questions": dict(questions)}:
            return [(pose(story, question), label) for question, label in questions.items()]
    return []
