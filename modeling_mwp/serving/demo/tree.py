"""The steps as a tree, with the operands on top and the answer at the foot. style.css draws the lines."""

from ...algebra.expression import IMPLIED, Source, format_number
from ...algebra.operators import OPERATORS
from ...solving.solution import Solution, read_value
from .highlighting import hue
from .markup import Html, tag

ROOMY_STEPS = 3  # a larger tree gets narrower boxes


def draw_tree(solution: Solution) -> Html:
    drawn: set[int] = set()  # a result that is used again is named, since drawing it again could double the tree

    def operand(value: str, source: Source) -> Html:
        if source.kind == "quantity":
            return _box(f"leaf.{hue(solution, source.index)}", value, solution.quantities[source.index].phrase)
        if source.kind == "constant":
            return _box("leaf.constant", value, "as written" if source == IMPLIED else "constant")
        if source.index in drawn:
            return _box("leaf.reused", value, f"from step {source.index + 1}")
        return subtree(source.index)

    def subtree(index: int) -> Html:
        drawn.add(index)
        step = solution.steps[index]
        left, right = operand(step.left, step.left_source), operand(step.right, step.right_source)
        is_last = index == len(solution.steps) - 1
        return tag(
            "div.step",
            tag("div.operands", tag("div.branch", left), tag("div.branch", right)),
            _operator(step.op),
            _box("result.final" if is_last else "result", step.result, "answer" if is_last else f"step {index + 1}"),
        )

    spoken = "; ".join(map(str, solution.steps))
    selector = "div.tree" if len(solution.steps) <= ROOMY_STEPS else "div.tree.crowded"
    return tag(selector, subtree(len(solution.steps) - 1), role="img", tabindex="0", **{"aria-label": spoken})


def _operator(op: str) -> Html:
    label = OPERATORS[op].form.replace(" {}", "").replace("{}", "").replace("-", "−").strip(" ,")
    return tag("div.operator" if OPERATORS[op].precedence else "div.operator.worded", label)


def _box(selector: str, value: str, caption: str) -> Html:
    return tag(f"div.box.{selector}", tag("b", format_number(read_value(value))), tag("small", caption))
