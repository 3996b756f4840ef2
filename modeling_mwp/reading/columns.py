"""Which fields of a row hold its problem: one rule for files and for the pipeline."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from ..errors import ProblemError

TEXT_COLUMNS = ("problem", "question", "text", "题目", "问题")  # where a row has its text, in order of preference
STORY_COLUMNS = ("body", "story", "题干")

_ROW_NUMBER = re.compile(r"(?i)\s*(?:q|no|ex|question|problem|第)?[.#\s(]*\d+(?:\.\d+)*\s?\(?[a-z题]?[.):]?\s*")
_KINDS = {type(None): "null", bool: "true or false", int: "a number", float: "a number", list: "an array"}


def split_row(row: Mapping[str, Any], column: str | None = None) -> tuple[str, dict[str, Any]]:
    """A row's problem and its other fields. Raises `ProblemError` if it has none.

    The text is under `column`, or else under the first of `TEXT_COLUMNS` that holds more than the row's number,
    after the story if that has a column of its own.
    """
    wanted = TEXT_COLUMNS if column is None else (column,)
    names = find_columns(row, wanted)
    if not names:
        raise ProblemError(f"no field named {' or '.join(map(repr, wanted[:3]))}")
    name = next((name for name in names if not _ROW_NUMBER.fullmatch(str(row[name]))), names[0])
    if not isinstance(text := row[name], str):
        raise ProblemError(f"{name!r} is {_KINDS.get(type(text), 'an object')}, not text")
    if column is None and _ROW_NUMBER.fullmatch(text):
        raise ProblemError(f"{name!r} holds only a number or a label")
    used = {name}
    if column is None and (pair := _story_and_question(row)):
        story, question = (row[name].strip() for name in pair)
        if story[-1].isalnum():  # a question in lower case finishes the story's sentence
            story += "，" if story[-1] >= "一" else "," if question[:1].islower() else "."
        text, used = story if question in story else f"{story} {question}", set(pair)
    if not text.strip():
        raise ProblemError(f"{name!r} is empty")
    return text, {name: value for name, value in row.items() if name not in used}


def find_columns(names: Iterable[str], wanted: Iterable[str]) -> list[str]:
    """The `names` that are among `wanted`, in its order. An exact match comes before one in another case."""
    folded = {name: str(name).strip().casefold() for name in names}
    found = [(one, name) for one in wanted for name in folded if folded[name] == one.strip().casefold()]
    return [name for one, name in found if name == one or one not in folded]


def _story_and_question(row: Mapping[str, Any]) -> tuple[str, str] | None:
    texts = {name: value for name, value in row.items() if isinstance(value, str) and not _ROW_NUMBER.fullmatch(value)}
    for question in find_columns(texts, ("question", "问题")):
        asked = re.sub(r"[^\w?？]", "", texts[question])
        for story in find_columns(texts, (*STORY_COLUMNS, "context", "passage", *TEXT_COLUMNS)):
            told = re.sub(r"[^\w?？]", "", texts[story])
            # A column such as "text" may hold anything, so it must read like a story: a sentence that asks nothing.
            reads_so = asked and not re.search("[?？]", told) and re.search(r"\s(?:\S+\s+){2}|[，。]", texts[story])
            is_blank = told.casefold() in ("empty", "none", "na", "nan", "null") or told.rstrip("?？") in asked
            if not is_blank and (find_columns([story], STORY_COLUMNS) or (reads_so and asked not in told)):
                return story, question
    return None
