"""Texts with numbers and no answer, from which a model learns when to doubt. Their `answer` is None."""

import random
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

from ..errors import ProblemError
from ..reading import read_problem
from ..reading.problem import Problem
from .files import read_rows

_ASKED_THING = re.compile(r"how many (?:more |fewer )?([a-z]{3,})s\b", re.IGNORECASE)
# A story can give these without naming them.
_IMPLIED = re.compile(
    "dollar|cent|pound|euro|minute|hour|second|day|week|month|year|time|item|thing|piece|animal|fruit|student|pupil|kid|"
    "trip|group|met|lit|gram|kilo|inch|mile|yard|ounce|leg|wheel|coin|flower|bird|pet|vehicle|toy|degree|les|doe"
)
_COUNT = re.compile(r"(?<=[a-z,] )(?<!the )(?<!\ba )(?<!an )(?<!of )\$?[\d,.]*\d(?= [a-z]|[,.](?!\d))")
_CHINESE_COUNT = re.compile(r"(?<=[\u4e00-\u9fff])(?<!第)[\d.]+(?=[个只本人名元角米千克吨升棵张块箱袋辆天件支页台])")


def _row(text: str, reason: str | None = None) -> dict[str, Any]:
    return {"id": "unanswerable", "problem": text, "equation": None, "answer": None, "display": reason}


def load_unanswerable(path: Path) -> list[dict[str, Any]]:
    return [_row(row.text) for row in read_rows(path)]


def spoil(texts: Sequence[str], rng: random.Random) -> Iterator[dict[str, Any]]:
    """English stories without their question, or with another story's question about a thing that they never name."""
    question = ""
    for text in rng.sample(texts, len(texts)):
        try:
            problem = read_problem(text)
        except ProblemError:
            continue
        story = text[: problem.question_span[0]].strip()
        thing = _ASKED_THING.match(question)
        if problem.language == "en" and story.endswith("."):
            if thing and not _IMPLIED.search(thing[1]) and thing[1][:-1].lower() not in story.lower():
                yield _row(f"{story} {question}", "missing fact")
            elif rng.random() < 0.15:
                yield _row(story, "no question")
        question = problem.question


def make_vague(problem: Problem, needed: Collection[int], rng: random.Random) -> str:
    """The text with "some" in place of a needed quantity, whose value it gives nowhere else.

    Deleting the whole fact would often leave a sound problem, with another answer.
    """
    text, values = problem.text, [quantity.value for quantity in problem.quantities]
    options = [
        found
        for found in (_CHINESE_COUNT if problem.language == "zh" else _COUNT).finditer(text)
        for index, quantity in enumerate(problem.quantities)
        if index in needed and quantity.end == found.end() and quantity.value != 1 and values.count(quantity.value) == 1
    ]
    if not options or len(values) < 2:
        raise ProblemError("it has no plain count to leave out")
    found = rng.choice(options)
    if problem.language == "zh":
        words = ["若干", "若干", "好几"]
    elif found[0].startswith("$"):
        words = ["some money", "a few dollars", "a certain amount"]
    else:
        words = ["some", "some", "several", "a few", "many", "a number of"]
    return text[: found.start()] + rng.choice(words) + text[found.end() :]
