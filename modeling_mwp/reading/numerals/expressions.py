"""An expression inside a story, such as 3 x 10^5, √49 or 0.333..., which is one quantity."""

import re
from fractions import Fraction

from ...algebra.expression import evaluate
from ...algebra.parsing import Parser
from ...errors import ProblemError
from ...limits import MAX_DIGITS
from .passage import Numeral, Passage

_NUMBER = r"\d+(?:,\d{3})*(?:\.\d+(?:\.\.\.)?)?(?: \d+/\d+|\(\d+/\d+\))?"
_OPERAND = rf"(?:[-(\[{{]|[√∛∜](?:\[\d+\](?=\{{))? ?)*{_NUMBER}[)\]}}]*"
_EXPRESSION = re.compile(rf"{_OPERAND}(?:(?: ?[-+×x*·÷/^] ?|(?=[√∛])){_OPERAND}){{0,40}}")
# "20-35" is a range, "2x4" a size and "3/4" a fraction, so those signs alone make no expression.
_CERTAIN = re.compile(r"[+÷^√∛∜]|\.\.\.|\) ?[×x*] ?[\d(].*[-+]|\([^/]*-.*\) ?[×x*/]|[×x*/] ?\([^/]*\d ?-")
_PART_OF_MORE_BEFORE = re.compile(r"(?:[+×*·÷/^√]|[\d)_] ?[-x](?=[ (]|$)|\b[b-z] ?-|\.\.\.) ?[(\[{]*$")
_PART_OF_MORE_AFTER = re.compile(r" ?(?:[+×*÷^=%!]|[-/] ?(?:[\d(_]|[xyzn]\b)|[xyzn]\b)|\.?\(|(?: of |的)[\d(]|[.,:]\d")
_TWO_CHARGES = re.compile(r"(?: ?[^\W\d]+){0,2}(?: (?:per|each|an?|every)\b|/|每)")  # "3 + 2 dollars a mile"
_REMAINDER = re.compile(r"remainder|quotient|left over|[余商]")
# Words that bind one term more tightly than its sign does: "half of 6 + 2", 720+15与14的积.
_WORDS_TAKE_THE_FIRST = re.compile(r"(?:[的去以与和]|\b(?:half|third|quarter|%) of |times )$")
_WORDS_TAKE_THE_LAST = re.compile(r"[与和乘除]|个[\d(]| times\b")
_PRICE = re.compile(r"\$$")


def read_expression(passage: Passage, start: int) -> Numeral | None:
    match = passage.after(start, _EXPRESSION)
    if not match or not _CERTAIN.search(match[0]):
        return None
    end = match.end()
    while sum(map(passage.text[start:end].count, ")]}")) > sum(map(passage.text[start:end].count, "([{")):
        end -= 1  # the sentence's own bracket
    written = passage.text[start:end]
    if passage.before(start, _PART_OF_MORE_BEFORE) or passage.after(match.end(), _PART_OF_MORE_AFTER):
        return None
    if re.search("[÷/]", written) and passage.mentions(_REMAINDER):
        return None
    if "+" in written and (passage.before(start, _WORDS_TAKE_THE_FIRST) or passage.after(end, _WORDS_TAKE_THE_LAST)):
        return None
    is_sum = "+" in written or "..." in written
    if is_sum and (passage.before(start, _PRICE) or ("+" in written and passage.after(end, _TWO_CHARGES))):
        return None
    try:
        value = evaluate(Parser(written.replace("x", "×"), written=True).parse())
    except ProblemError:
        return None
    if abs(value) >= 10**MAX_DIGITS:  # such a power is only ever asked about: its last digit, say
        return None
    return Numeral(start, end, Fraction(value), irrational=isinstance(value, float))
