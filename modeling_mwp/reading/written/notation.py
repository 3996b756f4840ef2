"""The runs of mathematics in a text, and their many notations brought to the one that the parser reads."""

import re

from ...algebra.parsing import OF
from ..language import HAN, detect_language
from ..numerals.english import ORDINALS
from ..numerals.finding import find_numerals
from ..numerals.passage import Passage, caseless
from ..tracked_text import TrackedText, rewrites

_CARDINAL = (
    r"(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen|"
    r"(?:twen|thir|for|fif|six|seven|eigh|nine)ty|(?:hundred|thousand|million|billion)(?: and(?= [a-z]))?|negative)"
)
_CHINESE = "[零一二两三四五六七八九十百千万亿]+"
_IN_WORDS = rf"\b{_CARDINAL}(?:-{_CARDINAL})?\b|{_CHINESE}(?:(?:点|分之){_CHINESE})?"
_SIGN_WORDS = {
    r"\b(?:what(?: number)?|a number)(?= (?:plus|minus|times|divided|multiplied) )": "?",
    r"\bplus\b|加上?": "+",
    r"\b(?:minus|take away)\b|减去?": "-",
    r"\b(?:times|multiplied by)\b|乘以?": "×",
    r"\bdivided by\b|除以|(?<=\d )over(?= \d)": "÷",
    r"\b(?:raised )?to the (?:power(?: of)?\b|(?=\d+[a-z]{2} power))|\*\*|的(?=\d+次[方幂])": "^",
    r"(?<=\d)(?:(?:st|nd|rd|th) power\b|次[方幂])": "",
    r"\bsquared\b|的平方(?!根)": "^2",
    r"\bcubed\b|的立方(?!根)": "^3",
    r"\b(?:the )?square root of\b|\bsqrt\b|根号": "√",
    r"\b(?:the )?cube root of\b|\bcbrt\b": "∛",
    r"(?<=\d) ?per ?cent\b": "%",
    r"(?<=\d )(?:recurring|repeating)\b": "recurring",
    r"(?:(?<=%)|(?<=% )|(?<=cent )|(?<=\d\) )|(?<=/\d )|(?<=/\d\d ))of\b(?= [-$\d(?_□]| [b-z]\b)": OF,
    r"\b(?:equals|is equal to|(?<=\d )is)\b(?= -?\d)|等于(?=[-\d几]|多少)|≈": "=",
}
_POWERS = {"second": 2, **ORDINALS}
_POWER_IN_WORDS = rf"\b(?:raised )?to the (?:{'|'.join(_POWERS)}) power\b"
SHAPE = r"[\u25a0-\u25ff★☆♠-♧❤\U0001f300-\U0001faff]"
GAP = r"_+|\( *\)|\[ *\]|\{ *\}|多少|几|(?<![\d).?_□])\.{3,}(?![-+\d.])|(?<=[-+×*÷=] )-{2,}"
_MARK = (  # "?" as an unknown
    r"(?:(?<=[-+×*·÷/=^(\[{:])|(?<=[-+×*·÷/=^x:] )|(?<=[\d)\]}]x)(?=\? ?[-+=)\]}])|"
    r"(?<=\d r )|(?<=remainder )|(?<=\.\.\.))\?|"
    r"\?(?= ?[-+×*·÷/=^%:]| ?x ?[\d(\[{])"
)
_ITEM = "|".join(
    (
        rf"\$?(?:\d|(?<![\w.{HAN}])\.(?=\d))(?:[.,]?\d)*(?:[eE]-?\d+|\.\(\d+\)|°)?",
        GAP,
        r"\.{3,6}(?= ?[-+×*÷/=)\d_(?□多几])|(?<=\d)\.{3}|[-+×*·÷/^=%√∛∜()\[\]{}|]",
        r"(?:remainder\b|余)(?= ?[\d_(?□多几])(?<=[\d_)?□ ].........)|(?<=[\d_)?□])余(?= ?[\d_(?□多几])",
        r"(?<=\d)!(?= ?[-+×*÷/=)])",
        *(SHAPE, _MARK, _IN_WORDS, _POWER_IN_WORDS, *_SIGN_WORDS),
        r"(?<![A-Za-z'])(?:(?<!for )|(?=. ?=))[A-Za-z](?![A-Za-z'])|[α-ω]",
    )
)
# A line goes on the one above where a sum is set out in a column, or broken at a sign.
_GOES_ON = r"\n(?=[-+×*÷x] ?[\d.,]+(?:[\n?]| ?=|\Z)|[+×÷] |=)|(?<=[-+×*÷])\n"
_RUN = caseless(rf"(?:{_ITEM})(?:(?: *|:| : |{_GOES_ON})(?:{_ITEM}))*+")
_HAS_SIGN = caseless(rf"[-+×*·÷/^=√∛∜%|]|[\d)] ?x ?[-\d(]|[\d)][(\[π]|\d\.\.\.|[hd] power|{'|'.join(_SIGN_WORDS)}")
HAS_NUMBER = caseless(rf"[\dπ]|{_IN_WORDS}")
_BETWEEN_LETTERS = re.compile(r"[^\s=] ?[-+×*÷/^=] ?[^\s=?]")
# Numbers that name the exercise: "Day 3", "3)" at the start of a line, "Work out (a)".
_NAMES = caseless(
    r"(?:(?<=\bday )|(?<=\bset )|(?<=week )|(?<=year )|(?<=quiz )|(?<=test )|(?<=level )|(?<=grade )|(?<=paper ))"
    r"\d\d?(?=[ :\n](?![-+×*÷/=x] ))|(?<=\n)\d\d?[.)、](?= )|\b(?:one|two)-step|"
    rf"(?:(?<=[:{HAN}])|(?<=[a-z]{{2}} )|(?<=: ))\((?:[a-d]|\d)\)(?= ?\d| [-(])"
)

_WORDS = rewrites(
    (r"\n", " "),
    (r"(?<=[\d)\]])(?:多少|几)\Z|°", ""),
    (
        r"(?<=root of )\d+/\d+|\d+/\d+(?= squared| cubed| (?:raised )?to the|的[平立]方|的\d+次)",
        lambda match: f"({match[0]})",
    ),
    (f"(?ia){_POWER_IN_WORDS}", lambda match: f"^{_POWERS[match[0].lower().split()[-2]]}"),
    *((f"(?ia){words}", sign) for words, sign in _SIGN_WORDS.items()),
    (r"(\d) recurring", lambda match: match[1] * 3 + "..."),
    (r"(?<=\d\.)\((\d{1,9})\)", lambda match: match[1] * 3 + "..."),
    (r"\A[A-Za-z] ?: ?(?![^=]*=[^=]*:)", ""),  # "Find x: ..."
    (r"\A[Aa] (?=\d)|\A[-_]{3,} (?=\d)|(?<=[\d)]) [-_=]{3,}\Z| ?\(\Z", ""),
    (r"\A(?P<keep>[\d.,]+) [mgl]\Z", ""),  # the unit of a number to be rounded
    (GAP, "?"),
    (r"(?<=\?)[万亿]", lambda match: "×10000" if match[0] == "万" else "×100000000"),
    (r":", "÷"),
    (r"(?<=[\d)\]}%?□π]) ?[xX] ?(?=[\d.√∛π?□$]|[A-Za-z]\b)|(?<=[\d)\]}%?□A-Za-z] )[xX](?= [(\[{\d?]| -[\d(])", "×"),
)
_REMAINDER = rewrites((r"(?<=[\d?□]) ?(?:remainder|余|[rR]|\.{3,6}) ?(?=[\d?□][^=]*\Z)", "~"))
_TIMES = rewrites((r"(?<=[\d)\]}%?□π]) ?[xX] ?(?=[-(\[{])", "×"))
UNKNOWNS = re.compile(rf"\?|{SHAPE}|(?<![A-Za-z])(?!(?<=\d)[eE]-?\d)[A-Za-z](?![A-Za-z])|[α-ορ-ω]")


def find_runs(text: str, lone_numbers: bool) -> list[re.Match[str]]:
    """Stretches with a sign in them, or an equation's unknown; with `lone_numbers`, those with just a number too."""
    if not lone_numbers and not _HAS_SIGN.search(text):
        return []
    runs = list(_RUN.finditer(_NAMES.sub(lambda name: "#" * len(name[0]), text)))
    unknowns = {letter for run in runs if "=" in run[0] for letter in UNKNOWNS.findall(run[0]) if letter.isalpha()}
    return [
        run
        for run in runs
        if (_HAS_SIGN.search(run[0]) and (HAS_NUMBER.search(run[0]) or _BETWEEN_LETTERS.search(run[0])))
        or (lone_numbers and re.search(r"[\dπ]", run[0]))
        or (len(run[0].strip(" =?")) > 1 and unknowns.intersection(UNKNOWNS.findall(run[0])))
    ]


def plain_notation(text: TrackedText, runs: list[re.Match[str]]) -> TrackedText:
    """The runs, parted by ";". A blank is "?", and "~" stands before a remainder."""
    maths = text[:0]
    for run in runs:
        piece = _in_digits(text[run.start() : run.end()], text.string).rewrite(_WORDS)
        maths += piece.rewrite(_REMAINDER if re.search("[÷/].*=", piece.string) else ()) + ";"
    has_equation = re.search(r"[^=;\s]\s*=\s*[^=;\s?]", maths.string)
    x_is_unknown = has_equation and set(UNKNOWNS.findall(maths.string)) <= {"x", "X"}
    return maths if x_is_unknown else maths.rewrite(_TIMES)


def _in_digits(run: TrackedText, text: str) -> TrackedText:
    """Numbers in words, or with a decimal comma or spaced thousands, as the reader takes them in a story."""
    if not re.search(rf"(?ia){_IN_WORDS}|\d,\d(?!\d\d\b)|\d \d{{3}}", run.string):
        return run
    edits = []
    for numeral in find_numerals(Passage(run.string, detect_language(text), tokenised=False), whole=False):
        written = run.string[numeral.start : numeral.end]
        if numeral.role == "quantity" and re.search(rf"[A-Za-z{HAN},]|\d \d{{3}}", written):
            value = abs(numeral.value) if written.startswith("-") else numeral.value
            digits = str(value) if value.denominator == 1 else f"({value})"
            edits.append((numeral.start + written.startswith("-"), numeral.end, digits))
    return run.edit(edits)
