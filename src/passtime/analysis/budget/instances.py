"""The members of each set of templates or functions."""

import numpy as np
from numpy.typing import NDArray

from passtime.analysis.budget.subject_figures import SubjectFigures
from passtime.model.columns import collapse


class Instances:
    def __init__(self, members: SubjectFigures) -> None:
        numbers, sets = collapse(list(members.names))
        self._members, self._numbers = members, {name: number for number, name in enumerate(sets)}
        present = np.flatnonzero(
            np.array(members.counts, dtype=bool) | np.array(members.cumulative_ns, dtype=bool)
        )
        self._members_by_set = present[np.argsort(np.array(numbers)[present], kind="stable")]
        self._starts = np.searchsorted(np.array(numbers)[self._members_by_set], np.arange(len(sets) + 1))
        self._flat_ns = np.array(members.flat_ns, dtype=float)

    def count(self, name: str) -> int:
        return len(self._of(name))

    def costliest(self, name: str, most: int) -> dict[str, int]:
        """By flat time."""
        own = self._of(name)
        costs = self._flat_ns[own]
        leading = own[costs >= np.partition(costs, -most)[-most]] if len(own) > most else own
        times = ((self._members.names[each], self._members.flat_ns[each]) for each in leading.tolist())
        return dict(sorted(times, key=lambda pair: (-pair[1], pair[0]))[:most])

    def _of(self, name: str) -> NDArray[np.intp]:
        at = self._numbers.get(name)
        return self._members_by_set[slice(0) if at is None else slice(*self._starts[at : at + 2])]
