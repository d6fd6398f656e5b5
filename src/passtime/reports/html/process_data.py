"""The processes, for the timeline and its table."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import asdict

from passtime.analysis.budget.processes import ProcessRow, every_process
from passtime.analysis.decisions.replay import Replay, can_replay
from passtime.analysis.kinds import FILE
from passtime.analysis.selection import Selection
from passtime.model.measures import TIME
from passtime.model.process import Process
from passtime.reports.html.addresses import ids_of
from passtime.reports.html.links import Links, cost_list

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
        in_time = sorted(self.rows, key=lambda data: data.row.start_ns or 0)
        ids = ids_of(_name(data.row) for data in in_time)
        self._ids = dict(zip((data.process for data in in_time), ids, strict=True))
        self._children_ns = Counter[str | None]()
        for p in profile.processes:
            self._children_ns[p.parent_id] += _life_ns(p) if p.parent_id else 0
        tree = profile.names.calls
        labels = zip(map(selection.labels.__getitem__, tree.labels), selection.in_focus, strict=True)
        self._owners = tree.inherited(n if kept and n not in selection.hidden else None for n, kept in labels)
        """For each call node, the pass that is given its flat time."""

    def fields(self, rows: Sequence[ProcessData], links: Links) -> list[dict[str, object]]:
        """Processes that would have the same label are told apart by their pids."""
        subjects = [links.to_path(row.file).label if row.file else row.crate for _, row, _ in rows]
        labels = [(data.row.program, subject) for data, subject in zip(rows, subjects, strict=True)]
        uses, fields = Counter(labels), []
        for (at, row, critical_ns), label in zip(rows, labels, strict=True):
            p = self._selection.profile.processes[at]
            pid = f"(pid {row.pid})" if uses[label] > 1 and row.pid is not None else None
            fields.append(
                {
                    **asdict(row),
                    "id": self._ids[at],
                    "name": _name(row),
                    "label": " ".join(filter(None, (*label, pid))),
                    "subject": label[1],
                    "href": links.address_of(FILE, row.file) if row.file else None,
                    "critical_ns": critical_ns,
                    "is_driver": self._is_driver(p),
                    "passes": self._costliest(p, links),
                }
            )
        return fields

    def _is_driver(self, process: Process) -> bool:
        """Whether it mostly waits for its children, and has few passes of its own or none."""
        life_ns = _life_ns(process)
        busy_ns = process.passes_ns if self._selection.measure is TIME else process.cpu_ns or 0
        is_idle = process.source is None or busy_ns < _BUSY * life_ns
        return is_idle and 2 * self._children_ns[process.id] > life_ns

    def _costliest(self, process: Process, links: Links) -> dict[str, object]:
        calls, times = self._selection.calls(process), Counter[int]()
        for node, ns in zip(calls.node, calls.flat_ns, strict=True):
            if ns and (label := self._owners[node]) is not None:
                times[label] += ns
        passes = self._selection.names.passes
        return cost_list(((links.to_pass(passes[n]), ns) for n, ns in times.most_common(_PASSES)), len(times))


def _name(row: ProcessRow) -> str:
    return " ".join(filter(None, (row.program, row.file or row.crate)))


def _life_ns(process: Process) -> int:
    return (process.end_ns or 0) - (process.start_ns or 0)
