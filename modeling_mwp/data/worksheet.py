"""A printable page of practice problems, with the key on a page of its own."""

from collections.abc import Sequence

from ..reading.language import detect_language
from ..solving.solution import Solution
from .markup import Html, document, join, tag

_STYLE = """
body { font: 12pt/1.5 system-ui, sans-serif; max-width: 46em; margin: 2em auto; padding: 0 1em }
li { break-inside: avoid; white-space: pre-line; overflow-wrap: anywhere }
.problems li { padding-bottom: 6em }
.key { break-before: page }
.key li { padding-bottom: 0.8em }
.key p { margin: 0 }
"""
_WORDS = {
    "en": ("Practice", "Name: ____________________    Date: ____________", "Answer key"),
    "zh": ("练习", "姓名：____________    日期：____________", "参考答案"),
}


def _worked(solution: Solution) -> Html:
    parts = solution.parts or [solution]
    return tag(
        "li", *(join(tag("b", part.display or ""), *(tag("p", step.text) for step in part.steps)) for part in parts)
    )


def write_worksheet(solutions: Sequence[Solution]) -> str:
    language = "zh" if solutions and all(detect_language(one.problem) == "zh" for one in solutions) else "en"
    title, blanks, key = _WORDS[language]
    problems = tag("ol", *(tag("li", solution.problem) for solution in solutions))
    body = tag(
        "body",
        tag("section.problems", tag("h1", title), tag("p", blanks), problems),
        tag("section.key", tag("h1", key), tag("ol", *map(_worked, solutions))),
    )
    return document(title, _STYLE, body, language)
