"""What the log of events tells about each process of a build: who it was, and the CPU time of its own."""

import os
from dataclasses import dataclass, field

from passtime.launch.command import Outcome
from passtime.launch.events import Event, Kind
from passtime.model.lineage import Lineage, printable
from passtime.model.process import Process


@dataclass(eq=False)
class Member:
    process: Process
    parent: "Member | None"
    named_ns: int = 0
    """When it took its latest name. A spawner may log a child after the child has logged itself."""
    total_ns: int | None = None
    """Its CPU time with that of the children that it waited for."""
    was_reaped: bool = False
    was_loaded: bool = False
    """Whether the library was in the last program that it ran."""
    tool: str | None = None
    """The compiler that it is, if it was asked to compile."""
    untimed: list[str] = field(default_factory=list)
    """Why timing was not on."""


class Family:
    def __init__(self, lineage: Lineage) -> None:
        self.members: list[Member] = []
        self._lineage = lineage
        self._home = os.getcwd()
        self._latest: dict[int, tuple[int, Member]] = {}
        """The birth and the member of the latest bearer of each pid."""

    def apply(self, event: Event) -> Member | None:
        """Returns the member that the event is about."""
        if event.kind == Kind.REAPED:
            return self._reap(event)
        if event.kind == Kind.TWINNED and (original := self._bearer(event.parent)):
            self._latest[event.pid] = event.birth, original
        member = self._member(event.pid, event.birth, event.parent, event.time_ns - event.cpu_ns)
        process = member.process
        process.end_ns = max(process.end_ns or 0, event.time_ns)
        if event.kind in (Kind.STARTED, Kind.OPAQUE) and event.time_ns >= member.named_ns:
            process.program, member.named_ns = printable(event.texts[0]), event.time_ns
            member.was_loaded, member.tool = event.kind == Kind.STARTED, None
        elif event.kind == Kind.FORKED:
            member.was_loaded = True
        elif event.kind == Kind.COMPILING:
            self._note_compile(member, *event.texts)
        elif event.kind == Kind.UNTIMED:
            member.tool = event.texts[0]
            member.untimed.append(event.texts[1])
        elif event.kind == Kind.EXITED:
            process.peak_bytes = max(process.peak_bytes or 0, event.peak_bytes) or None
            if event.pid == process.pid:
                process.status, process.cpu_ns, member.total_ns = event.value, event.cpu_ns, event.total_ns
        return member

    def add_root(self, program: str, outcome: Outcome) -> None:
        process = self._lineage.process(outcome.pid, outcome.birth, None, outcome.start_ns)
        root = next((member for member in self.members if member.process is process), None)
        if root is None:
            root = Member(process, None)
            self.members.append(root)
        for member in self.members:
            if member.parent is None and member.process.parent == outcome.pid:
                member.parent = root
        process.program = process.program or printable(program)
        process.parent, process.end_ns, process.status = None, outcome.end_ns, outcome.status
        root.total_ns, root.was_reaped = outcome.cpu_ns, True

    def share_out_cpu(self) -> None:
        """The kernel gives a parent each child's total. What its own children do not explain is its own."""
        of_children = dict.fromkeys(self.members, 0)
        for member in reversed(self.members):
            if member.parent is not None and _was_waited_for(member, member.parent):
                total = of_children[member] if member.total_ns is None else member.total_ns
                of_children[member.parent] += total
        for member, children_ns in of_children.items():
            member.process.cpu_ns = max(member.process.cpu_ns or 0, (member.total_ns or 0) - children_ns)

    def _bearer(self, pid: int) -> Member | None:
        return self._latest[pid][1] if pid in self._latest else None

    def _member(self, pid: int, birth: int, parent_pid: int, start_ns: int) -> Member:
        if pid not in self._latest or self._latest[pid][0] != birth:
            parent = self._bearer(parent_pid)
            # The children of a twin are its original's.
            process = self._lineage.process(
                pid, birth, parent.process.pid if parent else parent_pid, start_ns
            )
            process.program = parent.process.program if parent else ""
            if parent:
                process.start_ns = max(start_ns, parent.process.start_ns or 0)
            self.members.append(Member(process, parent))
            self._latest[pid] = birth, self.members[-1]
        return self._latest[pid][1]

    def _reap(self, event: Event) -> Member | None:
        member = self._bearer(event.pid)
        if member is None or member.was_reaped or member.process.pid != event.pid:
            return None
        member.was_reaped, process = True, member.process
        if process.status is None:  # otherwise its own word is the better: a parent can be slow to ask
            process.end_ns = event.time_ns
        process.status = os.waitstatus_to_exitcode(event.value)
        if event.total_ns >= 0:
            member.total_ns = event.total_ns
        return member

    def _note_compile(self, member: Member, tool: str, version: str, folder: str, source: str) -> None:
        member.tool = tool
        if version:
            self._lineage.profile.versions.add((tool, version))
        if source:
            path = os.path.normpath(os.path.join(folder, source))
            member.process.file = printable(path.removeprefix(os.path.join(self._home, "")))


def _was_waited_for(child: Member, parent: Member) -> bool:
    """`system` and static programs wait unseen, so a child that ended before its parent is assumed to be."""
    ended = child.process.status is not None or not child.was_loaded
    return child.was_reaped or (ended and (child.process.end_ns or 0) <= (parent.process.end_ns or 0))
