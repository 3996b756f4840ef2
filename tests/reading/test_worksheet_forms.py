"""Sums, parts and rounding as worksheets, LaTeX and web pages really write them, and what only looks like them."""

import json
from pathlib import Path

import pytest

from modeling_mwp import solve

LINES = (Path(__file__).parents[1] / "fixtures/worksheet_forms.jsonl").read_text("utf-8").splitlines()


@pytest.mark.parametrize("case", [json.loads(line) for line in LINES], ids=range(1, len(LINES) + 1))
def test_the_form_is_read_for_what_it_is(case):
    solution, expected = solve(case["problem"]), case["expected"]
    if expected == "error":
        assert solution.error
    elif expected == "story":
        assert solution.confidence != 1
    else:
        assert ([part.answer for part in solution.parts] or solution.answer) == pytest.approx(expected)
