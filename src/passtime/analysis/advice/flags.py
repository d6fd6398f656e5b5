"""Flags whose cost the profile shows, and a faster linker."""

from collections.abc import Iterator

from passtime.analysis.advice.build import Build, Unit
from passtime.analysis.advice.remedy import AddFlag, Project, Relink, Remedy, files_of
from passtime.analysis.advice.sources import Sources
from passtime.compilers import compiler_of
from passtime.model.wording import counted

_SLOW_LINKERS = ("ld", "ld.bfd")
_LINK_SAVED = {"mold": 0.7, "lld": 0.6, "gold": 0.4}
"""The usual share of GNU ld's time that each saves."""
_LITTLE_DEBUG = ("-g0", "-g1", "-gline-tables-only", "-gmlt", "-ggdb1")


def remedies(build: Build, project: Project, _sources: Sources) -> Iterator[Remedy]:
    debugged = [unit for unit in build.units if _has_debug_information(unit)]
    if saved_ns := {unit.index: _debug_ns(build, unit) for unit in debugged}:
        yield Remedy(
            "flag",
            f"Use -g1 in place of -g for {counted(len(debugged), 'file')}",
            files_of(debugged),
            "That much goes into describing types and variables for a debugger.",
            "Stack traces keep their lines, but a debugger shows no variables.",
            saved_ns,
            AddFlag("-g1", debugged),
        )
    tracking = {unit: _passes_ns(build, unit, compiler_of(unit.tool).tracking_passes) for unit in debugged}
    if tracked := [unit for unit, ns in tracking.items() if ns]:
        yield Remedy(
            "flag",
            f"Add -fno-var-tracking for {counted(len(tracked), 'file')}",
            files_of(tracked),
            "GCC follows each variable through the optimised code, for a debugger.",
            "A debugger shows more variables as optimised out.",
            {unit.index: tracking[unit] for unit in tracked},
            AddFlag("-fno-var-tracking", tracked),
        )
    yield from _linker(build, project)


def _has_debug_information(unit: Unit) -> bool:
    levels = [
        flag
        for flag in unit.compile.flags
        if flag in ("-g", "-g2", "-g3", *_LITTLE_DEBUG) or flag.startswith(("-ggdb", "-gdwarf"))
    ]
    return bool(levels) and levels[-1] not in _LITTLE_DEBUG


def _passes_ns(build: Build, unit: Unit, passes: tuple[str, ...]) -> int:
    names, calls = build.profile.names, unit.process.calls
    rows = zip(calls.node, calls.flat_ns, strict=True)
    return round(
        unit.scale * sum(ns for node, ns in rows if names.passes[names.calls.labels[node]].name in passes)
    )


def _debug_ns(build: Build, unit: Unit) -> int:
    """Most of what an assembler reads is debug information."""
    compiler = compiler_of(unit.tool)
    assembler_ns = unit.work_ns - (unit.process.work_ns or unit.work_ns)
    return _passes_ns(build, unit, compiler.debug_passes + compiler.tracking_passes) + assembler_ns // 3


def _linker(build: Build, project: Project) -> Iterator[Remedy]:
    processes = build.profile.processes
    links = [
        at
        for at, each in enumerate(processes)
        if each.program.rpartition("-")[2] in _SLOW_LINKERS and not each.status
    ]
    has_lto = any(flag.startswith("-flto") for unit in build.units for flag in unit.compile.flags)
    if links and project.linkers and not has_lto and not any(each.program == "lto1" for each in processes):
        linker = project.linkers[0]
        yield Remedy(
            "linker",
            f"Link with -fuse-ld={linker}",
            [],
            f"GNU ld does {counted(len(links), 'link')}, and {linker} is installed.",
            "Everyone who builds needs that linker, and some linker scripts work only with GNU ld.",
            {at: round(_LINK_SAVED[linker] * (processes[at].work_ns or 0)) for at in links},
            Relink(linker, links),
        )
