"""The page of `compare` and `bench`."""

from collections.abc import Mapping, Sequence

from msgspec.structs import asdict

from passtime.analysis.decisions.comparison import Comparison, Difference
from passtime.analysis.decisions.counts import Count
from passtime.analysis.decisions.gate import Decision
from passtime.reports.distinct_names import distinct_labels, path_labels
from passtime.reports.html.addresses import address, id_of, pass_id
from passtime.reports.html.document import Card, CardRow, Document, Link, Section, omission
from passtime.reports.humanize import counted, plural
from passtime.reports.pages.comparison import cost_name, kind_of, page, ranked
from passtime.reports.pages.comparison_verdict import share, whole_name, word

_SHORT_LABEL, _LABEL = 44, 90
_CARD_ROWS = 6
_TONES = {"fail": "worse", "slower": "worse", "pass": "better", "faster": "better"}


def document(
    result: Comparison, most: int | None, notes: Sequence[str] = (), decision: Decision | None = None
) -> Document:
    sections, left_out, cards = [], [], []

    def add_differences(key: str, noun: str, rows: Sequence[Difference]) -> None:
        shown = ranked(rows, decision)[:most]
        names = [row.name for row in shown]
        labels, short = distinct_labels(names, _LABEL), distinct_labels(names, _SHORT_LABEL)
        data = {
            "whole": result.whole,
            "whole_name": whole_name(result),
            "rows": [
                {
                    **asdict(row),
                    "id": pass_id(row.tool, row.name),
                    "label": labels[row.name],
                    "short": short[row.name],
                }
                for row in shown
            ],
            "total": len(rows),
            "has_new": bool(result.new_runs),
            "noun": noun,
            "cost_name": cost_name(result, noun),
            "words": {kind: word(kind, result.measure) for kind in ("slower", "faster")},
            "repeats": result.repeats,
        }
        sections.append(Section(key, plural(noun).capitalize(), "comparison", data))
        left_out.extend(omission(len(shown), len(rows), noun))
        cards.append(_one_sided(result, key, noun, rows, shown))

    if result.subjects is not None:
        add_differences("subjects", kind_of(result), result.subjects)
    if not result.is_of_blocks:
        add_differences("passes", "pass", result.passes)
    for key, title, noun, unit, counts in (
        ("counters", "Counters", "counter", None, result.counters),
        ("executed", "Executed by function", "function", result.executed_unit, result.functions),
        ("lines", "Executed by line", "line", result.executed_unit, result.lines),
    ):
        if counts:
            data = {
                "rows": _count_fields(counts[:most], result.line_texts),
                "total": len(counts),
                "noun": noun,
                "unit": unit,
            }
            sections.append(Section(key, title, "counts", data))
            left_out += omission(len(counts[:most]), len(counts), noun)
    text = page(result, 0, notes, decision)
    return Document(
        "Comparison" if result.new_runs else "Benchmark",
        text.figures,
        sections,
        cards,
        notes=text.notes,
        warnings=text.warnings,
        left_out=left_out,
        kept="What changed is kept first." if result.new_runs else "The costliest passes are kept.",
        measure=result.measure,
        verdict=text.verdict,
        tone=_TONES.get(decision.outcome if decision else result.whole.verdict, "unsure"),
    )


def _count_fields(counts: Sequence[Count], texts: Mapping[str, str]) -> list[object]:
    lines = path_labels(row.name for row in counts if row.name in texts)
    labels = distinct_labels((row.name for row in counts), _LABEL) | lines
    return [
        {**asdict(row), "id": id_of(row.name), "label": labels[row.name], "text": texts.get(row.name)}
        for row in counts
    ]


def _one_sided(
    result: Comparison, section: str, noun: str, rows: Sequence[Difference], kept: Sequence[Difference]
) -> Card:
    """What is new or has vanished has no percentage of its own, so it gets that of the whole."""
    found = sorted((row for row in rows if row.presence != "both"), key=lambda row: -abs(row.change_ns))
    shown = found[:_CARD_ROWS]
    for presence in {row.presence for row in found} - {row.presence for row in shown}:
        shown.append(next(row for row in found if row.presence == presence))
    labels, lines = distinct_labels((row.name for row in shown), _SHORT_LABEL), []
    for row in shown:
        href = address(section, row=pass_id(row.tool, row.name)) if row in kept else None
        amount = ("+" if row.change_ns > 0 else "") + result.measure.show(row.change_ns)
        part = share(result, row.change_ns / result.whole.base_ns) if result.whole.base_ns else ""
        lines.append(CardRow(Link(row.name, labels[row.name], href), amount, part, aside=row.presence))
    if more := len(found) - len(shown):
        lines.append(
            CardRow(Link("", f"({counted(more, f'more {noun}')})", address(section, sort="presence")), "")
        )
    return Card(f"New and vanished {plural(noun)}", f"change, % of {whole_name(result)} before", lines)
