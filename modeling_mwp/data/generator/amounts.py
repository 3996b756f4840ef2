"""Ways to arrive at a count: told outright, or built from groups, kinds or a comparison, each to any depth."""

from .clauses import Clause, Count, add_up, compare, contrast
from .grammar import singular
from .vocabulary import Theme, wording
from .world import DeadEndError, Quantity, World, describe


class Amounts:
    """Makes the counts of one story, at one scale."""

    def __init__(self, world: World, theme: Theme) -> None:
        self.world, self.theme = world, theme
        world.theme = theme
        self.limit = world.rng.choice(theme.limits)

    def plain(self, clause: Clause, stage: float, name: str = "count", limit: int = 0) -> Count:
        limit = limit or self.limit
        value = self.world.number(max(2, limit // 12), limit)
        return Count(clause, self.world.given(value, wording(name), clause.slots(), stage))

    def built(self, clause: Clause, stage: float, comparable: bool = True) -> Count:
        """A count that the story gives only indirectly."""
        is_basic = clause.things in self.theme.things
        ways = [self._grouped] * 2 * (is_basic and bool(self.theme.packs))
        ways += [self._sorted] * (is_basic and bool(self.theme.kinds))
        ways += [self._relative] * 2 * (comparable and bool(clause.subject) and "@" not in clause.tail)
        if not ways:
            raise DeadEndError
        return Count(clause, self.world.rng.choice(ways)(clause, stage))

    def _grouped(self, clause: Clause, stage: float) -> Quantity:
        world = self.world
        packs = world.word(self.theme.packs)
        groups = self.plain(clause._replace(things=f"{packs} of {clause.things}"), stage, limit=12).quantity
        slots = {"things": clause.things, "packs": packs, "pack": singular(packs)}
        size = world.given(world.number(2, min(self.limit, 30)), wording("pack_size"), slots, stage + 0.1)
        if world.chance(0.35):
            groups.slots = {**groups.slots, **slots}
            groups.wording, groups.companions, size.wording = wording("packs_with_size"), (size,), wording("silent")
        return describe(world.combine("*", groups, size), wording("product"), clause.slots(), stage + 0.2)

    def _sorted(self, clause: Clause, stage: float) -> Quantity:
        world = self.world
        kinds = [world.word(self.theme.kinds) for _ in range(2 + world.chance(0.2))]
        counts = [self.plain(clause._replace(things=f"{kind} {clause.things}"), stage) for kind in kinds]
        compare(world, counts[0], counts[1], delay=0.1)
        return add_up(world, counts, "things", clause.things).quantity

    def _relative(self, clause: Clause, stage: float) -> Quantity:
        world = self.world
        rival = clause._replace(subject=world.person().mark)
        other = self.built(rival, stage) if world.chance(0.2) else self.plain(rival, stage)
        slots = contrast(world, clause, rival)
        op = world.rng.choice("++--**")
        if op == "*":
            link = world.given(world.number(2, 6), wording("times"), slots, stage, "times")
        else:
            most = self.limit if op == "+" else int(other.quantity.value) - 2
            link = world.given(world.number(2, most), wording("more" if op == "+" else "fewer"), slots, stage)
        result = describe(world.combine(op, other.quantity, link), wording("count"), clause.slots(), stage)
        return self._offset(result, link) if op == "*" and world.chance(0.3) else result

    def _offset(self, scaled: Quantity, factor: Quantity) -> Quantity:
        """Turn `3 times as many` into `4 fewer than 3 times as many`."""
        world, more = self.world, self.world.chance(0.5)
        slots = {**factor.slots, "more": "more" if more else "fewer"}
        offset = world.given(world.number(2, 9), wording("offset"), slots, factor.stage)
        offset.companions, factor.wording = (factor,), wording("silent")
        result = describe(world.combine("+" if more else "-", scaled, offset), scaled.wording, scaled.slots)
        scaled.wording = wording("silent")
        return result
