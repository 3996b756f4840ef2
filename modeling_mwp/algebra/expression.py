"""Exact expressions, their order of working and how they are printed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal

from .numbers import Value
from .operators import OPERATORS, apply


@dataclass(frozen=True)
class Source:
    """Where an operand comes from: the problem's quantities, a known fact, the model's constants or an earlier step."""

    kind: Literal["quantity", "fact", "constant", "step", "unknown"]
    index: int
    text: str | None = field(default=None, compare=False)  # a fact's: "12 inches in a foot"


IMPLIED = Source("constant", -1)  # a number that the notation or an instruction implies, as "nearest ten" does 10


@dataclass(frozen=True)
class Number:
    """A leaf. It has a source once the expression is tied to a problem."""

    value: Fraction
    source: Source | None = None
    irrational: bool = False  # so that `value` is only the nearest float


@dataclass(frozen=True, init=False)
class Operation:
    op: str
    operands: tuple["Expression", ...]

    def __init__(self, op: str, *operands: "Expression") -> None:
        vars(self).update(op=op, operands=operands)

    @property
    def left(self) -> "Expression":
        return self.operands[0]

    @property
    def right(self) -> "Expression":
        return self.operands[-1]

    def map(self, function: Callable[["Expression"], "Expression"]) -> "Operation":
        return Operation(self.op, *map(function, self.operands))


Expression = Number | Operation
UNKNOWN = Number(Fraction(0), Source("unknown", 0))  # the leaf that an equation is solved for
# A story's unknowns. Until they are solved they stand at values that no text has, so that any step on them has a value.
UNKNOWNS = {
    "x": Number(Fraction(7919, 1009), Source("unknown", 0)),
    "y": Number(Fraction(3571, 1013), Source("unknown", 1)),
}


def constant_value(name: str) -> Fraction:
    """The value of one of a model's constants, among which are its unknowns."""
    return UNKNOWNS[name].value if name in UNKNOWNS else Fraction(name)


def implied(value: int | Value) -> Number:
    return Number(Fraction(value), IMPLIED, irrational=isinstance(value, float))


def evaluate(expression: Expression) -> Value:
    if isinstance(expression, Number):
        return float(expression.value) if expression.irrational else expression.value
    return apply(expression.op, *map(evaluate, expression.operands))


def leaves(expression: Expression) -> Iterator[Number]:
    if isinstance(expression, Number):
        yield expression
    else:
        for operand in expression.operands:
            yield from leaves(operand)


def operations(expression: Expression) -> list[Operation]:
    """The distinct operations in the order they are worked; a repeated part is worked once."""
    found: dict[Operation, None] = {}

    def visit(node: Expression) -> None:
        if isinstance(node, Operation) and node not in found:
            for operand in node.operands:
                visit(operand)
            found[node] = None

    visit(expression)
    return list(found)


def school_order(expression: Expression) -> list[Operation]:
    """The operations as a pupil takes them: brackets first, then powers, products and sums, each from the left."""
    ranked: list[tuple[tuple[int, int], Operation]] = []

    def visit(node: Expression, depth: int) -> None:
        if isinstance(node, Operation):
            for place, operand in enumerate(node.operands):
                visit(operand, depth + _is_bracketed(node, operand, on_right=place > 0))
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


def as_operand(number: str) -> str:
    """In brackets where a sign or a slash could be taken for an operator: 6 / (1/2), (-2) ^ 2."""
    return f"({number})" if number.startswith("-") or "/" in number else number


def format_operand(value: Value) -> str:
    return as_operand(format_number(value))


def format_expression(expression: Expression, number: Callable[[Value], str] = format_operand) -> str:
    """Infix text with the brackets that keep its order of working. An unknown is its letter, even once solved."""
    if isinstance(expression, Number):
        source = expression.source
        return list(UNKNOWNS)[source.index] if source and source.kind == "unknown" else number(evaluate(expression))
    if expression.op == "solve":
        return format_expression(expression.right)
    if OPERATORS[expression.op].precedence is None:
        listed = ("; " if expression.op == "where" else ", ").join(
            format_expression(operand, number) for operand in expression.operands
        )
        return listed if expression.op in ("where", "and") else f"{expression.op}({listed})"

    def side(node: Expression, on_right: bool) -> str:
        is_call = isinstance(node, Operation) and OPERATORS[node.op].precedence is None
        text = format_expression(node, number)
        return f"({text})" if _is_bracketed(expression, node, on_right) and not is_call else text

    return f"{side(expression.left, False)} {expression.op} {side(expression.right, True)}"
