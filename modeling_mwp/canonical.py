"""A canonical form under the commutative, associative and distributive laws and both inverses.

The form is a quotient of two expanded polynomials with no common factor. Quantities are its variables, other numbers
keep their values, and powers and rounded divisions are opaque: a variable named by the forms of their operands.
"""

import sympy

from .errors import ProblemError
from .expression import OPERATORS, Expression, Number
from .fingerprint import fingerprint

MAX_TERMS = 200


def _terms(expression: Expression) -> tuple[int, int]:
    """Upper bounds on the number of terms in the expanded numerator and denominator."""
    if isinstance(expression, Number):
        return 1, 1
    row = OPERATORS[expression.op]
    (a, b), (c, d) = _terms(expression.left), _terms(expression.right)
    if (largest := max(a, b, c, d)) > MAX_TERMS:
        return largest, largest
    if row.family == "sum":
        return a * d + c * b, b * d
    if row.family == "product":
        return (a * d, b * c) if row.inverts else (a * c, b * d)
    return 1, 1


def _symbolic(expression: Expression) -> sympy.Expr:
    if isinstance(expression, Number):
        if expression.source is not None and expression.source.kind == "quantity":
            return sympy.Symbol(f"q{expression.source.index}")
        return sympy.Rational(*expression.value.as_integer_ratio())
    row = OPERATORS[expression.op]
    left, right = _symbolic(expression.left), _symbolic(expression.right)
    if row.family is None:
        return sympy.Symbol(f"[({sympy.cancel(left)}) {row.symbol} ({sympy.cancel(right)})]")
    if row.family == "product" and row.inverts and sympy.cancel(right) == 0:
        raise ProblemError("the equation divides by zero")
    return row.function(left, right)


def canonical_form(expression: Expression) -> str | None:
    """The same string for all equivalent expressions; None where expansion could pass `MAX_TERMS` terms."""
    if max(_terms(expression)) > MAX_TERMS:
        return None
    return str(sympy.cancel(_symbolic(expression)))


def equivalent(first: Expression, second: Expression) -> bool:
    """Decided by canonical form, or by fingerprint where either is too large to have one."""
    if fingerprint(first) != fingerprint(second):
        return False
    forms = canonical_form(first), canonical_form(second)
    return None in forms or forms[0] == forms[1]
