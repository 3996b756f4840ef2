"""A solution's steps as one expression again, each number with its source."""

from fractions import Fraction

from ..algebra.chains import map_leaves
from ..algebra.expression import Expression, Number, Operation, Source, evaluate
from ..algebra.systems import solved, unknowns
from ..solving.labelling.working import parse_working
from ..solving.solution import Alternative, Solution, Step, read_value


def _leaf(text: str, source: Source) -> Number:
    value = read_value(text)
    return Number(Fraction(value), source, isinstance(value, float))


def _solving(step: Step, expression: str) -> Operation:
    """A step holds its equations' numbers, and the solution's expression the equations."""
    sources = {_leaf(*one).value: _leaf(*one) for one in sorted(step.inputs, key=lambda one: one[1].kind == "quantity")}
    stated = parse_working(expression.rpartition(";")[0] + "; x", ())[0]
    assert isinstance(stated, Operation)
    tied = (
        map_leaves(one, lambda leaf: leaf if leaf.source else sources.get(leaf.value, leaf))
        for one in stated.operands[:-1]
    )
    equations = [one for one in tied if isinstance(one, Operation)]
    found = [solved(unknown, equations) for unknown in unknowns(*equations)]
    return next(one for one in found if evaluate(one) == read_value(step.result))


def step_trees(solution: Solution | Alternative) -> list[Expression]:
    """One for each step, in order."""
    trees: list[Expression] = []
    for step in solution.steps:
        if step.op == "solve":
            trees.append(_solving(step, solution.expression or ""))
        else:
            operands = (
                trees[source.index] if source.kind == "step" else _leaf(text, source) for text, source in step.inputs
            )
            trees.append(Operation(step.op, *operands))
    return trees
