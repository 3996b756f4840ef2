"""The people of a story, and whether each mention of one is a name or a pronoun."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass

from ...tutoring.names import NAMES
from .vocabulary import words

_PRONOUNS = {"female": ("she", "her", "her"), "male": ("he", "him", "his")}
_MENTION = re.compile(r"@(\d+)([sopSOP]?)")


@dataclass(frozen=True, slots=True)
class Person:
    """Sentences mention a person by `mark`, and then `o` for an object or `p` for a possessor.

    A capital `S`, `O` or `P` asks for the pronoun, where the same clause has already named the person.
    """

    mark: str
    name: str
    gender: str
    introduction: str  # "a baker", who is "the baker" from then on


def invent_person(rng: random.Random, cast: Sequence[Person], roles: Sequence[str]) -> Person:
    while True:
        gender = "female" if rng.random() < 0.5 else "male"
        draw = rng.random()
        if roles and not cast and draw < 0.25:
            role = rng.choice(roles)
            name, introduction = f"the {role}", f"{'an' if role[0] in 'aeiou' else 'a'} {role}"
        elif draw > 0.93:
            name = introduction = f"{rng.choice(words(f'{gender}_titles'))} {rng.choice(words('surnames'))}"
        else:
            name = introduction = rng.choice(NAMES[gender])
        if all(name != other.name for other in cast):
            return Person(f"@{len(cast)}", name, gender, introduction)


def name_people(text: str, cast: Sequence[Person], pronouns: bool) -> str:
    """Replace each mark. A pronoun is used only for the last person named, and only if it fits nobody else so far."""
    met: list[Person] = []

    def mention(match: re.Match[str]) -> str:
        person, case = cast[int(match[1])], match[2] or "s"
        name = person.introduction
        if person in met:
            name = person.name
            clear = met[-1] is person and all(other is person or other.gender != person.gender for other in met)
            coordinated = text.startswith((" and @", ", @"), match.end()) and case == "s"
            if case.isupper() or (pronouns and clear and not coordinated):
                return _PRONOUNS[person.gender]["sop".index(case.lower())]
        met.append(person)
        return f"{name}'s" if case in "pP" else name

    return _MENTION.sub(mention, text)
