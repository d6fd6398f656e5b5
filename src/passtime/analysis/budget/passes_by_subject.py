"""The table of passes against the subjects of one kind, made in one sweep over the profile.

Asking `--focus PASS --by KIND` of each pass in turn gives the same figures, but takes a sweep for each.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress, count
from operator import mul
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from passtime.analysis.budget.front_and_back import FrontAndBack, front_and_back_nodes
from passtime.analysis.budget.subject_figures import SubjectFigures
from passtime.analysis.kinds import whole_subjects
from passtime.analysis.selection import Selection
from passtime.model.columns import distinct
from passtime.model.names import Pass
from passtime.model.process import Process
from passtime.model.sums import summed_tags
from passtime.model.tables import Tags, amounts
from passtime.model.tree import ROOT

_NONE = -1
_Numbers = NDArray[np.int64]


class Crossing:
    """Holds what is the same for every kind: which passes are open, and innermost, at each call node."""

    def __init__(self, selection: Selection) -> None:
        self.selection = selection
        tree, stored = selection.profile.names.calls, selection.profile.stored_sums
        is_stored = stored and selection.in_subjects is None
        self.tags = (
            stored.tags
            if stored and is_stored
            else summed_tags([_tags(selection, p) for p in selection.profile.processes])
        )
        tagged = distinct(
            len(tree), [*(process.calls.node for process in selection.profile.processes), self.tags.node]
        )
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

    def __init__(
        self,
        crossing: Crossing,
        kind: str,
        figures: SubjectFigures | None = None,
        asked: Iterable[str] | None = None,
    ) -> None:
        """`asked` are the subjects whose passes will be asked for, if that is known."""
        selection = crossing.selection
        self._passes = selection.names.passes
        figures = figures or SubjectFigures(selection, kind)
        wholes = sorted(whole_subjects(selection.profile, kind))
        self._names = list(dict.fromkeys([*figures.names, *wholes])) if wholes else figures.names
        named = chain(wholes, self._names if asked is None else asked)
        self._numbers = dict(compress(zip(self._names, count()), map(set(named).__contains__, self._names)))
        nodes, subjects, ns = map(np.concatenate, zip(*self._entries(crossing, kind, figures), strict=True))
        kept, shape = subjects != _NONE, (crossing.opened.shape[1], len(self._names))
        times = csr_array((ns[kept], (nodes[kept], subjects[kept])), shape=shape)
        self._opened, self._times = crossing.opened, times
        self._by_subject = (crossing.innermost @ times).T.tocsr()
        self._by_end = times.T @ crossing.ends.T

    def subjects_of(self, label: int, most: int) -> tuple[list[tuple[str, int]], int]:
        """The costliest subjects while a pass was open, and how many there are in all."""
        row = self._opened[[label]] @ self._times
        return _largest(row, 0, most, self._names), _count(row, 0)

    def passes_of(self, name: str, most: int) -> list[tuple[Pass, int]]:
        """The passes with the most flat time on a subject."""
        return _largest(self._by_subject, self._numbers[name], most, self._passes)

    def pass_count(self, name: str) -> int:
        return _count(self._by_subject, self._numbers[name])

    def front_and_back(self, name: str) -> FrontAndBack | None:
        """None if none of the subject's flat time is known to be in either end."""
        front, back = map(int, self._by_end[self._numbers[name]])
        return FrontAndBack(front, back) if front or back else None

    def _entries(
        self, crossing: Crossing, kind: str, figures: SubjectFigures
    ) -> Iterator[tuple[_Numbers, ...]]:
        """Columns of call nodes, subjects and times."""
        selection = crossing.selection
        innermost = np.append(_numbers(figures.tree.labels), _NONE)[
            _numbers(figures.moved)
        ]  # The last serves ROOT.

        def entries(tags: Tags) -> tuple[_Numbers, ...]:
            return _numbers(tags.node), innermost[_numbers(tags.subject_node)], _numbers(tags.flat_ns)

        yield entries(crossing.tags if figures.names else Tags())
        for process in selection.profile.processes:
            if (whole := process.whole_subject(kind)) is not None:
                # It has all the time that no subject of its kind inside it has.
                own, calls = self._numbers[whole], selection.calls(process)
                yield _numbers(calls.node), np.full(len(calls.node), own), _numbers(calls.flat_ns)
                if figures.names:
                    nodes, subjects, ns = entries(_tags(selection, process))
                    yield nodes, np.where(subjects == _NONE, _NONE, own), -ns


def _tags(selection: Selection, process: Process) -> Tags:
    tags, chosen = process.tags, selection.in_subjects
    if chosen is None or selection.takes_whole(process):
        return tags
    flat_ns = amounts(map(mul, tags.flat_ns, map(chosen.__getitem__, tags.subject_node)))
    return Tags(tags.node, tags.subject_node, flat_ns, tags.count)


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
