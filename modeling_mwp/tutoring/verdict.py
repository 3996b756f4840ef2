"""What marking gives back, and the words in which it tells a pupil."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

from ..reading.language import Language

_FEEDBACK = {
    "right": ("That is right.", "回答正确。"),
    "right with a slip": (
        "The answer is right, but check the arithmetic{where}.",
        "答案正确，不过{where}的计算要再检查一下。",
    ),
    "wrong": ("That is not the answer. Read the question again.", "答案不对，请再读一遍题目。"),
    "slip": ("There is a slip{where}. Check the numbers and work it out again.", "{where}算错或抄错了，请再算一遍。"),
    "wrong operation": (
        "The operation{where} does not fit the story. Think again about what happens in it.",
        "{where}用的运算不符合题意，请再想一想。",
    ),
    "needless number": (
        "A number that you used{where} does not matter for this question.",
        "{where}用到了一个与问题无关的数。",
    ),
    "unit": ("Check the units{where}.", "请检查{where}的单位。"),
    "stopped early": (
        "You are not finished yet. What does the question ask for?",
        "还没有做完，再看看题目问的是什么。",
    ),
    "form": (
        "The value is right. Now write it in the form that is asked for.",
        "数值正确，请按题目要求的形式写出答案。",
    ),
    "empty": ("No answer was given.", "没有作答。"),
    "unreadable": ("Cannot tell: no answer could be found in the response.", "无法判断：没有找到答案。"),
    "unlabelled": (
        "Cannot tell: the problem asks several questions. Label each answer, or give each a line.",
        "无法判断：题目有几个问题，请标明每个答案，或者每行写一个。",
    ),
    "doubtful": (
        "Cannot tell: the solver is not sure of this problem. Give a key.",
        "无法判断：对这道题没有把握，请提供标准答案。",
    ),
}


@dataclass(frozen=True)
class Verdict:
    """`correct` is about the answer, and is None for "cannot tell". `line` and `mistake` are about the working."""

    correct: bool | None
    feedback: str
    expected: str | None = None  # None where there is no key and the solver is not sure
    line: int | None = None  # the first wrong one, from 1
    mistake: str | None = None
    parts: list["Verdict"] = field(default_factory=list)  # one for each question, where the problem asks several
    problem: str = ""
    response: str = ""
    error: str | None = None  # why a row of a file could not be marked
    input: dict[str, Any] = field(default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        return {**asdict(replace(self, input={})), "input": self.input}

    def __str__(self) -> str:
        if self.error is not None:
            return f"Not marked: {self.error}"
        shown = {True: "Right", False: "Wrong", None: "Cannot tell"}[self.correct]
        facts = {"Line": self.line, "Mistake": self.mistake, "Expected": self.expected, "Feedback": self.feedback}
        return "\n".join(
            [f"Verdict: {shown}", *(f"{name}: {' '.join(str(fact).split())}" for name, fact in facts.items() if fact)]
        )


def feedback(case: str, language: Language, line: int | None = None) -> str:
    if language == "zh":
        return _FEEDBACK[case][1].format(where=f"第{line}行" if line else "这里")
    return _FEEDBACK[case][0].format(where=f" in line {line}" if line else "")
