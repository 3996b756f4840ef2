"""A clause says what a quantity counts. Statements, questions, comparisons and totals are all worded from clauses."""

from collections.abc import Sequence
from typing import NamedTuple

from .grammar import conjugate, listing
from .vocabulary import wording
from .world import Quantity, World, describe


class Clause(NamedTuple):
    """`Ada picked N pears on Monday`; with no subject, `N birds flew away`; with no verb either, `there were N`."""

    subject: str
    verb: str  # in its base form if there is a subject, else as it is written
    things: str
    tail: str = ""
    present: bool = False
    when: str = ""  # "at first" or "now": needed in a question, while a story's order can imply it
    earlier: bool = False  # asked about in the past, even if told in the present

    def slots(self) -> dict[str, str]:
        subject, verb, things, tail, present, when, earlier = self
        asked_present = present and not earlier
        if subject:
            plural = " and " in subject or subject == "they"
            do = ("do" if plural else "does") if asked_present else "did"
            lead = f"{subject} {conjugate(verb, present, plural)}"
            exact_lead = f"{subject} {conjugate(verb, asked_present, plural)}"
            rest, asked, which = tail, f"{do} {subject} {verb} {tail}", f"{exact_lead} {tail}"
            left, still = f"{asked} left", f"{do} {subject} still {verb}"
        elif verb:
            lead = exact_lead = ""
            rest = asked = f"{verb} {tail}"
            which = f"that {rest}"
            left = still = ""
        else:
            be = "are" if asked_present else "were"
            lead, exact_lead = "there are" if present else "there were", f"there {be}"
            rest, asked, which = tail, f"{be} there {tail}" if len(things) % 2 or not tail else f"{be} {tail}", tail
            left, still = f"{be} left {tail}", f"{be} still {tail}"
        return {
            "who": subject,
            "lead": lead,
            "exact_lead": exact_lead,
            "things": things,
            "rest": rest,
            "tail": tail,
            "asked": asked,
            "asked_left": left,
            "remain": f"{do} {subject} end up with" if subject else f"{'remain' if present else 'remained'} {tail}",
            "asked_still": still,
            "which": which,
            "when": when,
        }


class Count(NamedTuple):
    clause: Clause
    quantity: Quantity


def contrast(world: World, first: Clause, second: Clause) -> dict[str, str]:
    """Slots for comparing two clauses that differ in one part. `near` follows the noun and `far` ends the clause."""
    slots, other = first.slots(), second.slots()
    near = far = asked_far = ""
    if first.things != second.things:
        near = second.things
    elif first.subject != second.subject:
        echo = ("does" if first.present and not first.earlier else "did") if first.verb != "have" else ""
        far = asked_far = f"{second.subject} {echo}" if echo and world.chance(0.4) else f"{second.subject}o"
    elif first.verb != second.verb and first.subject:
        far = f"{second.subject}S {conjugate(second.verb, second.present)} {second.tail}"
        asked_far = far if world.chance(0.6) else f"{second.verb} {second.tail}"
    else:
        far = asked_far = other["rest"] if first.verb != second.verb else second.tail
    return slots | {
        "than_near": near and f"than {near}",
        "than_far": far and f"than {far}",
        "than_asked": far and f"than {asked_far}",
        "as_near": near and f"as {near}",
        "as_far": far and f"as {far}",
        "as_asked": far and f"as {asked_far}",
        "other_things": second.things,
        "other_which": other["which"],
    }


def compare(world: World, first: Count, second: Count, delay: float = 0) -> Quantity | None:
    """The difference of two counts, worded from either side, and their ratio if it is a small whole number."""
    if first.quantity.value == second.quantity.value:
        return None
    small, large = (first, second) if first.quantity.value < second.quantity.value else (second, first)
    ratio, remainder = divmod(large.quantity.value, small.quantity.value)
    upward = world.chance(0.65)
    slots = contrast(world, large.clause, small.clause) if upward else contrast(world, small.clause, large.clause)
    if remainder or ratio > 9 or world.chance(0.2):
        name = "more" if upward else "fewer"
        if upward and small.clause.verb == "have" and not small.clause.earlier and slots["than_far"][5:6] == "@":
            slots["behind"], name = small.clause.subject, "more_owned"
        result = describe(world.combine("-", large.quantity, small.quantity), wording(name), slots)
    elif upward or ratio > 5:
        slots = slots if upward else contrast(world, large.clause, small.clause)
        result = describe(world.combine("/", large.quantity, small.quantity), wording("times"), slots)
        result.style = "times"
    else:
        result = describe(world.combine("/", small.quantity, large.quantity), wording("fraction_as_many"), slots)
        result.style = "fraction"
    result.compares = (small.quantity, large.quantity)
    result.stage += delay
    return result


def add_up(world: World, counts: Sequence[Count], part: str, name: str | None = None, delay: float = 0.2) -> Count:
    """The total of counts whose clauses differ in `part`, which is called `name` or else lists them."""
    if name is None:
        first, *others = (getattr(count.clause, part) for count in counts)
        measure = first[: first.find(" of ") + 4] if " of " in first else ""  # "cups of flour and sugar"
        name = listing([first, *(each.removeprefix(measure) for each in others)], "or" if part == "verb" else "and")
    changes: dict = {part: name}
    clause = counts[0].clause._replace(**changes)
    total = describe(world.total([count.quantity for count in counts]), wording("total"), clause.slots())
    total.stage += delay
    return Count(clause, total)
