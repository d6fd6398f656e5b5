"""From the CPU times of a few compiles, with and without a change, to what the whole build would save."""

from collections.abc import Sequence
from math import log, sqrt
from typing import NamedTuple

from scipy.special import stdtrit

_USUAL_SPREAD, _ITS_WEIGHT = 0.05, 3
"""A few timings can agree by chance, so they are joined by so many that differ by the usual share."""


class Pair(NamedTuple):
    """Two figures that should be in proportion."""

    measured: float
    expected: float


class Ratio(NamedTuple):
    value: float
    spread: float
    """Of one pair's ratio, as a share of the value."""
    size: int

    @property
    def variance(self) -> float:
        return self.spread**2 / self.size


def ratio_of(pairs: Sequence[Pair], usual_spread: float = _USUAL_SPREAD) -> Ratio:
    value = sum(pair.measured for pair in pairs) / sum(pair.expected for pair in pairs)
    squares = sum(log(pair.measured / (value * pair.expected)) ** 2 for pair in pairs)
    spread = sqrt((squares + _ITS_WEIGHT * usual_spread**2) / (len(pairs) - 1 + _ITS_WEIGHT))
    return Ratio(value, spread, len(pairs))


def saving(
    work: float, sample: Sequence[Pair], others: float, added: float, speed: Ratio, *, is_paired: bool
) -> tuple[int, tuple[int, int]]:
    """The saving and its 95% interval, in the profile's nanoseconds.

    `sample` has what is left of some of the `work`, beside its prediction. That corrects `others`, the
    prediction for the rest. `added` is new work. `speed` is of plain compiles against the profile. It shows
    how noisy the machine is, and a sample that is not paired with plain compiles rests on it.
    """
    ratio = ratio_of(sample, max(speed.spread, _USUAL_SPREAD))
    left = sum(pair.measured for pair in sample) + ratio.value * others + added
    error = sqrt(ratio.variance + (0 if is_paired else speed.variance))
    margin = float(stdtrit(len(sample) - 1 + _ITS_WEIGHT, 0.975)) * left * error
    return round(work - left), (round(work - left - margin), round(work - max(left - margin, 0)))


def spread_sample(weights: Sequence[float], size: int) -> list[int]:
    """The places at even steps along the sum of the weights, so large and small items get their share."""
    order, total = sorted(range(len(weights)), key=weights.__getitem__), sum(weights)
    chosen, passed = [], 0.0
    for place in order:
        steps = int(size * passed / total + 0.5)
        passed += weights[place]
        if int(size * passed / total + 0.5) > steps:
            chosen.append(place)
    return chosen
