"""English word forms, numerals, and templates with alternatives."""

import random
import re
from collections.abc import Sequence
from fractions import Fraction
from functools import cache

from ...algebra.expression import format_number
from .vocabulary import pairs, words

_Template = tuple["str | list[_Template]", ...]


@cache
def _parse(template: str) -> _Template:
    stack: list[list[list[str | list[_Template]]]] = [[[]]]
    for token in re.findall(r"[\[\]|]|[^\[\]|]+", template):
        if token == "[":
            stack.append([[]])
        elif token == "|":
            stack[-1].append([])
        elif token == "]":
            options = [tuple(option) for option in stack.pop()]
            stack[-1][-1].append(options)
        else:
            stack[-1][-1].append(token)
    return tuple(stack[0][0])


def _choose(template: _Template, rng: random.Random) -> str:
    text = ""
    for part in template:
        text += part if isinstance(part, str) else _choose(part[int(rng.random() * len(part))], rng)
    return text


def expand(template: str, rng: random.Random) -> str:
    """The template with one option chosen from each `[a|b]`; they may nest."""
    return _choose(_parse(template), rng)


def listing(items: Sequence[str], link: str = "and") -> str:
    return items[0] if len(items) == 1 else f"{', '.join(items[:-1])} {link} {items[-1]}"


@cache
def conjugate(phrase: str, present: bool, plural: bool = False) -> str:
    """A verb phrase given in its base form, in the simple present or past."""
    verb, space, rest = phrase.partition(" ")
    ends_in_y = re.search("[^aeiou]y$", verb)
    if present and plural:
        form = verb
    elif present:
        ending = "es" if re.search("(s|sh|ch|x|o)$", verb) else "s"
        form = "has" if verb == "have" else verb[:-1] + "ies" if ends_in_y else verb + ending
    else:
        form = pairs("past_tenses").get(verb) or (verb[:-1] + "ied" if ends_in_y else verb.removesuffix("e") + "ed")
    return form + space + rest


@cache
def singular(noun: str) -> str:
    """The singular of a plural noun phrase: `boxes of pens` gives `box of pens`."""
    head, of, rest = noun.partition(" of ")
    *front, last = head.split()
    last = pairs("singulars").get(last) or re.sub("(?:(?<=ch|sh|ss)|(?<=x))es$|s$", "", re.sub("ies$", "y", last))
    return " ".join([*front, last]) + of + rest


def numeral(value: int | Fraction, style: str, spelled: bool) -> str:
    if style == "percent":
        return format_number(Fraction(value) * 100) + (" percent" if spelled else "%")
    if style == "fraction":
        return pairs("fractions").get(str(value), str(value)) if spelled or value * 2 == 1 else str(value)
    if style == "money":
        return str(value) if isinstance(value, int) else f"{float(value):.2f}"
    if not isinstance(value, int):
        return format_number(value)
    if style == "times":
        return "twice" if value == 2 else f"{numeral(value, 'plain', spelled)} times"
    if spelled and value < len(words("numbers")):
        return words("numbers")[value]
    return f"{value:,}" if value % 2 or value >= 10_000 else str(value)
