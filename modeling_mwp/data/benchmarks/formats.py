"""One record of MAWPS, SVAMP, ASDiv-A or Math23k as an `KeyedProblem`."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from ..schema import KeyedProblem, read_answer

Record = Mapping[str, Any]


def tidy(text: str) -> str:
    """Undo a tokenizer's spacing: `Ann 's book costs $ 3 .` as a person would have typed it."""
    text = " ".join(text.split())
    text = re.sub(r" (?=[.,?!;:%)](?!\d)|(?:'(?:s|re|ve|ll|d|m)|n't)\b)", "", text)
    return re.sub(r"(?<=[$(]) ", "", text)


def _without_point_zero(text: str) -> str:
    return re.sub(r"(?<=\d)\.0+(?!\d)", "", text)


def _without_unknown(equation: str) -> str:
    return re.sub(r"^\s*[xX]\s*=|=\s*[xX]\s*$", "", equation).strip()


def read_mawps(record: Record, place: str) -> KeyedProblem:
    equation = _without_point_zero(_without_unknown(record["new_equation"]))
    return KeyedProblem(str(record["iIndex"]), tidy(record["sQuestion"]), tidy(equation), read_answer(record["answer"]))


def read_svamp(record: Record, place: str) -> KeyedProblem:
    body, question = record["Body"].strip(), record["Question"].strip()
    # A question in lower case finishes the body's sentence: "If each pack costs 76 dollars", "how much ...".
    if body[-1:].isalnum():
        body += "," if question[:1].islower() else "."
    equation = _without_point_zero(record["Equation"])
    return KeyedProblem(record["ID"], tidy(f"{body} {question}"), tidy(equation), read_answer(record["Answer"]))


def read_placeholder_row(record: Record, place: str) -> KeyedProblem:
    """A row of the SVAMP authors' CSV files: `number0` in the text, and the equation in prefix form."""
    numbers = _without_point_zero(record["Numbers"]).split()

    def fill(text: str) -> str:
        return re.sub(r"number(\d+)", lambda match: numbers[int(match[1])], text)

    try:
        tokens = iter(_without_point_zero(fill(record["Equation"])).split())
        infix = _infix(tokens)
        equation = None if next(tokens, None) else infix
    except (StopIteration, IndexError):
        equation = None
    return KeyedProblem(place, tidy(fill(record["Question"])), equation, read_answer(record["Answer"]))


def _infix(tokens: Iterator[str], outermost: bool = True) -> str:
    token = next(tokens)
    if token not in ("+", "-", "*", "/", "^"):
        return token
    text = f"{_infix(tokens, False)} {token} {_infix(tokens, False)}"
    return text if outermost else f"({text})"


def read_math23k(record: Record, place: str) -> KeyedProblem:
    equation = _without_unknown(record["equation"])
    return KeyedProblem(str(record["id"]), record["original_text"].strip(), equation, read_answer(record["ans"]))
