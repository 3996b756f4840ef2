"""From a gold expression to the steps that training follows, and the other steps that are just as right.

Under the commutative and associative laws any two ready terms of a sum, or factors of a product, may be joined next.
"""

import random
from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations

from ...algebra.expression import Expression, Number, Operation, Source, evaluate, flatten, operations
from ...algebra.operators import JOINS, OPERATORS
from ...errors import ProblemError

Rewrite = Callable[[Number], Expression]  # what remains to be done, given the step's result
Path = list[list[Operation]]  # for each step the correct choices, of which the first is the one taken


def _join(terms: list[tuple[Expression, bool]], family: str) -> Expression:
    (whole, _), *rest = sorted(terms, key=lambda term: term[1])
    for term, inverted in rest:
        whole = Operation(JOINS[family, inverted], whole, term)  # type: ignore[index]
    return whole


def _rewritten(node: Operation, place: int, rewrite: Rewrite, result: Number) -> Operation:
    return Operation(node.op, *node.operands[:place], rewrite(result), *node.operands[place + 1 :])


def next_steps(expression: Expression) -> Iterator[tuple[Operation, Rewrite]]:
    """Every step on two known numbers that leads to an expression equivalent to this one."""
    if isinstance(expression, Number):
        return
    op, operands = expression.op, expression.operands
    if (family := OPERATORS[op].family) is None:
        if OPERATORS[op].arity and all(isinstance(operand, Number) for operand in operands):
            yield expression, lambda result: result
        for place, operand in enumerate(operands):
            for step, rewrite in next_steps(operand):
                yield step, partial(_rewritten, expression, place, rewrite)
        return

    terms = flatten(expression, family)

    def replacing(places: tuple[int, ...], inverted: bool, inner: Rewrite = lambda result: result) -> Rewrite:
        rest = [term for place, term in enumerate(terms) if place not in places]
        return lambda result: _join([(inner(result), inverted), *rest], family)

    ready = [place for place, (term, _) in enumerate(terms) if isinstance(term, Number)]
    upright = sum(not inverted for _, inverted in terms)
    for places in combinations(ready, 2):
        (first, first_inverted), (second, second_inverted) = sorted((terms[i] for i in places), key=lambda t: t[1])
        if first_inverted == second_inverted:
            yield Operation(JOINS[family, False], first, second), replacing(places, first_inverted)
        else:
            yield Operation(JOINS[family, True], first, second), replacing(places, False)
            if upright > 1:  # x + a - b is also x - (b - a)
                yield Operation(JOINS[family, True], second, first), replacing(places, True)
    for place, (term, inverted) in enumerate(terms):
        for step, rewrite in next_steps(term):
            yield step, replacing((place,), inverted, rewrite)


def _substitute(expression: Expression, step: Operation, result: Number) -> Expression:
    if expression == step:
        return result
    if isinstance(expression, Number):
        return expression
    return expression.map(lambda operand: _substitute(operand, step, result))


def _possible(step: Operation, constant_pairs: bool) -> bool:
    sources = [side.source for side in step.operands if isinstance(side, Number) and side.source]
    on_constants = len(sources) > 1 and all(source.kind == "constant" for source in sources)
    if len(sources) < len(step.operands) or (on_constants and not constant_pairs):
        return False
    try:
        evaluate(step)
    except ProblemError:
        return False
    return True


def _with_copies(expression: Expression, is_whole: bool = False) -> Expression:
    """With a `value` step wherever a number has to be taken afresh: as the answer, or to have its place in a list.

    The network's lists are sets, in the order of its operands.
    """
    if isinstance(expression, Number):
        return Operation("value", expression) if is_whole else expression
    if expression.op == "where" and all(isinstance(equation, Number) for equation in expression.operands[:-1]):
        return _with_copies(expression.right, is_whole=True)
    sources = [operand.source for operand in expression.operands if isinstance(operand, Number) and operand.source]
    if OPERATORS[expression.op].arity is None and len(sources) == len(expression.operands):
        places = [(("constant", "unknown", "quantity", "step").index(one.kind), one.index) for one in sources]
        for index, place in enumerate(places[1:], 1):
            if place in places[:index] or (expression.op in ("and", "next") and place < places[index - 1]):
                return _rewritten(expression, index, partial(Operation, "value"), expression.operands[index])  # type: ignore[arg-type]
    return expression.map(_with_copies)


def gold_path(expression: Expression, order_free: bool, constant_pairs: bool, rng: random.Random | None = None) -> Path:
    """The steps in their written order as far as the model allows, or with `rng` in a random correct order."""
    path: Path = []
    while isinstance(expression := _with_copies(expression, is_whole=not path), Operation):
        step = next((step for step in operations(expression) if _possible(step, constant_pairs)), None)
        options: dict[Operation, Rewrite] = {}
        if order_free or step is None:
            options = {step: rewrite for step, rewrite in next_steps(expression) if _possible(step, constant_pairs)}
        rewrite = None
        if options and (step is None or rng is not None):
            natural = [option for option in options if evaluate(option) >= 0] or list(options)
            step = rng.choice(natural) if rng else natural[0]
            rewrite = options[step]
        if step is None:
            raise ProblemError("the equation needs a step on two constants, which this model rules out")
        result = Number(evaluate(step), Source("step", len(path)))  # type: ignore[arg-type]
        expression = _substitute(rewrite(result) if rewrite else expression, step, result)
        path.append([step, *(option for option in options if order_free and option != step)])
    return path
