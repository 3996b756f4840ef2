"""The question, and the clean form of typed text."""

import pytest

from modeling_mwp.reading import read_problem

QUESTIONS = [
    ("Tom has 5. ", "How many are left?", " Give your answer in cm."),
    ("", "How many wheels are on 6 carts?", " Each has 4."),
    ("", "Find the cost of 5 pens.", " Each costs $2."),
    ("Dr. J. K. Smith has 5 lbs. of nuts. ", "How many oz. are in 2.5 lbs. of nuts?", ""),
    ("One rope is 5 m. ", "Total?", ""),
    ("It fell to 3°C. ", "By how many degrees?", ""),
    ("He has 5 in. of rope and 3 ft. ", "how much in all", ""),
    ("A shed holds 30 rakes.5 are lent.", "How many are left?", ""),
    ("Tom has 5\nHe eats 2\n", "How many\nare left", ""),
    ("Tom has 5 and eats 2. ", "How many are left?", " Can you explain it to me?"),
    ("Tom has 5 and eats 2. ", "He has ___ left.", " He is happy."),
    ("They sit and count 5 birds. ", "How many legs is that?", ""),
    ("Tom has 5. ", "The number left is", ""),
    ("tom has 5 apples he buys 3 more ", "how many does he have", ""),
    ("a car goes 60 miles in 2 hours ", "what is its speed", ""),
    ("a room is 4 m by 5 m ", "find the area", ""),
    ("tom has 5 apples ", "if he buys 3 more how many does he have", ""),
    ("12 cookies 4 kids ", "how many each", ""),
    ("Jo has 8 and loses 3... ", "how many are left?", ""),
    ("", "if tom has 5 and buys 3 how many does he have", ""),
    ("", "The 5 boys ate how many apples?", ""),
    ("", "Tom has 5 and wants to know how many are left after 2.", ""),
    ("小明有5个苹果吃了2个", "还剩几个", ""),
    ("每支笔2元 ", "买5支要多少钱", ""),
    ("", "3个苹果和5个梨一共多少个", ""),
    ("", "长5米宽3米的长方形面积是多少？", ""),
    ("小明有5个，吃了2个，", "还剩多少个？", ""),
    ("修120米，", "多少天可以修完．", "（每天修2.4米）"),
    ("她看了46页。", "再看多少页，就正好看完？", ""),
    ("甲数是12，", "求乙数。", "请说明理由。"),
]


@pytest.mark.parametrize(("before", "question", "after"), QUESTIONS)
def test_the_sentence_that_asks_is_the_question(before: str, question: str, after: str) -> None:
    problem = read_problem(before + question + after)
    assert (problem.question, problem.warnings) == (question, ())


def test_masked_question_span_slices_the_masked_text() -> None:
    problem = read_problem("Q1. How many wheels are there? Each cart has 4.")
    assert problem.masked[slice(*problem.masked_question_span)] == "How many wheels are there?"


def test_the_papers_rule_takes_the_last_sentence() -> None:
    assert read_problem("How many wheels are on 6 carts? Each has 4.", question="last").question == "Each has 4."


@pytest.mark.parametrize(
    ("before", "last"),
    [
        ("Tom has 10 and eats 3. How many did he eat? ", "How many are left?"),
        ("Tom has 10 and eats 3. (a) How many are left? (b) ", "Find the total."),
        ("Tom has 10 and eats 3. How many did he eat and ", "how many are left?"),
        ("Jo has 8 and Al 3. What is the sum and ", "what is the difference?"),
        ("男生有20人，女生有多少人，", "一共有多少人？"),
    ],
)
def test_of_two_questions_the_last_is_read(before: str, last: str) -> None:
    problem = read_problem(before + last)
    assert (problem.question, problem.warnings) == (last, ())


CLEAN = "Tom's bag holds 12 kg and costs $5. He adds 3 kg. How much is in it?"
LABELS = ["7. ", "7.", "7) ", "(a) ", "1a. ", "Q3. ", "Q.1 ", "Question 4\n", "**Problem 1:** ", "#12 ", "II. ", "① "]
LABELS += ["Page 34, #5: ", "Name: ____ Date: ____\n1. ", "Hi! Can you help me? ", "\ufeff", "- ", "## Exercise 2b\n"]
TRAILERS = [" Show your work.", " [2]", " (3 marks)", " ____ kg", "\nAnswer: ______", "??", " Explain. Thanks!", " 🤔"]
TRAILERS += [" Round your answer to 2 decimal places.", " A) 5 B) 6 C) 7 D) 8", "\n\n......... kg\n(2)", "\r\n", "\x00"]
TRAILERS += [" 2 marks", " /2", " Answer in 1 sentence.", " Use 2 different methods."]
TYPED = [
    *(label + CLEAN for label in LABELS),
    *(CLEAN + trailer for trailer in TRAILERS),
    f'"{CLEAN}"',
    CLEAN.rstrip("?"),
    CLEAN.replace(". ", "."),
    CLEAN.replace(". ", "\n"),
    CLEAN.replace(" ", "\u00a0"),
    CLEAN.replace(" ", "  "),
    CLEAN.replace(" kg", "kg"),
    CLEAN.replace(" and ", " and\r\n"),
    "Tom’s bag holds １２ kg and costs £5． He adds ３ kg． How much is in it？",
    "Tom 's bag holds 12 kg and costs $ 5 . He adds 3 kg . How much is in it ?",
    "Tom's bag holds \x1b[1m1\u200b2\x1b[0m kg and costs Rs. 5. He adds three kg. How much is in it?",
    r"Tom's bag holds $12\text{ kg}$ and costs \$5. He adds \(3\) kg. **How much is in it?**",
    "<p>Tom&#39;s bag holds <b>12</b>&nbsp;kg and costs 5 €.<br>He adds 3 kg. How much is in it?</p>",
]
CLEAN_CHINESE = "小明有5个苹果，吃了2个。还剩多少个？"
TYPED_CHINESE = [
    "1、小明有５个苹果，吃了２个．还剩多少个．",
    "例2：小明有 5 个苹果, 吃了 2 个. 还剩多少个?（3分）",
    "小明有五个苹果，吃了两个。\n还剩（  ）个。请列式计算。",
]


@pytest.mark.parametrize(
    ("typed", "clean"), [*((typed, CLEAN) for typed in TYPED), *((typed, CLEAN_CHINESE) for typed in TYPED_CHINESE)]
)
def test_typed_form_reads_as_its_clean_form(typed: str, clean: str) -> None:
    got, expected = read_problem(typed), read_problem(clean)
    assert (got.masked, got.masked_question_span) == (expected.masked, expected.masked_question_span)
    assert [quantity.value for quantity in got.quantities] == [quantity.value for quantity in expected.quantities]


@pytest.mark.parametrize(
    "text", ["12.5 kg and 5 kg?", "12 Honda cars and 5 vans?", "1 Oreo has 5 g.", "He had 3 and ate\n5. How many?"]
)
def test_a_quantity_is_not_taken_for_a_label(text: str) -> None:
    assert len(read_problem(text).quantities) == 2


@pytest.mark.parametrize(
    "clean",
    ["tom has 5 apples. he buys 3 more. how many does he have?", "小明有5个苹果，吃了2个，还剩几个？"],
)
def test_text_without_punctuation_reads_as_its_clean_form(clean: str) -> None:
    typed = clean.translate(str.maketrans("，", " ", ".?？"))
    assert read_problem(typed).masked == read_problem(clean).masked


def test_numbers_of_a_list_are_not_quantities() -> None:
    numbered = read_problem("Tom buys:\n1. 5 apples\n2. 3 pears\nHow many fruits?")
    assert numbered.masked == read_problem("Tom buys: 5 apples, 3 pears. How many fruits?").masked
