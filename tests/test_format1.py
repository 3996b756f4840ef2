"""A checkpoint as version 0.1.0 saved it opens, and gives the answers that it gave there.

The fixture has that version's files, and its answers. In place of the weights it has their shapes.
"""

import json
import shutil
import zlib
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

from modeling_mwp import solve
from modeling_mwp.training.building import build
from modeling_mwp.training.recipe import Recipe

FIXTURE = Path(__file__).parent / "fixtures/format1"


def seeded_weights(shapes):
    draws = {name: np.random.RandomState(zlib.crc32(name.encode())).randn(*shape) for name, shape in shapes.items()}
    return {name: (0.3 * draw + ("orm.weight" in name)).astype(np.float32) for name, draw in draws.items()}


@pytest.fixture(scope="module")
def recorded():
    return json.loads((FIXTURE / "recorded.json").read_text())


@pytest.fixture(scope="module")
def checkpoint(recorded, tmp_path_factory):
    folder = shutil.copytree(FIXTURE, tmp_path_factory.mktemp("format1"), dirs_exist_ok=True)
    save_file(seeded_weights(recorded["shapes"]), folder / "model.safetensors", {"format": "pt"})
    return folder


def test_it_gives_its_recorded_answers(checkpoint, recorded):
    solutions = solve(list(recorded["answers"]), checkpoint, top_k=3, reference=True)
    for solution, expected in zip(solutions, recorded["answers"].values(), strict=True):
        found = {one.expression: one.confidence for one in (solution, *solution.alternatives)}
        assert found == pytest.approx(expected, abs=2e-4)


def test_it_is_given_no_facts_and_no_joined_amounts(checkpoint):
    solution = solve("A bag of 3 kg 250 g is shared at 6:45 p.m. by 5 cats. How many grams has each?", checkpoint)
    assert [quantity.value for quantity in solution.quantities] == ["3", "250", "5"]


def test_fine_tuning_makes_it_format_2_and_keeps_its_weights(checkpoint):
    additions = {"operators": ["^", "median", "="], "constants": ["x"], "units": True, "answer_form": True}
    old, new = (build(Recipe(name="", start_from=str(checkpoint), model=one), ["en"])[0] for one in ({}, additions))
    assert (old.config.format_version, new.config.format_version) == (1, 2)
    assert {"mod", "median"} <= set(new.config.operators)
    assert new.decoder.scorer.expr[-1].weight.equal(old.decoder.scorer.expr[-1].weight)
