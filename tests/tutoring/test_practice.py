import re
from dataclasses import dataclass, replace
from fractions import Fraction

import pytest

from modeling_mwp import MwpError, practice
from modeling_mwp.loading import load_checkpoint
from modeling_mwp.solving.replay import replay
from modeling_mwp.tutoring.practice import make_practice

JARS = "Anna has 18 jars. She buys 7 more and 4 break. How many jars has Anna now?"


@dataclass
class Oracle:
    """Solves every text by one working, in which `{0}` is the text's first quantity."""

    working: str

    def solve(self, texts):
        featurizer = load_checkpoint("small").featurizer
        values = [[f"({one.value})" for one in featurizer.read(text).quantities] for text in texts]
        return [replay(featurizer, text, self.working.format(*own)) for text, own in zip(texts, values, strict=True)]


def made(text, working, count=8):
    return make_practice(Oracle(working), text, count, 0)


def values(solution):
    return [Fraction(one.value) for one in solution.quantities]


def test_numbers_and_names_change_and_the_seed_decides_how():
    first = practice(JARS, 10, model="small")
    assert len({tuple(values(one)) for one in first} - {(18, 7, 4)}) == 10
    assert all(one.answer == sum(values(one)) - 2 * values(one)[2] > 0 for one in first)
    assert all(
        re.fullmatch(r"(\w+) has \d\d jars. She buys \d more and \d break. .* \1 now\?", one.problem) for one in first
    )
    assert len({one.problem.split()[0] for one in first}) > 5
    assert first == practice(JARS, 10, model="small") != practice(JARS, 10, seed=1, model="small")


def test_whole_steps_stay_whole_and_none_turns_negative():
    for one in made("A box of 432 pins loses 48. The rest go into 12 tins. How many are in a tin?", "({0}-{1})/{2}"):
        assert all(Fraction(step.result).denominator == 1 and Fraction(step.result) > 0 for step in one.steps)


@pytest.mark.parametrize(
    ("text", "working", "form"),
    [
        ("A hat costs $12.50 and a bag $1,200. What do both cost?", "{0}+{1}", r"\$\d\d\.\d0 and a bag \$\d,\d00\."),
        ("A $80 coat has 15% off. What is saved?", "{0}*{1}", r"(An \$8|A \$[1-79])\d coat has \d[05]% off"),
        ("There are 12 inches in a foot. How many inches are in 5 feet?", "{0}*{1}", r"are 12 inches in a foot"),
        ("Bo has 14 figs. Cy has twice as many. How many has Cy?", "{0}*{1}", r"Cy has twice as many"),
        ("A pen costs $13. Bo pays with a $50 bill. What is his change?", "{1}-{0}", r"a \$50 bill"),
        ("Bo runs 12 km on 5 days a week. How far is that in a week?", "{0}*{1}", r"on [2-6] days a week"),
        ("Bo had forty-one figs and ate sixteen. How many are left?", "{0}-{1}", r"had [a-z-]+ figs and ate [a-z-]+\."),
        ("In 3 tests Bo got 12, 15 and 18. What is his mean?", "({1}+{2}+{3})/{0}", r"In 3 tests"),
        ("Ann, Ben and Cy share 24 figs among the 3 of them. How many each?", "{0}/{1}", r"the 3 of them"),
        ("From Monday to Friday, 5 days in all, Bo earns $40 a day. How much is that?", "{0}*{1}", r"5 days in all"),
        ("小明从周一到周五，5天共看了60页书，平均每天看多少页？", "{1}/{0}", r"周五，5天"),
        ("A football team has 11 players. How many players are in 6 teams?", "{0}*{1}", r"has 11 players"),
        ("小红每天读12页书，一个星期（7天）读多少页？", "{0}*7", r"（7天）"),
        ("小明有36本书，借出去1/4，借出去多少本？", "{0}*{1}", r"有\d\d本书，借出去\d/\d"),
    ],
)
def test_forms_and_facts_stay(text, working, form):
    assert [one.problem for one in made(text, working) if not re.search(form, one.problem)] == []


def test_a_total_that_is_stated_and_not_needed_stays_true():
    for one in made("Of 30 pupils, 18 are girls and 12 are boys. How many more are girls?", "{1}-{2}"):
        assert values(one)[0] == sum(values(one)[1:])


def test_a_triangle_can_still_be_drawn_and_a_parent_is_still_grown():
    for one in made("A triangle has sides of 5 cm, 6 cm and 7 cm. What is its perimeter?", "{0}+{1}+{2}"):
        assert one.answer > 2 * max(values(one))
    for one in made("Amy is 9 years old. Her mother is 4 times as old. How old is her mother?", "{0}*{1}", 4):
        assert 25 <= one.answer <= 47


def test_a_pattern_keeps_its_rule():
    for a, b, c, d in map(values, made("What comes next: 20, 24, 28, 32?", "next({0},{1},{2},{3})")):
        assert b - a == c - b == d - c


def test_equations_keep_whole_solutions():
    text = "The sum of a pair of numbers is 52 and their difference is 8. What is the larger?"
    assert all(
        one.answer == sum(values(one)[-2:]) / 2 == int(one.answer) for one in made(text, "x+y={0}; x-y={1}; x", 3)
    )


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("A ship carries 26 sheep and 10 goats. How old is the captain?", {}, "doubtful|has no answer"),
        ("How many inches are in 1 foot?", {}, "only 0 sound problems"),
        (JARS, {"count": 0}, "count is 0"),
        (JARS, {"seed": "a"}, "seed is 'a'"),
    ],
)
def test_it_refuses_with_the_cause(text, options, cause):
    with pytest.raises(MwpError, match=cause):
        practice(text, model="small", **options)


def test_a_solution_that_is_barely_past_doubt_gives_no_practice():
    class Unsure(Oracle):
        def solve(self, texts):
            return [replace(one, confidence=0.72) for one in super().solve(texts)]

    with pytest.raises(MwpError, match="confidence is 72%, under 75%"):
        make_practice(Unsure("{0}+{1}-{2}"), JARS, 3, 0)
