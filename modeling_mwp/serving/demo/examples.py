"""The problems that the page offers."""

from collections.abc import Collection
from dataclasses import dataclass


@dataclass(frozen=True)
class DemoExample:
    language: str
    title: str
    text: str


EXAMPLES = (
    DemoExample(
        "en",
        "A number to ignore",
        "Mia is 11 years old. She packs 6 boxes with 9 pears in each box, then gives 5 pears to a friend. "
        "How many pears does she have left?",
    ),
    DemoExample("en", "Two steps", "A shelf holds 18 jars. 7 are added and 4 break. How many are left?"),
    DemoExample(
        "en", "Shopping", "Omar buys 3 notebooks at $2.50 each and 4 pens at $1.20 each. How much does he spend in all?"
    ),
    DemoExample("en", "A clock time", "A match starts at 11:20 a.m. and lasts 95 minutes. When does it end?"),
    DemoExample("en", "Unknowns", "A farm has ducks and goats, with 20 heads and 56 legs. How many goats are there?"),
    DemoExample("en", "A percentage", "A jacket costs $80. It is on sale for 15% off. What is the sale price?"),
    DemoExample("en", "An unstated number", "Lena reads 12 pages every day. How many pages does she read in 3 weeks?"),
    DemoExample(
        "en",
        "Numbers in words",
        "Four friends share twenty-six red marbles and ten blue marbles equally. How many marbles does each get?",
    ),
    DemoExample("zh", "买文具", "小明买了4支钢笔，每支8元，付给售货员50元，应找回多少元？"),
    DemoExample("zh", "修路", "一条路长600米，已经修了全长的2/5，还剩多少米没有修？"),
)


def examples_in(languages: Collection[str]) -> list[DemoExample]:
    return [example for example in EXAMPLES if example.language in languages]
