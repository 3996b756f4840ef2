import pytest

from modeling_mwp.errors import ProblemError
from modeling_mwp.solving.solution import Solution, Step
from modeling_mwp.tutoring.keys import read_any_key

STORY = "Store A sells 4 pens for $3. Store B sells 5 for $4. Mrs. Hilt is at the first stop, not the second stop."


def truth(result):
    return {"steps": [Step("15", ">=", "14", result, None, None, "")]}


@pytest.mark.parametrize(
    ("kind", "display", "more", "right", "wrong"),
    [
        (
            "time",
            "8:35 p.m.",
            {},
            ["8:35 PM", "20:35", "8:35", "晚上8:35", "8点35分"],
            ["8:35 a.m.", "8:53 p.m.", "1235"],
        ),
        ("ratio", "2:3", {"answer": 2 / 3, "exact": "2/3"}, ["2:3", "2 : 3", "2/3", "2 to 3"], ["3:2"]),
        ("numbers", "23 and 17", {}, ["23; 17", "17 and 23"], ["23", "23; 18", "23; 17; 17"]),
        ("numbers", "8 r 5", {}, ["8余5", "8 remainder 5", "8 R5", "8……5"], ["8 r 4"]),
        ("choice", "Store A", {}, ["store A", "A"], ["Store B", "Store"]),
        ("choice", "first", {}, ["The first stop"], ["The second stop"]),
        ("choice", "stop", {}, [], ["The first stop"]),
        ("choice", "Yes", truth("1"), ["yes", "够"], ["No", "不够", "1"]),
        ("choice", "No", truth("0"), ["No", "不能"], ["Yes"]),
    ],
)
def test_a_key_that_is_not_one_number_is_compared_by_its_kind(kind, display, more, right, wrong):
    solution = Solution(STORY, display=display, kind=kind, **more)
    assert [key for key in right + wrong if read_any_key(key, problem=STORY).accepts(solution)] == right


def test_a_placeholder_is_no_name():
    with pytest.raises(ProblemError, match="not one number"):
        read_any_key("N/A", problem=STORY)
