"""A problem as the reader understood it."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from ..algebra.expression import Expression
from ..settings import QuantityKind

PLACEHOLDER = "\ufffc"  # stands for one quantity in `Problem.masked`, and for nothing else


@dataclass(frozen=True)
class Quantity:
    """A number in the text. `start` and `end` index the text as the user gave it."""

    text: str
    value: Fraction
    start: int
    end: int
    kind: QuantityKind = "number"
    irrational: bool = False  # as √2 is, so that `value` is only the nearest float
    unit: str | None = None  # as written, where it is one of the table's
    twelve_hour: bool = False  # a clock time that does not say which half of the day it is in


@dataclass(frozen=True)
class Fact:
    """A known count that the text calls for: there are `value` of `small` in one `large`."""

    text: str  # as a step shows it: "12 inches in a foot"
    value: Fraction
    masked: str  # what the model reads, with a placeholder for the value
    large: str
    small: str


@dataclass(frozen=True)
class Rounding:
    """An instruction to round the answer to a multiple of `place` or, without one, to significant `figures`."""

    place: Fraction | None = None
    figures: int = 0
    direction: Literal["nearest", "up", "down", "unsaid"] = "nearest"
    of_percentage: bool = False  # the place counts percentage points


@dataclass(frozen=True)
class Problem:
    """One question with its story. Where the text asks several, each has a `Problem` of its own."""

    text: str
    quantities: tuple[Quantity, ...]
    question_span: tuple[int, int]  # in `text`
    masked: str  # what the model reads: the text in its clean form, with a placeholder for each quantity
    masked_question_span: tuple[int, int]  # in `masked`
    language: Literal["en", "zh", "other"]
    warnings: tuple[str, ...] = ()
    rounding: Rounding | None = None
    written: Expression | None = None  # what gives the answer, where the text is mathematics and needs no model
    facts: tuple[Fact, ...] = ()

    @property
    def question(self) -> str:
        return self.text[slice(*self.question_span)]


@dataclass(frozen=True)
class Unreadable:
    error: str
    question: str | None = None
