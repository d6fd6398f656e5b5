"""Decides whether a comparison shows a slowdown of more than a threshold, rules one out, or cannot tell."""

from bisect import bisect_left
from collections.abc import Sequence
from math import ceil, sqrt
from typing import Literal

from msgspec import Struct
from scipy.special import ndtri, stdtrit

from passtime.analysis.decisions.comparison import Comparison
from passtime.analysis.decisions.differences import Difference, Noise
from passtime.analysis.decisions.samples import WORK
from passtime.model.names import Pass

Outcome = Literal["pass", "fail", "inconclusive"]

LEAST_SHARE = 0.01
"""A pass or a subject that stays under this share of the whole is judged only as a part of the whole."""
_RULED_OUT = 0.95
"""The confidence of a pass. Every row must pass, so it needs no correction for their number."""
_POWER = 0.9
"""The chance that the runs which are said to be needed decide the row that needs most."""
_FIRST_RUNS, _MOST_RUNS = 10, 1_000_000


class Decision(Struct, frozen=True):
    percent: float
    outcome: Outcome
    failing: list[Difference]
    """The rows that are surely slower, and by more than the threshold. The whole comes first."""
    undecided: list[Difference]
    """The other rows for which the runs cannot rule that out."""
    runs_needed: int | None
    """If inconclusive, about how many runs a side would decide, in all. None if no number would."""


def decide(comparison: Comparison, percent: float, *, only: Pass | None = None) -> Decision:
    """`only` is the one pass to judge, however small it is, or WORK for the whole alone."""
    limits = _limits(comparison, percent / 100, only)
    failing, undecided = [], []
    for row, limit in limits.items():
        if row.verdict == "slower" and row.change_ns > limit:
            failing.append(row)
        elif not _is_ruled_out(row, comparison.noise.get(row), limit):
            undecided.append(row)
    if failing:
        return Decision(percent, "fail", failing, undecided, None)
    if not limits or not (comparison.whole.base_ns or comparison.whole.new_ns) or not comparison.new_runs:
        return Decision(percent, "inconclusive", [], [], None)
    if not undecided:
        return Decision(percent, "pass", [], [], None)
    needed = _runs_needed(comparison, [(row, limits[row]) for row in undecided])
    return Decision(percent, "inconclusive", [], undecided, needed)


def _limits(comparison: Comparison, share: float, only: Pass | None) -> dict[Difference, float]:
    """The rows to judge, each with the change that it is allowed. A new row is measured against the whole."""
    whole = comparison.whole.base_ns
    if only is not None:
        rows = (
            [comparison.whole] if only == WORK else [r for r in comparison.passes if (r.tool, r.name) == only]
        )
        return {row: share * (row.base_ns or whole) for row in rows}
    # A file or a function that is only renamed is new too, so a new subject counts only in the whole.
    subjects = (row for row in comparison.subjects or () if row.presence != "new")
    return {comparison.whole: share * whole} | {
        row: max(share * (row.base_ns or whole), LEAST_SHARE * whole - row.base_ns)
        for row in (*subjects, *comparison.passes)
    }


def _is_ruled_out(row: Difference, noise: Noise | None, limit: float) -> bool:
    if noise is None:
        return False
    highest = row.change_ns + float(stdtrit(noise.freedom, _RULED_OUT)) * noise.error
    # What is surely faster passes even a threshold that is finer than the clock.
    return max(highest, noise.floor) <= limit or row.verdict == "faster"


def _runs_needed(comparison: Comparison, undecided: Sequence[tuple[Difference, float]]) -> int | None:
    """Enough to confirm one row that looks too slow, or else to rule the threshold out for all."""
    if not comparison.noise:
        return _FIRST_RUNS
    runs = 2 / (1 / comparison.base_runs + 1 / comparison.new_runs)
    to_fail, to_pass = [], []
    for row, limit in undecided:
        noise = comparison.noise[row]
        doubt = float(stdtrit(noise.freedom, _RULED_OUT)) * noise.error
        if row.change_ns > limit and (row.change_ns - doubt > limit or row is comparison.whole):
            to_fail.append(_runs_to_clear(row.change_ns - noise.floor, noise, 1 - noise.alpha / 2, runs))
        # A change that is not sure is taken to be noise, which more runs average away.
        room = limit - (row.change_ns if row.verdict == "slower" else 0) if noise.floor <= limit else 0
        to_pass.append(_runs_to_clear(room, noise, _RULED_OUT, runs))
    needed = min([*to_fail, max(to_pass)])
    return _rounded_up(max(needed, ceil(1.5 * runs))) if needed < _MOST_RUNS else None


def _runs_to_clear(gap: float, noise: Noise, confidence: float, runs: float) -> int:
    """The runs a side with which a bound is likely to be narrower than `gap`, or _MOST_RUNS."""

    def is_enough(more: int) -> bool:
        quantile = float(stdtrit(noise.freedom * (more - 1) / max(runs - 1, 1), confidence) + ndtri(_POWER))
        return quantile * noise.error * sqrt(runs / more) < gap

    return bisect_left(range(_MOST_RUNS), True, lo=2, key=is_enough)


def _rounded_up(number: int) -> int:
    """To two significant digits."""
    unit: int = 10 ** max(len(str(number)) - 2, 0)
    return ceil(number / unit) * unit
