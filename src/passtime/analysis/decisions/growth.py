"""How each pass's time grows with the size of the input."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from math import factorial, isfinite, log, prod
from statistics import median

import numpy as np
from msgspec import Struct
from scipy.stats import linregress, t, theilslopes

from passtime.analysis.decisions.repeatability import REPEATABILITY, Repeatability
from passtime.analysis.decisions.samples import (
    WORK,
    Sample,
    common_measure,
    sample_warnings,
    with_common_phases,
)
from passtime.model.measures import Measure
from passtime.model.names import Pass

SUPERLINEAR = 1.2
"""n log n stays under this exponent from about n = 150."""
_LEAST_STEPS = 3
"""A time of fewer steps of its clock is mostly rounding."""
_FEWEST_ORDERS = 1000
"""Sen's interval rests on the ranks of the runs. With fewer possible orders, it covers too little."""


class Growth(Struct, frozen=True, kw_only=True):
    tool: str
    name: str
    exponent: float | None
    """The k in time = c * n^k. None unless the pass was measured at two sizes."""
    interval: tuple[float, float] | None
    is_superlinear: bool
    largest_ns: int
    """Its time at the largest size."""
    points: list[tuple[int, int]]
    """Pairs of a size and a time, one for each run that has the pass."""


class Scaling(Struct, frozen=True):
    sizes: list[int]
    passes: list[Growth]
    """The superlinear ones first."""
    warnings: list[str]
    measure: Measure


def scaling(runs: Sequence[tuple[int, Sample]]) -> Scaling:
    """`runs` are pairs of a size and a run at it."""
    sizes, samples = sorted({size for size, _ in runs}), with_common_phases([each for _, each in runs])
    keys = set().union(*(each.times for each in samples)) - {WORK}
    measure = common_measure(samples)
    passes = [_growth(key, runs, sizes[-1], REPEATABILITY.get(measure)) for key in keys]
    passes.sort(key=lambda row: (not row.is_superlinear, -row.largest_ns, row.tool, row.name))
    warnings = list(sample_warnings(samples))
    if sizes[-1] < 4 * sizes[0]:
        warnings.insert(
            0, "The sizes are close, so noise moves the exponents much. Span a factor of 8 or more."
        )
    if len(runs) < 3 and measure not in REPEATABILITY:
        warnings.insert(0, "Two runs give no interval, so no pass is called superlinear. Add sizes or runs.")
    return Scaling(sizes, passes, warnings, measure)


def _growth(
    key: Pass, runs: Sequence[tuple[int, Sample]], largest: int, repeatability: Repeatability | None
) -> Growth:
    """The Theil-Sen slope of the logarithms, which a few disturbed runs do not move."""
    points = [(size, each.times[key]) for size, each in runs if key in each.times]
    step = max(each.resolution_of(key) for _, each in runs)
    usable = [(size, each) for size, each in runs if each.times.get(key, 0) >= _LEAST_STEPS * step]
    x, y = [log(size) for size, _ in usable], [log(each.times[key]) for _, each in usable]
    exponent = interval = None
    if len(set(x)) > 1:
        with np.errstate(invalid="ignore"):  # with many equal times there is no interval
            fit = theilslopes(y, x, alpha=0.95)
        exponent = float(fit.slope)
        if repeatability and (errors := _errors(key, usable, repeatability, step)):
            interval = _repeatable_interval(x, y, errors)
        elif factorial(len(x)) < _FEWEST_ORDERS * prod(map(factorial, Counter(x).values())):
            interval = _least_squares_interval(x, y, exponent)
        elif isfinite(fit.low_slope):
            interval = float(fit.low_slope), float(fit.high_slope)
    at_largest = sorted(ns for size, ns in points if size == largest)
    return Growth(
        tool=key.tool,
        name=key.name,
        exponent=exponent,
        interval=interval,
        is_superlinear=bool(exponent and interval and exponent > SUPERLINEAR and interval[0] > 1),
        largest_ns=at_largest[len(at_largest) // 2] if at_largest else 0,
        points=points,
    )


def _least_squares_interval(x: list[float], y: list[float], exponent: float) -> tuple[float, float] | None:
    """Student's, which covers 95% with as few as three runs. It is widened to hold the exponent."""
    if len(x) < 3:
        return None
    fit = linregress(x, y)
    margin = float(t.ppf(0.975, len(x) - 2) * fit.stderr) if len(set(y)) > 1 else 0.0
    return min(float(fit.slope) - margin, exponent), max(float(fit.slope) + margin, exponent)


def _errors(
    key: Pass, runs: Sequence[tuple[int, Sample]], repeatability: Repeatability, step: int
) -> list[float] | None:
    """How far each run's logarithm may be off. None if the runs at some size differ by more."""
    errors: list[float] = []
    first: dict[int, int] = {}
    for size, each in runs:
        cost, whole = each.times[key], each.times.get(WORK, sum(each.times.values()))
        tolerance = repeatability.part_of_itself * cost + repeatability.part_of_whole * whole + step
        if abs(first.setdefault(size, cost) - cost) > tolerance:
            return None
        errors.append(log(1 + tolerance / cost))
    return errors


def _repeatable_interval(x: list[float], y: list[float], errors: list[float]) -> tuple[float, float]:
    """The median slope, with every pair of runs tilted one way, and then the other, as far as they may be."""
    slopes = [
        ((y[j] - y[i]) / (x[j] - x[i]), (errors[i] + errors[j]) / abs(x[j] - x[i]))
        for i, j in combinations(range(len(x)), 2)
        if x[i] != x[j]
    ]
    return median(slope - tilt for slope, tilt in slopes), median(slope + tilt for slope, tilt in slopes)
