"""Which piece of a response answers which of a problem's several questions."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import permutations

from .agreement import words_of

MOST_REORDERED = 4
_PART_LABEL = re.compile(
    r"(?m)(?:^|(?<=[\s,;，；。]))(?:[(（]?[a-h][)）]|[a-h][.:](?= )|[1-9][.)](?= )|[(（][1-9][)）]|[①-⑨])"
)
_NEXT_ANSWER = re.compile(r"(?:[;；，、]|[,.] | and |(?<=\d) ?(?i:r|remainder) ?(?=\d)|…+)(?=.*\w)")


def _cut(text: str, cuts: Sequence[tuple[int, int]]) -> list[str]:
    """Each piece keeps the line breaks before it, and so its lines' numbers."""
    ends = [start for start, _ in cuts[1:]] + [len(text)]
    return ["\n" * text.count("\n", 0, start) + text[start:end] for (_, start), end in zip(cuts, ends, strict=True)]


def labelled_shares(text: str, count: int) -> list[str] | None:
    """In the order of their labels. A letter that is left out has an empty share; numbers may only count the lines."""
    labels = list(_PART_LABEL.finditer(text))
    names = [re.sub(r"\W", "", unicodedata.normalize("NFKC", label[0])) for label in labels]
    pieces = list(zip(names, _cut(text, [label.span() for label in labels]), strict=True)) if labels else []
    if len(pieces) == count:
        return [piece for _, piece in sorted(pieces, key=lambda pair: pair[0])]
    letters = "abcdefgh"[:count]
    is_partial = (
        len(set(names)) == len(names) > 0 and set(names) < set(letters) and not text[: labels[0].start()].strip()
    )
    return [dict(pieces).get(letter, "") for letter in letters] if is_partial else None


def shares_in_turn(text: str, count: int) -> list[str] | None:
    """A line for each question, or else a list on the last line."""
    lines = [(found.start(), found.start()) for found in re.finditer(r"\S.*", text)]
    last = lines[-1][0] if lines else 0
    listed = [(last, last), *(found.span() for found in _NEXT_ANSWER.finditer(text, last))]
    return next((_cut(text, cuts) for cuts in (lines, listed) if len(cuts) == count), None)


def shares_of(text: str, count: int) -> list[str] | None:
    return labelled_shares(text, count) or shares_in_turn(text, count)


def by_wording(shares: Sequence[str], questions: Sequence[str]) -> Sequence[str]:
    """In the order in which they take up most of the questions' words; of equal orders, as they stand."""
    words = {text: set(filter(str.isalpha, words_of(text))) for text in (*shares, *questions)}

    def likeness(order: Sequence[str]) -> int:
        return sum(len(words[share] & words[asked]) for share, asked in zip(order, questions, strict=True))

    return max(permutations(shares), key=likeness) if len(shares) <= MOST_REORDERED else shares
