"""Quantities: what is read as one, at what value, and what is left alone."""

import json
from fractions import Fraction
from pathlib import Path

import pytest

from modeling_mwp.errors import ProblemError
from modeling_mwp.limits import MAX_CHARACTERS, MAX_DIGITS, MAX_QUANTITIES
from modeling_mwp.reading import read_problem
from modeling_mwp.reading.problem import PLACEHOLDER

SAMPLES = [
    json.loads(line) for line in (Path(__file__).parents[1] / "fixtures/reading.jsonl").read_text("utf-8").splitlines()
]


def table(rows: str) -> list[tuple[str, ...]]:
    return [tuple(cell.strip() for cell in row.split(" | ")) for row in rows.strip().splitlines()]


def values(text: str) -> list[Fraction]:
    return [quantity.value for quantity in read_problem(text).quantities]


@pytest.mark.parametrize("sample", SAMPLES, ids=[sample["kind"] for sample in SAMPLES])
def test_sample_yields_its_quantities_without_a_warning(sample: dict) -> None:
    assert values(sample["problem"]) == [Fraction(value) for value in sample["quantities"]]
    assert read_problem(sample["problem"]).warnings == ()


DIGITS = r"""
A TV costs $1,299.99 and a cable $9.99. | 1299.99 9.99
There were 1,200 fans, 300 left and 45,000,000 watched. | 1200 300 45000000
He has 1 000 000 nails, 12 500 bricks and 1,00,000 pins. | 1000000 12500 100000
It costs 4,50 € and weighs 0,125 kg. | 4.5 0.125
It costs 50p, £1.20, ₹40, Rs 1,200/- and USD 30. | 50 1.2 40 1200 30
A $5k car and a $2.5M house cost less than $3 bn. | 5000 2500000 3000000000
Jo ran 3km,4km and 5km. | 3 4 5
Tom has5 apples and 3oranges. | 5 3
Jo has $5 and Al has $7. | 5 7
It is .5 of it and 0.25 more. | 0.5 0.25
A room of 12m2 holds 5 cm^3 and 7 ft². | 12 5 7
What is 5² + 3^2? | 5 2 3 2
What is 28/7? | 28 7
What is 3x4+2*5? | 3 4 2 5
The ratio is 3:4 and there are 28. | 3 4 28
Mix sand and cement 3:10. | 3 10
Use 1½ cups, 2 ¾ cups, 1-1/2 cups and 2 1/4cups. | 3/2 11/4 3/2 9/4
Use ³⁄₄, 1/3rd, 2⁄5 and 1 and 1/2. | 3/4 1/3 2/5 3/2
Use $2\frac{1}{4}$ and \(\dfrac{3}{8}\) and $\frac12$. | 9/4 3/8 1/2
It is $\$20$ with $15\%$ off $1{,}000$ and $5\text{ kg}$. | 20 0.15 1000 5
It is 12.5 %, 33 1/3%, ½% or 5 percentage points. | 0.125 1/3 0.005 5
It grows 10-15% a year. | 0.1 0.15
It was −3, then -2°C, then –5, with -$20 and $-5 in the bank. | -3 -2 -5 -20 -5
Take %20 off ${3 \over 4}$ of 3·5 cm. | 0.2 3/4 3.5
What is 20 - 5? | 20 5
Read pages 20 - 35, 40–50 and 5 to 10. | 20 35 40 50 5 10
A 5-year-old has 3 shares—4 toys. | 5 3 4
He has ٣ figs and ４２ dates. | 3 42
"""
WORDS = """
Add twenty-one, twenty one and one hundred and five. | 21 21 105
Add a hundred, fifteen hundred, half a million and 2 lakh. | 100 1500 500000 200000
It is one hundred twenty-three thousand four hundred fifty-six. | 123456
Pick between one hundred and two hundred. | 100 200
He has twenty five-dollar bills and twenty five dollars. | 20 5 25
It holds two point five litres. | 2.5
Buy two dozen, half a dozen and a dozen and a half at $3 per dozen. | 24 6 18 3 12
Buy two and a half dozen. | 30
Al has twice as many, double the number and thrice that. | 2 2 3
It doubled, then tripled, then was halved. | 2 3 1/2
He has one and a half times as many. | 3/2
It took an hour and a half, two hours and a half and half an hour. | 3/2 5/2 1/2
Add one-half, one fourth, 3 fourths, five sixths and a tenth. | 1/2 1/4 3/4 5/6 1/10
He ran a quarter mile and three-quarters of a mile. | 1/4 3/4
He ate three quarter-pound burgers. | 3 1/4
It is twenty per cent or one hundred percent. | 0.2 1
It was minus six, negative 4, then 5 degrees below zero. | -6 -4 -5
What is 10 minus 4? | 10 4
I HAVE TWELVE EGGS AND USE HALF. | 12 1/2
She has one dog and gave one to Al. | 1 1
The city has 2.5 million people and gains 1 million. How many million now? | 2.5 1
Add 1 million 200 thousand, then 3 thousand 500, then 2 hundred and 50. | 1200000 3500 250
Add one million 200 thousand to 1 million 2 hundred 50 thousand. | 1200000 1250000
It had 5 million 3 years ago, 3 hundreds and 7 twenties. | 5000000 3 300 7
He won 5 grand, 2 grand pianos, 1.5M views and a million and a half. | 5000 2 1500000 1500000
He is paid time-and-a-half, time and a half or double time. | 3/2 3/2 2
He ate a pizza and a half in an hour and a quarter. | 3/2 5/4
He has 2 bags and a half of flour, 2 figs and a half of a melon. | 5/2 2 1/2
It rose threefold, to half as many again as a baker's dozen. | 3 3/2 13
A baker's dozen is 13. | 13
It is point five, nought point five, 2 point 5 or two point twenty-five. | 0.5 0.5 2.5 2.25
It is half a percent, 10 to 15 percent or 20 pc off. | 0.005 0.1 0.15 0.2
Add 10 to 15% of 80. | 10 0.15 80
He gave half to 3 boys. | 1/2 3
"""
NOT_QUANTITIES = """
One day Tom found 5 shells. No one came. Each one is red. | 5
The bigger one holds 4 and a medium one holds 3. | 4 3
One of the boxes has 5 pens. | 5
One holds 5 and the other holds 7. | 5 7
A third friend brings 5 and the tenth has 3. | 5 3
Two fifth graders scored 4 in the first half. | 2 4
The twenty-first guest and the twenty-third get 5. | 5
He has three quarters and two dimes. | 3 2
A gumball costs a quarter. He buys 4. | 4
A double room costs $80. He hit 3 doubles. | 80 3
Dozens of cats and hundreds of dogs eat 2 meals. | 2
At 9 a.m. a shop had 30 buns. By 5 p.m. it sold 12. | 30 12
At half past two, or at 5 o'clock, he ate 4. | 4
At seven thirty he ate 4. | 4
The bus leaves at 08.30 with 40 people. | 40
On March 3 he had 5. In May 30 students came. On 4 July 2020 he had 6. | 5 30 6
In the 1990s Class 4B had 28 sheets of A4 and 3D glasses. | 28
Find 10 ÷ 3 to 2 decimal places. | 10 3
"""
CHINESE = """
甲乙两地相距三百六十千米，一辆汽车两小时行了一半。 | 360 2 1/2
小明买了三本书和一支笔，是小红的两倍，十分高兴。 | 3 1 2
一个工程队第一天修了三千米，五年级有一些三角形。 | 3
有3.5万，1亿2000万，两万五，三千零五，一百二，3万5000。 | 35000 120000000 25000 3005 120 35000
产值3.5万元，增加2万元，共多少万元？ | 3.5 2
打八五折，7.5折，打对折，增产三成五，二成。 | 0.85 0.75 0.5 0.35 0.2
有3分之1，二又三分之一，百分之十二点五，千分之三。 | 1/3 7/3 0.125 0.003
用了两个半小时，又用半小时。 | 5/2 1/2
气温零下5度，-3℃，负二。 | -5 -3 -2
上午8:30出发，3月5日到，下午3点半有20人。 | 20
分别是120，130，140，还有１，２５０个。 | 120 130 140 1250
三(2)班有40人，六一儿童节每两人一组。 | 40 2
张三有5元，百货商店有二百五十千克，星期三买三点五米。 | 5 250 3.5
一个数的三倍加五等于二十。 | 3 5 20
四年级一班有45人，二班有42人。 | 45 42
三块五，3元5角，三元五角八分，12块5，十块零五分，三块半，八毛五。 | 3.5 3.5 3.58 12.5 10.05 3.5 8.5
一米五，一米七五，1米05，三斤二两，两块五一本。 | 1.5 1.75 1.05 3.2 2.5
每支3元一共买5支，5元一支，10元三斤，3块三明治，5元半斤。 | 3 5 5 10 3 3 5 1/2
翻了一番，翻两番，是双倍，走了一刻钟，买两打鸡蛋和半打铅笔。 | 2 4 2 15 24 6
3路公交车上有三男四女，小红有一个。 | 3 4 1
一个两位数，十位是3，个位是5。 | 3 5
"""
BENCHMARKS = """
用去(1/5)，还剩1(1/2)米，是20%．3天用完． | 1/5 3/2 0.2 3
25加上45/6的商，和=？ | 25 45 6
a gains 10 % of 2 / 3 of rs . 36 and 1 , 000 . | 0.1 2/3 36 1000
if a - 5 is - 3 and b = - 2 , find 33 ( 1 / 3 ) % . | 5 -3 -2 1/3
the list is 100 , 200 , 300 . | 100 200 300
"""


@pytest.mark.parametrize(
    ("text", "expected"), [row for rows in (DIGITS, WORDS, NOT_QUANTITIES, CHINESE, BENCHMARKS) for row in table(rows)]
)
def test_ordinary_form_is_read_without_a_warning(text: str, expected: str) -> None:
    assert values(text) == [Fraction(value) for value in expected.split()]
    assert read_problem(text).warnings == ()


DOUBTFUL = """
It costs 4,50 € and 1.250 € more. | 4.5 1250 | 1.250
It costs 1.234,56 euros. | 1234.56 | 1.234,56
It costs 2.500 euros. | 2.5 | 2.500
Add 1,2,3 and 4. | 1 2 3 4 | 1,2,3
He got 3,50 back. | 3.5 | 3,50
On 3/4/2020 he had 6. | 6 | 3/4/2020
He took 5k steps. | 5000 | 5k
He ran a 5k race. | 5 | 5k
He took 2e3 steps. | 2000 | 2e3
He buys 3 250 ml cans. | 3 250 | 3 250
He ate 2 1/2-pound steaks. | 5/2 | 2 1/2
He had 20 -5 in all. | 20 5 | minus
They share 26 sweets 3:10. | 26 | 3:10
A film runs from 7:30 to 9:15 with 2 breaks. How long is it? | 2 | 7:30
He works from 9 am to 5 pm at $12 an hour. | 9 5 12 | clock
She climbs from the 3rd floor to the 9th in 60 seconds. | 60 | 3rd
From March 3 to March 9 he reads 5 a day. How many days is that? | 5 | date
It has 2.5 million and gains 500,000. How many million now? | 2.5 500000 | scale
来了七八个人，每人5元。 | 5 | 七八
They have 2 million and 500 thousand. | 2000000 500000 | 2 million
He has two hundred 20 kg bags. | 200 20 | two hundred
He has a couple of dogs and 3 cats. | 3 | a couple
He has a couple dozen eggs. | 24 | a couple
月薪1w，花了3000。 | 10000 3000 | 1w
小明有五苹果，吃了2个。 | 2 | 五
小明有5个小红比他多3个小红有几个 | 5 3 | punctuation
"""


@pytest.mark.parametrize(("text", "expected", "named"), table(DOUBTFUL))
def test_ambiguous_form_gets_its_likeliest_reading_and_a_warning(text: str, expected: str, named: str) -> None:
    assert values(text) == [Fraction(value) for value in expected.split()]
    assert any(named in warning for warning in read_problem(text).warnings)


SPANS = r"""
It costs $4.50 now. | 4.50 | number | It costs $# now.
It is 15 per cent off. | 15 per cent | percent | It is #% off.
It weighs 2kg. | 2 | number | It weighs # kg.
It is **¾** full. | ¾ | fraction | It is # full.
It is $\frac{2}{3}$ full. | \frac{2}{3} | fraction | It is # full.
He has twice as many. | twice | number | He has # times as many.
The price doubled. | doubled | number | The price multiplied by #.
He has two dozen eggs. | two dozen | number | He has # eggs.
He owes -£20. | -£20 | number | He owes $#.
He gets time-and-a-half. | time-and-a-half | fraction | He gets # times the rate.
每支三块五。 | 三块五 | number | 每支#块。
每支3元5角。 | 3元5角 | number | 每支#元。
打八折出售。 | 八折 | percent | 打#折出售。
占百分之四十。 | 百分之四十 | percent | 占#%。
"""


@pytest.mark.parametrize(("text", "span", "kind", "masked"), table(SPANS))
def test_span_kind_and_mask(text: str, span: str, kind: str, masked: str) -> None:
    problem = read_problem(text)
    (quantity,) = problem.quantities
    assert (text[quantity.start : quantity.end], quantity.text, quantity.kind) == (span, span, kind)
    assert problem.masked == masked.replace("#", PLACEHOLDER)


def test_markers_in_the_text_are_only_text() -> None:
    problem = read_problem(f"A <quant> and a [SEP]{PLACEHOLDER} cost 5.")
    assert problem.masked == f"A <quant> and a [SEP] cost {PLACEHOLDER}."


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "must be a string"),
        (b"5 apples", "must be a string"),
        ("", "empty"),
        (" \n\u200b\x00\ud800", "empty"),
        ("How many apples are left?", "no quantity"),
        ("How long is it from 7:30 to 9:15?", "no quantity.*clock time"),
        ("He ate 3/0 of it.", "zero denominator"),
        ("吃了零分之三。", "zero denominator"),
        ("5 " + "a" * MAX_CHARACTERS, f"{MAX_CHARACTERS:,} characters"),
        ("Add " + "5, " * (MAX_QUANTITIES + 1), f"{MAX_QUANTITIES} quantities"),
        ("Add " + "9" * (MAX_DIGITS + 1), f"{MAX_DIGITS} digits"),
        ("Add 1/" + "9" * 9000, f"{MAX_DIGITS} digits"),
        ("Add 1e999.", f"{MAX_DIGITS} digits"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_refusal_names_its_cause(text: str, cause: str) -> None:
    with pytest.raises(ProblemError, match=cause):
        read_problem(text)


def test_input_at_the_limits_is_read() -> None:
    assert len(values("Add " + "5, " * MAX_QUANTITIES)) == MAX_QUANTITIES
    assert values("Add " + "9" * MAX_DIGITS) == [10**MAX_DIGITS - 1]
    assert values("Add 5 ".ljust(MAX_CHARACTERS, "a")) == [5]


LANGUAGES = """
5 pens, $2 each. Total? | en
José y María: 5 tacos, 3 burritos. Total? | en
小明 has 5 apples and eats 2. How many are left? | en
Tom有5个apple，还剩几个？ | zh
Juan tiene 5 manzanas y compra 3. ¿Cuántas tiene? | other
Paul a 5 pommes et en achète 3. Combien en a-t-il ? | other
Tom hat 5 Äpfel und kauft 3. Wie viele? | other
У Маши 5 яблок и 3 груши. Сколько? | other
りんごを5個持っています。全部で何個ですか。 | other
사과가 5개 있습니다. 몇 개입니까? | other
"""


@pytest.mark.parametrize(("text", "language"), table(LANGUAGES))
def test_language(text: str, language: str) -> None:
    assert read_problem(text).language == language
