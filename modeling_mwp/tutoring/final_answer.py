"""Finding the answer in a response, and comparing it with the expected one, whatever its kind."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import permutations

from ..algebra.expression import Operation
from ..solving.solution import read_value
from .agreement import NO, RATIO, YES, same_name, same_time, words_of
from .amounts import Match
from .expected import Expected
from .response import Amount, Line, read_line

_MARKED = re.compile(r"(?i)^\W*(?:(?:final |the |my )?ans(?:wer)?\b|答)")
_A_CHECK = re.compile(r"(?i)^\W*(?:check|to check|检验|验算)|\bcheck\W{0,3}$")
_SO = re.compile(r"(?i)\b(?:so|makes(?= [$£]?[\d.]+\D*$))\b|所以|[-=]>|→")
_DENIED = re.compile(r"(?i)(?:\bnot |不是)[$£]?[\d.]+")
_BOUND = re.compile(
    r"(?i)(\b(?:(?:less|more|fewer|greater) than|(?<!left )over|under|above|below) "
    r"|不到|不止|超过|[大小多少]于)[$£]?[\d.]+|[\d.]+多(?!少)"
)
_SAYS = re.compile(r"(?i)\b(?:yes|yeah|yep|no|nope|true|false)\b")
_LESS = re.compile(
    r"(?i)\b(?:less|least|(?:few|small|short|light|slow|cheap|young|low)(?:er|est))\b|(?<!多)少|[短矮轻慢]|小(?=\W*$)|便宜"
)
_MORE = re.compile(
    r"(?i)\b(?:more|most|(?:bigg|larg|long|tall|heavi|fast|old|high)(?:er|est))\b|多(?!少)|[大长高重快贵](?=\W*$)"
)
_REASON = re.compile(r"(?i)\b(?:because|since|cos|bc|by \w+ing)\b|因为|(?<=\w) ?\((?=\d[^)]*[-+x×*÷r])")
_HEDGE = re.compile(r"(?i)\bor\b|或|还是")
_AND = re.compile(r"(?i)\band\b|[&和]")
_CLAUSE_END = re.compile(r"(?i)[,.;:] |[，。；(（]|\b(?:and|so|then|but|with)\b|所以")
_LEFT_OVER = re.compile(r"(?i)left ?over|spare|extra|[剩余]")
_TIME = re.compile(
    r"(?i)(?:[上中下]午|[早晚]上|凌晨|傍晚)?"
    r"(?:\b(?:half|(?:a )?quarter|\w+(?:[- ]five)?(?: minutes)?) (?:past|to) [a-z\d]+\b(?![:.]\d)"
    r"|\d{1,2}(?:[:：.]\d\d| \d\d(?= ?[ap]\.?m)| ?o.?clock|(?= ?[ap]\.?m))"
    r"|[\d一二两三四五六七八九十]+[点时](?:[一三]刻|[\d零一二三四五六七八九十]+分?|半)?"
    r"|\bnoon|\bmidday|\bmidnight)(?: ?[ap]\.?m\b\.?| in the \w+| at night)?"
)
_DENIAL = re.compile(r"(?i)\b(?:no|nope|not|cannot|false|cant|doesnt|isnt|wont)\b|n['’]t\b|[不没否]")
_EQUAL = re.compile(r"(?i)\b(?:equal|same|neither|both|tie)\b|一样|相等|相同|同样")


def _has_a_sum(line: Line) -> bool:
    return any(len(one.sides) > 1 for one in line.statements)


def answer_line(lines: Sequence[Line], expected: Expected) -> Line:
    """The one that is marked as the answer; else the last that could give it, but for a check."""
    stated = [line for line in lines if not _A_CHECK.search(line.text)] or list(lines)
    if expected.kind not in ("truth", "name"):
        stated = [line for line in stated if line.amounts or _TIME.search(line.text)] or stated
    elif in_words := [line for line in stated if not _has_a_sum(line)]:
        stated = in_words
    marked = [line for line in stated if _MARKED.match(line.text) and not _has_a_sum(line)]
    return (marked or stated)[-1]


def is_unfinished(line: Line) -> bool:
    """As `4 x 12` is, with no result."""
    trees = [side.tree for statement in line.statements for side in statement.sides]
    is_open = isinstance(trees[-1], Operation) and trees[-1].op != "/" if trees else False
    return is_open and len(line.statements) == 1 and len(line.said) > 1


def _conclusion(line: Line, expected: Expected) -> Line:
    """The line without what leads up to its answer, gives a reason for it, is denied, or is only a bound."""
    text = _DENIED.sub("", line.text)
    text = _BOUND.sub(lambda found: found[0] if found[1] and found[1] in expected.question else "", text)
    for part in (_SO.split(text)[-1], _REASON.split(text)[0], text):
        if part != line.text and ((short := read_line(line.number, part, expected.language)).amounts or part == text):
            return short
    return line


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
    text = line.text if len(amounts) > 1 else ""
    best, position = (-1.0, amounts), 0
    for clause in _CLAUSE_END.split(text):
        own = []
        for amount in amounts[position:]:
            if not re.search(rf"(?<![\d.]){re.escape(amount.text)}(?![.,]?\d)", clause):
                break
            own.append(amount)
        position += len(own)
        likeness = len(asked & set(words_of(clause))) - 0.5 * bool(_LEFT_OVER.search(clause))
        likeness += 9 * bool(
            text.startswith(clause) and re.fullmatch(r"\W*[\d.,/]+ \w+\W*", clause)
        )  # it opens with it
        if own and likeness >= best[0]:
            best = likeness, own
    return best[1]


def _number(line: Line, expected: Expected, known: Collection[Fraction]) -> Match | None:
    """Other numbers may stand beside the answer if they are `known`, from the problem or the working."""
    (wanted,), line = expected.wanted, _conclusion(line, expected)
    if line.remainder and line.said[-1:] == line.remainder[1:] and (division := expected.division):
        quotient, rest = (amount.value for amount in line.remainder)
        is_asked = wanted.amount.value in (quotient, rest, division[0] / division[1])
        return "right" if is_asked and (quotient, rest) == divmod(division[0], division[1]) else "value"
    if not (amounts := stated_amounts(line)):
        return None
    if is_unfinished(line):
        return "value"
    if not _HEDGE.search(line.text):
        amounts = _answering_clause(line, expected)
    matches = [wanted.match(amount) for amount in amounts]
    if "right" not in matches:
        return next((match for match in matches if match != "value"), "value")
    others = [amount.value for amount, match in zip(amounts, matches, strict=True) if match == "value"]
    return "value" if others and _HEDGE.search(line.text) else "right" if {*others} <= {1, *known} else None


def _is_given_earlier(lines: Sequence[Line], last: Line, expected: Expected, given: Collection[Fraction]) -> bool:
    """Whether the last sum only checks the right answer, or shows the working of one that stands above it."""
    (wanted,), operands = expected.wanted, [one for one in last.amounts if all(one is not said for said in last.said)]
    own = [one for one in operands if one.value not in given]
    if len(own) == 1 and wanted.match(own[0]) == "right" and last.said and last.said[-1].value in given:
        return True
    sources = (one for one in lines if one is not last and one.said and wanted.match(one.said[-1]) == "right")
    is_undone = any(one.value == last.said[-1].value for line in sources for one in line.amounts[:-1] if last.said)
    if is_undone and any(wanted.match(one) == "right" for one in operands):
        return True
    is_stated = len(lines[0].amounts) == 1 and wanted.match(lines[0].amounts[0]) == "right"
    is_built_on = any(one.value == wanted.amount.value for one in own)
    return is_stated and not is_built_on and lines[0].amounts[0].value not in given and all(map(_has_a_sum, lines[1:]))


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
    text, names = re.subn(r"(?i)(?<=\d) [a-z]+(?= to \d| ?: ?\d)", "", line.text.replace("比", ":"))
    if not (found := RATIO.findall(text)):
        return "value" if line.amounts else None
    (first, second), (top, bottom) = (
        map(Fraction, terms) for terms in (found[-1], RATIO.findall(expected.display)[-1])
    )
    if first * bottom != second * top or not (first or second):
        return None if names and first * top == second * bottom else "value"  # its terms may be named the other way
    return "form" if first != top and re.search(r"(?i)simpl|lowest|最简|化简", expected.problem) else "right"


def _plain_time(time: str) -> str:
    time = re.sub(r"(?<=\d)[. ](?=\d\d)", ":", time.replace("时", "点"))
    if told := re.match(r"(?i)(\d\d?)(?: minutes)? (?:past|(to)) (\d\d?)\b", time):
        hour, minute = divmod(60 * int(told[3]) + int(told[1]) * (-1 if told[2] else 1), 60)
        time = f"{hour or 12}:{minute:02d}{time[told.end() :]}"
    return re.sub(r"(?<=\d)点$", ":00", time)


def _time(line: Line, expected: Expected) -> Match | None:
    times = _TIME.findall(re.split("[=＝]", _REASON.split(line.text)[0])[-1])
    times = [time for time in times if time.strip() not in expected.problem] or times
    if not times:
        return None
    is_right = [same_time(_plain_time(expected.display), _plain_time(time)) for time in times]
    return "right" if is_right[-1] and (all(is_right) or not _HEDGE.search(line.text)) else "value"


def _truth(lines: Sequence[Line], line: Line, expected: Expected) -> Match | None:
    """A plain yes or no decides. A sentence does only if it denies, or takes up the question's own word."""
    text = _MARKED.sub("", line.text).lstrip(" :：=-")
    if said := [word for one in lines for word in _SAYS.findall(one.text)]:
        denies = bool(_DENIAL.search(said[0]))
    elif (denies := bool(_DENIAL.search(text))) or YES.match(text):
        if len(text) > 12 and not set(words_of(text)) & set(words_of(expected.problem)):
            return None
    elif not {"enough", "can", "will", "够", "能"} & set(words_of(text)) & set(words_of(expected.question)):
        return None
    return "right" if denies == bool(NO.match(expected.display)) else "value"


def _name(line: Line, expected: Expected) -> Match | None:
    """By the first clause. One that compares the other way than the question may mean the other option."""
    text = _SO.split(_MARKED.sub("", line.text).lstrip(" :："))[-1]
    clauses = re.split(r"(?i)(?<!\bMr)(?<!\bMrs)(?<!\bMs)[,.;] |[，。；]|\b(?:because|since|but|while)\b|因为", text)
    clause = next((one for one in clauses if re.search(r"[^\W\d]", one)), text)
    subject = re.split(r"(?i)\bthan\b|(?<=\w) not\b|比(?!较)", clause)[0]
    if _EQUAL.search(expected.display):
        return "right" if _EQUAL.search(text) else "value"
    words, name, story = words_of(subject), words_of(expected.display), words_of(expected.problem)
    if not (set(words) | {word.removesuffix("s") for word in words}) & set(story) and not line.amounts:
        return "value" if _EQUAL.search(text) else None
    said, asked = ([bool(way.search(one)) for way in (_LESS, _MORE)] for one in (clause, expected.question))
    if said[0] != said[1] and said == asked[::-1]:
        return None
    telling = [word for word in name if story.count(word) == min(map(story.count, name))]
    is_named = set(telling if expected.display.isascii() else name) <= {
        *words,
        *(word.removesuffix("s") for word in words),
    }
    if not (is_named or same_name(expected.display, subject, expected.problem)):
        return None if _DENIAL.search(subject) else "value"
    listed = [set(words_of(one)) for one in _AND.split(subject)]
    has_another = len(listed) > len(_AND.split(expected.display)) and all(one and one <= set(story) for one in listed)
    return "value" if has_another or any(one.search(subject) for one in (_HEDGE, _DENIAL, _EQUAL)) else "right"


def compare(lines: Sequence[Line], expected: Expected, given: Collection[Fraction] = ()) -> Match | None:
    """None where no one answer of the expected kind can be found in the response."""
    line = answer_line(lines, expected)
    known = {*given, *(amount.value for one in lines if one is not line for amount in one.amounts)}
    known |= {Fraction(read_value(step.result)) for step in (expected.worked.steps if expected.worked else ())}
    if len(line.text) > 25 and line.text in expected.problem:  # it is only copied out
        return None
    if expected.kind == "number":
        found = _number(line, expected, known)
        return (
            "right"
            if found == "value" and _has_a_sum(line) and _is_given_earlier(lines, line, expected, given)
            else found
        )
    if expected.kind in ("numbers", "remainder"):
        return _numbers(lines, line, expected, known)
    if expected.kind == "truth":
        return _truth(lines, line, expected)
    return {"ratio": _ratio, "time": _time, "name": _name}[expected.kind](line, expected)
