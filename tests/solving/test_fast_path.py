import multiprocessing
import shutil

import numpy as np
import pytest
import torch
from tiny import ALL_OPERATORS, TEXTS, first_state, overfit, tiny
from transformers import AutoConfig

from modeling_mwp import MwpConfig, MwpError, MwpModel, solve
from modeling_mwp.checkpoints import load_pretrained, save_pretrained, write_json
from modeling_mwp.loading import load_solver
from modeling_mwp.network.stages import Stages
from modeling_mwp.solving.fast import FastModel
from modeling_mwp.solving.graphs import Graphs
from modeling_mwp.solving.locating import BUNDLED, GRAPHS_NAME, read_json

SIZES = {"hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 96}
ENCODERS = {
    "bert": {},
    "roberta": {},
    "albert": {"embedding_size": 16},
    "electra": {"embedding_size": 16},
    "mobilebert": {"embedding_size": 16, "true_hidden_size": 32, "intra_bottleneck_size": 32},
    "modernbert": {"local_attention": 8} | {f"{name}_token_id": 0 for name in ("pad", "bos", "eos", "cls", "sep")},
}


def fast_model(folder):
    model = getattr(load_solver(folder).generate, "__self__", None)
    return model if isinstance(model, FastModel) else None


def on_graphs(model, encoder="start", graphs=None):
    weights = {name: tensor.numpy() for name, tensor in model.state_dict().items()}
    return FastModel(graphs or model.graphs(), weights, model.config).runtime(encoder, 1)


def arrays(batch):
    return {name: tensor.numpy() for name, tensor in batch.items()}


@pytest.mark.parametrize("kind", ENCODERS)
def test_any_encoder_trains_and_runs_on_both_paths_whatever_the_batch(kind, tmp_path):
    _, processor = tiny()
    encoder = AutoConfig.for_model(kind, vocab_size=len(processor.tokenizer), **SIZES, **ENCODERS[kind])
    model = MwpModel(MwpConfig(encoder_config=encoder, decoder_size=32, mark_question=True, attention_blocks=1)).eval()
    save_pretrained(*overfit(model, processor, updates=60), tmp_path)
    assert fast_model(tmp_path)
    assert [one.steps for one in solve(TEXTS, tmp_path)] == [
        one.steps for one in solve(TEXTS, tmp_path, reference=True)
    ]
    expected = first_state(model, processor(TEXTS)).question.detach().numpy()
    for encoder, tolerance in (("start", 1e-4), ("start-int8", 0.05)):
        runtime = on_graphs(model, encoder)
        found, alone = (runtime.start(**arrays(processor(texts)))[3] for texts in (TEXTS, TEXTS[3:4]))
        assert np.linalg.norm(found - expected) < tolerance * np.linalg.norm(expected)
        assert np.allclose(alone[0], found[3], atol=1e-3)


@pytest.fixture(scope="module")
def trained():
    return overfit(*tiny(mark_question=True, see_rest=True, beam_size=3, kept_operands=5))


def test_fast_and_reference_paths_give_the_same_steps(trained, tmp_path):
    save_pretrained(*trained, tmp_path / "model", bits=16)
    save_pretrained(*trained, tmp_path / "rounded", bits=8)
    assert fast_model(tmp_path / "model")
    expected = solve(TEXTS, tmp_path / "model", reference=True)
    for folder in ("model", "rounded"):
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
        {"constructor": "ordered"},
        {"constructor": "flattened", "operators": ALL_OPERATORS},
    ],
)
@torch.no_grad()
def test_the_fast_decoder_proposes_what_pytorch_does(settings):
    model, processor = tiny(**settings)
    for weight in model.decoder.parameters():
        weight.add_(0.1 * torch.randn_like(weight))
    assert_stages_agree(model, processor, model.graphs())


@torch.no_grad()
def assert_stages_agree(model, processor, graphs):
    batch = processor(TEXTS)
    fast, reference = on_graphs(model, graphs=graphs), Stages(model, hasty=model.config.kept_operands is not None)
    started, expected_start = fast.start(**arrays(batch)), reference.start(**batch)
    assert all(np.allclose(started[head], expected_start[head], atol=1e-4) for head in range(3))
    state, expected_state = started[3:], expected_start[3:]
    for _ in range(3):
        found, expected = fast.propose(*state), reference.propose(*expected_state)
        likely = found[0][:, :3, 0] > 1e-3
        assert np.allclose(found[0][:, :3][likely], expected[0].numpy()[:, :3][likely], atol=1e-3)
        choices = [(4, 0), (0, 1), (0, 0), (3, 0), (1, 0)]  # as a beam reorders, repeats and drops rows
        state = fast.advance(choices, *found, *state)
        expected_state = reference.advance(choices, *expected, *expected_state)


def test_the_bundled_graphs_are_those_of_the_network():
    """After a change to the network, write them again with `python train/bundle.py modeling_mwp/pretrained`."""
    assert_stages_agree(*load_pretrained(), Graphs.load(BUNDLED / GRAPHS_NAME, read_json(BUNDLED / "config.json")))
    assert (BUNDLED / GRAPHS_NAME).stat().st_size < 200_000  # so they hold no weights


def test_a_problem_with_no_possible_step_is_an_error_beside_the_others(tmp_path):
    save_pretrained(*tiny(operators=["/"], constants=[], stopping="best_stop", max_steps=1), tmp_path)
    alone, (beside, other) = solve("Ben has 0 cats. How many?", tmp_path), solve(["0 cats?", TEXTS[3]], tmp_path)
    assert alone.error
    assert beside.error
    assert other.answer == 1


def test_threads_that_take_whole_batches_change_no_solution(trained, tmp_path):
    save_pretrained(*trained, tmp_path)
    solver, model = load_solver(tmp_path), fast_model(tmp_path)
    found = {}
    for model.threads in (1, 2):
        found[model.threads] = solver.solve([*TEXTS, "No number."] * 12)
    assert found[1] == found[2]


def test_only_close_calls_are_solved_again_in_float32(trained, tmp_path):
    save_pretrained(*trained, tmp_path / "sure")
    save_pretrained(*tiny(max_steps=1), tmp_path / "unsure")
    for name, needed in (("sure", False), ("unsure", True)):
        found = solve(TEXTS, tmp_path / name)
        assert (("start", 1) in fast_model(tmp_path / name).runtimes) == needed
    assert found == solve(TEXTS, tmp_path / "unsure", reference=True)


def test_bfloat16_weights_give_an_answer(trained, tmp_path):
    model, processor = trained
    save_pretrained(model, processor, tmp_path)
    model.save_pretrained(tmp_path, state_dict={name: t.bfloat16() for name, t in model.state_dict().items()})
    assert solve(TEXTS[0], tmp_path).answer == 21


def test_a_checkpoint_without_graphs_gives_the_same_answers(trained, tmp_path):
    save_pretrained(*trained, tmp_path / "new")
    shutil.copytree(tmp_path / "new", tmp_path / "old", ignore=shutil.ignore_patterns(GRAPHS_NAME))
    assert fast_model(tmp_path / "old")
    assert solve(TEXTS, tmp_path / "old") == solve(TEXTS, tmp_path / "new")


def test_damaged_graphs_are_named(trained, tmp_path):
    save_pretrained(*trained, tmp_path)
    (tmp_path / GRAPHS_NAME).write_bytes((tmp_path / GRAPHS_NAME).read_bytes()[:999])
    with pytest.raises(MwpError, match=r"graphs\.zip is damaged"):
        solve(TEXTS, tmp_path)


def test_a_forked_worker_can_drop_the_model_that_it_inherited(trained, tmp_path, monkeypatch):
    monkeypatch.setattr("modeling_mwp.solving.fast.thread_count", lambda: 2)
    for name in "abc":
        save_pretrained(*trained, tmp_path / name)
    solve(TEXTS[0], tmp_path / "a")
    worker = multiprocessing.get_context("fork").Process(target=lambda: [solve(TEXTS[0], tmp_path / n) for n in "abc"])
    worker.start()
    worker.join(60)
    worker.kill()
    assert worker.exitcode == 0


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
        load_solver(tmp_path)


def test_a_tokenizer_with_more_words_than_the_weights_is_refused(tmp_path):
    model, processor = tiny()
    processor.tokenizer.add_tokens(["猫"])
    save_pretrained(model, processor, tmp_path, code=False)
    with pytest.raises(MwpError, match="does not fit its config or tokenizer"):
        load_solver(tmp_path)


def test_a_model_saved_again_is_loaded_again(trained, tmp_path):
    save_pretrained(*tiny(), tmp_path)
    assert solve(TEXTS[4], tmp_path).answer != 37
    save_pretrained(*trained, tmp_path)
    assert solve(TEXTS[4], tmp_path).answer == 37
