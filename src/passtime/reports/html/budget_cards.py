"""The answer that a report leads with: the few passes and subjects that matter."""

from collections.abc import Iterator, Mapping, Sequence

from passtime.analysis.budget.totals import Budget
from passtime.model.names import Pass
from passtime.reports.html.document import Card, Finding
from passtime.reports.html.subject_data import Kind
from passtime.reports.humanize import counted, duration, percent
from passtime.reports.pages.budget_tables import STATED_MARK
from passtime.reports.pages.table_parts import Whole, accounted, flat_sum
from passtime.reports.short_names import short_name

_PASSES, _SUBJECTS, _KINDS = 7, 8, 4
_LABEL = 52
_UNTELLING = ("template", "function-set")
"""A template costs by the number of its instances, and a function by itself."""


def pass_card(budget: Budget, rows: Mapping[Pass, int]) -> Card:
    whole = Whole.of(budget)
    ranked = sorted(budget.passes, key=lambda row: -row.own_ns)
    shown, others = ranked[:_PASSES], ranked[_PASSES:]
    has_tools = len({row.tool for row in shown}) > 1
    rest = [(f"({counted(len(others), 'more pass')})", flat_sum(others), "passes")] if others else []
    unattributed = [("(unattributed)", accounted(budget) - flat_sum(ranked), None)]
    findings = []
    for row in shown:
        place = rows.get(Pass(row.tool, row.name))
        findings.append(
            Finding(
                short_name(row.name, _LABEL) + (f" {STATED_MARK}" if row.flat_ns is None else ""),
                row.name,
                duration(row.own_ns),
                _share(whole, row.own_ns),
                row.own_ns / (shown[0].own_ns or 1),
                row.tool if has_tools else "",
                None if place is None else f"passes/{place}",
            )
        )
    findings += [
        Finding(label, label, duration(ns), _share(whole, ns), link=link)
        for label, ns, link in (*rest, *unattributed)
        if ns > 0
    ]
    return Card("Costliest passes", f"flat time, % {whole.name}", findings)


def subject_cards(budget: Budget, kinds: Sequence[Kind]) -> Iterator[Card]:
    """`kinds` are all those that have a section, in order."""
    chosen = [(at, kind) for at, kind in enumerate(kinds) if kind.name not in _UNTELLING][:_KINDS]
    whole, findings = Whole.of(budget), []
    has_kinds = len(chosen) > 1
    for at, kind in chosen:
        for place, row in enumerate(kind.rows[: _SUBJECTS // len(chosen)]):
            ns = getattr(row, kind.measure)
            label, link = kind.label(row.name, _LABEL), f"{section_key(at)}/{place}"
            noun = kind.noun if has_kinds else ""
            findings.append(Finding(label, row.name, duration(ns), _share(whole, ns), None, noun, link))
    if findings:
        aside = "; headers cumulative" if any(kind.measure != "flat_ns" for _, kind in chosen) else ""
        title = "subjects" if has_kinds else chosen[0][1].plural
        yield Card(f"Costliest {title}", f"flat time, % {whole.name}{aside}", findings)


def section_key(place: int) -> str:
    """A kind's name is data, so it is kept out of ids and links."""
    return f"subjects-{place + 1}"


def _share(whole: Whole, ns: int) -> str:
    share = whole.share(ns)
    return "" if share is None else percent(share)
