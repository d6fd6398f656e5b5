"""How closely the measures that are counted repeat, which lets one run a side decide."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from passtime.model.measures import ALLOCATION, COUNT, INSTRUCTIONS, Measure


class Repeatability(NamedTuple):
    """How far apart two runs of one build may be, as shares."""

    part_of_itself: float
    part_of_whole: float
    """A pass or a subject may differ by the sum of this and the one above."""
    whole: float

    def of_parts(self, parts: NDArray[np.float64], whole: float) -> NDArray[np.float64]:
        return self.part_of_itself * parts + self.part_of_whole * whole


REPEATABILITY: dict[Measure, Repeatability] = {
    INSTRUCTIONS: Repeatability(part_of_itself=0.001, part_of_whole=0.00001, whole=0.0002),
    ALLOCATION: Repeatability(part_of_itself=0.001, part_of_whole=0.00001, whole=0.001),
    COUNT: Repeatability(part_of_itself=0, part_of_whole=0, whole=0),
}
"""Time has none: its noise must be estimated from several runs."""
