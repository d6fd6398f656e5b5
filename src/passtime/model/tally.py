"""Collects one process's figures row by row, for readers written in Python."""

from collections import Counter
from collections.abc import Iterable

from passtime.model.names import Names
from passtime.model.process import Process
from passtime.model.tables import UNKNOWN, Stated, Tags, Times, amounts, indices
from passtime.model.tree import ROOT


class _Row:
    """Sums in which one unknown part makes the whole unknown."""

    __slots__ = ("allocated_bytes", "count", "ns")

    def __init__(self) -> None:
        self.ns = self.count = self.allocated_bytes = 0

    def add(self, ns: int, count: int | None, allocated_bytes: int | None = None) -> None:
        self.ns += ns
        self.count = _plus(self.count, count)
        self.allocated_bytes = _plus(self.allocated_bytes, allocated_bytes)


def _plus(total: int, part: int | None) -> int:
    return UNKNOWN if part is None or UNKNOWN in (total, part) else total + part


class Tally:
    """Rows may come in any order and any number of times. Nodes and labels are those of `names`."""

    def __init__(self, names: Names) -> None:
        self.names = names
        self._calls: dict[int, _Row] = {}
        self._subjects: dict[int, _Row] = {}
        self._tags: dict[tuple[int, int], _Row] = {}
        self._stated: dict[int, _Row] = {}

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
        self._calls.setdefault(node, _Row()).add(flat_ns, count, allocated_bytes)
        if subject_node != ROOT:
            self._tags.setdefault((node, subject_node), _Row()).add(flat_ns, count)
            self.add_subject(subject_node, flat_ns, 0)

    def add_subject(self, subject_node: int, flat_ns: int, count: int | None) -> None:
        """Add entries to a subject, and any time of it that is no pass's."""
        self._subjects.setdefault(subject_node, _Row()).add(flat_ns, count)

    def state(self, tool: str, name: str, total_ns: int, count: int | None = None) -> None:
        """Add to a total that has no place in the tree."""
        self._stated.setdefault(self.names.pass_label(tool, name), _Row()).add(total_ns, count)

    def fill(self, process: Process) -> Process:
        """Give `process` the figures, and return it."""
        process.calls = _times(self._calls)
        process.subjects = _times(self._subjects)
        process.tags = Tags(
            indices(node for node, _ in self._tags),
            indices(subject_node for _, subject_node in self._tags),
            amounts(row.ns for row in self._tags.values()),
            amounts(row.count for row in self._tags.values()),
        )
        if self._stated:
            process.stated = self._stated_table()
        return process

    def _stated_table(self) -> Stated:
        spans_ns: Counter[int] = Counter()
        spans_count: Counter[int] = Counter()
        for node, row in self._calls.items():
            path = self.names.calls.path(node)
            spans_count[path[-1]] += max(row.count, 0)
            for label in set(path):
                spans_ns[label] += row.ns
        table = Stated()
        for label, row in self._stated.items():
            table.label.append(label)
            table.total_ns.append(row.ns)
            table.count.append(row.count)
            table.excess_ns.append(max(row.ns - spans_ns[label], 0))
            if row.count == UNKNOWN and label not in spans_count:
                table.excess_count.append(UNKNOWN)
            else:
                table.excess_count.append(max(row.count - spans_count[label], 0))
        return table


def _times(rows: dict[int, _Row]) -> Times:
    allocated = amounts(row.allocated_bytes for row in rows.values())
    return Times(
        indices(rows),
        amounts(row.ns for row in rows.values()),
        amounts(row.count for row in rows.values()),
        allocated if max(allocated, default=UNKNOWN) != UNKNOWN else None,
    )
