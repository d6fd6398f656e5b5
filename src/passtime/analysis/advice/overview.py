"""What the first screen tells of a native build: its costliest subjects, and the best remedy."""

from collections.abc import Container, Iterable
from copy import copy
from dataclasses import dataclass
from itertools import compress

from passtime.analysis.advice import cargo, flags, pch, unity
from passtime.analysis.advice.build import Build, grouped
from passtime.analysis.advice.ranking import QUICK, Advice, advise
from passtime.analysis.advice.remedy import Project
from passtime.analysis.advice.sources import Sources
from passtime.analysis.advice.unity import BATCH_FILES
from passtime.analysis.budget.costliest_functions import costliest_functions
from passtime.analysis.budget.passes import PassRow
from passtime.analysis.budget.subject_figures import SubjectFigures
from passtime.analysis.budget.subjects import HeaderRow, SubjectRow, subject_rows
from passtime.analysis.kinds import FILE, FUNCTION, HEADER, kinds_in
from passtime.analysis.query import Query
from passtime.analysis.selection import Selection
from passtime.compilers import COMPILERS
from passtime.model.names import OWN_TOOL
from passtime.model.profile import Profile

MOST_COMPILES = 1000
"""For more, advice would hold up the page, and is left to `passtime advise`."""
_RUNS = 4
_ROWS, _HEADERS = 3, 100
"""Most of the costliest headers come through one another, so more of those are looked at."""
_TITLES = {"pch": "Precompile the common headers", "unity": "Compile in unity batches"}
_HOSTED_SHARE = 0.25
"""With more of the work in other compilers' passes, the build is not a native one."""


@dataclass
class Overview:
    subjects: dict[str, list[SubjectRow]]
    """By kind, the costliest by cumulative time."""
    system_ns: int
    project_ns: int
    """The time in each sort of header."""
    build: Build
    remedy: tuple[str, float | None] | None
    """What to do, and the share of the work that it is predicted to save."""


def quick_advice(profile: Profile) -> Advice | None:
    """From the profile alone. None unless it is of a native build of moderate size."""
    if not is_native(profile) or sum(bool(each.file) for each in profile.processes) > MOST_COMPILES:
        return None
    return advise(Build(profile), Project(), QUICK)


def is_native(profile: Profile) -> bool:
    names = profile.names
    if kinds_in(profile).isdisjoint({HEADER, "crate"}):
        return False
    native = {*COMPILERS, OWN_TOOL}
    timed = (each for each in profile.processes if each.source and each.calls.node)
    hosted_ns = sum(
        p.passes_ns for p in timed if names.passes[names.calls.labels[p.calls.node[0]]].tool not in native
    )
    return hosted_ns <= _HOSTED_SHARE * sum(each.passes_ns for each in profile.processes)


def overview(profile: Profile) -> Overview | None:
    if not is_native(profile):
        return None
    selection, kinds = Selection(profile, Query(order="cumulative")), telling_kinds(kinds_in(profile))
    build, subjects, system_ns, project_ns = Build(profile), dict[str, list[SubjectRow]](), 0, 0
    for kind in kinds:
        if kind == FUNCTION:
            subjects[kind] = costliest_functions(selection, _ROWS)
        elif kind == HEADER:
            own = SubjectFigures(selection, HEADER)
            rows = subject_rows(selection, HEADER, _HEADERS, in_full=False, figures=own)
            subjects[kind] = apart([row for row in rows if isinstance(row, HeaderRow)])
            system_ns = sum(compress(own.flat_ns, map(build.is_system, own.names)))
            project_ns = sum(own.flat_ns) - system_ns
        else:
            subjects[kind] = subject_rows(selection, kind, _ROWS, in_full=False)
    return Overview(subjects, system_ns, project_ns, build, _best_remedy(build))


def telling_kinds(present: Container[str]) -> list[str]:
    wanted = ["crate" if "crate" in present else FILE, HEADER, "macro", "template", FUNCTION]
    return ["template-set" if kind == "template" else kind for kind in wanted if kind in present]


def telling_passes(rows: Iterable[PassRow]) -> list[PassRow]:
    """The compilers' own, without stated totals, which overlap them."""
    return [row for row in rows if row.flat_ns and row.tool != OWN_TOOL]


def _best_remedy(whole: Build) -> tuple[str, float | None] | None:
    """A large build is judged by some runs of neighbouring files, so its remedy has no exact title."""
    if any(process.crate for process in whole.profile.processes):
        return next(
            ((remedy.title, None) for remedy in cargo.remedies(whole, Project(), Sources(whole, Project()))),
            None,
        )
    groups = grouped(whole.units, lambda unit: (unit.destination, unit.compile.digest))
    units, build = [unit for group in groups for unit in group], copy(whole)
    if is_sampled := len(units) > 2 * _RUNS * BATCH_FILES:
        starts = (len(units) * run // _RUNS for run in range(_RUNS))
        build.units = [unit for start in starts for unit in units[start : start + BATCH_FILES]]
        build.work_ns = (
            whole.work_ns * sum(each.work_ns for each in build.units) // sum(each.work_ns for each in units)
        )
    build.replay = None
    advice = advise(build, Project(), (pch.remedies, unity.remedies, flags.remedies))
    for remedy in advice.remedies[:1]:
        title = _TITLES.get(remedy.kind, remedy.title.partition(" for ")[0]) if is_sampled else remedy.title
        return title, advice.share(remedy)
    return None


def apart(headers: list[HeaderRow]) -> list[SubjectRow]:
    """Without those that mostly come through a costlier one, whose time has theirs."""
    kept: list[SubjectRow] = []
    for row in headers[:_HEADERS]:
        names = {each.name for each in kept}
        if 2 * sum(c.cumulative_ns for c in row.chains if not names.isdisjoint(c.via)) <= sum(
            c.cumulative_ns for c in row.chains
        ):
            kept.append(row)
    return kept
