"""Growth exponents, for people."""

from passtime.analysis.decisions.growth import Growth, Scaling
from passtime.reports.page import Column, Page, Table, Unit
from passtime.reports.top import few_warnings, limit, more_rows

_ROWS = 15


def page(result: Scaling, top: int | None) -> Page:
    superlinear = sum(row.is_superlinear for row in result.passes)
    rows = result.passes[: limit(top, max(_ROWS, superlinear))]
    columns = [
        Column("tool", "tool", Unit.TEXT, spare=1),
        Column("name", "pass", Unit.NAME),
        Column("largest_ns", f"at {result.sizes[-1]:,}", result.measure),
        Column("exponent", None, Unit.NUMBER),
        Column("rounded", "exponent", Unit.NUMBER, _exponent, in_csv=False),
        Column("interval", "95% interval", Unit.NUMBER, _interval),
        Column("growth", "growth", Unit.TEXT, lambda row: "superlinear" if row.is_superlinear else ""),
    ]
    table = Table(columns, rows, more_rows(len(result.passes) - len(rows), "pass"))
    figures = [("sizes", f"{result.sizes[0]:,} to {result.sizes[-1]:,}"), ("superlinear", str(superlinear))]
    power = "1 is linear and 2 quadratic. Fixed costs lower it."
    note = f"The exponent is that of flat {result.measure.name} against the size: {power}"
    return Page(None, figures, [table], [note], few_warnings(result.warnings, top), result.measure)


def _exponent(row: Growth) -> str | None:
    return None if row.exponent is None else f"{row.exponent:.2f}"


def _interval(row: Growth) -> str | None:
    return row.interval and "{:.2f} to {:.2f}".format(*row.interval)
