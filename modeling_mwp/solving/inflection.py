"""The singular and the plural of an English unit, such as "box" or "bags of rice"."""

import re
from collections.abc import Callable

_PAIRS = (
    "foot/feet person/people child/children man/men woman/women tooth/teeth mouse/mice goose/geese penny/pennies "
    "leaf/leaves loaf/loaves shelf/shelves knife/knives half/halves calf/calves scarf/scarves wolf/wolves "
    "bus/buses potato/potatoes tomato/tomatoes mango/mangoes cookie/cookies brownie/brownies movie/movies "
    "smoothie/smoothies calorie/calories pie/pies tie/ties quiz/quizzes sheep/sheep fish/fish deer/deer"
)
_IRREGULAR = dict(pair.split("/") for pair in _PAIRS.split())
_SINGULARS = {many: one for one, many in _IRREGULAR.items()}
_HEAD = re.compile(r"[A-Za-z]{3,}(?= of | per |$)")


def _inflect(words: str, table: dict[str, str], rule: Callable[[str], str]) -> str:
    return _HEAD.sub(lambda head: table.get(head[0]) or rule(head[0]), words, count=1)


def plural(words: str) -> str:
    def rule(word: str) -> str:
        if word in _SINGULARS or re.search("[^su]s$", word):
            return word
        return re.sub("(?<=[^aeiou])y$", "ie", word) + ("es" if re.search("(?:s|x|ch|sh)$", word) else "s")

    return _inflect(words, _IRREGULAR, rule)


def singular(words: str) -> str:
    return _inflect(
        words, _SINGULARS, lambda word: re.sub(r"(ss|x|ch|sh)es$|(?<![su])s$", r"\1", re.sub("ies$", "y", word))
    )
