"""The units and the things with a known count that a masked text names, found in one scan."""

import re
from dataclasses import dataclass, field
from functools import cache

from ..problem import PLACEHOLDER
from .counts import COUNTS, Count
from .names import CHINESE_NAME, ENGLISH_NAME, READINGS, unit_after
from .table import ALSO, IMPLIED, NEED_A_CUE, NEED_A_NUMBER, Unit

_KNOWN = {*READINGS, *IMPLIED, *COUNTS}
_ENGLISH = re.compile(rf"{ENGLISH_NAME}|\$")
_NUMBER = re.compile(rf"{PLACEHOLDER}[ -]?[多余]?个?$")
_CUE = re.compile(
    r"(?:(?:\b(?:many|more|per|an?|each|every|one|in|into|to|and|nearest|of)|[_?)]) |[/(]|"
    r"(?:多少|[几每一半整两）_?？]|[成为合用])个?)$"
)
_ORDINAL_SECOND = re.compile(r"second (?!(?:for|and|in|to|on|how|what|if|at|from|while|until)\b)[a-z]")
_ASKS_THE_TIME = re.compile(r"(?<=几[时点]几)分|(?<=几)时(?!\D{0,3}[到行])|(?<=第[几一两])|(?<=[这那同]一)[天时]")
_COINS = re.compile(r"\b(?:dimes?|nickels?|penn(?:y|ies)|coins?|cents?|dollars?|money|worth|change)\b|\$")
_PART = re.compile(r"quarters? (?:of|past|to)\b")
_CURRENCY = re.compile(r"[£€₹¥￥]|\b[Rr]s\b")


@dataclass
class Mentions:
    units: dict[Unit, str] = field(default_factory=dict)  # each with the word that first named it
    counts: list[Count] = field(default_factory=list)


@cache
def _chinese() -> re.Pattern[str]:
    others = sorted((word for word in (*IMPLIED, *COUNTS) if not word.isascii()), key=len, reverse=True)
    names = "|".join(name for name in CHINESE_NAME.split("|") if "/" not in name)
    return re.compile(rf"{'|'.join(others)}|{names}|{ENGLISH_NAME}|\$")


@cache
def _pattern(needs: str) -> re.Pattern[str]:
    return re.compile(needs)


def find_mentions(masked: str, original: str, chinese: bool) -> Mentions:
    """`masked` is in lower case. `original` tells the currency, for which `masked` always has "$"."""
    found = Mentions()
    seen: set[str] = set()
    for match in (_chinese() if chinese else _ENGLISH).finditer(masked):
        word = match[0]
        if word not in _KNOWN:
            word = word.replace(".", "")
            if word not in _KNOWN and (word := word.partition(" ")[0]) not in COUNTS:
                continue
        if word in seen:
            continue
        if word == "$" and (sign := _CURRENCY.search(original)):
            seen.add(word)
            word = sign[0].lower().replace("￥", "¥")
        if word in COUNTS:
            found.counts += (count for count in COUNTS[word] if _pattern(count.needs).search(masked))
        if word in IMPLIED:
            for name in IMPLIED[word].split():
                found.units.setdefault(READINGS[name][0], name)
        elif word in READINGS:
            if not _is_a_unit(masked, word, match.start()):
                continue
            for unit in (*READINGS[word], *READINGS.get(ALSO.get(word, ""), ())):
                found.units.setdefault(unit, word)
        seen.add(word)
    return found


def _is_a_unit(masked: str, word: str, start: int) -> bool:
    if word.startswith("quarter"):
        return bool(_COINS.search(masked)) and not _PART.match(masked, start)
    if word not in NEED_A_CUE and word not in NEED_A_NUMBER:
        return True
    if _NUMBER.search(masked, max(0, start - 4), start):
        return unit_after(masked, start) is not None and not masked.endswith("第" + PLACEHOLDER, 0, start)
    if word in NEED_A_NUMBER:
        return word in ("s", "t") and masked.endswith(("/", "_"), 0, start)
    is_another_word = _ORDINAL_SECOND.match(masked, start) or _ASKS_THE_TIME.match(masked, start)
    return not is_another_word and _CUE.search(masked, max(0, start - 9), start) is not None
