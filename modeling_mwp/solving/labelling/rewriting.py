"""Restating an equation over the numbers that the text gives. Every rewrite keeps the value exactly."""

import re
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from itertools import permutations

from ...algebra.chains import Term, edit_chains, map_leaves
from ...algebra.expression import Expression, Number, Operation, Source, evaluate, leaves, operations
from ...algebra.operators import OPERATORS
from ...errors import ProblemError
from ...reading.problem import Quantity
from .percentages import Hundreds

_SCALE_WORDS = {
    12: ("dozen", "dozens", "打"),
    100: ("hundred",),
    1_000: ("thousand",),
    10**4: ("万",),
    10**6: ("million",),
    10**8: ("亿",),
    10**9: ("billion",),
}
_BUILT_CONSTANTS = {
    Fraction(1, 20): ("/", 5, 100),  # a nickel in dollars
    Fraction(360): ("*", 180, 2),  # degrees in a turn
    Fraction(3600): ("*", 60, 60),  # seconds in an hour
    Fraction(18, 5): ("/", 3600, 1000),  # km/h in one m/s
}


def written_numbers(quantity: Quantity) -> list[Fraction]:
    ungrouped = re.sub(r"(?<=\d)[,' ](?=\d{2,3}\b)", "", quantity.text)
    return [Fraction(digits) for digits in re.findall(r"\d{1,30}(?:\.\d{1,30})?", ungrouped)]


def is_compound(quantity: Quantity) -> bool:
    """Whether it is an amount in two units."""
    return quantity.unit is not None and quantity.kind == "number" and len(written_numbers(quantity)) > 1


def _value(term: Term | None) -> Fraction | None:
    return term[0].value if term and isinstance(term[0], Number) and term[0].source is None else None


class Rewriter:
    """The rewrites for one problem. A constant that a rewrite brings in already has its source."""

    def __init__(self, quantities: Sequence[Quantity], constants: Sequence[Fraction]) -> None:
        self.quantities = quantities
        self.constants = constants
        self.given = Counter(quantity.value for quantity in quantities)
        self.ratios = [quantity for quantity in quantities if quantity.kind in ("percent", "fraction")]
        self.compounds = [quantity for quantity in quantities if is_compound(quantity)]
        self.facts = {quantity.value for quantity in quantities if quantity.kind == "fact"}
        self.expressions = {q.value for q in quantities if re.search("[+÷^√∛∜²³⁰¹⁴-⁹]|sqrt", q.text)}
        self.percentages = {quantity.value for quantity in quantities if quantity.kind == "percent"}
        self.one = self.constant(1)
        self.written_whole: set[Fraction] = set()  # percentages that the equation has as one number
        self.spare: set[Fraction] = set()  # values in the text that the equation does not account for
        self.factors: Counter[Fraction] = Counter()  # how often each number is used, other than to divide by

    def constant(self, value: Fraction | int) -> Number:
        source = Source("constant", self.constants.index(value)) if value in self.constants else None
        return Number(Fraction(value), source)

    def rewrite(self, expression: Expression) -> Expression:
        is_plain = not (self.ratios or self.expressions or self.compounds)
        if is_plain and all(leaf.value in self.given for leaf in leaves(expression)):
            return expression
        self.written_whole = self.percentages & {leaf.value for leaf in leaves(expression)}
        expression = self._fold(expression)
        expression = edit_chains(expression, "product", self._merge_pairs, self.one)
        expression = self._restore_scales_and_signs(expression)
        self._take_stock(expression)
        expression = edit_chains(expression, "sum", self._move_signs, self.constant(0))
        expression = edit_chains(expression, "sum", self._mark_wholes, self.constant(0))
        expression = edit_chains(expression, "product", self._use_reciprocals, self.one)
        expression = map_leaves(expression, self._derive)
        return self._cancel_hundreds(expression) if self.percentages else expression

    def _available(self, value: Fraction) -> bool:
        return value in self.given or value / 100 in self.percentages or value in self.constants

    def _take_stock(self, expression: Expression) -> None:
        steps = operations(expression)
        used = Counter(side.value for step in steps for side in step.operands if isinstance(side, Number))
        divisors = Counter(step.right.value for step in steps if step.op == "/" and isinstance(step.right, Number))
        self.factors = used - divisors
        used.update([value / 100 for value in used if value / 100 in self.percentages and value not in self.given])
        self.spare = set(self.given - used)

    def _fold(self, node: Expression) -> Expression:
        """A part that only spells out one quantity, such as `(3/4)` or `2 + 1/2`, becomes that quantity."""
        if isinstance(node, Number):
            return node
        parts = [leaf.value for leaf in leaves(node)]
        if len(parts) <= 5 and OPERATORS[node.op].gives == "number" and OPERATORS[node.op].precedence:
            try:
                value = evaluate(node)
            except ProblemError:
                return node
            if value in self.expressions:
                return Number(Fraction(value))
            for quantity in self.compounds:  # `3 * 1000 + 250`
                if node.op == "+" and set(written_numbers(quantity)) <= set(parts) and quantity.value:
                    if value == quantity.value:
                        return Number(quantity.value)
                    if value / quantity.value in self.facts:
                        return Operation("*", Number(quantity.value), Number(Fraction(value / quantity.value)))
            for quantity in self.ratios:
                written = written_numbers(quantity)
                same_digits = len(written) > 1 and set(parts) == set(written) and len(parts) <= len(written) + 1
                if same_digits and value in (
                    quantity.value,
                    quantity.value * (100 if quantity.kind == "percent" else 1),
                ):
                    return Number(Fraction(value))
            if node.op == "/" and len(parts) == 2 and value in self.given:
                restates = value != int(value) and not any(part in self.given for part in parts)
                if restates or self._spells_ratio(*parts):
                    return Number(Fraction(value))
        return node.map(self._fold)

    def _spells_ratio(self, top: Fraction, bottom: Fraction) -> bool:
        """Whether the text has this very fraction or percentage; an equal one, 30/60 for 50%, would be chance."""
        for quantity in self.ratios:
            if top != quantity.value * bottom:
                continue
            if quantity.kind == "percent":
                in_tenths = bottom == 10 and quantity.text.endswith(("折", "成"))
                if bottom == 100 or in_tenths:
                    return True
            elif (top, bottom) == quantity.value.as_integer_ratio() or [top, bottom] == written_numbers(quantity):
                return bottom != 0
        return False

    def _spells_scaled(self, count: Fraction, scale: Fraction) -> bool:
        """Whether the text has this product as one quantity: `3 * 12` for "three dozen"."""
        in_text = count in self.given or scale in self.given
        return scale in _SCALE_WORDS and not in_text and self._has_scaled(count, scale)

    def _has_scaled(self, count: Fraction, scale: Fraction) -> bool:
        names = _SCALE_WORDS[int(scale)]
        return any(found.value == count * scale and found.text.lower().endswith(names) for found in self.quantities)

    def _merge_pairs(self, factors: list[Term]) -> list[Term | None]:
        """`x * 2 / 3` and `3 * x * 12`: two factors that are the two halves of one quantity."""
        edited: list[Term | None] = list(factors)
        numbers = {index: value for index, factor in enumerate(factors) if (value := _value(factor))}
        for first, second in sorted(permutations(numbers, 2), key=lambda pair: abs(pair[0] - pair[1])):
            if first not in numbers or second not in numbers:
                continue
            inverted = factors[first][1]
            if merged := self._merge(numbers[first], numbers[second], divides=inverted != factors[second][1]):
                edited[first], edited[second] = (Number(merged), inverted), None
                del numbers[first], numbers[second]
        return edited

    def _merge(self, a: Fraction, b: Fraction, divides: bool) -> Fraction | None:
        if not divides:
            return a * b if self._spells_scaled(a, b) else None
        if a in self.given and b in self.given:
            return None
        if b == 100 and a / b in self.percentages and (a not in self.given or a / b in self.written_whole):
            return None  # `_cancel_hundreds` does this with less change to the order of working
        return a / b if self._spells_ratio(a, b) else None

    def _mark_wholes(self, terms: list[Term]) -> list[Term | None]:
        """The 1 of `1 - 20%` is the whole, even where the text says "one" of something."""
        ratios = {quantity.value for quantity in self.ratios}
        one_in_digits = any(quantity.text == "1" for quantity in self.quantities)
        if one_in_digits or 1 in ratios or not any(_value(term) in ratios for term in terms):
            return list(terms)
        return [(self.one, term[1]) if _value(term) == 1 else term for term in terms]

    def _restore_scales_and_signs(self, expression: Expression) -> Expression:
        """`25 / 250` for 25 million and 250 million, or `9 * 9` for -9, where the value comes out the same."""
        whole = {}
        for quantity in self.quantities:
            written = written_numbers(quantity)
            if quantity.kind == "number" and len(written) == 1 and written[0] not in self.given:
                whole[written[0]] = Number(quantity.value)
        if not whole:
            return expression
        restored = map_leaves(expression, lambda leaf: leaf if leaf.source else whole.get(leaf.value, leaf))
        try:
            return restored if evaluate(restored) == evaluate(expression) else expression
        except ProblemError:
            return expression

    def _move_signs(self, terms: list[Term]) -> list[Term | None]:
        """`3 + (-5)` where the text says 5, and `3 - 5` where it says -5."""

        def edit(term: Term) -> Term | None:
            value = _value(term)
            if value is None or value in self.given:
                return term
            if -value in self.spare or (not self._available(value) and value and self._available(-value)):
                return Number(-value), not term[1]
            return None if value == 0 and value not in self.constants else term

        return [edit(term) for term in terms]

    def _use_reciprocals(self, factors: list[Term]) -> list[Term | None]:
        """`x / 2` where the text says "half", and `x * 0.25` where only 4 is a constant."""
        ratios = {quantity.value for quantity in self.ratios}

        def edit(factor: Term) -> Term:
            value, divides = _value(factor), factor[1]
            if not value or value == 1:
                return factor
            if value.denominator == 1 and 1 / value in ratios:
                explained = value / 100 in self.percentages or self.given[value] > (self.factors[value] * divides)
                if 1 / value in self.spare and not explained:
                    return Number(1 / value), not divides
            is_constant_part = value.numerator == 1 and 1 / value in self.constants
            if is_constant_part and not self._available(value) and not self._from_text(value):
                return self.constant(1 / value), not divides
            return factor

        return [edit(factor) for factor in factors]

    def _derive(self, number: Number) -> Expression:
        """A number that was worked out in the head, as the step that gives it."""
        value = number.value
        if number.source or value in self.given or value / 100 in self.percentages:
            return number
        if value in self.constants:
            return (self._complement(value, self.spare) if value.denominator > 1 else None) or number
        return self._from_text(value) or self._from_constants(value) or number

    def _complement(self, value: Fraction, among: set[Fraction]) -> Operation | None:
        """1.2 and 0.8 from 20%."""
        for quantity in self.ratios:
            if quantity.value in among and abs(value - 1) == quantity.value:
                return Operation("+" if value > 1 else "-", self.one, Number(quantity.value))
        return None

    def _from_text(self, value: Fraction) -> Operation | None:
        if complement := self._complement(value, set(self.given)):
            return complement
        if (change := abs(value - 100)) / 100 in self.percentages and change / 100 in self.spare:  # 80 from 20%
            return Operation("*", self._complement(value / 100, self.spare) or Number(value / 100), self.constant(100))
        if value.denominator > 1 and value * 100 in self.spare and 100 in self.constants:  # 0.75 for 75 cents
            return Operation("/", Number(value * 100), self.constant(100))
        for scale in map(Fraction, _SCALE_WORDS):  # 15 from "15 dozen"
            if scale in self.constants and self._has_scaled(value, scale):
                return Operation("/", Number(value * scale), self.constant(scale))
        for quantity in self.ratios:  # one half of a fraction, from the fraction and its other half
            if quantity.kind == "fraction" and len(written := written_numbers(quantity)) == 2 and quantity.value:
                top, bottom = written
                if top != quantity.value * bottom:
                    continue
                if value == bottom and top in self.constants:
                    return Operation("/", self.constant(top), Number(quantity.value))
                if value == top and bottom in self.constants:
                    return Operation("*", Number(quantity.value), self.constant(bottom))
        return None

    def _from_constants(self, value: Fraction) -> Expression | None:
        if value in self.constants:
            return self.constant(value)
        if value.numerator == 1 and value.denominator in self.constants:
            return Operation("/", self.one, self.constant(value.denominator))
        if value in _BUILT_CONSTANTS:
            op, *parts = _BUILT_CONSTANTS[value]
            left, right = (self._from_constants(Fraction(part)) for part in parts)
            return Operation(op, left, right) if left and right else None
        return None

    def _cancel_hundreds(self, expression: Expression) -> Expression:
        bare = {percentage * 100 for percentage in self.percentages if self._may_lack_its_sign(percentage)}
        return Hundreds(self.percentages, bare, self.given, self.one, self.constant(100)).cancel(expression)

    def _may_lack_its_sign(self, percentage: Fraction) -> bool:
        """Whether the 2 in an equation is the text's 2%, rather than another quantity or the constant."""
        number = percentage * 100
        if number in self.given or number == 100:
            return False
        return number not in self.constants or (percentage not in self.written_whole and 100 in self.constants)
