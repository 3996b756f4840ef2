"""The same problem with other numbers and names."""

import random
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from itertools import islice

from ..algebra.expression import Expression, leaves
from ..errors import MwpError
from ..limits import MAX_PRACTICE
from ..reading import read_parts
from ..reading.problem import Problem, Quantity
from ..solving.solution import Solution, format_confidence, read_value
from ..solving.solver import BaseSolver
from .names import swap_names
from .numbers import Numbers, Values
from .slots import PI, Slot, slot_of
from .trees import step_trees

POOL = 8  # sets of numbers that are drawn for each problem wanted; those that differ most from the original come first
MOST_SOLVED = 5  # likewise, the most that the model is asked to confirm


def _with_article(before: str, number: str) -> str:
    """The text before a number, with "an" for "a" before 8 or 11, and the reverse."""
    takes_an = re.match(r"8|1[18](?:\D|$|\d{3}\b)|eight|eleven", number)
    return re.sub(r"(?<= [Aa])n?(?= \$?$)|(?<=^A)n?(?= \$?$)", "n" if takes_an else "", before)


def _rewritten(text: str, slots: Mapping[Quantity, Slot], values: Values) -> str:
    pieces, position = [], 0
    for quantity in sorted(slots, key=lambda one: one.start):
        if values[quantity.value] != quantity.value:
            number = slots[quantity].write(values[quantity.value])
            pieces += [_with_article(text[position : quantity.start], number), number]
            position = quantity.end
    return "".join(pieces) + text[position:]


def _refuse_if_unsure(solution: Solution) -> None:
    for part in solution.parts or [solution]:
        if part.error is not None:
            raise MwpError(f"no practice can be made from a problem that has no answer: {part.error}")
        if part.doubtful:
            confidence = format_confidence(part.confidence)
            raise MwpError(f"no practice is made from a doubtful solution, and the confidence is {confidence}")


class _Variants:
    def __init__(self, solution: Solution, rng: random.Random) -> None:
        self.text, self.rng, self.parts = solution.problem, rng, solution.parts or [solution]
        problems = [one for one in read_parts(self.text, units=True) if isinstance(one, Problem)]
        quantities = {one.start: (one, problem) for problem in problems for one in problem.quantities}
        trees: list[Expression] = [tree for part in self.parts for tree in step_trees(part)]
        has_pi = any(leaf.value == PI for tree in trees for leaf in leaves(tree))
        slots = {one: slot_of(one, problem, has_pi) for one, problem in quantities.values()}
        fixed = {one.value for one in slots if slots[one] is None} | self._also_constants()
        self.slots = {one: slot for one, slot in slots.items() if slot and one.value not in fixed}
        given = [Fraction(read_value(one.value)) for part in self.parts for one in part.quantities]
        self.numbers = Numbers([*given, *(one.value for one in slots)], trees, any("/" in one.text for one in slots))

    def _also_constants(self) -> set[Fraction]:
        """In an equation, a number of the text cannot be told from a fact or a constant of the same value."""
        solving = [step for part in self.parts for step in part.steps if step.op == "solve"]
        return {
            Fraction(read_value(text)) for step in solving for text, source in step.inputs if source.kind != "quantity"
        }

    def _values(self, count: int) -> Iterator[Values]:
        seen = set()
        for with_reserve in (False, True):
            slots: dict[Fraction, Slot] = {}
            for quantity, slot in self.slots.items():  # equal numbers change together, to what suits them all
                both = slots.get(quantity.value, slot)
                options = (
                    slot.options if both is slot else [n for n in slot.options[:2000] if both.allows(n * slot.grain)]
                )
                slots[quantity.value] = replace(slot, options=options, is_reserve=slot.is_reserve or both.is_reserve)
            slots = {
                value: slot for value, slot in slots.items() if slot.options and (with_reserve or not slot.is_reserve)
            }
            if with_reserve and not any(slot.is_reserve for slot in slots.values()):
                return
            pool = list(islice(self.numbers.draw(slots, self.rng), POOL * count))
            self.rng.shuffle(pool)
            used = [value for value in slots if value not in self.numbers.unused]
            for values in sorted(pool, key=lambda values: sum(values[value] == value for value in used)):
                if (
                    key := tuple(values[value] for value in self.numbers.given if value not in self.numbers.unused)
                ) not in seen:
                    seen.add(key)
                    if any(values[value] != value for value in used) or not self.numbers.steps:
                        yield values

    def candidates(self, count: int) -> Iterator[tuple[str, Values]]:
        for values in self._values(count):
            yield swap_names(_rewritten(self.text, self.slots, values), self.rng), values

    def agrees(self, solution: Solution, values: Values) -> bool:
        """Whether the model, reading the new text afresh, comes to what the original steps give."""
        parts, results, end = solution.parts or [solution], [result for _, result in self.numbers.work(values)], 0
        if len(parts) != len(self.parts) or solution.failed:
            return False
        for old, new in zip(self.parts, parts, strict=True):
            end += len(old.steps)
            if (
                new.doubtful
                or new.kind != old.kind
                or len(new.quantities) != len(old.quantities)
                or bool(new.steps) != bool(old.steps)
            ):
                return False
            if old.steps and read_value(new.steps[-1].result) != results[end - 1]:
                return False
            if not old.steps and [one.used for one in old.quantities] != [one.used for one in new.quantities]:
                return False
        return True


def make_practice(solver: BaseSolver, problem: str, count: int, seed: int) -> list[Solution]:
    if isinstance(count, bool) or not isinstance(count, int) or not 1 <= count <= MAX_PRACTICE:
        raise MwpError(f"count is {count!r}; expected a whole number from 1 to {MAX_PRACTICE}")
    if not isinstance(seed, int):
        raise MwpError(f"seed is {seed!r}; expected a whole number")
    (solution,) = solver.solve([problem])
    _refuse_if_unsure(solution)
    variants = _Variants(solution, random.Random(f"{seed} {problem}"))
    candidates = islice(variants.candidates(count), MOST_SOLVED * count + 10)
    made: list[Solution] = []
    while batch := list(islice(candidates, count - len(made))):
        solved = solver.solve([text for text, _ in batch])
        made += [one for one, (_, values) in zip(solved, batch, strict=True) if variants.agrees(one, values)]
    if len(made) < count:
        raise MwpError(f"only {len(made)} sound problems like this one could be made, and {count} were asked for")
    return made
