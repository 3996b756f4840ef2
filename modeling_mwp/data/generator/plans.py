"""What an owner means to do with a count: share it, pack it, sell it, set part aside or reach a target."""

from fractions import Fraction

from .grammar import singular
from .vocabulary import Theme, wording, words
from .world import DeadEndError, Quantity, World, describe

_STAGE = 50  # after every event


def add_plan(world: World, theme: Theme, amount: Quantity, owner: str, things: str, those: str) -> None:
    """`those` names the counted things unmistakably, such as `the remaining pears`. A plan changes no count."""
    world.uses_pronouns_for_things = True
    slots = {"who": owner, "things": things, "thing": singular(things), "those": those}
    world.rng.choice((_pack, _pack, _share, _share, _sell, _set_aside, _aim))(world, theme, amount, slots)


def _divisor(world: World, amount: Quantity) -> int:
    """Most often one that leaves no remainder."""
    options = [number for number in range(2, 16) if number * 2 <= amount.value]
    exact = [number for number in options if amount.value % number == 0]
    if not options or (not exact and world.chance(0.6)):
        raise DeadEndError
    return world.rng.choice(exact if exact and world.chance(0.85) else options)


def _divide(world: World, amount: Quantity, slots: dict[str, str], name: str, roundings: tuple[str, ...]) -> None:
    value = _divisor(world, amount)
    if amount.value % value == 0:
        divisor = world.given(value, wording(f"{name}_by"), slots, _STAGE)
        describe(world.combine("/", amount, divisor), wording(f"{name}_exactly"), slots, _STAGE + 1)
        return
    divisor = world.given(value, wording(f"{name}_roughly_by"), slots, _STAGE)
    for op in roundings:
        describe(world.combine(op, amount, divisor), wording(f"{name}_{op}"), slots)


def _pack(world: World, theme: Theme, amount: Quantity, slots: dict[str, str]) -> None:
    packs = world.word(theme.packs)
    slots |= {"packs": packs, "pack": singular(packs)}
    if world.chance(0.35):
        _divide(world, amount, slots, "spread", ("floordiv", "mod"))
    else:
        _divide(world, amount, slots, "pack", ("floordiv", "ceildiv", "mod"))


def _share(world: World, theme: Theme, amount: Quantity, slots: dict[str, str]) -> None:
    takers = world.word(words("takers"))
    slots |= {"takers": takers, "taker": singular(takers)}
    _divide(world, amount, slots, "share" if world.chance(0.7) else "deal", ("floordiv", "mod"))


def _sell(world: World, theme: Theme, amount: Quantity, slots: dict[str, str]) -> None:
    if not theme.packs:
        raise DeadEndError
    price = world.given(world.number(2, 12), wording("price"), slots, _STAGE, "money")
    describe(world.combine("*", amount, price), wording("takings"), slots, _STAGE + 1).style = "money"


def _set_aside(world: World, theme: Theme, amount: Quantity, slots: dict[str, str]) -> None:
    bottoms = [bottom for bottom in (2, 3, 4, 5, 6, 8, 10, 20) if amount.value % bottom == 0]
    if not bottoms:
        raise DeadEndError
    bottom = world.rng.choice(bottoms)
    style = "percent" if 100 % bottom == 0 and world.chance(0.6) else "fraction"
    slots["purpose"] = world.word(words("purposes"))
    share = world.given(Fraction(world.rng.randrange(1, bottom), bottom), wording("portion"), slots, _STAGE, style)
    part = describe(world.combine("*", amount, share), wording("portion_size"), slots, _STAGE + 1)
    describe(world.combine("-", amount, part), wording("portion_rest"), slots)


def _aim(world: World, theme: Theme, amount: Quantity, slots: dict[str, str]) -> None:
    target = world.given(world.number(int(amount.value) + 2, int(amount.value) * 3), wording("target"), slots, _STAGE)
    describe(world.combine("-", target, amount), wording("shortfall"), slots, _STAGE + 1)
