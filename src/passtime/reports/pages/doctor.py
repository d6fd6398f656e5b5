"""The diagnoses of `doctor`, for people."""

from collections.abc import Sequence

from passtime.model.diagnosis import Diagnosis
from passtime.reports.page import Column, Page, Table, Unit

_COLUMNS = (
    Column("name", "name", Unit.TEXT),
    Column("version", "version", Unit.TEXT, lambda row: "" if row.kind == "passtime" else row.version),
    Column("kind", "kind", Unit.TEXT, spare=1),
    Column("status", "status", Unit.TEXT),
    Column("path", "where", Unit.NAME, lambda row: "" if row.kind == "passtime" else row.path),
)


def page(
    diagnoses: Sequence[Diagnosis], notes: Sequence[str], warnings: Sequence[str], _top: int | None
) -> Page:
    compilers = [diagnosis for diagnosis in diagnoses if diagnosis.kind not in ("passtime", "python")]
    working = sum(diagnosis.status != "failed" for diagnosis in compilers)
    headline = [("compilers found", str(len(compilers))), ("can attach to", str(working))]
    reasons = [f"{_called(diagnosis)}: {diagnosis.reason}" for diagnosis in diagnoses if diagnosis.reason]
    return Page(None, headline, [Table(_COLUMNS, diagnoses)], notes, [*reasons, *warnings])


def _called(diagnosis: Diagnosis) -> str:
    if diagnosis.kind in ("native", "python") and diagnosis.path:
        return diagnosis.path
    return diagnosis.name
