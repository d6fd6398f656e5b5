"""The procedural macro and the generic function that cost a Rust build most."""

from collections.abc import Iterator

from passtime.analysis.advice.build import Build
from passtime.analysis.advice.remedy import Project, Remedy, counted
from passtime.analysis.advice.sources import Sources
from passtime.analysis.budget.subjects import subject_rows
from passtime.analysis.query import Query
from passtime.analysis.selection import Selection

_LEAST_SHARE = 0.02
_MANY_INSTANCES = 10


def remedies(build: Build, _project: Project, _sources: Sources) -> Iterator[Remedy]:
    kinds = set(build.profile.names.subject_kinds)
    if not any(process.crate for process in build.profile.processes):
        return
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
    if (generic := next(many, None)) and generic.flat_ns >= least_ns:
        yield Remedy(
            "template",
            f"Make most of {generic.name} not generic",
            [],
            f"Its {generic.count:,} instances take {build.show(generic.flat_ns)}.",
            "The shared body is no longer specialised for each type.",
        )
