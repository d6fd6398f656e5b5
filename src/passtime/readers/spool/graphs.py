"""Gives the jobs of build tools their steps, from what launch/preload/jobs.c has logged."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from passtime.model.lineage import Lineage
from passtime.model.steps import Graph
from passtime.readers.graphs import cargo, cmake, ninja
from passtime.readers.graphs.build import Build
from passtime.readers.spool.events import Event, Kind
from passtime.readers.spool.family import Member

_READERS: dict[str, Callable[[Sequence[str], int], Build]] = {
    ninja.TOOL: ninja.NinjaBuild,
    cargo.TOOL: cargo.CargoBuild,
    cmake.TOOL: cmake.CMakeBuild,
}
_NOT_LOADED = "it is linked statically, or cannot load passtime's library for another reason"


@dataclass
class _Running:
    tool: str
    identity: tuple[int, int]
    build: Build
    jobs: list[tuple[int, int]] = field(default_factory=list)
    """The pid and the birth of each."""
    fault: str | None = None


class Graphs:
    def __init__(self, epoch_ns: int) -> None:
        self._epoch_ns = epoch_ns
        self._all: list[_Running] = []
        self._by_pid: dict[int, _Running] = {}
        self._unended: dict[int, tuple[_Running, int]] = {}

    def apply(self, event: Event) -> None:
        if event.kind == Kind.BUILDING:
            words, tool = event.texts[0].split("\n")[1:], event.texts[1]
            self._all.append(_Running(tool, (event.pid, event.birth), _READERS[tool](words, self._epoch_ns)))
            self._by_pid[event.pid] = self._all[-1]
        elif event.kind == Kind.JOB and (running := self._by_pid.get(event.parent)):
            self._unended[event.pid] = running, len(running.jobs)
            running.jobs.append((event.pid, event.birth))
            with _guarded(running):
                running.build.add_job(event.texts, event.value)
        elif event.kind == Kind.REAPED and event.pid in self._unended:
            running, number = self._unended.pop(event.pid)
            with _guarded(running):
                running.build.end_job(number)

    def finish(self, lineage: Lineage, members: Iterable[Member]) -> None:
        """The processes must have their passes by now."""
        for member in members:
            if member.process.program in (ninja.TOOL, cargo.TOOL) and not member.was_loaded:
                member.process.graph = Graph(member.process.program, fault=_NOT_LOADED)
        for running in self._all:
            if not running.jobs or (process := lineage.find(*running.identity)) is None:
                continue
            numbers = {identity: number for number, identity in enumerate(running.jobs)}
            jobs = [(number, job) for identity, number in numbers.items() if (job := lineage.find(*identity))]
            jobs.sort(key=lambda pair: pair[1].start_ns or 0)
            with _guarded(running):
                process.graph = running.build.finish(jobs, lineage.profile.names)
            if running.fault:
                process.graph = Graph(running.tool, fault=running.fault)


@contextmanager
def _guarded(running: _Running) -> Iterator[None]:
    """The rest of the profile is worth having without the graph."""
    try:
        yield
    except Exception as error:
        running.fault = running.fault or f"passtime could not read it ({type(error).__name__})"
