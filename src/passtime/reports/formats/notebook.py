"""A page as a fragment of HTML for Jupyter, with no script, and in the notebook's own colours."""

import html
from collections.abc import Iterator

from passtime.model.measures import Measure
from passtime.reports.humanize import harmless, shortened, spelled
from passtime.reports.page import Cell, Page, Table, Unit
from passtime.reports.short_names import short_name

_LONGEST_NAME = 100
_LONGEST_PARAGRAPH = 1000
_BAR_EM = 10
_NO_MATHS = "tex2jax_ignore mathjax_ignore"
"""Jupyter would typeset whatever lies between two dollar signs."""


def render(page: Page) -> str:
    """Notes that tell of the command line's options are left out."""
    figures = " &emsp; ".join(f"{label} <strong>{value}</strong>" for label, value in page.figures)
    blocks = [
        f"<p><code>{_text(page.title, _LONGEST_PARAGRAPH)}</code></p>" if page.title else "",
        f"<p>{figures}</p>",
        *("".join(_table(table)) for table in page.tables),
        *(f"<p>{_text(note, _LONGEST_PARAGRAPH)}</p>" for note in page.notes if "--" not in note),
        *(f"<p><strong>Warning:</strong> {_text(text, _LONGEST_PARAGRAPH)}</p>" for text in page.warnings),
    ]
    return f'<div class="{_NO_MATHS}">{"".join(blocks)}</div>'


def _text(text: str, length: int) -> str:
    return html.escape(harmless(shortened(text, length)))


def _table(table: Table) -> Iterator[str]:
    if not table.rows:
        yield f"<p>{_text(table.empty, _LONGEST_PARAGRAPH)}</p>"
        return
    headings, columns = [], []
    for column, cells in table.for_people():
        side = "left" if column.unit in (Unit.NAME, Unit.TEXT, Unit.BAR) else "right"
        style = f'style="text-align:{side}"'
        texts = _bars(cells) if column.unit is Unit.BAR else [_cell(cell, column.unit) for cell in cells]
        headings.append(f"<th {style}>{_text(column.title or '', _LONGEST_NAME)}</th>")
        columns.append([f"<td {style}>{text}</td>" for text in texts])
    yield f"<table><thead><tr>{''.join(headings)}</tr></thead><tbody>"
    yield from (f"<tr>{''.join(row)}</tr>" for row in zip(*columns, strict=True))
    yield "</tbody></table>"


def _cell(cell: Cell, unit: Unit | Measure) -> str:
    return _text(short_name(spelled(cell, unit), _LONGEST_NAME), _LONGEST_NAME)


def _bars(cells: list[Cell]) -> list[str]:
    amounts = [cell if isinstance(cell, int | float) else 0 for cell in cells]
    scale = _BAR_EM / (max(amounts) or 1)
    return [f'<div style="width:{n * scale:.2f}em;height:.8em;background:#4c78a8"></div>' for n in amounts]
