"""Walk a clean text once, and hand each place where a numeral may start to the reader of its kind."""

import re

from ...errors import ProblemError
from ...limits import MAX_QUANTITIES
from .chinese import START as CHINESE_START
from .chinese import read_chinese, read_digits_with_scale, with_chinese_tail
from .clock import find_clock_times
from .digits import read_digits, with_sign
from .english import START as ENGLISH_START
from .english import read_words, with_english_tail
from .expressions import read_expression
from .passage import Numeral, Passage, caseless
from .positions import with_positions
from .times_and_names import read_label

_START = caseless(
    rf"(?P<digits>\d|[√∛∜](?![√∛∜])|(?<![\w.%)])\.(?=\d)|\((?=\(?-?\d))|(?P<english>{ENGLISH_START})|(?P<chinese>{CHINESE_START})"
)


def find_numerals(passage: Passage, whole: bool = True) -> list[Numeral]:
    """The quantities and the numerals that were passed over, in order and without overlap.

    With `whole`, an expression is one quantity.
    """
    numerals: list[Numeral] = []
    position = quantities = 0
    times = list(find_clock_times(passage))[::-1] if passage.units else []
    while (match := _START.search(passage.text, position)) or times:
        if match and not (times and times[-1].start <= match.start()):
            numeral = read_label(passage, match.start()) or _read(passage, match, whole)
            if numeral is None or (times and numeral.end > times[-1].start):
                position = match.end()
                continue
        else:
            numeral = times.pop()
        if numerals and numeral.start < numerals[-1].end:  # its sign, as 零 in 零下, was first taken for a word
            quantities -= numerals.pop().role == "quantity"
        numerals.append(numeral)
        position = numeral.end
        quantities += numeral.role == "quantity"
        check_quantities(quantities // 3 if passage.units else quantities)  # three may yet join in one amount
    return with_positions(passage, numerals) if passage.units else numerals


def check_quantities(count: int) -> None:
    if count > MAX_QUANTITIES:
        raise ProblemError(f"The problem has too many numbers; the limit is {MAX_QUANTITIES} quantities.")


def _read(passage: Passage, match: re.Match[str], whole: bool) -> Numeral | None:
    start = match.start()
    if match.lastgroup == "chinese":
        return read_chinese(passage, start)
    if match.lastgroup == "english":
        number = read_words(passage, start)
        return with_english_tail(passage, number) if number and number.role == "quantity" else number
    if whole and (expression := read_expression(passage, with_sign(passage, Numeral(start, start)).start)):
        return expression
    number = read_digits_with_scale(passage, start) or read_digits(passage, start)
    if number is None or number.role != "quantity":
        return number
    number = with_english_tail(passage, with_chinese_tail(passage, number))
    return number and with_sign(passage, number)
