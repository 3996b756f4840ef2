"""A canonical form: a fingerprint that is equal for expressions that the laws of arithmetic make equal.

It is the value at a seeded random point, modulo a 127-bit prime. Quantities are the variables, constants keep their
values, and an operator outside sums and products is opaque: a random function of its operands.
"""

import hashlib
from fractions import Fraction

from .expression import Expression, Number
from .operators import OPERATORS

PRIME = 2**127 - 1


def _random(*key: object) -> int:
    return int.from_bytes(hashlib.blake2b(repr(key).encode(), digest_size=20, key=b"mwp").digest()) % PRIME


def of_quantity(index: int) -> int:
    return _random("quantity", index)


def of_constant(value: Fraction) -> int:
    return of_step("/", value.numerator % PRIME, value.denominator % PRIME)


def of_step(op: str, *operands: int) -> int:
    row, left, right = OPERATORS[op], operands[0], operands[-1]
    if row.family == "sum":
        return (left - right if row.inverts else left + right) % PRIME
    if row.family == "product" and (right or not row.inverts):
        return left * (pow(right, -1, PRIME) if row.inverts else right) % PRIME
    return _random(op, *(sorted(operands) if row.symmetric else operands))


def fingerprint(expression: Expression) -> int:
    if not isinstance(expression, Number):
        return of_step(expression.op, *map(fingerprint, expression.operands))
    if expression.source is not None and expression.source.kind == "quantity":
        return of_quantity(expression.source.index)
    return of_constant(expression.value)


def equivalent(first: Expression, second: Expression) -> bool:
    return fingerprint(first) == fingerprint(second)
