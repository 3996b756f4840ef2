"""Where a working that misses the answer first goes wrong, and how.

The pupil's own method is mended, not compared with ours: the one small change that makes it reach the answer shows
what the mistake was. So any valid method is accepted.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, combinations

from ..algebra.expression import Expression, Operation, evaluate, flatten, operations
from ..algebra.operators import FAMILIES, OPERATORS
from .working import Kind, Mistake, Node, Working, run

BASIC = ("+", "-", "*", "/")
MOST_NODES = 60  # a longer working is not searched for a change that mends it
MOST_TERMS = 5


def _among(value: float, values: Iterable[float]) -> bool:
    return any(math.isclose(value, other, rel_tol=1e-7) for other in values)


def _looks_like(first: float, second: float) -> bool:
    """Whether one could be miscopied as the other: two digits change places, or one of several is wrong or lost."""
    a, b = sorted((f"{first:g}", f"{second:g}"), key=len)
    lost = [b[:place] + b[place + 1 :] for place in range(len(b))]
    return len(b) > 1 and (
        sorted(a) == sorted(b) or a in lost or (len(a) == len(b) and sum(map(str.__ne__, a, b)) == 1)
    )


def _combined(first: float, second: float) -> list[float]:
    """What one more step can make of two numbers."""
    quotients = [first / second, second / first] if first and second else []
    return [first + second, first - second, second - first, first * second, *quotients]


@dataclass(frozen=True)
class Reference:
    """What is known of the right working. Only the answer and the problem's numbers are certain to be."""

    answers: Sequence[float]  # the answer, as each way of writing it gives it: 75 and 0.75
    given: Sequence[float]
    factors: Sequence[float]  # of the conversions that the text calls for
    tree: Expression | None = None
    needless: Sequence[float] = ()

    @cached_property
    def results(self) -> list[float]:
        return [float(evaluate(step)) for step in operations(self.tree)] if self.tree else []

    @cached_property
    def on_the_way(self) -> list[float]:
        """Values that some order of the right steps passes through."""
        found = list(self.results)
        for step in operations(self.tree) if self.tree else ():
            family = OPERATORS[step.op].family
            if step.op in ("sum", "mean"):
                found += accumulate(float(evaluate(one)) for one in step.operands)
            if family and 2 < len(terms := flatten(step, family)) <= MOST_TERMS:
                signed = [(float(evaluate(term)), -1 if inverted else 1) for term, inverted in terms]
                for some in (some for size in range(2, len(terms)) for some in combinations(signed, size)):
                    if family == FAMILIES[0]:
                        found.append(abs(sum(value * sign for value, sign in some)))
                    elif product := math.prod(value**sign for value, sign in some if value):
                        found += [product, 1 / product]
        return found

    def is_one_conversion_from(self, value: float) -> bool:
        return any(
            _among(value * factor, self.answers) or _among(value / factor, self.answers) for factor in self.factors
        )


class _Search:
    def __init__(self, nodes: Sequence[Node], root: int, reference: Reference) -> None:
        self.nodes, self.reference, self.values = list(nodes[: root + 1]), reference, run(nodes[: root + 1])
        feeding = {root}
        for index in range(root, -1, -1):
            feeding.update(nodes[index].operands if index in feeding else ())
        self.steps = [index for index in sorted(feeding) if nodes[index].op]
        self.feeding = sorted(feeding)

    def mends(self, index: int, value: float) -> bool:
        """Whether the working reaches the answer if this node has this value."""
        nodes = [*self.nodes[:index], Node(0, value), *self.nodes[index + 1 :]]
        return len(nodes) <= MOST_NODES and _among(run(nodes)[-1], self.reference.answers)

    def _with(self, index: int, op: str | None, *operands: float) -> bool:
        value = run([*(Node(0, one) for one in operands), Node(0, op=op, operands=tuple(range(len(operands))))])[-1]
        return self.mends(index, value)

    def _operands(self) -> Iterator[tuple[int, int, list[float]]]:
        for index in self.steps:
            values = [self.values[one] for one in self.nodes[index].operands]
            for place in range(len(values)):
                yield index, place, values

    def _replacing(self, index: int, place: int, values: list[float], others: Iterable[float]) -> bool:
        return any(
            self._with(index, self.nodes[index].op, *values[:place], one, *values[place + 1 :]) for one in others
        )

    def needless(self) -> Iterator[int]:
        for index, place, values in self._operands():
            if self.nodes[self.nodes[index].operands[place]].op is None and _among(
                values[place], self.reference.needless
            ):
                yield index

    def unconverted(self) -> Iterator[int]:
        """Steps that take an amount in the wrong unit, or convert it the wrong way or by the wrong number."""
        factors = self.reference.factors
        for index, place, values in self._operands() if factors else ():
            op, value = self.nodes[index].op, values[place]
            is_own = self.nodes[self.nodes[index].operands[place]].op is None and not _among(
                value, self.reference.given
            )
            if op in ("*", "/") and is_own:
                others = [one**sign for one in factors for sign in (1, -1)]
            else:
                others = [value * one**sign for one in factors for sign in (1, -1)] if op in ("+", "-") else []
            turned = op == "-" and self._replacing(
                index, 1 - place, values[::-1], others
            )  # the smaller from the larger
            if turned or self._replacing(index, place, values, others):
                yield index

    def wrong_operations(self) -> Iterator[int]:
        for index in self.steps:
            node, values = self.nodes[index], [self.values[one] for one in self.nodes[index].operands]
            if node.op in BASIC and any(self.mends(index, one) for one in _combined(*values)):
                yield index

    def wrong_numbers(self, given: bool) -> Iterator[int]:
        """Steps that another of the problem's numbers would mend, in place of one that is `given` too, or miscopied."""
        for index, place, values in self._operands():
            is_number = self.nodes[self.nodes[index].operands[place]].op is None
            if is_number and _among(values[place], self.reference.given) == given:
                others = [*self.reference.given, *self.values[:index]][: MOST_NODES // 4]
                others = others if given else [one for one in others if _looks_like(one, values[place])]
                is_spare = given and len(values) == 2 and self.mends(index, values[1 - place])
                if is_spare or self._replacing(index, place, values, others):
                    yield index

    def is_one_step_short(self) -> bool:
        others = [*self.reference.given, *self.values, 2, 100]
        return any(
            _among(answer, _combined(self.values[-1], one)) for one in others for answer in self.reference.answers
        )

    def first_mistake(self, last_line: int) -> Mistake | None:
        """None if nothing explains it."""
        reference, value = self.reference, self.values[-1]
        astray = [index for index in self.steps if not _among(self.values[index], reference.on_the_way)]

        def at(found: Iterable[int], kind: Kind) -> Mistake | None:
            index = min(found, key=lambda one: (one not in astray, one), default=None)
            return None if index is None else Mistake(self.nodes[index].line, kind)

        is_on_the_way = _among(value, reference.on_the_way) and not (astray and next(self.needless(), None) is not None)
        if reference.is_one_conversion_from(value):
            return (not is_on_the_way and (at(self.unconverted(), "unit"))) or Mistake(last_line, "unit")
        if value % 1 and _among(value // 1, [one - step for one in reference.answers for step in (0, 1)]):
            return Mistake(last_line, "stopped early")  # it is not rounded, or the wrong way
        if is_on_the_way and (_among(value, reference.results) or not any(self.wrong_operations())):
            return Mistake(last_line, "stopped early")
        return (
            at(self.needless(), "needless number")
            or at(self.unconverted(), "unit")
            or at(self.wrong_operations(), "wrong operation")
            or at(self.wrong_numbers(given=False), "slip")
            or at(self.wrong_numbers(given=True), "wrong operation" if reference.tree else "needless number")
            or (Mistake(last_line, "stopped early") if self.is_one_step_short() else None)
        )


def in_working(working: Working, answer: float | None, last_line: int, reference: Reference) -> Mistake | None:
    """The first mistake of a working whose `answer`, on `last_line`, is wrong or not worked out."""
    slip = next(iter(working.faults), None)
    stated = [node for value, node in working.results.items() if answer is not None and math.isclose(value, answer)]
    root = stated[-1] if stated else max(working.results.values())
    search = _Search(working.nodes, root, reference)
    if _among(search.values[-1], reference.answers):
        is_scaled = answer and any(
            _among(answer * scale, reference.answers) for scale in (100, 1 / 100, *reference.factors)
        )
        return slip or Mistake(last_line, "stopped early" if answer is None else "unit" if is_scaled else "slip")
    found = search.first_mistake(last_line)
    if found is None and slip is None:
        lines = (
            working.nodes[i].line
            for i in search.steps or search.feeding
            if not _among(search.values[i], reference.on_the_way)
        )
        found = Mistake(next(lines, last_line), "wrong operation")
    return min(filter(None, (found, slip)), key=lambda mistake: mistake.line or 0)


def in_choice(working: Working, reference: Reference) -> Mistake | None:
    """The first mistake on the way to a name, or to yes or no."""
    values, known = run(working.nodes), [*reference.on_the_way, *reference.given]
    steps = (index for index, node in enumerate(working.nodes) if node.op and reference.tree)
    astray = (
        Mistake(working.nodes[index].line, "wrong operation") for index in steps if not _among(values[index], known)
    )
    return next(iter(working.faults), None) or next(astray, None)


def in_answer(answer: float, reference: Reference) -> Kind | None:
    """What a wrong answer with no working suggests: which change to the right working would give it."""
    if reference.is_one_conversion_from(answer):
        return "unit"
    if not isinstance(reference.tree, Operation):
        return None
    if _among(answer, reference.results):
        return "stopped early"
    working = Working(())
    search = _Search(working.nodes, working.add_tree(reference.tree, 0), replace(reference, answers=[answer]))
    for index in search.feeding:
        if any(
            search.mends(index, one)
            for other in reference.needless
            for one in (other, *_combined(search.values[index], other))
        ):
            return "needless number"
    if any(search.unconverted()):
        return "unit"
    return "wrong operation" if any(search.wrong_operations()) else None
