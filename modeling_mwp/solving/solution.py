"""What a user gets back. The fields are those of the JSON record; numbers in strings are read by `Fraction`."""

import re
from dataclasses import asdict, dataclass, field, replace
from fractions import Fraction
from typing import Any

from ..algebra.expression import IMPLIED, Source, format_number, format_operand
from ..algebra.operators import OPERATORS

DOUBTFUL_BELOW = 0.7
ROOTS = {"1/2": "√{}", "1/3": "∛{}"}


@dataclass(frozen=True)
class SolvedQuantity:
    text: str
    value: str
    start: int
    end: int
    used: bool
    phrase: str  # the quantity with the words around it that say what it counts: "18 jars"


@dataclass(frozen=True)
class Step:
    left: str
    op: str
    right: str
    result: str
    left_source: Source
    right_source: Source

    def __str__(self) -> str:
        form = OPERATORS[self.op].form
        if self.op == "^" and self.right_source == IMPLIED:
            form = ROOTS.get(self.right, form)
        working = form.format(format_operand(read_value(self.left)), format_operand(read_value(self.right)))
        return f"{working} = {format_number(read_value(self.result))}"


@dataclass(frozen=True)
class Alternative:
    answer: int | float
    exact: str | None
    expression: str
    confidence: float
    steps: list[Step]


@dataclass(frozen=True)
class Solution:
    """A solved problem, or one whose `answer` is None and whose `error` says why. `str()` gives the worked answer."""

    problem: str
    answer: int | float | None = None
    exact: str | None = None
    expression: str | None = None
    confidence: float | None = None
    question: str | None = None
    quantities: list[SolvedQuantity] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    doubtful: bool = False
    alternatives: list[Alternative] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    input: dict[str, Any] = field(default_factory=dict)
    error: str | None = None
    parts: list["Solution"] = field(default_factory=list)  # one for each question, where the text asks several

    @property
    def failed(self) -> bool:
        """Whether any question of the text has no answer."""
        return any(part.error is not None for part in (self, *self.parts))

    def to_dict(self) -> dict[str, Any]:
        return {**asdict(replace(self, input={})), "input": self.input}

    def origin(self, source: Source) -> str:
        """Where an operand came from, in words."""
        if source.kind == "quantity":
            return f'"{self.quantities[source.index].phrase}"'
        return "a constant" if source.kind == "constant" else f"step {source.index + 1}"

    def __str__(self) -> str:
        if self.parts:
            return "\n".join(f"Part {number} of {len(self.parts)}\n{part}" for number, part in enumerate(self.parts, 1))
        lines = [f"No answer: {self.error}"]
        if self.error is None:
            lines = [f"Question: {self.question}", *self._working(self.steps)]
            if unused := [f'"{quantity.phrase}"' for quantity in self.quantities if not quantity.used]:
                lines.append(f"Not used: {', '.join(unused)}")
            lines.append(f"Answer: {format_answer(self)}")
            lines.append(f"Confidence: {format_confidence(self.confidence)}{' (doubtful)' if self.doubtful else ''}")
        for other in self.alternatives:
            lines.append(f"Or: {format_answer(other)}, with confidence {format_confidence(other.confidence)}")
            lines += self._working(other.steps)
        lines += [f"Warning: {warning}" for warning in self.warnings]
        return "\n".join(re.sub(r"\s*[\r\n]\s*", " ", line) for line in lines)  # a user's line break starts no line

    def _working(self, steps: list[Step]) -> list[str]:
        width = max((len(str(step)) for step in steps), default=0)
        return [
            f"  {number}. {step!s:{width}}   {self._origins(step)}".rstrip() for number, step in enumerate(steps, 1)
        ]

    def _origins(self, step: Step) -> str:
        named = [self.origin(source) for source in (step.left_source, step.right_source) if source != IMPLIED]
        return f"from {' and '.join(named)}" if named else ""


def read_value(text: str) -> Fraction | float:
    """The reverse of `format_exact`."""
    return float(text) if "." in text or "e" in text else Fraction(text)


def format_answer(solved: Solution | Alternative) -> str:
    if solved.exact is None:
        return f"about {solved.answer:.10g}"
    text = format_number(Fraction(solved.exact))
    return f"{text} (about {solved.answer:.6g})" if "/" in text else text


def format_confidence(confidence: float | None) -> str:
    return f"{confidence if confidence == 1 else min(confidence or 0.0, 0.99):.0%}"  # never rounded up to certainty
