import json
import os
import random
import re
import subprocess
import sys
from collections import Counter
from fractions import Fraction
from itertools import groupby
from pathlib import Path
from statistics import median
from typing import Any

import pytest

from modeling_mwp.algebra.expression import evaluate, format_expression, leaves, operations
from modeling_mwp.algebra.parsing import parse_equation
from modeling_mwp.data.generator import generate_problems
from modeling_mwp.data.generator.grammar import conjugate, expand, singular
from modeling_mwp.data.generator.people import Person, name_people
from modeling_mwp.data.generator.vocabulary import Wording
from modeling_mwp.data.generator.world import World, describe
from modeling_mwp.reading import read_problem

Rows = list[dict[str, Any]]
CONSTANTS = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 16, 24, 25, 30, 52, 60, 100, 180, 365, 1000}


@pytest.fixture(scope="module")
def rows() -> Rows:
    return generate_problems(8000, seed=7)


def used_numbers(row: dict[str, Any]) -> set[Fraction]:
    return {leaf.value for leaf in leaves(parse_equation(row["equation"]))}


def numbers_in_text(row: dict[str, Any]) -> set[Fraction]:
    return {quantity.value for quantity in read_problem(row["problem"]).quantities}


def test_a_seed_fixes_the_rows_and_a_larger_count_only_adds_to_them(rows: Rows) -> None:
    assert generate_problems(50, seed=7) == rows[:50]
    assert generate_problems(1, seed=8)[0]["problem"] != rows[0]["problem"]
    assert generate_problems(0, seed=7) == []


def test_another_process_gives_the_same_rows(rows: Rows) -> None:
    code = "import json, modeling_mwp.data.generator as g; print(json.dumps(g.generate_problems(500, 7)))"
    environment = os.environ | {"PYTHONHASHSEED": "123"}
    output = subprocess.check_output([sys.executable, "-c", code], env=environment, cwd=Path(__file__).parents[2])
    assert json.loads(output) == rows[:500]


def test_a_negative_count_is_refused() -> None:
    with pytest.raises(ValueError, match="count is -1"):
        generate_problems(-1, seed=0)


def test_equations_give_their_answers_with_no_step_below_zero(rows: Rows) -> None:
    for row in rows:
        expression = parse_equation(row["equation"])
        assert float(evaluate(expression)) == row["answer"]
        assert all(evaluate(step) > 0 for step in operations(expression)), row


def test_every_number_of_an_equation_is_in_the_text_or_a_constant(rows: Rows) -> None:
    for row in rows[:1500]:
        assert used_numbers(row) <= numbers_in_text(row) | CONSTANTS, row


def test_most_problems_hold_a_number_that_does_not_matter(rows: Rows) -> None:
    assert sum(bool(numbers_in_text(row) - used_numbers(row)) for row in rows[:500]) > 250


def test_a_story_has_several_adjacent_questions_with_different_answers(rows: Rows) -> None:
    assert all(re.fullmatch(r"generated:7:\d+:\d", row["id"]) for row in rows)
    stories = [(key, list(group)) for key, group in groupby(rows, lambda row: row["id"].split(":")[2])]
    assert len(dict(stories)) == len(stories) < len(rows) / 2
    assert all(len({row["answer"] for row in story}) == len(story) for _, story in stories)


def test_half_take_one_step_and_a_third_take_two(rows: Rows) -> None:
    steps = Counter(len(operations(parse_equation(row["equation"]))) for row in rows)
    assert steps[1] / len(rows) == pytest.approx(0.5, abs=0.03)
    assert steps[2] / len(rows) == pytest.approx(0.33, abs=0.03)
    assert max(steps) >= 8


def test_texts_are_finished_prose(rows: Rows) -> None:
    for row in rows:
        assert not re.search(r"[\[\]{}|@#&^_]|  | [,.?]|^[a-z]|[^.?]$", row["problem"]), row
    assert 20 <= median(len(row["problem"].split()) for row in rows) <= 50


def test_answers_agree_with_a_reader_that_knows_nothing_of_the_generator(rows: Rows) -> None:
    """For stories of one owner and one thing: add the gains, take away the losses, and compare with the label."""
    signs = dict.fromkeys(("bought", "found", "got", "won", "received", "made", "picked", "earned", "ordered"), 1)
    signs |= dict.fromkeys(("lost", "sold", "ate", "gave", "gave away", "donated", "used", "spent", "lent"), -1)
    checked = 0
    for row in rows + generate_problems(12000, seed=1):
        text = row["problem"]
        story = re.search(r"^(\D*) had (\d+) (\w+)(.*)[Hh]ow many \3 d\w+ [\w ]+ have (?:left|now|in the end)\?", text)
        if not story or re.search(r"\b(some|few|several|each|than|had|has)\b", story[1] + story[4]):
            continue
        event = rf"({'|'.join(signs)}) (?:another )?(\d+)(?: more)?(?: {story[3]}| of them| of the {story[3]}|\.)"
        events = re.findall(event, story[4])
        if len(events) == len(numbers_in_text(row)) - 1 and not re.search(r"(to|from) [A-Z]", text):
            assert row["answer"] == int(story[2]) + sum(int(size) * signs[verb] for verb, size in events), row
            checked += 1
    assert checked >= 5


def test_a_stated_comparison_points_the_way_that_the_label_does(rows: Rows) -> None:
    checked = 0
    for row in rows:
        link = re.search(r"[Tt]he (\w+) is (\d+) \w+ (\w+er) than the (\w+)", row["problem"])
        asked = re.search(r"[Hh]ow \w+ is the (\w+)\?$", row["problem"])
        if link and asked and asked[1] in (link[1], link[4]):
            other = link[4] if asked[1] == link[1] else link[1]
            if known := re.search(rf"[Tt]he {other} is (\d+) \w+ (?:long|tall|deep|high|wide|old)\b", row["problem"]):
                greater = link[3] in ("longer", "taller", "deeper", "higher", "wider", "older")
                assert row["answer"] == int(known[1]) + int(link[2]) * (1 if greater == (other == link[4]) else -1)
                checked += 1
    assert checked >= 5


def test_any_fact_of_a_story_can_be_the_hidden_one() -> None:
    found = set()
    for seed in range(30):
        world, wording = World(random.Random(seed)), Wording(tell="told", ask="asked")
        start, gain, loss = (world.given(value, wording, {}) for value in (9, 5, 3))
        describe(world.combine("-", world.combine("+", start, gain), loss), wording, {})
        known = world.invert(world.solve())
        found |= {format_expression(how.expression()) for quantity, how in known.items() if quantity.hidden}
    assert found == {"11 + 3 - 5", "11 + 3 - 9", "9 + 5 - 11"}


def test_a_pronoun_is_used_only_where_it_can_mean_one_person() -> None:
    ada, ben = Person("@0", "Ada", "female", "Ada"), Person("@1", "Ben", "male", "Ben")
    text = "@0 ran. @0 met @1o. @1 left."
    assert name_people(text, [ada, ben], pronouns=True) == "Ada ran. she met Ben. he left."
    assert name_people(text, [ada, Person("@1", "Eva", "female", "Eva")], pronouns=True).endswith("Eva left.")


def test_word_forms_and_nested_alternatives() -> None:
    assert [conjugate(verb, present=False) for verb in ("give away", "copy", "bake")] == [
        "gave away",
        "copied",
        "baked",
    ]
    assert [singular(noun) for noun in ("boxes of pens", "cherries", "cookies")] == ["box of pens", "cherry", "cookie"]
    assert {expand("a[b|[c|]d]", random.Random(seed)) for seed in range(30)} == {"ab", "acd", "ad"}
