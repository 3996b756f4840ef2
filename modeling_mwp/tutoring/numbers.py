"""Drawing other numbers for a problem, with which each of its steps still makes sense."""

import math
import random
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import combinations, pairwise, permutations

from ..algebra.chains import map_leaves
from ..algebra.expression import Expression, Number, Operation, Source, evaluate, flatten
from ..algebra.numbers import Value
from ..algebra.operators import OPERATORS, apply
from ..algebra.systems import solve_system
from ..errors import ProblemError
from .slots import Slot

TRIES = 6_000  # one with equations counts as several
EQUATION_COST = 8
MOST_RELATED = 8  # among more numbers than this, relations are chance
_SCALES = [Fraction(top, bottom) for top in range(1, 7) for bottom in range(1, 7) if top != bottom]
_UNORDERED = ("sum", "mean", "median", "mode", "range", "max", "min", "most", "least", "gcd", "lcm")

Values = Mapping[Fraction, Fraction]  # each number of the text, and what stands in its place. Equal ones stay equal.


def _places(value: Value) -> int:
    """Its decimals, or 9 if they go on."""
    return 9 if isinstance(value, float) else next((n for n in range(9) if not 10**n % value.denominator), 9)


def _rules(terms: Sequence[Value]) -> list[bool]:
    """Whether a pattern has a constant difference, second difference or ratio, or adds its last two terms."""
    gaps = [after - before for before, after in pairwise(terms)]
    ratios = [after / before for before, after in pairwise(terms) if before]
    rows = gaps, [after - before for before, after in pairwise(gaps)], ratios
    return [*(len(set(row)) == 1 for row in rows), gaps[1:] == list(terms[:-2])]


def _is_alike(old: Value, new: Value, in_fractions: bool) -> bool:
    if (old > 0, old < 0) != (new > 0, new < 0) or old == 1 != new:
        return False
    small, large = sorted(map(math.fabs, (old, new)))
    if large > max(20, 8 * small):
        return False
    if not _places(old):
        return not _places(new)
    if in_fractions or _places(old) == 9:
        return isinstance(old, float) or (
            isinstance(new, Fraction) and 1 < new.denominator <= max(24, 2 * old.denominator)
        )
    return _places(new) <= max(2, _places(old))


class Numbers:
    """`trees` has every step of every part. In them, a quantity's value is a key of `Values`."""

    def __init__(self, given: Sequence[Fraction], trees: Sequence[Expression], text: str) -> None:
        self.given, self.in_fractions = list(dict.fromkeys(given)), bool(re.search(r"\d/\d", text))
        self.is_of_ages = bool(re.search(r"(?i)\bhow old|\bage\b|[少几]岁|年龄", text))
        is_of_a_triangle = re.search(r"(?i)triang.*(?:sides|perimeter)|三角形.*(?:边长|条边|周长)", text)
        self.triangles = [
            (a, b, c) for a, b, c in permutations(self.given[:MOST_RELATED], 3) if is_of_a_triangle and a + b > c
        ]
        self.steps = [tree for tree in trees if isinstance(tree, Operation)]
        self.original = {value: value for value in self.given}
        self.worked = self.work(self.original)
        operands = [(step, one) for step in self.steps for one in self._leaves(step)]
        self.unused = [value for value in self.given if value not in {one.value for _, one in operands}]
        listed = {one.value for step, one in operands if step.op in _UNORDERED}
        self.ordered = [pair for pair in combinations(self.given, 2) if not set(pair) <= listed]
        # As "4 tests" does, a number may count the terms of a sum.
        self.counts = {
            len(step.operands) if OPERATORS[step.op].arity is None else len(flatten(step, "sum")) for step in self.steps
        }
        self.counts = {count for count in self.counts if count > 2 or count in self.unused}
        self.sums = [
            (value, op, pair)
            for value in self.unused
            for pair in (permutations(self.given, 2) if len(self.given) <= MOST_RELATED else ())
            for op in "+-*"
            if value not in pair and 1 not in pair and apply(op, *pair) == value
        ]

    def _leaves(self, step: Operation) -> Iterator[Number]:
        for one in step.operands:
            if isinstance(one, Operation) and (step.op == "solve" or step not in self.steps):
                yield from self._leaves(one)
            elif isinstance(one, Number) and one.source and one.source.kind == "quantity":
                yield one

    def work(self, values: Values) -> list[tuple[list[Value], Value]]:
        """Each step's operands and result."""

        def swap(leaf: Number) -> Number:
            return (
                Number(values[leaf.value], leaf.source)
                if leaf.source and leaf.source.kind == "quantity" and not leaf.irrational
                else leaf
            )

        done: dict[int, Value] = {}
        worked: list[tuple[list[Value], Value]] = []
        for step in self.steps:
            if step.op == "solve":
                solved = solve_system(*(map_leaves(one, swap) for one in step.operands[:-1]))
                source = step.right.source if isinstance(step.right, Number) else Source("unknown", 0)
                operands, result = (
                    list(solved.values()),
                    next(value for name, value in solved.items() if name.source == source),
                )
            else:
                operands = [
                    done[id(one)] if isinstance(one, Operation) else evaluate(swap(one)) for one in step.operands
                ]
                result = apply(step.op, *operands)
            done[id(step)] = result
            worked.append((operands, result))
        return worked

    def _step_fits(self, op: str, old: tuple[list[Value], Value], new: tuple[list[Value], Value]) -> bool:
        if op in ("floordiv", "ceildiv", "mod", "round") and bool(old[0][0] % old[0][1]) != bool(new[0][0] % new[0][1]):
            return False
        if (op == "/" or self.in_fractions) and (math.fabs(old[1]) < 1) != (
            math.fabs(new[1]) < 1
        ):  # a share stays a share
            return False
        if self.is_of_ages and old[1] > 15 and not 0.7 <= new[1] / old[1] <= 1.3:  # a parent stays of a parent's age
            return False
        if op == "next" and not (any(_rules(old[0])) and _rules(old[0]) == _rules(new[0])):
            return False
        if OPERATORS[op].gives in ("truth", "choice"):
            return len(set(old[0])) == len(set(new[0]))
        if op == "solve":
            return all(_is_alike(*pair, self.in_fractions) for pair in zip(old[0], new[0], strict=True))
        return op == "digit" or (
            _is_alike(old[1], new[1], self.in_fractions) and (op != "gcd" or new[1] > 1 or old[1] == 1)
        )

    def fit(self, values: Values) -> bool:
        if len(set(values.values())) < len(values) or any((a < b) != (values[a] < values[b]) for a, b in self.ordered):
            return False
        if any(apply(op, *(values[one] for one in pair)) != values[value] for value, op, pair in self.sums):
            return False
        if any(values[a] + values[b] <= values[c] for a, b, c in self.triangles):
            return False
        with suppress(ProblemError):
            worked = self.work(values)
            # A number that is not used may still be a limit, as a budget is, or restate a result.
            limits = (
                (old[1], new[1], value) for old, new in zip(self.worked, worked, strict=True) for value in self.unused
            )
            return all(map(self._step_fits, (step.op for step in self.steps), self.worked, worked)) and all(
                (old < value, old > value) == (new < values[value], new > values[value]) for old, new, value in limits
            )
        return False

    def draw(self, slots: Sequence[tuple[Fraction, Slot]], rng: random.Random) -> Iterator[Values]:
        """A random walk among the values that fit. Moving several together keeps a pattern, or an exact division."""
        free = {value: slot for value, slot in slots if value not in self.counts}
        current, seen = dict(self.original), {tuple(self.original.values())}
        has_equations = any(step.op == "solve" for step in self.steps)
        for _ in range(TRIES // (EQUATION_COST if has_equations else 1) if free else 0):
            moved, manner = rng.sample(list(free), min(len(free), rng.choice([1, 2, 2, len(free)]))), rng.random()
            scale, shift = rng.choice(_SCALES), rng.randint(-6, 6) * max(free[value].grain for value in moved)
            if manner < 0.55:
                changes = {value: free[value].grain * rng.choice(free[value].options) for value in moved}
            elif manner < 0.8:
                changes = {value: current[value] * scale for value in moved}
            else:  # by the same amount, or by one that grows from each to the next
                growth = rng.choice([0, 0, -1, 1]) * min(free[value].grain for value in moved)
                changes = {value: current[value] + shift + growth * rank for rank, value in enumerate(sorted(moved))}
            if all(slot.allows(changes[value]) for value, slot in slots if value in changes) and self.fit(
                current | changes
            ):
                current = current | changes
                if (key := tuple(current.values())) not in seen:
                    seen.add(key)
                    yield current
