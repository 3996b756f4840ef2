"""English number words, and the words that change a number: scales, fractions, percentages and signs."""

from dataclasses import replace
from fractions import Fraction

from ..problem import PLACEHOLDER
from .passage import Numeral, Passage, caseless, decimal, divide


def _numbered(words: str, first: int, step: int = 1) -> dict[str, int]:
    return {word: first + step * index for index, word in enumerate(words.split())}


_UNITS = _numbered("one two three four five six seven eight nine", 1)
_TEENS = _numbered("ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen", 10)
_TENS = _numbered("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10) | {"fourty": 40, "ninty": 90}
_SMALL = _UNITS | _TEENS | _TENS | {"zero": 0}
_LARGE = {"thousand": 10**3, "lakh": 10**5, "million": 10**6, "crore": 10**7, "billion": 10**9, "trillion": 10**12}
_SCALES = _LARGE | {"hundred": 100, "dozen": 12}
_ABBREVIATED_SCALES = {"k": 10**3, "m": 10**6, "mn": 10**6, "b": 10**9, "bn": 10**9}
_PARTS = (
    _numbered("third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth", 3)
    | _numbered("fifteenth sixteenth seventeenth eighteenth nineteenth twentieth", 15)
    | _numbered("thirtieth fortieth fiftieth sixtieth seventieth eightieth ninetieth hundredth", 30, 10)
    | {"half": 2, "halve": 2, "quarter": 4, "thousandth": 1000, "millionth": 10**6}
)
ORDINALS = {word: value for word, value in _PARTS.items() if word.endswith(("th", "rd"))}
_MULTIPLES = {"twice": 2, "thrice": 3, "doubl": 2, "tripl": 3, "trebl": 3, "quadrupl": 4, "quintupl": 5}
_VERB_FORMS = {"e": "multiply", "es": "multiplies", "ed": "multiplied", "ing": "multiplying"}


def _any(words: dict[str, int]) -> str:
    return "|".join(sorted(words, key=len, reverse=True))


# Where a number in words may start.
START = (
    rf"\b(?:(?:{_any(_TENS)}|{_any(_MULTIPLES)}|halv)|(?:{_any(_SMALL | _SCALES)}|half|quarter|third|tenth)\b"
    rf"|an?(?=[ -](?:{_any(_SCALES | _PARTS)}|[a-z]{{1,12}} and a (?:half|quarter)|couple|baker'?s dozen)\b)"
    rf"|(?:{_any(_SMALL)}|hundred)fold\b|time(?=[ -]and[ -]a[ -]half\b)|(?:nought |naught )?point(?= [a-z]))"
)

_BELOW_HUNDRED = caseless(
    rf"({_any(_TENS)})(?:-({_any(_UNITS)})\b| ?({_any(_UNITS)})\b(?!-(?!(?:{_any(_SCALES)}))[a-z]))?\b"
    rf"|({_any(_SMALL)})\b"
)
_ARTICLE = caseless(r"an?\b")
_HUNDRED = caseless(r"[ -]hundred\b")
_LARGE_SCALE = caseless(rf"[ -]({_any(_LARGE)})s?\b")
_JOINER = caseless(r",? and |[ -]and-|, |[ -]")
_SCALE = caseless(rf"[ -]?({_any(_SCALES)})s?\b")
_PLACE = caseless(r" (?:hundreds|thousands|millions|hundred[ -]thousands)\b")
_HIGH_PLACE = caseless(r"(?:ten|hundred)[ -]thousands\b")
_BARE_SCALE = caseless(rf"({_any(_SCALES)})\b")
_SCALE_OF_PART = caseless(rf"(?: of)?[ -]a[ -]({_any(_SCALES)})\b")
_ABBREVIATED_SCALE = caseless(r"(k|bn)\b")
_ASKED_SCALE = caseless(rf"\b(?:how many|in(?= [a-z]+s\b)) ({_any(_LARGE)}|hundred)s?\b")
_ABBREVIATED_AFTER_MONEY = caseless(r" ?(k|mn?|bn?)\b(?![²³/])")
_RACE = caseless(r" (?:race|run|walk|fun run|time)s?\b")
_RAN = caseless(r"\b(?:ran|runs?|running|jog(?:s|ged)?|cycle[sd]?)(?: an?)? $")
_POINT = caseless(rf" point((?: (?:{_any(_UNITS)}|zero|oh)\b){{1,30}})")
_POINT_AND_NUMBER = caseless(rf" point (?:(\d{{1,9}})(?![.,/]?\d)|(?={_any(_TEENS | _TENS)}))")
_NO_WHOLE_PART = caseless(r"(?:(n[oa]ught) |(?<= ))(?=point )")
_VALUE_FOLLOWS = caseless(r"\b(?:is|was|has|had|of|by|and|plus|minus|times|adds?|weighs?|costs?|holds?|uses?) $")
_AT_ONE_POINT = caseless(r"\bat one$")
_ENDS_IN_SCALE = caseless(rf"(?<![a-z])({_any(_LARGE)}|hundred)$")
_DIGIT_GROUP = caseless(r"[1-9]\d{0,2}(?![.,/:]?\d|[-%a-z])")
_INFORMAL_SCALE = caseless(
    r" (grand)(?=[.,;?!]|$| (?:an?|and|for|in|on|to|per|each|from|at|but)\b)"
    r"| ?(?:mil|mn|(?-i:M))(?= (?:views|people|followers|subscribers|users|viewers|residents|dollars|copies)\b)"
)
_FOLD = caseless(rf"({_any(_SMALL)}|hundred)fold\b")
_OVERTIME = caseless(r"(?:time[ -]and[ -]a[ -]half|(double|triple)[ -]time)\b")
_PAY = caseless(r"\b(?:pa(?:y|ys|id)|earn(?:s|ed)?|wages?|overtime|rate)\b|\$")
_RATE_FOLLOWS = caseless(r" (?:the|his|her|their|my|your|our)\b")
_HALF_AGAIN = caseless(r"half (?:(as (?:many|much)) again|again (as (?:many|much)))\b")
_BAKERS_DOZEN = caseless(r"a baker'?s dozen\b")
_THIRTEEN = caseless(r"\b(?:13|thirteen)\b")
_COUPLE = caseless(r"a couple(?:(?: of)?(?= (dozen|hundred|thousand|million)\b)| of\b| more\b)")
_PART = caseless(rf"([ -])(?:({_any(_TENS)})-(?=[a-z]+th|third))?({_any(_PARTS)})(s?)\b")
_BARE_PART = caseless(r"(half|quarter|third|tenth)\b")
_AND = caseless(r"[ -](?:and|&)[ -]")
_DIGIT_FRACTION = caseless(r"\(?(\d{1,3}) ?/ ?(\d{1,3})\b(?:(?<=\d)\)(?<=\(\d/\d\)))?")
_UNIT_AND_A_HALF = caseless(
    r" ((?:hour|minute|day|week|month|year|mile|cup|pound|inch|foot|feet|yard|lap|kilo|ton|gallon|"
    r"lit(?:er|re)|(?:kilo)?met(?:er|re))(?:e?s)?) and a half\b(?! of (?!an? )[a-z]+ (?:rest|remain))"
)
_NOUN_AND_A_PART = caseless(
    rf" (?!(?:{_any(_SCALES)}|percent|time)\b)(?:([a-z]{{3,12}}) and a half|((?:hour|mile|cup|inch|pound)e?s?) and a "
    r"quarter)(?=[.,;?!]|$| (?:and|for|to|in|on|at|each|every|per|long|later)\b"
    r"| of (?!(?:an?|the|that|this|these|those|what|his|her|its|their|my|your|our|it|them|another)\b)[a-z])"
)
_AND_A_HALF = caseless(r" and a half\b")
_PERCENT = caseless(r" ?%|[ -]?(?:per[ -]?cent|pct)\b| ?pc(?= (?:off|discount)\b)")
_OF_A_PERCENT = caseless(r"(?: of)? a per ?cent\b")
_RANGE_OF_PERCENT = caseless(r" (to|and) (\d\d?(?:\.\d+)?) ?(?:%|per ?cent\b)(?! of)")
_UP_TO_PERCENT = caseless(r"[-~]\d{1,3}%")
_PER_MILLE = caseless(r" ?‰")
_BELOW_ZERO = caseless(r"((?: degrees?| ?°)? ?(?:celsius|fahrenheit|[cf])?) below zero\b")
_SIGN_WORD = caseless(
    r"(?:\b(negative)|(?:^|[.,:(] ?|\b(?:is|was|were|be|to|of|at|from|and|by|than|reads?|shows?|showed|reached"
    r"|hit|add|between) )(minus)) (\$?)$"
)
_MULTIPLE = caseless(rf"({_any(_MULTIPLES)}|halv)(e|es|ed|ing|)\b")
_BETWEEN = caseless(r"\bbetween \$?$")
_VAGUE = caseless(r"\b(?:nearest|few|several|many|some) $")
_CURRENCY = caseless(r"\$$")

_OWNERS = "the|that|this|these|those|what|his|her|its|their|my|your|our|it|them"
_PART_GOES_ON = caseless(
    r" (?:of|as|more|less|fewer|full|empty|off|the|its|his|her|their|that|what|way|longer|shorter|higher|lower|"
    r"larger|smaller|cheaper|faster|slower|cups?|miles?|pounds?|inch(?:es)?|hours?|teaspoons?|tablespoons?|"
    r"lit(?:er|re)s?|gallons?|acres?|kg|km|kilo[a-z]*|met(?:er|re)s?|yards?|tanks?)\b"
)
_CLAUSE_GOES_ON = caseless(r"[.,;?!)]|$| (?:are|were|have|to|on|and|for|in|by|each|every|go|went|was|remains?|due)\b")
_GRADE = caseless(r"[ -](?:grade|graders?|place|floor|class)\b")
_COINS = caseless(r"\b(?:dimes?|nickels?|penn(?:y|ies)|coins?|cents?|piggy|\d+ quarters(?! of))\b")
_COIN_GOES_ON = caseless(r" (?:each|every|a day|a week|per|apiece)\b")
_PAYMENT = caseless(r"\b(?:costs?|pays?|paid|finds?|found|for|charges?|worth|has|had) $")
_NOT_A_PART_BEFORE = caseless(
    r"\b(?:first|second|third|fourth|1st|2nd|3rd|4th|last|latter|final|next|other|each|per|every|this|top|nearest) $"
)
_NOT_A_PART_AFTER = caseless(r"[ -](?:past|to \w+ (?:[ap]\.?m|o'clock)|time|term|brothers?|sisters?|marathons?|way)\b")
_DETERMINER = caseless(r"\bthe $")
_SIZE = caseless(r"[ -](?:pound|mile|inch|hour|cup|acre|lit(?:er|re))s?\b")
_OF = caseless(r" of\b")
_AMOUNT_FOLLOWS = caseless(rf" (?:{_OWNERS}|as|of|an? |[a-z]+'s)\b| [\d$]")
_VERB_GOES_ON = caseless(r"[.,;?!]|$| (?:in|every|each|after|by|to|and|when|if|from|over|during|again|itself|\w+ly)\b")
_VERB_BEFORE = caseless(r"(?:^|\. |\b(?:to|will|would|can|i|you|we|they|then|should|must) )$")
_OF_ANOTHER = caseless(rf" (?:of (?:{_OWNERS})|as|the)\b")
_HALVES_AS_VERB = caseless(rf" (?:{_OWNERS}|every|each)\b")
_COUNTED = caseless(rf"(?:\d|\b(?:an?|many|{_any(_SMALL)})) $")
_HYPHENATED = caseless(r"-[a-z]")

_ACTION = caseless(r"\b(?:and|or|but|plus|minus|with|for|to|in|of|by|is|has|had|ate|got|gets?|lost|takes?|took) $")
_ONE_PRONOUN_BEFORE = caseless(
    r"\b(?:the|this|that|each|every|no|any|which|another|other|last|next|first|second|third|fourth|new|old|"
    r"big|small|large|little|red|blue|green|yellow|black|white|(?:bigg|small|larg|long|short|old|young|cheap|tall|"
    r"heavi|light|fast|slow|new)e(?:r|st)|previous|same|expensive|one by|one to|one on)[ -]$"
)
_ONE_DESCRIBED = caseless(r"\b(?:the|an?|each|this|that|his|her|my|their|another|\d+) (?:[a-z]+|[\d$.]+-[a-z]+) $")
_NO_NOUN_FOLLOWS = caseless(
    r"[.,;?!)]|$| (?:is|was|has|had|can|will|does|did|[a-z]{2,}(?:[^sui]s|ed)|for|at|with|that|which|and|in|on|to)\b"
)
_ONE_IDIOM = caseless(r" another\b|'s\b|[ -](?:by|to|on)[ -]one\b|[ -](?:way|off)\b| after (?:the )?(?:an)?other\b")
_ONE_SETS_THE_SCENE = caseless(
    r" (?:(?:fine|sunny|rainy|summer|winter|hot|cold) )?(?:day|morning|afternoon|evening|night|weekend|time|"
    r"(?:mon|tues|wednes|thurs|fri|satur|sun)day|summer|winter|spring|autumn|week|year)\b"
    r"(?! (?:is|has|equals|later|of))"
)
_ONE_NAMES_A_MEMBER = caseless(r" (?:of [^.,;?\d]{1,50}|(?:is|was|has|had|[a-z]+[^sui]s) (?:[a-z]+ )?\$?)\d")
_CLAUSE_START = caseless(r"(?:^|[.,;:?!] |\b(?:if|and|but|while|when) )$")
_NUMBERED_THING = caseless(r"(?:^|[.,] |\b(?:on|in) )(?:day|week|round|level|grade|chapter|step|phase|year) $")


def read_words(passage: Passage, start: int) -> Numeral | None:
    """The number in words at `start`, without the tail that `with_english_tail` reads."""
    if passage.units and (place := passage.after(start, _HIGH_PLACE)):
        return Numeral(start, place.end(), role="word")
    if phrase := _read_phrase(passage, start):
        return phrase
    if number := _read_cardinal(passage, start):
        return _with_point(passage, number)
    if article := passage.after(start, _ARTICLE):
        one = Numeral(start, article.end(), Fraction(1))
        whole = passage.after(one.end, _SCALE) or passage.after(one.end, _UNIT_AND_A_HALF)
        return one if whole or passage.after(one.end, _NOUN_AND_A_PART) else _with_part(passage, one)
    if scale := passage.after(start, _BARE_SCALE):
        is_unit = _is_asked_in(passage, scale[1]) or passage.before(start, _VAGUE)
        return None if is_unit else Numeral(start, scale.end(), Fraction(_value(scale[1])))
    return _read_bare_part(passage, start) or _read_multiple(passage, start)


def with_english_tail(passage: Passage, number: Numeral) -> Numeral | None:
    """Take in the words around a number that change its value. None if it proves to count nothing."""
    if number.kind == "number" and number.mask == PLACEHOLDER:
        number = _with_spoken_decimals(passage, number)
        number = _with_part(passage, number) or _with_added_part(passage, number) or number
    if number.mask == PLACEHOLDER:
        number = _with_unit(passage, _with_lower_groups(passage, _with_scales(passage, number)))
    written = passage.text[number.start : number.end].lower()
    if written == "one" and not _one_counts(passage, number):
        return None
    if number.value >= 10_000 and passage.mentions(_ASKED_SCALE):
        number = replace(number, doubt="the question asks in another scale")
    if sign := passage.before(number.start, _SIGN_WORD):
        return replace(number, start=sign.start(1 if sign[1] else 2), value=-number.value, mask=sign[3] + number.mask)
    return number


def small_number(words: str) -> int:
    """The value of "seven" or "forty-five"."""
    return sum(map(_value, words.replace("-", " ").split()))


def _value(word: str) -> int:
    word = word.lower()
    return _SMALL[word] if word in _SMALL else _SCALES[word]


def _read_phrase(passage: Passage, start: int) -> Numeral | None:
    """Set phrases whose value is not that of their words, as "time and a half"."""
    if (overtime := passage.after(start, _OVERTIME)) and (not overtime[1] or passage.mentions(_PAY)):
        value = Fraction(_MULTIPLES[overtime[1].lower()[:-1]]) if overtime[1] else Fraction(3, 2)
        mask = f"{PLACEHOLDER} times" + ("" if passage.after(overtime.end(), _RATE_FOLLOWS) else " the rate")
        return Numeral(start, overtime.end(), value, "number" if overtime[1] else "fraction", mask=mask)
    if again := passage.after(start, _HALF_AGAIN):
        mask = f"{PLACEHOLDER} times {again[1] or again[2]}"
        return Numeral(start, again.end(), Fraction(3, 2), "fraction", mask=mask)
    if fold := passage.after(start, _FOLD):
        return Numeral(start, fold.end(), Fraction(_value(fold[1])), mask=f"{PLACEHOLDER}-fold")
    if dozen := passage.after(start, _BAKERS_DOZEN):
        return Numeral(start, dozen.end(), Fraction(13), role="word" if passage.mentions(_THIRTEEN) else "quantity")
    if couple := passage.after(start, _COUPLE):
        if couple[1]:
            return Numeral(start, couple.end(), Fraction(2), doubt='"a couple" may not be exactly two')
        return Numeral(start, couple.end(), role="word", doubt="it is not one exact number; write 2 if it is needed")
    if (point := passage.after(start, _NO_WHOLE_PART)) and (point[1] or passage.before(start, _VALUE_FOLLOWS)):
        zero = Numeral(start, point.end() - 1)
        return _with_point(passage, zero) if passage.after(zero.end, _POINT) else None
    return None


def _read_below_hundred(passage: Passage, start: int) -> Numeral | None:
    match = passage.after(start, _BELOW_HUNDRED)
    return match and Numeral(start, match.end(), Fraction(sum(_value(word) for word in match.groups() if word)))


def _read_below_thousand(passage: Passage, start: int) -> Numeral | None:
    number = _read_below_hundred(passage, start)
    if number is None and (article := passage.after(start, _ARTICLE)):
        scaled = passage.after(article.end(), _HUNDRED) or passage.after(article.end(), _LARGE_SCALE)
        number = scaled and Numeral(start, article.end(), Fraction(1))
    if number is None or not (hundred := passage.after(number.end, _HUNDRED)):
        return number
    number = number.extended(hundred.end(), number.value * 100)
    joiner = passage.after(number.end, _JOINER)
    rest = _read_below_hundred(passage, joiner.end()) if joiner and "," not in joiner[0] else None
    if rest is None or passage.after(rest.end, _HUNDRED) or _with_part(passage, rest):
        return number
    return number.extended(rest.end, number.value + rest.value)


def _read_cardinal(passage: Passage, start: int) -> Numeral | None:
    """Groups below a thousand under falling scales: "three million four thousand and six"."""
    total: Numeral | None = None
    position, ceiling = start, 10**15
    while group := _read_below_thousand(passage, position):
        scale = None if passage.units and passage.after(group.end, _PLACE) else passage.after(group.end, _LARGE_SCALE)
        factor = _value(scale[1]) if scale else 1
        if total is None and scale and _is_asked_in(passage, scale[1]):
            return group
        if group.value * factor >= ceiling or (total and _starts_afresh(passage, total, group)):
            break
        value = group.value * factor + (total.value if total else 0)
        total, ceiling = Numeral(start, scale.end() if scale else group.end, value), factor
        if not scale or not (joiner := passage.after(total.end, _JOINER)):
            break
        position = joiner.end()
    return total


def _starts_afresh(passage: Passage, total: Numeral, group: Numeral) -> bool:
    after_comma = passage.text[total.end : group.start] == ", "
    lone = group.value < 100 and not passage.after(group.end, _LARGE_SCALE)
    return (after_comma and lone and group.value < 10) or _with_part(passage, group) is not None


def _with_point(passage: Passage, number: Numeral) -> Numeral:
    match = passage.after(number.end, _POINT)
    if not match or passage.before(number.end, _AT_ONE_POINT):
        return number
    digits = "".join(str(_UNITS.get(word, 0)) for word in match[1].lower().split())
    return number.extended(match.end(), number.value + decimal("." + digits))


def _with_spoken_decimals(passage: Passage, number: Numeral) -> Numeral:
    """Read "2 point 5" and "two point twenty-five"."""
    match = passage.after(number.end, _POINT_AND_NUMBER)
    if not match or number.value.denominator != 1 or passage.before(number.end, _AT_ONE_POINT):
        return number
    if match[1]:
        return number.extended(match.end(), number.value + decimal("." + match[1]))
    words = _read_below_hundred(passage, match.end())
    return number.extended(words.end, number.value + words.value / 100) if words else number


def _with_part(passage: Passage, count: Numeral) -> Numeral | None:
    """Read "two thirds" and "a quarter", but not "a third box", "two fifth graders" or three quarters in a purse."""
    match = passage.after(count.end, _PART)
    if not match or count.value.denominator != 1 or passage.after(match.end(), _GRADE):
        return None
    hyphen, name, plural = match[1] == "-", match[3].lower(), bool(match[4])
    written = passage.text[count.start : count.end].lower()
    goes_on = passage.after(match.end(), _PART_GOES_ON)
    denominator = _PARTS[name] + (_value(match[2]) if match[2] else 0)
    if not (hyphen or plural) and count.value > 1 and passage.after(match.end(), _HYPHENATED):
        return None  # "three quarter-pound burgers"
    if denominator == 2:
        is_fraction = count.value == 1 and written != "1" and not passage.after(match.end(), _NOT_A_PART_AFTER)
    elif name == "quarter" and not hyphen:
        is_fraction = _quarters_are_parts(passage, count, match.end())
    elif written in ("a", "an"):
        is_fraction = not plural and bool(goes_on or passage.after(match.end(), _CLAUSE_GOES_ON))
    elif count.value >= 20 and count.value % 10 == 0 and not plural:
        return Numeral(count.start, match.end(), role="ordinal")  # "twenty-third"
    else:
        is_fraction = plural or hyphen or written == "one" or bool(passage.after(match.end(), _OF))
    return count.extended(match.end(), count.value / denominator, "fraction") if is_fraction else None


def _quarters_are_parts(passage: Passage, count: Numeral, end: int) -> bool:
    if count.value > 3 or passage.after(end, _NOT_A_PART_AFTER):
        return False
    if passage.after(end, _OF):
        return True
    if passage.mentions(_COINS):
        return False
    if passage.units and "$" in passage.text and passage.after(end, _COIN_GOES_ON):
        return False
    if passage.after(end, _PART_GOES_ON):
        return True
    return count.value != 2 and passage.text[count.start].isalpha() and not passage.before(count.start, _PAYMENT)


def _with_added_part(passage: Passage, whole: Numeral) -> Numeral | None:
    """Read "two and a half", "2 and 3/4" and "an hour and a half"."""
    if unit := passage.after(whole.end, _UNIT_AND_A_HALF):
        return whole.extended(unit.end(), whole.value + Fraction(1, 2), "fraction", " " + unit[1])
    if noun := passage.after(whole.end, _NOUN_AND_A_PART):
        value = whole.value + Fraction(1, 2 if noun[1] else 4)
        return whole.extended(noun.end(), value, "fraction", " " + (noun[1] or noun[2]))
    if (scale := passage.before(whole.end, _ENDS_IN_SCALE)) and (half := passage.after(whole.end, _AND_A_HALF)):
        return whole.extended(half.end(), whole.value + Fraction(_value(scale[1]), 2))
    joiner = passage.after(whole.end, _AND)
    if not joiner or whole.value.denominator != 1 or passage.before(whole.start, _BETWEEN):
        return None
    part = _read_part(passage, joiner.end())
    if part is None or part.kind != "fraction" or part.value >= 1 or passage.after(part.end, _OF_ANOTHER):
        return None
    return whole.extended(part.end, whole.value + part.value, "fraction")


def _read_part(passage: Passage, start: int) -> Numeral | None:
    if digits := passage.after(start, _DIGIT_FRACTION):
        return Numeral(start, digits.end(), divide(decimal(digits[1]), decimal(digits[2]), digits[0]), "fraction")
    if article := passage.after(start, _ARTICLE):
        return _with_part(passage, Numeral(start, article.end(), Fraction(1)))
    count = _read_below_hundred(passage, start)
    return _with_part(passage, count) if count else _read_bare_part(passage, start)


def _read_bare_part(passage: Passage, start: int) -> Numeral | None:
    match = passage.after(start, _BARE_PART)
    if not match or passage.before(start, _NOT_A_PART_BEFORE) or passage.after(match.end(), _NOT_A_PART_AFTER):
        return None
    name = match[1].lower()
    is_share = passage.after(match.end(), _OF) and not passage.before(start, _DETERMINER)
    if name != "half" and not is_share and not (name == "quarter" and passage.after(match.end(), _SIZE)):
        return None
    return Numeral(start, match.end(), Fraction(1, _PARTS[name]), "fraction")


def _read_multiple(passage: Passage, start: int) -> Numeral | None:
    match = passage.after(start, _MULTIPLE)
    if not match:
        return None
    stem, ending, end = match[1].lower(), match[2].lower(), match.end()
    if stem in ("twice", "thrice"):
        return None if ending else Numeral(start, end, Fraction(_MULTIPLES[stem]), mask=f"{PLACEHOLDER} times")
    amount_follows = passage.after(end, _AMOUNT_FOLLOWS)
    if not ending or (stem == "halv" and ending == "es" and not passage.after(end, _HALVES_AS_VERB)):
        return None
    if ending in ("e", "es") and not (amount_follows or passage.after(end, _VERB_GOES_ON)):
        return None  # "a double room"
    if ending in ("e", "es") and passage.before(start, _COUNTED):
        return None  # "hit 3 doubles"
    is_verb = ending != "e" or stem == "halv" or passage.before(start, _VERB_BEFORE) or not amount_follows
    mask = f"{_VERB_FORMS[ending]} by {PLACEHOLDER}" if is_verb else f"{PLACEHOLDER} times"
    if stem == "halv":
        return Numeral(start, end, Fraction(1, 2), "fraction", mask=mask)
    return Numeral(start, end, Fraction(_MULTIPLES[stem]), mask=mask)


def _is_asked_in(passage: Passage, scale: str) -> bool:
    """In "How many dozen ...?" the scale is the unit of the answer, and is no part of any number."""
    return any(match[1].lower() == scale.lower() for match in passage.mentions(_ASKED_SCALE))


def _with_scales(passage: Passage, number: Numeral) -> Numeral:
    is_money = passage.before(number.start, _CURRENCY)
    if short := passage.after(number.end, _ABBREVIATED_AFTER_MONEY if is_money else _ABBREVIATED_SCALE):
        if not is_money and (passage.after(short.end(), _RACE) or passage.before(number.start, _RAN)):
            return replace(number, end=short.end(), mask=f"{PLACEHOLDER} km", doubt='"k" was taken for kilometres')
        scaled = number.extended(short.end(), number.value * _ABBREVIATED_SCALES[short[1].lower()])
        return scaled if is_money else replace(scaled, doubt=f'"{short[1]}" may be a unit')
    if informal := passage.after(number.end, _INFORMAL_SCALE):
        return number.extended(informal.end(), number.value * (1000 if informal[1] else 10**6))
    for _ in range(2):  # "3 hundred thousand"
        of_part = passage.after(number.end, _SCALE_OF_PART) if number.kind == "fraction" else None
        scale = of_part or passage.after(number.end, _SCALE)
        if not scale or _is_asked_in(passage, scale[1]) or (passage.units and passage.after(number.end, _PLACE)):
            break
        number = number.extended(scale.end(), number.value * _value(scale[1]), "number")
        if half := passage.after(number.end, _AND_A_HALF):
            return number.extended(half.end(), number.value + Fraction(_value(scale[1]), 2))
    return number


def _with_lower_groups(passage: Passage, number: Numeral) -> Numeral:
    """Read on after a scale, where digits and words are mixed: "1 million 200 thousand", "2 hundred and 50"."""
    while (last := passage.before(number.end, _ENDS_IN_SCALE)) and (joiner := passage.after(number.end, _JOINER)):
        ceiling = _value(last[1])
        if number.value % ceiling:  # "half a million" is complete
            break
        digits = passage.after(joiner.end(), _DIGIT_GROUP)
        if digits:
            group: Numeral | None = Numeral(*digits.span(), decimal(digits[0]))
        else:
            group = _read_below_thousand(passage, joiner.end())
        if group is None or _with_part(passage, group) or passage.after(group.end, _PERCENT):
            break
        lower = group if ceiling == 100 and passage.after(group.end, _LARGE_SCALE) else _with_scales(passage, group)
        is_scaled = lower.end > group.end
        if lower.value >= ceiling or not (is_scaled or ceiling <= 1000) or passage.before(number.start, _BETWEEN):
            break
        changes_script = digits and not is_scaled and passage.text[number.start].isalpha()  # "two hundred 20 kg bags"
        if changes_script or not (joiner[0] == " " or (ceiling == 100 and joiner[0] == " and ")):
            may_join = is_scaled or joiner[0] in (" ", " and ")
            return replace(number, doubt="the number after it may be a part of it") if may_join else number
        number = number.extended(lower.end, number.value + lower.value)
        if ceiling == 100 and (scale := passage.after(number.end, _LARGE_SCALE)):  # "2 hundred 50 thousand"
            above, hundreds = divmod(number.value, 1000)
            number = number.extended(scale.end(), above * 1000 + hundreds * _value(scale[1]))
        elif lower.value < 10:
            number = replace(number, doubt="it may be separate numbers")
    return number


def _opens_percent_range(passage: Passage, number: Numeral) -> bool:
    """The 10 of "10 to 15 percent" and of "between 10 and 15%"."""
    upper = passage.after(number.end, _RANGE_OF_PERCENT)
    if not upper or number.value >= decimal(upper[2]) or passage.before(number.start, _CURRENCY):
        return False
    return upper[1].lower() == "to" or bool(passage.before(number.start, _BETWEEN))


def _with_unit(passage: Passage, number: Numeral) -> Numeral:
    of_one = passage.after(number.end, _OF_A_PERCENT) if number.kind == "fraction" else None
    if percent := of_one or passage.after(number.end, _PERCENT):
        return number.extended(percent.end(), number.value / 100, "percent", "%")
    if _opens_percent_range(passage, number):
        return number.extended(number.end, number.value / 100, "percent", "%")
    if passage.after(number.end, _UP_TO_PERCENT) and number.value >= 2:  # "10-15%", but not "1-15%" of a formula
        return number.extended(number.end, number.value / 100, "percent", "%")
    if per_mille := passage.after(number.end, _PER_MILLE):
        return number.extended(per_mille.end(), number.value / 1000, "percent", "%")
    if below := passage.after(number.end, _BELOW_ZERO):
        return number.extended(below.end(), -number.value, suffix=below[1])
    return number


def _one_counts(passage: Passage, one: Numeral) -> bool:
    if passage.before(one.start, _ONE_PRONOUN_BEFORE) and not passage.after(one.end, _HYPHENATED):
        return False
    if passage.after(one.end, _ONE_IDIOM) or passage.before(one.start, _NUMBERED_THING):
        return False
    if passage.before(one.start, _ONE_DESCRIBED) and passage.after(one.end, _NO_NOUN_FOLLOWS):
        return bool(passage.before(one.start, _ACTION))
    if passage.before(one.start, _CLAUSE_START):
        return not (passage.after(one.end, _ONE_SETS_THE_SCENE) or passage.after(one.end, _ONE_NAMES_A_MEMBER))
    return True
