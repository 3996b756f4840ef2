"""Text that remembers, through every rewrite, where each of its characters came from."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

Replacement = str | Callable[[re.Match[str]], str]
Rewrite = tuple[re.Pattern[str], Replacement]
Edit = tuple[int, int, str]


def rewrites(*rules: tuple[str, Replacement]) -> tuple[Rewrite, ...]:
    return tuple((re.compile(pattern), replacement) for pattern, replacement in rules)


@dataclass(frozen=True)
class TrackedText:
    """Character `i` of `string` stands for `original[starts[i]:ends[i]]`."""

    string: str
    starts: Sequence[int]
    ends: Sequence[int]

    @classmethod
    def of(cls, original: str) -> "TrackedText":
        return cls(original, range(len(original)), range(1, len(original) + 1))

    def __getitem__(self, span: slice) -> "TrackedText":
        return TrackedText(self.string[span], self.starts[span], self.ends[span])

    def __add__(self, other: "TrackedText | str") -> "TrackedText":
        """A plain string stands for nothing in the original."""
        if isinstance(other, str):
            return self.edit([(len(self.string), len(self.string), other)])
        return TrackedText(self.string + other.string, [*self.starts, *other.starts], [*self.ends, *other.ends])

    def source(self, start: int, end: int) -> tuple[int, int]:
        """The span of the original behind `string[start:end]`."""
        if start < end:
            return self.starts[start], self.ends[end - 1]
        position = self.ends[start - 1] if start else 0
        return position, position

    def edit(self, edits: Iterable[Edit]) -> "TrackedText":
        """Replace spans, given in order and without overlap. New characters stand for the whole span they replace."""
        pieces: list[str] = []
        starts: list[int] = []
        ends: list[int] = []
        done = 0
        for start, end, new in edits:
            first, last = self.source(start, end)
            pieces += self.string[done:start], new
            starts += [*self.starts[done:start], *[first] * len(new)]
            ends += [*self.ends[done:start], *[last] * len(new)]
            done = end
        if not pieces:
            return self
        string = "".join(pieces) + self.string[done:]
        return TrackedText(string, [*starts, *self.starts[done:]], [*ends, *self.ends[done:]])

    def rewrite(self, rules: Iterable[Rewrite]) -> "TrackedText":
        """Apply each rule in turn. A rule with a group named `keep` deletes only what surrounds that group."""
        text = self
        for pattern, replacement in rules:
            if pattern.search(text.string):
                text = text.edit(edit for match in pattern.finditer(text.string) for edit in _edits(match, replacement))
        return text


def _edits(match: re.Match[str], replacement: Replacement) -> list[Edit]:
    new = replacement if isinstance(replacement, str) else replacement(match)
    if "keep" in match.re.groupindex:
        return [(match.start(), match.start("keep"), ""), (match.end("keep"), match.end(), new)]
    return [] if new == match[0] else [(match.start(), match.end(), new)]
