"""A problem as the reader understood it."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, get_args

QuantityKind = Literal["number", "percent", "fraction"]
QUANTITY_KINDS: tuple[QuantityKind, ...] = get_args(QuantityKind)
PLACEHOLDER = "\ufffc"  # stands for one quantity in `Problem.masked`, and for nothing else


@dataclass(frozen=True)
class Quantity:
    """A number in the text. `start` and `end` index the text as the user gave it."""

    text: str
    value: Fraction
    start: int
    end: int
    kind: QuantityKind = "number"


@dataclass(frozen=True)
class Problem:
    text: str
    quantities: tuple[Quantity, ...]
    question_span: tuple[int, int]  # in `text`
    masked: str  # what the model reads: the text in its clean form, with a placeholder for each quantity
    masked_question_span: tuple[int, int]  # in `masked`
    language: Literal["en", "zh", "other"]
    warnings: tuple[str, ...] = ()

    @property
    def question(self) -> str:
        return self.text[slice(*self.question_span)]
