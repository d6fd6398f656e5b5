"""The answer that a report leads with: the few passes and subjects that matter."""

from collections.abc import Iterator, Mapping, Sequence

from passtime.analysis.budget.totals import Budget
from passtime.model.names import Pass
from passtime.reports.html.document import Card, CardRow
from passtime.reports.html.subject_data import Kind
from passtime.reports.humanize import counted, percent, plural
from passtime.reports.pages.budget_tables import STATED_MARK
from passtime.reports.pages.columns import Whole, accounted, flat_sum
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
    lines = []
    for row in shown:
        place = rows.get(Pass(row.tool, row.name))
        lines.append(
            CardRow(
                short_name(row.name, _LABEL) + (f" {STATED_MARK}" if row.flat_ns is None else ""),
                row.name,
                *_figures(whole, row.own_ns),
                row.own_ns / (shown[0].own_ns or 1),
                row.tool if has_tools else "",
                None if place is None else f"passes/{place}",
            )
        )
    lines += [
        CardRow(label, label, *_figures(whole, ns), link=link)
        for label, ns, link in (*rest, *unattributed)
        if ns > 0
    ]
    return Card("Costliest passes", f"flat {whole.measure.name}, % {whole.name}", lines)


def subject_cards(budget: Budget, kinds: Sequence[Kind]) -> Iterator[Card]:
    """`kinds` are all those that have a section, in order."""
    chosen = [(at, kind) for at, kind in enumerate(kinds) if kind.name not in _UNTELLING][:_KINDS]
    whole, lines = Whole.of(budget), []
    has_kinds = len(chosen) > 1
    for at, kind in chosen:
        for place, row in enumerate(kind.rows[: _SUBJECTS // len(chosen)]):
            ns = getattr(row, kind.ranked_by)
            label, link = kind.label(row.name, _LABEL), f"{section_key(at)}/{place}"
            noun = kind.noun if has_kinds else ""
            lines.append(CardRow(label, row.name, *_figures(whole, ns), None, noun, link))
    if lines:
        aside = "; headers cumulative" if any(kind.ranked_by != "flat_ns" for _, kind in chosen) else ""
        title = "subjects" if has_kinds else plural(chosen[0][1].noun)
        yield Card(f"Costliest {title}", f"flat {whole.measure.name}, % {whole.name}{aside}", lines)


def section_key(place: int) -> str:
    """A kind's name is data, so it is kept out of ids and links."""
    return f"subjects-{place + 1}"


def _figures(whole: Whole, ns: int) -> tuple[str, str]:
    share = whole.share(ns)
    return whole.measure.show(ns), "" if share is None else percent(share)
