"""Time each feature through each interface, for docs/speed.md: OMP_NUM_THREADS=1 python eval/interfaces.py"""

import json
import logging
import random
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import median
from typing import Any

import click
from transformers import pipeline

from modeling_mwp import MwpError, check, practice, solve
from modeling_mwp.checkpoints import load_pretrained
from modeling_mwp.cli.common import reporting
from modeling_mwp.data.files import read_rows
from modeling_mwp.data.output import FORMATS, atomic_output, write_records
from modeling_mwp.data.sources import Sources
from modeling_mwp.loading import load_checkpoint
from modeling_mwp.reading.language import detect_language
from modeling_mwp.resources import TRAIN
from modeling_mwp.solving.locating import best_for, locate
from timing.clocks import milliseconds
from timing.server import Server, command, serving
from timing.solving import bare_encoder

COLUMNS = ("Bare encoder", "Python", "Python, as a list", "Command, in a file", "Pipeline", "Auto classes", "HTTP")
MODELS = (None, "small")
RESPONSES = Path(__file__).parent / "responses"

Item = dict[str, Any]  # the body of a request, and a row of a file


@dataclass(frozen=True)
class Feature:
    name: str
    task: str  # solve, explain, check or practice
    items: list[Item]


def features(sources: Sources, count: int) -> Iterator[Feature]:
    """Seeded samples, most of them of test splits. Answers are not looked at."""

    def drawn(rows: list[Any], count: int = count) -> list[Item]:
        return [{"problem": row["problem"]} for row in random.Random(0).sample(rows, count)]

    by_length = sorted(sources.load("gsm8k:test"), key=lambda row: len(row["problem"]))
    short, long = sources.load("svamp:test"), by_length[-len(by_length) // 4 :]
    yield Feature("Solve: SVAMP", "solve", drawn(short))
    yield Feature("Solve: GSM8K's longest quarter", "solve", drawn(long))
    yield Feature("Solve: MathQA", "solve", drawn(sources.load("mathqa:test")))
    yield Feature("Solve: Math23k", "solve", drawn(sources.load("math23k:test")))
    stories = [json.loads(line) for path in sorted(TRAIN.glob("corpus/stories/en/*")) for line in lines(path)]
    parted = [
        {"problem": " ".join([one["story"], *(f"({label}) {text}" for label, text in zip("abc", asked, strict=True))])}
        for one in stories
        if len(asked := one["questions"]) == 3 and "{q}" not in one["story"]
    ]
    yield Feature("Solve: three parts", "solve", drawn(parted))
    yield Feature("Explain, with hints: SVAMP", "explain", drawn(short))
    yield Feature("Explain, with hints: long", "explain", drawn(long))
    rows = random.Random(0).sample([json.loads(line) for line in lines(RESPONSES / "test-en.jsonl")], count)
    for name, choose in (("an answer", min), ("working", max)):
        typed = (choose((one["response"] for one in row["responses"]), key=len) for row in rows)
        items = [{"problem": row["problem"], "response": text} for row, text in zip(rows, typed, strict=True)]
        yield Feature(f"Check: {name}", "check", items)
    for name, rows in (("SVAMP", short), ("long", long)):
        served = (item for item in drawn(rows, len(rows)) if all(practised(item, model) for model in MODELS))
        yield Feature(f"Ten for practice: {name}", "practice", [next(served) for _ in range(max(2, count // 8))])


def lines(path: Path) -> list[bytes]:
    return path.read_bytes().splitlines()


def practised(item: Item, model: str | None) -> bool:
    with suppress(MwpError):
        return bool(practice(item["problem"], model=model))
    return False


def through_command(feature: Feature, model: str | None, scratch: Path) -> float:
    """For each item, with its share of the start."""
    arguments = ["solve", "--explain"] if feature.task == "explain" else [feature.task]
    arguments += ["--input", str(source := scratch / "items.jsonl"), "--output", str(scratch / "records.jsonl")]

    def run(items: list[Item]) -> None:
        source.write_text("".join(json.dumps(item) + "\n" for item in items), encoding="ascii")
        if (done := subprocess.run(command(model, *arguments), capture_output=True, text=True)).returncode > 1:
            raise MwpError(done.stderr)

    return milliseconds(run, [feature.items])[0] / len(feature.items)


@cache
def loaded(folder: Path) -> tuple[Any, Any]:
    return load_pretrained(folder)


def through_auto_classes(text: str, model: str | None) -> None:
    network, processor = loaded(locate(model) if model else best_for(detect_language(text)))
    processor.decode(network.generate(**(batch := processor([text]))), batch)


def timed(feature: Feature, model: str | None, server: Server, scratch: Path) -> dict[str, float]:
    task, texts = feature.task, [item["problem"] for item in feature.items]
    in_python: dict[str, Callable[[Item], object]] = {
        "solve": lambda item: solve(item["problem"], model),
        "explain": lambda item: solve(item["problem"], model).to_dict(explain=True),
        "check": lambda item: check(**item, model=model),
        "practice": lambda item: practice(**item, model=model),
    }
    route, options = ("/solve", {"explain": True}) if task == "explain" else (f"/{task}", {})
    times = {
        "Python": median(milliseconds(in_python[task], feature.items)),
        "Command, in a file": through_command(feature, model, scratch),
        "HTTP": median(milliseconds(lambda item: server.post(route, item | options), feature.items)),
    }
    if task == "solve":
        name: Any = "math-word-problem"
        solver: Any = pipeline(name, model=model and str(locate(model)))
        times["Python, as a list"] = milliseconds(lambda every: solve(every, model), [texts])[0] / len(texts)
        times["Pipeline"] = median(milliseconds(solver, texts))
        times["Auto classes"] = median(milliseconds(lambda text: through_auto_classes(text, model), texts[:16]))
    return times


def bare(feature: Feature) -> float:
    """On as many tokens as the default model reads for the text's last question."""
    featurizer = load_checkpoint(best_for(detect_language(feature.items[0]["problem"]))).featurizer
    prepared = (featurizer.prepare(item["problem"])[-1] for item in feature.items)
    batches = [featurizer.collate([one[1]]) for one in prepared if isinstance(one, tuple)]
    return median(milliseconds(bare_encoder(), batches))


def file_times(text: str, scratch: Path) -> Iterator[str]:
    record = solve(text).to_dict()

    def write_and_read(job: tuple[Any, int]) -> None:
        with atomic_output(path := scratch / f"records.{job[0]}") as stream:
            write_records([record] * job[1], stream, job[0])
        assert sum(row.text == text for row in read_rows(path)) == job[1]

    for form in FORMATS:
        few, many = milliseconds(write_and_read, [(form, 10), (form, 2000)])
        yield f".{form}: {few / 10:.2f} ms a row to write and read 10, and {many / 2000:.2f} for 2,000"


@click.command(help=__doc__)
@click.option("--data-dir", type=click.Path(path_type=Path), help="The benchmarks' folder. Default: download them.")
@click.option("--problems", type=click.IntRange(2, 160), default=48, show_default=True, help="For each row.")
def main(data_dir: Path | None, problems: int) -> None:
    with reporting(), tempfile.TemporaryDirectory() as scratch, serving(None) as large, serving("small") as small:
        logging.getLogger("modeling_mwp").setLevel(logging.WARNING)
        click.echo(f"| Default / `small` | {' | '.join(COLUMNS)} |\n|---|{'--:|' * len(COLUMNS)}")
        for feature in features(Sources(TRAIN / "corpus", data_dir), problems):
            both = [timed(feature, *pair, Path(scratch)) for pair in zip(MODELS, (large, small), strict=True)]
            cells = {name: " / ".join(f"{times[name]:.0f}" for times in both) for name in both[0]}
            cells |= {COLUMNS[0]: f"{bare(feature):.0f}"} if feature.task == "solve" else {}
            click.echo(f"| {feature.name} | {' | '.join(cells.get(name, '') for name in COLUMNS)} |")
        click.echo("\n".join(file_times(feature.items[0]["problem"], Path(scratch))))


if __name__ == "__main__":
    main()
