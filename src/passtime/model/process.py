"""One process of a profile, and the run that it belongs to."""

from msgspec import Struct, field

from passtime.model.blocks import BlockCounts
from passtime.model.code import Phase
from passtime.model.compiles import Compile
from passtime.model.steps import Graph, Step
from passtime.model.tables import IntArray, Spans, Stated, Tags, Times

WHOLE_KINDS = ("file", "crate", "project")
"""The kinds of subject that can be around all of a process's work. Each is a field of `Process`."""


class Source(Struct, frozen=True, order=True):
    """What the times of a process mean."""

    name: str
    clock: str
    """`wall` for elapsed time, `cpu` for processor time, `sampled`, or a key of `measures.BY_CLOCK`."""
    resolution_ns: int
    nested: bool
    """Whether the source tells which pass ran inside which."""


class Host(Struct, frozen=True):
    name: str
    system: str
    cpus: int


class Run(Struct, frozen=True, omit_defaults=True):
    """Processes whose start and end are on one clock. Only runs that passtime recorded have an id."""

    id: str | None = None
    command: tuple[str, ...] = ()
    host: Host | None = None
    status: int | None = None
    folder: str | None = None
    """Where it was started. The paths inside that are relative to it."""


class Process(Struct, kw_only=True, omit_defaults=True):
    """All that is known of one process. What is not known is None."""

    program: str
    file: str | None = None
    """What the process compiled: the `file` subject of all its work."""
    crate: str | None = None
    """The Rust crate that it helped to build: the `crate` subject of all its work."""
    project: str | None = None
    """The TypeScript project that it built: the `project` subject of all its work."""
    compile: Compile | None = None
    precompiled: str | None = None
    """The precompiled header that it used."""
    step: Step | None = None
    graph: Graph | None = None
    source: Source | None = None
    """None for a process that has no timers, whose one row is its CPU time."""

    id: str | None = None
    """Unique among all profiles. Only processes that passtime recorded have one."""
    parent_id: str | None = None
    pid: int | None = None
    parent: int | None = None
    run: int | None = None
    """An index into the profile's runs. Processes without one share the Unix epoch as their clock."""
    start_ns: int | None = None
    end_ns: int | None = None
    status: int | None = None
    """The exit status, or -N after signal N."""

    cpu_ns: int | None = None
    peak_bytes: int | None = None
    unattributed_ns: int | None = None
    waiting_ns: int | None = None
    queued_ns: int | None = None
    """The time that its threads spent waiting for a core. Where it is known, no pass includes it."""
    blocked_ns: int | None = None
    """The time in its passes that was spent asleep, reading or held by a lock."""
    timer_cost_ns: int | None = None
    hidden_ns: int | None = None
    """For a trace, the time in spans that were too short to be written."""

    calls: Times = field(default_factory=Times)
    subjects: Times = field(default_factory=Times)
    """Over the subject tree. Headers appear here but not in `tags`, because they cross passes."""
    tags: Tags = field(default_factory=Tags)
    stated: Stated = field(default_factory=Stated)
    includes: IntArray | None = None
    """Its include graph, as indices into the profile's inclusions: one for each file that it read."""
    sampling_ns: int | None = None
    """The time between samples, if its subjects were sampled."""
    phases: list[Phase] = field(default_factory=list)
    spans: Spans | None = None
    blocks: BlockCounts | None = None
    """Under `run`, the command's own process has the counts of all."""
    counters: dict[str, int] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def whole_subject(self, kind: str) -> str | None:
        """The subject of this kind that is around all of its work."""
        return getattr(self, kind) if kind in WHOLE_KINDS else None

    @property
    def passes_ns(self) -> int:
        return sum(self.calls.flat_ns)

    @property
    def was_not_counted(self) -> bool:
        """On the instruction clock it adds nothing to work, although it ran. Its own work is unknown."""
        return bool(self.cpu_ns) and self.work_ns == 0 and self.source is None

    @property
    def work_ns(self) -> int | None:
        return None if self.unattributed_ns is None else self.passes_ns + self.unattributed_ns
