"""What a user gets back. The fields are those of the JSON record; numbers in strings are read by `Fraction`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from ..algebra.expression import Source, format_exact
from ..algebra.numbers import Value
from .explanation import explain, hints

DOUBTFUL_BELOW = 0.7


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
    """On two numbers, `left` and `right`; or, on a list, a root or equations, `operands`."""

    left: str | None
    op: str
    right: str | None
    result: str
    left_source: Source | None
    right_source: Source | None
    text: str  # the line as it is shown
    unit: str | None = None
    operands: list[str] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)

    @classmethod
    def on_list(
        cls, op: str, operands: Sequence[tuple[Value, Source]], result: Value, text: str, unit: str | None = None
    ) -> "Step":
        values, sources = [format_exact(value) for value, _ in operands], [source for _, source in operands]
        return cls(None, op, None, format_exact(result), None, None, text, unit, values, sources)

    @property
    def inputs(self) -> list[tuple[str, Source]]:
        """Each operand with its source, whichever shape the step has."""
        values, sources = [self.left, self.right, *self.operands], [self.left_source, self.right_source, *self.sources]
        return [(value, source) for value, source in zip(values, sources, strict=True) if value and source]

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Alternative:
    answer: int | float | None
    exact: str | None
    expression: str
    confidence: float
    steps: list[Step]
    display: str
    unit: str | None
    kind: str


@dataclass(frozen=True)
class Solution:
    """A solved problem, or one whose `error` says why it is not. `str()` gives the worked answer.

    `display` is the answer as a person writes it. `answer` is None too where that is no number, such as a name.
    """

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
    display: str | None = None
    unit: str | None = None
    kind: str | None = None  # number, ratio, time, numbers or choice

    @property
    def failed(self) -> bool:
        """Whether any question of the text has no answer."""
        return any(part.error is not None for part in (self, *self.parts))

    def to_dict(self, explain: bool = False) -> dict[str, Any]:
        """With `explain`, it also has `explanation` and `hints`."""
        record = {name: value if name == "input" else _plain(value) for name, value in vars(self).items()}
        return record | {"explanation": self.explain(), "hints": self.hints()} if explain else record

    def explain(self) -> list[str]:
        """The working in sentences that a child can read, in the problem's language."""
        return explain(self)

    def hints(self) -> list[str]:
        """What is asked, which numbers matter, and the first step, but never the answer. Empty if there is none."""
        return hints(self)

    def origin(self, source: Source) -> str:
        """Where an operand that is no constant came from, in words."""
        if source.kind == "quantity":
            return f'"{self.quantities[source.index].phrase}"'
        return source.text or f"step {source.index + 1}"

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
        return [f"  {number}. {step!s:{width}}   {self.origins(step)}".rstrip() for number, step in enumerate(steps, 1)]

    def origins(self, step: Step) -> str:
        named = [self.origin(source) for _, source in step.inputs if source.kind != "constant"]
        return f"from {' and '.join(filter(None, [', '.join(named[:-1]), named[-1]]))}" if named else ""


def _plain(value: Any) -> Any:
    """As `asdict` would give it, without its slow copies. Of the sources, only a fact has a `text`."""
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if not hasattr(value, "__dataclass_fields__"):
        return value
    return {name: _plain(item) for name, item in vars(value).items() if name != "text" or item is not None}


def read_value(text: str) -> Fraction | float:
    """The reverse of `format_exact`."""
    return float(text) if "." in text or "e" in text else Fraction(text)


def format_answer(solved: Solution | Alternative) -> str:
    """`display` and, after a fraction that has no short decimal, its rough value."""
    endless = solved.kind == "number" and solved.exact and 10**8 % Fraction(solved.exact).denominator
    is_rough = endless and re.search(r"\d/\d", solved.display or "") and solved.unit != "%"
    return f"{solved.display} (about {solved.answer:.6g})" if is_rough else solved.display or ""


def format_confidence(confidence: float | None) -> str:
    return f"{confidence if confidence == 1 else min(confidence or 0.0, 0.99):.0%}"  # never rounded up to certainty
