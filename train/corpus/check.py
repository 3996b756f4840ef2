"""Check the corpus, or some of its files, and print the figures: python train/corpus/check.py [--drop] [FILE ...]"""

import json
import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import click

from modeling_mwp.data.corpus import pose, read_label
from modeling_mwp.errors import ProblemError
from modeling_mwp.evaluation.metrics import is_right
from modeling_mwp.loading import load_checkpoint
from modeling_mwp.solving.features import Featurizer
from modeling_mwp.solving.replay import replay

CORPUS = Path(__file__).parent
SHARED = 0.6  # of a story's 5-grams, with one other story, make it a near-duplicate
SHORTEST = 8  # 5-grams; a shorter story is like many others by chance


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
            if count >= SHARED * len(grams) and len(grams) >= SHORTEST:
                return twin
        for gram in grams:
            self.holders[gram].append(place)
        return None


def count_steps(featurizer: Featurizer, problem: str, label: object) -> int:
    """Raises `ProblemError` unless the working can be tied to the text, and gives the stated answer."""
    equation, answer, display = read_label(label)
    if equation is None:
        return 0
    solution = replay(featurizer, problem, equation, display)
    if not is_right(solution, {"answer": answer, "display": display}):
        raise ProblemError(f"the working gives {solution.display or solution.error}, not {display or answer}")
    return len(solution.steps)


def check_line(featurizer: Featurizer, record: dict[str, Any], place: str, steps: list[int]) -> int:
    """Removes the questions that fail, and counts them."""
    before = len(record["questions"])
    for question, label in list(record["questions"].items()):
        try:
            steps.append(count_steps(featurizer, pose(record["story"], question), label))
        except ProblemError as error:
            click.echo(f"{place}: {question} {error}")
            del record["questions"][question]
    return before - len(record["questions"])


@click.command(help=__doc__)
@click.argument("files", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--drop", is_flag=True, help="Remove near-duplicate stories and unusable questions from the files.")
@click.option("--model", help="The checkpoint whose steps the workings must fit. Default: the bundled one.")
def main(files: tuple[Path, ...], drop: bool, model: str | None) -> None:
    featurizer, stories, faults = load_checkpoint(model).featurizer, Stories(), 0
    steps: dict[Path, list[int]] = defaultdict(list)
    for path in files or sorted(one for one in CORPUS.glob("*/**/*.jsonl") if "validation" not in one.parts[-3:]):
        kept = []
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            place, record = f"{path.name}:{number}", json.loads(line)
            if twin := stories.add(record["story"], place):
                click.echo(f"{place}: nearly repeats {twin}")
                faults += 1
                continue
            faults += check_line(featurizer, record, place, steps[path.parent])
            if record["questions"]:
                kept.append(json.dumps(record, ensure_ascii=False) + "\n")
        if drop:
            path.write_text("".join(kept), encoding="utf-8")
    for folder, counts in steps.items():
        long = sum(one >= 3 for one in counts) / max(1, len(counts))
        click.echo(f"{folder}: {len(counts):,} questions, {long:.1%} of three steps or more")
    raise SystemExit(1 if faults and not drop else 0)


if __name__ == "__main__":
    main()
