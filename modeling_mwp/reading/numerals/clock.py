"""Clock times as quantities, in minutes after midnight."""

import re
from collections.abc import Iterator
from fractions import Fraction
from functools import cache

from ..problem import PLACEHOLDER
from .chinese import whole_number
from .english import small_number
from .passage import Numeral, Passage, caseless
from .times_and_names import DURATION, HOUR, HOUR_WORD, ZH, read_colon_time

_MINUTE_WORD = (
    r"(?:(?:twenty|thirty|forty|fifty)(?:[ -](?:one|two|three|four|five|six|seven|eight|nine))?|ten|eleven|twelve|"
    r"(?:thir|four|fif|six|seven|eigh|nine)teen)"
)
_NOON = r"(?:noon|midday|midnight)"
_ENGLISH = (
    rf"(?<![\w.$/])(?<!\d[,:])(?:(?:an? (?=quarter))?(?P<offset>quarter|half|\d\d?|{_MINUTE_WORD}|{HOUR_WORD})"
    r"(?P<named> minutes?)?[ -](?P<link>past|to|after|till)[ -])?"
    rf"(?P<hour>{HOUR}|{HOUR_WORD}|{_NOON})"
    rf"(?:(?P<mark>[:.]) ?(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d))?|(?<=[a-z])[ -](?P<spoken>{_MINUTE_WORD}))?"
    r"(?![.,:/]?\d|%)(?P<oclock> ?o'? ?clock\b)?"
    rf"(?: ?(?P<half>[ap])\.? ?m\b(?P<stop>(?<=[. ]m)\.)?| (?P<noon>{_NOON})\b|(?![a-z]))"
)
_CHINESE = (
    r"(?P<half>[上中下正]午|[早晚]上|[早凌清]晨|傍晚|夜[里间晚]|[深半午]夜|[今明昨当每][早晚]|[早晚](?=[\d五六七八九十]))?的?"
    rf"(?<![\d.第])(?<!\d:)(?P<hour>{HOUR}|(?<!{ZH})(?:{ZH}{{1,3}}|零))"
    r"(?:(?P<colon>:)(?P<digits>[0-5]\d)(?![:.]?\d)|(?P<mark>[点时])(?![间速数]|[计记]时法)"
    rf"(?:(?P<part>半|整|钟|[一三13]刻)|过?(?P<minute>零?[0-5]?\d(?!\.?\d)|[二三四五]?十[一二三四五六七八九]?|零{ZH}|{ZH}(?=分))"
    r"(?P<fen>分(?![米之])钟?)?)?)"
)
_MAY_HOLD_A_TIME = re.compile(
    r"\d(?::\d| ?[ap]\.? ?m\b)|[ap]\.m|clock|noon|mid[dn]|past|what time|"
    r"in the (?:morn|even)| [ap]m\b|quarter (?:to|af|ti)|"
    r"(?:five|ten|twenty) to |at \d\d?\.\d\d|thirty|fifteen|when"
)
_ASKS_A_TIME = caseless(
    r"\b(?:what time|when (?:did|does|do|will|is|was|should|must|can)|how long)\b|\d ?[ap]\.?m\b|\d:[0-5]\d|clock"
)
_AT = caseless(r"(?:\b(?:at|until|till|by|since|before|after|around)) $")
_TOLD = caseless(r"\b(?:at|until|till|by|is|was|it's|says|said|shows|showed|reads?|now) $")
_FROM = caseless(r"\b(?:from|to|and|between|past|is|was|it's|it|of) $|-$")
_CLAUSE_ENDS = caseless(
    r"[.,;?!]|$| (?:and|but|to|until|on|in the|at night|every|each|for|with|after|so|when|that|this|now|sharp)\b"
)
_RANGE = caseless(rf" ?(?:-|to|and|until|till) ?(?:{HOUR}|{HOUR_WORD})(?:[:.][0-5]\d)? ?(?:[ap]\.? ?m\b|o'? ?clock)")
_DAYTIME = caseless(
    r" (?:(?:in the|this|that|the next|next|every|each|tomorrow|yesterday|the following|the same|one|"
    r"(?:on )?(?:a )?[a-z]+day)"
    r" (morning|afternoon|evening|night)|(?:at |last |to)(night))\b"
)
_NEW_SENTENCE = caseless(
    r"$| (?:(?-i:[A-Z\d])(?![a-z]+day\b[.,])|(?:how|what|if|he|she|they|it|the)\b(?! next| foll| same))"
)
_RATIO = caseless(
    r"\b(?:ratios?|odds|scale|proportion|simpl\w+|equivalent)\b|比[是为例值=分]|[之简]比|的比(?![赛较])|按照?\d|="
)
_SCHEDULE = caseless(
    r"\b(?:when|who|which|[ap]\.?m|late|earl|beg[ia]n|finish|start|arriv|left|open|clos)|[时分点早晚午开到]"
)

_ZH_AFTER_DAYS = re.compile(r"(?<![月\d])\d\d?[天日]$")
_ZH_TIMES = re.compile("几[时点]|时候|时刻|时间|多久|小时|分钟|[上中下]午|[早晚]上|出发|开始|结束|再过")
_ZH_AT = re.compile(r"(?:[从到至于在~-]|[天日]|现在是|时间是|时刻是)$")
_ZH_LASTS = re.compile(r"(?:[了用要需共行走长每过时花约为=+比]|行驶|飞行|工作|休息|用去|[多少早晚快慢]|提前|推迟)$")
_ZH_CONVERTED = re.compile(r" ?(?:[=+○]|等于|[是合有]多少|[和与比]\d|后|[(（])")
_ZH_DECIMAL = re.compile(r"[零一二三四五六七八九\d点儿]")
_QUARTERS = {"半": 30, "一刻": 15, "1刻": 15, "三刻": 45, "3刻": 45, "quarter": 15, "half": 30}


@cache
def _pattern(chinese: bool) -> re.Pattern[str]:
    return caseless(_CHINESE if chinese else _ENGLISH)


def find_clock_times(passage: Passage) -> Iterator[Numeral]:
    chinese, text, position = passage.language == "zh", passage.text, 0
    if not (any(mark in text for mark in "点时:") if chinese else _MAY_HOLD_A_TIME.search(text.lower())):
        return
    while match := _pattern(chinese).search(text, position):
        time = (_read_chinese if chinese else _read_english)(passage, match)
        if time is None and not chinese and match["offset"]:  # "from 9 to 5 p.m." holds two times
            first = _pattern(False).match(text, match.start(), match.end("offset"))
            time = first and _read_english(passage, first)
        if time:
            yield time
        position = time.end if time else match.end("offset") if not chinese and match["offset"] else match.end()


def _time(span: tuple[int, int], hour: str, minutes: Fraction | int, half: str, mask: str) -> Numeral:
    """`half` is "a", "p", "night", "noon" or empty."""
    value = int(hour) if hour.isdecimal() else small_number(hour) if hour.isascii() else whole_number(hour)
    is_full = value > 12 or value == 0 or hour.startswith("0")
    if half and value <= 12 and not (is_full and half != "p"):
        later = {"a": False, "p": True, "night": 6 <= value < 12, "noon": not 6 <= value < 12}[half]
        value = value % 12 + 12 * later
    total = Fraction(value * 60 + minutes)
    return Numeral(*span, total % 1440 if total < 0 else total, "clock", mask=mask, twelve_hour=not (half or is_full))


def _read_english(passage: Passage, match: re.Match[str]) -> Numeral | None:
    if not _is_english_time(passage, match):
        return None
    hour, noon, mask = match["hour"].lower(), (match["noon"] or "").lower(), PLACEHOLDER
    if re.fullmatch(_NOON, hour):
        hour, noon = "12", noon or hour
    minutes = Fraction(int(match["minute"] or 0) + small_number(match["spoken"] or "zero"))
    minutes += Fraction(int(match["second"] or 0), 60)
    if offset := (match["offset"] or "").lower():
        amount = _QUARTERS.get(offset) or (int(offset) if offset.isdecimal() else small_number(offset))
        minutes += amount if match["link"].lower() in ("past", "after") else -amount
    half = (match["half"] or "").lower()
    if half:
        mask += f" {half}m" + "." * bool(match["stop"] and passage.after(match.end(), _NEW_SENTENCE))
    elif noon:
        half = "a" if noon == "midnight" else "p"
        mask += f" {half}m"
    elif daytime := passage.after(match.end(), _DAYTIME):
        half = {"morning": "a", "night": "night"}.get((daytime[1] or daytime[2]).lower(), "p")
    return _time(match.span(), hour, minutes, half, mask)


def _is_english_time(passage: Passage, match: re.Match[str]) -> bool:
    start, end = match.span()
    is_marked = bool(match["half"] or match["oclock"] or match["noon"])
    ends = is_marked or passage.after(end, _CLAUSE_ENDS) or passage.after(end, _DAYTIME)
    if match["offset"]:
        offset, link = match["offset"].lower(), match["link"].lower()
        if match["minute"] or (offset == "half" and link != "past"):
            return False
        if link == "past" or offset == "quarter":
            return link == "past" or bool(ends)
        is_spoken = match["named"] or offset in ("five", "ten", "twenty", "twenty-five", "twenty five")
        is_told = (passage.before(start, _TOLD) or passage.before(start, _AT)) and not passage.mentions(_RATIO)
        return bool(link != "after" and is_spoken and is_told and ends)
    if is_marked:
        return True
    if match["mark"] == ":":
        return _is_colon_time(passage, start, match["minute"])
    if passage.after(end, _RANGE):
        return True
    at, is_noon = passage.before(start, _AT), match["hour"].lower() in ("noon", "midday", "midnight")
    if is_noon:
        is_timed = passage.mentions(DURATION) or passage.mentions(_ASKS_A_TIME)
        return bool(is_timed and (at or passage.before(start, _FROM)))
    if passage.after(end, _DAYTIME) and (at or (match["mark"] and passage.before(start, _FROM))):
        return True
    is_placed = (at and (at[0].lower() in ("at ", "until ", "till "))) or (
        match["spoken"] and passage.before(start, _TOLD)
    )
    return bool(ends and is_placed and (match["spoken"] or passage.mentions(_ASKS_A_TIME)))


def _is_colon_time(passage: Passage, start: int, minute: str) -> bool:
    time = read_colon_time(passage, start)
    if minute.startswith("0") or passage.text.startswith("0", start) or (time and not time.doubt):
        return True
    return (
        bool(passage.mentions(_SCHEDULE)) and not passage.mentions(_RATIO) and (bool(time) or passage.language == "zh")
    )


def _read_chinese(passage: Passage, match: re.Match[str]) -> Numeral | None:
    hour, minute, said = match["hour"], (match["digits"] or match["minute"] or "0").lstrip("零"), match["half"] or ""
    if not (hour.isdecimal() or 0 <= whole_number(hour) <= 24) or not _is_chinese_time(passage, match):
        return None
    minutes = _QUARTERS.get(match["part"]) or (int(minute) if minute.isdecimal() else whole_number(minute))
    half = (
        "noon"
        if said in ("中午", "正午")
        else "night"
        if "夜" in said or "晚" in said
        else "p"
        if said == "下午"
        else "a"
    )
    span = match.start() if said else match.start("hour"), match.end()
    return _time(span, hour, minutes, half if said else "", said + PLACEHOLDER)


def _is_chinese_time(passage: Passage, match: re.Match[str]) -> bool:
    start, end = match.start("hour"), match.end()
    if match["colon"]:
        return bool(match["half"]) or _is_colon_time(passage, start, match["digits"])
    if match["mark"] == "点" and not match["part"] and not match["minute"] and passage.after(end, _ZH_DECIMAL):
        return False
    if match["half"] and len(match["half"]) > 1:
        return True
    at = passage.before(start, _ZH_AT)
    if match["mark"] == "点":
        if match["part"] or match["fen"] or (match["minute"] and "十" in match["minute"]):
            return True
        is_a_little = match["hour"] == "一" and not (at and at[0] in "从到")
        return (
            not is_a_little and not (match["minute"] or "").startswith("零") and bool(at or passage.mentions(_ZH_TIMES))
        )
    if match["part"] or match["half"] or (at and at[0] in "从到至"):
        return True
    if passage.before(start, _ZH_AFTER_DAYS) or match["fen"] == "分钟":
        return False
    if match["hour"].isdecimal() and 12 < int(match["hour"]) < 24 and "=" not in passage.text:
        return not passage.text.endswith(("了", "用", "要"), 0, start)
    if (passage.before(start, _ZH_LASTS) and not at) or passage.after(end, _ZH_CONVERTED):
        return False
    return match["hour"] != "一" and bool(passage.mentions(_ZH_TIMES) or (at and match["fen"]))
