"""The findings of `doctor`, for people."""

from collections.abc import Sequence

from passtime.doctor.finding import Finding
from passtime.reports.page import Column, Page, Table, Unit

_COLUMNS = (
    Column("name", "name", Unit.TEXT),
    Column("version", "version", Unit.TEXT, lambda row: "" if row.kind == "passtime" else row.version),
    Column("kind", "kind", Unit.TEXT, spare=1),
    Column("status", "status", Unit.TEXT),
    Column("path", "where", Unit.NAME, lambda row: "" if row.kind == "passtime" else row.path),
)


def page(findings: Sequence[Finding], notes: Sequence[str], faults: Sequence[str], _top: int | None) -> Page:
    compilers = [finding for finding in findings if finding.kind not in ("passtime", "python")]
    working = sum(finding.status != "failed" for finding in compilers)
    headline = [("compilers found", str(len(compilers))), ("can attach to", str(working))]
    reasons = [f"{_called(finding)}: {finding.reason}" for finding in findings if finding.reason]
    return Page(None, headline, [Table(_COLUMNS, findings)], notes, [*reasons, *faults])


def _called(finding: Finding) -> str:
    if finding.kind in ("native", "python") and finding.path:
        return finding.path
    return finding.name
