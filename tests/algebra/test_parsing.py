import contextlib
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modeling_mwp.algebra.expression import Number, Operation, evaluate, format_expression
from modeling_mwp.algebra.operators import OPERATORS
from modeling_mwp.algebra.parsing import parse_equation, parse_number
from modeling_mwp.errors import ProblemError

quick = settings(derandomize=True, max_examples=150, deadline=None, database=None)
ON_TWO_NUMBERS = [row.symbol for row in OPERATORS.values() if row.chosen and row.arity != 1 and row.gives == "number"]
expressions = st.recursive(
    st.builds(Number, st.fractions(-2000, 2000, max_denominator=12)),
    lambda parts: st.builds(Operation, st.sampled_from(ON_TWO_NUMBERS), parts, parts),
    max_leaves=8,
)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("18 + 7 - 4", 21),
        ("x=18+7-4", 21),
        ("18+7-4=X", 21),
        ("18+7-4 = 21", 21),
        ("21 = 18+7-4", 21),
        ("total = 18+7-4 = ?", 21),
        ("18+7-4 =", 21),
        ("2 + 3 * 4", 14),
        ("24 / 4 / 2", 3),
        ("2 ^ 3 ^ 2", 512),
        ("2 ** 3 * 2", 16),
        ("5² − 1", 24),
        ("6 × 4 ÷ 3", 8),
        ("6 x 4", 24),
        ("[2 + 3] * {1 + 1}", 10),
        ("ｘ＝（１２＋８）＊５０％", 10),
        ("200 * 15%", 30),
        ("(10 + 5)% * 200", 30),
        ("$1,250.50 + .5", 1251),
        ("-2 ^ 2", -4),
        ("(-2) ^ 2", 4),
        ("2 ^ -1 * 4", 2),
        ("3 - -2", 5),
        ("-(1 + 2) * 2", -6),
        ("1(1/2) * 4", 6),
        ("1((1)/(2)) * 4", 6),
        ("1 1/2 * 4", 6),
        ("2½ + ½", 3),
        ("1.5e3 + 1", 1501),
        ("floordiv(53, 12) + ceildiv(53,12) + MOD(53,12)", 14),
    ],
)
def test_written_forms(text, value):
    assert evaluate(parse_equation(text)) == value


@pytest.mark.parametrize(
    ("text", "value"),
    [("mod(1,200)", 1), ("mod(1,200, 7)", 3), ("mod((1,200),7)", 3), ("mod(7, 1,200)", 7), ("mod(9,4) + 1,000", 1001)],
)
def test_a_comma_in_a_call_separates_arguments(text, value):
    assert evaluate(parse_equation(text)) == value


def test_a_sign_or_a_percent_sign_belongs_to_its_number():
    assert parse_equation("(-6) * 15%") == Operation("*", Number(Fraction(-6)), Number(Fraction(3, 20)))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("x =", "empty"),
        ("1 +", "ends where a number"),
        ("(1 + 2", r"ends where an operator or '\)'"),
        ("(1 + 2]", r"has '\]'"),
        ("1 2", "where an operator"),
        ("6 / 2(1 + 2)", "where an operator"),
        ("1,20 + 1", "where an operator"),
        ("7 % 2", "where an operator"),
        ("y + 3 = 7", "the name 'y'"),
        ("log(4)", "the name 'log'"),
        ("mod(1)", "','"),
        ("1" * 2001, "limit of 2,000"),
        ("1" * 31, "limit of 30 digits"),
        ("1e999999999", "limit of 30 digits"),
        ("(" * 51 + "1" + ")" * 51, "limit of 50"),
        ("+".join("1" * 102), "limit of 100"),
        ("^".join("1" * 900), "limit of 100"),
    ],
    ids=lambda value: value[:20],
)
def test_a_refusal_names_its_cause(text, cause):
    with pytest.raises(ProblemError, match=cause):
        parse_equation(text)


def test_equations_at_the_limits_are_read():
    assert evaluate(parse_equation("(" * 50 + "+".join("1" * 101) + ")" * 50)) == 101


@pytest.mark.parametrize(
    ("value", "number"),
    [
        (10, "10"),
        (0.1, "1/10"),
        ("10.00", "10"),
        ("20/2", "10"),
        (" 1,000 ", "1000"),
        ("-3/4", "-3/4"),
        ("12.5%", "1/8"),
        ("((3)/(8))", "3/8"),
        ("-2((1)/(4))", "-9/4"),
        ("1e-05", "1/100000"),
    ],
)
def test_published_answers(value, number):
    assert parse_number(value) == Fraction(number)


@pytest.mark.parametrize("value", [None, True, "", "ten", "nan", float("nan"), float("inf"), "1/0", "3+4", [1]])
def test_what_is_not_a_number(value):
    assert parse_number(value) is None


@quick
@given(expressions)
def test_printed_expressions_read_back(expression):
    try:
        value = evaluate(expression)
    except ProblemError:
        return
    assert evaluate(parse_equation(format_expression(expression))) == value


@quick
@given(st.text("0123456789+-*/^()[]%,.= xemod½²", max_size=20) | st.text(max_size=10))
def test_any_text_is_read_or_refused(text):
    with contextlib.suppress(ProblemError):
        evaluate(parse_equation(text))
    parse_number(text)
