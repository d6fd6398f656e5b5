"""One table as CSV, with the keys and the exact figures of the JSON. An unknown figure is an empty cell."""

import csv
import io

from passtime.model.measures import Measure
from passtime.reports.page import Cell, Table

_GUARDED = ("=", "+", "-", "@", "\t", "\r", "'")
"""What makes a spreadsheet run a cell as a formula, and the guard itself, so that it can be undone."""


def render(table: Table) -> str:
    columns = [column for column in table.columns if column.in_csv]
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(c.unit.key(c.key) if isinstance(c.unit, Measure) else c.key for c in columns)
    writer.writerows([_guarded(column.cell(row)) for column in columns] for row in table.rows)
    return text.getvalue()


def _guarded(cell: Cell) -> Cell:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_GUARDED) else cell
