"""Builds the processes of a run that passtime recorded, from facts that arrive in any order."""

import os
from bisect import bisect_right
from collections.abc import Callable, Sequence

from passtime.model.process import Host, Process, Run
from passtime.model.profile import Profile
from passtime.model.tables import Times, amounts, indices
from passtime.model.tree import ROOT


def printable(text: str) -> str:
    """Text from the operating system, with any bytes that are not UTF-8 spelled out."""
    return text.encode(errors="surrogateescape").decode(errors="backslashreplace")


def new_run(command: Sequence[str], status: int | None = None) -> Run:
    import platform

    host = Host(printable(platform.node()), f"{platform.system()} {platform.machine()}", os.cpu_count() or 1)
    return Run(os.urandom(8).hex(), tuple(map(printable, command)), host, status)


class Lineage:
    """The processes of the profile's one run. A pid can be reused, so each is known by its birth as well."""

    def __init__(self, profile: Profile, is_alive: Callable[[int, int], bool] = lambda *_: False) -> None:
        self.profile = profile
        self._is_alive = is_alive
        self._by_pid: dict[int, dict[int, Process]] = {}

    def process(self, pid: int, birth: int, parent: int | None, start_ns: int) -> Process:
        """The process with this identity, which is added if it is new."""
        bearers = self._by_pid.setdefault(pid, {})
        if birth not in bearers:
            identity = f"{self.profile.runs[0].id}-{pid}-{birth}"
            bearers[birth] = Process(
                program="", id=identity, pid=pid, parent=parent, run=0, start_ns=start_ns
            )
            self.profile.processes.append(bearers[birth])
        process = bearers[birth]
        process.start_ns = min(start_ns, process.start_ns or start_ns)
        return process

    def find(self, pid: int, birth: int) -> Process | None:
        return self._by_pid.get(pid, {}).get(birth)

    def stand_in(self, name: str, parent: Process, cpu_ns: int) -> None:
        """Add one process for all those children of `parent` of which only the CPU time is known."""
        others = self.process(0, len(self.profile.processes), parent.pid, _start(parent))
        others.program, others.pid, others.cpu_ns, others.end_ns = name, None, cpu_ns, parent.end_ns

    def parent_of(self, process: Process) -> Process | None:
        bearers = sorted(self._by_pid.get(process.parent or 0, {}).values(), key=_start)
        earlier = bisect_right(bearers, _start(process), key=_start)
        return bearers[earlier - 1] if earlier else None

    def is_running(self, process: Process) -> bool:
        pid = process.pid or 0
        return any(self._is_alive(pid, birth) for birth, p in self._by_pid[pid].items() if p is process)

    def finish(self, cost_of: Callable[[Process], int] = lambda process: process.cpu_ns or 0) -> None:
        """Link children to parents, and account for the part of each one's whole cost that is in no pass."""
        for process in self.profile.processes:
            parent = self.parent_of(process)
            process.parent_id = parent.id if parent else None
            process.end_ns = max(process.end_ns or 0, _start(process))
            process.waiting_ns = process.waiting_ns or 0
            process.queued_ns = process.queued_ns or 0
            process.cpu_ns = process.cpu_ns or 0
            cost = cost_of(process)
            if process.source is None and cost:
                names = self.profile.names
                node = names.enter_pass(ROOT, names.pass_label(process.program, process.program))
                process.calls = Times(indices([node]), amounts([cost]), amounts([1]))
            process.unattributed_ns = max(cost - process.passes_ns + (process.blocked_ns or 0), 0)
        self.profile.processes.sort(key=_start)


def _start(process: Process) -> int:
    return process.start_ns or 0
