"""Long sums and means that an equation spells out, restated as one step on a list."""

import re
from collections.abc import Collection

from ...algebra.chains import Term, edit_chains
from ...algebra.expression import Expression, Number, Operation, flatten, implied

SHORTEST_SUM = 4
_MEAN = re.compile(r"\b(?:average|mean)\b|平均(?!分[给成配])", re.IGNORECASE)


def _is_listed(term: Term) -> bool:
    return isinstance(term[0], Number) and term[0].source is None and not term[1]


def _sums(terms: list[Term]) -> list[Term | None]:
    listed = [term[0] for term in terms if _is_listed(term)]
    if len(listed) < SHORTEST_SUM:
        return list(terms)
    whole = iter([(Operation("sum", *listed), False)])
    return [next(whole, None) if _is_listed(term) else term for term in terms]


def _means(node: Expression) -> Expression:
    if isinstance(node, Number):
        return node
    if node.op == "/" and isinstance(node.left, Operation) and isinstance(count := node.right, Number):
        terms = [(one, False) for one in node.left.operands] if node.left.op == "sum" else flatten(node.left, "sum")
        if count.value == len(terms) > 1 and all(map(_is_listed, terms)):
            return Operation("mean", *(term for term, _ in terms))
    return node.map(_means)


def with_lists(expression: Expression, text: str, operators: Collection[str]) -> Expression:
    if "mean" in operators and _MEAN.search(text):
        expression = _means(expression)
    return edit_chains(expression, "sum", _sums, implied(0)) if "sum" in operators else expression
