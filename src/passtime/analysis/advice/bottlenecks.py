"""What holds up the wall time, and what makes rebuilds slow. These save no work in a clean build."""

import posixpath
from collections import Counter
from collections.abc import Iterator

from passtime.analysis.advice.build import Build
from passtime.analysis.advice.remedy import Project, Remedy
from passtime.analysis.advice.sources import Sources
from passtime.analysis.budget.header_readers import Readers
from passtime.model.cxx import demangled, plain_name
from passtime.model.process import Process
from passtime.model.wording import counted

_MOST_TRIED = 3
_FEWEST_CHANGES = 3
_LEAST_REBUILD = 0.02
"""Of the build's work, for each commit."""


def remedies(build: Build, project: Project, _sources: Sources) -> Iterator[Remedy]:
    yield from _split(build)
    yield from _rebuilds(build, project)


def _split(build: Build) -> Iterator[Remedy]:
    """Of the compiles on the critical path, the one whose split would gain most."""
    if not (replay := build.replay) or not replay.jobs:
        return
    from passtime.analysis.decisions.replay import Scenario, Split  # the first screen does without

    processes, path = build.profile.processes, replay.run().path
    header_ns = {unit.index: sum(unit.header_ns.values()) for unit in build.units if unit.index in path}
    longest = sorted(
        (at for at in path if processes[at].file and not processes[at].crate),
        key=path.__getitem__,
        reverse=True,
    )[:_MOST_TRIED]
    gains = {
        at: replay.likely_wall_saved(Scenario(splits={at: Split(2, header_ns.get(at, 0))})) for at in longest
    }
    if not gains:
        return
    index = max(gains, key=gains.__getitem__)
    process = processes[index]
    what = posixpath.basename(process.file or "")
    why = f"It takes {build.show(path[index])} of the critical path, while cores are idle."
    function, ns = _costliest_function(build, process)
    if 2 * ns > process.passes_ns:
        what = f"the function {function} in {what}"
        why += f" That function is {ns / process.passes_ns:.0%} of it."
    cost = "Both halves parse the headers."
    yield Remedy("split", f"Split {what}", [process.file or ""], why, cost, wall_saved_ns=gains[index])


def _costliest_function(build: Build, process: Process) -> tuple[str, int]:
    names, times = build.profile.names, Counter[int]()
    for node, ns in zip(process.subjects.node, process.subjects.flat_ns, strict=True):
        if names.subject_kinds[label := names.nesting.labels[node]] == "function":
            times[label] += ns
    for label, ns in times.most_common(1):
        return plain_name(demangled(names.subject_names[label])), ns
    return "", 0


def _rebuilds(build: Build, project: Project) -> Iterator[Remedy]:
    if not build.units or not project.changes:
        return
    readers = Readers(build.graphs, (unit.process for unit in build.units))
    changed = {name: count for name, count in project.changes.items() if count >= _FEWEST_CHANGES}
    costs = {
        name: count * readers.rebuild_ns[name]
        for name, count in changed.items()
        if readers.file_counts[name] > 2
    }
    least_ns = _LEAST_REBUILD * build.work_ns * project.commits
    names = [name for name in sorted(costs, key=costs.__getitem__, reverse=True) if costs[name] >= least_ns]
    if names := names[:_MOST_TRIED]:
        yield Remedy(
            "rebuild",
            f"Include {posixpath.basename(names[0])} in fewer files",
            names,
            f"Over the last {counted(project.commits, 'commit')}, these headers have cost most in rebuilds.",
            "The part that changes needs a header of its own, or forward declarations in its place.",
            notes=[
                f"{name}: {changed[name]:,} changes, each of which rebuilds "
                f"{counted(readers.file_counts[name], 'file')} in {build.show(readers.rebuild_ns[name])}."
                for name in names
            ],
        )
