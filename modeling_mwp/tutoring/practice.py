"""The same problem with other numbers and names."""

import random
import re
from collections.abc import Iterator, Mapping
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

LEAST_CONFIDENCE = 0.75  # a little over the doubtful, since one wrong solution spoils a whole sheet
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
        if (part.confidence or 0) < LEAST_CONFIDENCE:
            found, least = map(format_confidence, (part.confidence, LEAST_CONFIDENCE))
            raise MwpError(f"the solution is too doubtful for practice: its confidence is {found}, under {least}")


class _Variants:
    def __init__(self, solution: Solution, rng: random.Random) -> None:
        self.text, self.rng, self.parts = solution.problem, rng, solution.parts or [solution]
        problems = [one for one in read_parts(self.text, units=True) if isinstance(one, Problem)]
        self.quantities = {one.start: (one, problem) for problem in problems for one in problem.quantities}.values()
        trees: list[Expression] = [tree for part in self.parts for tree in step_trees(part)]
        self.has_pi = any(leaf.value == PI for tree in trees for leaf in leaves(tree))
        given = [Fraction(read_value(one.value)) for part in self.parts for one in part.quantities]
        self.numbers = Numbers([*given, *(one.value for one, _ in self.quantities)], trees, self.text)

    def _slots(self, with_reserve: bool, is_wide: bool) -> dict[Quantity, Slot]:
        slots = {one: slot_of(one, problem, self.has_pi, is_wide) for one, problem in self.quantities}
        fixed = {one.value for one, slot in slots.items() if slot is None or (slot.is_reserve and not with_reserve)}
        # In an equation, a number of the text cannot be told from a fact or a constant of the same value.
        inputs = (one for part in self.parts for step in part.steps if step.op == "solve" for one in step.inputs)
        fixed |= {Fraction(read_value(text)) for text, source in inputs if source.kind != "quantity"}
        return {one: slot for one, slot in slots.items() if slot and one.value not in fixed}

    def candidates(self, count: int) -> Iterator[tuple[str, Values]]:
        """Those most like the original come first. No two have the same sum to do."""
        needed = [value for value in self.numbers.given if value not in self.numbers.unused or not self.numbers.steps]
        seen, tried = {tuple(needed)}, []
        for with_reserve, is_wide in ((False, False), (True, False), (True, True)):
            slots = self._slots(with_reserve, is_wide)
            if (reach := [slot.options for slot in slots.values()]) in tried:
                continue
            tried.append(reach)
            pool = list(
                islice(self.numbers.draw([(one.value, slot) for one, slot in slots.items()], self.rng), POOL * count)
            )
            self.rng.shuffle(pool)
            for values in sorted(pool, key=lambda values: sum(values[value] == value for value in needed)):
                if (key := tuple(values[value] for value in needed)) not in seen:
                    seen.add(key)
                    yield swap_names(_rewritten(self.text, slots, values), self.rng), values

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
