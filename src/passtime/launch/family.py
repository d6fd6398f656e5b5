"""What the log of events tells about each process of a build: who it was, and the CPU time of its own."""

import os
import time
from dataclasses import dataclass, field

from passtime.launch import procfs
from passtime.launch.command import Outcome
from passtime.launch.events import Event, Kind
from passtime.launch.paths import path_from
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
    seen_ns: int = 0
    """Its CPU time when it was last looked at."""
    strangers_ns: int = 0
    """The CPU time of children that it waited for and that are not known by that pid."""
    was_reaped: bool = False
    was_loaded: bool = False
    """Whether the library was in the last program that it ran."""
    tool: str | None = None
    """The compiler that it is, if it was asked to compile."""
    folder: str = ""
    """Where it compiled."""
    untimed: list[str] = field(default_factory=list)
    """Why timing was not on."""


class Family:
    def __init__(self, lineage: Lineage) -> None:
        self.members: list[Member] = []
        self._lineage = lineage
        self.home = os.getcwd()
        self._latest: dict[tuple[int, int], tuple[int, Member]] = {}
        """By namespace and pid, the birth and the member of its latest bearer."""
        self._compiling: dict[int, Member] = {}
        """By pid, the compilers and twins that are not known to have ended."""

    def apply(self, event: Event) -> Member | None:
        """Returns the member that the event is about."""
        if event.kind == Kind.REAPED:
            return self._reap(event)
        if event.kind == Kind.TWINNED and (original := self._bearer(event.parent, event.birth)):
            self._latest[procfs.space(event.birth), event.pid] = event.birth, original
        member = self._member(event.pid, event.birth, event.parent, event.time_ns - event.cpu_ns)
        if event.kind in (Kind.COMPILING, Kind.TWINNED) and procfs.is_alive(event.pid, event.birth):
            self._compiling[event.pid] = member
        process = member.process
        process.end_ns = max(process.end_ns or 0, event.time_ns)
        if event.kind in (Kind.STARTED, Kind.OPAQUE) and event.time_ns >= member.named_ns:
            process.program, member.named_ns = printable(event.texts[0]), event.time_ns
            member.was_loaded, member.tool = event.kind == Kind.STARTED, None
        elif event.kind == Kind.FORKED:
            member.was_loaded = True
            process.program = process.program or "fork"  # the first process of a namespace has no parent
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

    def look_at_compilers(self) -> None:
        """A compiler that is interrupted along with its parent leaves no record of its CPU time but this."""
        for pid, member in list(self._compiling.items()):
            cpu_ns = procfs.cpu_ns(pid) if member.process.status is None else None
            if cpu_ns is None:
                del self._compiling[pid]
            else:
                member.seen_ns = max(member.seen_ns, cpu_ns)
                member.process.end_ns = time.monotonic_ns()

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
        # In a namespace of its own a child has another pid. It is a member under that one.
        has_namespaces = len({space for space, _ in self._latest}) > 1
        of_children = {member: member.strangers_ns if has_namespaces else 0 for member in self.members}
        for member in reversed(self.members):
            if member.parent is not None and _was_waited_for(member, member.parent):
                total = of_children[member] if member.total_ns is None else member.total_ns
                of_children[member.parent] += total
        for member, children_ns in of_children.items():
            rest_ns = (member.total_ns or 0) - children_ns
            member.process.cpu_ns = max(member.process.cpu_ns or 0, member.seen_ns, rest_ns)

    def _bearer(self, pid: int, neighbours_birth: int) -> Member | None:
        key = procfs.space(neighbours_birth), pid
        return self._latest[key][1] if key in self._latest else None

    def _member(self, pid: int, birth: int, parent_pid: int, start_ns: int) -> Member:
        key = procfs.space(birth), pid
        if key not in self._latest or self._latest[key][0] != birth:
            parent = self._bearer(parent_pid, birth)
            # The children of a twin are its original's.
            process = self._lineage.process(
                pid, birth, parent.process.pid if parent else parent_pid, start_ns
            )
            process.program = parent.process.program if parent else ""
            if parent:
                process.start_ns = max(start_ns, parent.process.start_ns or 0)
            self.members.append(Member(process, parent))
            self._latest[key] = birth, self.members[-1]
        return self._latest[key][1]

    def _reap(self, event: Event) -> Member | None:
        member = self._bearer(event.pid, event.birth)
        if member is None or member.was_reaped or member.process.pid != event.pid:
            if reaper := self._bearer(event.parent, event.birth):
                reaper.strangers_ns += max(event.total_ns, 0)
            return None
        member.was_reaped, process = True, member.process
        if process.status is None:  # otherwise its own word is the better: a parent can be slow to ask
            process.end_ns = event.time_ns
        process.status = os.waitstatus_to_exitcode(event.value)
        if event.total_ns >= 0:
            member.total_ns = event.total_ns
        return member

    def _note_compile(self, member: Member, tool: str, version: str, folder: str, source: str) -> None:
        member.tool, member.folder = tool, folder
        if version:
            self._lineage.profile.versions.add((tool, version))
        if source:
            member.process.file = path_from(self.home, folder, source)


def _was_waited_for(child: Member, parent: Member) -> bool:
    """`system` and static programs wait unseen, so a child that ended before its parent is assumed to be."""
    ended = child.process.status is not None or not child.was_loaded
    return child.was_reaped or (ended and (child.process.end_ns or 0) <= (parent.process.end_ns or 0))
