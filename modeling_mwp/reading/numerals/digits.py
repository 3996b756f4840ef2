"""Numbers in digits: separators, decimal commas, fractions, exponents and signs."""

import re
from dataclasses import replace
from fractions import Fraction

from ..language import HAN
from .passage import Numeral, Passage, caseless, check_digits, decimal, divide

_RUN = re.compile(r"\d+(?:[.,]\d+|'\d{3}(?!\d)){0,80}|\.\d+")
_PLAIN = re.compile(r"\d*\.?\d+")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:(?:,\d{3})+|(?:'\d{3})+)(?:\.\d+)?|[1-9]\d?(?:,\d\d)+,\d{3}(?:\.\d+)?")
_DOT_GROUPED = re.compile(r"[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?")
_DECIMAL_COMMA = re.compile(r"\d+,\d\d?|0,\d+|\d,\d{4,}")
_SPACE_GROUPED = re.compile(r"[1-9]\d{0,2}((?: \d{3}(?!\d| ?/ ?\d|-[a-z])){1,12})([.,]\d+(?![.,]?\d))?")
_HAS_DECIMAL_COMMA = re.compile(r"(?<![\d,(])\d{1,9},\d\d?(?![\d,)]| (?:and|or) \d)")
_IN_LIST = re.compile(r"\d,$")
_LIST_GOES_ON = re.compile(r"(?:,| and| or|, and) \d++(?!,\d)")
_MEASURE = r"(?:[mck]?[mgl]|oz|lbs?|grams?|ounces?|pounds?|dollars?|pages?|pieces?|met(?:er|re)s?|lit(?:er|re)s?)"
_UNIT_FOLLOWS = caseless(rf" ?(?:{_MEASURE}\b|[$%°]|euros?|hours?|h\b|kilo|centi|milli|miles?|per ?cent|min|sec|ton)")
_SIZE_OF_ITEMS = caseless(rf" ?{_MEASURE} (?!(?:is|was|has|as|less|this|its|his|plus|across)\b)[a-z]+s\b")
_UNIT_AND_NOUN = caseless(rf" ?{_MEASURE} (?!of|and|in|to|per)[a-z]")
_NUMBERED = caseless(r"\b(?:day|week|month|year|round|at|are|were|scores?|numbers?):? $")
_CURRENCY = re.compile(r"\$$")
_DIGIT_AND_SPACE = re.compile(r"\d $")

_BRACKETED_FRACTION = re.compile(r"\(\(?(-?\d+(?:\.\d+)?)\)? ?/ ?\(?(\d+(?:\.\d+)?)\)?\)")
_DENOMINATOR = re.compile(r" ?/ ?(\d{1,3}(?:,\d{3})+(?!\d)|\d++)(?!\.\d| ?/ ?\d)(?:(?:th|rd|nd)s?\b)?")
_QUOTIENT = re.compile(r"的商|商[=是]|余数")
_UNIT_AFTER_SPACE = re.compile(r"[ -][A-Za-z]")
_SLASH_BEFORE = re.compile(r"(?:\d ?/|\^) ?$")
_MIXED_PART = re.compile(r"(?: ?\((\d+) ?/ ?(\d+)\)|(?:[ -]|又)(\d+) ?/ ?(\d++)(?!\.\d|/\d)(?:(?:th|rd)s?\b)?)")
_EXPONENT = re.compile(r"[eE]([-+]?\d{1,4})(?![\d.]\d|[A-Za-z\d])")

_MINUS = re.compile(rf"(?:^|(?<=[ (\[=,:;<>~×÷*/^$\"、{HAN}]))-\$?$")
_OPERAND_THEN_MINUS = re.compile(r"(?:[\d)%]|(?<![A-Za-z'])[b-z]) -\$?$")
_SPACED_MINUS = caseless(r"(?:[=(<>^]|\d,|\b(?:is|was|are|be|from|to|and|than|between|of|by|at)) ?(- )$")
_CHINESE_RANGE = re.compile(
    rf"(?:\d(?![加减乘除比和与到至是为])[{HAN}]{{1,2}}(?<![加减乘除以比和与到至是为])|[甲乙数])-$"
)


def read_digits(passage: Passage, start: int) -> Numeral | None:
    """The unsigned number, fraction or mixed number that starts with a digit, a point or a bracket at `start`."""
    if passage.text[start] == "(":
        return _read_bracketed_fraction(passage, start)
    number = _read_space_grouped(passage, start) or _read_run(passage, start)
    if number is None:
        return None
    if exponent := passage.after(number.end, _EXPONENT):
        check_digits(abs(int(exponent[1])))
        value = number.value * Fraction(10) ** int(exponent[1])
        return Numeral(start, exponent.end(), value, doubt='"e" may not mark a power of ten')
    if "." in passage.text[start : number.end] or passage.before(start, _SLASH_BEFORE):
        return number
    return _with_denominator(passage, number) or _with_mixed_part(passage, number) or number


def _read_bracketed_fraction(passage: Passage, start: int) -> Numeral | None:
    match = passage.after(start, _BRACKETED_FRACTION)
    if not match:
        return None
    end = match.end() - (match[0].count(")") > match[0].count("("))
    if passage.text.count("(", start, end) != passage.text.count(")", start, end) or re.match(r"\(\([^)]*/", match[0]):
        return None
    return Numeral(start, end, divide(decimal(match[1]), decimal(match[2]), match[0]), "fraction")


def _with_denominator(passage: Passage, number: Numeral) -> Numeral | None:
    match = passage.after(number.end, _DENOMINATOR)
    if not match or passage.before(number.start, _CURRENCY):  # "$12/3" shares a price out
        return None
    value = divide(number.value, decimal(match[1].replace(",", "")), passage.text[number.start : match.end()])
    is_quotient = value.denominator == 1 and value > 1 and number.value > value
    if is_quotient or passage.mentions(_QUOTIENT):  # nobody writes 28/7 for 4: it is a division to carry out
        return None
    return number.extended(match.end(), value, "fraction")


def _with_mixed_part(passage: Passage, whole: Numeral) -> Numeral | None:
    match = passage.after(whole.end, _MIXED_PART)
    if not match:
        return None
    part = divide(decimal(match[1] or match[3]), decimal(match[2] or match[4]), match[0].strip(" -"))
    if part >= 1:
        return None
    mixed = whole.extended(match.end(), whole.value + part, "fraction")
    if match[0].startswith("-") and not passage.after(match.end(), _UNIT_AFTER_SPACE):
        return None  # without a unit after it, "3-1/2" is a subtraction
    if match[0].startswith(" ") and match[3] and passage.text.startswith("-", match.end()):
        return replace(mixed, doubt="it may be a count and a size")  # "2 1/2-pound steaks"
    return mixed


def _read_space_grouped(passage: Passage, start: int) -> Numeral | None:
    match = passage.after(start, _SPACE_GROUPED)
    if not match:
        return None
    groups = match[1].split()
    certain = any(group.startswith("0") for group in groups) or passage.before(start, _CURRENCY)
    is_list = passage.before(start, _DIGIT_AND_SPACE) or (len(groups) > 1 and match.start(1) - start == 3)
    if not certain and (is_list or passage.after(match.end(), _SIZE_OF_ITEMS)):  # "3 250 ml cans"
        first = passage.text[start : match.start(1)]
        return Numeral(start, match.start(1), decimal(first), doubt=f'"{match[0]}" may be one number')
    value = decimal(match[0].replace(" ", "").replace(",", "."))
    doubtful = not certain and (passage.after(match.end(), _UNIT_AND_NOUN) or passage.before(start, _NUMBERED))
    return Numeral(start, match.end(), value, doubt="it may be separate numbers" if doubtful else "")


def _read_run(passage: Passage, start: int) -> Numeral | None:
    match = passage.after(start, _RUN)
    if not match:
        return None
    digits, doubt = _interpret(passage, match)
    if digits:
        return Numeral(start, match.end(), decimal(digits), doubt=doubt)
    first = passage.after(start, _PLAIN)
    return first and Numeral(start, first.end(), decimal(first[0]), doubt=doubt)


def _interpret(passage: Passage, match: re.Match[str]) -> tuple[str, str]:
    """A run of digits and separators as a plain decimal (empty if it is several numbers), and any doubt about it."""
    run, (start, end) = match[0], match.span()
    if passage.before(start, _IN_LIST):
        return "", ""
    as_list = "", f'"{run}" was taken for a list, but its separators may belong to one number'
    if _DOT_GROUPED.fullmatch(run) and (not _PLAIN.fullmatch(run) or _is_european(passage)):
        return run.replace(".", "").replace(",", "."), "its point was taken to separate thousands"
    if _PLAIN.fullmatch(run):
        odd_price = _DOT_GROUPED.fullmatch(run) and run.endswith("00")
        return run, "its point may separate thousands" if odd_price else ""
    if _GROUPED.fullmatch(run):
        if re.fullmatch(r"\d{3}(?:,[1-9]\d\d)+", run) and passage.after(end, _LIST_GOES_ON):
            return as_list
        return re.sub("[,']", "", run), _doubt_about_groups(passage, run)
    in_brackets = passage.text[start - 1 : start] == "(" and passage.text[end : end + 1] == ")"
    if _DECIMAL_COMMA.fullmatch(run) and passage.language != "zh" and not in_brackets:
        if run.startswith("0") or passage.after(end, _UNIT_FOLLOWS) or passage.before(start, _CURRENCY):
            return run.replace(",", "."), ""
        if not passage.after(end, _LIST_GOES_ON):
            return run.replace(",", "."), "its comma may separate two numbers"
    return as_list


def _is_european(passage: Passage) -> bool:
    return passage.language != "zh" and bool(passage.mentions(_HAS_DECIMAL_COMMA))


def _doubt_about_groups(passage: Passage, run: str) -> str:
    if run.count(",") == 1 and "." not in run and _is_european(passage):
        return "its comma may be a decimal comma"
    return "it may be a list" if re.fullmatch(r"\d{3}(?:,[1-9]\d\d){2,}", run) else ""


def with_sign(passage: Passage, number: Numeral) -> Numeral:
    """Take in a minus sign, unless it is a hyphen, a range or a subtraction."""
    if "-" not in passage.text[max(0, number.start - 2) : number.start]:
        return number
    if spaced := passage.before(number.start, _SPACED_MINUS):
        doubt = number.doubt if passage.tokenised else "its dash may be no minus sign"
        return replace(number, start=spaced.start(1), value=-number.value, doubt=doubt)
    minus = passage.before(number.start, _MINUS)
    if not minus or (passage.language == "zh" and passage.before(number.start, _CHINESE_RANGE)):
        return number
    if passage.before(number.start, _OPERAND_THEN_MINUS):
        return replace(number, doubt="the dash before it may be a minus sign")
    return replace(number, start=minus.start(), value=-number.value, mask=minus[0][1:] + number.mask)
