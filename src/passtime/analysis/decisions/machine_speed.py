"""How slow the machine was in each run, as told by the passes that did not change.

A busy neighbour slows all the passes of a run together. So a pass's ratio to the others is far steadier
than its time. A change of the build that moves most passes looks the same, but follows the sides.
"""

import numpy as np
from numpy.typing import NDArray

from passtime.analysis.decisions.estimates import Floats, independent, paired

_MOST_REFERENCES = 40
_FEWEST_REFERENCES = 3
_FEWEST_RUNS = 3
_LEAST_STEPS = 20
"""A time of fewer steps of its clock says more of rounding than of speed."""
_CHANGED = 0.01
"""The level at which a pass is taken to have changed, and so to be no reference."""
_SHARED_CHANGE = 0.05
"""The level at which the references are taken to have changed together."""


def slowness(base: Floats, new: Floats, steps: Floats, is_paired: bool) -> Floats | None:
    """For each row and run, a factor near 1 that the other rows share. The columns of `base` come first.

    None if too few rows or runs tell it, or if it differs between the sides by more than chance.
    """
    runs, values = base.shape[1], np.hstack([base, new])
    usable = np.flatnonzero(values.min(axis=1) >= _LEAST_STEPS * np.maximum(steps, 1))
    if len(usable) < _FEWEST_REFERENCES or min(runs, new.shape[1]) < _FEWEST_RUNS:
        return None
    largest = usable[np.argsort(-values[usable].sum(axis=1), kind="stable")[:_MOST_REFERENCES]]
    logs = np.log(values[largest])
    logs -= logs.mean(axis=1, keepdims=True)
    is_steady = _are_steady(logs, runs)
    if 2 * is_steady.sum() <= len(largest):
        return None
    references, logs = largest[is_steady], logs[is_steady]
    shared = np.median(logs, axis=0, keepdims=True)
    if _follows_the_sides(shared, runs, is_paired):
        return None
    factors: Floats = np.repeat(np.exp(shared), len(values), axis=0)
    for place, row in enumerate(references):  # No row may explain its own noise.
        factors[row] = np.exp(np.median(np.delete(logs, place, axis=0), axis=0))
    return factors


def _are_steady(logs: Floats, base_runs: int) -> NDArray[np.bool_]:
    """Whether each row moved between the sides as the median row did, however large it is."""
    base, new = np.hsplit(logs, [base_runs])
    shifts = new.mean(axis=1) - base.mean(axis=1)
    within = np.hstack([side - side.mean(axis=1, keepdims=True) for side in (base, new)])
    own_noise = independent(*np.hsplit(within - within.mean(axis=0), [base_runs]))
    # The median has noise of its own, which matters where there are few rows.
    margins = own_noise.margins(_CHANGED) * np.sqrt(1 + 3 / len(logs))
    is_steady: NDArray[np.bool_] = np.abs(shifts - np.median(shifts)) <= margins
    return is_steady


def _follows_the_sides(shared: Floats, base_runs: int, is_paired: bool) -> bool:
    base, new = np.hsplit(shared, [base_runs])
    ways = [independent(base, new), *([paired(base, new)] if is_paired else [])]
    return any(abs(way.change[0]) > way.margins(_SHARED_CHANGE)[0] for way in ways)
