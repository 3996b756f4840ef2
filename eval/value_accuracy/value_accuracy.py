"""Value accuracy as an `evaluate` module. It stands alone, so that it can be loaded without the solver."""

import re
import unicodedata
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import datasets
import evaluate

DESCRIPTION = "The share of math word problems whose predicted answer has the value of the published answer."
INPUTS = """
Args:
    predictions: Numbers, or strings that spell one: 10, "10.00", "20/2", "1,000", "2 1/2", "15%".
        None, and anything else that is not a number, is wrong.
    references: The published answers, in the same forms. One that is not a number is an error.
    tolerance: The absolute or relative difference that still counts as equal. Default: 1e-4.
Returns:
    value_accuracy: From 0.0 to 1.0.
"""
DECIMAL = r"(?:(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d*)?|\.\d+)(?:e[+-]?\d{1,3})?"
NUMBER = re.compile(rf"([+-]?)\$?(?:(\d+) +(?=\d+ */))?({DECIMAL})(?: */ *({DECIMAL}))? *(%?)")


def read_number(text: str) -> Fraction | None:
    if any(unicodedata.category(character) == "No" for character in text):  # folding would read 10² as 102
        return None
    text = unicodedata.normalize("NFKC", text).strip().lower().replace("−", "-")
    text = text[1:-1].strip() if text.startswith("(") and text.endswith(")") else text
    if len(text) > 1000 or not (match := NUMBER.fullmatch(text)):
        return None
    sign, whole, top, bottom, percent = (part and part.replace(",", "") for part in match.groups())
    if not (divisor := Fraction(bottom or 1)):
        return None
    return (int(whole or 0) + Fraction(top) / divisor) * (-1 if sign == "-" else 1) / (100 if percent else 1)


def _close(found: Fraction, expected: Fraction, tolerance: float) -> bool:
    """In floating point, so that a difference of exactly `tolerance` falls on the same side as in `mwp evaluate`."""
    try:
        return abs(float(found) - float(expected)) <= tolerance * max(1.0, abs(float(expected)))
    except OverflowError:
        return abs(found - expected) <= Fraction(tolerance) * max(Fraction(1), abs(expected))


def _spell(value: Any) -> str:
    return str(value.item() if hasattr(value, "item") else value)  # NumPy and torch scalars have `item`


class ValueAccuracy(evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        features = datasets.Features(predictions=datasets.Value("string"), references=datasets.Value("string"))
        return evaluate.MetricInfo(description=DESCRIPTION, citation="", inputs_description=INPUTS, features=features)

    # `evaluate` stores inputs in typed columns, so numbers, strings and None are all kept as text.
    def add_batch(self, *, predictions: Iterable[Any], references: Iterable[Any]) -> None:
        """Adds predictions and their references."""
        if isinstance(predictions, str) or isinstance(references, str):
            raise ValueError("predictions and references must each be a list, not one string")
        found, expected = list(map(_spell, predictions)), list(map(_spell, references))
        if len(found) != len(expected):
            raise ValueError(f"there are {len(found)} predictions but {len(expected)} references")
        super().add_batch(predictions=found, references=expected)

    def add(self, *, prediction: Any = None, reference: Any = None, **plural: Any) -> None:
        """Adds one prediction and its reference."""
        prediction, reference = plural.get("predictions", prediction), plural.get("references", reference)
        self.add_batch(predictions=[prediction], references=[reference])

    def _compute(self, predictions: list[str], references: list[str], tolerance: float = 1e-4) -> dict[str, float]:
        if not references:
            raise ValueError("there are no predictions to score")
        if not tolerance >= 0:
            raise ValueError(f"tolerance is {tolerance!r}; expected 0 or more")
        right = 0
        for index, (prediction, reference) in enumerate(zip(predictions, references, strict=True)):
            if (expected := read_number(reference)) is None:
                raise ValueError(f"reference {index} is {reference!r}, which is not a number")
            found = read_number(prediction)
            right += found is not None and _close(found, expected, tolerance)
        return {"value_accuracy": right / len(references)}
