"""What a network can say about an answer's form. The order of each table is part of the checkpoint format."""

from typing import NamedTuple

STYLES = ("number", "fraction", "percentage")
REASONS = {  # a label's words for why there is no answer, and the error's
    "missing fact": "the problem lacks a fact that its question needs",
    "contradiction": "the problem's facts contradict each other",
    "outside": "the problem asks for something that is no calculation, such as a drawing, a proof or an explanation",
    "no question": "the text asks no question",
}
MODIFIERS = ("plain", "plural", "square", "cubic", "hour", "minute", "second")  # the last three make a rate
# Units that a text need not name. The first is none.
IMPLIED_UNITS = (
    *("", "°", "years", "months", "weeks", "days", "hours", "minutes", "seconds", "mph", "points", "people", "times"),
    *("cents", "$", "units", "个", "元", "岁", "人", "天", "小时", "分钟", "秒", "分", "次", "倍", "折", "只", "米"),
)
LONGEST_SPAN = 8  # in tokens


class Span(NamedTuple):
    start: int  # a token; or, if negative, a place in `IMPLIED_UNITS`
    length: int
    chance: float


class Form(NamedTuple):
    """What the network says of one problem."""

    answerable: float
    style: str
    reason: str
    modifier: str
    unit: Span
    names: list[Span]  # for each quantity, the option that it belongs to
