"""The crate, the procedural macro and the generic function that cost a Rust build most."""

from collections import Counter
from collections.abc import Iterator

from passtime.analysis.advice.build import Build
from passtime.analysis.advice.remedy import Project, Remedy
from passtime.analysis.advice.sources import Sources
from passtime.analysis.budget.subjects import subject_rows
from passtime.analysis.query import Query
from passtime.analysis.selection import Selection
from passtime.model.wording import counted

_LEAST_SHARE = 0.02
_LEAST_OF_PATH = 0.2
_TIMED_PART = 0.25
"""A function's time lacks its type check and its machine code, and so is about this part of its cost."""
_MANY_INSTANCES = 10


def remedies(build: Build, _project: Project, _sources: Sources) -> Iterator[Remedy]:
    kinds = build.profile.names.by_kind()
    if not any(process.crate for process in build.profile.processes):
        return
    yield from _critical_crate(build)
    selection, least_ns = Selection(build.profile, Query()), _LEAST_SHARE * build.work_ns
    for row in subject_rows(selection, "macro")[:1] if "macro" in kinds else ():
        if row.flat_ns >= least_ns:
            yield Remedy(
                "template",
                f"Use the macro {row.name} less, or optimise it",
                [],
                f"Its {counted(row.count or 1, 'expansion')} take {build.show(row.flat_ns)}.",
                "With `[profile.dev.build-override] opt-level = 3` it runs faster, but builds slower.",
            )
    generics = subject_rows(selection, "function-set") if "function" in kinds else []
    many = (
        row
        for row in generics
        if (row.count or 0) >= _MANY_INSTANCES and not row.name.startswith(("core::", "alloc::", "std::"))
    )
    if (generic := next(many, None)) and generic.flat_ns >= _TIMED_PART * least_ns:
        yield Remedy(
            "template",
            f"Make most of {generic.name} not generic",
            [],
            f"Its {generic.count:,} instances take {build.show(generic.flat_ns)}.",
            "The shared body is no longer specialised for each type.",
        )


def _critical_crate(build: Build) -> Iterator[Remedy]:
    path = build.replay.run().path if build.replay else {}
    crates, files = Counter[str](), dict[str, str]()
    for process, ns in ((build.profile.processes[index], ns) for index, ns in path.items()):
        if process.crate:
            crates[process.crate] += ns
            files |= {process.crate: process.file} if process.file else {}
    for crate, ns in crates.most_common(1):
        if len(crates) > 1 and ns >= _LEAST_OF_PATH * sum(path.values()):
            yield Remedy(
                "split",
                f"Split the crate {crate}, or turn off features of it",
                [files[crate]] if crate in files else [],
                f"It is {ns / sum(path.values()):.0%} of the critical path, which more cores cannot shorten.",
                "A split helps only if neither half needs the other.",
            )
