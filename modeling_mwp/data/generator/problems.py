"""Draws stories, chooses their questions and labels them."""

import random
from collections import Counter
from typing import Any

from ...expression import format_expression
from .narration import Narrator
from .tally import long_list, single_count, tally
from .timeline import owner_timeline, place_timeline
from .topics import topic_scene
from .vocabulary import themes, wording
from .world import DeadEndError, Derivation, World

_SCENES = {owner_timeline: 28, place_timeline: 8, tally: 20, single_count: 13, long_list: 1, topic_scene: 36}
_STEP_SHARES = {1: 0.5, 2: 0.33, 3: 0.17}  # 3 stands for three or more
_STEP_SLACK = 12  # how many problems a length may run ahead of its share
_MAX_STEPS = 13
_MAX_QUESTIONS = 5


def generate_problems(count: int, seed: int) -> list[dict[str, Any]]:
    """`count` rows of `id`, `problem`, `equation` and `answer`, the questions of each story adjacent.

    The same seed gives the same rows in any process, and a larger count only adds to them.
    """
    if count < 0:
        raise ValueError(f"count is {count}; expected zero or more")
    rng = random.Random(f"generated:{seed}")
    rows: list[dict[str, Any]] = []
    lengths: Counter[int] = Counter()
    story = 0
    while len(rows) < count:
        try:
            world, answers = _draw_story(rng)
        except DeadEndError:
            continue
        chosen = _choose_questions(rng, answers, lengths)
        if not chosen:
            continue
        narrator = Narrator(world)
        for index, answer in enumerate(chosen):
            lengths[min(answer.steps, 3)] += 1
            rows.append(
                {
                    "id": f"generated:{seed}:{story}:{index}",
                    "problem": narrator.problem(answer.quantity),
                    "equation": format_expression(answer.expression()),
                    "answer": float(answer.quantity.value),
                }
            )
        story += 1
    return rows[:count]


def _draw_story(rng: random.Random) -> tuple[World, list[Derivation]]:
    world = World(rng)
    rng.choices(list(_SCENES), list(_SCENES.values()))[0](world)
    known = world.solve()
    for _ in range(rng.choice((0, 0, 1, 1, 1, 2))):
        known = world.invert(known)
    facts = sum(each.told for each in world.quantities)
    if world.chance({2: 0.65, 3: 0.2}.get(facts, 0.04)):
        _add_aside(world)
    values = [each.value for each in world.quantities if each.told]
    told = set(values)
    if len(told) < len(values) or 1 in told:
        raise DeadEndError
    return world, [how for each, how in known.items() if how.steps and each.wording.ask and _is_fair(how, told)]


def _add_aside(world: World) -> None:
    """A number that no question needs: another attribute of someone in the story, or a stranger's things."""
    stages = [each.stage for each in world.quantities if each.told]
    if world.cast and (world.cast_is_closed or world.chance(0.6)):
        name, slots = "aside", {"who": world.cast[0].mark}
    else:
        theme = world.rng.choice(themes("gain", "packs"))
        name, slots = "stranger", {"who": world.person().mark, "things": world.word(theme.things)}
    stage = min(stages) - 1 if world.chance(0.5) else max(stages) + 60
    world.given(world.number(6, 40), wording(name), slots, stage)


def _is_fair(how: Derivation, told: set) -> bool:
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


def _terms(how: Derivation, family: str, inverted: bool) -> list[tuple[object, bool]]:
    if not how.op or how.op not in family:
        return [(how.quantity, inverted)]
    left, right = how.operands
    return _terms(left, family, inverted) + _terms(right, family, inverted != (how.op == family[1]))


def _choose_questions(rng: random.Random, answers: list[Derivation], lengths: Counter[int]) -> list[Derivation]:
    """Questions with different answers, hidden facts first, leaving out lengths that are over their share."""
    rng.shuffle(answers)
    answers.sort(key=lambda how: not how.quantity.hidden)
    total = lengths.total()
    chosen: dict[object, Derivation] = {}
    for how in answers:
        length = min(how.steps, 3)
        if lengths[length] <= total * _STEP_SHARES[length] + _STEP_SLACK and len(chosen) < _MAX_QUESTIONS:
            chosen.setdefault(how.quantity.value, how)
    return list(chosen.values())
