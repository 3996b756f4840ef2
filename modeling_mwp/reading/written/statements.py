"""From runs of mathematics to the expression that answers them."""

import re
from dataclasses import dataclass
from fractions import Fraction

from ...algebra.equations import has_unknown, solve_equation, substitute
from ...algebra.expression import Expression, Number, Operation, Source, evaluate, implied, leaves
from ...algebra.parsing import BLANK, Parser
from ...errors import ProblemError
from ...limits import MAX_EQUATION_CHARACTERS
from ..language import HAN
from ..numerals.passage import caseless, check_digits
from ..tracked_text import TrackedText
from .frame import RUN, frame_of, is_only_an_order
from .notation import GAP, SHAPE, UNKNOWNS, find_runs, plain_notation

_TAKES_A_NUMBER = caseless(r"\b(?:as|to|into) an? |simpl|reduce|lowest|化|写成|比值|^(?:add|subtract|multiply|divide) ")
# Orders that name their operator, and whether they give its operands in reverse.
_VERBS = {
    rf"add {RUN} (?:and|to) {RUN}": ("+", False),
    rf"subtract {RUN} from {RUN}": ("-", True),
    rf"multiply {RUN} (?:by|and) {RUN}": ("*", False),
    rf"divide {RUN} by {RUN}": ("/", False),
}
_AS_PERCENTAGE = caseless(rf"\b(?:as|to|into|in) (?:an? )?percent|what percent(?:age)? is {RUN}")
_LOOKS_LIKE_A_SUM = re.compile(  # a date, a telephone number, clock times or a bare ratio
    r"\d\d?([-/])\d\d?\1(?:19|20)\d\d|(?:19|20)\d\d-\d\d-\d\d|\d{3}-\d{3,4}-\d{4}|.*\d:\d\d ?[-+].*|\d[^:=]*:[^=]*"
)
_PI = caseless(r"(?:π|\bpi) ?(?:[=≈取]|as) ?(3\.14\d*|22/7)|(3\.14\d*|22/7) for (?:π|pi\b)")
_UNIT_LETTER = re.compile(r"(?:\d|=.*\?) ?[mglLhspt]\b")
_DOUBTS = {
    r"[÷/] ?\d+\((?!\d+/\d+\))": "A division before a bracket was worked first, from the left.",
    r"\A\(\d\)\(\d+ ?[-+]": "The number in the first bracket was taken for a factor, and not for a label.",
    r"(?<![\d.])(?:1?\d|20)!": '"!" was taken for punctuation, and not for a factorial.',
}


@dataclass(frozen=True)
class Written:
    expression: Expression  # its value is the answer
    numbers: list[tuple[int, int, Fraction]]  # by their sources' indices, with their spans in the text as given
    warnings: tuple[str, ...]


class _Story(Exception):
    """The words or letters among the signs turned out to be a story's."""


class _Unanswerable(ProblemError):
    """As mathematics alone, the text lacks an unknown or its value."""


def read_written(text: TrackedText, is_rounded: bool = False) -> Written | None:
    """None for a story. Raises `ProblemError` for mathematics that is malformed, or has no one answer."""
    if pi := _PI.search(text.string):
        value = f"({pi[1] or pi[2]})"
        text = text.edit([(*pi.span(), "")]).rewrite([(re.compile("π"), value)])
    lone_numbers = is_rounded or bool(_TAKES_A_NUMBER.search(text.string))
    runs = find_runs(text.string, lone_numbers)
    if not 0 < len(runs) <= 3 or ("≈" in text.string and not is_rounded):  # that asks for an estimate
        return None
    frame = frame_of(text.string, runs)
    verb = next((row for order, row in _VERBS.items() if re.fullmatch(rf"(?i){order}[.!]?", frame)), None)
    if not verb and not is_only_an_order(frame, runs, is_rounded):
        return None
    if any(_LOOKS_LIKE_A_SUM.fullmatch(run[0]) for run in runs) and "比值" not in frame:
        return None
    check_digits(max(map(len, re.findall(r"\d*", text.string))))
    if (length := sum(len(run[0]) for run in runs)) > MAX_EQUATION_CHARACTERS:
        raise ProblemError(f"the equation has {length:,} characters, over the limit of {MAX_EQUATION_CHARACTERS:,}")

    maths = plain_notation(text, runs)
    parser = Parser(re.sub(rf"\?|{SHAPE}", BLANK, maths.string), written=True)
    try:
        statements = _statements(parser, maths.string, runs)
        operands = [sides[0] for sides in (reversed(statements) if verb and verb[1] else statements)]
        expression = _answer([[Operation(verb[0], *operands)]] if verb else statements, maths.string)
    except _Story:
        return None
    except _Unanswerable:
        if re.search(r"\d", frame) or any(re.search(r" is |[A-Za-z]{4}", run[0]) for run in runs):
            return None  # the words may say what the signs do not
        raise
    if isinstance(expression, Number) and not lone_numbers and not re.search(r"[/=|(]|\.\.\.", maths.string):
        return None
    is_percentage = is_rounded and isinstance(expression, Number) and "%" in maths.string
    if is_percentage or (_AS_PERCENTAGE.search(frame) and not re.search(r"\? ?%", maths.string)):
        expression = Operation("*", expression, implied(100))
    evaluate(expression)
    values = {leaf.source: leaf.value for sides in statements for side in sides for leaf in leaves(side)}
    numbers = [(*maths.source(*span), values[Source("quantity", index)]) for index, span in enumerate(parser.spans)]
    doubts = [note for form, note in _DOUBTS.items() if re.search(form, text.string)]
    brackets = (mixed.start() + 1 for mixed in re.finditer(r"\d\(\d+/\d+\)", text.string))
    if any(text.starts[place] < text.starts[place + 1] for place in brackets):  # typed so, and not made from 2¾
        doubts.append("A whole number before a proper fraction in brackets was taken for a mixed number.")
    return Written(expression, numbers, tuple(doubts))


def _statements(parser: Parser, maths: str, runs: list[re.Match[str]]) -> list[list[Expression]]:
    try:
        if re.search(r"(?:\A|[-+×*÷/] )\+ ", maths):
            raise ProblemError("the equation lacks a number before a plus sign")
        return [_sides(parser, maths, *statement.span()) for statement in re.finditer("[^;]+", maths)]
    except ProblemError as error:
        has_words = any(re.search(rf"[A-Za-z]{{2}}|[{HAN}]", re.sub(GAP, "", run[0])) for run in runs)
        is_prose = has_words or _UNIT_LETTER.search(maths) or not re.search(r"[+×*÷^=√]|\d ?[-/] ?\d", maths)
        if is_prose and "limit" not in str(error):
            raise _Story from None
        raise ProblemError(str(error).replace("the equation", "the written mathematics")) from None


def _sides(parser: Parser, maths: str, start: int, end: int) -> list[Expression]:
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
        raise _Story
    return [parser.parse(*side.span()) for side in sides]


def _answer(statements: list[list[Expression]], maths: str) -> Expression:
    """An expression; an equation's solution; or, given both, the expression at that solution."""
    equations = [sides for sides in statements if len(sides) > 1]
    asked = [sides[0] for sides in statements if len(sides) == 1]
    unknowns = UNKNOWNS.findall(re.sub(r"(?:^|(?<=;))[ $]*\? *=|=[ $]*\? *(?=[;=])", "", maths))
    if len(asked) > 1 or (_UNIT_LETTER.search(maths) and (not equations or "?" in maths)):
        raise _Story
    if not equations:
        if has_unknown(asked[0]):
            raise _Unanswerable(f"the expression has an unknown, {unknowns[0]!r}, and no equation gives its value")
        return asked[0]
    if len(set(unknowns)) > 1 or unknowns.count("?") > 1:
        raise ProblemError("the equation has more than one unknown; only an equation in one can be solved")
    if len(equations) > 1 or len(equations[0]) > 2:
        raise _Story
    left, right = equations[0]
    if not has_unknown(left) and not has_unknown(right):
        holds = evaluate(left) == evaluate(right)
        if not asked:
            raise _Unanswerable(
                f"the equation has no unknown to solve for; its two sides are {'not ' * (not holds)}equal"
            )
        if holds and not has_unknown(asked[0]):  # "If 6 × 7 = 42, what is 60 × 7?"
            return asked[0]
        raise _Story
    if asked and not has_unknown(asked[0]):
        raise _Story
    solution = solve_equation(left, right)
    return substitute(asked[0], solution) if asked else solution
