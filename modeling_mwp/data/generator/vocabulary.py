"""The tables in `words/`, read once and typed."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any


@dataclass(frozen=True, slots=True)
class Wording:
    """Templates for one quantity; `words/wordings.toml` explains their syntax."""

    tell: str = ""
    ask: str = ""
    hint: str = ""  # mentions it without its number
    weight: float = 1  # how readily it is told when it is a consequence
    urgency: float = 1  # how readily it is asked
    essential: bool = False  # hinted at even when a comparison mentions it

    def only_asked(self) -> "Wording":
        return Wording(ask=self.ask)

    def only_told(self) -> "Wording":
        return Wording(tell=self.tell)


@dataclass(frozen=True)
class Theme:
    """Things that belong together, with what can be done to them; `words/themes.toml` explains each field."""

    things: tuple[str, ...]
    category: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()
    do: tuple[str, ...] = ()
    gain: tuple[str, ...] = ()
    lose: tuple[str, ...] = ()
    packs: tuple[str, ...] = ()
    places: tuple[str, ...] = ()
    roles: tuple[str, ...] = ()
    come: tuple[str, ...] = ()
    go: tuple[str, ...] = ()
    acts: tuple[str, ...] = ()
    splits: tuple[str, ...] = ()
    settings: tuple[str, ...] = ()
    limits: tuple[int, ...] = (12, 20, 40, 90)
    weight: int = 1

    def acquires(self, verb: str) -> bool:
        """Whether someone who does this to the things has them afterwards."""
        return verb == "have" or verb in self.gain


@cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "words" / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def split(entries: str) -> tuple[str, ...]:
    return tuple(entry.strip() for entry in entries.split(",") if entry.strip())


@cache
def words(name: str) -> tuple[str, ...]:
    """One list of `words/lexicon.toml`."""
    return split(table("lexicon")[name])


@cache
def pairs(name: str) -> dict[str, str]:
    """A list of `words/lexicon.toml` whose entries are `key:value`."""
    return {key: value for key, _, value in (entry.partition(":") for entry in words(name))}


def one_template(options: str | list[str]) -> str:
    return options if isinstance(options, str) else f"[{'|'.join(options)}]"


def read_wording(entry: dict[str, Any]) -> Wording:
    tell, ask, hint = (one_template(entry.get(key, "")) for key in ("tell", "ask", "hint"))
    return Wording(tell, ask, hint, entry.get("weight", 1), entry.get("urgency", 1), entry.get("essential", False))


@cache
def wording(name: str) -> Wording:
    """One entry of `words/wordings.toml`, completed from the entry that it is `like`."""
    return read_wording(_entry(name))


def _entry(name: str) -> dict[str, Any]:
    entry = table("wordings")[name]
    return _entry(entry["like"]) | entry if "like" in entry else entry


@cache
def themes(*needs: str) -> tuple[Theme, ...]:
    """The themes that have the named fields, each as many times as its weight."""
    found: list[Theme] = []
    for entry in table("themes").values():
        fields: dict[str, Any] = {key: split(text) if isinstance(text, str) else text for key, text in entry.items()}
        if all(need in fields for need in needs):
            found += [Theme(**fields)] * entry.get("weight", 1)
    return tuple(found)
