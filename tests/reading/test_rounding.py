"""An instruction to round is obeyed, as the last step."""

from fractions import Fraction

import pytest
from test_written import table, worked

from modeling_mwp import solve
from modeling_mwp.reading import read_problem

WRITTEN = """
Round 4,368 to the nearest hundred. | 4400
Round 2.5 to the nearest whole number. | 3
Round -2.5 to the nearest integer. | -3
Round 2.675 to 2 d.p. | 67/25
What is 1,250 rounded to the nearest 100? | 1300
Round 34,567 to the nearest ten thousand. | 30000
Round 0.004567 to two significant figures. | 23/5000
Write 999.5 correct to 3 s.f. | 1000
Round 3.14159 to the hundredths place. | 157/50
Round 7.3 to the nearest half. | 15/2
Round 41 up to the nearest ten. | 50
Round down 4.99 to 1 decimal place. | 49/10
Find 10 ÷ 3 to 2 decimal places. | 333/100
√2 = ? (to 3 decimal places) | 707/500
Solve 3x = 20. Give your answer to the nearest tenth. | 67/10
Write 1/3 as a percentage, to 1 decimal place. | 333/10
20÷3≈（ ）（得数保留两位小数） | 667/100
把34567四舍五入到万位。 | 30000
3.14159精确到百分位是多少？ | 157/50
"""


@pytest.mark.parametrize(("text", "value"), table(WRITTEN))
def test_written_mathematics_is_rounded(text, value):
    assert worked(text).exact == value


STORY = "3 friends share $10. How much does each pay"
INSTRUCTIONS = [
    (STORY, "? Round to the nearest cent.", "0.01"),
    (STORY, "? Round your answer to the nearest dollar if necessary. Show your work.", "1"),
    (STORY, ", to the nearest 5 cents?", "0.05"),
    (STORY, " (rounded to two decimal places)?", "0.01"),
    (STORY, "? (Give your answer correct to 1 d.p.)", "0.1"),
    (STORY, "?\nAnswer to the nearest tenth of a dollar.", "0.1"),
    ("3 friends share $10. How many cents does each pay", "? Round to the nearest cent.", "1"),
    ("3 pens cost 100p. How much is one", ", to the nearest penny?", "1"),
    ("A 20 m rope is cut in 3. How many metres is a piece", ", to the nearest centimeter?", "0.01"),
    ("9 towns share 50 million. How many million does each get", ", to the nearest million?", "1"),
    ("一根绳子长20米，平均分成3段，每段长多少米", "？（得数保留两位小数）", "0.01"),
    ("一根绳子长20米，平均分成3段，每段长多少米", "？（得数保留整数。）", "1"),
    ("一根绳子长20米，平均分成3段，每段长多少米", "？结果精确到0.1米。", "0.1"),
    ("一根绳子长20米，平均分成3段，每段长多少米", "？(精确到十分位)", "0.1"),
    ("3支笔10元，每支多少元", "？（精确到分）", "0.01"),
]


@pytest.mark.parametrize(("story", "instruction", "place"), INSTRUCTIONS)
def test_the_model_reads_the_story_without_its_instruction(story, instruction, place):
    problem = read_problem(story + instruction)
    assert (problem.masked, problem.rounding.place) == (read_problem(story + "?").masked, Fraction(place))


@pytest.mark.parametrize(
    "text",
    [
        "A side, measured to the nearest centimetre, is 7 cm. What is the least area?",
        "A number rounded to the nearest ten is 50. What is the largest it can be?",
        "Tom walks 3 km to the nearest shop and 2 km more. How far does he walk?",
        "Tom walks at 3 km/h for 2 hours. How far is it to the nearest town?",
        "There are 5 crabs here, 6 there and 7 at home. How many were found in the three places?",
        "Jo has 48 and Al 33. Round each number to the nearest ten and find the total.",
        "一个两位小数保留一位小数后是7.6，这个数最大是多少？",
    ],
)
def test_rounding_that_the_story_tells_of_is_no_instruction(text):
    assert read_problem(text).rounding is None


@pytest.mark.parametrize(
    ("text", "answer", "last"),
    [
        (f"{STORY}? Round to the nearest cent.", 3.33, "(10/3) to the nearest 0.01 = $3.33"),
        ("4 people share 10 kg equally. How much does each get, to the nearest kg?", 3, "2.5 to the nearest 1 = 3 kg"),
        ("Tom got 2 of 3 questions right. What percent is that, to the nearest percent?", 67, "to the nearest 1 = 67"),
        ("种了30棵树，成活了20棵，成活率是百分之几？（百分号前保留一位小数）", 0.667, "精确到0.001 = 0.667"),
    ],
)
def test_rounding_is_the_last_step_shown(text, answer, last):
    solution = solve(text, top_k=5)
    assert (solution.answer, str(solution.steps[-1])[-len(last) :]) == (answer, last)
    assert answer not in [other.answer for other in solution.alternatives]
