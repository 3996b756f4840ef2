"""Finding the answer in a response, and comparing it with the expected one, whatever its kind."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import permutations

from ..algebra.expression import Operation
from .agreement import NO, RATIO, YES, same_name, same_time, words_of
from .amounts import Match
from .expected import Expected
from .response import Amount, Line

_MARKED = re.compile(r"(?i)^\W*(?:(?:final |the |my )?ans(?:wer)?\b|答)")
_A_CHECK = re.compile(r"(?i)^\W*(?:check|to check|检验|验算)")
_REASON = re.compile(r"(?i)\b(?:because|since|cos|bc)\b|因为")
_HEDGE = re.compile(r"(?i)\bor\b|或|还是")
_CLAUSE_END = re.compile(r"(?i)[,.;:] |[，。；(（]|\b(?:and|so|then|but|with)\b|所以")
_LEFT_OVER = re.compile(r"(?i)left ?over|spare|extra|[剩余]")
_TIME = re.compile(
    r"(?i)(?:[上中下]午|[早晚]上|凌晨|傍晚)?"
    r"(?:\b(?:half|(?:a )?quarter|\w+(?:[- ]five)?(?: minutes)?) (?:past|to) [a-z\d]+\b(?![:.]\d)"
    r"|\d{1,2}(?:[:：.]\d\d| ?o.?clock|(?= ?[ap]\.?m))"
    r"|[\d一二两三四五六七八九十]+[点时](?:[\d零一二三四五六七八九十]+分?|半)?"
    r"|\bnoon|\bmidday|\bmidnight)(?: ?[ap]\.?m\b\.?| in the \w+| at night)?"
)
_DENIAL = re.compile(r"(?i)\b(?:no|nope|not|cannot|false|cant|doesnt|isnt|wont)\b|n['’]t\b|[不没否]")
_EQUAL = re.compile(r"(?i)\b(?:equal|same|neither|both|tie)\b|一样|相等|相同|同样")


def answer_line(lines: Sequence[Line], expected: Expected) -> Line:
    """The one that is marked as the answer; else the last that could give it, but for a check."""
    stated = [line for line in lines if not _A_CHECK.match(line.text)] or list(lines)
    if expected.kind not in ("truth", "name"):
        stated = [line for line in stated if line.amounts or _TIME.search(line.text)] or stated
    elif in_words := [line for line in stated if not any(len(one.sides) > 1 for one in line.statements)]:
        stated = in_words
    return ([line for line in stated if _MARKED.match(line.text)] or stated)[-1]


def _is_unfinished(line: Line) -> bool:
    """As `4 x 12` is, with no result."""
    return (
        len(line.statements) == 1
        and isinstance(last := line.statements[0].sides[-1].tree, Operation)
        and last.op != "/"
    )


def stated_amounts(line: Line) -> list[Amount]:
    """With `48/6` and `2 out of 5` as one number each."""
    last = line.statements[-1].sides[-1].tree if line.statements else None
    if isinstance(last, Operation) and last.op == "/" and len(line.said) == 2 and line.said[1].value:
        top, bottom = line.said
        return [replace(bottom, value=top.value / bottom.value, text=f"{top.text}/{bottom.text}", kind="fraction")]
    return list(line.said)


def _answering_clause(line: Line, expected: Expected) -> list[Amount]:
    """The amounts of the clause that is most like the question; of equal ones, the last. A reason is passed over."""
    amounts, asked = stated_amounts(line), set(words_of(expected.question))
    text = _REASON.split(line.text)[0] if len(amounts) > 1 else ""
    best, position = (-1.0, amounts), 0
    for clause in _CLAUSE_END.split(text):
        own = []
        for amount in amounts[position:]:
            if not re.search(rf"(?<![\d.]){re.escape(amount.text)}(?![.,]?\d)", clause):
                break
            own.append(amount)
        position += len(own)
        likeness = len(asked & set(words_of(clause))) - 0.5 * bool(_LEFT_OVER.search(clause))
        likeness += text.startswith(clause) and bool(
            re.fullmatch(r"\W*[\d.,/]+ ?\w*\W*", clause)
        )  # it opens with the bare answer
        if own and likeness >= best[0]:
            best = likeness, own
    return best[1]


def _number(line: Line, expected: Expected, known: Collection[Fraction]) -> Match | None:
    """Other numbers may stand beside the answer if they are `known`, from the problem or the working."""
    (wanted,) = expected.wanted
    if line.remainder and line.said[-1:] == line.remainder[1:] and (division := expected.division):
        quotient, rest = (amount.value for amount in line.remainder)
        is_asked = wanted.amount.value in (quotient, rest, division[0] / division[1])
        return "right" if is_asked and (quotient, rest) == divmod(division[0], division[1]) else "value"
    if not (amounts := stated_amounts(line)):
        return None
    if _is_unfinished(line):
        return "value"
    if not _HEDGE.search(line.text):
        amounts = _answering_clause(line, expected)
    matches = [wanted.match(amount) for amount in amounts]
    if "right" not in matches:
        return next((match for match in matches if match != "value"), "value")
    others = [amount.value for amount, match in zip(amounts, matches, strict=True) if match == "value"]
    return "value" if others and (_HEDGE.search(line.text) or not {*others} <= {1, *known}) else "right"


def _numbers(lines: Sequence[Line], line: Line, expected: Expected, known: Collection[Fraction]) -> Match | None:
    count, amounts = len(expected.wanted), list(line.said)
    if len(amounts) < count:  # one on each line
        amounts = [one.said[-1] for one in lines if one.said][-count:]
    if not amounts:
        return None
    values = {wanted.amount.value for wanted in expected.wanted}
    if len(amounts) > count:
        amounts = [one for one in amounts if one.value in values or one.value not in known][-count:]
    orders = [amounts] if expected.kind == "remainder" or count > 5 else permutations(amounts)
    fits = (
        all(wanted.match(one) == "right" for wanted, one in zip(expected.wanted, order, strict=False))
        for order in orders
    )
    return "right" if len(amounts) == count and any(fits) else "value"


def _ratio(line: Line, expected: Expected) -> Match | None:
    if not (found := RATIO.findall(line.text.replace("比", ":"))):
        return "value" if line.amounts else None
    (first, second), (top, bottom) = (
        map(Fraction, terms) for terms in (found[-1], RATIO.findall(expected.display)[-1])
    )
    if first * bottom != second * top or not (first or second):
        return "value"
    return "form" if first != top and re.search(r"(?i)simpl|lowest|最简|化简", expected.problem) else "right"


def _time(line: Line, expected: Expected) -> Match | None:
    times = _TIME.findall(re.split("[=＝]", _REASON.split(line.text)[0])[-1])
    times = [time for time in times if time.strip() not in expected.problem] or times
    if not times:
        return "value" if line.amounts else None
    is_right = [
        same_time(expected.display, re.sub(r"(?<=\d)[点时]$", ":00", time.replace(".", ":", time[:3].count("."))))
        for time in times
    ]
    return "right" if is_right[-1] and (all(is_right) or not _HEDGE.search(line.text)) else "value"


def _truth(line: Line, expected: Expected) -> Match | None:
    text = _MARKED.sub("", line.text).lstrip(" :：=-")
    said = re.findall(r"(?i)\b(?:yes|yeah|yep|no|nope|true|false)\b", text)
    shared = set(words_of(text)) & set(words_of(expected.problem))
    if not (said or YES.match(text) or NO.match(text) or len(shared) > 1):
        return None
    denies = _DENIAL.search(said[0] if said else text)
    return "right" if bool(denies) == bool(NO.match(expected.display)) else "value"


def _name(line: Line, expected: Expected) -> Match | None:
    text = re.split(r"(?i)\b(?:than|because|since|not|but|while)\b|因为|比(?!较)", _MARKED.sub("", line.text))[0]
    text = re.split(r"(?i)\bso\b|所以", line.text)[-1] if re.search(r"(?i)\bso\b|所以", line.text) else text
    if _EQUAL.search(expected.display):
        return "right" if _EQUAL.search(text) else "value"
    words, name, story = words_of(text), words_of(expected.display), words_of(expected.problem)
    telling = [word for word in name if story.count(word) == min(map(story.count, name))]
    is_named = set(telling if expected.display.isascii() else name) <= {
        *words,
        *(word.removesuffix("s") for word in words),
    }
    if is_named or same_name(expected.display, text, expected.problem):
        return "value" if _HEDGE.search(text) else "right"
    return "value" if set(words) & set(story) or line.amounts else None


def compare(lines: Sequence[Line], expected: Expected, known: Collection[Fraction] = ()) -> Match | None:
    """None where the response holds no answer of the expected kind."""
    line = answer_line(lines, expected)
    known = {*known, *(amount.value for one in lines if one is not line for amount in one.amounts)}
    if expected.kind == "number":
        return _number(line, expected, known)
    if expected.kind in ("numbers", "remainder"):
        return _numbers(lines, line, expected, known)
    return {"ratio": _ratio, "time": _time, "truth": _truth, "name": _name}[expected.kind](line, expected)
