"""The report for a terminal. Columns are laid out here, to stay quick over half a million rows."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from rich.cells import cell_len

from passtime.reports.formats.terminal import Terminal, fitted
from passtime.reports.humanize import shortened, spelled
from passtime.reports.page import Cell, Column, Page, Passage, Table, Unbroken, Unit
from passtime.reports.short_names import short_name

_GAP = "  "
_LEAST_BAR, _WIDEST_BAR = 8, 30
_LEAST_NAME = 8
_USUAL_WIDTH = 84
_WIDEST_TEXT = 16
_LONGEST_PARAGRAPH = 1000
_DEEPEST_INDENT = 6
_STYLES: dict[object, dict[str, Any]] = {Unit.BAR: {"fg": "cyan"}, Unit.TEXT: {"fg": "magenta"}}


@dataclass
class _Strip:
    """A column with its cells spelled out, and the room that it has."""

    column: Column
    cells: list[Cell]
    texts: list[str]
    """The title, then the cells."""
    width: int
    indents: dict[int, str] = field(default_factory=dict)


def render(page: Page, terminal: Terminal) -> str:
    head = []
    if page.title:
        head.append(
            terminal.styled(fitted(terminal.printable(page.title), terminal.width).rstrip(), dim=True)
        )
    head += _figures(page.figures, terminal)
    notes = [terminal.styled(line, dim=True) for note in page.notes for line in _wrapped(note, terminal)]
    warnings = [line for warning in page.warnings for line in warning_lines(warning, terminal)]
    verdict = [
        terminal.styled(line, bold=True) if place == 0 else line
        for place, sentence in enumerate(page.verdict)
        for line in _wrapped(sentence, terminal)
    ]
    tables = (list(_table(table, terminal)) for table in page.tables)
    blocks = [verdict, head, *tables, *(_passage(each, terminal) for each in page.passages), notes, warnings]
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def _passage(passage: Passage, terminal: Terminal) -> list[str]:
    title = [terminal.styled(line, bold=True) for line in _wrapped(passage.title, terminal)]
    return title + [line for sentence in passage.sentences for line in _wrapped(sentence, terminal, "   ")]


def warning_lines(warning: str, terminal: Terminal) -> list[str]:
    first, *others = _wrapped(f"warning: {warning}", terminal)
    return [terminal.styled("warning:", fg="yellow", bold=True) + first.removeprefix("warning:"), *others]


def _wrapped(text: str, terminal: Terminal, indent: str = "") -> list[str]:
    if isinstance(text, Unbroken):
        return [terminal.printable(text)]
    text = terminal.printable(shortened(text, _LONGEST_PARAGRAPH))
    # A path stays in one piece, so that it can be copied.
    return textwrap.wrap(
        text,
        terminal.width,
        initial_indent=indent,
        subsequent_indent=f"{indent}  ",
        break_long_words=False,
        break_on_hyphens=False,
    )


def _figures(figures: Sequence[tuple[str, str]], terminal: Terminal) -> Iterator[str]:
    line: list[str] = []
    used = 0
    for label, given in figures:
        value = terminal.printable(given)
        length = len(f"{label} {value}")
        if line and used + length > terminal.width:
            yield "   ".join(line)
            line, used = [], 0
        line.append(f"{label} {terminal.styled(value, bold=True)}")
        used += length + 3
    if line:
        yield "   ".join(line)


def _table(table: Table, terminal: Terminal) -> Iterator[str]:
    if not table.rows:
        yield from _wrapped(table.empty, terminal)
        return
    strips = [_strip(column, cells, table.depths, terminal) for column, cells in table.for_people()]
    _fit(strips, terminal.width)
    for strip in strips:
        if strip.column.unit is Unit.BAR:
            amounts = [0 if cell is None or isinstance(cell, str) else cell for cell in strip.cells]
            longest = max(amounts) or 1
            strip.texts[1:] = [terminal.bar(amount / longest, strip.width) for amount in amounts]
    for line in range(len(strips[0].texts)):
        cells = [_aligned(strip, line) for strip in strips]
        if 0 < line <= len(table.rows):
            styles = (_STYLES.get(strip.column.unit, {}) for strip in strips)
            cells = [_styled(cell, style, terminal) for cell, style in zip(cells, styles, strict=True)]
            yield _GAP.join(cells).rstrip()
        else:
            yield terminal.styled(_GAP.join(cells).rstrip(), **{"dim" if line else "bold": True})


def _styled(cell: str, style: dict[str, Any], terminal: Terminal) -> str:
    """Padding stays outside the colour codes, where it can be stripped from the end of a line."""
    text = cell.rstrip()
    return terminal.styled(text, **style) + cell[len(text) :]


def _strip(column: Column, cells: list[Cell], depths: Sequence[int], terminal: Terminal) -> _Strip:
    if column.unit is Unit.BAR:
        return _Strip(column, cells, [""], _LEAST_BAR)
    texts = [column.title or "", *(spelled(cell, column.unit) for cell in cells)]
    if column.unit in (Unit.NAME, Unit.TEXT):
        texts = [terminal.printable(short_name(text, 4 * terminal.width)) for text in texts]
    indents = dict(enumerate(map(_indent, depths), start=1)) if column.unit is Unit.NAME else {}
    width = max(len(indents.get(line, "")) + cell_len(text) for line, text in enumerate(texts))
    if column.unit is Unit.TEXT:
        width = min(width, _WIDEST_TEXT)
    return _Strip(column, cells, texts, width, indents)


def _indent(depth: int) -> str:
    """Deep rows give their depth as a number, which leaves room for the name."""
    return "  " * depth if depth <= _DEEPEST_INDENT else f"[{depth}] ".rjust(2 * _DEEPEST_INDENT + 2)


def _fit(strips: list[_Strip], room: int) -> None:
    """Drop spare columns until names have fair room, shorten the names, and give what is left to the bar."""

    def free(name_width: int) -> int:
        widths = (min(s.width, name_width) if s.column.unit is Unit.NAME else s.width for s in strips)
        return room - sum(widths) - len(_GAP) * (len(strips) - 1)

    fair = max(strip.column.fair_width for strip in strips)
    while free(fair * min(room, _USUAL_WIDTH) // _USUAL_WIDTH) < 0 and any(
        strip.column.spare for strip in strips
    ):
        strips.remove(max(strips, key=lambda strip: strip.column.spare))
    name_width = next((width for width in range(room, _LEAST_NAME, -1) if free(width) >= 0), _LEAST_NAME)
    for strip in strips:
        if strip.column.unit is Unit.NAME:
            strip.width = min(strip.width, name_width)
        elif strip.column.unit is Unit.BAR:
            strip.width = min(strip.width + max(free(name_width), 0), _WIDEST_BAR)


def _aligned(strip: _Strip, line: int) -> str:
    text = strip.texts[line]
    if strip.column.unit not in (Unit.NAME, Unit.TEXT, Unit.BAR):
        return text.rjust(strip.width)
    most_indent = strip.width - min(len(text), _LEAST_NAME // 2)
    indent = strip.indents.get(line, "")[-most_indent:]
    width = strip.width - len(indent)
    return indent + fitted(short_name(text, width), width)
