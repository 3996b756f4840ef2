"""Cheap changes to an English problem that keep its equation and its answer. Where in doubt, a change is not made."""

import random
import re
from functools import cache

from ..reading.language import detect_language
from ..tutoring.names import NAMES, replace_words, swap_names
from .generator.grammar import singular
from .generator.vocabulary import words

_GENDERS = {"female": re.compile(r"\b(she|hers?)\b", re.I), "male": re.compile(r"\b(he|him|his)\b", re.I)}
_WORD = re.compile(r"[A-Za-z]+")
_SENTENCE_BREAK = re.compile(
    r"(?<=[.!?])(?<!\bMr\.)(?<!\bMs\.)(?<!\bDr\.)(?<!\bSt\.)(?<!\bMrs\.)(?<!\b\w\.)\s+(?=[A-Z])"
)
# Words that could take in one more person, or one more kind of thing.
_SWEEPING = re.compile(
    r"\b(they|them|their|we|us|our|both|every(one|body|thing)|people|persons?|friends|others?|items?|things?|objects?)\b",
    re.I,
)
_POINTING_BACK = re.compile(r"\b(it|its|this|that|these|those|same|rest|then|if)\b|\d", re.I)
_COUNTED = re.compile(r"\bhow many (?:more |fewer |less )?([a-z]{2,}s|children|fish|feet|sheep)\b", re.I)
_MEASURED = re.compile(r"\bhow (much money|far|long|old|tall)\b", re.I)
# No constant is among these, and each is spelled with its word for the tens.
_FRESH_NUMBERS = {"twenty": (23, 29), "thirty": (31, 37), "forty": (41, 43, 47), "fifty": (53, 59), "sixty": (61, 67)}


def augment(text: str, rng: random.Random) -> str:
    """The problem with, each by chance, other names, other things and one irrelevant sentence."""
    if detect_language(text) != "en":
        return text
    if rng.random() < 0.8:
        text = swap_names(text, rng)
    if rng.random() < 0.6:
        text = swap_things(text, rng)
    if rng.random() < 0.5:
        text = add_irrelevant_sentence(text, rng)
    return text


def swap_things(text: str, rng: random.Random) -> str:
    """Each safe noun becomes a like one that the text does not have, in the singular and the plural."""
    found, lower = set(_WORD.findall(text)), text.lower()
    swaps: dict[str, str] = {}
    for group in _thing_groups():
        spare = [forms for forms in group if forms[0] not in lower and forms[1] not in lower]
        for forms in group:
            spellings = {word for word in found if word.lower() in forms}
            if spare and spellings and spellings <= {*forms, forms[1].capitalize()}:
                one, many = spare.pop(rng.randrange(len(spare)))
                swaps |= {forms[0]: one, forms[1]: many, forms[1].capitalize(): many.capitalize()}
    return replace_words(text, swaps)


def add_irrelevant_sentence(text: str, rng: random.Random) -> str:
    """A stranger's things, put first or just before a closing question that names what it counts or measures."""
    start = max((match.end() for match in _SENTENCE_BREAK.finditer(text)), default=0)
    story, question, lower = text[:start], text[start:], text.lower()
    counted = _COUNTED.search(question)
    specific = counted[1].lower() in story.lower() if counted else _MEASURED.search(question)
    if not story or "?" in story or not specific or _SWEEPING.search(text):
        return text
    genders = [gender for gender, pronouns in _GENDERS.items() if not pronouns.search(text)]
    numbers = [n for tens, row in _FRESH_NUMBERS.items() if tens not in lower for n in row if str(n) not in text]
    if not genders or not numbers:
        return text
    name, things = rng.choice(NAMES[rng.choice(genders)]), rng.choice(words("unrelated_things"))
    if name.lower() in lower or singular(things) in lower:
        return text
    sentence = f"{name} {rng.choice(words('unrelated_verbs'))} {rng.choice(numbers)} {things}. "
    if _POINTING_BACK.search(question) or rng.random() < 0.35:
        return sentence + text
    return story + sentence + question


@cache
def _thing_groups() -> list[list[tuple[str, str]]]:
    """Singulars and plurals. The nouns of a group take the same article, so "an apple" never becomes "an pear"."""
    return [[(singular(noun), noun) for noun in group.split("/")] for group in words("swappable_things")]
