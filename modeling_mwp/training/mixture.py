"""What a run trains on: the recipe's sources mixed into epochs, and each epoch cut into batches of similar length."""

import bisect
import itertools
import logging
import math
import random
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from ..data.augmentation import augment
from ..data.generator import generate_problems
from ..data.sources import HELD_OUT, Rows, Sources
from ..data.unanswerable import make_vague, spoil
from ..errors import MwpError, ProblemError
from ..processing import MwpProcessor
from ..solving.locating import locate, read_json
from ..solving.solver import by_length
from .examples import LabelledProblem, Preparer, digest
from .recipe import Recipe

REHEARSED = "corpus:"  # its name in the run's record
MOST_REHEARSED = 3_000  # in an epoch
POOL = 64  # batches that are sorted by length together

logger = logging.getLogger(__name__)


def load_sources(recipe: Recipe, sources: Sources) -> tuple[dict[str, Rows], dict[str, Rows]]:
    """Training and validation rows by source. Without named validation data, part of the training data is held out."""
    trained = [*recipe.trained_on, *(["generated"] if recipe.generated else [])]
    if not trained:
        raise MwpError("the recipe has nothing to train on: set train or generated")
    validation = {name: sources.load(name) for name in recipe.validation or [trained[0] + HELD_OUT]}
    held_out = {row["problem"] for rows in validation.values() for row in rows}
    train = {name: [row for row in sources.load(name) if row["problem"] not in held_out] for name in recipe.trained_on}
    if emptied := [name for name, rows in train.items() if not rows]:
        raise MwpError(
            f"every problem of {emptied[0]} is also a validation problem: validate on {emptied[0]}{HELD_OUT}"
        )
    return train, validation


def _known(recipe: Recipe, sources: Sources) -> Rows:
    """Problems like those that the checkpoint to be fine-tuned can solve, so that it goes on practising them."""
    if recipe.start_from is None or not recipe.rehearsal or recipe.track == "paper":
        return []
    languages = read_json(locate(recipe.start_from) / "processor_config.json")["languages"]
    folders = [
        f"{part}{code}" for code in ("en", "zh") if code in languages for part in ("", "curriculum/", "stories/")
    ]
    return [row for folder in folders for row in sources.load(f"corpus:{folder}")]


class Mixture:
    """An epoch follows from the seed, its number and the mixtures up to it alone."""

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
        self.shares = [
            {name: math.ceil(passes * len(self.examples[name])) for name, passes in mixture.items()}
            for mixture in recipe.mixtures
        ]
        self.known = _known(recipe, sources)
        own = [sum(shares.values()) for shares in self.shares]
        self.rehearsed = [min(MOST_REHEARSED, math.ceil(recipe.rehearsal * size)) * bool(self.known) for size in own]
        if any(self.rehearsed):
            self.report[REHEARSED] = {"problems": sum(self.rehearsed), "dropped": {}}
        self.sizes = [
            size + more + recipe.generated + recipe.unanswerable for size, more in zip(own, self.rehearsed, strict=True)
        ]
        self.starts = [0, *itertools.accumulate(math.ceil(size / recipe.batch_size) for size in self.sizes)]
        rng = random.Random(0)  # a sample of what is made afresh each epoch shows whether its makers have changed
        sample = [augment(row["problem"], rng) for row in generate_problems(50, 1)]
        digests = {name: digest(repr(found)) for name, found in self.examples.items()}
        afresh = sample if recipe.generated or recipe.augment else None
        self.digests = [digest(repr(([digests[name] for name in shares], afresh))) for shares in self.shares]

    def place(self, update: int) -> tuple[int, int, int]:
        """The epoch that this update is in, how many of its updates come before it, and how many it has."""
        epoch = min(bisect.bisect(self.starts, update), len(self.sizes)) - 1
        return epoch, update - self.starts[epoch], self.starts[epoch + 1] - self.starts[epoch]

    def _share(self, name: str, epoch: int) -> list[LabelledProblem]:
        """A source's part of an epoch. A share below one goes on, next epoch, where it left off."""
        examples = random.Random(f"{self.recipe.seed} {name}").sample(self.examples[name], len(self.examples[name]))
        first = sum(shares.get(name, 0) for shares in self.shares[:epoch])
        return [examples[(first + place) % len(examples)] for place in range(self.shares[epoch][name])]

    def _vague(self, example: LabelledProblem, rng: random.Random) -> LabelledProblem:
        featurizer = self.preparer.processor.featurizer
        used = {one - len(featurizer.constants) for choices in example.labels[0] for one in choices[0][1:]}
        return self.preparer.example(make_vague(featurizer.read(example.problem), used, rng), None, "missing fact")

    def _augmented(self, example: LabelledProblem, rng: random.Random) -> LabelledProblem:
        if example.equation is not None:
            with suppress(ProblemError):
                if self.recipe.vague and rng.random() < self.recipe.vague:
                    return self._vague(example, rng)
                if not example.display and rng.random() < self.recipe.augment:
                    return self.preparer.example(augment(example.problem, rng), example.equation)
        return example

    def _generated(self, rng: random.Random) -> Iterator[LabelledProblem]:
        while True:
            dropped: Counter[str] = Counter()
            yield from self.preparer.examples(generate_problems(200, rng.randrange(1, 2**62)), dropped)
            if dropped.total() == 200:
                raise MwpError(f"no generated problem can be trained on: {dropped.most_common(1)[0][0]}")

    def batches(self, epoch: int) -> list[list[LabelledProblem]]:
        recipe, rng = self.recipe, random.Random(f"{self.recipe.seed} {epoch}")
        examples = [self._augmented(one, rng) for name in self.shares[epoch] for one in self._share(name, epoch)]
        rehearsed = self.preparer.examples(rng.sample(self.known, len(self.known)), Counter())
        examples += itertools.islice(rehearsed, self.rehearsed[epoch])
        examples += itertools.islice(self._generated(rng), recipe.generated)
        spoilt = self.preparer.examples(spoil([example.problem for example in examples], rng), Counter())
        examples += itertools.islice(spoilt, recipe.unanswerable)
        if len(examples) < self.sizes[epoch]:
            raise MwpError(f"the data is too little to make {recipe.unanswerable} unanswerable problems an epoch")

        rng.shuffle(examples)
        batches: list[list[LabelledProblem]] = []
        for start in range(0, len(examples), POOL * recipe.batch_size):
            pool = examples[start : start + POOL * recipe.batch_size]
            batches += by_length(pool, lambda example: len(example.features.input_ids), recipe.batch_size)
        rng.shuffle(batches)
        return batches
