"""The exact arithmetic behind the operators that are more than one line of Python."""

import math
from collections import Counter
from fractions import Fraction
from itertools import pairwise

from ..errors import ProblemError
from ..limits import MAX_DIGITS, MAX_EXACT_BITS, MAX_EXPONENT

Value = Fraction | float  # a float only where a power made the value irrational


def _exact_root(number: int, degree: int) -> int | None:
    if number < 2:
        return number
    if degree > number.bit_length():
        return None
    root = 1 << -(-number.bit_length() // degree)
    while (lower := ((degree - 1) * root + number // root ** (degree - 1)) // degree) < root:
        root = lower
    return root if root**degree == number else None


def bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def power(base: Value, exponent: Value) -> Value:
    if not -MAX_EXPONENT <= exponent <= MAX_EXPONENT and base not in (-1, 1):
        raise ProblemError(f"an exponent is over the limit of {MAX_EXPONENT:,}")
    if base < 0 and exponent != int(exponent):
        if isinstance(exponent, float) or exponent.denominator % 2 == 0:
            raise ProblemError("a negative number has no real square root, nor any other even root")
        return power(-base, exponent) * (-1 if exponent.numerator % 2 else 1)
    if isinstance(base, Fraction) and isinstance(exponent, Fraction):
        if (bits(base) - 1) * abs(exponent) > MAX_EXACT_BITS:
            raise ProblemError(f"a power is over the limit of {MAX_EXACT_BITS:,} bits")
        if exponent.denominator == 1:
            return base**exponent.numerator
        top, bottom = (_exact_root(part, exponent.denominator) for part in base.as_integer_ratio())
        if top is not None and bottom is not None:
            return Fraction(top, bottom) ** exponent.numerator
    return float(float(base) ** float(exponent))


def nearest(value: Value, place: Value) -> Value:
    """To the nearest multiple of `place`. Halves go away from zero, as at school."""
    multiples = math.floor(abs(Fraction(value) / Fraction(place)) + Fraction(1, 2))
    return (multiples if value >= 0 else -multiples) * abs(Fraction(place))


def digit(value: Value, place: Value) -> Value:
    return Fraction(abs(Fraction(value)) // Fraction(place) % 10)


def place_value(value: Value, wanted: Value) -> Value:
    """What the digit `wanted` is worth in `value`."""
    places = (Fraction(10) ** exponent for exponent in range(-MAX_DIGITS, MAX_DIGITS))
    worths = {Fraction(wanted) * place for place in places if digit(value, place) == wanted}
    if len(worths) != 1:
        raise ProblemError(f"the digit {wanted} stands {'more than once' if worths else 'nowhere'} in the number")
    return worths.pop()


def total(*values: Value) -> Value:
    return sum(values, Fraction(0))


def median(*values: Value) -> Value:
    ordered = sorted(values)
    return (ordered[len(values) // 2] + ordered[(len(values) - 1) // 2]) / 2


def mode(*values: Value) -> Value:
    (value, count), *others = Counter(values).most_common(2)
    if others and others[0][1] == count:
        raise ProblemError("the list has no single most frequent number")
    return value


def gcd(*values: Value) -> Value:
    tops, bottoms = zip(*(value.as_integer_ratio() for value in values), strict=True)
    return Fraction(math.gcd(*tops), math.lcm(*bottoms))


def lcm(*values: Value) -> Value:
    return 1 / gcd(*(1 / value for value in values))


def next_term(*terms: Value) -> Value:
    """By the simplest rule that all the terms follow, and that they show at least twice, unless there are only two."""
    gaps = [after - before for before, after in pairwise(terms)]
    if len(set(gaps)) == 1:
        return terms[-1] + gaps[-1]
    if gaps and all(terms) and len({after / before for before, after in pairwise(terms)}) == 1:
        return terms[-1] * terms[-1] / terms[-2]
    if len(gaps) > 2:
        if all(a + b == c for a, b, c in zip(terms, terms[1:], terms[2:], strict=False)):
            return terms[-1] + terms[-2]
        if gaps[2:] == gaps[:-2]:
            return terms[-1] + gaps[-2]
        return terms[-1] + next_term(*gaps)
    raise ProblemError("the terms follow no rule of differences or ratios")
