from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modeling_mwp.algebra.expression import Number, Operation, Source, evaluate, leaves
from modeling_mwp.algebra.parsing import parse_equation, parse_number
from modeling_mwp.errors import ProblemError
from modeling_mwp.reading.problem import Quantity
from modeling_mwp.solving.labelling.alignment import align

WORDS = {
    "one": ("1", "number"),
    "9 dozen": ("108", "number"),
    "7 million": ("7e6", "number"),
    "9 million": ("9e6", "number"),
    "half": ("1/2", "fraction"),
    "three dozen": ("36", "number"),
    "八折": ("0.8", "percent"),
}
CONSTANTS = "1 2 3 4 5 10 12 60 100"


def quantity(text):
    value, kind = WORDS.get(text) or (text, "percent" if "%" in text else "fraction" if "/" in text else "number")
    return Quantity(text, parse_number(value), 0, len(text), kind)


def aligned(equation, texts, constants=CONSTANTS):
    """The result with each quantity shown as `a`, `b`, ... and each constant as its value."""
    quantities = [quantity(text) for text in texts.split(", ") if text]
    values = [Fraction(text) for text in constants.split()]

    def show(node):
        if isinstance(node, Operation):
            return f"({show(node.left)} {node.op} {show(node.right)})"
        if node.source.kind == "constant":
            assert values[node.source.index] == node.value
            return constants.split()[node.source.index]
        assert quantities[node.source.index].value == node.value
        return "abcdefgh"[node.source.index]

    return show(align(parse_equation(equation), quantities, values))[1:-1]


@pytest.mark.parametrize(
    ("equation", "texts", "expected"),
    [
        ("18 + 7 - 4", "18, 4, 7", "(a + c) - b"),
        ("9 * 60", "9", "a * 60"),
        ("9 * 60", "9, 60", "a * b"),
        ("7 + 7 + 9", "7, 9, 7", "(a + c) + b"),
        ("7 + (7 + 9)", "7, 9", "a + (a + b)"),
        ("7 * 9 + 7 * 9", "7, 9, 7, 9", "(a * b) + (c * d)"),
        ("7 * 9 + 7 * 9", "7, 9, 7", "(a * b) + (a * b)"),
        ("1 * (1 - 20%)", "1, 20%", "a * (1 - b)"),
        ("70 * (1 - 20%)", "one, 70, 20%", "b * (1 - c)"),
        ("7", "7", "a * 1"),
        ("(3/4)", "3/4", "a * 1"),
    ],
)
def test_quantities_come_before_constants_and_are_taken_in_turn(equation, texts, expected):
    assert aligned(equation, texts) == expected


@pytest.mark.parametrize(
    ("equation", "texts", "expected"),
    [
        ("24 * (3/4)", "24, 3/4", "a * b"),
        ("24 * 2 / 3", "24, 2/3", "a * b"),
        ("24 / 3 * 2", "24, 2/3", "a * b"),
        ("2 * 24 / 3", "24, 2/3", "b * a"),
        ("24 * 3 / 2", "24, 2/3", "a / b"),
        ("24 * 6 / 8", "24, 6/8", "a * b"),
        ("24 * (2 + 1 / 2)", "24, 2 1/2", "a * b"),
        ("24 * (5/2)", "24, 2 1/2", "a * b"),
        ("24 * 15 / 100", "24, 15%", "a * b"),
        ("24 * 8 / 10", "24, 八折", "a * b"),
        ("24 / 2", "24, half", "a * b"),
        ("24 / 2", "24, half, 2", "a / c"),
        ("24 / 2 * 2", "24, half, 2", "(a * b) * c"),
        ("(9 - 7) / 9", "7 million, 9 million", "(b - a) / b"),
        ("9 * 9", "-9", "a * a"),
        ("3 * 12 - 7", "three dozen, 7", "a - b"),
    ],
)
def test_the_parts_of_one_quantity_become_that_quantity(equation, texts, expected):
    assert aligned(equation, texts) == expected


@pytest.mark.parametrize(
    ("equation", "texts", "expected"),
    [
        ("80 * (100 + 10) / 100", "80, 10%", "a * (1 + b)"),
        ("80 * 100 / (100 - 10)", "80, 10%", "a / (1 - b)"),
        ("80 / 100 * (15 + 10)", "80, 15%, 10%", "a * (b + c)"),
        ("15 * 0.01 * 80", "80, 15%", "b * a"),
        ("15 + 10", "15%, 10%", "(a + b) * 100"),
        ("(15 - 10) / 15 * 100", "15%, 10%", "((a - b) / a) * 100"),
        ("15 / 10", "15%, 10%", "a / b"),
        ("15 + 7", "15%, 7", "(a * 100) + b"),
        ("100 * (100 + 10) / 100", "100, 10%", "a * (1 + b)"),
        ("80 * (2% * 100) / 100 / 2", "80, 2%", "(a * b) / 2"),
        ("7 * 100 / 9 + 80 * 15%", "7, 9, 80, 15%", "((a * 100) / b) + (c * d)"),
    ],
)
def test_a_percentage_without_its_sign_cancels_against_100(equation, texts, expected):
    assert aligned(equation, texts) == expected


@pytest.mark.parametrize(
    ("equation", "texts", "expected"),
    [
        ("70 * 1.2", "70, 20%", "a * (1 + b)"),
        ("70 * 0.8", "70, 20%", "a * (1 - b)"),
        ("70 * 80 / 100", "70, 20%", "a * (1 - b)"),
        ("70 * .75", "70, 75", "a * (b / 100)"),
        ("70 / 9", "70, 9 dozen", "a / (b / 12)"),
        ("70 * 0.25", "70", "a / 4"),
        ("0.01 * 70", "70", "a / 100"),
        ("70 * 0.05", "70", "a * (5 / 100)"),
        ("70 / 3600", "70", "a / (60 * 60)"),
        ("49 ^ 0.5", "49", "a ^ (1 / 2)"),
        ("-7 + 9", "7, 9", "b - a"),
        ("9 - 7", "-7, 9", "b + a"),
        ("-(7 + 8) + 9", "7, 8, 9", "c - (a + b)"),
    ],
)
def test_a_number_worked_out_in_the_head_becomes_a_step(equation, texts, expected):
    assert aligned(equation, texts) == expected


@pytest.mark.parametrize(
    ("equation", "texts", "expected"),
    [
        ("30 / 60", "30, 50%", "a / 60"),
        ("15 / 20", "15, 20, 3/4", "a / b"),
        ("(7 + 9 * 0.5) / 2", "7, 9, half", "(a + (b * c)) / 2"),
    ],
)
def test_an_equal_value_is_not_taken_for_a_quantity(equation, texts, expected):
    assert aligned(equation, texts) == expected


@pytest.mark.parametrize(
    ("equation", "texts", "number"),
    [("16 * 9", "7, 9", "16"), ("7 * 20", "7", "20"), ("7 * 1.5", "7", "1.5"), ("7 * 3.1416", "7", "3.1416")],
)
def test_a_number_is_never_explained_by_coincidence(equation, texts, number):
    with pytest.raises(ProblemError, match=f"needs {number}, which is neither"):
        aligned(equation, texts)


def test_the_refusal_names_a_number_that_was_written():
    with pytest.raises(ProblemError, match="needs 15,"):
        aligned("15 + 7", "15%, 7", constants="1")


def test_a_constant_is_not_taken_for_a_percentage_that_could_not_be_scaled():
    assert aligned("7 + 1", "7, 1%", constants="1") == "a + 1"


def test_an_equation_with_no_value_is_refused():
    with pytest.raises(ProblemError, match="divides by zero"):
        aligned("7 / (9 - 9)", "7, 9")


def test_a_number_that_is_already_tied_keeps_its_source():
    tied = Operation("-", Number(Fraction(9)), Number(Fraction(7), Source("quantity", 2)))
    aligned = align(tied, [quantity("7"), quantity("9"), quantity("7")], [])
    assert [leaf.source.index for leaf in leaves(aligned)] == [1, 2]


NUMBERS = ["0", "1", "2", "3", "4", "20", "80", "100", "-4", "0.2", "0.8", "1.2", "0.5", "0.25"]
TEXTS = ["0", "2", "3", "20", "100", "-4", "20%", "100%", "0%", "2/3", "1/4", "half"]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(
    st.recursive(
        st.sampled_from(NUMBERS).map(lambda text: Number(Fraction(text))),
        lambda parts: st.builds(Operation, st.sampled_from(["+", "-", "*", "/", "mod"]), parts, parts),
        max_leaves=6,
    ),
    st.lists(st.sampled_from(TEXTS).map(quantity), max_size=6),
)
def test_alignment_keeps_the_value_or_names_a_missing_number(expression, quantities):
    constants = [Fraction(text) for text in CONSTANTS.split()]
    try:
        result = align(expression, quantities, constants)
    except ProblemError as error:
        assert "neither" in str(error) or "divides by zero" in str(error)
        return
    assert evaluate(result) == evaluate(expression)
    operands = {"quantity": [found.value for found in quantities], "constant": constants}
    assert all(operands[leaf.source.kind][leaf.source.index] == leaf.value for leaf in leaves(result))
