"""Canonical form, fingerprint and order-free supervision."""

import random
from fractions import Fraction

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from modeling_mwp.algebra.canonical import equivalent, fingerprint
from modeling_mwp.algebra.expression import Number, Operation, Source, evaluate, format_expression, operations
from modeling_mwp.algebra.parsing import parse_equation
from modeling_mwp.errors import ProblemError
from modeling_mwp.solving.labelling.supervision import gold_path, next_steps

seeded = settings(derandomize=True, max_examples=60, deadline=None)
ZERO, ONE = Number(Fraction(0), Source("constant", 0)), Number(Fraction(1), Source("constant", 1))


def quantity(value):
    return Number(Fraction(value), Source("quantity", int(value)))


def with_leaves(expression, function):
    if isinstance(expression, Number):
        return function(expression)
    return Operation(expression.op, with_leaves(expression.left, function), with_leaves(expression.right, function))


def tied(text):
    """Numbers over 2 are quantities, the others constants."""
    return with_leaves(
        parse_equation(text), lambda n: quantity(n.value) if n.value > 2 else Number(n.value, Source("constant", 0))
    )


def expressions(operators="+-*/", values=(3, 5, 7, 11), leaves=6):
    return st.recursive(
        st.sampled_from(values).map(quantity),
        lambda inner: st.builds(Operation, st.sampled_from(operators), inner, inner),
        max_leaves=leaves,
    )


def value_or_none(expression):
    try:
        return evaluate(expression)
    except ProblemError:
        return None


def by_one_law(node):
    """Each expression that one law makes of this one, at its root."""
    match node:
        case Operation("+" | "*" as op, (a, b)):
            yield Operation(op, b, a)
        case Operation("-", (a, b)):
            yield Operation("+", a, Operation("-", ZERO, b))
        case Operation("/", (a, b)):
            yield Operation("*", Operation("/", ONE, b), a)
    match node:
        case Operation("+", (Operation("+" | "-" as inner, (a, b)), c)):
            yield Operation("+", a, Operation(inner, c, b))
        case Operation("*", (Operation("*" | "/" as inner, (a, b)), c)):
            yield Operation("*", a, Operation(inner, c, b))
        case Operation("*" | "/" as op, (Operation("+" | "-" as inner, (a, b)), c)):
            yield Operation(inner, Operation(op, a, c), Operation(op, b, c))
        case Operation("-", (a, Operation("-", (b, c)))):
            yield Operation("+", Operation("-", a, b), c)
        case Operation("/", (Operation("/", (a, b)), c)):
            yield Operation("/", a, Operation("*", b, c))


def rewritten(node, rng):
    if isinstance(node, Number):
        return node
    node = Operation(node.op, rewritten(node.left, rng), rewritten(node.right, rng))
    return rng.choice([node, *by_one_law(node)])


@seeded
@given(expressions([*"++--**//", "mod"]), st.integers(0, 1000))
def test_rewriting_by_the_laws_keeps_the_fingerprint(expression, seed):
    assume(value_or_none(expression) is not None)
    rng = random.Random(seed)
    other = rewritten(rewritten(expression, rng), rng)
    assert fingerprint(other) == fingerprint(expression)


@settings(derandomize=True, max_examples=10, deadline=None)
@given(st.lists(expressions(values=(3, 5), leaves=4), min_size=25, max_size=25), st.integers(0, 1000))
def test_forms_are_equal_exactly_when_values_on_random_inputs_are(many, seed):
    rng = random.Random(seed)
    inputs = {value: Number(Fraction(rng.randrange(1, 10**9), rng.randrange(1, 10**9))) for value in (3, 5)}
    defined = [one for one in many if value_or_none(one) is not None]
    pairs = {(fingerprint(one), evaluate(with_leaves(one, lambda n: inputs[n.value]))) for one in defined}
    assert len(pairs) == len({form for form, _ in pairs}) == len({value for _, value in pairs})


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("(3-4)+5", "3+(5-4)", True),
        ("(3+4)*5", "3*5+4*5", True),
        ("3/(4+5)+6/(4+5)", "(6+3)/(5+4)", True),
        ("1/(1/3+1/4)", "3*4/(3+4)", True),
        ("3+3", "2*3", True),
        ("(3+4)^5", "(4+3)^5", True),
        ("3^2", "3*3", False),  # power is opaque
        ("3+4", "12-5", False),  # equal only for these numbers
        ("3-4", "4-3", False),
        ("floordiv(9,4)", "ceildiv(9,4)", False),
    ],
)
def test_equivalence(first, second, same):
    assert equivalent(tied(first), tied(second)) == same


def test_a_product_too_large_to_expand_is_compared_all_the_same():
    sums = [f"({n}+{n + 1})" for n in range(3, 43, 2)]
    large = tied("*".join(sums))
    assert equivalent(large, tied("*".join(reversed(sums))))
    assert not equivalent(large, tied("*".join(sums).replace("+", "-", 1)))


@pytest.mark.parametrize(
    ("equation", "first_steps"),
    [
        ("3+4-5", {"3 + 4", "3 - 5", "4 - 5", "5 - 3", "5 - 4"}),
        ("9-3-4", {"9 - 3", "9 - 4", "3 + 4"}),
        ("60/3/4", {"60 / 3", "60 / 4", "3 * 4"}),
        ("3*4+5*6", {"3 * 4", "5 * 6"}),
        ("ceildiv(3+4,5)", {"3 + 4"}),
        ("3-4", {"3 - 4"}),
    ],
)
def test_every_step_towards_an_equivalent_expression_is_correct(equation, first_steps):
    assert set(map(format_expression, gold_path(tied(equation), True, True)[0])) == first_steps
    assert len(gold_path(tied(equation), False, True)[0]) == 1


@seeded
@given(expressions([*"+-*/", "mod"], leaves=7))
def test_each_correct_step_leaves_an_equivalent_expression(expression):
    assume(value_or_none(expression) is not None)
    for step, rewrite in next_steps(expression):
        if value_or_none(rewrite(step)) is not None:
            assert fingerprint(rewrite(step)) == fingerprint(expression)


@seeded
@given(expressions("+-*", leaves=7), st.integers(0, 1000))
def test_a_random_order_of_working_reaches_the_same_value(expression, seed):
    assume(operations(expression))
    assert evaluate(gold_path(expression, True, True, random.Random(seed))[-1][0]) == evaluate(expression)


def test_two_constants_are_kept_apart_where_the_laws_allow():
    assert [format_expression(step) for step, *_ in gold_path(tied("2*2*7"), False, False)] == ["2 * 7", "14 * 2"]
    with pytest.raises(ProblemError, match="two constants"):
        gold_path(tied("2*2+7"), False, False)
