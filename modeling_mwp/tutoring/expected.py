"""What a response is marked against: the key, or the solver's own answer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from ..algebra.expression import IMPLIED
from ..errors import MwpError, ProblemError
from ..reading.language import Language
from ..solving.solution import Alternative, Solution, read_value
from .agreement import NO, RATIO, TIME_OR_RATIO, YES
from .amounts import Wanted
from .keys import Key, read_any_key
from .response import Amount, Line, read_line

ROUNDING_OPS = ("round", "floordiv", "ceildiv")
_CLOCK = re.compile(
    r"(?i)\d[:：]\d\d|\d ?[ap]\.?m\b|o.clock|\bwhat time|\w (?:past|to) (?:\d+|[a-z]+)[.,]|[点时](?:\d+分|半)|几[点时]"
)
_LEFT_OVER = re.compile(r"(?i)left over|remain|剩|余")

Worked = Solution | Alternative


@dataclass(frozen=True)
class Expected:
    display: str
    kind: str  # number, numbers, remainder, ratio, time, truth or name
    wanted: tuple[Wanted, ...]  # its amounts
    problem: str
    question: str
    language: Language
    worked: Worked | None = None  # the solver's steps to it, if it has any

    @property
    def division(self) -> tuple[Fraction, Fraction] | None:
        """The dividend and the divisor, if that is the last step."""
        last = self.worked.steps[-1] if self.worked and self.worked.steps else None
        if last and last.op in ("/", "floordiv", "ceildiv", "mod") and last.right_source != IMPLIED:
            return Fraction(read_value(last.left or "")), Fraction(read_value(last.right or ""))
        return None


class Expecting:
    def __init__(self, solution: Solution, language: Language) -> None:
        self.solution, self.language, self.problem = solution, language, solution.problem
        self.question = solution.question or solution.problem
        self.clocks = bool(_CLOCK.search(self.problem)) and not re.search(r"(?i)\bratio|比(?:是|为|例)", self.problem)

    def _line(self, display: str) -> Line:
        return read_line(1, display, self.language, self.clocks)

    def _expected(
        self, display: str, kind: str, amounts: Sequence[Amount], worked: Worked | None, guessed: bool = False
    ) -> Expected:
        last = worked.steps[-1] if worked and worked.steps else None
        is_rounded = bool(last and last.op in ROUNDING_OPS and last.right_source == IMPLIED)
        amounts = amounts if kind == "number" else [replace(amount, after=()) for amount in amounts]
        wanted = tuple(Wanted(amount, self.problem, self.question, is_rounded, guessed) for amount in amounts)
        return Expected(display, kind, wanted, self.problem, self.question, self.language, worked)

    def _not_one_number(self, display: str, worked: Worked | None, kind: str | None = None) -> Expected:
        line = self._line(display)
        if kind not in ("ratio", "time") and TIME_OR_RATIO.search(display):
            kind = "ratio" if RATIO.fullmatch(display) and not self.clocks else "time"
        elif kind not in ("ratio", "time") and len(line.said) > 1:
            kind = "remainder" if line.remainder or _LEFT_OVER.search(self.question) else "numbers"
        elif kind not in ("ratio", "time"):
            is_name = display in self.problem and not re.search(r"吗|[是能]否|(.)不\1", self.question)
            kind = "truth" if (NO.match(display) or YES.match(display)) and not is_name else "name"
        return self._expected(display, kind, line.said, worked)

    def of_solver(self, worked: Worked) -> Expected:
        display = worked.display or ""
        if worked.kind in ("ratio", "time") or worked.answer is None:
            return self._not_one_number(display, worked, worked.kind)
        value, amounts = Fraction(worked.exact or worked.answer), self._line(display).amounts
        amount = amounts[0] if amounts else Amount(value, display)
        if amount.kind == "percent":  # the value may be 75 or 0.75
            value = min((value, value / 100), key=lambda one: abs(one - amount.value))
        return self._expected(display, "number", [replace(amount, value=value)], worked, guessed=True)

    def _key_amount(self, key: object) -> Amount | None:
        """None for a key that is not one number."""
        said = self._line(display := str(key).strip()).said
        if (
            len(said) == 1
            and said[0].unit
            and len(re.findall(r"\d+", said[0].text)) > 1
            and not TIME_OR_RATIO.search(display)
        ):
            return said[0]  # it may be in two units
        try:
            read = read_any_key(key, problem=self.problem)
        except ProblemError:
            raise MwpError(
                f"the key {display[:40]!r} is no number, time, ratio, yes or no, or name in the problem"
            ) from None
        return (
            replace(said[-1] if said else Amount(read.value, display), value=read.value)
            if isinstance(read, Key)
            else None
        )

    def of_key(self, key: object) -> Expected:
        """With the likeliest of the solver's answers that agrees with it. That may add a unit, and exactness."""
        display, amount = str(key).strip(), self._key_amount(key)
        answers: list[Worked] = [] if self.solution.error else [self.solution, *self.solution.alternatives]
        if amount is None:
            read = read_any_key(key, problem=self.problem)
            agreeing = (
                one
                for one in answers
                if read.accepts(
                    replace(
                        self.solution, display=one.display, kind=one.kind, exact=one.exact, steps=one.steps, parts=[]
                    )
                )
            )
            return self._not_one_number(display, next(agreeing, None))
        for worked in answers:
            if (own := self.of_solver(worked)).kind != "number":
                continue
            ours = own.wanted[0].amount
            is_same = own.wanted[0].match(replace(amount, unit=None, after=())) == "right"
            is_in_other_money = amount.unit and abs(ours.value - amount.value) >= 1
            if ours.value == amount.value or (is_same and not is_in_other_money):
                is_bare = not (amount.unit or amount.after or amount.kind == "percent")
                exact = ours if is_bare or ours.kind == "percent" else replace(amount, value=ours.value)
                exact = amount if amount.kind == "percent" and ours.kind != "percent" else exact
                return self._expected(display, "number", [exact], worked, guessed=is_bare)
            if own.wanted[0].match(amount) == "right":  # in another unit
                return self._expected(display, "number", [amount], worked)
        return self._expected(display, "number", [amount], None)
