"""Draws stories, chooses their questions and labels them."""

import random
from collections import Counter
from typing import Any

from ...algebra.expression import format_expression
from .asides import add_aside
from .narration import Narrator
from .questions import choose_questions, is_fair
from .tally import long_list, single_count, tally
from .timeline import owner_timeline, place_timeline
from .topics import topic_scene
from .world import DeadEndError, Derivation, World

_WEIGHTS = {owner_timeline: 28, place_timeline: 8, tally: 18, single_count: 13, long_list: 14, topic_scene: 42}
_SCENES = [scene for scene, weight in _WEIGHTS.items() for _ in range(weight)]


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
        chosen = choose_questions(rng, answers, lengths)
        if not chosen:
            continue
        narrator = Narrator(world)
        for index, answer in enumerate(chosen):
            rows.append(
                {
                    "id": f"generated:{seed}:{story}:{index}",
                    "problem": narrator.problem(answer),
                    "equation": format_expression(answer.expression()),
                    "answer": float(answer.quantity.value),
                }
            )
        story += 1
    return rows[:count]


def _draw_story(rng: random.Random) -> tuple[World, list[Derivation]]:
    world = World(rng)
    rng.choice(_SCENES)(world)
    known = world.solve()
    for _ in range(rng.choice((0, 0, 1, 1, 1, 2))):
        known = world.invert(known)
    add_aside(world)
    values = [each.value for each in world.quantities if each.told]
    told = set(values)
    if len(told) < len(values) or 1 in told:
        raise DeadEndError
    return world, [how for each, how in known.items() if how.steps and each.wording.ask and is_fair(how, told)]
