"""One solution, or the answers to a file, as HTML."""

from collections.abc import Iterable, Sequence

from ...data.markup import Html, join, notice, tag
from ...solving.solution import Alternative, Solution, format_answer, format_confidence
from .highlighting import highlight, legend
from .tree import draw_tree, fits_a_tree

PREVIEW_CHARACTERS = 160
_SIGNS = {" * ": " × ", " / ": " ÷ ", " - ": " − "}


def render_solution(solution: Solution) -> Html:
    if not solution.parts:
        return tag("div.mwp.card", *_sections(solution))
    cards = (
        tag("div.mwp.card", tag("section", tag("h2", f"Part {number} of {len(solution.parts)}")), *_sections(part))
        for number, part in enumerate(solution.parts, 1)
    )
    return tag("div.parts", *cards)


def _sections(solution: Solution) -> list[Html]:
    parts = [_verdict(solution) if solution.error is None else notice("error", "No answer:", solution.error)]
    parts += [notice("warning", "Warning:", warning) for warning in solution.warnings]
    if solution.question is not None:
        parts.append(section("Reading", highlight(solution), aside=legend()))
    if solution.steps:
        parts.append(section("Steps", _working(solution)))
    if solution.error is None:
        parts.append(tag("section", _folded("Explanation", solution.explain()), _folded("Hints", solution.hints())))
    if solution.alternatives:
        parts.append(section("Runners-up", tag("div.runners-up", *map(_runner_up, solution.alternatives))))
    return parts


def render_answers(first: Sequence[Solution], total: int, failed: int, doubtful: int) -> Html:
    """The counts for a whole file, and a table of its first problems."""
    counts = {"problems": total, "answered": total - failed, "of them doubtful": doubtful, "with an error": failed}
    figures = (tag("div", tag("b", f"{count:,}"), " ", tag("small", name)) for name, count in counts.items())
    answers = table(["Problem", "Answer", "Confidence"], map(_row, first))
    title = "Answers" if len(first) == total else f"The first {len(first)} answers"
    return tag("div.mwp.card", tag("section.counts", *figures), section(title, answers))


def render_error(message: str) -> Html:
    return tag("div.mwp.card", notice("error", "Error:", message))


def render_hint(message: str) -> Html:
    return tag("div.mwp.card", tag("p.hint", message))


def section(title: str, body: Html, aside: str = "") -> Html:
    return tag("section", tag("header", tag("h2", title), aside), body)


def table(names: Sequence[str], rows: Iterable[Html]) -> Html:
    return tag("table", tag("thead", tag("tr", *(tag("th", name) for name in names))), tag("tbody", *rows))


def shortened(text: str) -> str:
    return text[:PREVIEW_CHARACTERS] + "…" * (len(text) > PREVIEW_CHARACTERS)


def _folded(title: str, sentences: Sequence[str]) -> Html:
    return tag("details", tag("summary", title), *(tag("p", sentence) for sentence in sentences))


def _working(solution: Solution) -> Html:
    """As a tree and as lines. The style shows the tree where it has room, which goes by its number of steps."""
    if not fits_a_tree(solution):
        return _lines(solution)
    return tag(f"div.working.steps-{len(solution.steps)}", draw_tree(solution), _lines(solution))


def _lines(solution: Solution) -> Html:
    return tag(
        "ol.lines",
        *(tag("li", tag("b", step.text), " ", tag("small", solution.origins(step))) for step in solution.steps),
    )


def _verdict(solution: Solution) -> Html:
    answer = tag("p", tag("b.answer", format_answer(solution)), _expression(solution))
    confidence = tag("p", _doubt(solution), tag("b.percent", format_confidence(solution.confidence)))
    return tag(
        "section.verdict",
        tag("div", tag("h2", "Answer"), answer),
        tag("div.confidence", tag("h2", "Confidence"), confidence, _meter(solution.confidence, solution.doubtful)),
    )


def _runner_up(other: Alternative) -> Html:
    confidence = "<1%" if other.confidence < 0.005 else format_confidence(other.confidence)
    return tag("p", tag("b", format_answer(other)), _expression(other), tag("small", confidence))


def _expression(solved: Solution | Alternative) -> Html:
    text = solved.expression or ""
    for plain, sign in _SIGNS.items():
        text = text.replace(plain, sign)
    return tag("span.expression", f"= {text}" if solved.kind == "number" and ";" not in text else "")


def _doubt(solution: Solution) -> str:
    return tag("span.badge", "doubtful") if solution.doubtful else ""


def _meter(confidence: float | None, doubtful: bool) -> Html:
    return tag("div.meter.low" if doubtful else "div.meter", tag("div", style=f"width: {confidence or 0:.0%}"))


def _row(solution: Solution) -> Html:
    """One row for each of its questions."""
    parts = solution.parts or [solution]
    warnings = dict.fromkeys(warning for part in parts for warning in part.warnings)
    shown = join(shortened(solution.problem), *(notice("warning", "Warning:", warning) for warning in warnings))
    first, *others = map(_cells, parts)
    problem = tag("td", shown, rowspan=str(len(parts)))
    return join(tag("tr", problem, first), *(tag("tr", cells) for cells in others))


def _cells(solution: Solution) -> Html:
    if solution.error is not None:
        return tag("td.failed", solution.error, colspan="2")
    confidence = join(format_confidence(solution.confidence), " ", _doubt(solution))
    return join(tag("td", tag("b", format_answer(solution))), tag("td", confidence))
