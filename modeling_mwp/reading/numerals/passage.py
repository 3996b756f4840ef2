"""What the readers of digits, English and Chinese share: the passage that they read and the numeral that they find."""

import re
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Literal

from ...errors import ProblemError
from ...limits import MAX_DIGITS
from ...settings import QuantityKind
from ..language import Language
from ..problem import PLACEHOLDER

Role = Literal["quantity", "clock", "date", "ordinal", "word"]
_WINDOW = 48  # how far back a rule may look, which keeps reading linear


@dataclass(frozen=True)
class Numeral:
    """A span of the clean text. Only a `quantity` has a value; the other roles stay in the text as they are."""

    start: int
    end: int
    value: Fraction = Fraction(0)
    kind: QuantityKind = "number"
    role: Role = "quantity"
    mask: str = PLACEHOLDER  # what stands for the span in the masked text
    doubt: str = ""  # the reading that was passed over, for a warning
    irrational: bool = False  # so that `value` is only the nearest float
    twelve_hour: bool = False

    def extended(self, end: int, value: Fraction, kind: QuantityKind | None = None, suffix: str = "") -> "Numeral":
        return replace(self, end=end, value=value, kind=kind or self.kind, mask=self.mask + suffix)


@dataclass(frozen=True)
class Passage:
    text: str
    language: Language
    tokenised: bool
    units: bool = False  # whether clock times, positions and amounts in several units are quantities
    _searches: dict[re.Pattern[str], list[re.Match[str]]] = field(default_factory=dict)

    def after(self, position: int, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return pattern.match(self.text, position)

    def before(self, position: int, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Search the text just before `position`, for a pattern that ends in `$`."""
        return pattern.search(self.text, max(0, position - _WINDOW), position)

    def mentions(self, pattern: re.Pattern[str]) -> list[re.Match[str]]:
        """Every match in the passage, searched for once however many numerals ask."""
        if pattern not in self._searches:
            self._searches[pattern] = list(pattern.finditer(self.text))
        return self._searches[pattern]


def caseless(pattern: str) -> re.Pattern[str]:
    # ASCII, so that Chinese characters count as word boundaries and "ſ" does not match "s".
    return re.compile(pattern, re.IGNORECASE | re.ASCII)


def check_digits(count: int) -> None:
    if count > MAX_DIGITS:
        raise ProblemError(f"A number has {count} digits; the limit is {MAX_DIGITS} digits in a number.")


def decimal(digits: str) -> Fraction:
    check_digits(len(digits.replace(".", "")))
    return Fraction(digits)


def divide(numerator: Fraction, denominator: Fraction, written: str) -> Fraction:
    if not denominator:
        raise ProblemError(f'The fraction "{written}" has a zero denominator.')
    return numerator / denominator
