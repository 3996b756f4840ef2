"""A problem that is written mathematics, with at most an order or a label around it. It needs no model."""

import re
from dataclasses import dataclass
from fractions import Fraction

from ..algebra.equations import has_unknown, solve_equation, substitute
from ..algebra.expression import UNKNOWN, Expression, Number, Operation, Source, evaluate, implied, leaves
from ..algebra.parsing import BLANK, OF, Parser
from ..errors import ProblemError
from ..limits import MAX_EQUATION_CHARACTERS
from .language import HAN, detect_language, word_set
from .numerals.finding import find_numerals
from .numerals.passage import Passage, caseless, check_digits
from .tracked_text import TrackedText, rewrites

_CARDINAL = (
    r"(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen|"
    r"(?:twen|thir|for|fif|six|seven|eigh|nine)ty|(?:hundred|thousand|million|billion)(?: and(?= [a-z]))?|negative)"
)
_IN_WORDS = (
    rf"\b{_CARDINAL}(?:-{_CARDINAL})?\b|[零一二两三四五六七八九十百千万亿]+(?:(?:点|分之)[零一二三四五六七八九十]+)?"
)
_SIGN_WORDS = {
    r"\bplus\b|加上?": "+",
    r"\b(?:minus|take away)\b|减去?": "-",
    r"\b(?:times|multiplied by)\b|乘以?": "×",
    r"\bdivided by\b|除以": "÷",
    r"\b(?:raised )?to the power(?: of)?\b|\*\*": "^",
    r"\bsquared\b|的平方(?!根)": "^2",
    r"\bcubed\b|的立方(?!根)": "^3",
    r"\b(?:the )?square root of\b|\bsqrt\b|根号": "√",
    r"\b(?:the )?cube root of\b|\bcbrt\b": "∛",
    r"(?<=\d) ?per ?cent\b": "%",
    r"(?<=\d )(?:recurring|repeating)\b": "recurring",
    r"(?:(?<=%)|(?<=% )|(?<=cent )|(?<=\d\) )|(?<=/\d )|(?<=/\d\d ))of\b(?= [-$\d(?_□]| [b-z]\b)": OF,
    r"\b(?:equals|is equal to)\b(?= [-\d])|等于(?=[-\d几]|多少)|≈": "=",
}
_SHAPE = "[□○△☆◇■●▲★]"
_GAP = r"_+|\( *\)|\[ *\]|\{ *\}|\.{4,}|多少|几"
_LETTER = r"(?<![A-Za-z'])(?<!for )[A-Za-z](?![A-Za-z'])|[α-ω]"
_MARK = (  # "?" as an unknown
    r"(?:(?<=[-+×*·÷/=^(\[{:])|(?<=[-+×*·÷/=^x:] )|(?<=[\d)\]}]x))\?|\?(?= ?[-+×*·÷/=^%:]| ?x ?[\d(\[{])"
)
_ITEM = "|".join(
    (
        rf"\$?(?:\d|(?<![\w.{HAN}])\.(?=\d))(?:[.,]?\d)*(?:[eE]-?\d+|\.\(\d+\))?",
        r"\.{3}(?:\.{3})?(?= ?[-+×*÷/=)\d_(□多几])|(?<=\d)\.{3}|(?<=[-+×*÷/=] )\.{3}",
        _GAP,
        r"[-+×*·÷/^=%√∛∜()\[\]{}|]",
        r"(?<=\d) ?(?:remainder\b|余)(?= ?[\d_(?□多几])|(?<=\d)!(?= ?[-+×*÷/=)])",
        *(_SHAPE, _MARK, _IN_WORDS, *_SIGN_WORDS, _LETTER),
    )
)
_RUN = re.compile(
    rf"(?:{_ITEM})(?:(?: *|:| : |\n(?=[-+×*÷x] ?\d|=)|(?<=[-+×*÷])\n)(?:{_ITEM}))*+", re.IGNORECASE | re.ASCII
)
_HAS_SIGN = caseless(rf"[-+×*·÷/^=√∛∜%|]|[\d)] ?x ?[-\d(]|[\d)][(\[π]|\d\.\.\.|{'|'.join(_SIGN_WORDS)}")
_HAS_NUMBER = caseless(rf"[\dπ]|{_IN_WORDS}")
_BETWEEN_LETTERS = re.compile(r"[^\s=] ?[-+×*÷/^=] ?[^\s=?]")
_HAS_WORDS = re.compile(rf"[A-Za-z]{{2}}|[{HAN}]")

# All that may be said around mathematics without changing what is asked.
_ORDER_WORDS = word_set(
    """a add addition after algebra all an and answer answers are arithmetic as at be below blank blanks box by
    calculate calculation calculator can check column come comes complete compute convert correct could decimal
    determine difference divide division do does down each equal equals equation equivalent evaluate exact exactly
    express expression figure fill final find following for form fraction gap get give given go goes head help here how
    i if improper in into is it its let long lowest make makes math maths me mean mental mentally method missing mixed
    much multiplication multiply must need next now number numbers of off operations order out percent percentage
    please problem product put question quick quotient reduce replace replaces represent result s satisfies sentence
    short should show simplest simplified simplify so solution solve space stand statement subtract subtraction sum
    symbol tell terms that the then this to total true turn unknown us use using value variable we what whats when where
    which whole will with without work working would write you your"""
)
_CHINESE_ORDERS = re.compile(
    "计算|口算|心算|笔算|竖式|脱式|递等式|简便|简算|巧算|运算|方法|算一算|填一填|算式|式子|解方程|解比例|方程|未知数|求比值|化简|约分|"
    "最简|假分数|带分数|百分数|分数|小数|表示|结果|得数|答案|括号|方框|横线|空格|合适|适当|下面|下列|各题|直接|写出|等于|多少|已知|如果|"
    "那么|应该|怎样|近似[数值]|[求解算填空把将化写改成为是得的值数里中内上在应请用列能要就则若当时问题约几呢啊吗出该]"
)
# A label or a remark may say anything but these, which ask for something other than the value.
_CHANGES_THE_TASK = caseless(
    r"remainder|estimat|approx|round|digit|factor|multiple\b|reciprocal|inverse|opposite|doubl|tripl|twice|hal[fv]|"
    r"\bsquare|\bcube|\broot|\bmeans|\bbase\b|binary|\bmod|defin|denot|greater|\bless|larger|smaller|compar|numerator|"
    r"denominator|\bratio|\bdate|\bpages|[=+×*÷]|[余估商积]|的[和差]|倒数|相反数|定义|规定|表示|进制|[个十百末]位|因数|倍|一半|分[子母]|比较"
)
_ASKS = caseless(r"\b(?:how|what|which|who|find|calculate|compute|evaluate|solve|simplify|work out)\b|多少|几|求|计算")
_SENTENCE = re.compile(r"[^.?!:;。\n]+")
_CONVERTS = caseless(r"\b(?:as|to|into) an? |simpl|reduce|lowest|化|写成")
_AS_PERCENTAGE = caseless(r"\bpercent")
_DATE_OR_TIME = re.compile(r"\d\d?([-/])\d\d?\1(?:19|20)\d\d|(?:19|20)\d\d-\d\d-\d\d|[^:]*:[^=]*|.*\d:\d\d ?[-+].*")
_UNIT_LETTER = re.compile(r"\d ?[mglLhspt]\b")

_PLAIN = rewrites(
    (r"\n", " "),
    (r"(?<=[\d)\]])(?:多少|几)\Z", ""),
    *((f"(?ia){words}", sign) for words, sign in _SIGN_WORDS.items()),
    (r"(\d) recurring", lambda match: match[1] * 3 + "..."),
    (r"(?<=\d\.)\((\d{1,9})\)", lambda match: match[1] * 3 + "..."),
    (r"\A[A-Za-z] ?: ?(?![^=]*=[^=]*:)", ""),  # "Find x: ..."
    (r"\A[Aa] (?=\d)|\A[-_]{3,} (?=\d)| [-_=]{3,}\Z(?<=[\d)] ...)| ?\(\Z", ""),
    (r"(?<=\d) ?(?:remainder|余|[rR](?= ?[\d_(?□])|\.{3,6}(?= ?(?:[\d_(?□]|多少|几)))(?<![^=]{20}) ?", "~"),
    (r"(?<=[-+×*] )\.{3}(?= ?=|\Z)|\A\.{3}|(?<== )\.{3}", "?"),
    (rf"{_GAP}|\?", "?"),
    (r":", "÷"),
    (r"(?<=[\d)\]}%?□π]) ?[xX] ?(?=[\d.√∛π?□$]|[A-Za-z]\b)|(?<=[\d)\]}%?□A-Za-z] )[xX](?= [(\[{\d?]| -[\d(])", "×"),
)
_TIMES = rewrites((r"(?<=[\d)\]}%?□π]) ?[xX] ?(?=[-(\[{])", "×"))
_UNKNOWNS = re.compile(rf"\?|{_SHAPE}|(?<![A-Za-z])(?!(?<=\d)[eE]-?\d)[A-Za-z](?![A-Za-z])|[α-ορ-ω]")
_AMBIGUOUS = re.compile(r"[÷/] ?\d+\((?!\d+/\d+\))")


@dataclass(frozen=True)
class Written:
    expression: Expression  # its value is the answer
    numbers: list[
        tuple[int, int, Fraction]
    ]  # in the order of their sources, with their spans in the text as it was given
    warnings: tuple[str, ...]


def read_written(text: TrackedText, is_rounded: bool = False) -> Written | None:
    """None for a story. Raises `ProblemError` for mathematics that is malformed, or has no one answer."""
    string = text.string
    if not is_rounded and not _HAS_SIGN.search(string) and not _CONVERTS.search(string):
        return None
    stands_alone = is_rounded or _CONVERTS.search(string)
    runs = [
        run
        for run in _RUN.finditer(string)
        if (_HAS_SIGN.search(run[0]) and (_HAS_NUMBER.search(run[0]) or _BETWEEN_LETTERS.search(run[0])))
        or (stands_alone and re.search(r"\d", run[0]))
    ]
    if not 0 < len(runs) <= 3 or not _is_only_framed(string, runs, is_rounded):
        return None
    if (
        len(runs) == 1
        and _DATE_OR_TIME.fullmatch(runs[0][0])
        and not re.search(r"\A[A-Za-z] ?:|比值|=\W*\Z", runs[0][0])
    ):
        return None
    check_digits(max(map(len, re.findall(r"\d*", string))))
    if (length := sum(len(run[0]) for run in runs)) > MAX_EQUATION_CHARACTERS:
        raise ProblemError(f"the equation has {length:,} characters, over the limit of {MAX_EQUATION_CHARACTERS:,}")
    try:
        return _work(text, runs, bool(stands_alone))
    except _NotMathematics:
        return None


class _NotMathematics(Exception):
    """The words or letters among the signs turned out to be a story's."""


def _is_only_framed(text: str, runs: list[re.Match[str]], is_rounded: bool) -> bool:
    """Whether the rest of the text only gives the order to work it out, or is a label or a remark."""
    frame = text
    for run in reversed(runs):
        frame = frame[: run.start()] + "§" + frame[run.end() :]
    if re.search(r"§ of\b", frame):
        return False
    if is_rounded:
        frame = re.sub(r"(?i)\bround(?:ed)?\b|\b(?:up|down)\b", "", frame)
    sentences = _SENTENCE.findall(frame)
    asks_itself = any("=" in run[0] for run in runs) or any("§" in s and _ASKS.search(s) for s in sentences)
    last = max(index for index, sentence in enumerate(sentences) if "§" in sentence)
    letters = set(re.findall(r"(?<![a-z])[a-z](?![a-z])", " ".join(run[0] for run in runs).lower()))
    for index, sentence in enumerate(sentences):
        words = re.findall(r"[^\W_]+|[<>≤≥≠~@#※⊕]", _CHINESE_ORDERS.sub(" ", sentence.lower()))
        if all(word in _ORDER_WORDS or word in letters for word in words):
            continue
        is_label = sentence.rstrip().endswith("§") and re.search(r"=\W*$|[_□?]|\( ?\)", runs[-1][0]) and len(runs) == 1
        has_numbers = _HAS_NUMBER.search(sentence) and (index > last or not asks_itself or "§" in sentence)
        if ("§" in sentence and not is_label) or has_numbers or _ASKS.search(sentence):
            return False
        if _CHANGES_THE_TASK.search(sentence) or re.search("[<>≤≥≠~@※⊕]", sentence):
            return False
    return True


def _in_digits(run: TrackedText, language: str) -> TrackedText:
    """Numbers in words, or with a decimal comma or spaced thousands, as the reader takes them in a story."""
    if not re.search(rf"(?ia){_IN_WORDS}|\d,\d(?!\d\d\b)|\d \d{{3}}", run.string):
        return run
    numerals = find_numerals(Passage(run.string, "zh" if language == "zh" else "en", tokenised=False), whole=False)
    edits = []
    for numeral in numerals:
        written = run.string[numeral.start : numeral.end]
        start = numeral.start + written.startswith("-")
        if numeral.role == "quantity" and re.search(rf"[A-Za-z{HAN},]|\d \d{{3}}", written):
            value = abs(numeral.value) if written.startswith("-") else numeral.value
            edits.append((start, numeral.end, str(value) if value.denominator == 1 else f"({value})"))
    return run.edit(edits)


def _work(text: TrackedText, runs: list[re.Match[str]], stands_alone: bool) -> Written:
    language = detect_language(text.string)
    maths, *more = (_in_digits(text[run.start() : run.end()], language).rewrite(_PLAIN) for run in runs)
    for piece in more:
        maths = maths + ";" + piece
    others = set(_UNKNOWNS.findall(maths.string)) - {"x", "X"}
    if not re.search(r"[^=;\s]\s*=\s*[^=;\s?]", maths.string) or others:
        maths = maths.rewrite(_TIMES)
    parser = Parser(re.sub(rf"\?|{_SHAPE}", BLANK, maths.string), written=True)
    try:
        statements = [_statement(parser, maths.string, *run.span()) for run in re.finditer("[^;]+", maths.string)]
    except ProblemError as error:
        is_prose = any(_HAS_WORDS.search(re.sub(_GAP, "", run[0])) for run in runs) or _UNIT_LETTER.search(maths.string)
        if (is_prose or not re.search(r"[+×*÷^=√]|\d ?[-/] ?\d", maths.string)) and "limit" not in str(error):
            raise _NotMathematics from None
        raise ProblemError(str(error).replace("the equation", "the written mathematics")) from None
    expression = _answer(statements, maths.string)
    if isinstance(expression, Number) and not stands_alone and not re.search(r"[/=|(]|\.\.\.", maths.string):
        raise _NotMathematics
    frame = "".join(_RUN.split(text.string))
    if _AS_PERCENTAGE.search(frame) and not has_unknown(statements[0][0]):
        expression = Operation("*", expression, implied(100))
    evaluate(expression)
    given = (leaf for sides in statements for side in sides for leaf in leaves(side))
    values = {leaf.source: leaf.value for leaf in given}
    numbers = [(*maths.source(*span), values[Source("quantity", index)]) for index, span in enumerate(parser.spans)]
    warnings = (
        ["A division before a bracket was worked first, from the left."] if _AMBIGUOUS.search(maths.string) else []
    )
    if re.search(r"(?<![\d.])(?:1?\d|20)!", text.string):
        warnings.append('"!" was taken for punctuation, and not for a factorial.')
    return Written(expression, numbers, tuple(warnings))


def _statement(parser: Parser, maths: str, start: int, end: int) -> list[Expression]:
    """The sides of an equation, or one expression. A blank that is a whole side only asks for the other's value."""
    sides = [side for side in re.compile("[^=]+").finditer(maths, start, end) if side[0].strip(" $")]
    sides = [side for side in sides if side[0].strip(" $") != "?"] or sides
    if len(sides) == 2 and "~" in sides[1][0]:  # a ÷ b = q remainder r
        division = parser.parse(*sides[0].span())
        mark = maths.index("~", sides[1].start())
        if not isinstance(division, Operation) or division.op != "/":
            raise ProblemError("the equation has a remainder but no division")
        quotient, remainder = parser.parse(sides[1].start(), mark), parser.parse(mark + 1, sides[1].end())
        return [division.left, Operation("+", Operation("*", division.right, quotient), remainder)]
    if not sides:
        raise _NotMathematics
    return [parser.parse(*side.span()) for side in sides]


def _answer(statements: list[list[Expression]], maths: str) -> Expression:
    """An expression; an equation's solution; or, given both, the expression at that solution."""
    equations = [sides for sides in statements if len(sides) > 1]
    asked = [sides[0] for sides in statements if len(sides) == 1]
    unknowns = _UNKNOWNS.findall(re.sub(r"(?:^|(?<=;))[ $]*\? *=|=[ $]*\? *(?=$|[;=])", "", maths))
    if len(asked) > 1 or (not equations and _UNIT_LETTER.search(maths)):
        raise _NotMathematics
    if not equations:
        if has_unknown(asked[0]):
            raise ProblemError(f"the expression has an unknown, {unknowns[0]!r}, and no equation gives its value")
        return asked[0]
    if len(set(unknowns)) > 1 or unknowns.count("?") > 1:
        if _UNIT_LETTER.search(maths) and "?" in maths:
            raise _NotMathematics
        raise ProblemError("the equation has more than one unknown; only an equation in one can be solved")
    if len(equations) > 1 or len(equations[0]) > 2 or (asked and not has_unknown(asked[0])):
        raise _NotMathematics
    left, right = equations[0]
    if UNKNOWN not in (*leaves(left), *leaves(right)):
        verdict = "equal" if evaluate(left) == evaluate(right) else "not equal"
        raise ProblemError(f"the equation has no unknown to solve for; its two sides are {verdict}")
    solution = solve_equation(left, right)
    return substitute(asked[0], solution) if asked else solution
