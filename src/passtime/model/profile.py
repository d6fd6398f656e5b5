"""A profile: processes, and the names that they share."""

import os
from collections import Counter
from dataclasses import dataclass, field
from typing import BinaryIO

from passtime.model import file
from passtime.model.measures import Measure, measure_of
from passtime.model.names import Names
from passtime.model.process import Process, Run, Source
from passtime.model.sums import total
from passtime.model.tables import SubjectSums
from passtime.model.warnings import WarningKind, derived_warnings
from passtime.output import replacing


@dataclass(repr=False, eq=False)
class Profile:
    """Where a compile's time went.

    A figure that is unknown for any one process is None for the whole. Users get it as `public.Profile`.
    """

    names: Names = field(default_factory=Names)
    processes: list[Process] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    versions: set[tuple[str, str]] = field(default_factory=set)
    """Pairs of a tool and a version of it."""
    general_warnings: set[str] = field(default_factory=set)
    """The warnings that belong to no one process."""
    warning_kinds: dict[str, WarningKind] = field(default_factory=dict)
    """For the warnings that code must tell apart, so that none searches their text. It is not saved."""

    stored_sums: SubjectSums | None = None
    """What a large file has worked out beforehand. Whoever changes the processes must drop it."""

    def __repr__(self) -> str:
        return f"<Profile of {len(self.processes)} processes and {len(self.names.passes)} passes>"

    @property
    def wall_ns(self) -> int | None:
        """The latest end less the earliest start, or None unless all processes are of one run."""
        starts = [p.start_ns for p in self.processes if p.start_ns is not None]
        ends = [p.end_ns for p in self.processes if p.end_ns is not None]
        if len({p.run for p in self.processes}) != 1 or not len(starts) == len(ends) == len(self.processes):
            return None
        return max(ends) - min(starts)

    @property
    def work_ns(self) -> int | None:
        """Flat times plus unattributed time, over all threads and processes."""
        return total(p.work_ns for p in self.processes)

    @property
    def unattributed_ns(self) -> int | None:
        return total(p.unattributed_ns for p in self.processes)

    @property
    def cpu_ns(self) -> int | None:
        return total(p.cpu_ns for p in self.processes)

    @property
    def waiting_ns(self) -> int | None:
        """Time that passes spent waiting for other threads and processes. It is not part of work."""
        return total(p.waiting_ns for p in self.processes)

    @property
    def queued_ns(self) -> int | None:
        """Time spent waiting for a core. It is not part of work."""
        return total(p.queued_ns for p in self.processes)

    @property
    def counters(self) -> dict[str, int]:
        totals: Counter[str] = Counter()
        for process in self.processes:
            totals.update(process.counters)
        return dict(sorted(totals.items()))

    @property
    def warnings(self) -> list[str]:
        """Everything that makes a figure doubtful."""
        return [*sorted(self.general_warnings), *derived_warnings(self.processes)]

    def sources(self) -> list[Source]:
        return sorted({p.source for p in self.processes if p.source})

    def measure(self) -> Measure:
        """What the costs are counted in. Raises PasstimeError if the processes differ in that."""
        # The cost of a process without timers is its CPU time.
        costly = (p for p in self.processes if p.source or p.calls.node or p.unattributed_ns)
        return measure_of({p.source.clock if p.source else "cpu" for p in costly})

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the profile file. An existing file is replaced whole or not at all."""
        with replacing(path) as stream:
            self.write(stream)

    def write(self, stream: BinaryIO) -> None:
        header = file.Header.of(
            self.names, self.runs, self.versions, self.general_warnings, len(self.processes)
        )
        file.write(stream, header, self.processes)
