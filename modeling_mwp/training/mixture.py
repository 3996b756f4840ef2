"""What a run trains on: the recipe's sources mixed into epochs, and each epoch cut into batches of similar length."""

import itertools
import logging
import math
import random
from collections import Counter
from collections.abc import Iterator

from ..data.augmentation import augment
from ..data.generator import generate_problems
from ..data.sources import HELD_OUT, Rows, Sources
from ..data.unanswerable import spoil
from ..errors import MwpError, ProblemError
from ..processing import MwpProcessor
from ..solving.solver import by_length
from .examples import LabelledProblem, Preparer, digest
from .recipe import Recipe

POOL = 64  # batches that are sorted by length together

logger = logging.getLogger(__name__)


def load_sources(recipe: Recipe, sources: Sources) -> tuple[dict[str, Rows], dict[str, Rows]]:
    """Training and validation rows by source. Without named validation data, part of the training data is held out."""
    trained = [*recipe.train, *(["generated"] if recipe.generated else [])]
    if not trained:
        raise MwpError("the recipe has nothing to train on: set train or generated")
    validation = {name: sources.load(name) for name in recipe.validation or [trained[0] + HELD_OUT]}
    held_out = {row["problem"] for rows in validation.values() for row in rows}
    train = {name: [row for row in sources.load(name) if row["problem"] not in held_out] for name in recipe.train}
    if emptied := [name for name, rows in train.items() if not rows]:
        raise MwpError(
            f"every problem of {emptied[0]} is also a validation problem: validate on {emptied[0]}{HELD_OUT}"
        )
    return train, validation


class Mixture:
    """Every epoch has the same size, and follows from the seed and its number alone."""

    def __init__(self, recipe: Recipe, train: dict[str, Rows], sources: Sources, processor: MwpProcessor) -> None:
        self.recipe = recipe
        excluded = [row["problem"] for name in recipe.exclude for row in sources.load(name)]
        self.preparer = Preparer(processor, excluded, recipe.max_train_tokens)
        self.examples: dict[str, list[LabelledProblem]] = {}
        self.report: dict[str, dict[str, object]] = {}
        for name, rows in train.items():
            self.examples[name], dropped = self.preparer.cached(rows)
            self.report[name] = {"problems": len(self.examples[name]), "dropped": dropped}
            reasons = "".join(f"\n  dropped {count:,}: {reason}" for reason, count in dropped.items())
            logger.info("%s: training on %s of %s%s", name, f"{len(self.examples[name]):,}", f"{len(rows):,}", reasons)
            if not self.examples[name]:
                raise MwpError(f"none of the problems in {name} can be trained on{reasons}")
        self.shares = {name: math.ceil(recipe.train[name] * len(found)) for name, found in self.examples.items()}
        self.size = sum(self.shares.values()) + recipe.generated + recipe.unanswerable
        self.batches_per_epoch = math.ceil(self.size / recipe.batch_size)
        rng = random.Random(0)  # a sample of what is made afresh each epoch shows whether its makers have changed
        sample = [augment(row["problem"], rng) for row in generate_problems(50, 1)]
        self.digest = digest(repr((self.examples, sample if recipe.generated or recipe.augment else None)))

    def _share(self, name: str, epoch: int) -> list[LabelledProblem]:
        """A source's part of an epoch. A share below one goes on, next epoch, where it left off."""
        examples = random.Random(f"{self.recipe.seed} {name}").sample(self.examples[name], len(self.examples[name]))
        places = range(epoch * self.shares[name], (epoch + 1) * self.shares[name])
        return [examples[place % len(examples)] for place in places]

    def _augmented(self, example: LabelledProblem, rng: random.Random) -> LabelledProblem:
        if example.equation is None or example.display or rng.random() >= self.recipe.augment:
            return example
        try:
            return self.preparer.example(augment(example.problem, rng), example.equation)
        except ProblemError:
            return example

    def _generated(self, rng: random.Random) -> Iterator[LabelledProblem]:
        while True:
            dropped: Counter[str] = Counter()
            yield from self.preparer.examples(generate_problems(200, rng.randrange(1, 2**62)), dropped)
            if dropped.total() == 200:
                raise MwpError(f"no generated problem can be trained on: {dropped.most_common(1)[0][0]}")

    def batches(self, epoch: int) -> list[list[LabelledProblem]]:
        recipe, rng = self.recipe, random.Random(f"{self.recipe.seed} {epoch}")
        examples = [self._augmented(one, rng) for name in self.examples for one in self._share(name, epoch)]
        examples += itertools.islice(self._generated(rng), recipe.generated)
        spoilt = self.preparer.examples(spoil([example.problem for example in examples], rng), Counter())
        examples += itertools.islice(spoilt, recipe.unanswerable)
        if len(examples) < self.size:
            raise MwpError(f"the data is too little to make {recipe.unanswerable} unanswerable problems an epoch")

        rng.shuffle(examples)
        batches: list[list[LabelledProblem]] = []
        for start in range(0, len(examples), POOL * recipe.batch_size):
            pool = examples[start : start + POOL * recipe.batch_size]
            batches += by_length(pool, lambda example: len(example.features.input_ids), recipe.batch_size)
        rng.shuffle(batches)
        return batches
