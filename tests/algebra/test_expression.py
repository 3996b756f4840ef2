from fractions import Fraction

import pytest

from modeling_mwp.algebra.expression import (
    evaluate,
    flatten,
    format_exact,
    format_expression,
    format_number,
    leaves,
    operations,
)
from modeling_mwp.algebra.operators import OPERATORS, apply
from modeling_mwp.algebra.parsing import parse_equation
from modeling_mwp.errors import ProblemError


@pytest.mark.parametrize(
    ("op", "left", "right", "result"),
    [
        ("+", "0.1", "0.2", "0.3"),
        ("-", "3", "5", "-2"),
        ("*", "2/3", "9", "6"),
        ("/", "7", "2", "7/2"),
        ("^", "2", "-3", "1/8"),
        ("^", "27/8", "2/3", "9/4"),
        ("floordiv", "53", "12", "4"),
        ("floordiv", "-7", "2", "-4"),
        ("ceildiv", "53", "12", "5"),
        ("ceildiv", "48", "12", "4"),
        ("mod", "7.5", "2", "1.5"),
    ],
)
def test_arithmetic_is_exact(op, left, right, result):
    value = apply(op, Fraction(left), Fraction(right))
    assert isinstance(value, Fraction) and value == Fraction(result)


def test_only_an_irrational_result_is_a_float():
    root = apply("^", Fraction(2), Fraction(1, 2))
    assert isinstance(root, float) and root == pytest.approx(1.41421356)


def test_only_sums_products_and_equalities_commute():
    assert {symbol for symbol, row in OPERATORS.items() if row.commutative} == {"+", "*", "=", "=="}


@pytest.mark.parametrize(
    ("equation", "cause"),
    [
        ("1 / (2 - 2)", "divides by zero"),
        ("mod(1, 0)", "divides by zero"),
        ("0 ^ -1", "divides by zero"),
        ("(-8) ^ 0.5", "no real"),
        ("2 ^ 1001", "limit of 1,000"),
        ("10 ^ 101", r"limit of 1e\+100"),
        ("1.0000001 ^ 999", "limit of 10,000 bits"),
    ],
)
def test_undefined_or_huge_results_are_refused(equation, cause):
    with pytest.raises(ProblemError, match=cause):
        evaluate(parse_equation(equation))


def test_a_repeated_part_is_worked_once():
    expression = parse_equation("(2 + 3) * (2 + 3) - 4")
    assert [step.op for step in operations(expression)] == ["+", "*", "-"]
    assert [leaf.value for leaf in leaves(expression)] == [2, 3, 2, 3, 4]


def test_flatten_carries_signs_through_brackets():
    terms = flatten(parse_equation("9 - (4 - 2 * 3)"), "sum")
    assert [(evaluate(term), inverted) for term, inverted in terms] == [(9, False), (4, True), (6, False)]


@pytest.mark.parametrize(("value", "text"), [("100", "100"), ("7/2", "3.5"), ("-1/8", "-0.125"), ("1/3", "1/3")])
def test_numbers_are_printed_without_rounding(value, text):
    assert format_number(Fraction(value)) == text
    assert format_exact(Fraction(value)) == value


@pytest.mark.parametrize(
    "text", ["1 + 2 * 3", "(1 + 2) * 3", "1 - (2 - 3)", "(2 ^ 3) ^ 2", "4 * (-2)", "ceildiv(7 + 1, 3) * 2"]
)
def test_printing_keeps_only_the_brackets_that_matter(text):
    assert format_expression(parse_equation(text)) == text
