"""A text that asks several questions is read as one problem for each."""

import pytest

from modeling_mwp.reading import read_parts, read_problem

STORY, FIVE, EIGHT = "Pencils cost $2 each.", "How much do 5 pencils cost?", "Find the cost of 8 pencils."
LAYOUTS = [
    "{s} (a) {a} (b) {b}",
    "{s}\na) {a}\nb) {b}",
    "{s}\n\na. {a}\nb. {b}",
    "{s} (i) {a} (ii) {b}",
    "{s} (1){a}(2){b}",
    "{s}\n1. {a}\n2. {b}",
    "{s} ① {a} ② {b}",
    "{s}\nPart A: {a}\nPart B: {b}",
    "Q4. {s}\n(a) {a} [2 marks]\nAnswer: ____\n(b) {b} Show your work. [3 marks]",
    "(1) {s} (1) {a} (2) {b}",
    "{s} {a} {b}",
    "{s}\n{a} ____\n{b}",
    "<p>{s}</p><ol><li>{a}</li><li>{b}</li></ol>",
]


def read_alike(text, alone):
    parts, expected = read_parts(text), [read_problem(one) for one in alone]
    assert [part.masked.lower() for part in parts] == [one.masked.lower() for one in expected]
    for part, one in zip(parts, expected, strict=True):
        assert [(text[q.start : q.end], q.value) for q in part.quantities] == [
            (q.text, q.value) for q in one.quantities
        ]
        assert (part.rounding, part.warnings, part.written is None) == (one.rounding, (), one.written is None)
    return parts


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_part_reads_as_its_question_asked_alone(layout):
    parts = read_alike(layout.format(s=STORY, a=FIVE, b=EIGHT), [f"{STORY} {FIVE}", f"{STORY} {EIGHT}"])
    assert [part.question for part in parts] == [FIVE, EIGHT]


@pytest.mark.parametrize(
    ("text", "story", "alone"),
    [
        ("Find (a) the tax, (b) the total.", "It is $80 and 5% tax. ", ["Find the tax.", "Find the total."]),
        (
            "How many are in: (a) 3 boxes and (b) 7 boxes?",
            "A box holds 12. ",
            ["How many are in 3 boxes?", "How many are in 7 boxes?"],
        ),
        ("How many went and how many are left?", "Of 9, 4 go. ", ["How many went?", "How many are left?"]),
        (
            "If he buys 4, how much is that, and how much is left?",
            "He has $9 and a pen is $2. ",
            ["If he buys 4, how much is that?", "If he buys 4, how much is left?"],
        ),
        ("(a) Find the mean. (b) Total the marks.", "Marks: 7, 9 and 8. ", ["Find the mean.", "Total the marks."]),
        ("求宽是多少米。画一圈线有多长？", "长8米，面积24平方米。", ["求宽是多少米。", "画一圈线有多长？"]),
        ("（1）买4本要多少元？（2）买9本要多少元？", "每本6元。", ["买4本要多少元？", "买9本要多少元？"]),
        ("买4本，要多少元？买9本，要多少元？", "每本6元。", ["买4本，要多少元？", "买9本，要多少元？"]),
        ("一共用去多少元？还剩多少元？", "有9元，用去2元和3元，", ["一共用去多少元？", "还剩多少元？"]),
        ("(a) 3 + 4 (b) 5 - 9", "Work out: ", ["3 + 4", "5 - 9"]),
        ("3 + 4 =\n5 - ? = 2", "", ["3 + 4 =", "5 - ? = 2"]),
        ("What is 3 + 4? What is 5 - 9?", "", ["What is 3 + 4?", "What is 5 - 9?"]),
        ("(a) ten (b) hundred.", "Round 368 to the nearest ", ["ten.", "hundred."]),
        (
            "(a) What is a share for 3? Round to the nearest cent. (b) What is a share for 4?",
            "A bill is $10. ",
            ["What is a share for 3? Round to the nearest cent.", "What is a share for 4?"],
        ),
        (
            "(a) What is a share for 3? (b) What is a share for 7? Give your answers to 2 decimal places.",
            "A bill is $10. ",
            ["What is a share for 3, to 2 decimal places?", "What is a share for 7, to 2 decimal places?"],
        ),
        (
            "(a) She gives away 5. How many are left? (b) She then buys 4 more. How many has she now?",
            "Mia has 20. ",
            ["She gives away 5. How many are left?", "She gives away 5. She then buys 4 more. How many has she now?"],
        ),
        (
            "(a) How many are left if she gives away 5? (b) She then buys 4 more. How many has she now?",
            "Mia has 20. ",
            ["How many are left if she gives away 5?", "She gives away 5. She then buys 4 more. How many has she now?"],
        ),
        (
            "If she spends 5, what is left? How much has gone?",
            "Mia has 20. ",
            ["If she spends 5, what is left?", "She spends 5. How much has gone?"],
        ),
        (
            "1. Al has 5 and gets 3. How many? 2. Jo has 9 and eats 2. How many?",
            "",
            ["Al has 5 and gets 3. How many?", "Jo has 9 and eats 2. How many?"],
        ),
    ],
)
def test_a_part_has_the_story_and_what_it_builds_on(text, story, alone):
    read_alike(story + text, [story + one for one in alone])


@pytest.mark.parametrize(
    "text",
    [
        "Tom has 5 and eats 2. How many are left? (a) 2 (b) 3 (c) 4 (d) 5",
        "Tom has 5 and eats 2. What is left: (a) 2 (b) 3 (c) 4",
        "Tom buys:\n1. 5 apples\n2. 3 pears\nHow many fruits?",
        "Tom has (a) 5 apples and (b) 3 pears. How many fruits?",
        "六(1)班有40人，六(2)班有42人，一共有多少人？",
        'There are 15 "Where\'s Waldo?" books with 30 puzzles each. How many puzzles?',
        "A zoo has 21 penguins and twice as many bears? How many animals are there?",
        "Solve this. Tom has 5 and eats 2. How many are left? Can you help me? Why?",
        "两人盈利900元，按出资多少分配。甲出资2万元，乙出资1万元，甲分得多少元？",
        "A hive gave 14 kg. He kept 6 kg, put the rest in 2 kg pails and sold each for $32. How much did he earn?",
        "Of 32 pupils, 12 walk. What part of them walk? Give a fraction.",
        "5 + ? = 12. What is the missing number?",
    ],
)
def test_choices_lists_and_remarks_are_no_parts(text):
    assert len(read_parts(text)) == 1


def test_a_part_that_cannot_be_read_fails_alone():
    first, second = read_parts("(a) 4 ÷ 0 (b) 4 ÷ 2")
    assert ("divides by zero" in first.error, first.question, second.question) == (True, "4 ÷ 0", "4 ÷ 2")


def test_too_many_questions_are_refused():
    (refused,) = read_parts("A pen costs $2. " + "What do 3 cost? " * 51)
    assert "limit is 50 questions" in refused.error


@pytest.mark.parametrize("statement", ["计算器显示13", "计算结果是13", "求得的和为13", "计算机有13台"])
def test_a_statement_that_starts_like_an_order_is_no_part(statement):
    (problem,) = read_parts(f"小明把加5看成了减4，{statement}。正确的结果是多少？")
    assert [quantity.text for quantity in problem.quantities] == ["5", "4", "13"]
