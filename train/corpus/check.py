"""Check every line of the corpus and print its figures: python train/corpus/check.py [--drop]"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import click

from modeling_mwp.algebra.expression import operations
from modeling_mwp.algebra.parsing import parse_equation
from modeling_mwp.data.corpus import pose
from modeling_mwp.errors import ProblemError
from modeling_mwp.reading import read_problem
from modeling_mwp.solving.labelling.alignment import align
from modeling_mwp.training.recipe import load_recipe

CORPUS = Path(__file__).parent
CONSTANTS = [Fraction(str(value)) for value in load_recipe("english", CORPUS.parent / "recipes").model["constants"]]
SHARED = 0.6  # of a story's 5-grams, with one other story, make it a near-duplicate


def five_grams(story: str) -> set[tuple[str, ...]]:
    """Of words, or of characters in Chinese, with numbers and capitalised words masked."""
    words = [
        "#" if word[0].isdigit() or word.istitle() else word for word in re.findall(r"\d[\d.,/]*|[A-Za-z']+|\w", story)
    ]
    return {tuple(words[start : start + 5]) for start in range(max(1, len(words) - 4))}


class Stories:
    def __init__(self) -> None:
        self.holders: dict[tuple[str, ...], list[str]] = defaultdict(list)

    def add(self, story: str, place: str) -> str | None:
        """Adds the story, unless it nearly repeats an earlier one, whose place is then returned."""
        grams = five_grams(story)
        for twin, count in Counter(holder for gram in grams for holder in self.holders[gram]).most_common(1):
            if count >= SHARED * len(grams):
                return twin
        for gram in grams:
            self.holders[gram].append(place)
        return None


def step_counts(story: str, questions: dict[str, str]) -> Iterator[tuple[str, int | ProblemError]]:
    for question, equation in questions.items():
        try:
            quantities = read_problem(pose(story, question)).quantities
            yield question, len(operations(align(parse_equation(equation), quantities, CONSTANTS)))
        except ProblemError as error:
            yield question, error


@click.command(help=__doc__)
@click.option("--drop", is_flag=True, help="Remove near-duplicate stories and unusable questions from the files.")
def main(drop: bool) -> None:
    faults = 0
    for language in ("en", "zh"):
        stories, steps, count = Stories(), [], 0
        for path in sorted(CORPUS.glob(f"{language}/*.jsonl")):
            kept = []
            for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
                place, record = f"{path.relative_to(CORPUS)}:{number}", json.loads(line)
                if twin := stories.add(record["story"], place):
                    click.echo(f"{place}: nearly repeats {twin}")
                    faults += 1
                    continue
                for question, outcome in list(step_counts(**record)):
                    if isinstance(outcome, int):
                        steps.append(outcome)
                    else:
                        click.echo(f"{place}: {question} {outcome}")
                        faults += 1
                        del record["questions"][question]
                if record["questions"]:
                    kept.append(json.dumps(record, ensure_ascii=False) + "\n")
            count += len(kept)
            if drop:
                path.write_text("".join(kept), encoding="utf-8")
        long = sum(one >= 3 for one in steps) / len(steps)
        click.echo(f"{language}: {count:,} stories, {len(steps):,} questions, {long:.1%} of three steps or more")
    raise SystemExit(1 if faults and not drop else 0)


if __name__ == "__main__":
    main()
