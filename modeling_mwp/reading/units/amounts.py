"""Amounts in several units, as "3 kg 250 g", and the unit that is written beside a number."""

import re
from dataclasses import dataclass, replace
from fractions import Fraction

from ..numerals.passage import Numeral, Passage, caseless
from ..problem import PLACEHOLDER
from .names import unit_after, units_named
from .table import Unit

_JOINER = caseless(r"\.? ?|\.?,? and |\.?, |[零又]")
_SIGN = caseless(r"(?:[$£€₹¥]|\brs\.?) ?$")
_ONE_WHOLE = caseless(
    r"(?:\ban? (hour|minute|year|week|foot|dollar) and |(?<![第每这那])一个?(小时|分钟|分|年|米|元)零?)$"
)
_RATE = caseless(r"(?:\d|miles|km|kilomet..s|dollars|times|pages) $")
_APART = caseless(r"\b(?:between|(?:lengths|weights|masses|sides|pieces|times)(?: of| are| were)?) \$?$")
_RATE_FOLLOWS = caseless(r" (?:an?|per|each|every) [a-z]|/")


@dataclass(frozen=True)
class _Amount:
    numeral: Numeral
    word: str
    end: int  # of the unit, or of the number where a sign comes before it


def join_amounts(passage: Passage, numerals: list[Numeral]) -> list[Numeral]:
    """Make one numeral, in the largest unit, of each amount that is written in several."""
    amounts = [_amount(passage, numeral) for numeral in numerals]
    joined: list[Numeral] = []
    index = 0
    while index < len(numerals):
        first, last = amounts[index], index
        numeral = numerals[index]
        if first and index + 1 < len(amounts) and (whole := _join(passage, amounts, index)):
            numeral, last = whole
        elif first and (after_one := _after_one_whole(passage, first)):
            numeral = after_one
            if joined and joined[-1].end > numeral.start:
                if joined[-1].role == "quantity":
                    numeral = first.numeral
                else:
                    joined.pop()
        joined.append(numeral)
        index = last + 1
    return joined


def written_unit(text: str, start: int, end: int, numeral: Numeral) -> str | None:
    """The unit of the quantity at `text[start:end]`, as it is written there."""
    if numeral.kind in ("clock", "percent"):
        return None
    inside = unit_after(numeral.mask, 1) if len(numeral.mask) > 1 else None
    if not inside and (sign := _SIGN.search(text, max(0, start - 4), start + numeral.mask.startswith("$") * 2)):
        return sign[0].rstrip()
    match = inside or (unit_after(text, end) if numeral.mask.endswith((PLACEHOLDER, "多")) else None)
    return match["word"] if match else None


def _amount(passage: Passage, numeral: Numeral) -> _Amount | None:
    if numeral.role != "quantity" or numeral.kind in ("clock", "percent") or numeral.value.numerator < 0:
        return None
    if numeral.mask != PLACEHOLDER:  # 3分2 and "2 hours and a half" are complete
        return None
    if match := unit_after(passage.text, numeral.end):
        return _Amount(numeral, match["word"], match.end())
    return _Amount(numeral, "$", numeral.end) if passage.text.endswith("$", 0, numeral.start) else None


def _ratio(large: str, small: str) -> Fraction | None:
    """How many of `small` make a `large`, where people write an amount in the two."""
    if large == "$" and any(unit.dimension == "money" and unit.size == 1 for unit in units_named(small)):
        return Fraction(100)  # the clean text has "$" for every currency
    pairs = ((one, other) for one in units_named(large) for other in units_named(small))
    return next((one.size / other.size for one, other in pairs if _go_together(one, other)), None)


def _go_together(large: Unit, small: Unit) -> bool:
    if (large.dimension, large.system) != (small.dimension, small.system) or large.system == "coin":
        return False
    ratio = large.size / small.size
    return ratio > 1 and ratio.denominator == 1 and (large.dimension != "time" or ratio <= 60 or large.size <= 86400)


def _join(passage: Passage, amounts: list[_Amount | None], index: int) -> tuple[Numeral, int] | None:
    """The amount that starts at `index`, with the index of its last part."""
    first = previous = amounts[index]
    assert first and previous
    value, scale, last, loose = first.numeral.value, Fraction(1), index, False
    for part in amounts[index + 1 : index + 4]:
        joiner = part and _JOINER.fullmatch(passage.text, previous.end, part.numeral.start)
        if not part or not joiner or part.word == "$" or previous.numeral.value.denominator != 1:
            break
        ratio = _ratio(previous.word, part.word)
        if not ratio or part.numeral.value >= ratio or _parts_clauses(passage, joiner, previous.word):
            break
        scale *= ratio
        value, previous, last = value + part.numeral.value / scale, part, last + 1
        loose |= "," in joiner[0] or "and" in joiner[0]
    if last == index or (loose and _are_apart(passage, amounts, index, last)):
        return None
    gap = " " if first.word.isascii() else ""
    mask = PLACEHOLDER if first.end == first.numeral.end else PLACEHOLDER + gap + first.word
    return replace(first.numeral, end=previous.end, value=value, kind="number", mask=mask), last


def _parts_clauses(passage: Passage, joiner: re.Match[str], word: str) -> bool:
    """A full stop joins only as that of an abbreviation, and a Chinese comma never does."""
    is_abbreviated = word.lower() in ("ft", "lb", "lbs", "hr", "hrs", "yd", "min", "gal", "qt")
    return ("." in joiner[0] and not is_abbreviated) or ("," in joiner[0] and passage.language == "zh")


def _are_apart(passage: Passage, amounts: list[_Amount | None], first: int, last: int) -> bool:
    """Whether amounts with "and" or a comma between them are members of a list, or measure different things."""
    before, opening, closing, after = (
        amounts[i] if 0 <= i < len(amounts) else None for i in (first - 1, first, last, last + 1)
    )
    assert opening and closing
    gaps = (", ", ", and ", " and ") if "," in passage.text[opening.end : closing.numeral.start] else (", ", ", and ")
    for one, other in ((before, opening), (closing, after)):
        if one and other and passage.text[one.end : other.numeral.start].rstrip("$") in gaps and _are_alike(one, other):
            return True
    is_rate = passage.after(closing.end, _RATE_FOLLOWS) and opening.word.lower().startswith(("week", "day", "year"))
    is_named_apart = passage.before(opening.numeral.start, _APART)
    return bool(is_rate or is_named_apart or passage.text.startswith((" respectively", ", respectively"), closing.end))


def _are_alike(one: _Amount, other: _Amount) -> bool:
    return any(a.dimension == b.dimension for a in units_named(one.word) for b in units_named(other.word))


def _after_one_whole(passage: Passage, part: _Amount) -> Numeral | None:
    """Read "an hour and 20 minutes", whose first part is no numeral."""
    start = part.numeral.start
    if passage.language != "zh" and not passage.text.endswith(" and ", 0, start):
        return None
    whole = _ONE_WHOLE.search(passage.text, max(0, start - 16), start)
    if not whole or passage.before(whole.start(), _RATE):
        return None
    ratio = _ratio(whole[1] or whole[2], part.word)
    if not ratio or part.numeral.value >= ratio:
        return None
    mask = f"{PLACEHOLDER} {whole[1]}" if whole[1] else PLACEHOLDER + whole[2]
    return Numeral(whole.start(), part.end, 1 + part.numeral.value / ratio, mask=mask)
