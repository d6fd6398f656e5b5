"""The processes, for the timeline and its table."""

from collections import Counter
from typing import NamedTuple

from msgspec.structs import asdict

from passtime.analysis.budget.processes import ProcessRow, every_process
from passtime.analysis.decisions.replay import Replay, can_replay
from passtime.analysis.selection import Selection
from passtime.model.measures import TIME
from passtime.model.process import Process

_PASSES = 5
_BUSY = 0.25


class ProcessData(NamedTuple):
    process: int
    """An index into the profile's processes."""
    row: ProcessRow
    critical_ns: int | None
    """Its own time on the critical path, or None if it is not on it."""


class Processes:
    def __init__(self, selection: Selection) -> None:
        self._selection = selection
        profile = selection.profile
        self.has_timeline = profile.wall_ns is not None
        critical = Replay(profile).run().path if can_replay(profile) else {}
        self.rows = [
            ProcessData(at, row, critical.get(at)) for at, row in enumerate(every_process(selection))
        ]
        """The costliest first."""
        self.rows.sort(key=lambda data: -(data.row.work_ns or 0))
        self._children_ns = Counter[str | None]()
        for p in profile.processes:
            self._children_ns[p.parent_id] += _life_ns(p) if p.parent_id else 0
        tree = profile.names.calls
        labels = zip(map(selection.labels.__getitem__, tree.labels), selection.in_focus, strict=True)
        self._owners = tree.inherited(n if kept and n not in selection.hidden else None for n, kept in labels)
        """For each call node, the pass that is given its flat time."""

    def fields(self, data: ProcessData) -> dict[str, object]:
        p = self._selection.profile.processes[data.process]
        return {
            **asdict(data.row),
            "critical_ns": data.critical_ns,
            "is_driver": self._is_driver(p),
            "passes": self._costliest(p),
        }

    def _is_driver(self, process: Process) -> bool:
        """Whether it mostly waits for its children, and has few passes of its own or none."""
        life_ns = _life_ns(process)
        busy_ns = process.passes_ns if self._selection.measure is TIME else process.cpu_ns or 0
        is_idle = process.source is None or busy_ns < _BUSY * life_ns
        return is_idle and 2 * self._children_ns[process.id] > life_ns

    def _costliest(self, process: Process) -> list[dict[str, object]]:
        calls, times = self._selection.calls(process), Counter[int]()
        for node, ns in zip(calls.node, calls.flat_ns, strict=True):
            if ns and (label := self._owners[node]) is not None:
                times[label] += ns
        passes = self._selection.names.passes
        return [{"name": passes[label].name, "ns": ns} for label, ns in times.most_common(_PASSES)]


def _life_ns(process: Process) -> int:
    return (process.end_ns or 0) - (process.start_ns or 0)
