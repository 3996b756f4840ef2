"""Numerals that name something and count nothing: clock times, dates, ordinals and codes."""

from dataclasses import replace
from fractions import Fraction

from .passage import Numeral, Passage, Role, caseless

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|"
    r"nov(?:ember)?|dec(?:ember)?)"
)
_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_YEAR = r"(?:,? (?:19|20)\d\d\b)?"
HOUR = r"(?:2[0-4]|[01]?\d)"
HOUR_WORD = r"(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)"
_MERIDIEM = r" ?(?:[ap]\.? ?m\b|o'? ?clock\b|noon\b|midnight\b)"
_NAMED = (
    r"\b(?-i:Room|Route|Flight|Platform|Gate|Bus|Highway|Channel|Apartment|Grade|Year|Class|Team|Troop|No\.) #?"
    r"(?<![Ee]ach Year )(?<![Ee]very Year )"
)
_SCHEDULED = r"(?:leaves?|left|departs?|departed|arrives?|arrived|opens?|closes?|wakes? up|woke up)"
ZH = "[一二两三四五六七八九十]"
_ZH_MINUTES = rf"(?:半|整|钟|[一三]刻|(?:\d\d?|零?{ZH}{{1,3}})分)"
_ZH_DAYTIME = "(?:[上中下]午|[早晚]上|[早凌清]晨|傍晚|夜里|[早晚从到至于在])"

# The role, what must come before (if anything), and the numeral itself. The first row that fits wins.
_RULES: tuple[tuple[Role, str, str], ...] = (
    ("clock", "", rf"{HOUR}(?:[:.] ?[0-5]\d)?(?={_MERIDIEM})"),
    ("clock", "", rf"{HOUR_WORD}(?:[ -](?:fifteen|thirty|forty-five))?(?={_MERIDIEM})"),
    ("clock", "", rf"{HOUR}(?::[0-5]\d)?(?= ?(?:-|to|and|until) ?{HOUR}(?::[0-5]\d)?{_MERIDIEM})"),
    ("clock", r"\b(?:half past|quarter (?:past|to)) ", rf"(?:{HOUR}|{HOUR_WORD})\b"),
    ("clock", r"\b(?:at|by|until) ", rf"(?:{HOUR}|{HOUR_WORD})(?= in the (?:morning|afternoon|evening))"),
    ("clock", r"\bat ", rf"{HOUR_WORD}[ -](?:fifteen|thirty|forty-five)\b(?![ -](?:dollar|cent|per))"),
    ("clock", r"\bat ", r"0\d\.[0-5]\d\b"),
    ("clock", rf"\b{_SCHEDULED} at ", rf"{HOUR}\.[0-5][05](?=[,.?] |\.?$| and | with | in the )"),
    ("clock", _ZH_DAYTIME, rf"(?:{HOUR}|{ZH}{{1,3}})(?=[点时](?!{ZH}(?![十刻])))(?:.{_ZH_MINUTES})?"),
    ("clock", "", rf"(?:{HOUR}|{ZH}{{1,3}})点{_ZH_MINUTES}(?!米)"),
    ("date", "", r"\d{4}([-/.])(?:1[0-2]|0?[1-9])\1" + rf"{_DAY}(?!\d)"),
    ("date", "", rf"{_DAY}([-/.]){_DAY}\1(?:19|20)\d\d(?!\d)"),
    ("date", r"\b(?:on|dated|from|to|until|since) ", rf"{_DAY}/{_DAY}/\d\d(?!\d)"),
    ("date", rf"\b(?:on|from|to|by|until|till|since|of|and|is|was|between|before|after|[a-z]+day,?) {_MONTH}\.? ",
     rf"{_DAY}(?:st|nd|rd|th)?\b(?![.,/]\d|%){_YEAR}"),
    ("date", rf"\b{_MONTH}\.? ", rf"{_DAY}(?:(?:st|nd|rd|th)\b{_YEAR}|, (?:19|20)\d\d\b)"),
    ("date", "", rf"{_DAY}(?:st|nd|rd|th)?(?: of)? (?!may\b|march\b|mar\b){_MONTH}\b{_YEAR}"),
    ("date", "", rf"{_DAY}(?:st|nd|rd|th)?(?: of)? (?-i:May|March)\b{_YEAR}"),
    ("date", "", rf"(?:\d{{4}}年)?(?:1[0-2]|0?[1-9]|{ZH}{{1,2}})月(?:{_DAY}|{ZH}{{1,3}})[日号]"),
    ("date", "", rf"(?:1[0-2]|0?[1-9]|{ZH}{{1,2}})月"),
    ("word", "", r"(?:1[5-9]|20)\d0'?s\b"),
    ("ordinal", "", r"\d{1,9}(?:st|nd|rd|th)\b"),
    ("ordinal", "", r"(?:twen|thir|for|fif|six|seven|eigh|nine)ty[ -]first\b(?![ -]grade)|twenty-second\b"),
    ("ordinal", "第", r"\d{1,9}(?!\d)"),
    ("word", "", r"\d{1,2}(?:年级|号(?![码])|\(\d{1,2}\)班)|[23]-?D\b(?-i:(?<=D))"),
    ("word", "", r"\d{1,3}路(?=公[交共]|[汽电]?车)"),
    ("word", _NAMED, r"\d{1,4}[A-Z]?\b(?![.,/:]\d|%|-)"),
    ("word", r"\b(?:to|nearest) ", rf"(?:\d|{HOUR_WORD})(?= (?:decimal places?|d\.?p\b|significant))"),
    ("word", r"\b(?:open|runs?|running|works?|operates?) ", r"24/7\b"),
    ("word", r"[一二三四五六七八九级年]\(?", r"\d{1,2}\)?班"),
    ("word", r"(?:(?<![A-Za-z\d])(?-i:[A-QS-WYZ]|[A-Z]{2,3})|[a-z]_|\bcovid-)", r"\d{1,4}(?![.,]?\d)"),
)  # fmt: skip
_LABELS = [(role, caseless(before + "$") if before else None, caseless(pattern)) for role, before, pattern in _RULES]

_COLON_TIME = caseless(rf"{HOUR}:[0-5]\d(?::[0-5]\d)?(?!\d|\.\d| ?: ?\d)")
_RATIO = caseless(r"\b(?:ratios?|scale|proportion|odds|scored?|mix(?:ed|es)?)\b|比[是为例值=]|之比|的比|按")
_TIME_BEFORE = caseless(rf"(?:\b(?:at|until|till|by|since|before|after|around) |{_ZH_DAYTIME})$")
_TIME_WORDS = caseless(r"\b(?:from|between|time|clock|hours?|minutes?|starts?|ends?|leaves?|arrives?|long)\b|[时分]")
_RATIO_BEFORE = caseless(r"\d ?: ?$")
_WHOLE_HOUR = caseless(rf"{HOUR}(?::00)?")
_OFF_THE_HOUR = caseless(r"\d:(?!00)[0-5]\d|[点时](?:半|\d\d?分)")
_TIMES = caseless(rf"(?:\d|\b{HOUR_WORD}){_MERIDIEM}|\d:[0-5]\d|[\d十]点|\d时(?!间)|\d ?(?:-|to) ?\d+{_MERIDIEM}")
DURATION = caseless(
    r"\b(?:how long|hours?|hourly|minutes|(?:what|total|much) time|[km]m?ph|km/h|speed)|小时|分钟|多长时间|多久|速|每时"
)
DAYS = caseless(r"\bhow (?:long|old|many (?:more )?(?:days|weeks|months|years|nights))|(?:多少|几)(?:天|个月)")
POSITION = caseless(
    r"\b(?:terms?|floors?|pages?|position|in (?:a |the )?(?:line|queue|row)|how old|behind|in front|sequence|"
    r"rank(?:s|ed)?|average after|highest|lowest|from (?:the )?(?:left|right|front|back|top|bottom|end)|"
    r"stor(?:e?y|ies|eys))\b|从第|到第|数起|排[在第]|页|层|楼"
)
_MATTERS_WITH = {"clock": DURATION, "date": DAYS, "ordinal": POSITION}
_ADVICE = {
    "clock": "a clock time, which is not computed with; give the duration as a number",
    "date": "a date, which is not computed with; give the number of days",
    "ordinal": "an ordinal, which is not computed with; write it as a plain number if it is needed",
}


def read_label(passage: Passage, start: int) -> Numeral | None:
    label = _match_label(passage, start) or read_colon_time(passage, start)
    if label is None or label.role == "word":
        return label
    if passage.units and label.role == "clock":  # the times were found beforehand, so this is none
        return None
    matters = passage.mentions(_MATTERS_WITH[label.role])
    if label.role == "clock" and matters and len(passage.mentions(_TIMES)) > 1 and not passage.mentions(_OFF_THE_HOUR):
        written = passage.text[start : label.end]
        if _WHOLE_HOUR.fullmatch(written):  # the ends of a shift or a journey are no mere labels
            hour = Fraction(written.partition(":")[0])
            return Numeral(start, label.end, hour, doubt="it is a clock time, and a duration in hours is safer")
    if matters or (label.role == "date" and "/" in passage.text[start : label.end]):
        return replace(label, doubt=f"it was taken for {_ADVICE[label.role]}")
    return label


def _match_label(passage: Passage, start: int) -> Numeral | None:
    for role, before, pattern in _LABELS:
        if (match := passage.after(start, pattern)) and (before is None or passage.before(start, before)):
            return Numeral(start, match.end(), role=role)
    return None


def read_colon_time(passage: Passage, start: int) -> Numeral | None:
    """9:15 is a time unless the problem speaks of a ratio."""
    match = passage.after(start, _COLON_TIME)
    if not match or passage.before(start, _RATIO_BEFORE):
        return None
    time = Numeral(start, match.end(), role="clock")
    if passage.before(start, _TIME_BEFORE):
        return time
    if passage.mentions(_RATIO):
        return None
    if passage.mentions(_TIME_WORDS) or ":0" in match[0]:
        return time
    return replace(time, doubt="it was taken for a clock time, but may be a ratio")
