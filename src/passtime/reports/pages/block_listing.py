"""Functions' listings and source lines as text, annotated with counts.

Code is never shortened to fit a terminal, as the cells of a table are.
"""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from rich.cells import cell_len

from passtime.analysis.blocks.functions import BlockRow, FunctionRow, Line, chain, own_lines
from passtime.analysis.blocks.lines import LineRow, line_rows
from passtime.analysis.blocks.rankings import BlockReport
from passtime.compilers import compiler_of
from passtime.model.cxx import collapsed
from passtime.reports.formats.terminal import Terminal
from passtime.reports.formats.text import warning_lines
from passtime.reports.humanize import counted, percent
from passtime.reports.pages import block_labels as labels
from passtime.reports.top import few_warnings

_HOT = 0.05
"""The share of its function from which a block or a line is coloured."""
_WORTH_SHOWING = 0.01
"""The share of its function from which a line of another file is shown."""
_LONGEST_GAP = 8
_LONGEST_CHAIN = 3
_NOT_LINE_COUNTS = (
    "`hottest` is the count of the hottest block with code of the line, not\n"
    "how often the line ran: loops get unrolled and vectorised. Percentages are of\n"
    "the function's IR instructions, and `cumul.` adds the code inlined at a line."
)

View = Callable[[BlockReport, FunctionRow, Terminal, bool], Iterator[str]]


def render(
    report: BlockReport, view: str, functions: Sequence[FunctionRow], top: int | None, terminal: Terminal
) -> str:
    parts = []
    for function in functions:
        title = terminal.printable(f"{function.name}  {labels.home(function)}".rstrip())
        head = [terminal.styled(title, bold=True), labels.function_summary(report, function), ""]
        parts.append([*head, *VIEWS[view](report, function, terminal, top == 0)])
    notes = _NOT_LINE_COUNTS.split("\n") if view == "source" and any(f.places for f in functions) else []
    if not all(function.has_run for function in functions):
        notes.append(labels.INLINED)
    if more := len(report.functions) - len(functions):
        notes.append(f"{counted(more, 'more function')}: choose with --function NAME or --top N.")
    if top != 0 and view == "listing" and any(function.blocks_never_run for function in functions):
        notes.append("--top 0 shows the instructions of blocks that never ran.")
    parts.append([terminal.styled(note, dim=True) for note in notes])
    parts.append(
        [line for text in few_warnings(report.warnings, top) for line in warning_lines(text, terminal)]
    )
    return "\n\n".join("\n".join(part) for part in parts if part) + "\n"


def fenced(text: str) -> str:
    """As Markdown. The fence is longer than any run of backticks in the code."""
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}\n{text}{fence}\n"


def _listing(report: BlockReport, function: FunctionRow, terminal: Terminal, is_whole: bool) -> Iterator[str]:
    places = [terminal.printable(labels.where(line)) for line in own_lines(function.places)]
    counts = ["never" if block.count == 0 else labels.number(block.count) for block in function.blocks]
    width = max(map(cell_len, [*places, *counts]))
    loops = {loop.header: loop for loop in function.loops}
    whole = report.heat(*function.blocks)
    for index, block in enumerate(function.blocks):
        heat = report.heat(block)
        is_folded = block.count == 0 and not is_whole
        remarks = [f"{percent(heat / report.whole)} of {labels.measure(report)}"] if heat else []
        remarks += [labels.loop_summary(loops[index])] if index in loops else []
        remarks += (
            [counted(len(block.listing), "IR instruction"), labels.where(block.at)] if is_folded else []
        )
        remark = "; ".join(filter(None, remarks))
        head = terminal.printable(f"{counts[index]:>{width}}  {block.label}:  {remark}".rstrip())
        if block.count == 0:
            yield terminal.styled(head, dim=True)
        else:
            yield terminal.styled(head, bold=True, fg="red" if heat >= _HOT * whole else None)
        if not is_folded:
            yield from _instructions(function, block, places, width, terminal)
            if block.successors[1:] and block.count != 0:
                ways = terminal.printable(labels.ways_out(function, block))
                yield " " * width + terminal.styled(f"    => {ways}", fg="cyan")


def _instructions(
    function: FunctionRow, block: BlockRow, places: Sequence[str], width: int, terminal: Terminal
) -> Iterator[str]:
    """A line, or an inlining chain, is given where it changes."""
    place = inlining = ""
    for instruction in block.listing:
        margin = remark = ""
        if instruction.place is not None:
            now = places[instruction.place], _inlining(function, instruction.place)
            margin = "" if now[0] == place else now[0]
            remark = "" if now[1] == inlining else f"  ; {now[1] or 'not inlined'}"
            place, inlining = now
        margin = " " * (width - cell_len(margin)) + terminal.styled(margin, dim=True)
        remark = terminal.styled(terminal.printable(remark), dim=True)
        yield f"{margin}    {terminal.printable(instruction.text)}{remark}"


def _inlining(function: FunctionRow, place: int) -> str:
    """`in size < push_back, inlined at main.cpp:12`."""
    *inner, call = chain(function.places, place)
    names = [collapsed(each.function).replace("<$>", "") or os.path.basename(each.file) for each in inner]
    if len(names) > _LONGEST_CHAIN:
        names[_LONGEST_CHAIN - 1 : -1] = ["..."]
    return f"in {' < '.join(names)}, inlined at {labels.where(Line(call.file, call.line))}" if names else ""


def numbered_lines(report: BlockReport, function: FunctionRow) -> list[LineRow]:
    """An optimiser gives line 0 to code that it made of several lines."""
    return [row for row in line_rows([function], report.sources) if row.line]


def _source(report: BlockReport, function: FunctionRow, terminal: Terminal, is_whole: bool) -> Iterator[str]:
    rows = numbered_lines(report, function)
    if not rows:
        flag = compiler_of(function.tool).debug_flag
        yield "It has no source lines." + (f" Compile it with {flag}." if flag else "")
        return
    own = function.file or function.places[0].file
    whole = function.instructions or 0
    least = 0 if is_whole else max(_WORTH_SHOWING * whole, 1)
    shown = [row for row in rows if row.file == own or row.flat_instructions >= least]
    width = max(len("hottest"), *(len(labels.number(row.hottest_block)) for row in rows))
    has_inlining = any(place.inlined_at is not None for place in function.places)

    def laid_out(hottest: str, flat: str, cumulative: str, line: int | str, text: str) -> str:
        shares = f"{flat:>7}" + (f" {cumulative:>7}" if has_inlining else "")
        return f"{hottest:>{width}} {shares} {line:>5}  {terminal.printable(text.expandtabs(4))}".rstrip()

    def of_function(executed: int) -> str:
        return percent(executed / whole) if executed else ""

    for file, group in groupby(sorted(shown, key=lambda row: row.file != own), lambda row: row.file):
        yield terminal.styled(laid_out("hottest", "% instr", "cumul.", "line", file), bold=True)
        coded, texts = {row.line: row for row in group}, report.sources.get(file, {})
        start = [function.line] if file == own and function.line else []
        in_context = labels.with_context(sorted({*coded, *start}), texts, _LONGEST_GAP)
        for line in in_context if file == own else coded:
            if line is None:
                yield laid_out("", "", "", "...", "")
            elif (row := coded.get(line)) is None:
                yield laid_out("", "", "", line, texts.get(line, ""))
            else:
                hottest = "never" if row.hottest_block == 0 else labels.number(row.hottest_block)
                flat, cumulative = map(of_function, (row.flat_instructions, row.cumulative_instructions))
                yield _coloured(
                    laid_out(hottest, flat, cumulative, line, row.text or ""), row, whole, terminal
                )
    if hidden := len(rows) - len(shown):
        yield terminal.styled(f"({counted(hidden, 'colder line')} in other files; see --top 0)", dim=True)
    if unplaced := whole - sum(row.flat_instructions for row in rows):
        yield terminal.styled(f"({of_function(unplaced)} of its IR instructions have no line)", dim=True)


def _coloured(text: str, row: LineRow, whole: int, terminal: Terminal) -> str:
    if row.hottest_block == 0:
        return terminal.styled(text, dim=True)
    return terminal.styled(text, fg="red") if row.cumulative_instructions >= _HOT * whole else text


VIEWS: dict[str, View] = {"listing": _listing, "source": _source}
