"""An evaluation's figures for a person: as lines of text, or as one HTML page that needs nothing else."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..data.markup import Html, document, tag

Summary = Mapping[str, Any]
Table = tuple[Sequence[str], list[Sequence[str]]]  # its head and its rows

SIDE, MARGIN = 300, 45  # of the plot
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 60em; margin: 2em auto; padding: 0 1em }
table { border-collapse: collapse; margin: 1.5em 0 }
th, td { padding: 4px 12px; border-bottom: 1px solid #ccc; text-align: left; overflow-wrap: anywhere }
svg text { font-size: 12px; text-anchor: middle }
"""


def _share(value: float | None) -> str:
    return "-" if value is None else f"{value:.1%}"


def _headlines(summary: Summary) -> Iterator[str]:
    yield f"{summary['dataset']}: {summary['problems']:,} problems, {summary['unanswered']:,} unanswered"
    yield f"Value accuracy: {summary['value_accuracy']:.1%} ({summary['correct']:,} right)"
    if summary["gold_equation_accuracy"] not in (None, summary["value_accuracy"]):
        yield f"  against the gold equation's value: {summary['gold_equation_accuracy']:.1%}"
    if summary["expression_accuracy"] is not None:
        yield f"  with an expression equivalent to the gold one: {summary['expression_accuracy']:.1%}"
    yield f"Expected calibration error: {summary['expected_calibration_error']:.3f}"
    if other := summary.get("compared"):
        low, high = (f"{100 * end:+.1f}" for end in other["interval"])
        yield f"Against {other['model']}, at {other['value_accuracy']:.1%}: {100 * other['difference']:+.1f} points"
        yield f"  95% interval, paired by row: {low} to {high}"
        yield f"  right in this one alone: {other['only_this_right']:,}; in that: {other['only_other_right']:,}"


def _tables(summary: Summary) -> Iterator[Table]:
    groupings = [("Steps", summary["by_steps"]), ("Unused numbers", summary["by_unused_quantities"])]
    for title, groups in (*groupings, *summary.get("by_column", {}).items()):
        if groups:
            rows = ((name, f"{one['problems']:,}", _share(one["value_accuracy"])) for name, one in groups.items())
            yield (title, "Problems", "Accuracy"), list(rows)
    points = (
        (f"{one['min_confidence']:.2f}", _share(one["coverage"]), _share(one["accuracy"]))
        for one in summary["coverage"]
    )
    yield ("Min confidence", "Coverage", "Accuracy"), list(points)


def as_lines(summary: Summary) -> Iterator[str]:
    yield from _headlines(summary)
    for head, rows in _tables(summary):
        yield ""
        width = max(14, *(len(row[0]) for row in (head, *rows)))
        yield from (f"{name:>{width}}  {count:>8}  {share:>8}" for name, count, share in (head, *rows))
    for row in summary.get("wrong", ()):
        yield ""
        yield f"{row['id']}: {' '.join(row['problem'].split())}"
        yield f"  expected {row['expected']}; got {row['found']}"


def _plot(bins: Sequence[Mapping[str, float]]) -> Html:
    """Accuracy against confidence. A dot's area follows its number of problems."""

    def at(confidence: float, accuracy: float) -> dict[str, str]:
        return {"x": f"{MARGIN + SIDE * confidence:.1f}", "y": f"{15 + SIDE * (1 - accuracy):.1f}"}

    def dot(one: Mapping[str, float]) -> Html:
        place, size = (
            at(one["confidence"], one["accuracy"]),
            (one["problems"] / max(each["problems"] for each in bins)) ** 0.5,
        )
        words = f"{one['problems']:,} problems: confidence {one['confidence']:.0%}, accuracy {one['accuracy']:.0%}"
        return tag(
            "circle", tag("title", words), cx=place["x"], cy=place["y"], r=f"{max(2, 11 * size):.1f}", fill="#4f46e5"
        )

    ticks = [share / 5 for share in range(6)]
    return tag(
        "svg",
        tag("path", d=f"M{MARGIN} 15v{SIDE}h{SIDE}M{MARGIN} {15 + SIDE}l{SIDE} -{SIDE}", fill="none", stroke="#888"),
        *(tag("text", f"{tick:.1f}", **at(tick, -0.06)) for tick in ticks),
        *(tag("text", f"{tick:.1f}", **at(-0.06, tick - 0.01)) for tick in ticks),
        tag("text", "Confidence", **at(0.5, -0.12)),
        tag("text", "Accuracy", transform=f"translate(10 {15 + SIDE // 2}) rotate(-90)"),
        *map(dot, bins),
        width=str(SIDE + MARGIN + 15),
        height=str(SIDE + MARGIN + 15),
        role="img",
        **{"aria-label": "Reliability plot"},
    )


def _table(head: Sequence[str], rows: Sequence[Sequence[str]]) -> Html:
    body = (tag("tr", *(tag("td", cell) for cell in row)) for row in rows)
    return tag("table", tag("tr", *(tag("th", cell) for cell in head)), *body)


def as_page(summary: Summary, wrong: Sequence[Mapping[str, str]]) -> str:
    title, *lines = _headlines(summary)
    body = tag(
        "body",
        tag("h1", title),
        *(tag("div", line) for line in lines),
        tag("h2", "Reliability"),
        tag("p", "Where confidence is honest, the dots lie on the diagonal."),
        _plot(summary["reliability"]),
        *(_table(*table) for table in _tables(summary)),
        tag("h2", f"Wrong rows: {len(wrong):,}"),
        _table(("Row", "Problem", "Expected", "Found"), [list(row.values()) for row in wrong]),
    )
    return document(title, _STYLE, body)
