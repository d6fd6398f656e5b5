"""Remedies, for people."""

import os
import posixpath
import shlex
from collections.abc import Iterator
from typing import NamedTuple

from passtime.analysis.advice.build import Build
from passtime.analysis.advice.ranking import LEAST_SHARE, Advice
from passtime.analysis.advice.remedy import Edit, Remedy
from passtime.model.measures import TIME
from passtime.model.wording import some
from passtime.reports.humanize import headline, percent, shortened
from passtime.reports.page import Column, Page, Passage, Table, Unit
from passtime.reports.top import few_warnings, limit, more_rows

_ROWS, _EXPLAINED = 8, 3
_TITLE = 44
_NOTABLE_SHARE = 0.4


class _Line(NamedTuple):
    name: str
    saved_ns: int | None
    share: float | None
    wall_share: float | None
    status: str


def page(advice: Advice, top: int | None) -> Page:
    build, remedies = advice.build, advice.remedies
    measure, wall_ns = build.profile.measure(), build.profile.wall_ns
    figures = [("wall", headline(wall_ns, TIME)), ("work", headline(build.work_ns, measure))]
    figures += [("C and C++ compiles", f"{len(build.units):,}")] if build.units else []
    figures += [("trials", TIME.show(advice.trial_cpu_ns))] if advice.trial_cpu_ns else []
    columns = [
        Column("name", "remedy", Unit.NAME, fair_width=_TITLE),
        Column("saved_ns", "saves", measure, spare=1),
        Column("share", "% work", Unit.SHARE),
        Column("wall_share", "% wall", Unit.SHARE),
        Column("status", "status", Unit.TEXT),
    ]
    lines = [
        _line(number, remedy, advice) for number, remedy in enumerate(remedies[: limit(top, _ROWS)], start=1)
    ]
    tables = [Table(columns, lines, more_rows(len(remedies) - len(lines)))] if remedies else []
    warnings = few_warnings([*advice.warnings, *build.profile.warnings], top)
    notes = list(_notes(advice, top))
    return Page(None, figures, tables, notes, warnings, measure, [verdict(advice)], passages(advice, top))


def _line(number: int, remedy: Remedy, advice: Advice) -> _Line:
    saved_ns, wall_ns = remedy.best_saved_ns, advice.build.profile.wall_ns
    wall_share = remedy.wall_saved_ns / wall_ns if wall_ns and remedy.wall_saved_ns is not None else None
    share = None if saved_ns is None else advice.share(remedy)
    return _Line(shortened(f"{number}. {remedy.title}", _TITLE), saved_ns, share, wall_share, remedy.status)


def verdict(advice: Advice) -> str:
    best = next((remedy for remedy in advice.remedies if remedy.is_worthwhile), None)
    if any(run.status for run in advice.build.profile.runs) and best is None:
        return "The build failed, and there is no advice on the part that ran."
    if not _compiling_ns(advice.build):
        return "There is nothing worth doing: the profile has no headers or crates. Profile a clean build."
    if best is None:
        cause = (
            "No trial showed a gain"
            if advice.remedies
            else f"No remedy would save {LEAST_SHARE:.0%} of the work"
        )
        return f"There is nothing worth doing. {cause}."
    return f"{_summary(best, advice)}."


def _summary(remedy: Remedy, advice: Advice) -> str:
    if not remedy.is_worthwhile:
        return f"{remedy.title}: {remedy.status}"
    if not remedy.saved_ns and remedy.wall_saved_ns is None:
        return remedy.title
    whole = "work" if remedy.saved_ns else "wall time"
    return f"{remedy.title}: {advice.share(remedy):.0%} less {whole} ({remedy.status})"


def passages(advice: Advice, top: int | None) -> list[Passage]:
    shown = enumerate(advice.remedies[: limit(top, _EXPLAINED)], start=1)
    return [
        Passage(f"{number}. {_summary(remedy, advice)}", list(_explained(remedy, advice)))
        for number, remedy in shown
    ]


def _explained(remedy: Remedy, advice: Advice) -> Iterator[str]:
    work_ns = advice.build.work_ns or 1
    if remedy.status == "does not compile":
        yield from remedy.notes
        return
    if remedy.measured_range_ns:
        least, most = (percent(ns / work_ns) for ns in remedy.measured_range_ns)
        predicted = percent((remedy.predicted_saved_ns or 0) / work_ns)
        if remedy.status == "no gain":
            yield f"The trial found {least} to {most} of the work, where {predicted} was predicted."
            return
        yield f"Measured: {least} to {most} of the work (95% interval), where {predicted} was predicted."
        names = [posixpath.basename(file) for file in remedy.unchecked]
        if names:
            yield f"Not checked to compile, for lack of budget: {some(names)}."
        elif remedy.units:
            yield f"Every file compiled with it ({len(remedy.units):,}). Nothing was linked or run."
    yield remedy.why
    yield from remedy.notes
    yield f"Cost: {remedy.cost}"
    if remedy.written and isinstance(remedy.change, Edit):
        path = os.path.abspath(remedy.written[0]) if remedy.apply_in else remedy.written[0]
        place = ["-C", remedy.apply_in] if remedy.apply_in else []
        yield f"To apply it: {shlex.join(['git', *place, 'apply', path])}"
    elif remedy.written:
        yield f"To apply it, see {posixpath.splitext(remedy.written[-1])[0]}.cmake, .meson or .mk."


def _notes(advice: Advice, top: int | None) -> Iterator[str]:
    remedies = advice.remedies
    if sum(bool(remedy.saved_ns) and remedy.is_worthwhile for remedy in remedies) > 1:
        yield "The savings overlap, so do not add them up. Apply one, and ask again."
    if len(remedies) > len(passages(advice, top)):
        yield "--top 0 explains every remedy."
    if any(remedy.change and remedy.status == "predicted" for remedy in remedies):
        if advice.trial_cpu_ns is None:
            yield "Nothing was compiled. To measure and check: passtime advise --try -- COMMAND"
        else:
            yield "--budget gives the trials more time."
    if any(remedy.change and remedy.is_worthwhile and not remedy.written for remedy in remedies):
        yield "--write FOLDER saves the files that apply the remedies."
    replay = advice.build.replay
    if replay and replay.jobs == 1 and (replay.cores or 1) > 1:
        yield f"The build ran one job at a time, on a machine with {replay.cores} cores."
    if note := outside_note(advice.build):
        yield note


def _compiling_ns(build: Build) -> int:
    of_crates = (each.work_ns or 0 for each in build.profile.processes if each.crate and not each.compile)
    return sum(unit.work_ns for unit in build.units) + sum(of_crates)


def outside_note(build: Build) -> str | None:
    """Not every remedy is in the compiler."""
    share = 1 - _compiling_ns(build) / (build.work_ns or 1)
    text = f"{share:.0%} of the work is not compiling: see `passtime report --view commands`."
    return text if _NOTABLE_SHARE < share < 1 else None


def fields(advice: Advice, top: int | None) -> dict[str, object]:
    keys = (
        "kind",
        "title",
        "files",
        "predicted_saved_ns",
        "measured_saved_ns",
        "measured_range_ns",
        "wall_saved_ns",
    )
    others = "status", "unchecked", "why", "cost", "notes", "written"
    return {
        "work_ns": advice.build.work_ns,
        "wall_ns": advice.build.profile.wall_ns,
        "trial_cpu_ns": advice.trial_cpu_ns,
        "remedies": [
            {key: getattr(each, key) for key in (*keys, *others)} for each in advice.remedies[: limit(top)]
        ],
    }
