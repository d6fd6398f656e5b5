"""Profiles for tests: written by hand, or drawn by hypothesis."""

from collections.abc import Mapping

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


def add_process(
    profile: Profile,
    rows: Mapping[str, int | tuple[int, int | None]],
    *,
    tool: str = "cc",
    stated: Mapping[str, tuple[int, int | None]] | None = None,
    headers: Mapping[str, int] | None = None,
    **fields,
) -> Profile:
    """Add a process whose rows map `outer/inner @kind:name/kind:name` to a flat time, or that and a count.

    The part from `@` is the stack of subjects. `Task > name` is made a subtask of `Task`, and each entry
    of a row counts as an entry of its innermost subject.
    """
    names, tally = profile.names, Tally(profile.names)
    for key, figures in rows.items():
        flat_ns, count = figures if isinstance(figures, tuple) else (figures, 1)
        path, _, subjects = key.partition(" @")
        for name in path.split("/"):
            if " > " in name:
                names.set_task(names.pass_label(tool, name), names.pass_label(tool, name.split(" > ")[0]))
        subject = _subject_node(tally, subjects)
        tally.add(tally.call_node(tool, path.split("/")), flat_ns, count, subject_node=subject)
        if subject != ROOT:
            tally.add_subject(subject, 0, count)
    for name, (total_ns, count) in (stated or {}).items():
        tally.state(tool, name, total_ns, count)
    for path, flat_ns in (headers or {}).items():
        tally.add_subject(_subject_node(tally, "/".join(f"header:{h}" for h in path.split("/"))), flat_ns, 1)
    defaults = {"program": tool, "source": TIMERS, "unattributed_ns": 0}
    profile.processes.append(tally.fill(Process(**defaults | fields)))
    return profile


def _subject_node(tally: Tally, path: str) -> int:
    node = ROOT
    for subject in filter(None, path.split("/")):
        node = tally.subject_node(*subject.split(":", 1), inside=node)
    return node


def profile_of(rows: Mapping[str, int | tuple[int, int | None]], **details) -> Profile:
    """A profile of one process. See `add_process`."""
    return add_process(Profile(), rows, **details)


def profile_named(*names: str) -> Profile:
    """A profile whose passes have exactly these names, the first the costliest."""
    profile = Profile()
    tally = Tally(profile.names)
    for rank, name in enumerate(names):
        tally.add(tally.call_node("cc", [name]), (len(names) - rank) * MS, 1)
    profile.processes.append(tally.fill(Process(program="cc", source=TIMERS, unattributed_ns=0)))
    return profile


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
