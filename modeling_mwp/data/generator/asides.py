"""A number that no question needs: another attribute of someone in the story, or a stranger's things."""

from .vocabulary import themes, wording, words
from .world import PRELUDE, Quantity, World

_CHANCE_BY_FACTS = {2: 0.6, 3: 0.12}  # a longer story has spare numbers of its own


def add_aside(world: World) -> None:
    facts = [each for each in world.quantities if each.told]
    if not world.takes_asides or not world.chance(_CHANCE_BY_FACTS.get(len(facts), 0.02)):
        return
    if world.cast and (world.cast_is_closed or world.chance(0.5)):
        if _mentions(facts, *words("aside_units")):
            return
        name, slots = "aside", {"who": world.cast[0].mark}
    else:
        things = _spare_things(world)
        if _mentions(facts, things):
            return
        name, slots = "stranger", {"who": world.person().mark, "things": things}
    # Only at the start can it never come between "it" or "them" and what they mean.
    anywhere = world.theme is not None and not world.uses_pronouns_for_things
    stage = world.rng.choice(facts).stage + 0.01 if anywhere and world.chance(0.7) else PRELUDE
    world.given(world.number(6, 40), wording(name), slots, stage)


def _mentions(facts: list[Quantity], *nouns: str) -> bool:
    text = " ".join(word for fact in facts for word in fact.slots.values())
    return any(noun in text for noun in nouns)


def _spare_things(world: World) -> str:
    """Things from the story's own theme if a person can own them, since those are the hardest to ignore."""
    theme = world.theme if world.theme and world.theme.packs else world.rng.choice(themes("gain", "packs"))
    return world.rng.choice(theme.things)
