from fractions import Fraction

import numpy as np
import pytest
import torch
from tiny import ALL_OPERATORS, EQUATIONS, TEXTS, after_step, answers, first_state, overfit, tiny
from transformers import AutoModel, AutoProcessor, DistilBertConfig, RobertaConfig

from modeling_mwp.algebra.operators import apply
from modeling_mwp.checkpoints import save_pretrained
from modeling_mwp.configuration import MwpConfig
from modeling_mwp.errors import MwpError, ProblemError
from modeling_mwp.modeling import MwpModel
from modeling_mwp.network.decoder import State, Taught
from modeling_mwp.network.losses import teacher_force
from modeling_mwp.network.values import work_out
from modeling_mwp.processing import MwpProcessor, to_tensors

OURS = {
    "operators": ALL_OPERATORS,
    "kept_operands": 5,
    "constant_pairs": False,
    "mark_question": True,
    "mark_constants": True,
    "mark_used": True,
    "mark_count": True,
    "see_rest": True,
    "value_features": True,
    "order_free": True,
    "answerability": True,
    "beam_size": 3,
}
VARIANTS = {
    "plain": {},
    "ours": OURS,
    "flattened": {**OURS, "constructor": "flattened"},
    "deduct_reasoner": {"constructor": "ordered", "question_guidance": False, "residual": False},
}
variants = pytest.mark.parametrize("settings", VARIANTS.values(), ids=VARIANTS)


@variants
def test_a_tiny_model_overfits_multi_step_problems(settings):
    solutions = answers(*overfit(*tiny(**settings)), TEXTS)
    assert [solution.answer for solution in solutions] == [21, 49, 9, 22, 37]


@pytest.mark.parametrize("guidance", [True, False])
def test_the_question_changes_scores_only_with_guidance(guidance):
    model, processor = tiny(question_guidance=guidance)
    state = first_state(model, processor(TEXTS[0]))
    other = state._replace(question=torch.randn_like(state.question))
    assert torch.equal(model.decoder.score(state).logits, model.decoder.score(other).logits) != guidance
    after = [after_step(model, one, 0, 3, 4).vectors for one in (state, other)]
    assert torch.equal(*after) != guidance


@torch.no_grad()
def test_the_count_mark_moves_to_the_operand_that_equals_the_number_of_terms():
    model, processor = tiny(constants=["1", "2", "3", "4"], mark_count=True)
    model.decoder.rationalizer.forward = lambda vectors, expression, question: vectors
    first = state = first_state(model, processor("The marks are 30, 40, 50 and 3. What is their mean?"))
    marked = []
    for left, right in ((4, 5), (8, 6), (9, 7)):
        state = after_step(model, state, 0, left, right)
        changed = (state.vectors[0, :8] - first.vectors[0]).abs().amax(1) > 1e-5
        marked.append(first.values[0, changed].tolist())
    assert marked == [[2], [3, 3], [4]]


def test_the_question_vector_is_the_mean_over_the_questions_tokens():
    model, processor = tiny()
    batch = processor([TEXTS[0], TEXTS[4]])
    asked = batch["question_mask"][0].bool()
    assert processor.tokenizer.convert_ids_to_tokens(batch["input_ids"][0, asked]) == [
        "how",
        "many",
        "are",
        "left",
        "?",
    ]
    hidden = model.run_encoder(batch["input_ids"], batch["attention_mask"]).last_hidden_state
    expected = model.decoder.question_input(hidden[0, asked].mean(0))
    assert torch.allclose(model(**batch).question[0], expected, atol=1e-5)


@variants
def test_padding_and_batch_mates_change_nothing(settings):
    model, processor = overfit(*tiny(**settings), updates=25)
    alone = [model(**processor(text, equation)).loss for text, equation in zip(TEXTS, EQUATIONS, strict=True)]
    assert torch.allclose(model(**processor(TEXTS, EQUATIONS)).loss, torch.stack(alone).mean(), atol=1e-4)
    for text, together in zip(TEXTS, answers(model, processor, TEXTS), strict=True):
        (single,) = answers(model, processor, [text])
        assert single.steps == together.steps
        assert single.confidence == pytest.approx(together.confidence, abs=2e-4)


@variants
def test_save_and_load_give_the_same_outputs(settings, tmp_path):
    model, processor = tiny(**settings)
    save_pretrained(model, processor, tmp_path)
    loaded, loaded_processor = AutoModel.from_pretrained(tmp_path), AutoProcessor.from_pretrained(tmp_path)
    assert torch.equal(loaded(**loaded_processor(TEXTS, EQUATIONS)).loss, model(**processor(TEXTS, EQUATIONS)).loss)
    assert answers(loaded, loaded_processor, TEXTS) == answers(model, processor, TEXTS)


def test_half_precision_weights_load_as_float32(tmp_path):
    save_pretrained(*tiny(), tmp_path, bits=16)
    assert AutoModel.from_pretrained(tmp_path).dtype == torch.float32


@variants
def test_every_trained_parameter_gets_a_gradient(settings):
    model, processor = tiny(**settings)
    model(**processor(TEXTS, EQUATIONS)).loss.backward()
    assert [name for name, p in model.named_parameters() if p.requires_grad and p.grad is None] == []
    assert all(p.grad.isfinite().all() for p in model.parameters() if p.requires_grad)


@variants
def test_bfloat16_weights_and_autocast_stay_close_to_float32(settings):
    model, processor = tiny(**settings)
    batch = processor(TEXTS, EQUATIONS)
    expected = model(**batch).loss.item()
    with torch.autocast("cpu", torch.bfloat16):
        loss = model(**batch).loss
    loss.backward()
    assert loss.item() == pytest.approx(expected, rel=0.05)
    assert model.to(torch.bfloat16)(**batch).loss.item() == pytest.approx(expected, rel=0.05)
    assert len(answers(model, processor, TEXTS)) == len(TEXTS)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
@variants
def test_cuda_gives_the_cpus_loss_and_answers(settings):
    model, processor = overfit(*tiny(**settings))
    batch = processor(TEXTS, EQUATIONS)
    expected = model(**batch).loss.item()
    model, batch = model.to("cuda"), batch.to("cuda")
    assert model(**batch).loss.item() == pytest.approx(expected, abs=1e-3)
    assert [solution.answer for solution in processor.decode(model.generate(**batch), batch)] == [21, 49, 9, 22, 37]


def test_the_papers_loss_is_the_best_score_less_the_gold_one():
    model, processor = tiny(loss="margin", stopping="best_stop")
    batch = processor(TEXTS[0], EQUATIONS[0])
    labels = batch.pop("labels")
    state = first_state(model, batch)
    first = model.decoder.score(state).logits[0]
    second = model.decoder.score(after_step(model, state, 0, 3, 4)).logits[0]
    expected = first.max() - first[0, 3, 4, 0] + second.max() - second[1, 6, 5, 0]
    assert torch.allclose(model(**batch, labels=labels).loss, expected, atol=1e-5)


def test_the_papers_stopping_rule_ends_at_the_best_stop_score():
    model, processor = tiny(stopping="best_stop", max_steps=4)
    batch = processor(TEXTS[0])
    state, stops = first_state(model, batch), []
    for _ in range(4):
        scores = model.decoder.score(state)
        cell = torch.unravel_index(scores.logits[0, ..., 0].argmax(), scores.logits.shape[1:4])
        stops.append(scores.stop[scores.cells == scores.logits[0, ..., 0].argmax()].item())
        state = after_step(model, state, *cell)
    assert len(model.generate(**batch)[0][0].steps) == stops.index(max(stops)) + 1


@pytest.mark.parametrize("constructor", ["deep_sets", "flattened", "ordered"])
def test_the_teacher_forcing_loop_reads_no_value_back_from_the_device(constructor):
    model, processor = tiny(constructor=constructor, operators=ALL_OPERATORS, mark_used=True, value_features=True)
    state = State(*(tensor.to("meta") for tensor in first_state(model, processor(TEXTS))))  # where any read raises
    steps = torch.zeros(len(TEXTS), 3, dtype=torch.long, device="meta")
    after = model.decoder.to("meta").advance(state, Taught(steps, steps[:, :0]))
    assert after.vectors.shape[1] == state.vectors.shape[1] + 1


def test_order_free_loss_does_not_punish_another_order():
    model, processor = tiny(order_free=True)
    featurizer, problem = processor.featurizer, processor.featurizer.read(TEXTS[0])
    batch = to_tensors(featurizer.collate([featurizer.features(problem)], featurizer.labels(problem, "18 + 7 - 4")[:1]))
    labels = batch.pop("labels")
    state = first_state(model, batch)
    first = model.decoder.score(state).logits.flatten().softmax(0).view(4, 6, 6, 2)
    any_first_step = first[0, 3, 4, 0] + first[1, 3, 5, 0] + first[1, 4, 5, 0] + first[1, 5, 3, 0] + first[1, 5, 4, 0]
    saved = model(**processor(TEXTS[0], "18 + 7 - 4")).loss - model(**batch, labels=labels).loss
    assert torch.allclose(saved, 0.9 * (any_first_step / first[0, 3, 4, 0]).log(), atol=1e-4)


def test_pruning_keeps_the_gold_operands_and_no_pair_of_constants():
    model, processor = tiny(kept_operands=3, constant_pairs=False)
    batch = processor(TEXTS, EQUATIONS)
    labels = batch.pop("labels")
    scores, gold, *_ = teacher_force(model.decoder, first_state(model, batch), labels)
    assert scores.kept.shape[1] == 3
    assert (gold[:, 0, 1:, None] == scores.kept[:, None]).any(-1).all()
    constant = scores.kept < 3
    assert scores.logits.permute(0, 2, 3, 1, 4)[constant[:, :, None] & constant[:, None]].isneginf().all()


def loss_and_gradient(model, batch, bf16=False):
    """Also how many candidates the differentiated pass scored."""
    sizes = []
    counting = model.decoder.scorer.register_forward_hook(lambda _, __, output: sizes.append(len(output[0])))
    with counting, torch.autocast("cpu", enabled=bf16):
        loss = model.train()(**batch).loss
    gradients = torch.autograd.grad(loss, [*model.decoder.scorer.parameters(), model.decoder.constants.weight])
    return loss.item(), torch.cat([gradient.flatten() for gradient in gradients]), sizes[-1]


@pytest.mark.parametrize(
    ("settings", "bf16"),
    [
        ({"order_free": True, "see_rest": True, "value_features": True}, False),
        (VARIANTS["deduct_reasoner"], False),
        ({"loss": "margin", "stopping": "best_stop"}, False),
        ({}, True),
    ],
)
def test_leaving_out_negligible_candidates_keeps_the_loss_and_its_gradient(settings, bf16, monkeypatch):
    model, processor = tiny(constants=list(range(1, 17)), **settings)
    with torch.no_grad():
        model.decoder.scorer.expr[-1].weight *= 30  # scores as far apart as a trained model's
    batch = processor(TEXTS, EQUATIONS)
    loss, gradient, scored = loss_and_gradient(model, batch, bf16)
    monkeypatch.setattr("modeling_mwp.network.losses.MANY_OPERANDS", 1000)
    whole_loss, whole_gradient, every = loss_and_gradient(model, batch, bf16)
    tolerance = 0.05 if bf16 else 1e-4
    assert scored < 0.9 * every
    assert loss == pytest.approx(whole_loss, rel=tolerance)
    assert (gradient - whole_gradient).norm() < tolerance * whole_gradient.norm()


def test_with_dropout_every_candidate_is_trained():
    batch = tiny(constants=list(range(1, 17)))[1](TEXTS, EQUATIONS)
    model = tiny(constants=list(range(1, 17)), loss="margin", stopping="best_stop", decoder_dropout=0.1)[0]
    assert loss_and_gradient(model, batch)[2] > 1000 * len(TEXTS)


def test_undefined_steps_are_never_candidates():
    model, processor = tiny(operators=ALL_OPERATORS, constants=[])
    logits = model.decoder.score(first_state(model, processor("Ben has 0 cats and 5000 jars. How many?"))).logits[0]
    possible = {op: logits[index, :, :, 0].isfinite().tolist() for index, op in enumerate(ALL_OPERATORS)}
    assert possible["/"] == possible["mod"] == possible["ceildiv"] == [[False, True], [False, True]]
    assert possible["^"] == [[True, False], [True, False]]


@pytest.mark.parametrize("op", ALL_OPERATORS)
@np.errstate(all="ignore")
def test_the_networks_values_follow_exact_arithmetic(op):
    numbers = [Fraction(text) for text in ("0", "1", "-3", "7", "0.1", "0.3", "1/3", "2.5", "12")]
    for left in numbers:
        for right in numbers:
            if op == "^" and left < 0 and right.denominator > 1:
                continue  # an odd root of a negative number can be written, but is no candidate of the network
            value = work_out([op], *torch.tensor([float(left), float(right)], dtype=torch.float64))[0]
            try:
                assert value.item() == pytest.approx(float(apply(op, left, right)), rel=1e-9, abs=0)
            except ProblemError:
                assert not torch.isfinite(value)


@pytest.mark.parametrize("features", [True, False])
def test_values_reach_the_scorer_only_with_value_features(features):
    model, processor = tiny(value_features=features)
    texts = ["Ben had 9 cats and has 23. How many came?", "Ben had 23 cats and has 9. How many came?"]
    first, second = model.decoder.score(first_state(model, processor(texts))).logits
    assert torch.allclose(first, second, atol=1e-5) != features
    assert first[1, 3, 4].isfinite().all()  # 9 - 23 is negative, and still a candidate


@pytest.mark.parametrize(
    "encoder",
    [
        RobertaConfig(vocab_size=300, hidden_size=16, num_hidden_layers=1, num_attention_heads=2, intermediate_size=8),
        DistilBertConfig(vocab_size=300, dim=16, n_layers=1, n_heads=2, hidden_dim=8),
    ],
)
def test_other_encoders_train(encoder):
    model = MwpModel(MwpConfig(encoder_config=encoder, decoder_size=16))
    batch = tiny()[1](TEXTS, EQUATIONS)
    before = model.eval()(**batch).loss
    assert overfit(model, tiny()[1], updates=10)[0](**batch).loss < before


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"constructor": "tree"}, "constructor is 'tree'"),
        ({"operators": ["%"]}, "operators is"),
        ({"constants": ["pi"]}, "constants is"),
        ({"max_steps": 0}, "max_steps is 0"),
        ({"format_version": 3}, "format version 3"),
    ],
)
def test_a_wrong_config_names_its_cause(setting, message):
    with pytest.raises(MwpError, match=message):
        MwpConfig(**setting)


def test_a_deleted_question_leaves_its_quantities_and_none_of_its_words():
    model, whole = tiny()
    processor = MwpProcessor(whole.tokenizer, vars(model.config), question="deleted")
    questions = ["How many are left?", "How many jars break?", "How many are in 3 rows?"]
    batch = processor([f"A shelf holds 18 jars. 7 are added. {question}" for question in questions])
    texts = processor.tokenizer.batch_decode(batch["input_ids"])
    assert texts[0] == texts[1] == "[CLS] a shelf holds <quant> jars. <quant> are added. [SEP] [PAD]"
    assert texts[2].endswith("are added. <quant> [SEP]")
    assert batch["quantity_values"][2].tolist() == [18, 7, 3]
    assert batch["question_mask"][0].sum() == batch["attention_mask"][0].sum() - 2
