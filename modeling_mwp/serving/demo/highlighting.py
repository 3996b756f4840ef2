"""The problem's text, with its quantities and its question marked."""

from collections.abc import Iterator

from ...data.markup import Html, join, tag
from ...solving.solution import Solution

HUES = 6  # as many as style.css defines


def hue(solution: Solution, index: int) -> str:
    """The class that gives a used quantity one colour, in the text and in the tree."""
    return f"hue-{sum(quantity.used for quantity in solution.quantities[:index]) % HUES}"


def highlight(solution: Solution) -> Html:
    start, end = _question_span(solution)
    return tag(
        "p.problem",
        *_marked(solution, 0, start),
        tag("span.question", *_marked(solution, start, end)),
        *_marked(solution, end, len(solution.problem)),
    )


def legend() -> Html:
    keys = tag("mark.used.hue-0", "used"), tag("mark.unused", "not used"), tag("span.question", "question")
    return tag("span.legend", *keys)


def _question_span(solution: Solution) -> tuple[int, int]:
    """The last place where the question stands, as the reader takes the last; widened so as to split no quantity."""
    question = solution.question or ""
    start = solution.problem.rindex(question)
    end = start + len(question)
    for quantity in solution.quantities:
        if quantity.start < end and start < quantity.end:
            start, end = min(start, quantity.start), max(end, quantity.end)
    return start, end


def _marked(solution: Solution, start: int, end: int) -> Iterator[Html]:
    for index, quantity in enumerate(solution.quantities):
        if start <= quantity.start and quantity.end <= end:
            yield join(solution.problem[start : quantity.start])
            selector, use = (f"used.{hue(solution, index)}", "used") if quantity.used else ("unused", "not used")
            written = solution.problem[quantity.start : quantity.end]
            yield tag(f"mark.{selector}", written, title=f"Read as {quantity.value}; {use}")
            start = quantity.end
    yield join(solution.problem[start:end])
