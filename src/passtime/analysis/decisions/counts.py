"""What was counted on each side, beside the cost: counters, entries of passes, and executed code."""

from collections.abc import Mapping, Sequence
from math import log

from msgspec import Struct


class Count(Struct, frozen=True):
    """Means over the runs. What a run lacks was counted 0 times in it."""

    name: str
    base: float
    new: float | None
    """None if there is only one side."""
    has_changed: bool
    """Whether every run of one side counted more than every run of the other."""

    @property
    def change(self) -> float:
        return 0 if self.new is None else self.new - self.base

    @property
    def factor(self) -> float:
        """The size of the change on a logarithmic scale, on which 1 to 2 is less than 1,000 to 2,000."""
        return log(1 + abs(self.change) / (1 + min(abs(self.base), abs(self.new or 0))))


def compare_counts(base: Sequence[Mapping[str, int]], new: Sequence[Mapping[str, int]]) -> list[Count]:
    """Those that changed come first, by the greatest factor."""
    rows = []
    for name in set[str]().union(*base, *new):
        before, after = ([run.get(name, 0) for run in side] for side in (base, new))
        is_apart = bool(after) and (min(after) > max(before) or max(after) < min(before))
        rows.append(Count(name, _mean(before), _mean(after) if after else None, is_apart))
    return sorted(rows, key=lambda row: (not row.has_changed, -row.factor, row.name))


def _mean(values: Sequence[int]) -> float:
    """Exact where it is whole."""
    whole, rest = divmod(sum(values), len(values))
    return sum(values) / len(values) if rest else whole
