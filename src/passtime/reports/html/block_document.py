"""The page of `passtime blocks`."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from passtime.analysis.blocks.functions import BlockRow, FunctionRow, Line, own_lines
from passtime.analysis.blocks.lines import LineRow
from passtime.analysis.blocks.rankings import BlockReport
from passtime.reports.distinct_names import distinct_labels, path_labels
from passtime.reports.html.addresses import address, ids_of
from passtime.reports.html.document import Card, CardRow, Document, Link, Section, omission
from passtime.reports.humanize import percent
from passtime.reports.pages import block_labels as labels
from passtime.reports.pages.block_listing import numbered_lines
from passtime.reports.pages.blocks import page

_LABEL, _CARD_LABEL = 80, 36
_CARD_ROWS = 5
_INSTRUCTIONS_PER_ROW = 100
"""The code of the hottest functions is kept up to this many instructions for each row of a table."""
_LONGEST_GAP = 12


def document(report: BlockReport, view: str, most: int | None) -> Document:
    functions = report.functions[:most]
    room, rows, coded = most and most * _INSTRUCTIONS_PER_ROW, [], {}
    names = distinct_labels((function.name for function in functions), _LABEL)
    paths = path_labels({*report.sources, *filter(None, (function.file for function in functions))})
    for function, key in zip(functions, _ids(report.functions), strict=False):
        has_room = room is None or room > 0
        code = _code(report, function, paths) if has_room else None
        rows.append(
            {**_summary(report, function, paths), "id": key, "label": names[function.name], "code": code}
        )
        if has_room:
            coded[id(function)] = key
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
        cards=list(_cards(report, coded, paths)),
        notes=for_people.notes,
        warnings=report.warnings,
        left_out=[
            *omission(len(functions), len(report.functions), "function"),
            *(f"the code of {item}" for item in omission(len(coded), len(functions), "listed function")),
        ],
        kept="The hottest are kept, and totals include all.",
        has_charts=False,
    )


def _ids(functions: Sequence[FunctionRow]) -> list[str]:
    """Static functions of different files can have one name."""
    uses = Counter(function.name for function in functions)
    return ids_of(f"{f.name} in {f.file}" if uses[f.name] > 1 and f.file else f.name for f in functions)


def _block_ids(function: FunctionRow) -> list[str]:
    return ids_of(block.label for block in function.blocks)


def _where(line: Line | None, paths: Mapping[str, str]) -> str:
    if line is None or not line.line:
        return ""
    return f"{paths[line.file]}:{line.line}" if line.file in paths else labels.where(line)


def _block_line(block: BlockRow, own: Sequence[Line]) -> Line | None:
    """Line 0 is no place in the source, so the next commonest stands in for it."""
    if block.at is None or block.at.line:
        return block.at
    lines = Counter(own[each.place] for each in block.listing if each.place is not None)
    return next((line for line, _ in lines.most_common() if line.line), None)


def _cards(report: BlockReport, ids: Mapping[int, str], paths: Mapping[str, str]) -> Iterator[Card]:
    hot_blocks, hot_loops = report.blocks()[:_CARD_ROWS], report.loops()[:_CARD_ROWS]
    functions = [*(hot.function for hot in hot_blocks), *(hot.function for hot in hot_loops)]
    names = distinct_labels((function.name for function in functions), _CARD_LABEL)

    def card_row(
        part: str, function: FunctionRow, index: int, at: Line | None, amount: str, heat: int
    ) -> CardRow:
        key = ids.get(id(function))
        href = None if key is None else address("functions", row=key, **{part: _block_ids(function)[index]})
        link = Link(function.name, f"{names[function.name]}: {function.blocks[index].label}", href)
        share = labels.share(report, heat) or 0
        return CardRow(link, amount, percent(share), share, _where(at, paths))

    blocks = []
    for hot in hot_blocks:
        index = next(at for at, block in enumerate(hot.function.blocks) if block is hot.block)
        at, count = _block_line(hot.block, own_lines(hot.function.places)), labels.number(hot.block.count)
        blocks.append(card_row("block", hot.function, index, at, count, report.heat(hot.block)))
    yield Card("Hottest blocks", f"count, % {labels.measure(report)}", blocks)
    loops = [
        card_row(
            "loop", r.function, r.loop.header, r.loop.at, labels.trips(r.loop) or "", report.loop_heat(r)
        )
        for r in hot_loops
    ]
    yield Card("Hottest loops", f"mean trips, % {labels.measure(report)}", loops)


def _summary(report: BlockReport, function: FunctionRow, paths: Mapping[str, str]) -> dict[str, object]:
    file = function.file
    return {
        "name": function.name,
        "home": (_where(Line(file, function.line or 0), paths) or paths[file]) if file else "",
        "entries": function.entries,
        "heat": report.heat(*function.blocks),
        "blocks": len(function.blocks),
        "blocks_never_run": function.blocks_never_run,
        "summary": labels.function_summary(report, function),
    }


def _code(report: BlockReport, function: FunctionRow, paths: Mapping[str, str]) -> dict[str, object]:
    """A line is named by its `file:line`, with enough of the file's path to tell it from others."""
    own, rows = own_lines(function.places), numbered_lines(report, function)
    named = {line.file for line in own} | {row.file for row in rows}
    paths = path_labels(named) | {file: paths[file] for file in named & paths.keys()}
    places = [_where(line, paths) for line in own]
    loops = {loop.header: loop for loop in function.loops}
    blocks = [
        {
            "id": key,
            "label": block.label,
            "count": block.count,
            "heat": report.heat(block),
            "at": _where(_block_line(block, own), paths) if own else labels.where(block.at),
            "loop": labels.loop_summary(loops[index]) if index in loops else None,
            "loop_at": _where(loops[index].at, paths) if index in loops else None,
            "successors": [
                (e.block, e.count, None if e.probability is None else labels.chance(e.probability))
                for e in block.successors
            ],
            "listing": [
                (i.text.expandtabs(4), "" if i.place is None else places[i.place]) for i in block.listing
            ],
        }
        for index, (block, key) in enumerate(zip(function.blocks, _block_ids(function), strict=True))
    ]
    return {"blocks": blocks, "files": list(_files(report, function, rows, paths))}


def _files(
    report: BlockReport, function: FunctionRow, rows: Sequence[LineRow], paths: Mapping[str, str]
) -> Iterator[object]:
    """The function's own file first, with the lines between those that have code. None is a long gap."""
    for file, group in groupby(sorted(rows, key=lambda row: row.file != function.file), lambda row: row.file):
        coded, texts = {row.line: row for row in group}, report.sources.get(file, {})
        start = [function.line] if file == function.file and function.line else []
        lines: list[object] = []
        for line in labels.with_context(sorted({*coded, *start}), texts, _LONGEST_GAP):
            row = coded.get(line or 0)
            counts = row and (row.hottest_block, row.flat_instructions, row.cumulative_instructions)
            lines.append(None if line is None else (line, texts.get(line, "").expandtabs(4), counts))
        yield {"name": file, "label": paths[file], "lines": lines}
