"""How many confidently solved validation problems `practice` serves: python eval/practice.py --data-dir DIR"""

import json
import logging
import random
import time
from pathlib import Path
from statistics import median
from typing import TextIO

import click

from modeling_mwp import MwpError, practice, solve
from modeling_mwp.cli.common import model_options, reporting
from modeling_mwp.data.sources import Sources

CORPUS = Path(__file__).parent.parent / "train/corpus"
SOURCES = (
    "asdiv-a:validation",
    "math23k:validation",
    "gsm8k:held-out",
    "corpus:curriculum/validation",
    *(f"extra:{name}-validation:first-half" for name in ("asdiv-rest", "edumath", "bdci")),
)


@click.command(help=__doc__)
@click.option("--data-dir", type=click.Path(path_type=Path), required=True, help="The benchmarks' folder.")
@click.option("--problems", type=click.IntRange(1), default=50, show_default=True, help="Drawn from each source.")
@click.option("--seed", type=int, default=0, show_default=True)
@click.option(
    "--output", type=click.File("w", encoding="utf-8"), help="Write one new problem, or the refusal, for each."
)
@model_options
def main(
    data_dir: Path,
    problems: int,
    seed: int,
    output: TextIO | None,
    model: str | None,
    revision: str | None,
) -> None:
    with reporting():
        logging.getLogger("modeling_mwp").setLevel(logging.WARNING)
        sources, rng, seconds = Sources(CORPUS, data_dir, held_out=400), random.Random(seed), []
        texts = [row["problem"] for name in SOURCES for row in rng.sample(sources.load(name), problems)]
        solutions = solve(texts, model, revision=revision)
        sure = [
            one.problem for one in solutions if not one.failed and not any(part.doubtful for part in (one, *one.parts))
        ]
        for text in sure:
            started = time.process_time()
            try:
                made = rng.choice(practice(text, 10, seed, model, revision=revision))
                seconds.append(time.process_time() - started)
                record = {
                    "problem": made.problem,
                    "key": "; ".join(part.display or "" for part in made.parts or [made]),
                }
            except MwpError as error:
                record = {"error": str(error)}
            if output is not None:
                output.write(json.dumps({"original": text, **record}, ensure_ascii=False) + "\n")
    click.echo(f"Ten problems were made for {len(seconds)} of {len(sure)} ({len(seconds) / len(sure):.1%}).")
    click.echo(f"The median took {median(seconds):.2f} s, and the slowest {max(seconds):.1f} s.")


if __name__ == "__main__":
    main()
