"""Marking, on solutions that are replayed from a known working, so that no model's doubt has a say."""

import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modeling_mwp import MwpError, check, solve
from modeling_mwp.loading import load_checkpoint
from modeling_mwp.solving.replay import replay
from modeling_mwp.solving.solution import Alternative
from modeling_mwp.tutoring.marking import mark

PROBLEMS = {
    "frogs": ("A pond has 30 frogs and 9 ducks. 8 frogs hop away. How many frogs are left?", "30-8", "22 frogs"),
    "eggs": (
        "Mia, who is 9, buys 4 boxes of 12 eggs. She gets 15 more from a farm. How many eggs has she?",
        "4*12+15",
        "63 eggs",
    ),
    "cakes": ("Two children share 7 cakes equally. How many cakes does each get?", "7/2", "3 1/2 cakes"),
    "pens": ("A pen costs £0.65. What do 3 pens cost?", "3*0.65", "£1.95"),
    "groups": ("Share 53 counters among 6. Give the share and the remainder.", "floordiv(53,6), mod(53,6)", "8 r 5"),
    "buses": ("53 pupils go by van, 6 to a van. How many vans are needed?", "ceildiv(53,6)", "9 vans"),
    "film": ("Two films last 45 minutes each. How long is that?", "2*45", "90 minutes"),
    "plank": ("A plank is 4 feet long. Ida saws off 7 inches. How many inches remain?", "4*{12}-7", "41 inches"),
    "hours": ("How many minutes are in 3 hours?", "3*{60}", "180 minutes"),
    "rope": ("A rope of 10 m is cut into 3 equal pieces. How long is each?", "10/3", "10/3 m"),
    "rounded": ("3 friends share $10. How much does each get, to the nearest cent?", "10/3", "$3.33"),
    "score": ("Ana gets 15 of 20 questions right. What percentage is that?", "15/20*100", "75%"),
    "match": ("A match starts at 11:20 a.m. and lasts 95 minutes. When does it end?", "@11:20a+95", "12:55 p.m."),
    "choir": ("A choir has 10 tenors and 25 altos. What is the ratio of tenors to altos?", "ratio(10,25)", "2:5"),
    "laps": ("Nia ran 12 laps and Omar ran 15. Who ran more laps?", "most(Nia: 12, Omar: 15)", "Omar"),
    "enough": ("Li has $14. Is that enough for 3 toys at $5 each?", "14>=3*5", "No"),
    "number": ("A number times 5, less 12, is 63. What is the number?", "x*5-12=63; x", "15"),
    "青蛙": ("池塘里有30只青蛙，跳走了8只，还剩多少只？", "30-8", "22只"),
    "钢笔": ("小明买了4支钢笔，每支8元，付给售货员50元，应找回多少元？", "50-4*8", "18元"),
}


def solved(name):
    return replay(load_checkpoint("small").featurizer, *PROBLEMS[name])


RIGHT = {
    "frogs": [
        "22",
        "22 frogs",
        "twenty-two",
        "There are 22 left.",
        "22 forgs",
        "22 animals",
        "30 - 8 = 22\n22 + 8 = 30",
        "8 + 22 = 30",
        "Of the 30, 22 are left",
        22,
    ],
    "cakes": ["3 1/2", "7/2", "3.5", "3½ cakes", "2 3/2 = 3 1/2", "three and a half"],
    "pens": ["195p", "£1.95", "1.95", "1 pound 95", "$1.95$"],
    "groups": ["8 r 5", "8R5", "8 remainder 5", "53 ÷ 6 = 8 r 5", "8 each and 5 left over"],
    "buses": [
        "9",
        "53 ÷ 6 = 8 r 5\nSo 9 vans.",
        "9 vans because 53 ÷ 6 = 8 r 5",
        "9 (8 r 5)",
        "6 x 9 = 54 so 9 vans",
        "53 ÷ 6 = 8 r 5 = 9 vans",
    ],
    "film": ["1 h 30 min", "1 h 30", "90 mins", "1.5 hours", "an hour and a half"],
    "plank": ["41 in", "3 feet 5 inches", "4 feet = 48 inches\n48 - 7 = 41"],
    "rope": ["10/3", "3.33", "3.3 m", "3.333", "3 1/3 metres", "333 cm"],
    "score": ["75%", "75", "15/20 = 0.75 = 75%"],
    "match": ["12:55", "12.55pm", "five to one", "5 to 1", "5 minutes to 1", "12 55 pm"],
    "choir": ["2:5", "2 to 5", "10:25", "2 tenors to 5 altos"],
    "laps": ["omar", "Omar ran more than Nia.", "15 > 12, Omar"],
    "enough": ["no", "No.\nThe toys cost $15", "3 x 5 = 15\nNo, it isn't."],
    "number": ["x = 15", "5x - 12 = 63\n5x = 75\nx = 15", "63 + 12 = 75\n75 / 5 = 15"],
    "eggs": [
        "12 + 12 + 12 + 12 = 48\n48 + 15 = 63",
        "15 + 12 x 4 = 63",
        "4 x 10 = 40\n4 x 2 = 8\n40 + 8 + 15 = 63",
        "4 x 12 = 48 + 15 = 63",
        "1. 4 boxes * 12 eggs = 48 eggs\n2. 48 plus 15 is 63\nCheck: 63 - 15 = 48",
        "63 because 4x12=48 and 48+15=63",
        "4 x 12 = 48 48 + 15 = 63",
        "12x4=48,48+15=63",
        "63 = 48 + 15",
        "63 (48+15)",
        "I got 63 by adding 48 and 15",
        "63 eggs\n4 x 12 = 48",
        "Answer: 4 x 12 = 48\n48 + 15 = 63",
        "48 and 15 makes 63",
        "63 not 61",
        "4 x 12 = 48\n48 + 15 = 63\n63 - 15 = 48",
        "$4 \\times 12 = 48$\n$48 + 15 = 63$",
        "She has 63 eggs with the 48.",
    ],
    "青蛙": ["答：还剩22只。", "二十二", "22个", "30-8=22（只）"],
    "钢笔": ["50-4×8\n=50-32\n=18（元）\n答：应找回18元。", "180角"],
}
WRONG = {
    "frogs": ["23", "22 ducks", "22 kg", "21 or 22", "30 - 8", "-22"],
    "pens": ["£195", "1.95p", "$1.95"],
    "groups": ["5 r 8", "8"],
    "buses": ["8 r 5", "8.83"],
    "plank": ["41 feet", "4 x 0 = 0"],
    "hours": ["3 hours"],
    "rope": ["3", "3.34", "3.33 cm"],
    "rounded": ["10/3", "3.333", "3.3"],
    "score": ["0.75", "0.75%"],
    "match": ["12:55 a.m.", "1:15"],
    "choir": ["5:2"],
    "laps": [
        "Nia",
        "Nia ran more than Omar",
        "Nia or Omar",
        "Nia ran more, Omar ran less",
        "It isn't Omar",
        "Nia and Omar",
        "Nia and Omar ran the same",
    ],
    "enough": ["Yes"],
    "青蛙": ["答：还剩38只。", "22千克"],
    "钢笔": ["18角", "18支", "18人"],
}


@pytest.mark.parametrize("has_key", [False, True])
@pytest.mark.parametrize(
    ("name", "response", "correct"),
    [(name, one, table is RIGHT) for table in (RIGHT, WRONG) for name in table for one in table[name]],
)
def test_an_answer_in_any_ordinary_form_is_marked(name, response, correct, has_key):
    verdict = mark(solved(name), response, PROBLEMS[name][2] if has_key else None)
    assert verdict.correct is correct
    assert not (correct and verdict.mistake)


@pytest.mark.parametrize(
    ("name", "response", "line", "mistake"),
    [
        ("eggs", "4 x 12 = 46\n46 + 15 = 61", 1, "slip"),
        ("eggs", "4 x 12 = 48\n\n48 + 15 = 53", 3, "slip"),
        ("eggs", "4 x 12 = 48\n48 + 51 = 99", 2, "slip"),
        ("eggs", "4 x 12 = 48\n48 + 15 = 63\nAnswer: 36", 3, "slip"),
        ("eggs", "4 + 12 = 16\n16 + 15 = 31", 1, "wrong operation"),
        ("eggs", "4 + 12 = 16\n16 + 15 = 32", 1, "wrong operation"),
        ("eggs", "4 x 10 = 40\n4 x 2 = 8\n40 + 8 = 48\n48 - 15 = 33", 4, "wrong operation"),
        ("eggs", "4 x 12 = 48\n48 + 9 = 57\n57 + 15 = 72", 2, "needless number"),
        ("eggs", "4 x 12 = 48\nShe has 48 eggs.", 2, "stopped early"),
        ("eggs", "4 x 12 + 15", 1, "stopped early"),
        ("choir", "5:2", None, None),
        ("eggs", "48", None, "stopped early"),
        ("eggs", "33", None, "wrong operation"),
        ("plank", "7 - 4 = 3", 1, "unit"),
        ("plank", "4 x 10 = 40\n40 - 7 = 33", 1, "unit"),
        ("plank", "4 feet = 40 inches\n40 - 7 = 33", 1, "unit"),
        ("number", "5x - 12 = 63\n5x = 51\nx = 10.2", 2, "slip"),
        ("钢笔", "50-4×8\n=50-36\n=14（元）", 2, "slip"),
    ],
)
def test_the_first_wrong_line_is_named_with_its_kind(name, response, line, mistake):
    verdict = mark(solved(name), response)
    assert (verdict.correct, verdict.line, verdict.mistake) == (False, line, mistake)
    assert verdict.feedback.isascii() == name.isascii()


@pytest.mark.parametrize(
    ("name", "response"),
    [
        *(("laps", one) for one in ("Omar ran fewer laps", "Not Nia")),
        *(("eggs", one) for one in ("not 63", "less than 63", "over 63")),
        *(("青蛙", one) for one in ("不到22只", "大于22", "22多")),
        ("enough", "Li needs more"),
        ("choir", "5 altos to 2 tenors"),
        ("frogs", PROBLEMS["frogs"][0]),
    ],
)
def test_a_response_that_gives_no_one_answer_is_left_to_the_teacher(name, response):
    assert mark(solved(name), response, PROBLEMS[name][2]).correct is None


def test_a_slip_beside_the_right_answer_is_pointed_out():
    verdict = mark(solved("eggs"), "4 x 12 = 46\n48 + 15 = 63")
    assert (verdict.correct, verdict.line, verdict.mistake) == (True, 1, "slip")


def test_a_doubtful_solution_marks_nobody_wrong_and_shows_no_answer():
    doubtful = replace(solved("eggs"), confidence=0.6, doubtful=True)
    verdict = mark(doubtful, "64")
    assert (verdict.correct, verdict.expected) == (None, None)
    assert mark(doubtful, "64", key=63).correct is False


def test_the_key_decides_and_picks_the_alternative_that_shows_the_mistake():
    right = solved("eggs")
    wrong = replay(load_checkpoint("small").featurizer, right.problem, "4*12+9")
    other = Alternative(**{name: getattr(right, name) for name in Alternative.__annotations__} | {"confidence": 0.05})
    solution = replace(wrong, confidence=0.95, alternatives=[other])
    assert [mark(solution, "63", key).correct for key in (None, "63")] == [None, True]
    verdict = mark(solution, "4 x 12 = 48\n48 + 9 = 57", "63 eggs")
    assert (verdict.correct, verdict.line, verdict.mistake) == (False, 2, "needless number")


def test_a_key_in_pounds_holds_where_the_solver_works_in_pence():
    solution = replay(load_checkpoint("small").featurizer, "A pen costs 35p. What do 6 pens cost?", "35*6", "210p")
    assert [mark(solution, one, "£2.10").correct for one in ("210p", "2.1 pounds", "210", "£210")] == [
        True,
        True,
        True,
        False,
    ]


def test_a_key_marks_a_problem_that_the_solver_refuses():
    assert [check("How many sweets has Bo?", response, key=7).correct for response in ("seven", "8")] == [True, False]


def test_each_of_several_questions_is_marked():
    problem = "Ada has 12 pens and Ben has 5. (a) How many have they in all? (b) How many more has Ada?"
    verdict = check(problem, "a) 12 + 5 = 17\nb) 12 - 5 = 8", key=["17", "7"])
    assert ([part.correct for part in verdict.parts], verdict.correct, verdict.line) == ([True, False], False, 2)
    assert [check(problem, response, "17; 7").correct for response in ("17 and 7", "1) 17\n2) 7", "7, 17", "17")] == [
        True,
        True,
        False,
        None,
    ]


@pytest.mark.parametrize(
    ("response", "marks"),
    [
        ("b) 7 a) 17", [True, True]),
        ("(2) 7\n(1) 17", [True, True]),
        ("b) 17 a) 7", [False, False]),
        ("b) 7", [False, True]),
        ("Ada has 7 more and they have 17 in all.", [True, True]),
    ],
)
def test_labels_or_words_say_which_question_is_answered(response, marks):
    problem = "Ada has 12 pens and Ben has 5. (a) How many have they in all? (b) How many more has Ada?"
    assert [part.correct for part in check(problem, response, "17; 7", "small").parts] == marks


def test_a_division_by_zero_gets_a_verdict():
    assert mark(solved("eggs"), "48/0=5", 63).correct is False


@pytest.mark.parametrize(("response", "correct", "words"), [(" \n", False, "No answer"), ("dunno", None, "no answer")])
def test_a_response_with_no_answer_is_said_to_have_none(response, correct, words):
    verdict = mark(solved("eggs"), response)
    assert verdict.correct is correct
    assert words in verdict.feedback


@pytest.mark.parametrize(
    ("response", "key", "cause"),
    [
        ("1" * 10_001, None, "over the limit"),
        (None, None, "of type NoneType"),
        ("63", "#REF!", "the key '#REF!' is no"),
    ],
)
def test_what_cannot_be_used_is_named(response, key, cause):
    with pytest.raises(MwpError, match=cause):
        mark(solved("eggs"), response, key)


PIECES = re.split(
    " ", "0 4 12 63 1/2 0/0 3.5 75% 3:45 x = = + - * / ^ ( ) , : r ≈ √ ² m feet $ of is 答 元 …… Omar no \n"
)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.sampled_from(list(PROBLEMS)),
    st.lists(st.sampled_from(PIECES), max_size=12),
    st.sampled_from(["", " "]),
    st.booleans(),
)
def test_nonsense_gets_a_verdict_or_a_clear_error(name, pieces, gap, has_key):
    try:
        verdict = mark(solved(name), gap.join(pieces), PROBLEMS[name][2] if has_key else None)
    except MwpError as error:
        assert "cannot be read" in str(error)
    else:
        assert verdict.feedback


def test_check_solves_the_problem_itself():
    problem = "A shelf holds 18 jars. 7 are added and 4 break. How many are left?"
    assert (check(problem, "21 jars").correct, check(problem, "30").expected) == (True, solve(problem).display)
