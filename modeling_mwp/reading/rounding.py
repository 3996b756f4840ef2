"""Instructions to round the answer: "to 2 decimal places", "to the nearest cent", 保留两位小数."""

import re
from dataclasses import replace
from fractions import Fraction

from .language import HAN
from .numerals.passage import caseless
from .problem import Rounding
from .tracked_text import TrackedText

_COUNTS = {word: n for n, word in enumerate("zero one two three four five six seven eight nine ten".split())}  # noqa: SIM905
_COUNTS |= {character: n for n, character in enumerate("零一二三四五六七八九十")} | {"两": 2, "no": 0}
_COUNTS |= {"first": 1, "second": 2, "third": 3, "fourth": 4, "a single": 1}
_COUNT = rf"\d\d?|{'|'.join(_COUNTS)}"
_MULTIPLES = {"five": 5, "ten": 10, "twenty": 20, "fifty": 50, "hundred": 100, "thousand": 1000, "million": 10**6}
_MULTIPLES |= {"billion": 10**9, "one": 1, "十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8, "个": 1}
_PARTS = {"half": 2, "quarter": 4, "eighth": 8, "tenth": 10, "hundredth": 100, "thousandth": 1000, "millionth": 10**6}
_PARTS |= {"th": 1}  # as in "10th"
_SIZE = rf"(?:{'|'.join(word for word in [*_PARTS, *_MULTIPLES] if word.isascii() and word != 'th')})s?\b"
# Each unit's dimension and size, for an instruction in one unit and a question in another.
_UNITS = {
    name: (dimension, Fraction(size))
    for dimension, sizes in {
        "money": {"cent penny pence p 分": "0.01", "nickel": "0.05", "dime 角": "0.1", "dollar pound euro 元": "1"},
        "time": {"second": "1", "minute": "60", "hour": "3600", "day": "86400"},
        "length": {
            "millimetre mm 毫米": "0.001",
            "centimetre cm 厘米": "0.01",
            "metre m 米": "1",
            "kilometre km": "1000",
        },
        "inches": {"inch inche": "1", "foot feet": "12", "yard": "36"},
        "mass": {"gram g": "1", "kilogram kg": "1000"},
        "volume": {"millilitre ml": "1", "litre l": "1000"},
    }.items()
    for names, size in sizes.items()
    for name in names.split()
}

_OBJECT = r"(?:it|this|that|[a-z]\b|(?:(?:your|the|each|all|any|both) )+(?:final )?[a-z]+|answers?)"
_VERB = rf"(?:round(?:ed|ing)?|giv(?:e|ing)|write|express(?:ed)?|state|leave|answer)(?: off| up| down)?(?: {_OBJECT})?"
_NO_UNIT = (
    r"(?!(?:if|when|where|as|and|then|is|was|are|did|does|do|will|would|in|for|to|how|what|gives|equals|place)\b)"
)
_TO = r"(?:\b(?:(?:up ?)?to|with|in|keep|give|use) (?:the )?|(?<=\())"
_ENGLISH = (
    rf"(?:(?:and|then|please|remember to) ){{0,3}}"
    rf"(?:\b{_VERB}(?: off| up| down)?(?: as a (?:decimal|percent(?:age)?))?,? )?"
    r"(?:(?:correct|rounded|accurate)(?: off| up| down)? )?(?:"
    rf"{_TO}(?P<decimals>{_COUNT}) ?(?:decimal(?: places?| points?|s)?|places?(?: of decimals?|(?=[.?]|$))|d\.? ?p)\b"
    rf"|{_TO}(?P<figures>{_COUNT}) ?(?:sig(?:nificant|\.)? (?:fig(?:ure)?s?|digits?)|s\.? ?f)\b"
    rf"|(?:\bto (?:the )?(?:(?:nearest|closest|(?<=up to the )next)\b|"
    rf"(?=[a-z]+ths\b|{_SIZE} place\b)|(?=an? (?:whole number|integer)))"
    r"|(?:(?<=\()|(?<=[.?] ))nearest\b|\bas(?= a whole number))(?: multiple of)?"
    rf"(?P<size>(?: ?\$?\d[\d,]*(?:[./]\d+|th\b)?)?(?:[ -]?{_SIZE}){{0,3}})(?: of(?: an?)?| ?an?\b)?"
    r"(?: ?(?:whole|square|cubic|full)\b)?"
    rf"(?: ?(?P<unit>%|per ?cent(?:age)?(?: point)?|{_NO_UNIT}[a-z]+(?:/[a-z]+| per [a-z]+|\^[23])?))?"
    r"(?: place(?: value)?\b)?"
    r")(?:,? (?:if|where|when|as) (?:necessary|needed|appropriate|required))?"
)
_CHINESE = (
    r"(?:(?:最后|计算)?(?:得数|结果|答案|商|积)|百分号前面?|请|要求?|[用按]?\"?(?:四舍五入|进一|去尾)\"?法?|除不尽[的时]|,|，){0,6}(?:"
    rf"(?:保留|精确)到?(?:小数点后第?)?(?P<decimals>{_COUNT})位(?!有效)(?:小数|(?<!十位))|保留(?P<figures>{_COUNT})[位个]有效数字"
    r"|(?:保留(?![\d元角分吨天个])|精确|(?:四舍五入)?取(?=整)|四舍五入|(?<=四舍五入))到?(?:(?P<fraction>[十百千万])分位|整?(?P<size>[个十百千万亿]{1,2})[位数]|"
    r"(?P<amount>[01][\d.]*)?(?P<unit>%|(?:整|(?<=[到\d]))(?:(?:[平立]方)?[千分厘毫]?[米克升]|[数元角分吨天个]|小时|分钟)?))"
    r"|省略\"?(?P<omitted>[十百千万亿]{1,2})\"?位?后面的尾数)"
)
_INSTRUCTIONS = caseless(_ENGLISH), re.compile(_CHINESE)
_MENTION = caseless(
    r"nearest|closest|decimal|place|whole number|integer|ths\b|\d ?(?:d\.? ?p|s\.? ?f)|\bsig|"
    r"保留|精确|四舍五入|尾数|取整"
)

_MOST_TRIED = 10  # of the phrases that may be an instruction, from the last
_BOUNDARY = re.compile(r"[?!。\n]|\.(?!\d)(?<!\b[ds]\.)(?<!\d[ds]\.)(?<!sig\.)")
_ASKS = caseless(
    r"\b(?:how|what|find|calculate|compute|determine|work out|evaluate|solve|write|express|give|convert|divide)\b|"
    r"^\W*round\b"
    r"|多少|几|求|计算|[把将]|[=≈÷_□]|\( ?\)|^[^A-Za-z]*$"
)
# These round what is given, and not the answer.
_OF_THE_GIVEN = caseless(r"\b(?:measured|each (?!answer)[a-z]+|both|numbers|first|(?:by|after) rounding),? *$")
_NAMES_THE_GIVEN = caseless(
    r"round(?:ing)? (?:each|both|all|the) (?!(?:the |your |final )*(?:answer|result))[a-z]+s?\b"
)
_STATES_THE_RESULT = caseless(
    r"[ ,，]*(?:(?:it )?(?:is|was|gives|equals|becomes) |[后约]*[是得为]到?|.{0,5}近似[值数][是为])\$?\d"
)
_ENDS_THE_CLAUSE = re.compile(
    rf" ?(?:$|[,，:;)\]=≈{HAN}]|(?:how|what|is|do|does|did|will|and show)\b|[\d.]+$)", re.IGNORECASE
)
_MEASURE = caseless(
    r"%|per ?cent|.*(?:[/^]| per |met(?:er|re)|lit(?:er|re)|gram)|"
    r"(?:number|integer|unit|degree|mile|ounce|ton(?:ne)?|gallon|pint|quart|cup|week|month|year|rupee|yen|mph|lb|oz|ft)s?$"
)
_PADDING = caseless(
    r"(?:if|where|when) (?:necessary|needed)|please|(?:your|the) answers? (?:should|must) be|and show .*"
)
_TOLD_IN = caseless(r"\d ?([a-z]+|[厘毫]?米)")
_ASKED_IN = caseless(r"(?:how many(?: more| fewer)?|\bin) ([a-z]+)|(?:多少|几|\( ?\))([万亿]|[厘毫]?米|[元角分])")
_PERCENTAGE = caseless(r"what per ?cent|(?:the|a) per ?cent|百分之几|百分[号比数]|(?:多少|\( ?\))%|(?<![效频速功])率")
_DIRECTION = caseless(
    r"\bround(?:ed|ing)? (?:\S+ ){0,3}?(?:(?P<up>up)|(?P<down>down))\b(?! ?to \w+ d)|(?P<zh_up>进一)|去尾"
)


def read_rounding(text: TrackedText) -> tuple[TrackedText, Rounding | None]:
    """The text without its instruction, and what that asks for. Rounding that the story tells of stays in it."""
    if not _MENTION.search(text.string):
        return text, None
    string = text.string
    for match in [match for pattern in _INSTRUCTIONS for match in pattern.finditer(string)][:-_MOST_TRIED:-1]:
        start = max((mark.end() for mark in _BOUNDARY.finditer(string, 0, match.start())), default=0)
        mark = _BOUNDARY.search(string, match.end())
        before, after = string[start : match.start()], string[match.end() : mark.start() if mark else None]
        if _is_instruction(match[0], before, after) and (rounding := _rounding(match, before)):
            return _without(text, match, before, after), rounding
    return text, None


def _is_instruction(phrase: str, before: str, after: str) -> bool:
    if (_OF_THE_GIVEN.search(before) and "rounding" in before + phrase) or "measured" in before[-12:]:
        return False
    if (given := _NAMES_THE_GIVEN.search(phrase)) and re.search(r"(?i)each|both|s$", given[0]):
        return False
    if _STATES_THE_RESULT.match(after) or not _ENDS_THE_CLAUSE.match(after):
        return False
    rest = before + after
    stands_apart = _is_all_instruction(rest) or (
        not re.search(r"\w", rest) or before.rstrip().endswith(("(", "[")) or re.search("answer|得数|结果", phrase)
    )
    is_midway = re.search(r"\b(?:is|are|was|were) $", before) and re.search(r"\d", after)
    return bool(stands_apart or (_ASKS.search(rest) and not is_midway))


def _is_all_instruction(rest: str) -> bool:
    """Whether the rest of its sentence only pads it."""
    return not _PADDING.sub("", rest).strip(" ,，.;()[]")


def _without(text: TrackedText, match: re.Match[str], before: str, after: str) -> TrackedText:
    """Also without the brackets, commas or full stop that were there for the instruction alone."""
    start = match.start() - len(before) + len(before.rstrip(" ,，;"))
    end = match.end() + len(after) - len(after.lstrip(" ,，") if before.rstrip()[-1:] in "(,，" else after)
    if text.string[start - 1 : start] in ("(", "[") and (closer := re.match(r"[.。]? ?[)\]]", text.string[end:])):
        start, end = len(text.string[: start - 1].rstrip(" ")), end + closer.end()
    if _is_all_instruction(before + after) and re.search(r"\w", before + after):
        start, end = match.start() - len(before), match.end() + len(after)
    if _is_all_instruction(before + after):
        end += len(text.string[end:]) - len(text.string[end:].lstrip(".!。:"))
    joins_words = start > 0 and text.string[end : end + 1].isalnum()
    stripped = text.edit([(start, start, " " * joins_words), (start, end, "")])
    return stripped[len(stripped.string) - len(stripped.string.lstrip()) : len(stripped.string.rstrip())]


def _rounding(match: re.Match[str], before: str) -> Rounding | None:
    found = {name: value.lower() for name, value in match.groupdict().items() if value}
    rest = match.string[: match.start()] + match.string[match.end() :]
    unit = found.get("unit", "")
    in_percent = unit.startswith(("%", "per")) and not unit.startswith("pers")
    rounding = Rounding(of_percentage=in_percent or bool(_PERCENTAGE.search(match[0] + _question(rest))))
    if direction := _DIRECTION.search(before + match[0]):
        rounding = replace(rounding, direction="up" if direction["up"] or direction["zh_up"] else "down")
    elif unit.startswith("整") and "四舍五入" not in match[0]:  # how many whole coats is still for the story to say
        rounding = replace(rounding, direction="unsaid")
    if count := found.get("decimals") or found.get("figures"):
        if re.search(r"(?i)\w places?\Z(?<!decimal place)(?<!decimal places)", match[0]) and not re.search(
            r"(?i)\bround|correct", before + match[0]
        ):
            return None  # "How many were found in the three places?"
        number = int(count) if count.isdecimal() else _COUNTS[count]
        if "figures" in found:
            return replace(rounding, figures=number) if number else None
        return replace(rounding, place=Fraction(1, 10**number))
    if "fraction" in found:
        return replace(rounding, place=Fraction(1, _MULTIPLES[found["fraction"]]))
    size = found.get("size") or found.get("amount") or found.get("omitted") or ""
    may_be_a_place = match[0].lower().startswith("to") and re.search(r"\w $", before) and unit and not size
    if may_be_a_place and not (_MEASURE.match(unit) or _singular(unit) in _UNITS or f"many {unit}" in rest.lower()):
        return None  # "How far is it to the nearest town?"
    place = _place(size, unit, _question(rest), rest) if size or unit or "whole" in match[0] else None
    return replace(rounding, place=place) if place else None


def _question(text: str) -> str:
    """From the start of the last sentence that asks."""
    asking = [sentence for sentence in _BOUNDARY.split(text) if _ASKS.search(sentence) and re.search(r"\w", sentence)]
    return text[text.rindex(asking[-1]) :] if asking else text


def _place(size: str, unit: str, question: str, story: str) -> Fraction:
    """In the unit that the answer is asked in."""
    place = Fraction(1)
    for word in re.findall(r"\d[\d,]*(?:\.\d+|/[1-9]\d*)?|[a-z]+|[^\W\d]", size):
        word = word.removesuffix("s")
        place *= Fraction(word.replace(",", "")) if word[0].isdecimal() else _MULTIPLES.get(word, 1)
        place = 1 / (place * _PARTS[word]) if word in _PARTS and place else place  # a ten-thousandth
    asked = [_singular(match[1] or match[2]) for match in _ASKED_IN.finditer(question)]
    for word in asked:
        if word in ("thousand", "million", "billion", "万", "亿") and place >= _MULTIPLES[word]:
            return place / _MULTIPLES[word]
    if (name := _singular(unit)) not in _UNITS:
        return place
    dimension, worth = _UNITS[name]
    if named := [_UNITS[word][1] for word in asked if _UNITS.get(word, ("",))[0] == dimension]:
        return place * worth / named[-1]
    told = {
        _UNITS[word][1] for word in map(_singular, _TOLD_IN.findall(story)) if _UNITS.get(word, "?")[0] == dimension
    }
    if len(told) == 1 and dimension != "money":
        return place * worth / told.pop()
    has_small_change = re.search(r"(?i)\d ?(?:p|¢|cents?|pence)(?![a-z])", story)
    in_small_change = has_small_change and not re.search(r"(?i)\$|dollar|pound|euro", story) and worth < 1
    return place * worth * (100 if in_small_change else 1) if dimension == "money" else place


def _singular(unit: str) -> str:
    return re.sub(r"(?<=[ml][ei]t)er$", "re", unit.lower().removesuffix("s"))
