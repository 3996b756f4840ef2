"""The plan: which recipes make up each table, with which seeds, and which pairs of them test a claim."""

import tomllib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from modeling_mwp.data.benchmarks.registry import BENCHMARKS
from modeling_mwp.errors import MwpError
from modeling_mwp.training.recipe import Recipe, load_recipe


@dataclass(frozen=True)
class Experiment:
    """One row of a table: a recipe, run with every seed and, on MAWPS, every fold."""

    recipe: Recipe
    seeds: tuple[int, ...]
    published: float | None = None  # in percent

    def __post_init__(self) -> None:
        recipe = self.recipe
        one_benchmark = len(recipe.train) == 1 and self.dataset in BENCHMARKS
        if recipe.track != "paper" or not one_benchmark or recipe.generated or recipe.augment or recipe.start_from:
            raise MwpError(f"{recipe.name} is not on the paper track, which trains on one benchmark and nothing else")
        if not self.seeds:
            raise MwpError(f"the plan gives {recipe.name} no seeds")
        if not isinstance(self.published, int | float | None):
            raise MwpError(f"the published figure of {recipe.name} is {self.published!r}; expected a number")

    @property
    def dataset(self) -> str:
        return next(iter(self.recipe.train))

    def recipes(self, seed: int) -> list[Recipe]:
        """The runs whose outcomes, in this order, make one result file."""
        benchmark = BENCHMARKS[self.dataset]
        folds = range(len(benchmark.splits["train"])) if benchmark.cross_validated else [None]
        return [replace(self.recipe, seed=seed, fold=fold) for fold in folds]


@dataclass(frozen=True)
class Plan:
    tables: Mapping[str, list[Experiment]]
    claims: Mapping[str, list[tuple[Experiment, Experiment]]]  # the first of a pair is claimed to beat the second

    def __post_init__(self) -> None:
        names = Counter(one.recipe.name for table in self.tables.values() for one in table)
        if twice := [name for name, count in names.items() if count > 1]:
            raise MwpError(f"the plan lists {twice[0]} twice")
        for claim, pairs in self.claims.items():
            if any(first.dataset != second.dataset for first, second in pairs):
                raise MwpError(f"the claim {claim!r} compares recipes on different benchmarks")

    @property
    def experiments(self) -> dict[str, Experiment]:
        return {one.recipe.name: one for table in self.tables.values() for one in table}

    def select(self, name: str) -> list[Experiment]:
        """A table's experiments, or a recipe's."""
        if name in self.tables:
            return self.tables[name]
        if name in self.experiments:
            return [self.experiments[name]]
        raise MwpError(f"{name!r} is neither a table ({', '.join(self.tables)}) nor a recipe in one")


def load_plan(path: Path, recipes: Path) -> Plan:
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        tables = {
            name: [
                Experiment(load_recipe(run["recipe"], recipes), tuple(map(int, run["seeds"])), run.get("published"))
                for run in table["runs"]
            ]
            for name, table in values["tables"].items()
        }
        known = Plan(tables, {}).experiments
        claims = {
            claim: [(known[better], known[worse]) for better, worse in pairs]
            for claim, pairs in values.get("claims", {}).items()
        }
    except MwpError:
        raise
    except KeyError as error:
        raise MwpError(f"the plan {path} lacks {error}") from None
    except (ValueError, TypeError, AttributeError) as error:
        raise MwpError(f"cannot read the plan {path}: {error}") from None
    return Plan(tables, claims)
