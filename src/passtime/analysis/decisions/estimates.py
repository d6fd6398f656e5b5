"""Three ways to estimate the difference between two sides, for many rows at once.

Each takes two matrices, with a line for each row and a column for each run.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

Floats = NDArray[np.float64]


class Estimates(NamedTuple):
    """For each row, the new mean less the base mean, with its standard error."""

    change: Floats
    error: Floats
    freedom: Floats

    def margins(self, alpha: float) -> Floats:
        """Half the width of each interval, which misses with the chance `alpha`."""
        margins: Floats = stdtrit(self.freedom, 1 - alpha / 2) * self.error
        return margins


def independent(base: Floats, new: Floats) -> Estimates:
    """Welch's. One side needs two runs, and a side with only one is taken to be as noisy as the other."""
    change = new.mean(axis=1) - base.mean(axis=1)
    if min(base.shape[1], new.shape[1]) == 1:
        one = means(max(base, new, key=lambda side: side.shape[1]))
        return Estimates(change, one.error * np.sqrt(one.freedom + 2), one.freedom)
    before, after = means(base), means(new)
    variance = before.error**2 + after.error**2
    spread = before.error**4 / before.freedom + after.error**4 / after.freedom
    return Estimates(change, np.sqrt(variance), _ratio(variance**2, spread, otherwise=1))


def paired(base: Floats, new: Floats) -> Estimates:
    """Student's, on the difference in each round. Drift that is slower than a round cancels."""
    return means(new - base)


def at_equal_speed(base: Floats, new: Floats, slowness: Floats) -> Estimates:
    """An analysis of covariance: Welch's, on what is left of each row once a line in `slowness` is fitted.

    `slowness` has the columns of `base` and then those of `new`. Each row has a slope of its own, since a
    pass that sleeps does not slow down with the machine.
    """
    base_slowness, new_slowness = np.hsplit(slowness, [base.shape[1]])
    x, y = _within_sides(base_slowness, new_slowness), _within_sides(base, new)
    squares = (x * x).sum(axis=1)
    slope = _ratio((x * y).sum(axis=1), squares, otherwise=0)[:, None]
    rest = independent(base - slope * base_slowness, new - slope * new_slowness)
    freedom = slowness.shape[1] - 3
    kept = freedom / (freedom + 1)  # The slope takes one degree of freedom.
    slope_variance = _ratio(((y - slope * x) ** 2).sum(axis=1) / freedom, squares, otherwise=0)
    gap = new_slowness.mean(axis=1) - base_slowness.mean(axis=1)
    error = np.sqrt(rest.error**2 / kept + gap**2 * slope_variance)
    return Estimates(rest.change, error, rest.freedom * kept)


def means(values: Floats) -> Estimates:
    """The mean of each row, from two runs or more."""
    rows, runs = values.shape
    return Estimates(values.mean(axis=1), values.std(axis=1, ddof=1) / runs**0.5, np.full(rows, runs - 1.0))


def _within_sides(base: Floats, new: Floats) -> Floats:
    return np.hstack([side - side.mean(axis=1, keepdims=True) for side in (base, new)])


def _ratio(above: Floats, below: Floats, otherwise: float) -> Floats:
    ratios: Floats = np.divide(above, below, out=np.full(len(above), float(otherwise)), where=below > 0)
    return ratios
