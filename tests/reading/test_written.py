"""Written mathematics is read and worked out exactly, with no model."""

import math
from fractions import Fraction

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from modeling_mwp.algebra.operators import apply
from modeling_mwp.errors import ProblemError
from modeling_mwp.reading import read_problem
from modeling_mwp.solving.answers import written_solution
from modeling_mwp.solving.solution import read_value

seeded = settings(derandomize=True, max_examples=300, deadline=None, database=None)


def table(rows):
    return [tuple(row.replace("⏎", "\n").rsplit(" | ", 1)) for row in rows.strip().splitlines()]


def worked(text):
    problem = read_problem(text)
    assert problem.written is not None
    return written_solution(problem, problem.written)


SUMS = r"""
56 ÷ 7 = | 8
What is 5 - 12? | -7
14^2 | 196
What is 24 + 5 - 29? | 0
Evaluate: 3 × (8 + 4) − 10 ÷ 2 | 31
What is 3/4 ÷ 1/2? | 3/2
1/2 / 1/4 | 2
8/2/4/2 = | 1/2
6/-2 = | -3
6 ÷ 4/2 | 3
2 1/3 ÷ 1 1/6 = | 2
1½ + 2¾ | 17/4
-2 1/3 + 1 = ? | -4/3
(2+3)*4*(1+1) | 40
2 * 3 * 4 = ___ | 24
2**3**2 | 512
-2² + (-2)³ | -12
2^-1 + 10⁻² | 51/100
2/3^2 | 2/9
3x4 | 12
3 X 4 = ? | 12
3 x -4 = | -12
3 x (2 + 1) = | 9
2(3 + 4) | 14
(3)(4) | 12
(2) x 3 | 6
6 · 7 | 42
{[2 + 3] × (1 + 1)} ÷ 5 | 2
〔１２＋８〕×【３－１】＝ | 40
|5 - 12| + 1 | 8
√81 + ∛-27 + ³√8 | 8
2√(9 + 16) | 10
sqrt(16) + 1 | 5
What is 20% of 50? | 10
3/4 of 20 = | 15
200 × 15% | 30
0.333... × 6 | 2
0.1666... + 0.(3) = | 1/2
$3.50 + $2.25 = | 23/4
1,250 + 45 000 = | 46250
1,5 + 2,25 = | 15/4
345⏎+ 278⏎----- | 623
345⏎- 278 | 67
Find $\sqrt{81} + 4$. | 13
\(\frac{1 + \frac{1}{2}}{2^{1+1}} \times \left\{ 3 + 5 \right\}\) | 3
$$\sqrt[3]{27} \div 1\tfrac12 \cdot 50\%$$ | 1
$0.\overline{3} + 0.1\dot{6}$ | 1/2
<p>2<sup>3 + 1</sup> &minus; <sup>1</sup>&frasl;<sub>2</sub> =</p> | 31/2
<math><mfrac><mn>1</mn><mn>2</mn></mfrac><mo>+</mo><msup><mn>3</mn><mn>2</mn></msup></math> | 19/2
Simplify 12/18. | 2/3
Write 3/8 as a decimal. | 3/8
Write 45% as a fraction in its simplest form. | 9/20
Write 3/8 as a percentage. | 75/2
Q3. Work out 144 ÷ 12 [2 marks] | 12
7) 9 - 15 = ____ | -6
(2) -3 + 5 | 2
（2）（3+4）×5＝ | 35
? = 7 × 8 | 56
Mental maths 56 ÷ 7 = | 8
Warm-up: 7 - 9 | -2
Day 3 quiz⏎Calculate 7 - 9. Show your working. | -2
Tom has 5 apples. What is 3 - 4? | -1
**What's 7 - 9?** | -2
What is five minus twelve? | -7
What is 12 divided by 4 plus 5 squared? | 28
What is the square root of 49? | 7
What is 2/3 raised to the third power? | 8/27
Work out ten to the fifth power. | 100000
计算：125×8÷(20-15) | 200
用简便方法计算：25×44＝（  ） | 1100
5-12等于多少？ | -7
五减十二等于几？ | -7
93*4-58得多少． | 314
把3/8化成小数。 | 3/8
"""
EQUATIONS = r"""
__ - 9 = 14 | 23
20 - _ = 14 | 6
（ ）+ 7 = 16 | 9
□ ÷ 4 = 6 | 24
24 ÷ ☐ = 6 | 4
△ + △ + 3 = 11 | 4
3/4 = ?/12 | 9
12 = 5 + ? | 7
? x 3 = 12 | 4
3 x ? = 12 | 4
8 + 4 = [ ] + 5 | 7
?% of 360 = 90 | 25
Solve for m: 4m + 7 = 2m + 31 | 12
Find x: 3x - 4 = 8 | 4
4 x n = 12 | 3
x = 3 x 4 | 12
3(x + 2) = 18 | 4
5 - 2y = 3(y - 5) | 4
x/2 + x/3 = 10 | 12
(1/2)x - 1 = -x | 2/3
x/(x + 2) = 3/4 | 6
Solve $\frac{2x + 1}{3} = 5$. | 7
√x = 7 | 49
x³ = -27 | -3
x^2 - 6x + 9 = 0 | 3
What number makes this true? 6 × ___ = 42 | 7
Fill in the blank: 0.5 + ... = 2 | 3/2
Solve 2x = 8. What is x? | 4
If 2x = 10, what is x + 3? | 8
Evaluate 3a + 2 when a = 4. | 14
3:4 = x:12 | 9
解方程：3x-5=x+9 | 7
解比例：x：3=4：6 | 2
3.48÷多少=0.348 | 10
□÷6=12……2，□里应填多少？ | 74
__ ÷ 6 = 12 r 2 | 74
"""


@pytest.mark.parametrize(("text", "value"), table(SUMS) + table(EQUATIONS))
def test_the_value_is_exact_and_certain(text, value):
    solution = worked(text)
    assert (solution.exact, solution.confidence, solution.warnings) == (value, 1, [])
    assert "Confidence: 100%" in str(solution)
    for step in solution.steps:
        assert apply(step.op, read_value(step.left), read_value(step.right)) == read_value(step.result)
        for number, source in ((step.left, step.left_source), (step.right, step.right_source)):
            assert source.kind != "quantity" or solution.quantities[source.index].value == number
    assert [solution.problem[q.start : q.end] for q in solution.quantities] == [q.text for q in solution.quantities]
    assert read_problem(text).masked.count("\ufffc") == len(solution.quantities)


@pytest.mark.parametrize(
    ("text", "steps"),
    [
        ("1 + 2 + 3 × (9 - 5)^2", ["9 - 5 = 4", "4 ^ 2 = 16", "3 × 16 = 48", "1 + 2 = 3", "3 + 48 = 51"]),
        ("√81 + 4", ["√81 = 9", "9 + 4 = 13"]),
        ("3(x + 2) = 18", ["18 ÷ 3 = 6", "6 - 2 = 4"]),
        ("2m + 31 = 4m + 7", ["31 - 7 = 24", "4 - 2 = 2", "24 ÷ 2 = 12"]),
    ],
)
def test_steps_come_in_the_usual_order(text, steps):
    assert list(map(str, worked(text).steps)) == steps


def test_an_irrational_value_is_not_called_exact():
    assert (worked("√2 + π").exact, worked("√2 + π").answer) == (None, math.sqrt(2) + math.pi)
    assert worked("√2 × √8").answer == 4


def test_an_ambiguous_notation_is_pointed_out():
    assert (worked("6 ÷ 2(1 + 2)").answer, len(worked("6 ÷ 2(1 + 2)").warnings)) == (9, 1)


ERRORS = """
4 ÷ 0 | divides by zero
What is 4/0? | divides by zero
5 ÷ (3 - 3) = | divides by zero
√-4 | no real square root
x + 1 = x + 2 | no solution
0 × __ = 5 | no solution
0 ÷ x = 5 | no solution
√x = -2 | no solution
x² = -4 | no solution
2(x + 1) = 2x + 2 | infinitely many
0 × ? = 0 | infinitely many
x² = 49 | more than one solution: -7 and 7
x^2 - 5x + 6 = 0 | more than one solution: 2 and 3
x + y = 10 | more than one unknown
__ + __ = 10 | more than one unknown
2^x = 8 | in an exponent
Simplify 3x + 2x | no equation gives its value
3 + 4 = 8 | two sides are not equal
3 + × 4 = | where a number should come
(3 + 4 × 2 = | should come
9^9^9 | over the limit
"""


@pytest.mark.parametrize(("text", "cause"), table(ERRORS))
def test_mathematics_without_one_answer_says_why(text, cause):
    with pytest.raises(ProblemError, match=cause):
        read_problem(text)


STORIES = r"""
A dish holds 3 x 10^5 cells and a flask 2.5 × 10⁴. How many are there? | 300000 25000
Each jug holds 0.333... litres. How many litres do 9 hold? | 1/3 9
A rod is $\sqrt{49}$ cm long. How long are 3? | 7 3
A box holds 2³ pens (or 5 + 3) and a bag (12 - 2) × 4. How many? | 8 8 40
The change is -3 + 5 in 4 days. How much? | 2 4
一块地有1.2×10^3平方米，平均分成4份，每份多少？ | 1200 4
720+15与14的积，和是多少？ | 720 15 14
Ana reads pages 20-35. How many is that? | 20 35
What is the area of a 2x4 plank? | 2 4
A rug is 5 × 3 m. What is its perimeter? | 5 3
On 3/4/2020 the ratio was 3:4 with 28 in all. How many are red? | 3 4 28
A taxi costs 3 + 2 dollars a mile. What do 5 miles cost? | 3 2 5
A coat costs $20 + 5% tax. What is paid? | 20 1/20
What is the remainder of 53 ÷ 6? | 53 6
What is the last digit of 7^100? | 7 100
If a * b means a + 2b, what is 3 * 4? | 2 3 4
Tom's age x has 2x + 3 = 13. How old is he next year? | 2 3 13
What is 3 m + 20 cm? | 3 20
He had $1.55... and spent $1. What is left? | 31/20 1
"""


@pytest.mark.parametrize(("text", "values"), table(STORIES))
def test_in_a_story_an_expression_is_one_quantity_and_the_model_decides(text, values):
    problem = read_problem(text)
    assert (problem.written, [str(quantity.value) for quantity in problem.quantities]) == (None, values.split())


# A drawn tree is its value, and its text in the drawn style with how tightly that text binds.
STYLES = st.fixed_dictionaries(
    {
        "times": st.sampled_from(["×", "x", "*", "·", r"\times ", r"\cdot "]),
        "divide": st.sampled_from(["÷", r"\div ", " / ", "frac"]),
        "minus": st.sampled_from("-−"),
        "space": st.sampled_from(["", " "]),
        "brackets": st.sampled_from(["()", "[]", "{}", "（）", (r"\left(", r"\right)")]),
        "power": st.sampled_from(["^{}", "^{{{}}}", "**{}", "superscript"]),
        "root": st.sampled_from(["√({})", r"\sqrt{{{}}}"]),
        "fraction": st.sampled_from(["{}/{}", r"\frac{{{}}}{{{}}}"]),
    }
)
FRAMES = ["{} =", "What is {}?", "Q4. Work out {}.", "{} = ___", "? = {}", "计算：{}", "{}＝（ ）", r"Evaluate \({}\)"]
proper = st.fractions(0, 1, max_denominator=9).filter(lambda value: value.denominator > 1)
NUMBERS = st.one_of(
    st.tuples(st.just("whole"), st.integers(0, 2000)),
    st.tuples(st.sampled_from(["decimal", "percent", "negative", "root"]), st.integers(1, 300)),
    st.tuples(st.sampled_from(["fraction", "mixed"]), proper),
)
TREES = st.recursive(
    NUMBERS,
    lambda trees: st.tuples(st.sampled_from("+-*/"), trees, trees) | st.tuples(st.just("^"), trees, st.integers(2, 3)),
    max_leaves=6,
)


def printed(tree, style):
    kind, first, *rest = tree

    def inside(part, binding):
        value, text, binds = printed(part, style)
        return value, text if binds >= binding else text.join(style["brackets"])

    if kind in ("fraction", "mixed"):
        whole = 2 * (kind == "mixed")
        return whole + first, f"{whole or ''} ".lstrip() + style["fraction"].format(*first.as_integer_ratio()), 2.5
    if not rest:
        return {
            "whole": (Fraction(first), f"{first:,}", 4),
            "decimal": (Fraction(first, 100), f"{first / 100:.2f}", 4),
            "percent": (Fraction(first, 100), f"{first}%", 3),
            "negative": (Fraction(-first), f"{style['minus']}{first}", 0),
            "root": (Fraction(first), style["root"].format(first * first), 3),
            "unknown": (Fraction(first), style.get("unknown"), 4),
        }[kind]
    if kind == "^":
        (base, text), (exponent,) = inside(first, 4), rest
        power = "²³"[exponent - 2] if style["power"] == "superscript" else style["power"].format(exponent)
        return base**exponent, text + power, 3
    binding = 1 if kind in "+-" else 2
    (a, left), (b, right) = inside(first, binding), inside(rest[0], binding + 0.1)
    assume(b or kind != "/")
    value = {"+": a + b, "-": a - b, "*": a * b, "/": a / (b or 1)}[kind]
    sign = {"+": "+", "-": style["minus"], "*": style["times"], "/": style["divide"]}[kind]
    if sign == "frac":
        return value, rf"\frac{{{left}}}{{{right}}}", 3
    return value, f"{left}{style['space']}{sign}{style['space']}{right}", binding


@seeded
@given(TREES.filter(lambda tree: len(tree) == 3), STYLES, st.sampled_from(FRAMES))
def test_any_expression_in_any_style_gives_its_value(tree, style, frame):
    value, text, _ = printed(tree, style)
    assume(abs(value) < 1e60)
    assert worked(frame.format(text)).exact == str(value)


@seeded
@given(
    st.integers(1, 50),
    st.lists(st.tuples(st.sampled_from("+-*/"), st.integers(1, 30), st.booleans()), min_size=1, max_size=3),
    STYLES,
    st.sampled_from(["n", "y", "□", "__", "?"]),
)
def test_any_equation_in_one_unknown_gives_it_back(solution, steps, style, unknown):
    tree = ("unknown", solution)
    for op, number, on_left in steps:
        tree = (op, tree, ("whole", number)) if on_left else (op, ("whole", number), tree)
    space = " " if unknown.isalpha() and style["times"] == "x" else style["space"]
    value, text, _ = printed(tree, style | {"unknown": unknown, "space": space})
    assert worked(f"{text} = {value}").answer == solution
