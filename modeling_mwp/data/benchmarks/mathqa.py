"""MathQA's programs, such as `divide(n0,n1)|multiply(#0,const_100)`, as equations."""

import re

from ...algebra.expression import format_expression
from ...algebra.parsing import parse_equation
from ...errors import ProblemError
from ...limits import MAX_EQUATION_CHARACTERS
from ..schema import KeyedProblem, read_answer
from .formats import Record

_PI = "3.1416"  # the value that the published filter, and so the paper's constants, give to pi
_OPERATIONS = {
    "add": "{0} + {1}",
    "subtract": "{0} - {1}",
    "multiply": "{0} * {1}",
    "divide": "{0} / {1}",
    "power": "{0} ^ {1}",
    "sqrt": "{0} ^ 0.5",
    "inverse": "1 / {0}",
    "negate_prob": "1 - {0}",
    "speed": "{0} / {1}",
    "stream_speed": "({0} + {1}) / 2",
    "p_after_gain": "(1 + {0} / 100) * {1}",
    "original_price_before_gain": "{1} * 100 / (100 + {0})",
    "original_price_before_loss": "{1} * 100 / (100 - {0})",
    "square_area": "{0} * {0}",
    "square_perimeter": "{0} * 4",
    "square_edge_by_area": "{0} ^ 0.5",
    "square_edge_by_perimeter": "{0} / 4",
    "rectangle_area": "{0} * {1}",
    "rectangle_perimeter": "({0} + {1}) * 2",
    "diagonal": "({0} * {0} + {1} * {1}) ^ 0.5",
    "triangle_area": "{0} * {1} / 2",
    "triangle_perimeter": "{0} + {1} + {2}",
    "rhombus_area": "{0} * {1} / 2",
    "rhombus_perimeter": "{0} * 4",
    "quadrilateral_area": "{0} * ({1} + {2}) / 2",
    "circle_area": "{0} * {0} * {pi}",
    "circumface": "{0} * 2 * {pi}",
    "volume_cube": "{0} * {0} * {0}",
    "surface_cube": "{0} * {0} * 6",
    "volume_rectangular_prism": "{0} * {1} * {2}",
    "volume_cylinder": "{0} * {0} * {pi} * {1}",
    "volume_cone": "{0} * {0} * {pi} * {1} / 3",
    "volume_sphere": "{0} * {0} * {0} * {pi} * 4 / 3",
    "surface_sphere": "{0} * {0} * {pi} * 4",
}
_NUMBER = re.compile(r"(\.?\d+(?:,\d{3})*(?:\.\d+)?)( ?(?:%|per ?cent\b))?")  # what n0, n1, ... count
_CALL = re.compile(r"(\w+)\(([^()]*)\)")


def read_mathqa(record: Record, place: str) -> KeyedProblem:
    problem = record["Problem"].strip()
    equation = formula_to_equation(record["linear_formula"], problem)
    return KeyedProblem(str(record.get("id", place)), problem, equation, read_answer(record["answer"]))


def formula_to_equation(formula: str, problem: str) -> str | None:
    """None where the program names an unknown operation, or a number that the text does not have."""
    operands = _numbers(problem, formula) | {"const_pi": _PI}
    text = ""
    try:
        for step, (name, arguments) in enumerate(_CALL.findall(formula)):
            values = [operands.get(word) or _constant(word) for word in arguments.replace(" ", "").split(",")]
            text = _OPERATIONS[name].format(*values, pi=_PI)
            if len(text) > MAX_EQUATION_CHARACTERS:
                return None
            operands[f"#{step}"] = f"({text})"
        return format_expression(parse_equation(text))
    except (LookupError, ProblemError):
        return None


def _constant(word: str) -> str:
    if not word.startswith("const_"):
        raise KeyError(word)
    return word.removeprefix("const_").replace("_", ".")


def _numbers(problem: str, formula: str) -> dict[str, str]:
    """The programs take `10 %` as 10. That is spelled out where the same digits also mean something else."""
    found = [(digits.replace(",", ""), bool(percent)) for digits, percent in _NUMBER.findall(problem)]
    taken = {digits for digits, percent in found if not percent} | set(re.findall(r"const_(\d+)", formula)) | {"100"}
    return {
        f"n{index}": f"({digits}% * 100)" if percent and digits in taken else digits
        for index, (digits, percent) in enumerate(found)
    }
