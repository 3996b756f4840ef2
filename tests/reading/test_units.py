"""With `units`, amounts in several units, clock times and positions are quantities, and facts come from tables."""

from fractions import Fraction

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from modeling_mwp.errors import ProblemError
from modeling_mwp.reading import read_parts, read_problem
from modeling_mwp.reading.problem import PLACEHOLDER, Problem
from modeling_mwp.reading.units import unit_named
from modeling_mwp.reading.units.facts import MAX_FACTS


def read(text: str) -> Problem:
    return read_problem(text, units=True)


def rows(table: str) -> list[list[str]]:
    return [[cell.strip() for cell in line.split("|")] for line in table.strip().split("\n")]


AMOUNTS = """
It weighs 3 kg 250 g. | 3 kg 250 g | 13/4 | It weighs # kg.
It takes 2h30min. | 2h30min | 5/2 | It takes # h.
It takes 1 hour 20 minutes 30 seconds. | 1 hour 20 minutes 30 seconds | 161/120 | It takes # hour.
It takes an hour and 20 minutes. | an hour and 20 minutes | 4/3 | It takes # hour.
It costs 3 dollars and 40 cents. | 3 dollars and 40 cents | 17/5 | It costs # dollars.
It costs 2 pounds 50 pence. | 2 pounds 50 pence | 5/2 | It costs # pounds.
It weighs 2 pounds 8 ounces. | 2 pounds 8 ounces | 5/2 | It weighs # pounds.
He is 5 feet, 4 inches tall. | 5 feet, 4 inches | 16/3 | He is # feet tall.
绳子长2米8厘米。 | 2米8厘米 | 52/25 | 绳子长#米。
他跑了4分10秒。 | 4分10秒 | 25/6 | 他跑了#分。
他走了1时20分。 | 1时20分 | 4/3 | 他走了#时。
他有3元5角2分。 | 3元5角2分 | 88/25 | 他有#元。
"""
VALUES = """
The ropes are 3 m, 50 cm and 2 m long. | 3 50 2
She has a 2 m rope and 50 cm of tape. | 2 50
It is 2 m and 150 cm. | 2 150
It is between 1 m and 50 cm. | 1 50
He has 3 quarters and 2 dimes. | 3 2
Cats and dogs are in the ratio 3:10. | 3 10
A map has a 1:50 scale. | 1 50
He runs from five to ten miles. | 5 10
甲和乙的比是3:10。 | 3 10
What is the 10th term of 2, 4, 6? | 10 2 4 6
Ann is fifth in a line of 9. | 5 9
Ann is in 5th grade and eats 4 plums on the third day. | 4
How many days is it from March 3rd to April 12? | 3 12
On March 3 Ann eats 4 plums. | 4
小明排在第五，小红排第10个。 | 5 10
3月5日到4月2日有多少天？ | 5 2
A number has 4 hundreds and 3 tens. | 4 3
"""
TIMES = """
It starts at 6:45 p.m. | 6:45 p.m. | 1125 |
It starts at 12:10 am. | 12:10 am | 10 |
It starts at 18:45. | 18:45 | 1125 |
It starts at 06:30. | 06:30 | 390 |
It starts at 3pm. | 3pm | 900 |
It starts at 7 in the evening. | 7 | 1140 |
How long is it until noon? | noon | 720 |
It starts at 12:30. | 12:30 | 750 | either
It starts at 7 o'clock. | 7 o'clock | 420 | either
It starts at quarter past three. | quarter past three | 195 | either
It starts at ten to five. | ten to five | 290 | either
他下午3时20分出发。 | 下午3时20分 | 920 |
他上午9:30出发。 | 上午9:30 | 570 |
他8点半出发。 | 8点半 | 510 | either
"""
FACTS = """
A plank is 4 feet long. How many inches is that? | 12 inches in a foot
How many seconds are in an hour? | 3600 seconds in an hour
Ann has £4 and spends 85p. How much is left? | 100 pence in a pound
A cat weighs 9 pounds. How many ounces is that? | 16 ounces in a pound
Ann has 3 quarters and 2 dimes. How many cents is that? | 25 cents in a quarter; 10 cents in a dime
A mat is 80 cm by 50 cm. Find its area in square metres. | 10000 square centimetres in a square metre
Ann reads 20 pages a day. How many does she read in a week? | 7 days in a week
A train leaves at 9:15 and takes 2 hours. When does it arrive? | 60 minutes in an hour
How many legs have 3 cows and 4 hens? | 4 legs on a cow; 2 legs on a hen
Two angles of a triangle are 50° and 60°. Find the third. | 180 degrees in a triangle
How many days are in June? | 30 days in June
一条路长3千米，合多少米？ | 1千米是1000米
Ann has 3 cows and 4 hens. How many animals has she? |
Ann reads 2 hours a day for 5 days. How many hours is that? |
Ann walks 3 miles and Ben 4 km. Who walks further? |
The second race takes 5 minutes and the first takes 4. What is the total? |
"""
WORDS = (
    "3 20 1/2 12:30 0:05 kg g h min in p.m. noon to past half and , . ? $ 5th May 点 时 分 半 十 两 零 下午 第 月 日 元"
)


@pytest.mark.parametrize(("text", "written", "value", "masked"), rows(AMOUNTS))
def test_an_amount_in_several_units_is_one_quantity_in_the_largest(text, written, value, masked):
    problem = read(text)
    assert [(quantity.text, quantity.value) for quantity in problem.quantities] == [(written, Fraction(value))]
    assert problem.masked.replace(PLACEHOLDER, "#") == masked


@pytest.mark.parametrize(("text", "values"), rows(VALUES))
def test_lists_ratios_and_positions_are_plain_numbers(text, values):
    assert [str(quantity.value) for quantity in read(text).quantities] == values.split()


@pytest.mark.parametrize(("text", "written", "minutes", "either"), rows(TIMES))
def test_a_clock_time_counts_minutes_after_midnight(text, written, minutes, either):
    problem = read(text)
    (time,) = problem.quantities
    assert (time.kind, time.text, time.value, time.twelve_hour) == ("clock", written, int(minutes), bool(either))
    assert not problem.warnings


def test_the_full_stop_of_pm_still_ends_its_sentence():
    problem = read("It starts at 3 p.m. and ends at 5 p.m. How long is it?")
    assert problem.masked.replace(PLACEHOLDER, "#") == "It starts at # pm and ends at # pm. How long is it?"
    assert problem.question == "How long is it?"


@pytest.mark.parametrize(("text", "facts"), rows(FACTS))
def test_a_text_gets_the_facts_that_it_calls_for(text, facts):
    assert "; ".join(fact.text for fact in read(text).facts) == facts


def test_a_fact_is_masked_apart_from_the_text():
    problem = read("How many inches are in 4 feet?")
    assert [(fact.masked, fact.value) for fact in problem.facts] == [(f"foot {PLACEHOLDER} inches", 12)]
    assert problem.masked.count(PLACEHOLDER) == 1


def test_facts_are_few():
    assert len(read("Add 1 mm, 2 cm, 3 dm, 4 m and 5 km.").facts) == MAX_FACTS


def test_the_limit_counts_an_amount_once():
    assert len(read("Add " + ", ".join(["3 kg 250 g"] * 64)).quantities) == 64
    with pytest.raises(ProblemError, match="too many numbers"):
        read("Add " + ", ".join(["3 kg"] * 65))


def test_a_unit_is_kept_as_written():
    problem = read("Ann pays £4 for 2 kg of plums, 3 Feet of tape and 5 eggs, at 60 km/h.")
    assert [quantity.unit for quantity in problem.quantities] == ["£", "kg", "Feet", None, "km/h"]


def test_every_name_of_a_unit_gives_that_unit():
    metre = unit_named("meters")
    assert metre is unit_named("m") is unit_named("米")
    assert metre.is_symbol("m")
    assert metre.name(plural=False, like="meters") == "meter"
    assert unit_named("plums") is None


def test_each_part_has_its_own_facts():
    parts = read_parts("A rod is 4 feet long. (a) How many inches is it? (b) How many yards is it?", units=True)
    assert [[fact.value for fact in part.facts] for part in parts] == [[12], [3]]


def test_nothing_is_joined_or_added_unless_asked_for():
    problem = read_problem("At 9:15 it weighs 3 kg 250 g. How many grams is that?")
    assert [(quantity.value, quantity.unit) for quantity in problem.quantities] == [(3, None), (250, None)]
    assert not problem.facts


@settings(derandomize=True, max_examples=200, deadline=None)
@example(["noon", "p.m."], " ")
@example(["at", "noon", "midnight"], " ")
@given(st.lists(st.sampled_from(WORDS.split()), max_size=12), st.sampled_from(["", " "]))
def test_every_quantity_has_its_placeholder_and_its_span(words, gap):
    text = gap.join(words)
    for problem in read_parts(text, units=True):
        if isinstance(problem, Problem):
            assert problem.masked.count(PLACEHOLDER) == len(problem.quantities)
            assert all(quantity.text == text[quantity.start : quantity.end] for quantity in problem.quantities)
