"""The page of `compare` and `bench`."""

from collections.abc import Sequence

from passtime.analysis.decisions.comparison import Comparison, Difference
from passtime.analysis.decisions.gate import Decision
from passtime.reports.html.document import Document, Section, omission
from passtime.reports.humanize import plural
from passtime.reports.pages.comparison import cost_name, kind_of, page, ranked
from passtime.reports.pages.comparison_verdict import whole_name, word
from passtime.reports.short_names import short_name

_LABEL_LENGTH = 44
_TONES = {"fail": "worse", "slower": "worse", "pass": "better", "faster": "better"}


def document(
    result: Comparison, most: int | None, notes: Sequence[str] = (), decision: Decision | None = None
) -> Document:
    sections, left_out = [], []

    def add_differences(key: str, noun: str, rows: Sequence[Difference]) -> None:
        shown = ranked(rows, decision)[:most]
        data = {
            "whole": result.whole,
            "whole_name": whole_name(result),
            "rows": shown,
            "labels": [short_name(row.name, _LABEL_LENGTH) for row in shown],
            "total": len(rows),
            "has_new": bool(result.new_runs),
            "noun": noun,
            "cost_name": cost_name(result, noun),
            "words": {kind: word(kind, result.measure) for kind in ("slower", "faster")},
            "repeats": result.repeats,
        }
        sections.append(Section(key, plural(noun).capitalize(), "comparison", data))
        left_out.extend(omission(len(shown), len(rows), noun))

    if result.subjects is not None:
        add_differences("subjects", kind_of(result), result.subjects)
    add_differences("passes", "pass", result.passes)
    for key, title, noun, counts in (
        ("counters", "Counters", "counter", result.counters),
        ("executed", "Executed code", "function", result.functions),
    ):
        if counts:
            sections.append(
                Section(key, title, "counts", {"rows": counts[:most], "total": len(counts), "noun": noun})
            )
            left_out += omission(len(counts[:most]), len(counts), noun)
    text = page(result, 0, notes, decision)
    return Document(
        "Comparison" if result.new_runs else "Benchmark",
        text.figures,
        sections,
        notes=text.notes,
        warnings=text.warnings,
        left_out=left_out,
        measure=result.measure,
        verdict=text.verdict,
        tone=_TONES.get(decision.outcome if decision else result.whole.verdict, "unsure"),
    )
