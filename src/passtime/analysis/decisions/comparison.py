"""Which passes differ between two sets of runs.

Each pass gets Welch's interval for the difference of its means, widened by the step of its clock. The
intervals are Bonferroni's: all of them hold together 95% of the time, however the passes' noise is related.
So a whole table raises a false alarm at most 5% of the time.
"""

from collections.abc import Sequence
from math import sqrt
from typing import Literal

from msgspec import Struct
from scipy.special import stdtrit

from passtime.analysis.decisions.samples import WORK, Sample, common_measure, sample_warnings
from passtime.model.measures import Measure
from passtime.model.names import Pass
from passtime.model.sums import total

Verdict = Literal["slower", "faster", "no change", "not enough data"]

ALPHA = 0.05
_VAGUE = 0.2
"""Runs that cannot rule out a change of this share are not enough data."""


class Difference(Struct, frozen=True, kw_only=True):
    tool: str
    name: str
    base_ns: int
    new_ns: int | None
    """None if there is only one side."""
    interval_ns: tuple[int, int] | None
    """For `new_ns` less `base_ns`, or with one side for `base_ns`."""
    verdict: Verdict
    presence: Literal["both", "new", "vanished"] = "both"
    base_count: float | None = None
    new_count: float | None = None

    @property
    def change_ns(self) -> int:
        return 0 if self.new_ns is None else self.new_ns - self.base_ns

    @property
    def has_changed(self) -> bool:
        return self.verdict in ("slower", "faster")


class Comparison(Struct, frozen=True):
    base_runs: int
    new_runs: int
    work: Difference | None
    passes: list[Difference]
    """By the size of the change in time."""
    warnings: list[str]
    measure: Measure

    def above(self, percent: float) -> list[Difference]:
        """What is surely slower, and by more than this. A new pass is measured against the whole."""
        whole_ns = self.work.base_ns if self.work else sum(row.base_ns for row in self.passes)
        rows = [self.work, *self.passes] if self.work else self.passes
        return [
            r for r in rows if r.verdict == "slower" and 100 * r.change_ns > percent * (r.base_ns or whole_ns)
        ]


def compare(base: Sequence[Sample], new: Sequence[Sample]) -> Comparison:
    """`new` may be empty, for the means of `base` alone. A pass that a run lacks took no time in it."""
    samples = [*base, *new]
    keys = set().union(*(each.times for each in samples))
    if not all(WORK in each.times for each in samples):
        keys.discard(WORK)
    rows = {key: _difference(key, base, new, ALPHA / len(keys)) for key in keys}
    work = rows.pop(WORK, None)
    passes = sorted(rows.values(), key=lambda row: (-abs(row.change_ns), -row.base_ns, row.tool, row.name))
    warnings = list(sample_warnings(samples))
    if len(base) < 2 or len(new) == 1:
        warnings.insert(0, "One run says nothing of noise. Give each side about 10, or use `passtime bench`.")
    return Comparison(len(base), len(new), work, passes, warnings, common_measure(samples))


class _Side:
    def __init__(self, key: Pass, samples: Sequence[Sample]) -> None:
        values = [each.times.get(key, 0) for each in samples]
        self.runs = len(values)
        self.is_present = any(key in each.times for each in samples)
        self.mean = sum(values) / max(self.runs, 1)
        self.spread = sum((value - self.mean) ** 2 for value in values) / max(self.runs * (self.runs - 1), 1)
        """The variance of the mean."""
        counts = [each.counts.get(key, None if key in each.times else 0) for each in samples]
        self.count = None if (count := total(counts)) is None or not counts else count / self.runs


def _difference(
    key: Pass, base_runs: Sequence[Sample], new_runs: Sequence[Sample], alpha: float
) -> Difference:
    base, new = _Side(key, base_runs), _Side(key, new_runs)
    sides = [base, new] if new_runs else [base]
    # Rounding to the clock's step is the same in every run, so more runs do not shrink it.
    step = max(each.resolution_of(key) for each in (*base_runs, *new_runs))
    interval = None
    verdict: Verdict = "not enough data"
    if all(side.runs > 1 for side in sides):
        middle, margin = new.mean - base.mean if new_runs else base.mean, _margin(sides, alpha) + step
        interval = round(middle - margin), round(middle + margin)
        if new_runs and abs(middle) > margin:
            verdict = "slower" if middle > 0 else "faster"
        elif new_runs and abs(middle) + _margin(sides, ALPHA) + step <= _VAGUE * max(base.mean, new.mean):
            verdict = "no change"
    return Difference(
        tool=key.tool,
        name=key.name,
        base_ns=round(base.mean),
        new_ns=round(new.mean) if new_runs else None,
        interval_ns=interval,
        verdict=verdict,
        presence="new" if not base.is_present else "vanished" if new_runs and not new.is_present else "both",
        base_count=base.count,
        new_count=new.count,
    )


def _margin(sides: Sequence[_Side], alpha: float) -> float:
    variance = sum(side.spread for side in sides)
    if not variance:
        return 0.0
    freedom = variance**2 / sum(side.spread**2 / (side.runs - 1) for side in sides)
    return float(stdtrit(freedom, 1 - alpha / 2)) * sqrt(variance)
