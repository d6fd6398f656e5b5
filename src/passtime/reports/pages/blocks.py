"""The tables of `passtime blocks`: functions, blocks, loops, branches, and what never ran."""

import os
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import Any

from passtime.analysis.blocks.functions import FunctionRow
from passtime.analysis.blocks.rankings import BlockReport, HotBlock
from passtime.compilers import compiler_of
from passtime.reports.humanize import counted
from passtime.reports.page import Cell, Column, Page, Table, Unit
from passtime.reports.pages.block_labels import (
    INLINED,
    brief_name,
    chance,
    home,
    measure,
    number,
    ranges,
    share,
    trips,
    where,
)
from passtime.reports.top import few_warnings, limit, more_rows

_SUMMARY_ROWS, _VIEW_ROWS = 5, 30
_FAIR_WIDTH = 24
_WHERE = 28
_NO_GRAPH = "The input has no control-flow graph; V8 prints one with --turbo-profiling-verbose."


def page(report: BlockReport, view: str, top: int | None) -> Page:
    rows = limit(top, _SUMMARY_ROWS if view == "summary" else _VIEW_ROWS)
    if view == "summary":
        functions, *others = (make(report, rows) for make in (_functions, _blocks, _loops))
        tables = [functions, *(table for table in others if table.rows)]
    else:
        tables = [TABLES[view](report, rows)]
    notes = list(_notes(report, view))
    return Page(None, list(_figures(report)), tables, notes, few_warnings(report.warnings, top))


def _figures(report: BlockReport) -> Iterator[tuple[str, str]]:
    functions = report.functions
    if report.instructions is not None:
        yield "IR instructions", number(sum(function.instructions or 0 for function in functions))
    if report.order == "count":
        yield "block runs", number(sum(function.block_runs for function in functions))
    ran, blocks = sum(f.has_run for f in functions), sum(len(f.blocks) for f in functions)
    never = sum(function.blocks_never_run or 0 for function in functions)
    yield "functions run", f"{ran:,} of {len(functions):,}" if _has_graph(report) else f"{ran:,}"
    yield "blocks run", f"{blocks - never:,} of {blocks:,}" if _has_graph(report) else f"{blocks - never:,}"


def _has_graph(report: BlockReport) -> bool:
    return all(function.blocks_never_run is not None for function in report.functions)


def _notes(report: BlockReport, view: str) -> Iterator[str]:
    if unknown := sum(block.count is None for function in report.functions for block in function.blocks):
        yield f"Totals leave out {counted(unknown, 'block')} whose count is unknown."
    if view == "never" and report.never_run():
        yield "For each block, use --function NAME."
    if view == "never" and not all(function.has_run for function in report.functions):
        yield INLINED
    if view == "loops":
        yield "Trips are the mean for each entry, after any unrolling and vectorising."
    if view == "summary":
        if (flag := compiler_of(report.functions[0].tool).debug_flag) and not report.functions[0].places:
            yield f"For source lines, compile with {flag}."
        yield "For a listing, use `passtime blocks INPUT --function NAME`."


def _name(key: str, title: str, value: Callable[[Any], Cell], spare: int = 0) -> Column:
    return Column(key, title, Unit.NAME, value, spare=spare, fair_width=_FAIR_WIDTH)


_FUNCTION = _name("name", "function", lambda row: brief_name(row.function))


def _heat(report: BlockReport, heat: Callable[[Any], int]) -> list[Column]:
    title = "% IR" if report.order == "instructions" else "% runs"
    return [
        Column("share", title, Unit.SHARE, lambda row: share(report, heat(row))),
        Column("bar", "", Unit.BAR, heat, spare=9),
    ]


def _table(
    columns: Sequence[Column], rows: Sequence[object], top: int | None, noun: str, empty: str, **rest: Cell
) -> Table:
    return Table(columns, rows[:top], more_rows(len(rows) - len(rows[:top]), noun, **rest), empty=empty)


def _functions(report: BlockReport, top: int | None) -> Table:
    rows = [function for function in report.functions if function.has_run]
    amount = "instructions" if report.order == "instructions" else "block_runs"
    columns = [
        _name("name", "function", brief_name),
        _name("source", "source", home, spare=1),
        Column("entries", "entries", Unit.COUNT),
        Column(amount, measure(report), Unit.COUNT, spare=2),
        *_heat(report, lambda row: getattr(row, amount) or 0),
    ]
    rest = sum(report.heat(*row.blocks) for row in rows[top:]) if top else 0
    return _table(columns, rows, top, "function", "No function ran.", share=share(report, rest))


def _blocks(report: BlockReport, top: int | None) -> Table:
    rows = report.blocks()
    columns = [
        _FUNCTION,
        _name("block", "block", lambda row: row.block.label),
        _name("source", "source", lambda row: where(row.at)),
        Column("count", "count", Unit.COUNT, lambda row: row.block.count),
        Column("size", "size", Unit.COUNT, lambda row: len(row.block.listing) or None, spare=2),
        *_heat(report, lambda row: report.heat(row.block)),
    ]
    rest = report.heat(*(row.block for row in rows[top:])) if top else 0
    return _table(columns, rows, top, "block", "No block ran.", share=share(report, rest))


def _loops(report: BlockReport, top: int | None) -> Table:
    columns = [
        _FUNCTION,
        _name("loop", "loop", lambda row: row.function.blocks[row.loop.header].label),
        _name("source", "source", lambda row: where(row.loop.at)),
        Column("depth", "depth", Unit.COUNT, lambda row: row.loop.depth, spare=4),
        Column("entries", "entries", Unit.COUNT, lambda row: row.loop.entries, spare=2),
        Column("trips", "trips", Unit.COUNT, lambda row: trips(row.loop)),
        Column("iterations", "iterations", Unit.COUNT, lambda row: row.loop.iterations, spare=3),
        *_heat(report, report.loop_heat),
    ]
    return _table(columns, report.loops(), top, "loop", "No loop ran." if _has_graph(report) else _NO_GRAPH)


def _branches(report: BlockReport, top: int | None) -> Table:
    rows = report.branches()
    columns = [
        _FUNCTION,
        _name("block", "block", lambda row: row.block.label, spare=all(row.at for row in rows[:top])),
        _name("source", "source", lambda row: where(row.at)),
        Column("count", "count", Unit.COUNT, lambda row: row.block.count),
        Column("likeliest", "taken", Unit.COUNT, lambda row: _likeliest(row)[0]),
        _name("to", "to", lambda row: _likeliest(row)[1]),
    ]
    empty = "No branch ran." if _has_graph(report) else _NO_GRAPH
    return _table(columns, rows, top, "", empty)


def _likeliest(row: HotBlock) -> tuple[str | None, str | None]:
    """The chance of a branch's likeliest edge, and where that leads."""
    edges = row.block.successors
    likeliest = max(edges, key=lambda edge: -1 if edge.probability is None else edge.probability)
    if likeliest.probability is None:
        return None, None
    label = row.function.blocks[likeliest.block].label
    return chance(likeliest.probability), label if len(edges) == 2 else f"{label} (of {len(edges):,})"


def _never(report: BlockReport, top: int | None) -> Table:
    columns = [
        _name("name", "function", brief_name),
        Column("blocks_never_run", "never ran", Unit.COUNT),
        Column("blocks", "of", Unit.COUNT, lambda row: len(row.blocks)),
        _name("where", "where", _where_never),
    ]
    empty = "Every block ran." if _has_graph(report) else _NO_GRAPH
    return _table(columns, report.never_run(), top, "function", empty)


def _where_never(function: FunctionRow) -> str:
    if not function.has_run:
        return f"all of {home(function) or 'it'}"
    blocks = [block for block in function.blocks if block.count == 0]
    lines = [block.at for block in blocks if block.at]
    parts = [] if lines else [block.label for block in blocks]
    for file in dict.fromkeys(line.file for line in lines):
        first, *others = ranges(line.line for line in lines if line.file == file)
        parts += [f"{os.path.basename(file)}:{first}", *others]
    # Whole items are left out, since a table would shorten the list in the middle of a number.
    kept = max(sum(end <= _WHERE for end in accumulate(len(p) + 2 for p in parts)), 1)
    return ", ".join(parts[:kept]) + (f" +{len(parts) - kept:,}" if parts[kept:] else "")


TABLES: dict[str, Callable[[BlockReport, int | None], Table]] = {
    "functions": _functions,
    "blocks": _blocks,
    "loops": _loops,
    "branches": _branches,
    "never": _never,
}
