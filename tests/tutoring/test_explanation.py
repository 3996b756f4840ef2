import re

import pytest
from test_marking import PROBLEMS, solved

from modeling_mwp import solve
from modeling_mwp.algebra.operators import OPERATORS
from modeling_mwp.loading import load_checkpoint
from modeling_mwp.solving.explanation import _ORDERS
from modeling_mwp.solving.replay import replay
from modeling_mwp.solving.steps import IN_CHINESE


def test_an_explanation_has_the_units_and_the_fact_behind_a_conversion():
    assert solved("plank").explain() == [
        "The question is: How many inches remain?",
        "Remember that there are 12 inches in a foot.",
        "First, multiply 4 feet by 12: 4 × 12 = 48 inches.",
        "Last, take 7 inches away from 48 inches: 48 - 7 = 41 inches.",
        "So the answer is 41 inches.",
    ]


def test_a_chinese_problem_is_explained_in_chinese():
    assert solved("青蛙").explain() == [
        "题目问的是：还剩多少只？",
        "从30只里减去8只：30 - 8 = 22只。",
        "所以答案是22只。",
    ]


def test_hints_go_from_the_question_through_the_numbers_to_the_first_step():
    assert solved("eggs").hints() == [
        "The question is: How many eggs has she?",
        "The numbers that matter are 4 boxes, 12 eggs and 15.",
        "You do not need 9.",
        "To start, multiply 4 boxes by 12 eggs.",
    ]


@pytest.mark.parametrize("name", PROBLEMS)
def test_no_hint_has_the_answer_and_nothing_speaks_of_a_constant(name):
    solution = solved(name)
    assert len(hints := solution.hints()) > 1
    assert not any(re.search(rf"(?<![\d:]){re.escape(solution.display)}(?!\d)", hint) for hint in hints[1:])
    assert "constant" not in " ".join([str(solution), *solution.explain(), *hints])


@pytest.mark.parametrize(
    ("text", "working", "answer"),
    [
        ("Bo has 10 figs and eats 5. How many are left?", "10-5", "5"),
        ("How many inches are in 1 foot?", "1*{12}", "12"),
    ],
)
def test_a_number_of_the_problem_that_is_also_the_answer_is_kept_back(text, working, answer):
    hints = replay(load_checkpoint("small").featurizer, text, working).hints()
    assert len(hints) > 1
    assert answer not in " ".join(hints[1:])


def test_a_text_with_no_answer_has_no_hints():
    assert (solve("Hello").hints(), solve("Hello").explain()[0][:19]) == ([], "There is no answer:")


def test_every_step_that_is_shown_has_words_of_its_own():
    assert OPERATORS.keys() - _ORDERS.keys() == {"=", "value", "and", "where"}


def replayed(text, working, display=None):
    return replay(load_checkpoint("small").featurizer, text, working, display)


def test_chinese_steps_have_no_english():
    assert {op for op, row in OPERATORS.items() if re.search("[a-z]", row.form)} == IN_CHINESE.keys()
    assert (
        replayed("三次考了92分、98分、95分，平均分是多少？", "mean(92,98,95)")
        .steps[0]
        .text.startswith("92、98、95的平均数 = 95")
    )


def test_no_hint_has_both_terms_of_a_ratio():
    hints = replayed("A bag has 3 red and 5 blue balls. What is the ratio of red to blue?", "ratio(3,5)", "3:5").hints()
    assert len(hints) > 1 and not re.search("[35]", " ".join(hints))


def test_an_amount_in_two_units_is_changed_into_one():
    text = "A lesson lasts 2 hours 20 minutes. How many minutes is that?"
    assert replayed(text, "(7/3)*{60}", "140 minutes").explain()[1:4] == [
        "2 hours 20 minutes is 2 1/3 hours.",
        "Remember that there are 60 minutes in an hour.",
        "Change 2 hours 20 minutes into minutes: (7/3) × 60 = 140 minutes.",
    ]


def test_an_answer_that_is_a_fact_is_called_one():
    solution = replayed("How many minutes are in 1 hour?", "{60}")
    assert solution.explain()[1:-1] == solution.hints()[1:] == ["This needs no working: it is a fact to remember."]


@pytest.mark.parametrize(
    ("text", "working", "pointed", "shown"),
    [
        ("Bo buys 3 pens at 85p each with a £5 note. What is the change?", "5*{100}-3*85", "£245", "245 pence"),
        ("A plank is 4 feet long. Ida saws off 7 inches. How much remains?", "4*{12}-7", "41 feet", "41 inches"),
        ("Eli has 3 quarters and 4 dimes. How many dollars is that?", "3*{25}+4*{10}", "$115", "115 cents"),
        ("A bag of 2 kg loses 500 g. How much remains?", "2-500/{1000}", "1.5 g", "1.5 kilograms"),
    ],
)
def test_an_answer_is_in_the_unit_that_its_steps_converted_to(text, working, pointed, shown):
    assert replayed(text, working, pointed).display == shown
