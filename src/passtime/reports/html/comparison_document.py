"""The page of `compare` and `bench`."""

from collections.abc import Sequence

from passtime.analysis.decisions.comparison import Comparison
from passtime.reports.html.document import Document, of_passes, omission
from passtime.reports.pages.comparison import page


def document(result: Comparison, most: int | None, notes: Sequence[str] = ()) -> Document:
    rows = sorted(result.passes, key=lambda row: not row.has_changed)[:most]
    data = {"work": result.work, "rows": rows, "total": len(result.passes), "has_new": bool(result.new_runs)}
    title = "Comparison" if result.new_runs else "Benchmark"
    left_out = omission(len(rows), len(result.passes), "pass")
    return of_passes(title, page(result, 0, notes), "comparison", data, left_out)
