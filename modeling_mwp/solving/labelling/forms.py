"""From an answer as a person writes it to what the form heads are taught."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ...algebra.expression import Expression, Operation, leaves
from ...algebra.operators import OPERATORS
from ...forms import IMPLIED_UNITS, LONGEST_SPAN, MODIFIERS, REASONS, STYLES
from ...reading.units import unit_named
from ..inflection import plural, singular
from ..tokens import Tokens

IGNORE = -100
_AMOUNT = re.compile(r"-?(?P<sign>[^\d\s-]{1,3} ?)?-?(?P<number>\d[\d,./ ]*(?<=\d)) ?(?P<unit>[^\d:]*)")
_MODIFIED = {
    "square": r"(?:square |sq\.? |平方)(.+)|(.+)²",
    "cubic": r"(?:cubic |立方)(.+)|(.+)³",
    "hour": r"(.+)(?:/| per | an )(?:h|hr|hour|小?时)",
    "minute": r"(.+)(?:/| per | a )(?:min|minute|分钟?)",
    "second": r"(.+)(?:/| per | a )(?:s|sec|second|秒)",
}


@dataclass(frozen=True)
class FormLabel:
    style: int = IGNORE
    reason: int = IGNORE
    modifier: int = IGNORE
    implied: int = IGNORE
    spans: list[tuple[int, int, int]] = field(default_factory=list)  # pointer (the unit's is 0), start and length


class _Finder:
    def __init__(self, tokens: Tokens) -> None:
        self.words = [tokens.words(index).replace(" ", "").lower() for index in range(len(tokens.spans))]

    def runs(self) -> Iterator[tuple[str, int, int]]:
        for start, first in enumerate(self.words):
            for length in range(1, min(LONGEST_SPAN, len(self.words) - start) + 1 if first else 0):
                if self.words[start + length - 1]:
                    yield "".join(self.words[start : start + length]), start, length

    def find(self, words: str) -> list[tuple[int, int]]:
        wanted = words.replace(" ", "").replace("℃", "°C").lower()
        return [(start, length) for run, start, length in self.runs() if run == wanted]

    def find_unit(self, words: str) -> list[tuple[int, int]]:
        """As it is spelt, or else under another of its names."""
        if (found := self.find(words) or self.find(plural(words))) or (unit := unit_named(words)) is None:
            return found
        return [(start, length) for run, start, length in self.runs() if length < 4 and unit_named(run) == unit]


def _unit(unit: str, finder: _Finder) -> tuple[str, int, list[tuple[int, int]]] | None:
    """The modifier, the implied unit and the spans that give `unit`."""
    if unit and (found := finder.find(unit) or finder.find(plural(unit))):
        return "plain", IGNORE, found
    if unit and (found := finder.find(singular(unit))):
        return "plural", IGNORE, found
    if unit in IMPLIED_UNITS:
        return "plain", IMPLIED_UNITS.index(unit), []
    for modifier, pattern in _MODIFIED.items():
        if (match := re.fullmatch(pattern, unit)) and (found := finder.find_unit(match[match.lastindex or 0])):
            return modifier, IGNORE, found
    return ("plain", IGNORE, found) if (found := finder.find_unit(unit)) else None


def _names(choice: Operation, names: Sequence[str], finder: _Finder) -> Iterator[tuple[int, int, int]]:
    for own, name in zip(telling(choice), names, strict=True):
        for start, length in finder.find(name) or finder.find(re.sub("^(?i:the) ", "", name)):
            yield from ((1 + index, start, length) for index in own)


def telling(choice: Operation) -> list[set[int]]:
    """For each option the quantities that tell it from the others or, if it has none of its own, all that it uses."""
    used = [
        {leaf.source.index for leaf in leaves(option) if leaf.source and leaf.source.kind == "quantity"}
        for option in choice.operands
    ]
    return [own.difference(*used[:index], *used[index + 1 :]) or own for index, own in enumerate(used)]


def form_label(tokens: Tokens, expression: Expression | None, names: Sequence[str], display: str | None) -> FormLabel:
    """`expression` is the aligned working. Whatever `display` does not show, or the text does not hold, is left out."""
    if display is None:
        return FormLabel()
    if expression is None:
        return FormLabel(reason=list(REASONS).index(display) if display in REASONS else IGNORE)
    if isinstance(expression, Operation) and expression.op == "where":
        expression = expression.right
    gives = OPERATORS[expression.op].gives if isinstance(expression, Operation) else "number"
    if gives == "choice" and isinstance(expression, Operation):
        return FormLabel(spans=list(_names(expression, names, _Finder(tokens))))
    last = re.split(r" and |和|，|、", display)[-1] if gives == "numbers" else display
    if gives not in ("number", "numbers") or not (amount := _AMOUNT.fullmatch(last)):
        return FormLabel()
    unit = (amount["unit"] or amount["sign"] or "").strip()
    if unit == "%":
        return FormLabel(STYLES.index("percentage"))
    style = STYLES.index("fraction" if "/" in amount["number"] else "number")
    if (found := _unit(unit, _Finder(tokens))) is None:
        return FormLabel(style)
    modifier, implied, spans = found
    is_told = amount["number"] != "1" or modifier != "plain"  # one of a thing shows nothing about its plural
    return FormLabel(style, IGNORE, MODIFIERS.index(modifier) if is_told else IGNORE, implied, [(0, *s) for s in spans])
