"""Exact expressions, their order of working and how they are printed."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from .operators import OPERATORS, Value, apply


@dataclass(frozen=True)
class Source:
    """Where an operand comes from: the problem's quantities, the model's constants or an earlier step."""

    kind: Literal["quantity", "constant", "step", "unknown"]
    index: int


IMPLIED = Source("constant", -1)  # a number that the notation or an instruction implies, as "nearest ten" does 10


@dataclass(frozen=True)
class Number:
    """A leaf. It has a source once the expression is tied to a problem."""

    value: Fraction
    source: Source | None = None
    irrational: bool = False  # so that `value` is only the nearest float


@dataclass(frozen=True)
class Operation:
    op: str
    left: "Expression"
    right: "Expression"


Expression = Number | Operation
UNKNOWN = Number(Fraction(0), Source("unknown", 0))  # the leaf that an equation is solved for


def implied(value: int | Value) -> Number:
    return Number(Fraction(value), IMPLIED, irrational=isinstance(value, float))


def evaluate(expression: Expression) -> Value:
    if isinstance(expression, Number):
        return float(expression.value) if expression.irrational else expression.value
    return apply(expression.op, evaluate(expression.left), evaluate(expression.right))


def leaves(expression: Expression) -> Iterator[Number]:
    if isinstance(expression, Number):
        yield expression
    else:
        yield from leaves(expression.left)
        yield from leaves(expression.right)


def operations(expression: Expression) -> list[Operation]:
    """The distinct operations in the order they are worked; a repeated part is worked once."""
    found: dict[Operation, None] = {}

    def visit(node: Expression) -> None:
        if isinstance(node, Operation) and node not in found:
            visit(node.left)
            visit(node.right)
            found[node] = None

    visit(expression)
    return list(found)


def school_order(expression: Expression) -> list[Operation]:
    """The operations as a pupil takes them: brackets first, then powers, products and sums, each from the left."""
    ranked: list[tuple[tuple[int, int], Operation]] = []

    def visit(node: Expression, depth: int) -> None:
        if isinstance(node, Operation):
            visit(node.left, depth + _is_bracketed(node, node.left, on_right=False))
            visit(node.right, depth + _is_bracketed(node, node.right, on_right=True))
            ranked.append(((-depth, -(OPERATORS[node.op].precedence or 0)), node))

    visit(expression, 0)
    return list({id(node): node for _, node in sorted(ranked, key=lambda pair: pair[0])}.values())


def _is_bracketed(parent: Operation, child: Expression, on_right: bool) -> bool:
    """Whether brackets, the child's own or a call's, keep the two in their order of working."""
    outer = OPERATORS[parent.op].precedence
    if not isinstance(child, Operation):
        return False
    inner = OPERATORS[child.op].precedence
    return outer is None or inner is None or inner < outer + (on_right or parent.op == "^")


def flatten(expression: Expression, family: str, inverted: bool = False) -> list[tuple[Expression, bool]]:
    """The terms of a whole sum or the factors of a whole product, each with whether it is inverted."""
    if isinstance(expression, Operation) and (row := OPERATORS[expression.op]).family == family:
        return flatten(expression.left, family, inverted) + flatten(expression.right, family, inverted != row.inverts)
    return [(expression, inverted)]


def format_exact(value: Value) -> str:
    """A string that `Fraction` reads: `7/2`, or a decimal for an irrational value."""
    return str(value) if isinstance(value, Fraction) else repr(value)


def format_number(value: Value) -> str:
    """The value for a person, with nothing rounded: a decimal where a short one is exact, else a fraction."""
    if isinstance(value, float) or value.denominator == 1 or 10**8 % value.denominator:
        return format_exact(value)
    whole, rest = divmod(int(abs(value) * 10**8), 10**8)
    return f"{'-' if value < 0 else ''}{whole}.{rest:08d}".rstrip("0")


def format_operand(value: Value) -> str:
    """`format_number`, in brackets where a sign or a slash could be taken for an operator."""
    text = format_number(value)
    return f"({text})" if value < 0 or "/" in text else text


def format_expression(expression: Expression) -> str:
    """Infix text with the brackets that keep its order of working."""
    if isinstance(expression, Number):
        return format_operand(evaluate(expression))
    if OPERATORS[expression.op].precedence is None:
        return f"{expression.op}({format_expression(expression.left)}, {format_expression(expression.right)})"

    def side(node: Expression, on_right: bool) -> str:
        is_call = isinstance(node, Operation) and OPERATORS[node.op].precedence is None
        text = format_expression(node)
        return f"({text})" if _is_bracketed(expression, node, on_right) and not is_call else text

    return f"{side(expression.left, False)} {expression.op} {side(expression.right, True)}"
