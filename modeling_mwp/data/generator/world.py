"""Quantities, the arithmetic that links them, and what follows from those that a story tells."""

import operator
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

from ...algebra.expression import Expression, Number, Operation
from ...algebra.operators import OPERATORS
from .people import Person, invent_person
from .vocabulary import Theme, Wording

PRELUDE = -9  # the stage of a remark that comes before the story and stands apart from it
_NO_WORDING = Wording()
Exact = int | Fraction  # whole numbers stay ints, which are many times faster
_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    **{symbol: row.exact for symbol, row in OPERATORS.items()},
    "/": Fraction,
    "floordiv": operator.floordiv,
}


class DeadEndError(Exception):
    """The random choices so far make no sensible story; the caller starts another."""


@dataclass(slots=True, eq=False)
class Quantity:
    value: Exact
    wording: Wording = _NO_WORDING
    slots: Mapping[str, str] = field(default_factory=dict)
    stage: float = 0  # facts are told by stage, and in any order within one
    style: str = "plain"  # how its numeral is written
    told: bool = False
    constant: bool = False
    hidden: bool = False  # it was told at first, and a consequence is told instead
    hinted: bool = False  # the story mentions it without its number
    compares: tuple["Quantity", ...] = ()
    companions: tuple["Quantity", ...] = ()  # told in the same sentence, in place of `&`


class Derivation(NamedTuple):
    """How a quantity follows from those told: `op` on two others, or nothing to do."""

    steps: int
    quantity: Quantity
    op: str = ""
    operands: tuple["Derivation", ...] = ()

    def leaves(self) -> list[Quantity]:
        return self.operands[0].leaves() + self.operands[1].leaves() if self.op else [self.quantity]

    def expression(self) -> Expression:
        if not self.op:
            return _number(self.quantity.value)
        return Operation(self.op, self.operands[0].expression(), self.operands[1].expression())


class World:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.quantities: list[Quantity] = []
        self.cast: list[Person] = []
        self.cast_is_closed = False  # set once a wording says "they", which a newcomer would make unclear
        self.theme: Theme | None = None
        self.takes_asides = True
        self.uses_pronouns_for_things = False  # "3 of them", "that will be 6"
        self.opening = ""  # a template for a first sentence that has no number
        self.opening_slots: Mapping[str, str] = {}
        self.ending: float | None = None  # the stage of what holds after every event
        self._rules: list[tuple[Quantity, str, Quantity, Quantity]] = []
        self._used: set[Exact | str] = set()

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def number(self, low: int, high: int, step: Exact = 1) -> Exact:
        """`step` times a whole number from `low` to `high`, new to this story."""
        for _ in range(8):
            value = (low + int(self.rng.random() * (high - low + 1))) * step
            if low <= high and value not in self._used:
                self._used.add(value)
                return _simplest(value)
        raise DeadEndError

    def word(self, options: Sequence[str]) -> str:
        """One of `options` that is new to this story."""
        for _ in range(8 if options else 0):
            word = self.rng.choice(options)
            if word not in self._used:
                self._used.add(word)
                return word
        raise DeadEndError

    def is_new(self, word: str) -> bool:
        """Whether the story has yet to use `word`, which it now has."""
        new = word not in self._used
        self._used.add(word)
        return new

    def person(self, roles: Sequence[str] = ()) -> Person:
        self.cast.append(invent_person(self.rng, self.cast, roles))
        return self.cast[-1]

    def lead(self, theme: Theme) -> Person:
        """The first person of a story, who may be introduced in one of the theme's settings."""
        person = self.person(theme.roles)
        if theme.settings and self.chance(0.25):
            self.opening = f"{person.mark} {self.rng.choice(theme.settings)}"
        return person

    def given(
        self, value: Exact, wording: Wording, slots: Mapping[str, str], stage: float = 0, style: str = "plain"
    ) -> Quantity:
        self.quantities.append(Quantity(value, wording, slots, stage, style, told=True))
        return self.quantities[-1]

    def constant(self, value: Exact) -> Quantity:
        self.quantities.append(Quantity(value, constant=True))
        return self.quantities[-1]

    def combine(self, op: str, left: Quantity, right: Quantity) -> Quantity:
        """A new quantity, as yet without words, and the rules that find any of the three from the other two."""
        result = Quantity(_simplest(_ARITHMETIC[op](left.value, right.value)), stage=max(left.stage, right.stage))
        if result.value <= 0:
            raise DeadEndError
        self.quantities.append(result)
        self._rules.append((result, op, left, right))
        if op in ("+", "*"):
            inverse = "-" if op == "+" else "/"
            self._rules += (left, inverse, result, right), (right, inverse, result, left)
        elif op in ("-", "/"):
            self._rules += (left, "+" if op == "-" else "*", result, right), (right, op, left, result)
        return result

    def total(self, parts: Sequence[Quantity]) -> Quantity:
        result = parts[0]
        for part in parts[1:]:
            result = self.combine("+", result, part)
        return result

    def solve(self) -> dict[Quantity, Derivation]:
        """The shortest derivation of every quantity that follows, link by link, from those told."""
        known = {each: Derivation(0, each) for each in self.quantities if each.told or each.constant}
        rules = [rule for rule in self._rules if rule[0] not in known]
        improved = True
        while improved:
            improved = False
            for target, op, left, right in rules:
                if left in known and right in known:
                    steps = known[left].steps + known[right].steps + 1
                    if target not in known or steps < known[target].steps:
                        known[target] = Derivation(steps, target, op, (known[left], known[right]))
                        improved = True
        return known

    def invert(self, known: dict[Quantity, Derivation]) -> dict[Quantity, Derivation]:
        """Tell one consequence and hide a fact that led to it, if that fact can still be worked out."""
        untold = [each for each, how in known.items() if how.steps and each.wording.tell and not each.hidden]
        if not untold:
            return known
        shown = self.rng.choices(untold, [each.wording.weight for each in untold])[0]
        causes = [each for each in shown.compares or known[shown].leaves() if each.told and each.wording.ask]
        if not causes:
            return known
        hidden = self.rng.choice(causes)
        shown.told, hidden.told = True, False
        inverted = self.solve()
        if len(inverted) < len(known):
            shown.told, hidden.told = False, True
            return known
        hidden.hidden = True
        hidden.hinted = bool(hidden.wording.hint) and (hidden.wording.essential or not shown.compares)
        return inverted


def describe(quantity: Quantity, wording: Wording, slots: Mapping[str, str], stage: float | None = None) -> Quantity:
    """Give words to a quantity that `World.combine` made."""
    quantity.wording, quantity.slots = wording, slots
    if stage is not None:
        quantity.stage = stage
    return quantity


@lru_cache(maxsize=4096)
def _number(value: Exact) -> Number:
    return Number(Fraction(value))


def _simplest(value: Exact) -> Exact:
    return value.numerator if value.denominator == 1 else value
