from fractions import Fraction

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from modeling_mwp.algebra.expression import evaluate
from modeling_mwp.algebra.parsing import parse_equation
from modeling_mwp.algebra.systems import without_unknowns
from modeling_mwp.errors import ProblemError
from modeling_mwp.solving.labelling.working import parse_working

SMALL = st.integers(-9, 9)


def value(working):
    return evaluate(without_unknowns(parse_working(working, [])[0]))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(SMALL, SMALL, SMALL, SMALL, SMALL, SMALL)
def test_two_linear_equations_give_their_one_solution(a, b, c, d, x, y):
    assume(a * d != b * c)
    system = f"({a})*x+({b})*y={a * x + b * y}; ({c})*x+({d})*y={c * x + d * y}"
    assert (value(f"{system}; x"), value(f"{system}; y")) == (x, y)


@pytest.mark.parametrize(
    ("working", "answer"),
    [
        ("4*x+10=2*(x+10); 4*x", 20),
        ("x*(x+3)=40; x", 5),
        ("x+y=13; x*y=36; x", 9),
        ("1/x+1/6=1/4; x", 12),
        ("x/y=2/3; x+y=50; y", 30),
        ("mean(70,80,x)=81; x", 93),
    ],
)
def test_a_story_s_equations_are_solved_exactly(working, answer):
    assert value(working) == answer


@pytest.mark.parametrize("working", ["x+1=x+2; x", "x+y=4; 2*x+2*y=8; x", "x+y=4; x+y=5; x", "x+1=3; y", "x*x+1=0; x"])
def test_equations_without_one_solution_are_an_error(working):
    with pytest.raises(ProblemError):
        value(working)


@pytest.mark.parametrize(
    ("call", "answer"),
    [
        ("median(4, 1, 9, 6)", 5),
        ("mode(3, 5, 3)", 3),
        ("range(4, 15, 6)", 11),
        ("gcd(18, 24, 30)", 6),
        ("lcm(1.5, 2)", 6),
        ("digit(905.17, 0.01)", 7),
        ("place(3.85, 8)", Fraction(4, 5)),
        ("cbrt(27)", 3),
        ("next(35, 40, 45)", 50),
        ("next(800, 400, 200)", 100),
        ("next(1, 4, 9, 16)", 25),
        ("next(1, 1, 2, 3, 5)", 8),
        ("next(1, 6, 4, 9, 7)", 12),
        ("next(1, 3, 7, 15)", 31),
    ],
)
def test_a_call_has_its_exact_value(call, answer):
    assert evaluate(parse_equation(call)) == answer


@pytest.mark.parametrize("call", ["mode(1, 2, 3)", "place(707, 7)", "place(12, 5)", "next(3, 8, 4)", "next(3)"])
def test_a_call_with_no_single_value_is_an_error(call):
    with pytest.raises(ProblemError):
        evaluate(parse_equation(call))
