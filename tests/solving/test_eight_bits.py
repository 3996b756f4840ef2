import json
import shutil

import pytest
import torch
from safetensors.torch import load_file, save_file
from tiny import TEXTS, overfit, tiny
from transformers import AutoModel

from modeling_mwp import MwpError, checkpoints, solve
from modeling_mwp.checkpoints import load_pretrained, save_pretrained
from modeling_mwp.hub.export import export
from modeling_mwp.loading import load_checkpoint

ANSWERS = [21, 49, 9, 22, 37]


@pytest.fixture(scope="module")
def trained():
    return overfit(*tiny(attention_blocks=2, mark_used=True))


@pytest.fixture(scope="module")
def rounded(trained, tmp_path_factory):
    folder = tmp_path_factory.mktemp("rounded")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(checkpoints, "LARGEST_SHARD", "100KB")
        save_pretrained(*trained, folder, bits=8, code=False)
    return folder


def shards(folder):
    return sorted(folder.glob("model-*.safetensors"))


@pytest.mark.parametrize("reference", [False, True])
def test_shards_of_8_bits_solve_on_both_paths(rounded, reference):
    assert len(shards(rounded)) > 1
    stored = {name: tensor for path in shards(rounded) for name, tensor in load_file(path).items()}
    assert stored["encoder.encoder.layer.0.output.dense.weight"].dtype == torch.int8
    assert [solution.answer for solution in solve(TEXTS, rounded, reference=reference)] == ANSWERS


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_auto_model_loads_each_weight_to_within_its_rounding(trained, rounded, dtype):
    loaded, expected = AutoModel.from_pretrained(rounded, dtype=dtype).state_dict(), trained[0].state_dict()
    assert loaded.keys() == expected.keys()
    for name, weight in expected.items():
        assert loaded[name].dtype == dtype
        assert (loaded[name] - weight).abs().max() <= weight.abs().max() / 60


def test_a_loaded_model_trains_and_is_saved_as_an_ordinary_one(rounded, tmp_path):
    model, processor = overfit(*load_pretrained(rounded), updates=1)
    model.save_pretrained(tmp_path)
    processor.save_pretrained(tmp_path)
    torch.testing.assert_close(AutoModel.from_pretrained(tmp_path).state_dict(), model.state_dict(), rtol=0, atol=0)


def test_an_export_keeps_the_shards_as_they_are(rounded, tmp_path):
    export(tmp_path, rounded)
    assert [path.read_bytes() for path in shards(tmp_path)] == [path.read_bytes() for path in shards(rounded)]
    assert not (tmp_path / "model.safetensors").exists()
    for reference in (False, True):
        assert [solution.answer for solution in solve(TEXTS, tmp_path, reference=reference)] == ANSWERS


def lose_a_shard(folder):
    shards(folder)[-1].unlink()


def lose_the_sizes(folder):
    for path in shards(folder):
        save_file({name: one.clone() for name, one in load_file(path).items() if name != "row_sizes"}, path)


def lose_the_mark(folder):
    (folder / "config.json").write_text(
        json.dumps(json.loads((folder / "config.json").read_text()) | {"eight_bit": False})
    )


def point_outside(folder):
    (folder / "model.safetensors.index.json").write_text('{"weight_map": {"a": "../other.safetensors"}}')


@pytest.mark.parametrize("reference", [False, True])
@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lose_a_shard, "it has no model-0000"),
        (lose_the_sizes, "does not fit its config"),
        (lose_the_mark, "does not fit its config"),
        (point_outside, "files of its own folder"),
    ],
)
def test_damage_is_named(rounded, tmp_path, damage, cause, reference):
    damage(shutil.copytree(rounded, tmp_path / "copy"))
    with pytest.raises(MwpError, match=cause):
        solve(TEXTS[0], tmp_path / "copy", reference=reference)


def test_auto_model_refuses_levels_without_their_sizes(rounded, tmp_path):
    lose_the_sizes(shutil.copytree(rounded, tmp_path / "copy"))
    with pytest.raises(MwpError, match="row_sizes"):
        AutoModel.from_pretrained(tmp_path / "copy")


def test_the_second_look_comes_far_closer_to_float32_than_the_first(rounded):
    (model, processor), fast = load_pretrained(rounded), load_checkpoint(rounded).generate.__self__
    batch = processor(TEXTS)
    expected, arrays = model(**batch).question, {name: tensor.numpy() for name, tensor in batch.items()}
    first, second = (torch.tensor(fast.runtime(name, 1).start(**arrays)[3]) for name in ("start-int8", fast.careful))
    assert fast.careful == "start-int16"
    assert (second - expected).norm() < (first - expected).norm() / 20
