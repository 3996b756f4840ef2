"""What the model reads, token by token, so that it can point to words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..reading.problem import PLACEHOLDER, Problem, Quantity

_CURRENCY = re.compile(r"(?:[£€¥₹₱₦₩]|(?<!\w)Rs\.?|\$) ?$")


def currency(text: str, quantity: Quantity) -> str:
    """The sign that stands before a quantity, with its space, if any does."""
    found = _CURRENCY.search(text, max(0, quantity.start - 4), quantity.start)
    return found[0] if found and text[quantity.end : quantity.end + 1] != "$" else ""


def operands(problem: Problem) -> tuple[Quantity, ...]:
    """The quantities, and then the facts, which the model uses alike."""
    end = len(problem.text)
    return problem.quantities + tuple(Quantity(fact.text, fact.value, end, end, "fact") for fact in problem.facts)


def model_text(problem: Problem) -> str:
    return " ".join([problem.masked, *(fact.masked for fact in problem.facts)])


@dataclass(frozen=True)
class Tokens:
    problem: Problem
    spans: Sequence[tuple[int, int]]  # of each token, in `model_text`

    def words(self, start: int, length: int = 1) -> str:
        """The text of a run of tokens, with its numbers as they were written."""
        spans = [span for span in self.spans[start : start + length] if span[0] < span[1]]
        if not spans:
            return ""
        text = model_text(self.problem)
        first, *rest = text[spans[0][0] : spans[-1][1]].split(PLACEHOLDER)
        numbers = self.problem.quantities[text.count(PLACEHOLDER, 0, spans[0][0]) :]
        if first.endswith("$") and numbers:  # the model reads every currency as this one
            first = first[:-1] + (currency(self.problem.text, numbers[0]).strip() or "$")
        words = first + "".join(number.text + after for number, after in zip(numbers, rest, strict=False))
        return "".join(words.split()).removesuffix("的") or words if self.problem.language == "zh" else words.strip()
