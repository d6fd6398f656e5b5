"""The page of `passtime blocks`."""

from collections.abc import Iterator
from itertools import groupby

from passtime.analysis.blocks.functions import FunctionRow, Line, own_lines
from passtime.analysis.blocks.lines import line_rows
from passtime.analysis.blocks.rankings import BlockReport
from passtime.reports.html.document import Card, CardRow, Document, Section, omission
from passtime.reports.humanize import percent
from passtime.reports.pages import block_labels as labels
from passtime.reports.pages.blocks import page

_CARD_ROWS = 5
_INSTRUCTIONS_PER_ROW = 100
"""The code of the hottest functions is kept up to this many instructions for each row of a table."""
_LONGEST_GAP = 12


def document(report: BlockReport, view: str, most: int | None) -> Document:
    functions = report.functions[:most]
    room, rows, coded = most and most * _INSTRUCTIONS_PER_ROW, [], {}
    for place, function in enumerate(functions):
        has_room = room is None or room > 0
        rows.append({**_summary(report, function), "code": _code(report, function) if has_room else None})
        if has_room:
            coded[id(function)] = place
            room = room and room - sum(1 + len(block.listing) for block in function.blocks)
    data = {
        "rows": rows,
        "total": len(report.functions),
        "whole": {"name": labels.measure(report), "amount": report.whole},
        "shows_source": view == "source",
    }
    for_people = page(report, "loops" if any(f.loops for f in functions) else "functions", 1)
    return Document(
        title="Block counts",
        figures=for_people.figures,
        sections=[Section("functions", "Functions", "blocks", data)],
        cards=list(_cards(report, coded)),
        notes=for_people.notes,
        warnings=report.warnings,
        left_out=[
            *omission(len(functions), len(report.functions), "function"),
            *(f"the code of {item}" for item in omission(len(coded), len(functions), "listed function")),
        ],
        has_charts=False,
    )


def _cards(report: BlockReport, places: dict[int, int]) -> Iterator[Card]:
    def card_row(function: FunctionRow, index: int, at: Line | None, amount: str, heat: int) -> CardRow:
        label = f"{labels.brief_name(function)}: {function.blocks[index].label}"
        link = f"functions/{places[id(function)]}-{index}" if id(function) in places else None
        share = labels.share(report, heat) or 0
        return CardRow(label, f"{function.name} {labels.where(at)}", amount, percent(share), share, link=link)

    blocks = []
    for hot in report.blocks()[:_CARD_ROWS]:
        index = next(at for at, block in enumerate(hot.function.blocks) if block is hot.block)
        count = labels.number(hot.block.count)
        blocks.append(card_row(hot.function, index, hot.at, count, report.heat(hot.block)))
    yield Card("Hottest blocks", f"count, % {labels.measure(report)}", blocks)
    loops = [
        card_row(r.function, r.loop.header, r.loop.at, labels.trips(r.loop) or "", report.loop_heat(r))
        for r in report.loops()[:_CARD_ROWS]
    ]
    yield Card("Hottest loops", f"mean trips, % {labels.measure(report)}", loops)


def _summary(report: BlockReport, function: FunctionRow) -> dict[str, object]:
    return {
        "name": function.name,
        "home": labels.home(function),
        "entries": function.entries,
        "heat": report.heat(*function.blocks),
        "blocks": len(function.blocks),
        "blocks_never_run": function.blocks_never_run,
        "summary": labels.function_summary(report, function),
    }


def _code(report: BlockReport, function: FunctionRow) -> dict[str, object]:
    places = list(map(labels.where, own_lines(function.places)))
    loops = {loop.header: labels.loop_summary(loop) for loop in function.loops}
    blocks = [
        {
            "label": block.label,
            "count": block.count,
            "heat": report.heat(block),
            "at": labels.where(block.at),
            "loop": loops.get(index),
            "successors": [
                (e.block, e.count, None if e.probability is None else labels.chance(e.probability))
                for e in block.successors
            ],
            "listing": [
                (i.text.expandtabs(4), "" if i.place is None else places[i.place]) for i in block.listing
            ],
        }
        for index, block in enumerate(function.blocks)
    ]
    return {"blocks": blocks, "files": list(_files(report, function))}


def _files(report: BlockReport, function: FunctionRow) -> Iterator[object]:
    """The function's own file first, with the lines between those that have code. None is a long gap."""
    rows = line_rows([function], report.sources)
    for file, group in groupby(sorted(rows, key=lambda row: row.file != function.file), lambda row: row.file):
        coded, texts = {row.line: row for row in group}, report.sources.get(file, {})
        start = [function.line] if file == function.file and function.line else []
        lines: list[object] = []
        for line in labels.with_context(sorted({*coded, *start}), texts, _LONGEST_GAP):
            row = coded.get(line or 0)
            counts = row and (row.hottest_block, row.flat_instructions, row.cumulative_instructions)
            lines.append(line and (line, texts.get(line, "").expandtabs(4), counts))
        yield {"name": file, "lines": lines}
