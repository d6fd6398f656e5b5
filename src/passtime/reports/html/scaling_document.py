"""The page of `scale`."""

from passtime.analysis.decisions.growth import Scaling
from passtime.reports.html.document import Document, Section, omission
from passtime.reports.pages.scaling import page


def document(result: Scaling, most: int | None) -> Document:
    for_people, rows = page(result, 0), result.passes[:most]
    data = {"rows": rows, "total": len(result.passes), "sizes": result.sizes}
    return Document(
        title="Growth with the size of the input",
        figures=for_people.figures,
        sections=[Section("passes", "Passes", "scaling", data)],
        notes=for_people.notes,
        warnings=result.warnings,
        left_out=omission(len(rows), len(result.passes), "pass"),
    )
