from dataclasses import replace

import pytest

from modeling_mwp import MwpError, solve
from modeling_mwp.loading import load_checkpoint
from modeling_mwp.solving.routing import SolverByLanguage

ENGLISH = "A shelf holds 18 jars. 7 are added and 4 break. How many are left?"
CHINESE = "小明买了4支钢笔，每支8元，付给售货员50元，应找回多少元？"
IN_TAGS = f'<div class="question body" style="font-family: Times New Roman; text-align: left">{CHINESE}</div>'
PARTS = "Ada has 12 pens and Ben has 5. (a) How many have they in all? (b) How many more has Ada?"


def routed(texts):
    """The solutions, and how many questions each language's model was given."""
    small, given = load_checkpoint("small"), {}

    def load(language):
        def generate(batches, *options):
            given[language] = sum(len(batch["input_ids"]) for batch in batches)
            return small.generate(batches, *options)

        return replace(small, generate=generate)

    return SolverByLanguage(load).solve(texts), given


def test_each_question_goes_to_its_language_and_comes_back_in_order():
    texts = [CHINESE, ENGLISH, "", IN_TAGS, "3 + 4 × 5", PARTS, None]
    solutions, given = routed(texts)
    assert given == {"en": 3, "zh": 2}
    assert [(one.problem, one.display, one.error) for one in solutions] == [
        (one.problem, one.display, one.error) for one in solve(texts, "small")
    ]


def test_no_model_is_loaded_for_what_needs_none():
    solutions, given = routed(["3 + 4 × 5", "Hello there"])
    assert ([one.answer for one in solutions], given) == ([23, None], {})


def test_another_language_is_refused_with_both_that_are_known():
    assert "knows only English and Chinese" in solve("Juan tiene 5 manzanas y compra 3 más. ¿Cuántas tiene?").error


def test_a_wrong_name_lists_the_bundled_models():
    with pytest.raises(MwpError, match="the bundled models are small"):
        solve(ENGLISH, "smal")
