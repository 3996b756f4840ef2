import numpy as np
import pytest
import torch
from modeling_mwp.solving.fast.decoder import NO_SKIPPING, FastDecoder, FastStepper
from modeling_mwp.solving.fast.encoder import FastEncoder
from modeling_mwp.solving.fast.loading import load_fast
from modeling_mwp.solving.stepping import TorchStepper
from timing.solving import save_deepened
from tiny import ALL_OPERATORS, TEXTS, overfit, tiny
from transformers import AutoModel, BertConfig, RobertaConfig

from modeling_mwp import MwpError, solve
from modeling_mwp.checkpoints import save_pretrained, write_json
from modeling_mwp.solving.locating import read_json
from modeling_mwp.solving.solver import Solver

SIZES = {"vocab_size": 50, "hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 96}


def arrays(module):
    return lambda name: module.state_dict()[name].numpy()


@pytest.mark.parametrize("config_class", [BertConfig, RobertaConfig])
@pytest.mark.parametrize(("int8", "tolerance"), [(False, 1e-5), (True, 0.05)])
@torch.no_grad()
def test_the_graph_computes_what_transformers_does_whatever_the_batch(config_class, int8, tolerance):
    torch.manual_seed(0)
    encoder = AutoModel.from_config(config_class(**SIZES)).eval()
    for weight in encoder.parameters():
        weight.add_(0.1 * torch.randn_like(weight))
    fast = FastEncoder(encoder.config.to_dict(), arrays(encoder), int8)
    ids, mask = torch.randint(2, 50, (2, 9)), torch.tensor([[1] * 9, [1] * 5 + [0] * 4])
    expected = encoder(ids, mask).last_hidden_state[mask.bool()].numpy()
    ids, mask = ids.numpy(), mask.numpy()
    found = fast(ids, mask)[mask > 0]
    assert np.linalg.norm(found - expected) < tolerance * np.linalg.norm(expected)
    assert np.allclose(fast(ids[1:, :5], mask[1:, :5])[0], found[9:], atol=1e-4)


@pytest.fixture(scope="module")
def trained():
    return overfit(*tiny(mark_question=True, see_rest=True, beam_size=3, kept_operands=5))


def test_fast_and_reference_paths_give_the_same_steps(trained, tmp_path):
    save_pretrained(*trained, tmp_path / "model", half=True)
    save_deepened(tmp_path / "model", tmp_path / "deep", 3)
    assert load_fast(tmp_path / "model")
    expected = solve(TEXTS, tmp_path / "model", reference=True)
    for folder in ("model", "deep"):
        for fast, reference in zip(solve(TEXTS, tmp_path / folder), expected, strict=True):
            assert fast.steps == reference.steps
            assert fast.confidence == pytest.approx(reference.confidence, abs=0.02)


EXTRAS = dict.fromkeys(
    ("see_rest", "value_features", "mark_question", "mark_constants", "mark_used", "mark_count", "answerability"), True
)


@pytest.mark.parametrize(
    "settings",
    [
        {**EXTRAS, "operators": ALL_OPERATORS, "mlp_layers": 2, "decoder_dropout": 0.1},
        {**EXTRAS, "kept_operands": 3, "constant_pairs": False},
        {"operators": ["*"], "stopping": "best_stop", "residual": False},
        {"operators": ["-", "mod"], "question_guidance": False, "constants": [], "see_rest": True},
    ],
)
@torch.no_grad()
def test_the_fast_decoder_proposes_what_pytorch_does(settings):
    model, processor = tiny(**settings)
    for weight in model.decoder.parameters():
        weight.add_(0.1 * torch.randn_like(weight))
    decoder = FastDecoder(model.config, arrays(model.decoder))
    decoder.margins = NO_SKIPPING
    batch = processor(TEXTS)
    plain = {name: tensor.numpy() for name, tensor in batch.items()}
    marks = model.decoder.token_marks(batch["input_ids"], batch["question_mask"])
    assert marks is None or np.array_equal(decoder.token_marks(plain["input_ids"], plain["question_mask"]), marks)
    hidden = model.hidden_states(batch["input_ids"], batch["attention_mask"], marks).numpy()
    fast, reference = FastStepper(decoder, hidden, plain), TorchStepper(model.decoder, model.encode(**batch))
    assert fast.answerable == pytest.approx(reference.answerable, abs=1e-5)
    for _ in range(3):
        found, expected = fast.propose(3), reference.propose(3)
        assert np.allclose(np.delete(found, 5, 2), np.delete(expected, 5, 2), atol=1e-4)  # places are their own
        for stepper, proposals in ((fast, found), (reference, expected)):
            rows = [(4, 0), (0, 2), (0, 1), (3, 0), (1, 1)]  # as a beam reorders, repeats and drops them
            stepper.advance([(row, proposals[row][rank][5], *proposals[row][rank][1:4]) for row, rank in rows])


def test_a_problem_with_no_possible_step_is_an_error_beside_the_others(tmp_path):
    save_pretrained(*tiny(operators=["/"], constants=[], stopping="best_stop", max_steps=1), tmp_path)
    alone, (beside, other) = solve("Ben has 0 cats. How many?", tmp_path), solve(["0 cats?", TEXTS[3]], tmp_path)
    assert alone.error
    assert beside.error
    assert other.answer == 1


def test_threads_that_take_whole_batches_change_no_solution(trained, tmp_path):
    save_pretrained(*trained, tmp_path)
    featurizer, model = load_fast(tmp_path)
    found = {}
    for model.threads in (1, 2):
        found[model.threads] = Solver(featurizer, model.generate).solve([*TEXTS, "No number."] * 12)
        assert (True in model.own_encoders) == (model.threads == 2)
    assert found[1] == found[2]


def test_only_close_calls_are_solved_again_in_float32(trained, tmp_path):
    save_pretrained(*trained, tmp_path / "sure")
    save_pretrained(*tiny(max_steps=1), tmp_path / "unsure")
    for name, needed in (("sure", False), ("unsure", True)):
        featurizer, model = load_fast(tmp_path / name)
        found = Solver(featurizer, model.generate).solve(TEXTS)
        assert (False in model.own_encoders) == needed
    assert found == solve(TEXTS, tmp_path / "unsure", reference=True)


@pytest.mark.parametrize(("constructor", "dtype"), [("ordered", torch.float32), ("deep_sets", torch.bfloat16)])
def test_a_model_with_no_fast_form_takes_the_reference_path(constructor, dtype, tmp_path):
    model, processor = tiny(constructor=constructor, stopping="best_stop")
    save_pretrained(model.to(dtype), processor, tmp_path)
    assert load_fast(tmp_path) is None
    assert solve(TEXTS[0], tmp_path).steps


@pytest.mark.parametrize(
    ("file", "change"),
    [
        ("config.json", {"decoder_size": 16}),
        ("config.json", {"constants": ["1"]}),
        ("config.json", {"operators": ["+", "mod"]}),
        ("config.json", {"mlp_layers": 1}),
        ("config.json", {"mlp_layers": 3}),
        ("config.json", {"stopping": "best_stop"}),
        ("config.json", {"question_guidance": False}),
        ("config.json", {"see_rest": False}),
        ("processor_config.json", {"max_tokens": 600}),
    ],
)
def test_files_that_do_not_fit_together_are_refused_at_loading(file, change, tmp_path):
    save_pretrained(*tiny(mlp_layers=2, see_rest=True), tmp_path, code=False)
    write_json(tmp_path / file, read_json(tmp_path / file) | change)
    with pytest.raises(MwpError, match="does not fit its config"):
        load_fast(tmp_path)


def test_a_tokenizer_with_more_words_than_the_weights_is_refused(tmp_path):
    model, processor = tiny()
    processor.tokenizer.add_tokens(["猫"])
    save_pretrained(model, processor, tmp_path, code=False)
    with pytest.raises(MwpError, match="does not fit its config or tokenizer"):
        load_fast(tmp_path)


def test_a_model_saved_again_is_loaded_again(trained, tmp_path):
    save_pretrained(*tiny(), tmp_path)
    assert solve(TEXTS[4], tmp_path).answer != 37
    save_pretrained(*trained, tmp_path)
    assert solve(TEXTS[4], tmp_path).answer == 37
