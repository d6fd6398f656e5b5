"""How each pass's time grows with the size of the input."""

from collections.abc import Sequence
from math import isfinite, log

import numpy as np
from msgspec import Struct
from scipy.stats import theilslopes

from passtime.analysis.decisions.samples import WORK, Sample, common_measure, sample_warnings
from passtime.model.measures import Measure
from passtime.model.names import Pass

SUPERLINEAR = 1.2
"""n log n stays under this exponent from about n = 150."""
_LEAST_STEPS = 3
"""A time of fewer steps of its clock is mostly rounding."""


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
    sizes, samples = sorted({size for size, _ in runs}), [each for _, each in runs]
    keys = set().union(*(each.times for each in samples)) - {WORK}
    passes = [_growth(key, runs, sizes[-1]) for key in keys]
    passes.sort(key=lambda row: (not row.is_superlinear, -row.largest_ns, row.tool, row.name))
    warnings = list(sample_warnings(samples))
    if sizes[-1] < 4 * sizes[0]:
        warnings.insert(
            0, "The sizes are close, so noise moves the exponents much. Span a factor of 8 or more."
        )
    return Scaling(sizes, passes, warnings, common_measure(samples))


def _growth(key: Pass, runs: Sequence[tuple[int, Sample]], largest: int) -> Growth:
    """The Theil-Sen slope of the logarithms, which a few disturbed runs do not move."""
    points = [(size, each.times[key]) for size, each in runs if key in each.times]
    step = max(each.resolution_of(key) for _, each in runs)
    usable = [(log(size), log(ns)) for size, ns in points if ns >= _LEAST_STEPS * step]
    exponent = interval = None
    if len({x for x, _ in usable}) > 1:
        with np.errstate(invalid="ignore"):  # with many equal times there is no interval
            fit = theilslopes([y for _, y in usable], [x for x, _ in usable], alpha=0.95)
        exponent = float(fit.slope)
        if len(usable) > 2 and isfinite(fit.low_slope):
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
