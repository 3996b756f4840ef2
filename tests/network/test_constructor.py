import itertools

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from tiny import ALL_OPERATORS, after_step, first_state, tiny

from modeling_mwp.network.candidates import Candidates
from modeling_mwp.network.constructor import CONSTRUCTORS
from modeling_mwp.network.layers import SharedStateGRU
from modeling_mwp.settings import Settings

SIZE = 16


def make(kind):
    torch.manual_seed(0)
    return CONSTRUCTORS[kind](Settings(decoder_size=SIZE, mlp_layers=2, operators=ALL_OPERATORS))


def join(constructor, op, first, second, reverse=False):
    """The vector of `first op second`; with `reverse` they stand in the other order in the problem."""
    operands = torch.stack([second, first] if reverse else [first, second])[None]
    left = torch.tensor([int(reverse)])
    candidates = Candidates.of_pairs(len(ALL_OPERATORS), left, 1 - left)
    return constructor(constructor.parts(operands), candidates)[ALL_OPERATORS.index(op)]


def same(a, b):
    return torch.allclose(a, b, atol=1e-4)


@pytest.fixture
def pair():
    return torch.randn(2, SIZE, generator=torch.Generator().manual_seed(1))


@pytest.mark.parametrize("op", ["+", "*"])
@pytest.mark.parametrize(("kind", "commutes"), [("deep_sets", True), ("flattened", True), ("ordered", False)])
def test_only_deep_sets_commute(kind, commutes, op, pair):
    constructor, (a, b) = make(kind), pair
    assert same(join(constructor, op, a, b), join(constructor, op, b, a)) == commutes


@pytest.mark.parametrize(("op", "plain", "family"), [("-", "+", "sum"), ("/", "*", "product")])
def test_subtraction_and_division_join_the_inverse(op, plain, family, pair):
    constructor, (three, five) = make("deep_sets"), pair
    inverse = constructor.inverse[family](five)
    assert same(join(constructor, op, three, five), join(constructor, plain, inverse, three))

    ordered = make("ordered")
    assert not same(join(ordered, op, three, five), join(ordered, plain, inverse, three))


@pytest.mark.parametrize("op", ["-", "/", "^", "floordiv", "ceildiv", "mod"])
@pytest.mark.parametrize(("kind", "ignores_place"), [("deep_sets", True), ("ordered", False)])
def test_other_operators_see_sides_but_not_places_in_the_text(kind, ignores_place, op, pair):
    constructor, (a, b) = make(kind), pair
    assert not same(join(constructor, op, a, b), join(constructor, op, b, a))
    assert same(join(constructor, op, a, b), join(constructor, op, a, b, reverse=True)) == ignores_place


def test_shared_state_cell_is_a_gru_cell():
    ours, cell = SharedStateGRU(SIZE), torch.nn.GRUCell(SIZE, SIZE)
    cell.weight_ih, cell.bias_ih = ours.from_input.weight, ours.from_input.bias
    cell.weight_hh, cell.bias_hh = ours.from_state.weight, ours.from_state.bias
    inputs, states, rows = torch.randn(5, SIZE), torch.randn(2, SIZE), torch.tensor([0, 1, 1, 0, 1])
    assert same(ours(inputs, states, rows), cell(inputs, states[rows]))


def naive_vector(constructor, op, a, b):
    """Equations 1 and 2, one candidate at a time."""
    if op == "^":
        name, total = "other", constructor.sides(a).chunk(2)[0] + constructor.sides(b).chunk(2)[1]
    else:
        name = "sum" if op in "+-" else "product"
        b = constructor.inverse[name](b) if op in "-/" else b
        total = constructor.phi[name](a) + constructor.phi[name](b)
    return constructor.norm(constructor.rho_rest[name](constructor.rho_first[name](total)))


@torch.no_grad()
def test_batched_scores_equal_a_naive_loop_over_the_equations():
    operators = ["+", "-", "*", "/", "^"]
    model, processor = tiny(operators=operators, constants=["2"], mlp_layers=2)
    state = first_state(model, processor(["Add 3 pears and 5 jars. How many?", "Ben has 4 cats. How many ears?"]))
    logits, decoder = model.decoder.score(state).logits, model.decoder
    scorer, checked = decoder.scorer, 0
    for row, op, i, j in itertools.product(range(2), range(5), range(3), range(3)):
        if not (state.present[row, i] and state.present[row, j]) or (operators[op] in "+*" and i > j):
            assert logits[row, op, i, j].isneginf().all()
            continue
        a, b = state.vectors[row, i], state.vectors[row, j]
        e = naive_vector(decoder.constructor, operators[op], a, b)
        stop = scorer.stop.read_out(scorer.stop.cell(scorer.stop.mlp(e), state.question[row]))
        assert same(logits[row, op, i, j], scorer.var(a) + scorer.var(b) + scorer.expr(e) + stop)
        checked += 1
    assert checked == (2 * 6 + 3 * 9) + (2 * 3 + 3 * 4)


@torch.no_grad()
def joined_in_any_order(model, state, signs, family, rng):
    """The vector of the whole sum or product of the first quantities, joined two at a time at random."""
    plain, inverse = (0, 1) if family == "sum" else (2, 3)
    terms = list(enumerate(signs))
    while len(terms) > 1:
        rng.shuffle(terms)
        (a, a_sign), (b, b_sign), *terms = terms
        if a_sign < 0 < b_sign and not any(sign > 0 for _, sign in terms):
            (a, a_sign), (b, b_sign) = (b, b_sign), (a, a_sign)
        state = after_step(model, state, plain if a_sign == b_sign else inverse, a, b)
        terms.append((state.vectors.shape[1] - 1, a_sign))
    return state.vectors[0, -1]


@pytest.fixture(scope="module")
def started():
    def start(kind):
        model, processor = tiny(constructor=kind, constants=[], mark_used=True)
        return model, first_state(model, processor("Take 3 pears, 5 jars, 7 cats, 11 rows and 13 days. How many?"))

    return {kind: start(kind) for kind in ("flattened", "deep_sets")}


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    signs=st.lists(st.sampled_from([1, -1]), min_size=2, max_size=4),
    family=st.sampled_from(["sum", "product"]),
    rng=st.randoms(use_true_random=False),
)
def test_flattened_vector_is_the_same_for_every_order_of_joining(started, signs, family, rng):
    first, second = (joined_in_any_order(*started["flattened"], [1, *signs], family, rng) for _ in range(2))
    assert same(first, second)
    assert not same(first, joined_in_any_order(*started["flattened"], [1, -signs[0], *signs[1:]], family, rng))


@pytest.mark.parametrize(("kind", "invariant"), [("flattened", True), ("deep_sets", False)])
def test_only_the_flattened_constructor_is_associative(started, kind, invariant):
    model, state = started[kind]

    def vector(*steps):
        current = state
        for step in steps:
            current = after_step(model, current, *step)
        return current.vectors[0, -1]

    assert same(vector((1, 0, 1), (0, 5, 2)), vector((1, 2, 1), (0, 0, 5))) == invariant  # (a-b)+c and a+(c-b)
