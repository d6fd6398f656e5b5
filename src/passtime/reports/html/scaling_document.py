"""The page of `scale`."""

from passtime.analysis.decisions.growth import Scaling
from passtime.reports.html.document import Document, of_passes, omission
from passtime.reports.pages.scaling import page


def document(result: Scaling, most: int | None) -> Document:
    rows = result.passes[:most]
    data = {"rows": rows, "total": len(result.passes), "sizes": result.sizes}
    left_out = omission(len(rows), len(result.passes), "pass")
    return of_passes("Growth with the size of the input", page(result, 0), "scaling", data, left_out)
