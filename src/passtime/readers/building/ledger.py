"""Where a scanner enters the reports that it has read: their nodes, their processes and their faults.

A log can hold a hundred thousand small reports with the same names, which is too many for a Tally each.
"""

from collections.abc import Iterable, Mapping
from functools import cache

from passtime.model import limits
from passtime.model.process import Process
from passtime.model.profile import Profile
from passtime.model.tables import UNKNOWN, IntArray, Stated, Tags, Times, amounts, indices
from passtime.model.tree import ROOT

PATIENCE = 200
"""After this many lines of other output, an open report is taken to have ended."""

_MOST_LINES_NAMED = 6
_LARGEST = (1 << 63) - 1

Figures = Mapping[int, int]
"""By call node."""


class Ledger:
    def __init__(self, profile: Profile, log_name: str) -> None:
        self.names = names = profile.names
        self._profile = profile
        self._log_name = log_name
        self._faults: dict[str, list[int]] = {}
        depths = {ROOT: 0}

        @cache
        def node(tool: str, name: str, parent: int = ROOT) -> int:
            known, label = len(names.passes), names.pass_label(tool, name)
            # A new pass cannot be open already, and looking would take a step for each level.
            entered = names.calls.child(parent, label) if label == known else names.enter_pass(parent, label)
            limits.DEPTH.check(depths.setdefault(entered, depths.get(parent, 0) + 1))
            return entered

        self.node = node

    def subject(self, kind: str, name: str) -> int:
        return self.names.nesting.child(ROOT, self.names.subject_label(kind, name))

    def add(self, process: Process) -> None:
        self._profile.processes.append(process)

    def state(self, process: Process, totals_ns: Mapping[str, int]) -> None:
        """State those of the totals, by pass, that are more than the process's tree accounts for."""
        calls, tree = process.calls, self.names.calls
        excess = {self.names.pass_label(process.program, name): ns for name, ns in totals_ns.items()}
        totals = excess.copy()
        for node, ns in zip(calls.node, calls.flat_ns, strict=True):
            for label in excess.keys() & tree.path(node):
                excess[label] -= ns
        labels = indices(label for label, ns in excess.items() if ns > 0)
        process.stated = Stated(
            labels,
            amounts(totals[label] for label in labels),
            amounts([UNKNOWN]) * len(labels),
            amounts(excess[label] for label in labels),
            amounts([0]) * len(labels),
        )

    def warn(self, number: int, fault: str) -> None:
        lines = self._faults.setdefault(fault, [])
        if len(lines) <= _MOST_LINES_NAMED and number not in lines:
            lines.append(number)

    def close(self) -> None:
        """Give each kind of fault one warning."""
        for fault, (first, *others) in self._faults.items():
            shown = [
                *map(str, others[: _MOST_LINES_NAMED - 1]),
                *["..."] * (len(others) // _MOST_LINES_NAMED),
            ]
            also = f" (also {', '.join(shown)})" if shown else ""
            self._profile.notices.add(f"{self._log_name}:{first}{also}: {fault}")


def times(flat_ns: Figures, counts: Figures | None = None, allocated: Figures | None = None) -> Times:
    """The mappings have the same keys in the same order."""
    return Times(
        indices(list(flat_ns)),
        column(flat_ns.values()),
        amounts([UNKNOWN]) * len(flat_ns) if counts is None else column(counts.values()),
        None if allocated is None else column(allocated.values()),
    )


def tag_all(process: Process, subject_node: int) -> None:
    """Make all of a process's passes the work of one subject, which was entered once."""
    calls = process.calls
    process.tags = Tags(calls.node, indices([subject_node]) * len(calls.node), calls.flat_ns, calls.count)
    process.subjects = times({subject_node: process.passes_ns}, {subject_node: 1})


def fitted(parts: dict[int, int], whole: int) -> dict[int, int]:
    """The parts, scaled down if they add up to more than the whole."""
    total = sum(parts.values())
    return parts if total <= whole else {key: part * whole // total for key, part in parts.items()}


def column(values: Iterable[int]) -> IntArray:
    """Only a damaged log has figures too large to store. They are capped."""
    figures = list(values)
    try:
        return amounts(figures)
    except OverflowError:
        return amounts(min(figure, _LARGEST) for figure in figures)
