"""The card's example problems. Their outputs are the exported model's own, right or wrong."""

from dataclasses import dataclass

from ..evaluation.metrics import is_correct
from ..modeling import MwpModel
from ..processing import MwpProcessor
from ..solving.solution import Solution

# Title, problem, equation and answer.
PROBLEMS = {
    "en": [
        ("Two steps", "A shelf holds 18 jars. 7 are added and 4 break. How many are left?", "18 + 7 - 4", 21),
        (
            "A number that does not matter",
            "Priya is 9 years old. She packs 6 boxes with 8 pears in each. How many pears does she pack?",
            "6 * 8",
            48,
        ),
        (
            "A misleading word",
            "Omar has 31 stamps. He has 14 more stamps than Lena. How many stamps does Lena have?",
            "31 - 14",
            17,
        ),
        ("A percentage", "A coat costs $80. It is on sale at 15% off. What is the sale price?", "80 * (1 - 15%)", 68),
    ],
    "zh": [
        ("两步计算", "书架上有18个罐子，又放上7个，打碎了4个。还剩多少个？", "18 + 7 - 4", 21),
        ("平均分", "礼堂有30把红椅子和42把蓝椅子，平均排成8排。每排有多少把？", "(30 + 42) / 8", 9),
    ],
}


@dataclass(frozen=True)
class CardExample:
    title: str
    equation: str
    answer: int
    solution: Solution

    @property
    def right(self) -> bool:
        return is_correct(self.solution.answer, self.answer)


def solve_examples(model: MwpModel, processor: MwpProcessor) -> list[CardExample]:
    rows = [row for language in PROBLEMS if language in processor.languages for row in PROBLEMS[language]]
    if not rows:
        return []
    batch = processor([problem for _, problem, _, _ in rows])
    solutions = processor.decode(model.generate(**batch), batch)
    return [CardExample(row[0], row[2], row[3], solution) for row, solution in zip(rows, solutions, strict=True)]
