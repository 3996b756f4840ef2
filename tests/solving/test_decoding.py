"""The search, with scores set by hand, and the solutions made from its steps."""

import math
from dataclasses import replace
from fractions import Fraction

import pytest
import torch
from tiny import ALL_OPERATORS, TEXTS, answers, tiny

from modeling_mwp.algebra.expression import Source, evaluate
from modeling_mwp.algebra.operators import apply
from modeling_mwp.algebra.parsing import parse_equation
from modeling_mwp.errors import MwpError
from modeling_mwp.processing import MwpProcessor
from modeling_mwp.reading import read_problem
from modeling_mwp.settings import Settings
from modeling_mwp.solving.answers import make_solution
from modeling_mwp.solving.search import Derivation, calibrate

ADD, SUBTRACT, MULTIPLY = 0, 1, 2
GO, STOP = 0, 1


def scripted(script, **settings):
    """A model for "18, 7, 4" whose chances of (op, left, right, stop) are looked up by the last result."""
    model, processor = tiny(constants=[], **settings)
    real = model.decoder.score

    def score(state, hasty):
        scores = real(state)
        logits = torch.full_like(scores.logits, -math.inf)
        for row, values in enumerate(state.values.tolist()):
            for cell, chance in script[values[-1] if len(values) > 3 else None].items():
                logits[(row, *cell)] = math.log(chance)
        return replace(scores, logits=logits)

    model.decoder.score = score
    return model, processor


SPLIT = {
    None: {(ADD, 0, 1, STOP): 0.4, (ADD, 0, 1, GO): 0.35, (SUBTRACT, 0, 2, GO): 0.25},
    25: {(SUBTRACT, 3, 2, STOP): 1},
    14: {(ADD, 1, 3, STOP): 1},
}


def test_equivalent_expressions_add_up_their_probability():
    (greedy,) = answers(*scripted(SPLIT), TEXTS[:1])
    assert (greedy.answer, greedy.confidence) == (25, 0.4)
    (merged,) = answers(*scripted(SPLIT, beam_size=2), TEXTS[:1])
    assert (merged.answer, merged.expression, merged.confidence) == (21, "18 + 7 - 4", 0.6)


def test_top_k_gives_different_answers_each_with_its_steps():
    (solution,) = answers(*scripted(SPLIT, beam_size=2), TEXTS[:1], top_k=3)
    assert [(other.answer, other.confidence, str(other.steps[0])) for other in solution.alternatives] == [
        (25, 0.4, "18 + 7 = 25")
    ]


def test_equivalent_unfinished_paths_share_one_place_in_the_beam():
    script = {
        None: {(ADD, 0, 1, GO): 0.5, (SUBTRACT, 0, 2, GO): 0.5},
        25: {(SUBTRACT, 3, 2, GO): 0.6, (ADD, 2, 3, GO): 0.4},
        14: {(ADD, 1, 3, GO): 1},
        21: {(MULTIPLY, 2, 4, STOP): 1},
        29: {(MULTIPLY, 2, 4, STOP): 1},
    }
    (solution,) = answers(*scripted(script, beam_size=2), TEXTS[:1], top_k=2)
    assert [(one.answer, one.confidence) for one in (solution, *solution.alternatives)] == [(84, 0.8), (116, 0.2)]


@pytest.mark.parametrize("beam_size", [1, 3])
def test_reaching_the_step_limit_is_an_error_and_never_a_partial_total(beam_size):
    script = {None: {(ADD, 0, 1, GO): 0.9, (ADD, 0, 1, STOP): 0.1}}
    (solution,) = answers(*scripted(script, max_steps=1, beam_size=beam_size), TEXTS[:1])
    assert solution.answer is None
    assert "limit of 1 steps" in solution.error
    assert "Using all 3 quantities would pass" in solution.warnings[0]


def test_confidence_is_calibrated_and_can_be_a_reason_to_abstain():
    model, processor = scripted(SPLIT, beam_size=2, calibration=[2.0, -1.0])
    batch = processor(TEXTS[0])
    (solution,) = processor.decode(model.generate(**batch), batch)
    assert solution.confidence == round(1 / (1 + math.exp(1 - 2 * math.log(1.5))), 4)
    assert solution.doubtful
    assert "(doubtful)" in str(solution)
    (abstained,) = processor.decode(model.generate(**batch), batch, min_confidence=0.5)
    assert (abstained.answer, abstained.steps) == (None, [])
    assert "below the minimum of 0.5" in abstained.error
    assert calibrate(0.3, [1.0, 0.0]) == pytest.approx(0.3)


@pytest.mark.parametrize("top_k", [0, 11, "3"])
def test_a_wrong_top_k_names_its_range(top_k):
    with pytest.raises(MwpError, match="from 1 to 10"):
        answers(*tiny(), TEXTS, top_k=top_k)


def test_every_step_recomputes_to_the_answer():
    solutions = answers(*tiny(operators=ALL_OPERATORS, beam_size=3, max_steps=3, stopping="best_stop"), TEXTS)
    solutions += answers(*tiny(beam_size=3), TEXTS, top_k=5)
    checked = [(s, one) for s in solutions for one in (s, *s.alternatives) if one.exact is not None]
    assert len(checked) > 5
    for solution, one in checked:
        known = {"constant": ["1", "2", "100"], "quantity": [q.value for q in solution.quantities], "step": []}
        for step in one.steps:
            assert known[step.left_source.kind][step.left_source.index] == step.left
            assert known[step.right_source.kind][step.right_source.index] == step.right
            assert apply(step.op, Fraction(step.left), Fraction(step.right)) == Fraction(step.result)
            known["step"].append(step.result)
        assert one.steps[-1].result == one.exact == str(evaluate(parse_equation(one.expression)))


def worked(text, *steps):
    kinds = {"q": "quantity", "c": "constant", "s": "step"}
    steps = tuple(
        (op, *(Source(kinds[side[0]], int(side[1])) for side in sides)) for op, *sides in map(str.split, steps)
    )
    return make_solution(read_problem(text), [Derivation(steps, 0.9, 0.9)], Settings())


def test_the_worked_answer_names_each_operand_and_leaves_out_idle_steps():
    text = "A shelf holds 18 jars, 5 tins and a $4.50 jug.\nHalf of the jars break. How many\nare left?"
    assert str(worked(text, "+ q1 q2", "- c0 q3", "* q0 s1")).splitlines() == [
        "Question: How many are left?",
        '  1. 1 - 0.5 = 0.5   from "Half"',
        '  2. 0.5 × 18 = 9    from step 1 and "18 jars"',
        'Not used: "5 tins", "$4.50"',
        "Answer: 9",
        "Confidence: 90%",
    ]


def test_fractions_stay_exact_and_an_irrational_result_has_no_exact_form():
    third = worked("Share 7 pies among 3 boys. How much each?", "/ q0 q1")
    assert (third.answer, third.exact) == (7 / 3, "7/3")
    assert "Answer: 7/3 (about 2.33333)" in str(third)
    root = worked("A square covers 2 acres. How long is it?", "/ c0 c1", "^ q0 s0")
    assert (root.answer, root.exact, root.steps[-1].result) == (math.sqrt(2), None, "1.4142135623730951")


def test_a_bad_text_fails_alone_with_its_cause():
    texts = [
        "",
        "No numbers here.",
        "Ben has 3 cats. " + "and so on " * 300,
        "小明有3个苹果，还剩几个？",
        None,
        TEXTS[0],
    ]
    *refused, solved = answers(*tiny(stopping="best_stop", max_steps=1), texts)
    for solution, cause in zip(refused, ["empty", "no quantity", "limit of 512", "Chinese", "string"], strict=True):
        assert solution.answer is None
        assert cause in solution.error
    assert solved.error is None


@pytest.mark.parametrize("known", ["en", "zh"])
def test_a_problem_without_words_is_in_every_language(known):
    model, processor = tiny(stopping="best_stop", max_steps=1)
    processor = MwpProcessor(processor.tokenizer, vars(model.config), languages=[known])
    wordless = ["1456-299=．", "（341+□）*7=2821，□=．", "3x + 5 = 11"]
    assert [solution.error for solution in answers(model, processor, wordless)] == [None] * 3
    foreign, cause = {"en": ("有3个和5个", "is in Chinese"), "zh": ("3 cats and 5 dogs", "is in English")}[known]
    assert cause in answers(model, processor, [foreign])[0].error


def test_no_order_of_working_uses_an_operator_that_the_model_lacks():
    featurizer = tiny(operators=["+", "/"], order_free=True, constants=[])[1].featurizer
    problem = featurizer.read("Share 90 jars among 3 rows of 5 cats. How many each?")
    for (first, *_), last in featurizer.labels(problem, "90/3/5"):
        assert (first, last) in [((1, 0, 1), [(1, 3, 2)]), ((1, 0, 2), [(1, 3, 1)])]


def test_special_tokens_in_a_problem_are_only_text():
    _, processor = tiny()
    ids = processor("A <quant> sign, [SEP] [CLS] \ufffc and 5 jars. How many?")["input_ids"][0].tolist()
    tokens = processor.tokenizer.convert_ids_to_tokens(ids)
    assert [tokens.count(token) for token in ("<quant>", "[SEP]", "[CLS]")] == [1, 1, 1]


@pytest.mark.parametrize(
    ("equation", "cause"),
    [("18+7-4+18", "3 steps, over the limit of 2"), ("18+99", "99"), ("mod(18,7)", "uses mod"), ("18+", "equation")],
)
def test_an_equation_that_cannot_be_taught_names_its_cause(equation, cause):
    with pytest.raises(MwpError, match=cause):
        tiny(max_steps=2)[1](TEXTS[0], equation)
