"""One table of differences between two sides: each row's change, its interval and its verdict."""

from collections.abc import Iterator, Sequence
from math import comb
from typing import Literal, NamedTuple

import numpy as np
from msgspec import Struct

from passtime.analysis.decisions import estimates
from passtime.analysis.decisions.estimates import Estimates, Floats
from passtime.analysis.decisions.machine_speed import slowness
from passtime.analysis.decisions.samples import Sample
from passtime.model.names import Pass
from passtime.model.sums import total

Verdict = Literal["slower", "faster", "no change", "not enough data"]

_VAGUE = 0.2
"""Runs that cannot rule out a change of this share are not enough data."""
_VAGUE_ALPHA = 0.05
_TELLING_ROWS = 40
"""The largest rows, by whose margins the way to estimate a table is chosen."""


class Difference(Struct, frozen=True, kw_only=True):
    """The fields are public, in JSON."""

    tool: str
    """Empty for the whole, and for a subject."""
    name: str
    base_ns: int
    new_ns: int | None
    """None if there is only one side."""
    drift_ns: int = 0
    """The part of `new_ns` less `base_ns` that the machine's speed explains."""
    interval_ns: tuple[int, int] | None
    """For `change_ns`, or with one side for `base_ns`."""
    verdict: Verdict
    presence: Literal["both", "new", "vanished"] = "both"
    base_count: float | None = None
    new_count: float | None = None

    @property
    def change_ns(self) -> int:
        return 0 if self.new_ns is None else self.new_ns - self.base_ns - self.drift_ns

    @property
    def has_changed(self) -> bool:
        return self.verdict in ("slower", "faster")


class Noise(NamedTuple):
    """What a row's interval is made of."""

    error: float
    """The standard error, which more runs shrink."""
    freedom: float
    floor: float
    """The clock's step and the measure's repeatability, which they do not."""
    alpha: float


class Rows:
    """The figures of some rows in every run. A row that a run lacks cost nothing in it."""

    def __init__(self, keys: Sequence[Pass], base: Sequence[Sample], new: Sequence[Sample]) -> None:
        self.keys, self.sides = keys, (base, new)
        self.base, self.new = (_matrix(keys, side) for side in self.sides)
        by_tool = {key.tool: key for key in keys}
        steps = {
            tool: max(each.resolution_of(key) for each in (*base, *new)) for tool, key in by_tool.items()
        }
        self.steps = np.array([steps[key.tool] for key in keys], float)

    @property
    def sizes(self) -> Floats:
        """The larger mean of each row."""
        sizes: Floats = np.max([side.mean(axis=1) for side in (self.base, self.new) if side.shape[1]], axis=0)
        return sizes


def differences(
    rows: Rows, alpha: float, is_paired: bool, repeats_within: Floats | None
) -> Iterator[tuple[Difference, Noise | None]]:
    """The intervals are Bonferroni's: the chance that any misses is `alpha`, however the rows are related.

    `repeats_within` is for a measure that repeats. Without it, one run gives no interval.
    """
    if not rows.keys:
        return
    alpha /= len(rows.keys)
    if repeats_within is None:
        found, floors = _of_noisy_runs(rows, alpha, is_paired), np.zeros(len(rows.keys))
    else:
        found, floors = _of_repeating_runs(rows, repeats_within + rows.steps), repeats_within
    if found is None:
        yield from ((_row(rows, at, 0, None, "not enough data"), None) for at in range(len(rows.keys)))
        return
    # Rounding to the clock's step is the same in every run, so more runs do not shrink it.
    margins, usual = (
        np.maximum(found.margins(level), floors) + rows.steps for level in (alpha, _VAGUE_ALPHA)
    )
    lows, highs = found.change - margins, found.change + margins
    drifts = np.zeros(len(rows.keys))
    verdicts = np.full(len(rows.keys), "not enough data", object)
    if rows.new.size:
        drifts = rows.new.mean(axis=1) - rows.base.mean(axis=1) - found.change
        lows, highs = _narrowed(rows, found, lows, highs, floors, alpha)
        verdicts[np.abs(found.change) + usual <= _VAGUE * rows.sizes] = "no change"
        verdicts[lows > 0], verdicts[highs < 0] = "slower", "faster"
    for at, verdict in enumerate(verdicts):
        noise = Noise(
            float(found.error[at]), float(found.freedom[at]), float(floors[at] + rows.steps[at]), alpha
        )
        yield _row(rows, at, round(drifts[at]), (round(lows[at]), round(highs[at])), verdict), noise


def _of_noisy_runs(rows: Rows, alpha: float, is_paired: bool) -> Estimates | None:
    """Each way costs degrees of freedom. One is chosen for the whole table, so that no row picks its luck."""
    base, new = rows.base, rows.new
    if 1 in (base.shape[1], new.shape[1]):
        return None
    if not new.size:
        return estimates.means(base)
    ways = [estimates.independent(base, new)]
    if is_paired:
        ways.append(estimates.paired(base, new))
    if (factors := slowness(base, new, rows.steps, is_paired)) is not None:
        ways.append(estimates.at_equal_speed(base, new, factors))
    telling = np.argsort(-rows.sizes, kind="stable")[:_TELLING_ROWS]

    def width(way: Estimates) -> float:
        margins = Estimates(*(column[telling] for column in way)).margins(alpha)
        return float(np.log(margins + rows.steps[telling] + 1).sum())

    return min(ways, key=width)


def _of_repeating_runs(rows: Rows, tolerances: Floats) -> Estimates:
    """A row whose runs stay within the tolerance has no other noise. Any other row is treated like a time."""
    base, new = rows.base, rows.new
    change = new.mean(axis=1) - base.mean(axis=1) if new.size else base.mean(axis=1)
    if max(base.shape[1], new.shape[1]) == 1:
        return Estimates(change, np.zeros(len(change)), np.ones(len(change)))
    found = estimates.independent(base, new) if new.size else estimates.means(base)
    spreads = np.max([np.ptp(side, axis=1) for side in (base, new) if side.size], axis=0)
    return found._replace(error=np.where(spreads > tolerances, found.error, 0))


def _narrowed(
    rows: Rows, found: Estimates, lows: Floats, highs: Floats, floors: Floats, alpha: float
) -> tuple[Floats, Floats]:
    """If every run of one side is above every run of the other, the gap bounds the change (Mann-Whitney).

    One disturbed run can widen Student's interval past 0, but it cannot close that gap.
    """
    base, new = rows.base, rows.new
    if comb(base.shape[1] + new.shape[1], base.shape[1]) < 4 / alpha:
        return lows, highs
    least = np.minimum(new.min(axis=1) - base.max(axis=1), found.change) - floors - rows.steps
    most = np.maximum(new.max(axis=1) - base.min(axis=1), found.change) + floors + rows.steps
    return np.where(least > 0, np.maximum(lows, least), lows), np.where(
        most < 0, np.minimum(highs, most), highs
    )


def _matrix(keys: Sequence[Pass], runs: Sequence[Sample]) -> Floats:
    columns = [[each.times.get(key, 0) for key in keys] for each in runs]
    return np.array(columns, float).reshape(len(runs), len(keys)).T


def _row(rows: Rows, at: int, drift: int, interval: tuple[int, int] | None, verdict: Verdict) -> Difference:
    key, (base, new) = rows.keys[at], rows.sides
    in_base, in_new = (any(key in each.times for each in side) for side in rows.sides)
    return Difference(
        tool=key.tool,
        name=key.name,
        base_ns=_mean_cost(key, base),
        new_ns=_mean_cost(key, new) if new else None,
        drift_ns=drift,
        interval_ns=interval,
        verdict=verdict,
        presence="new" if not in_base else "vanished" if new and not in_new else "both",
        base_count=_mean_count(key, base),
        new_count=_mean_count(key, new),
    )


def _mean_cost(key: Pass, runs: Sequence[Sample]) -> int:
    return round(sum(each.times.get(key, 0) for each in runs) / len(runs))


def _mean_count(key: Pass, runs: Sequence[Sample]) -> float | None:
    count = total([each.counts.get(key, None if key in each.times else 0) for each in runs])
    return None if count is None or not runs else count / len(runs)
