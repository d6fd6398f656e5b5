"""The table of passes against the subjects of one kind, made in one sweep over the profile.

Asking `--focus PASS --by KIND` of each pass in turn gives the same figures, but takes a sweep for each.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from passtime.analysis.budget.front_and_back import FrontAndBack, front_and_back_nodes
from passtime.analysis.kinds import shown_names, whole_subjects
from passtime.analysis.selection import Selection
from passtime.model.names import Pass
from passtime.model.process import WHOLE_KINDS
from passtime.model.tree import ROOT

_NONE = -1
_Numbers = NDArray[np.int64]


class Crossing:
    """Holds what is the same for every kind: which passes are open, and innermost, at each call node."""

    def __init__(self, selection: Selection) -> None:
        self.selection = selection
        tree = selection.profile.names.calls
        tagged: set[int] = set()
        for process in selection.profile.processes:
            is_whole = any(map(process.whole_subject, WHOLE_KINDS))
            tagged.update(process.calls.node if is_whole else process.tags.node)
        opened: list[tuple[int, int]] = []
        innermost: list[tuple[int, int]] = []
        for node in tagged:
            labels, above = [], node
            while above != ROOT and selection.in_focus[above]:
                if (label := selection.labels[tree.labels[above]]) not in selection.hidden:
                    labels.append(label)
                above = tree.parents[above]
            opened += ((label, node) for label in set(labels))
            innermost += ((label, node) for label in labels[:1])
        shape = len(selection.names.passes), len(tree)
        self.opened, self.innermost = _incidence(opened, shape), _incidence(innermost, shape)
        self.ends = np.array(front_and_back_nodes(selection), dtype=np.int64)


class KindCrossing:
    """A subject's time is its flat time: that during which it was the innermost of its kind."""

    def __init__(self, crossing: Crossing, kind: str, shown: dict[int, str] | None = None) -> None:
        selection = crossing.selection
        self._passes = selection.names.passes
        shown = shown or shown_names(selection.profile, kind)
        wholes = sorted(whole_subjects(selection.profile, kind))
        self._names = list(dict.fromkeys([*shown.values(), *wholes]))
        self._numbers = {name: number for number, name in enumerate(self._names)}
        times = csr_array((crossing.opened.shape[1], len(self._names)), dtype=np.int64)
        if parts := list(self._entries(selection, kind, shown)):
            nodes, subjects, ns = map(np.concatenate, zip(*parts, strict=True))
            kept = subjects != _NONE
            times = csr_array((ns[kept], (nodes[kept], subjects[kept])), shape=times.shape)
        self._by_pass = (crossing.opened @ times).tocsr()
        self._by_subject = (crossing.innermost @ times).T.tocsr()
        self._by_end = times.T @ crossing.ends.T

    def subjects_of(self, label: int, most: int) -> list[tuple[str, int]]:
        """The costliest subjects while a pass was open."""
        return _largest(self._by_pass, label, most, self._names)

    def passes_of(self, name: str, most: int) -> list[tuple[Pass, int]]:
        """The passes with the most flat time on a subject."""
        return _largest(self._by_subject, self._numbers[name], most, self._passes)

    def subject_count(self, label: int) -> int:
        return _count(self._by_pass, label)

    def pass_count(self, name: str) -> int:
        return _count(self._by_subject, self._numbers[name])

    def front_and_back(self, name: str) -> FrontAndBack | None:
        """None if none of the subject's flat time is known to be in either end."""
        front, back = map(int, self._by_end[self._numbers[name]])
        return FrontAndBack(front, back) if front or back else None

    def _entries(
        self, selection: Selection, kind: str, shown: dict[int, str]
    ) -> Iterator[tuple[_Numbers, _Numbers, _Numbers]]:
        """Columns of call nodes, subjects and times."""
        nesting = selection.profile.names.nesting
        found = nesting.inherited(self._numbers[shown[n]] if n in shown else None for n in nesting.labels)
        innermost = _numbers([_NONE if number is None else number for number in found])
        chosen = np.array(selection.in_subjects or [], dtype=bool)
        for process in selection.profile.processes:
            tags = process.tags
            nodes, places, ns = _numbers(tags.node), _numbers(tags.subject_node), _numbers(tags.flat_ns)
            if not selection.takes_whole(process):
                ns = ns * chosen[places]
            subjects = innermost[places]
            yield nodes, subjects, ns
            if (whole := process.whole_subject(kind)) is not None:
                # It has all the time that no subject of its kind inside it has.
                own, calls = self._numbers[whole], selection.calls(process)
                yield _numbers(calls.node), np.full(len(calls.node), own), _numbers(calls.flat_ns)
                yield nodes, np.where(subjects == _NONE, _NONE, own), -ns


def _numbers(values: Sequence[int]) -> _Numbers:
    return np.array(values, dtype=np.int64)


def _incidence(pairs: list[tuple[int, int]], shape: tuple[int, int]) -> Any:
    rows, columns = np.array(pairs, dtype=np.int64).reshape(-1, 2).T
    return csr_array((np.ones(len(pairs), dtype=np.int64), (rows, columns)), shape=shape)


def _count(matrix: Any, row: int) -> int:
    return int(np.count_nonzero(matrix.data[matrix.indptr[row] : matrix.indptr[row + 1]] > 0))


def _largest(matrix: Any, row: int, most: int, names: Sequence[Any]) -> list[tuple[Any, int]]:
    span = slice(matrix.indptr[row], matrix.indptr[row + 1])
    times, columns = matrix.data[span], matrix.indices[span]
    best = np.argpartition(-times, most)[:most] if len(times) > most else range(len(times))
    pairs = [(names[columns[place]], int(times[place])) for place in best if times[place] > 0]
    return sorted(pairs, key=lambda pair: (-pair[1], pair[0]))
