"""The page of `scale`."""

from msgspec.structs import asdict

from passtime.analysis.decisions.growth import Scaling
from passtime.reports.html.addresses import pass_id
from passtime.reports.html.document import Document, Section, omission
from passtime.reports.pages.scaling import page


def document(result: Scaling, most: int | None) -> Document:
    rows = [{**asdict(row), "id": pass_id(row.tool, row.name)} for row in result.passes[:most]]
    data = {"rows": rows, "total": len(result.passes), "sizes": result.sizes}
    for_people = page(result, 0)
    return Document(
        title="Growth with the size of the input",
        figures=for_people.figures,
        sections=[Section("passes", "Passes", "scaling", data)],
        notes=for_people.notes,
        warnings=for_people.warnings,
        left_out=omission(len(rows), len(result.passes), "pass"),
        kept="The table keeps its first rows, in the terminal's order.",
        measure=for_people.measure,
    )
