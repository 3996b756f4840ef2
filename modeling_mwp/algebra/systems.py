"""Solving the equations that a story states, in one unknown or two."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache

from ..errors import ProblemError
from .chains import map_leaves
from .equations import candidates, satisfies, substitute
from .expression import UNKNOWN, UNKNOWNS, Expression, Number, Operation, evaluate, leaves
from .numbers import Value


def unknowns(*expressions: Expression) -> list[Number]:
    found = {leaf for one in expressions for leaf in leaves(one) if leaf.source and leaf.source.kind == "unknown"}
    return [unknown for unknown in UNKNOWNS.values() if unknown in found]


def _sides(equation: Operation, known: dict[Number, Expression]) -> tuple[Expression, Expression]:
    left, right = (map_leaves(side, lambda leaf: known.get(leaf, leaf)) for side in equation.operands)
    return left, right


def _in_two(first: Operation, second: Operation, kept: Number, removed: Number) -> list[dict[Number, Expression]]:
    """By substitution: `first` gives one unknown in terms of the other."""
    found = []
    for formula in candidates(*_sides(first, {removed: UNKNOWN})):
        formula = map_leaves(formula, lambda leaf: UNKNOWN if leaf == kept else leaf)
        for value in candidates(*_sides(second, {removed: formula, kept: UNKNOWN})):
            found.append({kept: value, removed: substitute(formula, value)})
    return found


def _candidates(equations: Sequence[Operation], names: list[Number]) -> list[dict[Number, Expression]]:
    if len(names) == 1:
        return [{names[0]: value} for value in candidates(*_sides(equations[0], {names[0]: UNKNOWN}))]
    failure = ProblemError("the equations do not settle both unknowns")
    for first, second in (equations[:2], equations[1::-1]):
        for removed in unknowns(first):
            try:
                if found := _in_two(first, second, names[names[0] == removed], removed):
                    return found
                failure = ProblemError("the equations have no solution")
            except ProblemError as error:
                failure = error
    raise failure


@lru_cache(maxsize=64)
def solve_system(*equations: Operation) -> dict[Number, Value]:
    """The value of each unknown. Of two solutions a story means the positive one, or the one that lists x first."""
    names = unknowns(*equations)
    if not names or len(equations) < len(names):
        raise ProblemError("there are not as many equations as unknowns")
    solutions = {
        tuple(evaluate(found[name]) for name in names)
        for found in _candidates(equations, names)
        if all(satisfies(*_sides(equation, found)) for equation in equations)
    }
    solutions = {values for values in solutions if min(values) > 0} or solutions
    if len({frozenset(values) for values in solutions}) != 1:
        raise ProblemError(f"the equations have {'more than one' if solutions else 'no'} solution")
    return dict(zip(names, max(solutions), strict=True))


def solved(unknown: Number, equations: Sequence[Operation]) -> Operation:
    """The step that finds `unknown`."""
    if (value := solve_system(*equations).get(unknown)) is None:
        raise ProblemError("the answer has an unknown that no equation has")
    return Operation("solve", *equations, Number(Fraction(value), unknown.source, isinstance(value, float)))


def without_unknowns(expression: Expression) -> Expression:
    """What `where` asks for, with each unknown solved."""
    if isinstance(expression, Number) or expression.op != "where":
        return expression
    *stated, asked = expression.operands
    equations = [equation for equation in stated if isinstance(equation, Operation)]
    steps = {unknown: solved(unknown, equations) for unknown in unknowns(asked)}
    return map_leaves(asked, lambda leaf: steps.get(leaf, leaf))
