"""Stories that count something across owners, kinds, times or places, and compare, total or average the counts."""

from itertools import combinations

from .amounts import Amounts
from .clauses import Clause, Count, add_up, compare
from .grammar import conjugate
from .plans import add_plan
from .timeline import occasions
from .vocabulary import Theme, themes, wording
from .world import World, describe

_PARTS = {
    "owner": "subject",
    "thing": "things",
    "kind": "things",
    "time": "tail",
    "place": "tail",
    "split": "tail",
    "act": "verb",
}
_AVERAGEABLE = range(2, 13)  # constants of the bundled model; one that lacks a length skips its means


def _base(world: World, theme: Theme) -> tuple[Clause, list[str]]:
    """A clause to vary, and the axes along which it can vary."""
    things = world.word(theme.things)
    axes = ["thing"] * 2 * (len(theme.things) > 3 or bool(theme.come and not theme.do)) + ["kind"] * bool(theme.kinds)
    if theme.acts and (not theme.come or world.chance(0.6)):
        return Clause("", world.word(theme.acts), things), [*axes, "act", "act", "time", "time"]
    if theme.come and (not theme.do or world.chance(0.4)):
        clause = Clause("", "", things, world.rng.choice(theme.places), world.chance(0.5))
        return clause, axes + ["place"] * (len(theme.places) > 3)
    owner = world.lead(theme).mark
    if theme.splits and world.chance(0.3):
        verb, _, tails = world.rng.choice(theme.splits).partition(" _ ")
        return Clause(owner, verb, things, tails), ["split"]
    if theme.gain and world.chance(0.35):
        return Clause(owner, "have", things, "", world.chance(0.7)), [*axes, "owner", "owner", "owner"]
    verb = world.rng.choice(theme.do)
    return Clause(owner, verb, things, "", world.chance(0.15)), [*axes, "owner", "owner", "time", "time"]


def _members(world: World, theme: Theme, base: Clause, axis: str, count: int) -> list[str]:
    if axis == "owner":
        return [base.subject] + [world.person().mark for _ in range(count - 1)]
    if axis == "thing":
        return [base.things] + [world.word(theme.things) for _ in range(count - 1)]
    if axis == "act":
        return [base.verb] + [world.word(theme.acts) for _ in range(count - 1)]
    if axis == "split":
        return [world.word(base.tail.split("/")) for _ in range(count)]
    if axis == "kind":
        return [f"{world.word(theme.kinds)} {base.things}" for _ in range(count)]
    return list(occasions(world, count)) if axis == "time" else [world.word(theme.places) for _ in range(count)]


def _vary(clause: Clause, axis: str, member: str) -> Clause:
    changes: dict = {_PARTS[axis]: member}
    return clause._replace(**changes, present=clause.present and axis != "time")


def _row(amounts: Amounts, clauses: list[Clause], stage: float, indirect: float) -> list[Count]:
    """Counts for the clauses; now and then one is a multiple of the last, so that they compare as a ratio."""
    world, row = amounts.world, list[Count]()
    for clause in clauses:
        if world.chance(indirect):
            row.append(amounts.built(clause, stage + len(row) / 3, comparable=False))
            continue
        row.append(amounts.plain(clause, stage + len(row) / 3 * bool(indirect)))
        if len(row) > 1 and row[-2].quantity.value <= amounts.limit and world.chance(0.2):
            row[-1].quantity.value = row[-2].quantity.value * world.rng.choice((2, 2, 3, 3, 4, 5, 6))
    return row


def _whole_name(world: World, theme: Theme, base: Clause, axis: str, crossed: bool) -> str | None:
    """What to call every member of an axis at once, or None to list them."""
    if axis == "kind":
        return base.things
    if axis in ("time", "split"):
        return "" if world.chance(0.7) else None
    if axis == "thing" and theme.category and world.chance(0.6):
        return world.rng.choice(theme.category)
    if axis == "owner" and not crossed and world.chance(0.5):
        world.cast_is_closed = True
        return "they"
    return None


def tally(world: World) -> None:
    theme = world.rng.choice(themes())
    amounts = Amounts(world, theme)
    base, axes = _base(world, theme)
    axis = world.rng.choice(axes)
    crossing = [other for other in axes if _PARTS[other] != _PARTS[axis]]
    cross = world.rng.choice(crossing) if crossing and world.chance(0.45) else ""
    members = _members(world, theme, base, axis, world.rng.choice((2, 2, 2, 3) if cross else (2, 2, 3, 3, 3, 4)))
    layers = [_vary(base, cross, each) for each in _members(world, theme, base, cross, 2)] if cross else [base]
    indirect = 0.6 * (not cross and len(members) == 2 and bool(theme.packs) and world.chance(0.4))
    rows = []
    for index, layer in enumerate(layers):
        width = world.rng.randint(1, 2) if index else len(members)
        rows.append(_row(amounts, [_vary(layer, axis, member) for member in members[:width]], index, indirect))

    for row in rows:
        pairs = list(combinations(row, 2))
        for first, second in world.rng.sample(pairs, min(2, len(pairs))):
            compare(world, first, second, delay=0.7 * bool(indirect))
        if len(row) > 2:
            add_up(world, world.rng.choice(pairs), _PARTS[axis])
    name = _whole_name(world, theme, base, axis, bool(cross))
    whole = add_up(world, rows[0], _PARTS[axis], name)
    if name == "they":
        whole.quantity.stage = 30
    if cross:
        if len(rows[1]) > 1 and world.chance(0.5):
            add_up(world, rows[1], _PARTS[axis])
        column = world.rng.choice(list(zip(*rows, strict=False)))
        compare(world, *column)
        add_up(world, column, _PARTS[cross], "" if cross == "time" and world.chance(0.6) else None)
    elif axis != "owner" and theme.acquires(base.verb) and theme.packs and world.chance(0.6):
        things = whole.clause.things
        if " and " not in things:
            add_plan(world, theme, whole.quantity, base.subject, things, f"all these {things}")


def long_list(world: World) -> None:
    """Up to thirty counts, to total or to average."""
    theme = world.rng.choice(themes("do"))
    count = world.rng.choice((3, 4, 5, 5, 6, 7, 8, 9, 10, 10, 11, 12, 12, 12, 13, 14, 15, 16, 20, 24, 30))
    limit = max(Amounts(world, theme).limit, 40, 4 * count)
    base = Clause(world.lead(theme).mark, world.rng.choice(theme.do), world.word(theme.things))
    world.uses_pronouns_for_things = True
    period = world.rng.choice(("day", "week", "month"))
    slots = base.slots() | {"period": period, "past": conjugate(base.verb, present=False)}
    length = None
    if world.chance(0.35):
        length = world.given(world.number(count, count), wording("list_length"), slots, -1)
    elif count in _AVERAGEABLE:
        length = world.constant(world.number(count, count))
    values = [world.number(2, limit) for _ in range(count)]
    if world.chance(0.4):  # were every mean whole, that alone would give the length away
        values[-1] += -sum(values) % count
    entries = [world.given(value, wording("silent"), slots) for value in values]
    entries[0].wording, entries[0].companions = wording("list"), tuple(entries[1:])
    total = describe(world.total(entries), wording("list_total"), slots)
    if world.chance(0.3):
        describe(world.combine("+", entries[0], entries[-1]), wording("list_first_and_last"), slots)
    if length is not None:
        describe(world.combine("/", total, length), wording("list_average"), slots)
    if world.chance(0.25):
        target = world.given(world.number(int(total.value) + 2, int(total.value) * 2), wording("list_target"), slots, 1)
        describe(world.combine("-", target, total), wording("list_shortfall"), slots)


def single_count(world: World) -> None:
    """One count, told outright or built up, and a plan for it."""
    theme = world.rng.choice(themes("gain", "packs"))
    amounts = Amounts(world, theme)
    verb = world.rng.choice(theme.do)
    verb = verb if theme.acquires(verb) else "have"
    clause = Clause(world.lead(theme).mark, verb, world.word(theme.things), "", world.chance(0.5))
    indirect = world.chance(0.5)
    count = amounts.built(clause, 0) if indirect else amounts.plain(clause, 0, limit=amounts.limit * 2)
    if world.chance(0.6):
        other = amounts.plain(clause._replace(things=world.word(theme.things)), 0.25 * indirect)
        compare(world, count, other, delay=0.1)
    if not indirect or world.chance(0.4):
        add_plan(world, theme, count.quantity, clause.subject, clause.things, f"{clause.subject}P {clause.things}")
