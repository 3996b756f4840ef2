import pytest
import torch
from tiny import ALL_OPERATORS, TEXTS, overfit, tiny
from transformers import AutoModel, BertConfig, RobertaConfig

from modeling_mwp import solve
from modeling_mwp.checkpoints import save_pretrained
from modeling_mwp.evaluation.speed.solving import save_deepened
from modeling_mwp.fast_encoder import FastEncoder
from modeling_mwp.solver import Solver, load_solver

SIZES = {"vocab_size": 50, "hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 96}


@pytest.mark.parametrize("config_class", [BertConfig, RobertaConfig])
@pytest.mark.parametrize(("int8", "tolerance"), [(False, 1e-5), (True, 0.05)])
@torch.no_grad()
def test_the_graph_computes_what_transformers_does_whatever_the_batch(config_class, int8, tolerance):
    torch.manual_seed(0)
    encoder = AutoModel.from_config(config_class(**SIZES)).eval()
    for weight in encoder.parameters():
        weight.add_(0.1 * torch.randn_like(weight))
    fast = FastEncoder(encoder.config.to_dict(), encoder.state_dict().__getitem__, int8)
    ids, mask = torch.randint(2, 50, (2, 9)), torch.tensor([[1] * 9, [1] * 5 + [0] * 4])
    expected, found = encoder(ids, mask).last_hidden_state[mask.bool()], fast(ids, mask)[mask.bool()]
    assert (found - expected).norm() < tolerance * expected.norm()
    assert torch.allclose(fast(ids[1:, :5], mask[1:, :5])[0], found[9:], atol=1e-4)


@pytest.fixture(scope="module")
def trained():
    return overfit(*tiny(mark_question=True, see_rest=True, beam_size=3))


def test_fast_and_reference_paths_give_the_same_steps(trained, tmp_path):
    save_pretrained(*trained, tmp_path / "model", half=True)
    save_deepened(tmp_path / "model", tmp_path / "deep", 3)
    assert isinstance(load_solver(tmp_path / "model").encoder, FastEncoder)
    assert not isinstance(load_solver(tmp_path / "model", reference=True).encoder, FastEncoder)
    expected = solve(TEXTS, tmp_path / "model", reference=True)
    for folder in ("model", "deep"):
        for fast, reference in zip(solve(TEXTS, tmp_path / folder), expected, strict=True):
            assert fast.steps == reference.steps
            assert fast.confidence == pytest.approx(reference.confidence, abs=0.02)


@pytest.mark.parametrize(
    "settings",
    [
        {"operators": ALL_OPERATORS, "see_rest": True, "value_features": True, "mlp_layers": 2, "decoder_dropout": 0.1},
        {"operators": ["*"], "constructor": "flattened", "stopping": "best_stop", "residual": False},
        {"constructor": "ordered", "question_guidance": False},
    ],
)
@torch.no_grad()
def test_the_traced_decoder_scores_as_pytorch_does(settings, tmp_path):
    model, processor = tiny(**settings)
    save_pretrained(model, processor, tmp_path)
    for texts in (TEXTS[:1], TEXTS):
        state, steps = model.encode(**processor(texts)), torch.tensor([[0, 1, 3]] * len(texts))
        found, expected = (
            one.score(one.advance(state, steps)) for one in (load_solver(tmp_path).decoder, model.decoder)
        )
        assert torch.allclose(found.logits, expected.logits, atol=1e-4)


def test_only_close_calls_go_to_the_precise_encoder(trained):
    calls = []

    def solver(model, processor):
        def precise(*inputs):
            calls.append(len(inputs[0]))
            return model.hidden_states(*inputs)

        return Solver(processor.featurizer, model.hidden_states, model.decoder, precise)

    solver(*trained).solve(TEXTS)
    assert calls == []
    solver(*tiny(max_steps=1)).solve(TEXTS)
    assert calls == [len(TEXTS)]


def test_a_model_saved_again_is_loaded_again(trained, tmp_path):
    save_pretrained(*tiny(), tmp_path)
    assert solve(TEXTS[4], tmp_path).answer != 37
    save_pretrained(*trained, tmp_path)
    assert solve(TEXTS[4], tmp_path).answer == 37
