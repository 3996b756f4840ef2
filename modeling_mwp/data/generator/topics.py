"""Settings whose quantities are linked by formulas (prices, rates, measures, shapes), read from `words/topics.toml`."""

import ast
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

from .grammar import singular
from .vocabulary import Wording, read_wording, split, table
from .world import DeadEndError, Exact, Quantity, World, describe


@dataclass(frozen=True)
class Measure:
    """One quantity of a topic: drawn from `span` times `step`, or worked out by `formula`."""

    name: str
    wording: Wording
    formula: ast.expr | None
    span: tuple[int, int]
    steps: tuple[Exact, ...]
    style: str
    stage: float
    chance: float
    needs: tuple[str, ...]
    whole: bool
    told: bool
    companion: str


@dataclass(frozen=True)
class Topic:
    opening: str
    people: int
    takes_asides: bool
    slots: dict[tuple[str, ...], tuple[str, ...]]
    measures: tuple[Measure, ...]


_PEOPLE = "abc"
_SYMBOLS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}


def _exact(number: object) -> Exact:
    return number if isinstance(number, int) else Fraction(str(number))


def _read_measure(name: str, entry: dict, position: int) -> Measure:
    formula = ast.parse(entry["is"], mode="eval").body if "is" in entry else None
    names = [node.id for node in ast.walk(formula) if isinstance(node, ast.Name)] if formula else []
    style = entry.get("style", "plain")
    return Measure(
        name=name,
        wording=read_wording(entry),
        formula=formula,
        span=tuple(entry.get("span", (1, 1))),
        steps=tuple(_exact(step) for step in entry.get("steps", [1])),
        style=style,
        stage=entry.get("stage", position),
        chance=entry.get("chance", 1),
        needs=(*(name for name in names if name not in ("floordiv", "ceildiv", "mod")), *entry.get("needs", ())),
        whole=entry.get("whole", style == "plain"),
        told=entry.get("told", formula is None),
        companion=entry.get("with", ""),
    )


@cache
def all_topics() -> tuple[Topic, ...]:
    """Each topic as many times as its weight."""
    found: list[Topic] = []
    for entry in table("topics").values():
        tables = [(name, value) for name, value in entry.items() if isinstance(value, dict) and name != "slots"]
        measures = tuple(_read_measure(name, value, index) for index, (name, value) in enumerate(tables))
        slots = {tuple(names.split("/")): split(rows) for names, rows in entry.get("slots", {}).items()}
        people = sum(f"{{{name}}}" in str(entry) for name in _PEOPLE)
        topic = Topic(entry.get("opening", ""), people, entry.get("asides", True), slots, measures)
        found += [topic] * entry.get("weight", 1)
    return tuple(found)


def _fill_slots(world: World, topic: Topic) -> dict[str, str]:
    slots = {name: world.person().mark for name in _PEOPLE[: topic.people]}
    for names, rows in topic.slots.items():
        for name, word in zip(names, world.word(rows).split("/"), strict=True):
            slots[name], slots[f"{name}_1"] = word, word and singular(word)
    return slots


def _work_out(world: World, node: ast.expr, known: dict[str, Quantity], slots: dict[str, str]) -> Quantity:
    if isinstance(node, ast.Name):
        return known[node.id]
    if isinstance(node, ast.Constant):
        return world.constant(int(slots[node.value]) if isinstance(node.value, str) else _exact(node.value))
    if isinstance(node, ast.BinOp):
        op, operands = _SYMBOLS[type(node.op)], [node.left, node.right]
    else:
        assert isinstance(node, ast.Call)
        op, operands = ast.unparse(node.func), node.args
    left, right = (_work_out(world, operand, known, slots) for operand in operands)
    return world.combine(op, left, right)


def topic_scene(world: World) -> None:
    topic = world.rng.choice(all_topics())
    slots = _fill_slots(world, topic)
    world.opening, world.opening_slots = topic.opening, slots
    world.takes_asides = topic.takes_asides
    known: dict[str, Quantity] = {}
    for measure in topic.measures:
        if not all(name in known for name in measure.needs) or not world.chance(measure.chance):
            continue
        if measure.formula is None:
            value = world.number(*measure.span, world.rng.choice(measure.steps))
            quantity = world.given(value, measure.wording, slots, measure.stage, measure.style)
        else:
            quantity = describe(_work_out(world, measure.formula, known, slots), measure.wording, slots, measure.stage)
            quantity.style = measure.style
            if (quantity.value * (1 if measure.whole else 100)).denominator != 1:
                raise DeadEndError
        quantity.told = measure.told
        if measure.companion:
            quantity.companions = (known[measure.companion],)
        known[measure.name] = quantity
