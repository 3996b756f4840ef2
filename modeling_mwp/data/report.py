"""What a loader kept, what it could not use, and why."""

from collections.abc import Mapping
from dataclasses import dataclass, field

_IDS_SHOWN = 3
_REASONS_SHOWN = 10


@dataclass(frozen=True)
class SplitReport:
    kept: int
    dropped: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # ids by reason
    flawed: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # kept, though the equation is of no use

    @property
    def dropped_count(self) -> int:
        return sum(map(len, self.dropped.values()))

    @property
    def total(self) -> int:
        return self.kept + self.dropped_count


@dataclass(frozen=True)
class Report:
    name: str
    splits: Mapping[str, SplitReport]

    def summary(self) -> str:
        lines = []
        for split, report in self.splits.items():
            lines.append(f"{self.name} {split}: kept {report.kept:,} of {report.total:,}")
            lines += _describe("dropped", report.dropped) + _describe("kept", report.flawed)
        return "\n".join(lines)


def _describe(verb: str, ids_by_reason: Mapping[str, tuple[str, ...]]) -> list[str]:
    ranked = sorted(ids_by_reason.items(), key=lambda item: -len(item[1]))
    lines = [
        f"  {verb} {len(ids):,}: {reason} ({', '.join(ids[:_IDS_SHOWN])}{', ...' if len(ids) > _IDS_SHOWN else ''})"
        for reason, ids in ranked[:_REASONS_SHOWN]
    ]
    if rest := sum(len(ids) for _, ids in ranked[_REASONS_SHOWN:]):
        lines.append(f"  {verb} {rest:,} for other reasons")
    return lines
