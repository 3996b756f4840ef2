"""Which of the quantities that follow from a story are asked for."""

import random
from collections import Counter

from .world import Derivation, Exact, Quantity

_STEP_SHARES = {1: 0.5, 2: 0.33, 3: 0.17}  # 3 stands for three or more
_STEP_SLACK = 12  # how many problems a length may run ahead of its share
_MAX_STEPS = 30
_MAX_QUESTIONS = 5
_MAX_COMPARISONS = 2


def choose_questions(rng: random.Random, answers: list[Derivation], lengths: Counter[int]) -> list[Derivation]:
    """Questions with different answers, hidden facts first, leaving out lengths that are over their share.

    `lengths` counts the questions chosen so far by their steps, and is brought up to date.
    """
    total = lengths.total()
    wanted = {length for length, share in _STEP_SHARES.items() if lengths[length] <= total * share + _STEP_SLACK}
    answers = [how for how in answers if min(how.steps, 3) in wanted]
    answers.sort(key=lambda how: 0 if how.quantity.hidden else rng.random() / how.quantity.wording.urgency)
    chosen: dict[Exact, Derivation] = {}
    comparisons = 0
    for how in answers:
        comparisons += bool(how.quantity.compares)
        if len(chosen) < _MAX_QUESTIONS and (comparisons <= _MAX_COMPARISONS or not how.quantity.compares):
            chosen.setdefault(how.quantity.value, how)
    lengths.update(min(how.steps, 3) for how in chosen.values())
    return list(chosen.values())


def is_fair(how: Derivation, told: set[Exact]) -> bool:
    """Whether the label is worth learning: no detour, no answer already in the text, no constant that is there too."""
    if how.steps > _MAX_STEPS or how.quantity.value in told:
        return False
    leaves = how.leaves()
    if any(leaf.constant and leaf.value in told for leaf in leaves):
        return False
    return len(set(leaves)) == len(leaves) or not _cancels(how)


def _cancels(how: Derivation) -> bool:
    """Whether a part is both added and taken away, or both multiplied and divided by, as in `(a + b) - a`."""
    if not how.op:
        return False
    family = "+-" if how.op in "+-" else "*/"
    if how.op in family:
        terms = _terms(how, family, False)
        if any((quantity, not inverted) in terms for quantity, inverted in terms):
            return True
    return any(_cancels(operand) for operand in how.operands)


def _terms(how: Derivation, family: str, inverted: bool) -> list[tuple[Quantity, bool]]:
    if not how.op or how.op not in family:
        return [(how.quantity, inverted)]
    left, right = how.operands
    return _terms(left, family, inverted) + _terms(right, family, inverted != (how.op == family[1]))
