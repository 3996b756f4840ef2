"""What a pupil typed, line by line: its amounts, and its statements such as `4 x 12 = 48 eggs`."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

from ..algebra.chains import map_leaves
from ..algebra.expression import UNKNOWN, Expression, Number, Source, implied
from ..algebra.parsing import Parser
from ..errors import ProblemError
from ..reading.language import Language
from ..reading.reader import read_quantities
from ..reading.units.names import unit_after

# In a line's skeleton, each amount is one character from here on.
_FIRST = 0xE000
_N = "[\ue000-\ue0ff]"
_LETTER = 999  # stands for an unknown while a side is parsed
_WORDS = r"(?: ?[^\W\d]{1,15}?(?: [^\W\d]{1,15}){0,2})??"

_LABEL = re.compile(
    r"(?i)^\s*(?:(?:step|line|第) ?[\d一二三四五]+步?[:：.)]?"
    r"|(?:\d{1,2}[.)]\s|\d{1,2}、|[(（]\d{1,2}[)）])(?=\s*[^-+*/×÷=\s].*\d)"
    r"|\(?[a-h]\)|[①-⑳•]|[-*]\s(?=.*=))"
)
_SPELLINGS = [
    (r"\$(?=\S)([^$]*?\S)\$(?!\d)", r"\1"),  # as in TeX
    (r"/ ?0(?![\d.])", " ÷ 0"),  # which is no fraction
    (r"(?<![a-z])(mm|cm|dm|km|m|ft|in|yd) ?\^?2(?![\d.]\d|\d)", r"\1²"),
    (r"(?<![a-z])(mm|cm|dm|km|m|ft|in|yd) ?\^?3(?![\d.]\d|\d)", r"\1³"),
    (r"\b(mm|cm|km|m|met[er]{2}s|centimet[er]{2}s|feet|ft|inches|yards) squared\b", r"square \1"),
    (r"\b(mm|cm|km|m|met[er]{2}s|centimet[er]{2}s|feet|ft|inches|yards) cubed\b", r"cubic \1"),
    (r"(?<=\d)(h|hrs?) ?(\d\d?)(?: ?m)?(?![\w.:])", r" \1 \2 min"),
    (r"(?<=\d) (h|hrs?|hours?) (\d\d?)(?: ?m\b|(?=\W*$))", r" \1 \2 min"),
    # Two sums with only a space or a comma between them.
    (r"(= ?[$£]?[\d.]+[^\s\d=,+*/×÷x-]{0,6})(?: +|,(?!\d{3}\b))(?=[$£]?[\d.]+[^\s\d=/]{0,4} ?[-+×x*÷])", r"\1; "),
    (r"\(?(?:to )?\b\d ?(?:d\.?p\b\.?|decimal places?|s\.?f\b\.?)\)?", ""),
    (r"(?<=\d )min[ui]?e?te?s\b", "minutes"),
    (r"(?<=\d) over (?=\d)", "/"),
    (r"^- (?=[\d.]+\D*$)", "-"),
    (r"(£\d+\.\d\d)p\b", r"\1"),
    (r"(?<=[\d%]) ?[(（]([^\W\d][^\d()（）]{0,15})[)）]", r" \1 "),  # 32（元）
    (r"\ban? (hour|year|minute|metre|meter|pound|dollar) and a half", r"1.5 \1s"),
    (r"^\W*an? (?=(?:nickel|dime|dollar|pound|hour|minute|day|week|year|foot|yard|inch|gallon|quart)\W*$)", "1 "),
    (r"^\W*(?:none|nothing)\b", "0"),
    (r"(?<![^\s:：是=])([零一二两三四五六七八九十])(?=\W*$)", r"\1个"),
    (r"第(?=[\d一二三四五六七八九十]+.?\W*$)|(?<=\d)(?:st|nd|rd|th)(?=\W*$)", ""),
    (r"[\ue000-\uf8ff]", " "),
]
_SIGNS = [
    (r"(?i)\b(?:divided by|shared by|shared between)\b|除以|÷", "/"),
    (rf"(?i)(?<={_N}) out of (?={_N})", "/"),
    (r"(?i)\b(?:multiplied by|lots of|groups of|times(?= \$?[\ue000-\ue0ff(]))|乘以?|[×·⋅]", "*"),
    (r"(?i)\b(?:plus|add)\b|加上?(?=[\ue000-\ue0ff])", "+"),
    (r"(?i)\b(?:minus|take away|subtract)\b|减去?(?=[\ue000-\ue0ff])", "-"),
    (r"(?i)\bequals?\b|(?<!约)等于", "="),
    (r"(?i)\b(?:is|are|makes?|gives?|leaves)\b|[得是]|[-=]+>|[→⇒]", "≡"),  # an equals sign only after a sum
    (r"≈|约等于|~", "≈"),
    (rf"(?i)(?<={_N}){_WORDS} ?,? ?(?:r\.?|rem\.?|remainder(?: of)?|余|…+|\.{{3,}}|。{{3,}}) ?(?={_N})", "⌟"),
    (r"(?i) ?(?:/|\bper\b) ?(?![xyn]\b)[^\W\d]+|(?<=[a-z]{2})[-'](?=[a-z])|(?<=[a-z])[²³]|[$°]", " "),
    (rf"(?<={_N}) ?(?:²|squared)", "^②"),
    (rf"(?<={_N}) ?(?:³|cubed)", "^③"),
    (r"(?<![A-Za-z])[xX](?= *[\ue000-\ue0ff(])(?<![-+*/=(].)(?<![-+*/=(] .)(?<!^.)", "*"),
    (rf"(?<={_N}) ?: ?(?={_N}|x\b)|(?<=x) ?: ?(?={_N})|(?<=\)) ?: ?(?=\()", "/"),
]
_UNKNOWN = re.compile(
    r"(?<![A-Za-z])[A-Za-z](?![A-Za-z])(?= ?[-+*/=)(])|(?<=[-+*/=(]) ?[xyn?□](?![A-Za-z])|[?□](?= ?[-+*/=])"
)
_BREAK = re.compile(r"[,;.:!?，；。：、]|(?<=[\ue000-\ue0ff②③)]) *(?=[\ue000-\ue0ff√])")
_WHOLE_MONEY = re.compile(r"(?i) (?:pound|dollar|euro)s? ")
_NOUN = re.compile(r"[ -]?((?:[A-Za-z]+ ?){1,3}|[\u4e00-\u9fff])")


@dataclass(frozen=True)
class Amount:
    value: Fraction
    text: str
    kind: str = "number"
    unit: str | None = None  # as written, if it is in the table of units
    after: tuple[str, ...] = ()  # the next few words, in lower case

    @property
    def places(self) -> int:
        """The decimals that it was written to. A percentage has two more."""
        decimals = re.search(r"\.(\d+)", self.text)
        return len(decimals[1] if decimals else "") + 2 * (self.kind == "percent")


@dataclass(frozen=True)
class Side:
    """A number in `tree` has its line's amount as its source."""

    tree: Expression
    remainder: Amount | None = None


@dataclass(frozen=True)
class Statement:
    sides: tuple[Side, ...]
    is_rough: bool = False  # it has ≈
    goes_on: bool = False  # it starts with an equals sign, and so from the line before


@dataclass(frozen=True)
class Line:
    number: int  # from 1, as typed
    text: str
    amounts: tuple[Amount, ...]
    statements: tuple[Statement, ...]
    said: tuple[Amount, ...]  # the amounts that are no operand: results, and numbers in words
    remainder: tuple[Amount, Amount] | None = None  # the last that it writes as `8 r 5`


def _amounts(text: str, language: Language, clocks: bool) -> tuple[list[Amount], str]:
    """The amounts, and the skeleton."""
    clean, found = read_quantities(text, language)
    amounts: list[Amount] = []
    skeleton, position = "", 0
    for numeral, quantity in found:
        gap, position, written = clean[position : numeral.start], numeral.end, clean[numeral.start : numeral.end]
        if clocks and amounts and gap == ":" and amounts[-1].text.isdecimal() and re.fullmatch(r"[0-5]\d", written):
            amounts[-1] = Amount(60 * amounts[-1].value + quantity.value, f"{amounts[-1].text}:{written}", "clock")
            continue
        unit = unit_after(clean, position)
        if _WHOLE_MONEY.fullmatch(gap) and amounts and not unit and 10 <= quantity.value < 100:  # 3 pounds 75
            amounts[-1] = replace(amounts[-1], value=amounts[-1].value + quantity.value / 100)
            continue
        words = _NOUN.match(clean, position)
        after = tuple(words[1].lower().split()) if words else ()
        amounts.append(Amount(quantity.value, written, quantity.kind, quantity.unit or (unit and unit["word"]), after))
        skeleton += gap + chr(_FIRST + len(amounts) - 1)
        if unit and len(unit["word"]) == 1:  # or the m of 5m would pass for an unknown
            position = unit.end()
    return amounts, skeleton + clean[position:]


def _side(text: str, amounts: list[Amount]) -> Side | None:
    def leaf(number: Number) -> Expression:
        place = abs(int(number.value))
        if place == _LETTER or place < 10:
            return UNKNOWN if place == _LETTER else implied(number.value)
        return Number(amounts[place - 10].value * (1 if number.value > 0 else -1), Source("quantity", place - 10))

    text, _, rest = text.partition("⌟")
    text = re.sub(r"(?<=[\ue000-\ue0ff)¤]) ?(?=[(¤])", "*", text).replace("¤", f" {_LETTER} ")
    text = re.sub(_N, lambda found: f" {ord(found[0]) - _FIRST + 10} ", text.replace("②", "2").replace("③", "3"))
    with suppress(ProblemError):
        tree = Parser(text).parse()
        remainder = amounts[ord(rest.strip()[0]) - _FIRST] if re.match(rf" *{_N}", rest) else None
        return Side(map_leaves(tree, lambda one: one if one.value % 1 else leaf(one)), remainder)
    return None


def _with_signs(skeleton: str, amounts: list[Amount]) -> str:
    """Only amounts, signs and punctuation are left. An unknown is ¤, and a remainder follows ⌟."""
    if shares := "".join(chr(_FIRST + i) for i, one in enumerate(amounts) if one.kind in ("fraction", "percent")):
        skeleton = re.sub(rf"(?<=[{shares}]) of \$?(?={_N})|(?<={_N})的(?=[{shares}])", "*", skeleton)
    for pattern, sign in _SIGNS:
        skeleton = re.sub(pattern, sign, skeleton)
    if len({letter.strip().lower() for letter in _UNKNOWN.findall(skeleton)}) == 1:
        skeleton = _UNKNOWN.sub("¤", skeleton)
    skeleton = re.sub(r"[^-+*/^=≈≡⌟¤②③√()[\],;.:!?，；。：、\ue000-\ue0ff]+", " ", skeleton)
    return re.sub(r"\( *\)", " ", skeleton)


def _if_top_heavy(mixed: re.Match[str]) -> str:
    """`3 5/4`, on the way to `4 1/4`, is a sum."""
    return f"({mixed[1]} + {mixed[2]}/{mixed[3]})" if int(mixed[2]) >= int(mixed[3]) else mixed[0]


def read_line(number: int, typed: str, language: Language, clocks: bool = False) -> Line:
    """With `clocks`, 3:45 is a time of day, and no ratio."""
    text = _LABEL.sub("", typed, count=1).strip()
    for pattern, spelling in _SPELLINGS:
        text = re.sub(pattern, spelling, text, flags=re.IGNORECASE)
    text = re.sub(r"(?<![\d/.])(\d{1,9}) (\d{1,9})/(\d{1,9})", _if_top_heavy, text)
    amounts, skeleton = _amounts(text, language, clocks)
    statements, operands = list[Statement](), set[int]()
    signs = _with_signs(skeleton, amounts)
    for piece in _BREAK.split(signs):
        piece = re.sub(rf"(?<=[-+*/^])([^=≡]*{_N} *)≡", r"\1=", piece)
        for clause in piece.split("≡"):
            parts = re.split("[=≈]", clause)
            sides = [_side(part, amounts) if re.search(r"[¤\ue000-\ue0ff]", part) else None for part in parts]
            if found := tuple(filter(None, sides)):
                goes_on = not statements and text.startswith(("=", "＝", "≈"))
                statements.append(Statement(found, "≈" in clause, goes_on))
            if [isinstance(side.tree, Number) for side in found] == [True, False] and len(parts) == 2:  # 63 = 48 + 15
                parts.reverse()
            for part in parts[:-1] if len(parts) > 1 and sides[-1] else ():
                operands |= {ord(mark) - _FIRST for mark in re.findall(_N, part)}
    pairs = [[amounts[ord(mark) - _FIRST] for mark in pair] for pair in re.findall(rf"({_N}) *⌟ *({_N})", signs)]
    said = tuple(amount for index, amount in enumerate(amounts) if index not in operands)
    line = Line(number, text, tuple(amounts), tuple(statements), said)
    return replace(line, remainder=(pairs[-1][0], pairs[-1][1])) if pairs else line


def read_response(response: str, language: Language, clocks: bool = False) -> list[Line]:
    """The lines that are not blank."""
    lines = enumerate(response.splitlines(), 1)
    return [read_line(number, text, language, clocks) for number, text in lines if text.strip()]
