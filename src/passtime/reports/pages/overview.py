"""The default report. For a native build it has the costliest of everything, and what to change."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from passtime.analysis.advice.overview import Overview, overview, telling_passes
from passtime.analysis.budget.totals import Budget
from passtime.model.profile import Profile
from passtime.reports.humanize import percent
from passtime.reports.page import Column, Page, Table, Unit
from passtime.reports.pages import advice, budget
from passtime.reports.pages.columns import Whole

_ROWS, _PASSES = 13, 3
"""With the headline and the notes, so many rows fill 24 lines."""
_WARNING_LINES, _MOST_OF_A_KIND = 4, 3


class _Line(NamedTuple):
    kind: str
    name: str
    cost_ns: int


def page(profile: Profile, result: Budget, advise_with: str) -> Page:
    """`advise_with` is the argument for `passtime advise`."""
    whole_page = budget.page(result, None)
    if (found := overview(profile)) is None:
        return whole_page
    whole, kinds = Whole.of(result), {kind: rows for kind, rows in found.subjects.items() if rows}
    room = _ROWS - (_WARNING_LINES if result.warnings else 0)
    # The first kinds get what does not divide evenly.
    each, spare = divmod(room - _PASSES, max(len(kinds), 1))
    sizes = {kind: min(each + (at < spare), _MOST_OF_A_KIND) for at, kind in enumerate(kinds)}
    lines = [
        _Line(kind.removesuffix("-set"), row.name, row.cumulative_ns)
        for kind, rows in kinds.items()
        for row in rows[: sizes[kind]]
        if row.cumulative_ns
    ]
    passes = telling_passes(result.passes)[: room - len(lines)]
    lines += [_Line("pass", row.name, row.flat_ns or 0) for row in passes]
    shown = [
        line._replace(kind="") if at and lines[at - 1].kind == line.kind else line
        for at, line in enumerate(lines)
    ]
    columns = [
        Column("kind", "costliest", Unit.TEXT),
        Column("name", "", Unit.NAME, fair_width=42),
        *whole.columns(Column("cost_ns", result.measure.name, result.measure)),
    ]
    return replace(whole_page, tables=[Table(columns, shown)], notes=list(_notes(found, result, advise_with)))


def _notes(found: Overview, result: Budget, advise_with: str) -> Iterator[str]:
    whole = Whole.of(result)
    parts = (
        {"System headers": found.system_ns, "own headers": found.project_ns}
        if found.system_ns + found.project_ns
        else {}
    )
    parts |= dict(zip(("front end", "back end"), result.front_and_back or (), strict=False))
    if parts and whole.amount:
        text = ", ".join(f"{name} {percent(ns / whole.amount)}" for name, ns in parts.items())
        yield f"{text[0].upper()}{text[1:]}."
    sampled = " and sampled" if result.sampling_ns else ""
    yield f"Subjects are cumulative{sampled}, and overlap. See --by KIND or --view flat."
    if result.sampled:
        yield "For the compiler's own functions, use --focus PASS --by code."
    if note := budget.project_note(result):
        yield note
    if note := advice.outside_note(found.build):
        yield note
    if found.remedy:
        title, share = found.remedy
        yield f"Best remedy: {title}" + ("." if share is None else f": {share:.0%} less work (predicted).")
    yield f"What to change: passtime advise {advise_with}"
