import random
import re
from collections import Counter

import pytest

from modeling_mwp.algebra.expression import leaves
from modeling_mwp.algebra.parsing import parse_equation
from modeling_mwp.data.augmentation import add_irrelevant_sentence, augment, swap_things
from modeling_mwp.data.generator import generate_problems
from modeling_mwp.reading import read_problem
from modeling_mwp.tutoring.names import NAMES, swap_names

SEEDS = range(40)
PLAIN = "Tom had 8 marbles. Tom lost 3 marbles. How many marbles does Tom have left?"


def test_the_same_seed_gives_the_same_text_and_other_seeds_give_others() -> None:
    assert augment(PLAIN, random.Random(1)) == augment(PLAIN, random.Random(1))
    assert len({augment(PLAIN, random.Random(seed)) for seed in SEEDS}) > 30


@pytest.mark.parametrize("text", ["", "小明有8个苹果，Tom吃了3个，还剩几个？"])
def test_text_that_is_not_english_is_unchanged(text: str) -> None:
    assert {augment(text, random.Random(seed)) for seed in SEEDS} == {text}


def test_names_keep_their_gender_and_stay_apart() -> None:
    for seed in SEEDS:
        swapped = swap_names("Mary gave Tom 3 of Anna's pens, and Tom thanked Mary.", random.Random(seed))
        match = re.fullmatch(r"(\w+) gave (\w+) 3 of (\w+)'s pens, and \2 thanked \1\.", swapped)
        assert match and match[1] != match[3]
        assert {match[1], match[3]} <= set(NAMES["female"]) and match[2] in NAMES["male"]


def test_a_name_that_is_also_written_in_lower_case_stays() -> None:
    text = "Mary has 3 pens. How many does mary have?"
    assert swap_names(text, random.Random(0)) == text


def test_things_change_in_the_singular_and_the_plural_and_stay_apart() -> None:
    for seed in SEEDS:
        swapped = swap_things("Pears cost 2 and plums 3. Is a pear cheaper than 4 pears?", random.Random(seed))
        match = re.fullmatch(r"(\w+) cost 2 and (\w+) 3\. Is a (\w+) cheaper than 4 (\w+)\?", swapped)
        assert match and match[1] == match[4].capitalize() and match[4].startswith(match[3])
        assert len({match[2], match[4], "pears", "plums"}) == 4


def test_an_irrelevant_sentence_brings_one_fresh_number_before_the_question() -> None:
    texts = {add_irrelevant_sentence(PLAIN, random.Random(seed)) for seed in SEEDS} - {PLAIN}
    assert len(texts) > 30
    for text in texts:
        assert len({quantity.value for quantity in read_problem(text).quantities}) == 3
        assert text.endswith(". How many marbles does Tom have left?")


@pytest.mark.parametrize(
    "text",
    [
        "Tom has 8 pens and Ann has 3. How many pens do they have?",
        "Tom has 8 pens and 3 cups. How many items does Tom have?",
        "Tom has 8 pens and 3 cups. How many are there in all?",
        "Tom has 8 pens and 3 cups. What is the total?",
        "He has 8 pens and she has 3. How many pens are there?",
        "How many pens are left? Tom had 8 pens and lost 3.",
    ],
)
def test_no_sentence_is_added_where_it_could_be_counted_or_take_a_pronoun(text: str) -> None:
    assert {add_irrelevant_sentence(text, random.Random(seed)) for seed in SEEDS} == {text}


def test_a_sentence_never_splits_a_title_from_its_name() -> None:
    text = "A class had 8 pens and lost 3. How many pens can Mrs. Lee hand out?"
    assert all("Mrs. Lee" in add_irrelevant_sentence(text, random.Random(seed)) for seed in SEEDS)


def test_every_number_survives_and_none_that_the_equation_uses_is_added() -> None:
    rng = random.Random(0)
    for row in generate_problems(300, seed=3):
        before, after = (
            Counter(quantity.value for quantity in read_problem(text).quantities)
            for text in (row["problem"], augment(row["problem"], rng))
        )
        assert not before - after
        assert not set(after - before) & {leaf.value for leaf in leaves(parse_equation(row["equation"]))}
