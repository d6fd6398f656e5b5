"""What the log of events tells about each process of a build: who it was, and the CPU time of its own."""

import os
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from passtime import procfs
from passtime.model.lineage import Lineage, printable
from passtime.model.process import Process
from passtime.readers.spool.events import Event, Kind
from passtime.readers.spool.paths import path_from

CACHE = "cache"
"""In place of a tool, for a program that hands compiles on."""
SANITIZED = "sanitized"
WATCHED = "watched"
"""The excuse of a program of which all is known, although it has given no passes, or logged no exit."""
OTHERS = "other processes"
"""The row for the CPU time of descendants that were not seen."""

_EXIT_SHARE, _EXIT_NS = 0.1, 2_000_000
"""A child uses CPU time after its last record, to exit. That explains this share, and so much for each."""


@dataclass(frozen=True)
class Outcome:
    """The command's own process, as passtime saw it from outside."""

    pid: int
    birth: int
    start_ns: int
    end_ns: int
    status: int
    """The exit status, or -N after signal N."""
    own_cpu_ns: int | None
    cpu_ns: int
    """With that of all the descendants that were waited for."""


class Purpose(NamedTuple):
    """What a process and its descendants work on. whole_subjects.py knows the roles."""

    role: str
    name: str
    context: str
    """A crate's package, or the folder that a path starts from."""


@dataclass(eq=False)
class Member:
    process: Process
    parent: "Member | None"
    programs: list[str] = field(default_factory=list)
    """All that it has run, in order."""
    named_ns: int = 0
    """When it took its latest name. A spawner may log a child after the child has logged itself."""
    total_ns: int | None = None
    """Its CPU time with that of the children that it waited for."""
    children_ns: int | None = None
    """The CPU time of those children, if it logged its exit."""
    unseen_ns: int = 0
    """The part of that which no known child explains."""
    seen_ns: int = 0
    """Its CPU time when it was last looked at."""
    strangers_ns: int = 0
    """The CPU time of children that it waited for and that are not known by that pid."""
    was_reaped: bool = False
    has_survived: bool = False
    """Whether it was still running at the end."""
    was_loaded: bool = False
    """Whether the library was in the last program that it ran."""
    tool: str | None = None
    """The compiler that it is, if it was asked to compile."""
    excuse: str | None = None
    """Why some of its CPU time is not accounted for, if it knows."""
    cache: str = ""
    """Which cache it is, if its tool is CACHE."""
    folder: str = ""
    """Where it compiled."""
    purposes: list[Purpose] = field(default_factory=list)
    untimed: list[str] = field(default_factory=list)
    """Why timing was not on."""
    instructions: list[int] = field(default_factory=list)
    """Of each program that it has run under Valgrind."""
    is_counted: bool = False
    """Whether its last program is one of those."""
    counts_address: int = 0
    not_counted: str = ""
    """Why not, if it should have been."""

    @property
    def lifetime_ns(self) -> int:
        return (self.process.end_ns or 0) - (self.process.start_ns or 0)

    @property
    def went_silent(self) -> bool:
        """It has exited, but not as the program that it last logged."""
        exited = self.process.status is not None and self.process.status >= 0
        return (
            self.was_loaded
            and exited
            and self.children_ns is None
            and self.excuse not in (SANITIZED, WATCHED)
        )

    def ancestors(self) -> Iterator["Member"]:
        member = self.parent
        while member is not None:
            yield member
            member = member.parent


class Family:
    def __init__(self, lineage: Lineage, home: str) -> None:
        self.members: list[Member] = []
        self._lineage = lineage
        self.home = home
        self._latest: dict[tuple[int, int], tuple[int, Member]] = {}
        """By namespace and pid, the birth and the member of its latest bearer."""
        self._compiling: dict[int, Member] = {}
        """By pid, the compilers that are not known to have ended."""

    def apply(self, event: Event) -> Member | None:
        """Returns the member that the event is about."""
        if event.kind == Kind.REAPED:
            return self._reap(event)
        member = self._member(event.pid, event.birth, event.parent, event.time_ns - event.cpu_ns)
        if event.kind == Kind.COMPILING and procfs.is_alive(event.pid, event.birth):
            self._compiling[event.pid] = member
        process = member.process
        process.end_ns = max(process.end_ns or 0, event.time_ns)
        _note_instructions(member, event)
        if event.kind in (Kind.STARTED, Kind.OPAQUE) and event.time_ns >= member.named_ns:
            process.program, member.named_ns = printable(event.texts[0]), event.time_ns
            member.programs.append(process.program)
            member.untimed.clear()
            member.was_loaded, member.tool = event.kind == Kind.STARTED, None
        elif event.kind == Kind.FORKED:
            member.was_loaded = True
            if member.parent and member.parent.excuse == SANITIZED:
                member.excuse = SANITIZED
            process.program = process.program or "fork"  # the first process of a namespace has no parent
        elif event.kind == Kind.COMPILING:
            self._note_compile(member, *event.texts)
        elif event.kind == Kind.WORKS_ON:
            member.purposes.append(Purpose(*event.texts))
        elif event.kind == Kind.UNTIMED:
            member.tool = event.texts[0]
            member.untimed.append(event.texts[1])
        elif event.kind == Kind.EXCUSED:
            member.was_loaded, member.excuse = True, event.texts[0]
            process.peak_bytes = event.peak_bytes or process.peak_bytes
        elif event.kind == Kind.EXITED:
            process.peak_bytes = max(process.peak_bytes or 0, event.peak_bytes) or None
            process.status, process.cpu_ns, member.total_ns = event.value, event.cpu_ns, event.total_ns
            process.queued_ns = (process.queued_ns or 0) + event.queued_ns
            member.children_ns = event.total_ns - event.cpu_ns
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

    def look_at_survivors(self, end_ns: int | None) -> None:
        """A server that the command has started has done its work by now."""
        for (_, pid), (birth, member) in self._latest.items():
            if member.process.status is None and procfs.is_alive(pid, birth):
                member.has_survived, member.seen_ns = True, max(member.seen_ns, procfs.cpu_ns(pid) or 0)
                member.process.end_ns = end_ns or member.process.end_ns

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
        waited_for: dict[Member, list[Member]] = {}
        for member in reversed(self.members):
            if member.parent is not None and _was_waited_for(member, member.parent):
                total = of_children[member] if member.total_ns is None else member.total_ns
                of_children[member.parent] += total
                waited_for.setdefault(member.parent, []).append(member)
        for member, known_ns in of_children.items():
            known_ns += self._place_unseen(member, known_ns, waited_for.get(member, []))
            rest_ns = (member.total_ns or 0) - known_ns
            member.process.cpu_ns = max(member.process.cpu_ns or 0, member.seen_ns, rest_ns)

    def _place_unseen(self, member: Member, known_ns: int, children: list[Member]) -> int:
        """Take the CPU time of children that were not followed off their parent, and return it."""
        unreaped = [child for child in children if not child.was_reaped]
        exits_ns = sum(_EXIT_NS + _EXIT_SHARE * (child.total_ns or 0) for child in unreaped)
        unseen_ns = (member.children_ns or 0) - known_ns
        # A compiler's one unseen child is our own trial of its flags, and a sanitizer's is its leak checker.
        is_helper = member.tool or member.excuse == SANITIZED
        if is_helper or unseen_ns <= exits_ns + _EXIT_NS + _EXIT_SHARE * known_ns:
            return 0
        unmeasured = [child.process for child in children if child.total_ns is None]
        if len(unmeasured) == 1:
            unmeasured[0].cpu_ns = unseen_ns
        else:
            member.unseen_ns = unseen_ns
            self._lineage.stand_in(OTHERS, member.process, unseen_ns)
        return unseen_ns

    def _bearer(self, pid: int, neighbours_birth: int) -> Member | None:
        key = procfs.space(neighbours_birth), pid
        return self._latest[key][1] if key in self._latest else None

    def _member(self, pid: int, birth: int, parent_pid: int, start_ns: int) -> Member:
        key = procfs.space(birth), pid
        if key not in self._latest or self._latest[key][0] != birth:
            parent = self._bearer(parent_pid, birth)
            process = self._lineage.process(pid, birth, parent_pid, start_ns)
            process.program = parent.process.program if parent else ""
            if parent:
                process.start_ns = max(start_ns, parent.process.start_ns or 0)
            self.members.append(Member(process, parent))
            self._latest[key] = birth, self.members[-1]
        return self._latest[key][1]

    def _reap(self, event: Event) -> Member | None:
        member = self._bearer(event.pid, event.birth)
        if member is None or member.was_reaped:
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
        if tool == CACHE:
            member.cache = version
        elif version:
            self._lineage.profile.versions.add((tool, version))
        if source:
            member.process.file = path_from(self.home, folder, source)


def _note_instructions(member: Member, event: Event) -> None:
    if event.kind == Kind.NOT_COUNTED:
        member.not_counted = event.texts[0]
    if event.instructions < 0:
        member.is_counted &= event.kind not in (Kind.STARTED, Kind.OPAQUE)
        return
    if event.kind == Kind.COUNTING or not member.instructions:
        member.instructions.append(0)
        inherited = member.parent.counts_address if member.parent else 0
        member.counts_address = event.value if event.kind == Kind.COUNTING else inherited
    member.instructions[-1], member.is_counted = event.instructions, event.kind != Kind.OPAQUE


def _was_waited_for(child: Member, parent: Member) -> bool:
    """`system` and static programs wait unseen, so a child that ended before its parent is assumed to be."""
    ended = child.process.status is not None or not child.was_loaded
    return child.was_reaped or (ended and (child.process.end_ns or 0) <= (parent.process.end_ns or 0))
