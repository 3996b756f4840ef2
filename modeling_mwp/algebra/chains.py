"""Editing the terms of a sum or the factors of a product while keeping the written order of the rest."""

from collections.abc import Callable, Iterator

from .expression import Expression, Number, Operation, flatten
from .operators import JOINS, OPERATORS

Term = tuple[Expression, bool]  # with whether it is subtracted, or divided by
Edit = Callable[[list[Term]], list[Term | None]]  # one entry for each term; None removes it


def join(family: str, left: Term | None, right: Term | None) -> Term | None:
    """Two terms as one. The result is inverted only if both are, so no step is spent on a lone inverse."""
    if left is None or right is None:
        return left or right
    if left[1] and not right[1]:
        left, right = right, left
    return Operation(JOINS[family, left[1] != right[1]], left[0], right[0]), left[1]  # type: ignore[index]


def invert(term: Term | None, inverts: bool = True) -> Term | None:
    return term and (term[0], term[1] != inverts)


def close(family: str, term: Term | None, identity: Number) -> Expression:
    """A term as an expression: nothing is the identity, and a lone inverse is `0 - x` or `1 / x`."""
    if term is None:
        return identity
    return Operation(JOINS[family, True], identity, term[0]) if term[1] else term[0]  # type: ignore[index]


def edit_chains(expression: Expression, family: str, edit: Edit, identity: Number) -> Expression:
    """Apply `edit` to every whole sum, or every whole product, innermost first."""

    def visit(node: Expression) -> Expression:
        if isinstance(node, Number):
            return node
        if OPERATORS[node.op].family != family:
            return node.map(visit)
        terms = [(visit(term), inverted) for term, inverted in flatten(node, family)]
        return close(family, rebuild(node, False, iter(edit(terms))), identity)

    def rebuild(node: Expression, inverted: bool, terms: Iterator[Term | None]) -> Term | None:
        if isinstance(node, Number) or (row := OPERATORS[node.op]).family != family:
            return invert(next(terms), inverted)
        left = rebuild(node.left, inverted, terms)
        return join(family, left, invert(rebuild(node.right, inverted != row.inverts, terms), row.inverts))

    return visit(expression)


def map_leaves(expression: Expression, function: Callable[[Number], Expression]) -> Expression:
    if isinstance(expression, Number):
        return function(expression)
    return expression.map(lambda operand: map_leaves(operand, function))
