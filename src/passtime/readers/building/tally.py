"""Collects one process's figures and makes its tables. Every reader that is written in Python uses it."""

from collections import Counter
from collections.abc import Iterable
from itertools import repeat
from typing import TypeVar

from passtime.model.names import Names
from passtime.model.process import Process, Source
from passtime.model.sums import sum_if_known
from passtime.model.tables import UNKNOWN, IntArray, Stated, Tags, Times, amounts, capped, indices
from passtime.model.tree import ROOT
from passtime.readers.building.proportion import scaled_to_fit

_NO_TIMES, _NO_TAGS, _NO_STATED = Times(), Tags(), Stated()
"""Shared, since a log can hold a hundred thousand small reports."""
_UNKNOWN = amounts([UNKNOWN])

_Key = TypeVar("_Key")
Figures = dict[int, int]


class Tally:
    """Rows may come in any order and any number of times. Nodes and labels are those of `names`.

    A reader that has whole columns gives them at the start, which saves a call for each row. The tally
    then owns them. A count or a size that is not given is unknown.
    """

    def __init__(
        self,
        names: Names,
        flat_ns: Figures | None = None,
        counts: Figures | None = None,
        allocated: Figures | None = None,
        stated_ns: Figures | None = None,
        stated_counts: Figures | None = None,
    ) -> None:
        """The first three columns are by call node, and the stated ones by label."""
        self.names = names
        self._flat_ns, self._counts, self._allocated = flat_ns or {}, counts or {}, allocated or {}
        self._stated_ns, self._stated_counts = stated_ns or {}, stated_counts or {}
        self._subject_ns: Figures = {}
        self._subject_counts: Figures = {}
        self._tag_ns: dict[tuple[int, int], int] = {}
        self._tag_counts: dict[tuple[int, int], int] = {}
        self._tag_allocated: dict[tuple[int, int], int] = {}

    @property
    def passes_ns(self) -> int:
        return sum(self._flat_ns.values())

    def call_node(self, tool: str, path: Iterable[str]) -> int:
        """The node for a stack of pass names, outermost first."""
        node = ROOT
        for name in path:
            node = self.names.enter_pass(node, self.names.pass_label(tool, name))
        return node

    def subject_node(self, kind: str, name: str, inside: int = ROOT) -> int:
        return self.names.enter_subject(inside, self.names.subject_label(kind, name))

    def add(
        self,
        node: int,
        flat_ns: int,
        count: int | None = None,
        *,
        subject_node: int = ROOT,
        allocated_bytes: int | None = None,
    ) -> None:
        """Add flat time and entries to a call node, and tag them with a subject if one is given."""
        if allocated_bytes is not None or self._allocated:
            _add_size(self._allocated, self._flat_ns, node, allocated_bytes)
            if subject_node != ROOT:
                _add_size(self._tag_allocated, self._tag_ns, (node, subject_node), allocated_bytes)
        _add(self._flat_ns, self._counts, node, flat_ns, count)
        if subject_node != ROOT:
            _add(self._tag_ns, self._tag_counts, (node, subject_node), flat_ns, count)
            _add(self._subject_ns, self._subject_counts, subject_node, flat_ns, 0)

    def add_subject(self, subject_node: int, flat_ns: int, count: int | None) -> None:
        """Add entries to a subject, and any time of it that is no pass's."""
        _add(self._subject_ns, self._subject_counts, subject_node, flat_ns, count)

    def state(self, tool: str, name: str, total_ns: int, count: int | None = None) -> None:
        """Add to a total that has no place in the tree."""
        _add(self._stated_ns, self._stated_counts, self.names.pass_label(tool, name), total_ns, count)

    def state_if_larger(self, tool: str, totals_ns: dict[str, int]) -> None:
        """State those of the totals that are more than the rows so far account for."""
        totals = {self.names.pass_label(tool, name): ns for name, ns in totals_ns.items()}
        spans_ns = self._spans_ns(totals)
        self._stated_ns |= {label: ns for label, ns in totals.items() if ns > spans_ns[label]}

    def build(self, program: str, source: Source, work_ns: int | None, subject_node: int = ROOT) -> Process:
        """A new process. Passes that exceed its work are scaled down, and what they leave is unattributed.

        If a subject is given, all the passes are its work, and it was entered once.
        """
        process = _new_process(program, source, _NO_TIMES, _NO_STATED)
        passes_ns = self.passes_ns
        if work_ns is not None:
            if passes_ns > work_ns:
                self._flat_ns = scaled_to_fit(self._flat_ns, work_ns)
                passes_ns = self.passes_ns
            process.unattributed_ns = work_ns - passes_ns
        if subject_node == ROOT:
            return self.fill(process)
        self.add_subject(subject_node, passes_ns, 1)
        calls = self.fill(process).calls
        subject_nodes = indices([subject_node]) * len(calls.node)
        process.tags = Tags(calls.node, subject_nodes, calls.flat_ns, calls.count, calls.allocated_bytes)
        return process

    def fill(self, process: Process) -> Process:
        """Give the figures to a process that exists already, and return it."""
        process.calls = _times(self._flat_ns, self._counts, self._allocated)
        process.subjects = _times(self._subject_ns, self._subject_counts, {})
        process.tags = _NO_TAGS
        if tags := self._tag_ns:
            nodes, subject_nodes = map(indices, zip(*tags, strict=True))
            counts, sizes = capped(self._tag_counts.values()), _sizes(tags, self._tag_allocated)
            process.tags = Tags(nodes, subject_nodes, capped(tags.values()), counts, sizes)
        if self._stated_ns:
            process.stated = self._stated_table()
        return process

    def _stated_table(self) -> Stated:
        labels = indices(list(self._stated_ns))
        totals, counts = capped(self._stated_ns.values()), _beside(self._stated_ns, self._stated_counts)
        tree = self.names.calls
        # Most reports have no spans of stated passes, and this takes far less than a walk up from every node.
        if self._stated_ns.keys().isdisjoint([tree.labels[n] for n in tree.with_ancestors(self._flat_ns)]):
            return Stated(labels, totals, counts, totals, counts)
        spans_ns, spans_count = self._spans_ns(self._stated_ns), Counter[int]()
        for node in self._flat_ns:
            spans_count[tree.labels[node]] += max(self._counts.get(node, 0), 0)
        excess_ns = [max(ns - spans_ns[label], 0) for label, ns in self._stated_ns.items()]
        excess_counts = [
            max(count - spans_count[label], 0) if label in spans_count else count
            for label, count in zip(labels, counts, strict=True)
        ]
        return Stated(labels, totals, counts, capped(excess_ns), capped(excess_counts))

    def _spans_ns(self, by_label: Figures) -> Counter[int]:
        """The cumulative time that the tree has for each of these passes."""
        spans_ns: Counter[int] = Counter()
        for node, ns in self._flat_ns.items():
            for label in by_label.keys() & self.names.calls.path(node):
                spans_ns[label] += ns
        return spans_ns


def from_columns(
    program: str, source: Source, nodes: IntArray, flat_ns: list[int], labels: IntArray, stated_ns: list[int]
) -> Process:
    """As a tally would build it, but faster, from rows without counts. No stated pass may be in the tree."""
    calls = Times(nodes, capped(flat_ns), _UNKNOWN * len(nodes))
    if not labels:
        return _new_process(program, source, calls, _NO_STATED)
    totals, counts = capped(stated_ns), _UNKNOWN * len(labels)
    return _new_process(program, source, calls, Stated(labels, totals, counts, totals, counts))


def _new_process(program: str, source: Source, calls: Times, stated: Stated) -> Process:
    return Process(
        program=program, source=source, calls=calls, subjects=_NO_TIMES, tags=_NO_TAGS, stated=stated
    )


def _add(times: dict[_Key, int], counts: dict[_Key, int], key: _Key, ns: int, count: int | None) -> None:
    if key in times:
        times[key] += ns
        counts[key] = sum_if_known(counts.get(key), count)
    else:
        times[key], counts[key] = ns, UNKNOWN if count is None else count


def _add_size(sizes: dict[_Key, int], times: dict[_Key, int], key: _Key, size: int | None) -> None:
    """Call it before the row's time is added."""
    sizes[key] = sum_if_known(sizes.get(key) if key in times else 0, size)


def _sizes(keys: dict[_Key, int], sizes: dict[_Key, int]) -> IntArray | None:
    return _beside(keys, sizes) if sizes and any(map(UNKNOWN.__ne__, sizes.values())) else None


def _times(flat_ns: Figures, counts: Figures, allocated: Figures) -> Times:
    if not flat_ns:
        return _NO_TIMES
    sizes = _sizes(flat_ns, allocated)
    return Times(indices(list(flat_ns)), capped(flat_ns.values()), _beside(flat_ns, counts), sizes)


def _beside(keys: dict[_Key, int], figures: dict[_Key, int]) -> IntArray:
    return capped(map(figures.get, keys, repeat(UNKNOWN))) if figures else _UNKNOWN * len(keys)
