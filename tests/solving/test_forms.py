"""From a problem's labels to its steps and its written answer, with no network's choice in between."""

import json

import pytest
from tiny import tiny_curriculum

from modeling_mwp.errors import ProblemError
from modeling_mwp.solving.inflection import plural, singular
from modeling_mwp.solving.replay import replay


@pytest.fixture(scope="module")
def featurizer():
    return tiny_curriculum()[1].featurizer


# The problem, its working, and then the display, the kind and the answer.
ANSWERS = [
    ("A shelf has 18 jars and 3 come. How many jars?", "18+3", "21 jars", "number", 21),
    ("A box holds 9 eggs. How many are needed for 27 eggs?", "27/9", "3 boxes", "number", 3),
    ("Al has 9 pears and eats 8. How many are left?", "9-8", "1 pear", "number", 1),
    ("Al has 9 pears and 4 figs. How many pears has he?", "9", "9 pears", "number", 9),
    ("Al has 9 pears and eats them all. How many are left?", "0", "0 pears", "number", 0),
    ("A pen costs 80p. What is the change from £5, in pounds?", "5-80/{100}", "£4.20", "number", 4.2),
    ("A map is 3 dollars and 40 cents. How many dollars are 4?", "[3.4]*4", "$13.60", "number", 13.6),
    ("A car goes 135 km in 1 h 30 min. Find its speed.", "135/[1.5]", "90 km/h", "number", 90),
    ("A box is 6 cm by 4 cm by 5 cm. Find its volume.", "6*4*5", "120 cm³", "number", 120),
    ("气温是2℃，下降了9℃。现在的气温是多少？", "2-9", "-7℃", "number", -7),
    ("Al ate 1/8 and Bo 3/8 of a pie. What fraction is gone?", "(1/8)+(3/8)", "1/2", "number", 0.5),
    ("Al uses 3/4 cup in each of 3 pies. How many cups?", "(3/4)*3", "2 1/4 cups", "number", 2.25),
    ("Al got 15 of 20 right. What percentage is that?", "15/20*100", "75%", "number", 75),
    ("20道题做对了15道，正确率是百分之几？", "15/20", "75%", "number", 0.75),
    ("100粒种子有95粒发芽，发芽率是多少？", "95/100*100", "95%", "number", 95),
    ("Of 100 pupils, 1 is away. What percent are away?", "1/100*100", "1%", "number", 1),
    ("A fee of 20 becomes 50. What percent of the old is the new?", "50/20", "250%", "number", 2.5),
    (
        "Al shares 2/3 kg among 7 cats. How many kg each? Round to 2 decimal places.",
        "(2/3)/7",
        "0.10 kg",
        "number",
        0.1,
    ),
    ("Ham costs £4 per pound. How many pounds of it does £12 buy?", "12/4", "3 pounds", "number", 3),
    ("Al leaves at 11:30 and drives for 45 minutes. Is he there by 1:00?", "@11:30+45<=@1:00", "Yes", "choice", None),
    ("Al came at 12:45 and Bo at 1:15. Who was first?", "least(Al: @12:45, Bo: @1:15)", "Al", "choice", None),
    ("Al ran at 9 p.m. and Bo at 6 a.m. Who was first?", "least(Al: @9:00p, Bo: @6:00a)", "Bo", "choice", None),
    (
        "Share 10 in the ratio 1:2. Find both parts, to 1 decimal place.",
        "x+2*x=10; x, 2*x",
        "3.3 and 6.7",
        "numbers",
        None,
    ),
    ("There are 12 boys and 18 girls. Find the ratio.", "ratio(12,18)", "2:3", "ratio", 2 / 3),
    ("A film starts at 6:45 p.m. and lasts 110 minutes. When does it end?", "@6:45p+110", "8:35 p.m.", "time", None),
    ("A bus leaves at 23:30 and takes 45 minutes. When does it arrive?", "@23:30+45", "00:15", "time", None),
    ("A bus leaves at 11:30 and takes 95 minutes. When does it arrive?", "@11:30+95", "1:05", "time", None),
    ("电影上午11:40开始，放映90分钟，什么时候结束？", "@11:40a+90", "下午1:10", "time", None),
    ("A play runs from 11:00 to 1:30. How many minutes is it?", "@1:30-@11:00", "150 minutes", "number", 150),
    ("Al sleeps from 9 p.m. to 6 a.m. How many hours?", "(@6:00a-@9:00p)/{60}", "9 hours", "number", 9),
    ("Two numbers add up to 40 and differ by 6. Find them.", "x+y=40; x-y=6; x, y", "23 and 17", "numbers", None),
    ("Al is 3 times as old as Bo. They total 20. Find both.", "3*x+x=20; 3*x, x", "15 and 5", "numbers", None),
    ("Share 53 among 6. Give the result with its remainder.", "floordiv(53,6), mod(53,6)", "8 r 5", "numbers", None),
    ("Ava has 12 shells and Ben has 20. Who has more?", "most(Ava: 12, Ben: 20)", "Ben", "choice", None),
    ("Ava has 12 figs and Ben has 3 more. Who has fewer?", "least(Ava: 12, Ben: 12+3)", "Ava", "choice", None),
    ("Ava has 12 and Ben has 3 bags of 4. Who has more?", "most(Ava: 12, Ben: 3*4)", "They are equal", "choice", None),
    ("A kite is $14. Jo has 3 notes of $5. Has she enough?", "3*5>=14", "Yes", "choice", None),
    ("一本书14元，小明有3张5元，买2本够吗？", "14*2<=3*5", "不够", "choice", None),
    ("The marks are 25, 28, 44, 4 and 57. What is the median?", "median(25,28,44,4,57)", "28", "number", 28),
    ("What comes after 2, 6, 12 and 20?", "next(2,6,12,20)", "30", "number", 30),
    ("What is the digit 7 worth in 47,302?", "place(47302,7)", "7000", "number", 7000),
    ("A square has an area of 81. How long is a side?", "sqrt(81)", "9", "number", 9),
]


@pytest.mark.parametrize(("text", "working", "display", "kind", "answer"), ANSWERS)
def test_an_answer_has_its_form(featurizer, text, working, display, kind, answer):
    solution = replay(featurizer, text, working, display)
    assert (solution.display, solution.kind, solution.answer, solution.error) == (display, kind, answer, None)
    assert f"Answer: {display}" in str(solution)
    assert json.loads(json.dumps(solution.to_dict()))["display"] == display


@pytest.mark.parametrize(
    ("text", "display"),
    [
        ("Round 2/3 to 2 decimal places.", "0.67"),
        ("2/3+1/7（得数保留两位小数）", "0.81"),
        ("Round 3.099 to 2 decimal places.", "3.10"),
        ("Write 3/8 as a decimal.", "0.375"),
        ("Write 3/8 as a percentage.", "37.5%"),
        ("Write 0.75 as a fraction.", "3/4"),
        ("Write 11/4 as a mixed number.", "2 3/4"),
        ("Write 2 3/4 as an improper fraction.", "11/4"),
        ("1/4 + 1/2", "3/4"),
    ],
)
def test_written_mathematics_is_shown_as_it_is_asked_for(featurizer, text, display):
    (solution,) = featurizer.prepare(text)
    assert solution.display == display


@pytest.mark.parametrize(
    ("text", "working", "taught", "display"),
    [
        ("Al shares $100 among 3. How much has each?", "100/3", "$33.33", "about $33.33"),
        ("Al shares 3 m among 4. How much has each? Give your answer as a fraction.", "3/4", "0.75 m", "3/4 m"),
        ("把3米平均分成4段，每段多少米？（用分数表示）", "3/4", "0.75米", "3/4米"),
    ],
)
def test_the_value_and_the_instruction_overrule_the_models_style(featurizer, text, working, taught, display):
    assert replay(featurizer, text, working, taught).display == display


def test_several_numbers_of_different_things_share_no_unit(featurizer):
    text = "A farm has hens and pigs, with 35 heads and 94 legs. How many of each are there?"
    assert replay(featurizer, text, "x+y=35; {2}*x+{4}*y=94; x, y", "23 hens and 12 pigs").display == "23 and 12"


def test_a_conversion_names_its_fact_and_carries_its_unit(featurizer):
    solution = replay(
        featurizer, "A plank is 4 feet. Al cuts 7 inches. How many inches remain?", "4*{12}-7", "41 inches"
    )
    assert [step.text for step in solution.steps] == ["4 × 12 = 48 inches", "48 - 7 = 41 inches"]
    assert solution.to_dict()["steps"][0]["right_source"] == {"kind": "fact", "index": 0, "text": "12 inches in a foot"}
    assert 'from "4 feet" and 12 inches in a foot' in str(solution)


def test_a_problem_in_fractions_is_worked_in_fractions(featurizer):
    solution = replay(featurizer, "Al ate 1/4 and Bo 1/2 of a pie. How much is left?", "1-((1/4)+(1/2))")
    assert [step.text for step in solution.steps] == ["(1/4) + (1/2) = 3/4", "1 - (3/4) = 1/4"]


def test_the_steps_show_the_equations_and_their_solution(featurizer):
    text = "A farm has hens and pigs, with 35 heads and 94 legs. Each pig is $9. What are the pigs worth?"
    solution = replay(featurizer, text, "x+y=35; {2}*x+{4}*y=94; y*9")
    solving, product = solution.steps
    assert solving.text == "x + y = 35 and 2x + 4y = 94, so y = 12"
    assert (solving.op, solving.left, solving.result, solving.operands) == ("solve", None, "12", ["35", "2", "4", "94"])
    assert (product.result, solution.answer) == ("108", 108)
    assert all(quantity.used for quantity in solution.quantities)


def test_a_list_of_64_numbers_is_one_step(featurizer):
    numbers = [(7 * index) % 97 + 3 for index in range(64)]
    listed = ", ".join(map(str, numbers))
    (step,) = replay(featurizer, f"The scores are {listed}. Find the total.", "+".join(map(str, numbers))).steps
    assert (step.op, step.result, step.operands) == ("sum", str(sum(numbers)), list(map(str, numbers)))


@pytest.mark.parametrize(
    ("text", "equation", "steps"),
    [
        ("Al scored 7, 9 and 14. What is his average?", "(7+9+14)/3", ["mean"]),
        ("Al's 3 sons share 7, 9 and 14 figs. How many each?", "(7+9+14)/3", ["+", "+", "/"]),
        ("Al has $1,260. Bo spends 5% of his $40. What has Bo left?", "(1-5%)*40", ["-", "*"]),
        ("A bag is 3 kg 250 g. How many grams is that?", "3*1000+250", ["*"]),
    ],
)
def test_a_spelt_out_equation_is_restated_in_the_wider_steps(featurizer, text, equation, steps):
    assert [step.op for step in replay(featurizer, text, equation).steps] == steps


@pytest.mark.parametrize(
    ("text", "equation", "cause"),
    [
        ("Al works from 2 p.m. to 10 p.m. for $9 an hour. What is his pay?", "10*9-2*9", "takes a clock time"),
        ("A film lasts 90 minutes. When does it end?", "@6:45p+90", "no clock time"),
        ("Two numbers add up to 40. Find one.", "x+y=40; x", "as many equations"),
    ],
)
def test_a_working_that_does_not_fit_its_text_is_refused(featurizer, text, equation, cause):
    with pytest.raises(ProblemError, match=cause):
        replay(featurizer, text, equation)


@pytest.mark.parametrize("forms", ["jar/jars", "box/boxes", "glass/glasses", "berry/berries", "day/days", "foot/feet"])
def test_units_are_inflected_both_ways(forms):
    one, many = forms.split("/")
    assert (plural(one), plural(many), singular(many), singular(one)) == (many, many, one, one)
