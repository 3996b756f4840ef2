"""Solving an equation in one unknown. A solution is an expression in the equation's numbers, so that it has steps."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import partial, reduce
from itertools import product

from ..errors import ProblemError
from .chains import map_leaves
from .expression import UNKNOWN, Expression, Number, Operation, evaluate, format_number, implied, leaves
from .numbers import Value

MAX_TERMS = 400  # numbers in one coefficient; multiplying out can double them at every bracket
ZERO, ONE = implied(0), implied(1)
Polynomial = dict[int, Expression]  # the coefficient of each power of the unknown


def solve_equation(left: Expression, right: Expression) -> Expression:
    """The one solution. Raises `ProblemError` where there is none, or more than one."""
    solutions = {
        evaluate(found): found
        for found in candidates(left, right)
        if satisfies(substitute(left, found), substitute(right, found))
    }
    if not solutions:
        raise ProblemError("the equation has no solution")
    if len(solutions) > 1:
        listed = " and ".join(map(format_number, sorted(solutions)))
        raise ProblemError(f"the equation has more than one solution: {listed}")
    return next(iter(solutions.values()))


def candidates(left: Expression, right: Expression) -> list[Expression]:
    """Every solution, and perhaps others at which a side has no value."""
    found = None
    if sum(leaf == UNKNOWN for side in (left, right) for leaf in leaves(side)) == 1:
        found = _undone(*((left, right) if has_unknown(left) else (right, left)))
    return _roots(left, right) if found is None else found


def has_unknown(expression: Expression) -> bool:
    return UNKNOWN in leaves(expression)


def substitute(expression: Expression, solution: Expression) -> Expression:
    return map_leaves(expression, lambda leaf: solution if leaf == UNKNOWN else leaf)


def satisfies(left: Expression, right: Expression) -> bool:
    try:
        a, b = evaluate(left), evaluate(right)
    except ProblemError:  # it divides by zero, or is the root of a negative number
        return False
    return math.isclose(a, b, abs_tol=1e-9) if isinstance(a - b, float) else a == b


def _undone(side: Expression, target: Expression) -> list[Expression] | None:
    """For an unknown that stands once: undoes each operation, outermost first. None where a zero is in the way."""
    if isinstance(side, Number):
        return [target]
    on_left = has_unknown(side.left)
    inner, known = (side.left, side.right) if on_left else (side.right, side.left)
    targets: list[Expression]
    if side.op == "^" and on_left and (exponent := evaluate(known)):
        is_even = exponent.as_integer_ratio()[0] % 2 == 0
        if is_even and evaluate(target) < 0:
            return []
        targets = [Operation("^", target, implied(1 / exponent))]
        targets += [Operation("-", ZERO, targets[0])] * is_even
    elif side.op in ("-", "/") and not on_left:
        targets = [Operation(side.op, known, target)]
    elif opposite := {"+": "-", "-": "+", "*": "/", "/": "*"}.get(side.op):
        targets = [Operation(opposite, target, known)]
    else:
        return None
    if isinstance(first := targets[0], Operation) and first.op == "/" and not evaluate(first.right):
        return None
    found = [_undone(inner, one) for one in targets]
    return None if None in found else [solution for solutions in found for solution in solutions or ()]


def _roots(left: Expression, right: Expression) -> list[Expression]:
    """Multiplies out both sides, and gathers the unknown on the left and the numbers on the right."""
    (a, b), (c, d) = _quotient(left), _quotient(right)
    first, second = _multiply(a, d), _multiply(c, b)
    gathered = _add("-", first, second)
    powers = [power for power, coefficient in gathered.items() if evaluate(coefficient)]
    if not powers:
        raise ProblemError("the equation has infinitely many solutions: it holds whatever the unknown is")
    if max(powers) > 2:
        raise ProblemError("the equation has the unknown to a power above 2, and cannot be solved here")
    if max(powers) == 2:
        return list(_quadratic(*(gathered.get(power, ZERO) for power in (2, 1, 0))))
    if max(powers) == 0:
        return []
    if evaluate(gathered[1]) < 0:  # as a person would, keep the unknown positive
        first, second = second, first
    return [_join("/", _add("-", second, first).get(0, ZERO), _add("-", first, second)[1])]


def _quadratic(a: Expression, b: Expression, c: Expression) -> Iterator[Expression]:
    discriminant = _join("-", _join("*", b, b), _join("*", _join("*", implied(4), a), c))
    if evaluate(discriminant) >= 0:
        root = Operation("^", discriminant, implied(Fraction(1, 2)))
        for op in "+-":
            yield _join("/", _join(op, _join("-", ZERO, b), root), _join("*", implied(2), a))


def _quotient(node: Expression) -> tuple[Polynomial, Polynomial]:
    if isinstance(node, Number) or not has_unknown(node):
        return {1: ONE} if node == UNKNOWN else {0: node}, {0: ONE}
    if node.op in ("sum", "mean"):
        summed = reduce(partial(Operation, "+"), node.operands)
        return _quotient(summed if node.op == "sum" else Operation("/", summed, implied(len(node.operands))))
    a, b = _quotient(node.left)
    if node.op == "^" and not has_unknown(node.right) and (exponent := evaluate(node.right)) in (0, 1, 2):
        return _power(a, exponent), _power(b, exponent)
    c, d = _quotient(node.right)
    if node.op in ("+", "-"):
        return _add(node.op, _multiply(a, d), _multiply(c, b)), _multiply(b, d)
    if node.op in ("*", "/"):
        top, bottom = (c, d) if node.op == "*" else (d, c)
        return _multiply(a, top), _multiply(b, bottom)
    raise ProblemError("the equation has the unknown in an exponent, a root or a high power, and cannot be solved here")


def _power(base: Polynomial, exponent: Value) -> Polynomial:
    return _multiply(base, _power(base, exponent - 1)) if exponent else {0: ONE}


def _add(op: str, first: Polynomial, second: Polynomial) -> Polynomial:
    return {power: _join(op, first.get(power, ZERO), second.get(power, ZERO)) for power in first | second}


def _multiply(first: Polynomial, second: Polynomial) -> Polynomial:
    result: Polynomial = {}
    for (i, a), (j, b) in product(first.items(), second.items()):
        result[i + j] = _join("+", result.get(i + j, ZERO), _join("*", a, b))
    return result


def _join(op: str, left: Expression, right: Expression) -> Expression:
    """`left op right`, without the steps on implied zeros and ones that nobody would write."""
    neutral = ZERO if op in "+-" else ONE
    if right == neutral or (left == neutral and op in "+*"):
        return left if right == neutral else right
    if op in "+-" and isinstance(right, Operation) and (right.op, right.left) == ("-", ZERO):
        return _join("+" if op == "-" else "-", left, right.right)
    joined = Operation(op, left, right)
    if sum(1 for _ in leaves(joined)) > MAX_TERMS:
        raise ProblemError(f"the equation, multiplied out, is over the limit of {MAX_TERMS} numbers")
    return joined
