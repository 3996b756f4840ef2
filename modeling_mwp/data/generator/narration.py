"""Turns a world's facts and one question into the text of a problem."""

import re
from collections.abc import Mapping
from functools import cache
from itertools import groupby
from typing import NamedTuple

from .grammar import expand, listing, numeral
from .people import name_people
from .vocabulary import table, words
from .world import PRELUDE, Derivation, Quantity, World


class Statement(NamedTuple):
    """`lead number things ^ tail` if its wording has a `^`, so that like statements can merge; else all in `lead`."""

    lead: str
    number: str = ""
    things: str = ""
    tail: str = ""
    stage: float = 0

    def __str__(self) -> str:
        return f"{self.lead} {self.number} {self.things} {self.tail}"


@cache
def _rewrites() -> list[tuple[str, float, list[tuple[re.Pattern[str], str]]]]:
    return [
        (entry["if"], entry["chance"], [(re.compile(old), new) for old, new in entry["rules"]])
        for entry in table("rewrites")["rewrite"]
    ]


class Narrator:
    """Words a story once, so that its problems differ in little but their questions."""

    def __init__(self, world: World) -> None:
        self.world, self.rng = world, world.rng
        self.spelled, self.pronouns = world.chance(0.12), world.chance(0.75)
        self.rewrites = [(cue, rules) for cue, chance, rules in _rewrites() if world.chance(chance)]
        facts = [each for each in world.quantities if each.hinted or (each.told and each.wording.tell)]
        if world.chance(0.4):
            self.rng.shuffle(facts)
        facts.sort(key=lambda fact: fact.stage)
        self.sentences = self._join(self._merge([self._state(fact) for fact in facts]))
        self.last_fact = facts[-1]
        if opening := self._fill(world.opening, world.opening_slots):
            self.sentences.insert(0, opening)

    def problem(self, answer: Derivation) -> str:
        asked = answer.quantity
        question = self._fill(asked.wording.ask, asked.slots)
        *story, last = self.sentences
        is_question = question.startswith(("how ", "what ", "by how ", "for how "))
        end, draw = "." if question.startswith(words("orders")) else "?", self.rng.random()
        # "If" makes a plan sound carried out, so a needless fact takes it only in a plain tally or timeline.
        harmless = self.world.theme and self.last_fact.wording.weight and not self.world.uses_pronouns_for_things
        relevant = harmless or self.last_fact in answer.leaves()
        conditional = story and relevant and "," not in last and not last.lstrip().startswith(words("connectives"))
        if conditional and draw < 0.22:
            ending = f"if {last}, {question}{end}"
        elif conditional and is_question and draw < 0.3:
            ending = f"{question} if {last}{end}"
        else:
            ending = f"{last}.\n{question}{end}"
        return self._polish(".\n".join([*story, ending]))

    def _fill(self, template: str, slots: Mapping[str, str]) -> str:
        return " ".join(expand(template, self.rng).format_map(slots).split())

    def _numeral(self, quantity: Quantity) -> str:
        return numeral(quantity.value, quantity.style, self.spelled)

    def _state(self, fact: Quantity) -> Statement:
        text = self._fill(fact.wording.hint if fact.hinted else fact.wording.tell, fact.slots)
        number = "some" if fact.hinted else self._numeral(fact)
        if "&" in text:
            others = [self._numeral(each) for each in fact.companions]
            if "#" not in text:
                others.insert(0, number)
            text = text.replace("&", listing(others))
        if "^" not in text:
            return Statement(text.replace("#", number), stage=fact.stage)
        lead, _, rest = text.partition("#")
        things, _, tail = rest.partition("^")
        return Statement(lead.strip(), number, things.strip(), tail.strip(), fact.stage)

    def _merge(self, statements: list[Statement]) -> list[Statement]:
        """`Ada picked 3 pears. Ada picked 5 plums` may become `Ada picked 3 pears and 5 plums`."""
        merged: list[Statement] = []
        for (lead, mergeable), group in groupby(statements, lambda each: (each.lead, bool(each.number))):
            run = list(group)
            tails = {each.tail for each in run}
            if len(run) == 1 or not mergeable or not lead or ("" in tails and len(tails) > 1) or self.world.chance(0.2):
                merged += run
            elif len(tails) == 1:
                text = f"{lead} {listing([f'{each.number} {each.things}' for each in run])} {run[0].tail}"
                merged.append(Statement(text, stage=run[-1].stage))
            else:
                brief = len({each.things for each in run}) == 1 and self.world.chance(0.6)
                rest = [f"{each.number} {'' if brief else each.things} {each.tail}" for each in run[1:]]
                merged.append(Statement(listing([str(run[0]), *rest]), stage=run[-1].stage))
        return merged

    def _join(self, statements: list[Statement]) -> list[str]:
        """Sentences, some of two statements; a result may come before the event that led to it."""
        sentences: list[str] = []
        previous: Statement | None = None
        for statement in statements:
            text = " ".join(str(statement).split())
            both = f"{sentences[-1]} {text}" if previous else ""
            simple = " and " not in both and "," not in both and " but " not in both
            if previous is None or not simple or text.startswith(words("connectives")) or self.world.chance(0.7):
                sentences.append(text)
                previous = statement if statement.stage != PRELUDE else None
                continue
            first = sentences.pop()
            if statement.stage == self.world.ending and not first.startswith(words("connectives")):
                template = "[after {0}, {1}|{1} after {0}]" if previous.stage >= 1 else "{0} and {1}"
            else:
                template = "{0}[ and|, and| and| while] {1}" if statement.stage == previous.stage else "{0}[|,] and {1}"
            subject, _, predicate = text.partition(" ")
            if template.endswith("and {1}") and subject[0] == "@" and first.startswith(f"{subject} "):
                template, text = "{0} and {1}", predicate
            sentences.append(expand(template, self.rng).format(first, text))
            previous = None
        return sentences

    def _polish(self, text: str) -> str:
        text = name_people(text, self.world.cast, self.pronouns)
        for cue, rules in self.rewrites:
            if cue in text:
                for pattern, replacement in rules:
                    text = pattern.sub(replacement, text)
        return " ".join(sentence[0].upper() + sentence[1:] for sentence in text.split("\n")).replace(" ,", ",")
