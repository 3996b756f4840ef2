import random
import time

import pytest

from modeling_mwp.data.overlap import Overlap

KITES = "Mira's stall had 1,250 kites on Friday. She sold 38 of them before the rain began. How many kites are left?"
BOATS = "码头上停着24条小船，上午划走了9条，下午又划回来5条，现在码头上有多少条小船？"


@pytest.fixture(scope="module")
def overlap():
    return Overlap([KITES, BOATS, "Add 3."])


@pytest.mark.parametrize(
    "text",
    [
        KITES,
        "mira ' s stall had 7.5 kites on friday . she sold twenty-one of them before the rain began . "
        "how many kites are left ?",
        KITES.replace("Mira", "Odile"),
        KITES.replace("are left", "remain"),
        BOATS.replace("24", "三十").replace("，", ","),
        BOATS.replace("上午", "早晨"),
        "ADD ９!",
    ],
)
def test_copies_and_near_copies_match(overlap, text):
    assert overlap.matches(text)


@pytest.mark.parametrize(
    "text",
    [
        "A baker had 50 rolls on Friday and burnt 8 of them. How many rolls are left?",
        "How many kites are left?",
        "车站里停着24辆汽车，开走了9辆，还剩多少辆？",
        "",
        "?!",
    ],
)
def test_shared_phrases_do_not_match(overlap, text):
    assert not overlap.matches(text)


def test_nothing_matches_an_empty_index():
    assert not Overlap([]).matches(KITES)


def test_the_threshold_can_be_raised():
    assert not Overlap([KITES], threshold=1).matches(KITES.replace("Mira", "Odile"))


def test_a_phrase_that_every_text_has_does_not_slow_the_search():
    generator = random.Random(0)
    words = ["".join(generator.choices("abcdefgh", k=4)) for _ in range(500)]
    texts = [" ".join(generator.choices(words, k=20)) + " How many are there in all?" for _ in range(6000)]
    overlap = Overlap(texts[:4000])
    start = time.process_time()
    assert not any(map(overlap.matches, texts[4000:]))
    assert time.process_time() - start < 2
