"""Finds steps in a series of times, against the series' own noise.

Like rustc-perf and the LLVM compile-time tracker, it takes the noise from the changes between neighbouring
commits. Unlike them it then compares whole stretches of commits, so that one odd result is not a change.
A count of instructions has no odd results, so each commit is compared with the one before it.
"""

from collections.abc import Sequence
from itertools import pairwise
from math import sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import median_filter
from scipy.special import stdtrit

Series = NDArray[np.float64]

SHORTEST = 3
"""A level must hold for this many commits."""
FEWEST = 2 * SHORTEST

_OUTLIER_SIGMAS = 3.0
_LEAST_SIGMAS, _LEAST_STEP = 1.5, 0.01
"""Machines drift. However long it lasts, a step must be this large against the noise, and as a share."""
LEAST_JUMP = 0.002
"""Nearly every commit changes a count a little. Less than this share is not worth a report."""
_FEWEST_FOR_NOISE = 10
_MAD_TO_SIGMA, _MAD_EFFICIENCY = 1.4826, 0.37


class Step(NamedTuple):
    place: int
    """The index of the first value at the new level."""
    before_ns: float
    after_ns: float


def find_steps(times_ns: Sequence[float], resolution_ns: int, alpha: float) -> list[Step]:
    """`alpha` is the chance of any false step in this series."""
    if len(times_ns) < FEWEST:
        return []
    values = np.log(np.array(times_ns) + resolution_ns)
    rounding = resolution_ns / (float(np.median(times_ns)) + resolution_ns) / sqrt(12)
    sigma = max(_MAD_TO_SIGMA * float(np.median(np.abs(np.diff(values)))) / sqrt(2), rounding, 1e-4)
    smooth = values
    for _ in range(2):  # the first round leaves a bump where outliers are close together
        smooth = median_filter(smooth, size=2 * SHORTEST - 1, mode="reflect")
    smooth[:2], smooth[-2:] = np.median(values[:5]), np.median(values[-5:])
    calm = np.where(np.abs(values - smooth) > _OUTLIER_SIGMAS * sigma, smooth, values)
    bounds = _Search(calm, sigma, _threshold(len(values), alpha)).bounds()
    for at in range(1, len(bounds) - 1):
        bounds[at] = _settled(values, *bounds[at - 1 : at + 2], sigma=sigma)
    levels = [float(np.median(times_ns[start:end])) for start, end in pairwise(bounds)]
    steps = map(Step, bounds[1:-1], levels, levels[1:])
    least = max(_LEAST_SIGMAS * sigma, _LEAST_STEP)
    return [s for s in steps if abs(s.after_ns - s.before_ns) > max(resolution_ns, least * s.before_ns)]


def find_jumps(counts: Sequence[int], tolerances: Sequence[float], alpha: float) -> list[Step]:
    """For counts that each repeat within their tolerance.

    Those of some compilers do not, as where threads race. A long series shows that as noise of its own.
    """
    least = LEAST_JUMP
    if len(counts) >= _FEWEST_FOR_NOISE:
        changes = np.diff(np.log1p(np.array(counts, float)))
        sigma = _MAD_TO_SIGMA * float(np.median(np.abs(changes - np.median(changes))))
        least = max(least, _threshold(len(counts), alpha) * sigma)
    return [
        Step(place, before, after)
        for place, (before, after) in enumerate(pairwise(counts), start=1)
        if abs(after - before) > max(least * min(before, after), *tolerances[place - 1 : place + 1])
    ]


def _threshold(count: int, alpha: float) -> float:
    """In standard deviations, as estimated from `count` values, for the largest of that many scores."""
    freedom = max(_MAD_EFFICIENCY * count, count**0.8)
    return float(stdtrit(freedom, 1 - alpha / count / 2))


def _settled(values: Series, start: int, place: int, end: int, *, sigma: float) -> int:
    """Smoothing moves an edge that has an outlier near it, so the edge is placed again on the raw values.

    An outlier is as far from one level as from the other, and does not pull either way.
    """
    levels = np.median(values[start:place]), np.median(values[place:end])
    reach = max(_OUTLIER_SIGMAS * sigma, abs(levels[1] - levels[0]) / 2)
    before, after = (np.minimum(np.abs(values[start:end] - level), reach) ** 2 for level in levels)
    costs = np.cumsum(before - after)[SHORTEST - 1 : end - start - SHORTEST]
    return start + SHORTEST + int(np.argmin(costs))


class _Search:
    def __init__(self, values: Series, sigma: float, threshold: float) -> None:
        self._sums = np.concatenate([[0.0], np.cumsum(values)])
        self._sigma = sigma
        self._threshold = threshold

    def bounds(self) -> list[int]:
        """Where the levels start, and the end of the series."""
        size = len(self._sums) - 1
        bounds, pending = [0, size], [(0, size)]
        while pending:
            start, end = pending.pop()
            if (split := self._best_split_within(start, end)) is not None:
                bounds.append(split)
                pending += [(start, split), (split, end)]
        bounds.sort()
        # A split that was found across other steps may be misplaced, or needless now that they are known.
        place = 1
        while place < len(bounds) - 1:
            score, bounds[place] = self._best_split(bounds[place - 1], bounds[place + 1])
            if score:
                place += 1
            else:
                del bounds[place]
        return bounds

    def _best_split_within(self, start: int, end: int) -> int | None:
        """Shorter windows too, since a step that is later undone hardly moves the means of a long one."""
        best, width = self._best_split(start, end), (end - start) // 2
        while width >= 2 * FEWEST:
            starts = [*range(start, end - width, width // 2), end - width]
            best = max(best, *(self._best_split(first, first + width) for first in starts))
            width //= 2
        return best[1] if best[0] else None

    def _best_split(self, start: int, end: int) -> tuple[float, int]:
        """Its score, which is 0 if it is no step, and its place."""
        places = np.arange(start + SHORTEST, end - SHORTEST + 1)
        if not len(places):
            return 0.0, start
        left, right = places - start, end - places
        sizes = np.abs(
            (self._sums[end] - self._sums[places]) / right - (self._sums[places] - self._sums[start]) / left
        )
        scores = sizes / (self._sigma * np.sqrt(1 / left + 1 / right))
        best = int(np.argmax(scores))
        is_step = scores[best] > self._threshold and sizes[best] > max(
            _LEAST_SIGMAS * self._sigma, _LEAST_STEP
        )
        return float(scores[best]) if is_step else 0.0, int(places[best])
