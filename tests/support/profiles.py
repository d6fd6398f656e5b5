"""Profiles for tests: written by hand, or drawn by hypothesis."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import starmap
from typing import NamedTuple

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from passtime.model.process import Host, Process, Run, Source
from passtime.model.profile import Profile
from passtime.model.tree import ROOT
from passtime.readers.building.tally import Tally

quick = settings(
    max_examples=60, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)

MS = 1_000_000
TIMERS = Source("passtime", "wall", 1, nested=True)


class Row(NamedTuple):
    """The flat figures of the innermost pass of a path."""

    path: Sequence[str]
    flat_ns: int
    count: int | None = 1
    subjects: Sequence[Sequence[str]] = ()
    """A kind and a name for each, outermost first. Each entry of the row is an entry of the innermost."""
    allocated_bytes: int | None = None


def add_rows(
    profile: Profile,
    rows: Iterable[Row],
    *,
    tool: str = "cc",
    stated: Mapping[str, tuple[int, int | None]] | None = None,
    headers: Mapping[str, int] | None = None,
    **fields,
) -> Profile:
    """Add a process with the readers' builder, which tests use only through this file."""
    tally = Tally(profile.names)
    for row in rows:
        node, subject = tally.call_node(tool, row.path), _subject_node(tally, row.subjects)
        tally.add(node, row.flat_ns, row.count, subject_node=subject, allocated_bytes=row.allocated_bytes)
        if subject != ROOT:
            tally.add_subject(subject, 0, row.count)
    for name, (total_ns, count) in (stated or {}).items():
        tally.state(tool, name, total_ns, count)
    for path, flat_ns in (headers or {}).items():
        tally.add_subject(_subject_node(tally, [("header", name) for name in path.split("/")]), flat_ns, 1)
    defaults = {"program": tool, "source": TIMERS, "unattributed_ns": 0}
    profile.processes.append(tally.fill(Process(**defaults | fields)))
    return profile


def _subject_node(tally: Tally, subjects: Iterable[Sequence[str]]) -> int:
    node = ROOT
    for kind, name in subjects:
        node = tally.subject_node(kind, name, inside=node)
    return node


def add_process(
    profile: Profile, rows: Mapping[str, int | tuple[int, int | None]], *, tool: str = "cc", **details
) -> Profile:
    """Add a process whose rows map `outer/inner @kind:name/kind:name` to a flat time, or that and a count.

    The part from `@` is the stack of subjects. `Task > name` is made a subtask of `Task`.
    """
    names = profile.names

    def parsed(key: str, figures: int | tuple[int, int | None]) -> Row:
        flat_ns, count = figures if isinstance(figures, tuple) else (figures, 1)
        path, _, subjects = key.partition(" @")
        for name in path.split("/"):
            if " > " in name:
                names.set_task(names.pass_label(tool, name), names.pass_label(tool, name.split(" > ")[0]))
        return Row(path.split("/"), flat_ns, count, [s.split(":", 1) for s in subjects.split("/") if s])

    return add_rows(profile, starmap(parsed, rows.items()), tool=tool, **details)


def profile_of_chain(depth: int) -> Profile:
    """Passes `level 0`, `level 1` and so on, each inside the one before it, with a flat time of 1."""
    profile, node = Profile(), ROOT
    tally = Tally(profile.names)
    for level in range(depth):
        node = profile.names.calls.child(node, profile.names.pass_label("cc", f"level {level}"))
        tally.add(node, 1, 1)
    profile.processes.append(tally.fill(Process(program="cc")))
    return profile


def profile_of(rows: Mapping[str, int | tuple[int, int | None]], **details) -> Profile:
    """A profile of one process. See `add_process`."""
    return add_process(Profile(), rows, **details)


def profile_named(*names: str) -> Profile:
    """A profile whose passes have exactly these names, the first the costliest."""
    return add_rows(Profile(), (Row([name], (len(names) - rank) * MS) for rank, name in enumerate(names)))


def example_build() -> Profile:
    """A driver, two compiles (one of them killed) and a link, in 1.2 s of wall time and 2 s of work."""
    profile = Profile(
        runs=[Run("run-1", ("make", "-j2", "all"), Host("example", "Linux", 2), 0)], versions={("toy", "1.0")}
    )

    def spawn(pid, start, end, cpu, status=0):
        times = {"start_ns": (5000 + start) * MS, "end_ns": (5000 + end) * MS, "cpu_ns": cpu * MS}
        family = {"id": f"p{pid}", "pid": pid, "parent": 100 if pid != 100 else None, "run": 0}
        return times | family | {"status": status, "peak_bytes": (pid - 90) << 21, "waiting_ns": 0}

    add_process(profile, {"make": 20 * MS}, tool="make", source=None, **spawn(100, 0, 1200, 20))
    add_process(
        profile,
        {
            "Parse": 200 * MS,
            "Parse/Lex": (100 * MS, 4000),
            "PassManager": 10 * MS,
            "PassManager/Optimize": 40 * MS,
            "PassManager/Optimize/Optimize > inline @function:main": (300 * MS, 3),
            "PassManager/Optimize/Optimize > inline/Verify @function:main": (30 * MS, 3),
            "PassManager/Optimize/Optimize > fold @function:helper": (120 * MS, 2),
            "PassManager/Allocate registers @function:main": 150 * MS,
            "PassManager/Verify": 10 * MS,
        },
        tool="toy",
        file="main.toy",
        unattributed_ns=40 * MS,
        timer_cost_ns=2 * MS,
        counters={"symbols loaded": 1200, "spills": 7},
        **spawn(101, 10, 1020, 1000),
    )
    add_process(
        profile,
        {
            "Parse": 350 * MS,
            "Parse/Lex": (150 * MS, 6000),
            "PassManager": 0,
            "PassManager/Optimize": 220 * MS,
        },
        tool="toy",
        file="util.toy",
        unattributed_ns=80 * MS,
        timer_cost_ns=3 * MS,
        counters={"symbols loaded": 300},
        warnings=["toy was killed by SIGKILL inside the pass 'Optimize'."],
        **spawn(102, 12, 830, 800, status=-9),
    )
    add_process(profile, {"ld": 180 * MS}, tool="ld", source=None, **spawn(103, 1020, 1200, 180))
    profile.names.wrappers.add(profile.names.pass_label("toy", "PassManager"))
    return profile


PASS_NAMES = ("A", "B", "C", "T", "T > x", "T > y")

_times = st.integers(0, 50)
_counts = st.none() | st.integers(0, 3)
_paths = st.lists(st.sampled_from(PASS_NAMES), min_size=1, max_size=5).map("/".join)
_subjects = st.lists(st.sampled_from(["function:f", "function:g", "template:t", "file:a.c"]), max_size=3)
_keys = st.builds(lambda path, subjects: f"{path} @{'/'.join(subjects)}", _paths, _subjects)


@st.composite
def profiles(draw: st.DrawFn) -> Profile:
    """Small profiles with recursion, tasks, subjects, stated totals, ties and unknown counts."""
    profile = Profile()
    for tool in ("cc", "ld"):
        profile.names.set_task(*[profile.names.pass_label(tool, "T")] * 2)
    for _ in range(draw(st.integers(1, 3))):
        start = draw(_times)
        add_process(
            profile,
            draw(st.dictionaries(_keys, st.tuples(_times, _counts), min_size=1, max_size=6)),
            tool=draw(st.sampled_from(["cc", "ld"])),
            stated=draw(st.dictionaries(st.sampled_from("AS"), st.tuples(_times, _counts))),
            file=draw(st.sampled_from([None, "a.c", "b.c"])),
            pid=draw(_counts),
            start_ns=start,
            end_ns=start + draw(_times),
            cpu_ns=draw(st.none() | _times),
            unattributed_ns=draw(_times),
            counters=draw(st.dictionaries(st.sampled_from("mn"), _times)),
            warnings=draw(st.lists(st.sampled_from(["Killed.", "Coarse."]), max_size=1)),
        )
    return profile
