"""The docs' plot: for each benchmark, the validation curves and accuracy by steps and by unused quantities."""

import hashlib
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from modeling_mwp.data.benchmarks.registry import BENCHMARKS
from modeling_mwp.errors import MwpError

from .results import BREAKDOWNS
from .tables import Done, group_name

AXES = (
    ("Epoch", "Validation accuracy, %"),
    ("Steps in the gold equation", "Test accuracy, %"),
    ("Unused quantities", "Test accuracy, %"),
)
LEAST_GROUP = 10  # a smaller group's accuracy is mostly chance

Line = dict[float, float]
Lines = dict[str, dict[str, list[Line]]]  # by benchmark and recipe, one for each of `AXES`


def _lines(done: Done) -> Lines:
    lines: Lines = defaultdict(dict)
    for name, finished in done.items():
        panels: list[Line] = [finished.curve]
        for field in BREAKDOWNS:
            groups = finished.breakdown(field).items()
            panels.append({size: fmean(group) for size, group in groups if len(group) >= LEAST_GROUP})
        lines[finished.experiment.dataset][name] = [{x: round(100 * y, 2) for x, y in one.items()} for one in panels]
    return dict(lines)


def _stamp(done: Done) -> str:
    """Names the plotted figures, since a drawing's bytes differ between versions of matplotlib."""
    return f"data {hashlib.sha256(repr(_lines(done)).encode()).hexdigest()[:16]}"


def is_current(path: Path, done: Done) -> bool:
    return path.exists() and _stamp(done).encode() in path.read_bytes()


def draw(path: Path, done: Done) -> None:
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise MwpError('the plot needs matplotlib: pip install ".[plot]"') from None
    lines = _lines(done)
    rows = max(1, len(lines))
    figure = Figure(figsize=(13, 3.2 * rows), layout="constrained")
    for row, (dataset, recipes) in zip(figure.subplots(rows, len(AXES), squeeze=False), lines.items(), strict=False):
        for index, (axes, (across, up)) in enumerate(zip(row, AXES, strict=True)):
            for name, panels in recipes.items():
                axes.plot(list(panels[index]), list(panels[index].values()), marker="o", markersize=3, label=name)
            axes.set(title=BENCHMARKS[dataset].title, xlabel=across, ylabel=up, ylim=(0, 100))
            axes.grid(alpha=0.3)
        for axes, (field, sizes) in zip(row[1:], BREAKDOWNS.items(), strict=True):
            axes.set_xticks(sizes, [group_name(field, size) for size in sizes])
        row[-1].legend(fontsize="small", loc="upper left", bbox_to_anchor=(1.02, 1))
    figure.savefig(path, dpi=90, metadata={"Description": _stamp(done), "Software": None})
