import textwrap

import pytest

from modeling_mwp.data.files import read_rows

A = "A shelf holds 18 jars. 7 are added and 4 break. How many jars are left on the shelf?"
B = "Mrs. Lee reads 20 pages a day for 5 days, and Tom reads 3. How many pages does Mrs. Lee read?"
C = "A rope is 12 m long and 4 m are cut off. Find the length of the rest."
ZH = "每本笔记本6元，小明买了4本，付了50元，应找回多少元？"
SUMS = ["56 ÷ 7 =", "__ - 9 = 14", "3 + 4", "2x + 3 = 7", "15% of 80", "6 x 7 = ?", "1/2 + 1/4"]


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "sheet.txt").write_text(content, encoding="utf-8")
        return list(read_rows(tmp_path / "sheet.txt"))

    return read


@pytest.mark.parametrize("label", ["{}. ", "{}) ", "({}) ", "Q{}: ", "Question {}\n", "**{}.** ", "- ", ""])
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_wrapped_problems_stay_whole_at_any_width(read, label, gap):
    for width in range(45, 100):
        problems = [label.format(n) + textwrap.fill(text, width) for n, text in enumerate([A, B, C, A], 1)]
        assert [row.text for row in read("Week 3 homework\n" + gap.join(problems))] == problems


def test_a_long_worksheet_is_cut_only_between_problems(read):
    problems = [f"{number}. {textwrap.fill(A, 35)}" for number in range(1, 300)]
    assert [row.text for row in read("\n".join(problems))] == problems


@pytest.mark.parametrize(
    "problem",
    [
        "A box holds 12 eggs.\n(a) How many eggs are in 3 boxes?\n(b) How many eggs are in 7 boxes?",
        "A box holds 12 eggs.\na) How many eggs are in 3 boxes?\nb) Tom eats 2 of 9. How many are left?",
        "每本笔记本6元。\n（1）买4本要多少元？\n（2）买9本要多少元？",
        "A box holds 12 eggs.\n1) How many eggs are in 3 boxes?\n2) How many eggs are in 7 boxes?",
        "Tom has 9 pens and gives away\n2. How many are left?",
        "Tom has 9 pens and loses 2. How many are left?\nA. 7\nB. 11\nC. 18",
        "Tom buys:\n- red pens, 3\n- blue pens, 4\nHow many pens is that?",
        "Tom has 9 pens and loses 2. How many are left?\nShow your work.",
        "每本笔记本6元，小明买了4本，付了\n50元，应找回多少元？",
    ],
)
@pytest.mark.parametrize("label", ["{}. ", ""])
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_parts_choices_and_lists_belong_to_their_problem(read, problem, label, gap):
    problems = [label.format(number) + problem for number in (1, 2, 3)]
    assert [row.text for row in read(gap.join(problems))] == problems


def test_a_part_or_question_after_a_blank_line_stays_with_its_story(read):
    rows = read("A box holds 12 eggs.\n\n(a) How many in 3?\n\n(b) How many in 7?\n\nTom has 5 and 2.\n\nHow many?")
    assert [(row.line, row.text.count("\n")) for row in rows] == [(1, 2), (7, 1)]


@pytest.mark.parametrize("heading", ["Work out:", "Calculate the following.", "Exercise 2", "Division 3", "一、口算"])
@pytest.mark.parametrize("label", ["", "{}. ", "({}) "])
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_sums_under_a_heading_are_problems_of_their_own(read, heading, label, gap):
    sums = [label.format(number) + one for number, one in enumerate(SUMS, 1)]
    rows = read(heading + gap + "\n".join(sums) + f"\n\nWord problems\n{A}")
    assert [(row.text, row.fields["heading"]) for row in rows] == [
        *((one, heading) for one in sums),
        (A, "Word problems"),
    ]


def test_sums_in_columns_are_parted(read):
    assert [row.text for row in read("3 + 4 =    5 + 6 =\n7 - 2 =    8 - 1 =")] == [
        "3 + 4 =",
        "5 + 6 =",
        "7 - 2 =",
        "8 - 1 =",
    ]


@pytest.mark.parametrize("text", ["x + y = 10\nx - y = 4", "If x = 3, find\n2x + 1", "Solve the equation: 2x + 3 = 7"])
def test_mathematics_that_belongs_together_stays_so(read, text):
    assert [row.text for row in read(text)] == [text]


@pytest.mark.parametrize(
    ("key", "fields"),
    [
        ("\nAnswer: 7", {"answer": "7"}),
        ("\n\nAns. = 7 jars", {"answer": "7 jars"}),
        ("\n**Answer:** 7", {"answer": "7"}),
        ("\nAnswer:\n7", {"answer": "7"}),
        (" (Answer: 7)", {"answer": "7"}),
        ("\n答案：8只", {"answer": "8只"}),
        ("\n答：应找回26元。", {"answer": "应找回26元。"}),
        ("\nSolution: 3 + 2 = 5\n5 + 2 = 7\nAnswer: 7", {"solution": "3 + 2 = 5\n5 + 2 = 7", "answer": "7"}),
        ("\nAnswer: ______", {}),
        ("\nAnswer:", {}),
    ],
)
@pytest.mark.parametrize("label", ["{}. ", ""])
def test_a_key_is_no_part_of_the_problem(read, key, fields, label):
    problems = [label.format(number) + text for number, text in enumerate([A, ZH, "56 ÷ 7 =", C], 1)]
    rows = read("".join(problem + key + "\n" for problem in problems))
    assert [(row.text, row.fields) for row in rows] == [(problem, fields) for problem in problems]


def test_a_is_the_key_after_q(read):
    assert [(row.text, row.fields) for row in read(f"Q: {A}\nA: 21\n" * 2)] == [(f"Q: {A}", {"answer": "21"})] * 2


def test_a_list_of_answers_is_not_solved(read):
    rows = read(f"1. {A}\n2. {C}\n\nAnswers\n1. 21\n2. 8 m")
    assert [row.error and "list of answers" in row.error for row in rows] == [None, None, True, True]


def test_a_line_that_only_looks_like_a_heading_is_kept(read):
    assert len(read(f"{A}\n\nMultiplying 3 by 4")) == 2
    story = "Class 4 has 30 pupils\nand Class 5 has 20. How many pupils are there?"
    assert [row.text for row in read(f"{story}\n\nHalf of 18\n3 + 4")] == [story, "Half of 18", "3 + 4"]
