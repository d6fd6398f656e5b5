"""The answer that a report leads with: the same few passes and subjects as in the terminal."""

import heapq
from collections.abc import Sequence
from operator import attrgetter

from passtime.analysis.advice.overview import apart, telling_kinds, telling_passes
from passtime.analysis.budget.passes import PassRow
from passtime.analysis.budget.subjects import HeaderRow, SubjectRow
from passtime.analysis.budget.totals import Budget
from passtime.analysis.kinds import HEADER
from passtime.model.names import Pass
from passtime.reports.distinct_names import distinct_labels
from passtime.reports.html.addresses import address
from passtime.reports.html.document import Card, CardRow, Link
from passtime.reports.html.links import Links
from passtime.reports.html.subject_data import Kind
from passtime.reports.humanize import counted, percent, plural
from passtime.reports.pages.budget_tables import STATED_MARK
from passtime.reports.pages.columns import Whole, accounted, flat_sum

_PASSES, _SUBJECTS, _KINDS = 7, 8, 4
_LABEL = 48
_HEADERS_TRIED = 100
_UNTELLING = ("template", "function-set")
"""A template costs by the number of its instances, and a function by itself."""


def pass_card(budget: Budget, passes: Sequence[PassRow], hidden: int, is_native: bool, links: Links) -> Card:
    """`passes` lack the `hidden` wrappers."""
    whole = Whole.of(budget)
    ranked = sorted(passes, key=lambda row: -row.own_ns)
    shown = (telling_passes(ranked) if is_native else ranked)[:_PASSES]
    has_tools = len({row.tool for row in shown}) > 1
    labels = distinct_labels((row.name for row in shown), _LABEL)
    lines = [
        CardRow(
            Link(
                row.name,
                labels[row.name] + (f" {STATED_MARK}" if row.flat_ns is None else ""),
                links.to_pass(Pass(row.tool, row.name)).href,
            ),
            *_figures(whole, row.own_ns),
            row.own_ns / (shown[0].own_ns or 1),
            row.tool if has_tools else "",
        )
        for row in shown
    ]
    others = f"({counted(len(ranked) - len(shown), 'more pass')})"
    lines += [
        CardRow(Link("", label, href), *_figures(whole, ns))
        for label, ns, href in (
            (others, flat_sum(ranked) - flat_sum(shown), address("passes")),
            ("(unattributed)", accounted(budget) - flat_sum(ranked), None),
        )
        if ns > 0
    ]
    aside = f"; {counted(hidden, 'wrapper')} hidden" if hidden else ""
    return Card("Costliest passes", f"flat {whole.measure.name}, % {whole.name}{aside}", lines)


def leading_subjects(kinds: Sequence[Kind], is_native: bool) -> list[tuple[Kind, list[SubjectRow]]]:
    if is_native:
        by_name = {kind.name: kind for kind in kinds}
        chosen = [by_name[name] for name in telling_kinds(by_name) if name in by_name]
    else:
        chosen = [kind for kind in kinds if kind.name not in _UNTELLING][:_KINDS]
    return [(kind, _leading(kind, is_native, _SUBJECTS // len(chosen))) for kind in chosen]


def subject_card(
    budget: Budget, leading: Sequence[tuple[Kind, Sequence[SubjectRow]]], is_native: bool, links: Links
) -> Card:
    whole, lines = Whole.of(budget), []
    has_kinds = len(leading) > 1
    for kind, rows in leading:
        named = links.to_subjects(kind.name, [row.name for row in rows], _LABEL)
        for row, link in zip(rows, named, strict=True):
            ns = row.cumulative_ns if is_native else getattr(row, kind.ranked_by)
            lines.append(CardRow(link, *_figures(whole, ns), None, kind.noun if has_kinds else ""))
    legend = f"{'cumulative' if is_native else 'flat'} {whole.measure.name}, % {whole.name}"
    if is_native:
        legend += "; they overlap"
    elif any(kind.name == HEADER for kind, _ in leading):
        legend += "; headers cumulative"
    return Card(f"Costliest {plural(leading[0][0].noun) if len(leading) == 1 else 'subjects'}", legend, lines)


def _leading(kind: Kind, is_native: bool, most: int) -> list[SubjectRow]:
    if not is_native:
        return kind.rows[:most]
    rows = heapq.nlargest(_HEADERS_TRIED, kind.rows, attrgetter("cumulative_ns"))
    return (apart([row for row in rows if isinstance(row, HeaderRow)]) or rows)[:most]


def _figures(whole: Whole, ns: int) -> tuple[str, str]:
    share = whole.share(ns)
    return whole.measure.show(ns), "" if share is None else percent(share)
