"""A recipe: everything that decides a training run, read from a small TOML file."""

import difflib
import tomllib
import types
import typing
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..errors import MwpError
from ..settings import Settings

RECIPE_FORMAT = 1
_CHOICES = {"track": ("paper", "released"), "precision": ("auto", "float32", "bf16"), "optimizer": ("adamw", "muon")}


@dataclass(frozen=True, kw_only=True)
class Round:
    """An epoch with a mixture and a learning rate of its own. What comes after it has no say in either."""

    train: dict[str, float] = field(default_factory=dict)
    rate: list[float] = field(default_factory=lambda: [1.0, 1.0])  # at its start and its end, as shares of the peak
    imitation: float = 0.0  # the share of the loss that asks for the teacher's vectors


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """docs/training.md explains each field."""

    name: str
    format_version: int = RECIPE_FORMAT
    track: str = "released"
    seed: int = 0

    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    encoder_settings: dict[str, Any] = field(default_factory=dict)
    tokenizer_settings: dict[str, Any] = field(default_factory=dict)
    encoder_dropout: float | None = None
    start_from: str | None = None
    teacher: str | None = None
    languages: list[str] = field(default_factory=list)
    model: dict[str, Any] = field(default_factory=dict)
    question: str = "asking"

    train: dict[str, float] = field(default_factory=dict)
    rounds: list[dict[str, Any]] = field(default_factory=list)
    rehearsal: float = 3.0
    generated: int = 0
    unanswerable: int = 0
    augment: float = 0.0
    vague: float = 0.0
    max_train_tokens: int | None = None
    validation: list[str] = field(default_factory=list)
    held_out: int = 500
    exclude: list[str] = field(default_factory=list)
    fold: int | None = None

    epochs: int = 1
    max_updates: int | None = None
    batch_size: int = 32
    accumulate: int = 1
    side_by_side: bool = False
    optimizer: str = "adamw"
    encoder_lr: float = 1e-4
    decoder_lr: float = 1e-3
    warmup: float = 0.1
    average: int = 0
    weight_decay: float = 0.01
    clip: float = 1.0
    freeze_embeddings: bool = True
    precision: str = "auto"
    validate_every: int = 1
    checkpoint_minutes: float = 3.0

    @property
    def mixtures(self) -> list[dict[str, float]]:
        """Each epoch's sources, with their passes."""
        return [Round(**one).train for one in self.rounds] or [self.train] * self.epochs

    @property
    def trained_on(self) -> list[str]:
        return list(dict.fromkeys(name for mixture in self.mixtures for name in mixture))


def _fits(value: Any, kind: Any) -> bool:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin in (types.UnionType, typing.Union):
        return any(_fits(value, option) for option in arguments)
    if origin is list:
        return isinstance(value, list) and all(_fits(item, arguments[0]) for item in value)
    if origin is dict:
        return isinstance(value, dict) and all(_fits(item, arguments[1]) for item in value.values())
    return kind is Any or type(value) is kind or (kind is float and type(value) is int)


def _check_fields(values: Mapping[str, Any], owner: type, prefix: str = "") -> None:
    kinds = typing.get_type_hints(owner)
    for key, value in values.items():
        if key not in kinds:
            close = difflib.get_close_matches(key, kinds, n=1)
            raise MwpError(f"unknown recipe setting {prefix}{key}" + (f"; did you mean {close[0]}?" if close else ""))
        if not _fits(value, list[str | float] if key == "constants" else kinds[key]):
            expected = kinds[key].__name__ if type(kinds[key]) is type else kinds[key]
            raise MwpError(f"recipe setting {prefix}{key} is {value!r}; expected {expected}")


def _check_rounds(recipe: Recipe) -> None:
    if recipe.rounds and (recipe.train or recipe.epochs != 1):
        raise MwpError("a recipe with rounds has no train or epochs: each round is one epoch, with its own train")
    for values in recipe.rounds:
        _check_fields(values, Round, "rounds.")
        one = Round(**values)
        if len(rate := one.rate) != 2 or min(rate) < 0:
            raise MwpError(f"recipe setting rounds.rate is {rate}; expected a start and an end, each 0 or more")
        if not 0 <= one.imitation <= bool(recipe.teacher):
            raise MwpError("recipe setting rounds.imitation is a share from 0 to 1, and needs a teacher")
        if not any(one.train.values()):
            raise MwpError("a round has nothing to train on: set its train")


def _check(recipe: Recipe) -> None:
    if recipe.format_version > RECIPE_FORMAT:
        raise MwpError(f"the recipe has format {recipe.format_version}; this release reads up to {RECIPE_FORMAT}")
    _check_fields(recipe.model, Settings, "model.")
    _check_rounds(recipe)
    settings = Settings.from_values(recipe.model)
    if tests := [name for name in (*recipe.trained_on, *recipe.validation) if "test" in name.split(":")[1:]]:
        raise MwpError(f"{tests[0]} is a test split: a recipe may only name it under exclude")
    if recipe.side_by_side and (recipe.accumulate != 2 or recipe.encoder_dropout != 0 or settings.decoder_dropout):
        raise MwpError("side_by_side needs accumulate = 2, encoder_dropout = 0 and no decoder_dropout")
    if not set(recipe.languages) <= {"en", "zh"}:
        raise MwpError(f"recipe setting languages is {recipe.languages}; expected en, zh or both")
    if recipe.start_from and recipe.teacher:
        raise MwpError("a recipe has start_from or a teacher, not both: each gives the decoder")
    if (
        not (recipe.start_from or recipe.teacher)
        and (recipe.unanswerable or recipe.vague)
        and not settings.answerability
    ):
        raise MwpError("unanswerable problems teach nothing without model.answerability")
    for name, choices in _CHOICES.items():
        if getattr(recipe, name) not in choices:
            raise MwpError(f"recipe setting {name} is {getattr(recipe, name)!r}; expected {' or '.join(choices)}")
    positive = ["epochs", "batch_size", "accumulate", "held_out", "validate_every"]
    positive += ["max_updates", "max_train_tokens", "clip"]
    shares = [(f"train.{key}", share) for mixture in recipe.mixtures for key, share in mixture.items()]
    for name, value in [*vars(recipe).items(), *shares]:
        if isinstance(value, int | float) and not (value > 0 if name in positive else value >= 0):
            raise MwpError(
                f"recipe setting {name} is {value}; expected {'over 0' if name in positive else '0 or more'}"
            )


def _merge(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    tables = {"model", "encoder_settings", "tokenizer_settings"} & base.keys() & changes.keys()
    return {**base, **changes, **{key: {**base[key], **changes[key]} for key in tables}}


def _find(name: str, folders: Iterable[Path]) -> Path:
    if name.endswith(".toml"):
        if found := [path for path in (Path(name), *(folder / name for folder in folders)) if path.is_file()]:
            return found[0]
        raise MwpError(f"there is no recipe file {name}")
    known = {path.stem: path for folder in folders for path in sorted(folder.glob("*.toml"))}
    if name not in known:
        raise MwpError(f"unknown recipe {name!r}; give a .toml file or one of: {', '.join(known)}")
    return known[name]


def _read(path: Path, folder: Path, seen: tuple[Path, ...] = ()) -> dict[str, Any]:
    if path.resolve() in seen:
        raise MwpError(f"recipe {path} extends itself")
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise MwpError(f"recipe {path} is not valid TOML in UTF-8: {error}") from None
    if (parent := values.pop("extends", None)) is None:
        return values
    return _merge(_read(_find(str(parent), [path.parent, folder]), folder, (*seen, path.resolve())), values)


def _override(values: dict[str, Any], override: str) -> None:
    key, equals, text = override.partition("=")
    if not equals:
        raise MwpError(f"an override is KEY=VALUE, such as epochs=2; got {override!r}")
    try:
        value = None if text == "none" else tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        value = text
    table, dot, inner = key.partition(".")
    values[table] = {**values.get(table, {}), inner: value} if dot else value


def load_recipe(name: str, folder: Path, overrides: Sequence[str] = ()) -> Recipe:
    """`name` is a recipe in `folder` or the path of a TOML file. Each override is `KEY=VALUE` or `TABLE.KEY=VALUE`."""
    path = _find(name, [folder])
    values = {"name": path.stem, **_read(path, folder)}
    for override in overrides:
        _override(values, override)
    _check_fields(values, Recipe)
    recipe = Recipe(**values)
    _check(recipe)
    return recipe
