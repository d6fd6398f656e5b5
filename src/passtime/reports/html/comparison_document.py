"""The page of `compare` and `bench`."""

from collections.abc import Sequence

from passtime.analysis.decisions.comparison import Comparison
from passtime.reports.html.document import Document, Section, omission
from passtime.reports.pages.comparison import page


def document(result: Comparison, most: int | None, notes: Sequence[str] = ()) -> Document:
    for_people = page(result, 0, notes)
    rows = sorted(result.passes, key=lambda row: not row.has_changed)[:most]
    data = {"work": result.work, "rows": rows, "total": len(result.passes), "has_new": bool(result.new_runs)}
    return Document(
        title="Comparison" if result.new_runs else "Benchmark",
        figures=for_people.figures,
        sections=[Section("passes", "Passes", "comparison", data)],
        notes=for_people.notes,
        warnings=result.warnings,
        left_out=omission(len(rows), len(result.passes), "pass"),
    )
