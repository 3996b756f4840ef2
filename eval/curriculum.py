"""Print the table of docs/curriculum.md, from a model's answers: python eval/curriculum.py [--model M]"""

import logging
from pathlib import Path
from statistics import fmean

import click

from modeling_mwp import Solution, solve
from modeling_mwp.cli.common import reporting
from modeling_mwp.data.corpus import load_corpus
from modeling_mwp.evaluation.metrics import is_right

VALIDATION = Path(__file__).parent.parent / "train/corpus/curriculum/validation"
SURE = 0.9
# Each strand's title, and where it lies in the Common Core, the English national curriculum and 人教版.
STRANDS = {
    "add-subtract": ("Addition and subtraction", "1–2.OA, 2–4.NBT", "1–6", "1–4"),
    "multiply-divide": ("Multiplication and division", "3–4.OA, 4–5.NBT", "1–6", "2–4"),
    "place-value": ("Place value and rounding", "1–5.NBT", "1–6", "1–4"),
    "fractions": ("Fractions", "3–5.NF, 6.NS", "1–6", "3, 5–6"),
    "decimals": ("Decimals", "4.NF, 5.NBT, 6.NS", "4–6", "3–5"),
    "percentages": ("Percentages", "6–7.RP", "5–6", "6"),
    "ratio": ("Ratio and proportion", "6–7.RP", "6", "6"),
    "rates": ("Speed and work", "", "", "4–6"),
    "money": ("Money", "2.MD, 4.MD", "1–6", "1–4"),
    "units": ("Units of measure", "2–5.MD", "1–6", "2–5"),
    "time": ("Clock times and durations", "1–4.MD", "1–5", "1–3"),
    "geometry": ("Perimeter, area, volume and angles", "3–5.MD, 6–7.G", "3–6", "3–6"),
    "factors": ("Factors and multiples", "4.OA, 6.NS", "4–6", "5"),
    "powers": ("Powers and roots", "5.NBT, 6.EE", "5–6", "5"),
    "negatives": ("Negative numbers", "6–7.NS", "4–6", "6"),
    "patterns": ("Patterns", "3–5.OA", "2–6", "1–2, 6"),
    "lists": ("Mean, median, mode and range", "6–7.SP", "6", "4"),
    "unknowns": ("Unknowns", "6–7.EE", "6", "4–5"),
    "choice": ("Which, and yes or no", "1–5.NBT, 6.RP", "1–6", "1–6"),
}


def marked(path: Path, model: str | None) -> list[tuple[Solution, bool]]:
    rows = load_corpus(path).to_list() if path.exists() else []
    solutions = solve([row["problem"] for row in rows], model)
    return [(solution, is_right(solution, row)) for solution, row in zip(solutions, rows, strict=True)]


@click.command(help=__doc__)
@click.option("--model", help="A checkpoint. Default: the most accurate bundled one for each language.")
def main(model: str | None) -> None:
    click.echo(
        "| Strand | Common Core | England, years | 人教版, grades | English | Chinese |\n|---|---|---|---|--:|--:|"
    )
    with reporting():
        logging.getLogger("modeling_mwp").setLevel(logging.WARNING)
        for strand, places in STRANDS.items():
            found = (marked(VALIDATION / language / f"{strand}.jsonl", model) for language in ("en", "zh"))
            cells = [f"{fmean(right for _, right in one):.0%}" if one else "" for one in found]
            click.echo(f"| {' | '.join([*places, *cells])} |")
        texts = [one for language in ("en", "zh") for one in marked(VALIDATION / language / "no-answer.jsonl", model)]
    refused = sum(right for _, right in texts)
    doubted = sum(one.doubtful and not right for one, right in texts)
    sure = sum((one.confidence or 0) >= SURE for one, _ in texts)
    click.echo(
        f"\nOf {len(texts)} texts with no answer, {refused} are refused, {doubted} doubted, and {sure} get {SURE}."
    )


if __name__ == "__main__":
    main()
