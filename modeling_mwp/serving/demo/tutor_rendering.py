"""A verdict, a class's summary and practice problems as HTML."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...data.markup import Html, notice, tag
from ...solving.solution import Solution
from ...tutoring.verdict import Verdict
from .rendering import section, shortened, table

_VERDICTS = {True: ("right", "Right."), False: ("error", "Wrong."), None: ("warning", "")}
COUNTS = ("right", "wrong", "cannot tell", "not marked")
PREVIEW_PROBLEMS = 20


def render_verdict(verdict: Verdict) -> Html:
    lines = (
        tag("li.faulty", line, " ", tag("span.badge", verdict.mistake or ""))
        if number == verdict.line
        else tag("li", line)
        for number, line in enumerate(verdict.response.splitlines(), 1)
    )
    parts = [notice(*_VERDICTS[verdict.correct], verdict.feedback), section("The response", tag("ol.lines", *lines))]
    if verdict.expected is not None:
        parts.append(section("Expected", tag("b.answer", verdict.expected)))
    return tag("div.mwp.card", *parts)


def render_class(summary: Mapping[str, Any]) -> Html:
    problems = summary["by_problem"]
    rows = (
        tag("tr", tag("td", shortened(row["problem"])), *(tag("td", str(row[name])) for name in COUNTS))
        for row in problems[:PREVIEW_PROBLEMS]
    )
    mistakes = (
        tag("div", tag("b", f"{count:,}"), " ", tag("small", kind)) for kind, count in summary["by_mistake"].items()
    )
    title = "By problem" if len(problems) <= PREVIEW_PROBLEMS else f"The first {PREVIEW_PROBLEMS} problems"
    by_problem = section(title, table(["Problem", *map(str.capitalize, COUNTS)], rows))
    return tag("div.mwp.card", by_problem, section("Mistakes", tag("div.counts", *mistakes)))


def render_practice(solutions: Sequence[Solution]) -> Html:
    def row(solution: Solution) -> Html:
        answers = "; ".join(part.display or "" for part in solution.parts or [solution])
        return tag("tr", tag("td", solution.problem), tag("td", tag("b", answers)))

    return tag("div.mwp.card", section("Practice", table(["Problem", "Answer"], map(row, solutions))))
