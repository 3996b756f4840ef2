"""The additions to the paper's decoder, on a tiny model that learns a few problems by heart."""

import pytest
import torch
from tiny import TEXTS, answers, overfit, tiny, tiny_curriculum

from modeling_mwp.forms import REASONS
from modeling_mwp.training.building import with_additions

ROWS = [
    ("A shelf holds 18 jars. 7 are added. How many jars are there?", "18+7", "25 jars"),
    ("Ben is 9. His cats are 25, 28, 44, 4 and 57. What is the median?", "median(25,28,44,4,57)", "28"),
    ("Mia has 12 pears and Ben has 5 boxes of 4. Who has more?", "most(Mia: 12, Ben: 5*4)", "Ben"),
    ("Two rows add to 40 and differ by 6. Find them.", "x+y=40; x-y=6; x, y", "23 and 17"),
    ("A day starts at 6:45 p.m. and lasts 110 minutes. When does it end?", "@6:45p+110", "8:35 p.m."),
    ("Ben has 9 cats and 4 boxes. How many cats does he have?", "9", "9 cats"),
    ("A tank holds 50 litres. How many pears remain?", None, "missing fact"),
]


@pytest.fixture(scope="module")
def learnt():
    model, processor = tiny_curriculum()
    batch = processor.collate([dict(zip(("problem", "equation", "display"), row, strict=True)) for row in ROWS])
    optimizer = torch.optim.Adam(model.parameters(), lr=3e-3)
    for _ in range(200):
        optimizer.zero_grad()
        model(**batch).loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimizer.step()
    return model, processor


@pytest.mark.parametrize("reference", [True, False])
def test_it_learns_lists_unknowns_names_units_and_refusal(learnt, reference):
    model, processor = learnt
    assert reference or model.graphs() is not None
    solver = model.solver(processor, reference)
    *solved, refused = together = solver.solve([text for text, _, _ in ROWS])
    assert [one.display for one in solved] == [display for _, _, display in ROWS[:-1]]
    assert (refused.error, refused.answer, refused.display) == (REASONS["missing fact"], None, None)
    assert [solver.solve([text])[0].display for text, _, _ in ROWS] == [one.display for one in together]


def test_the_processor_decodes_the_same_forms(learnt):
    assert [one.display for one in answers(*learnt, [row[0] for row in ROWS[:-1]])] == [row[2] for row in ROWS[:-1]]


def test_gates_shut_the_operators_that_a_problem_does_not_need(learnt):
    model, processor = learnt
    gates = model.encode(**processor([ROWS[0][0], ROWS[1][0]]))[0].gates[:, model.config.operators.index("median")]
    assert gates[0] < 0 < gates[1]


@pytest.mark.parametrize("constructor", ["deep_sets", "ordered"])
def test_added_operators_leave_the_trained_ones_as_they_were(constructor):
    model, processor = overfit(*tiny(constructor=constructor, operators=["+", "-", "*", "/", "mod", "max"]), updates=3)
    grown = with_additions(model, {"operators": ["^", "sum", "ratio"]}).eval()
    assert grown.config.operators == ["+", "-", "*", "/", "^", "mod", "ratio", "sum", "max"]
    inputs = processor(TEXTS)
    before, after = (one.decoder.score(one.encode(**inputs)[0]).logits for one in (model, grown))
    for place, symbol in enumerate(model.config.operators):
        torch.testing.assert_close(after[:, grown.config.operators.index(symbol)], before[:, place])
