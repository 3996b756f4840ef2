"""The steps as a tree, with the operands on top and the answer at the foot. style.css draws the lines."""

from ...algebra.expression import IMPLIED, Source, format_number
from ...algebra.operators import OPERATORS
from ...data.markup import Html, tag
from ...solving.solution import Solution, read_value
from .highlighting import hue

ROOMY_STEPS = 3  # a larger tree gets narrower boxes
MOST_STEPS = 6


def fits_a_tree(solution: Solution) -> bool:
    """Whether it is arithmetic on pairs of numbers. Lists, equations, times and comparisons read better as lines."""
    rows = [OPERATORS[step.op] for step in solution.steps]
    return solution.kind == "number" and len(rows) <= MOST_STEPS and all(row.arity == 2 and row.chosen for row in rows)


def draw_tree(solution: Solution) -> Html:
    drawn: set[int] = set()  # a result that is used again is named, since drawing it again could double the tree

    def operand(value: str, source: Source) -> Html:
        if source.kind == "quantity":
            return _box(f"leaf.{hue(solution, source.index)}", value, solution.quantities[source.index].phrase)
        if source.kind == "constant":
            return _box("leaf.constant", value, "as written" if source == IMPLIED else "")
        if source.kind == "fact":
            return _box("leaf.constant", value, source.text or "")
        if source.index in drawn:
            return _box("leaf.reused", value, f"from step {source.index + 1}")
        return subtree(source.index)

    def subtree(index: int) -> Html:
        drawn.add(index)
        step = solution.steps[index]
        branches = [tag("div.branch", operand(*one)) for one in step.inputs]
        is_last = index == len(solution.steps) - 1
        result = _box(
            "result.final" if is_last else "result", step.result, "answer" if is_last else f"step {index + 1}"
        )
        return tag("div.step", tag("div.operands", *branches), _operator(step.op), result)

    spoken = "; ".join(map(str, solution.steps))
    selector = "div.tree" if len(solution.steps) <= ROOMY_STEPS else "div.tree.crowded"
    return tag(selector, subtree(len(solution.steps) - 1), role="img", tabindex="0", **{"aria-label": spoken})


def _operator(op: str) -> Html:
    label = OPERATORS[op].form.replace(" {}", "").replace("{}", "").replace("-", "−").strip(" ,")
    return tag("div.operator" if OPERATORS[op].precedence else "div.operator.worded", label)


def _box(selector: str, value: str, caption: str) -> Html:
    return tag(f"div.box.{selector}", tag("b", format_number(read_value(value))), tag("small", caption))
