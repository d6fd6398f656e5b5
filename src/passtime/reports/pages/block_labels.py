"""Lines, branches and loops as people read them, in every view of block counts."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from passtime.analysis.blocks.functions import BlockRow, FunctionRow, Line, LoopRow
from passtime.analysis.blocks.rankings import BlockReport
from passtime.model.cxx import collapsed, plain_name
from passtime.reports.humanize import UNKNOWN_MARK, counted, percent

_LONG_NAME = 32
INLINED = "A function that was inlined at every call never runs itself."


def number(count: int | None) -> str:
    return UNKNOWN_MARK if count is None else f"{count:,}"


def where(line: Line | None) -> str:
    return f"{os.path.basename(line.file)}:{line.line}" if line else ""


def home(function: FunctionRow) -> str:
    file = os.path.basename(function.file or "")
    return f"{file}:{function.line}" if file and function.line else file


def brief_name(function: FunctionRow) -> str:
    """A long C++ signature loses its return type and parameters first, so that tables keep its name."""
    if function.name == function.symbol or len(function.name) <= _LONG_NAME:
        return function.name
    name = plain_name(function.name)
    return name if len(name) <= _LONG_NAME else plain_name(collapsed(function.name)).replace("<$>", "<>")


def measure(report: BlockReport) -> str:
    """What shares are of."""
    return "IR instructions" if report.order == "instructions" else "block runs"


def share(report: BlockReport, heat: int) -> float | None:
    return heat / report.whole if report.whole else None


def chance(probability: float) -> str:
    """Only a branch that always went one way reads 100%."""
    return ">99.9%" if 0.9995 <= probability < 1 else percent(probability).replace(".0%", "%")


def ways_out(function: FunctionRow, block: BlockRow) -> str:
    """`for.body 98.8%, for.end 1.2%`, the likeliest first."""
    edges = sorted(block.successors, key=lambda edge: -(edge.count or 0))
    texts = [
        function.blocks[edge.block].label
        + ("" if edge.probability is None else f" {chance(edge.probability)}")
        for edge in edges
    ]
    return ", ".join(texts)


def trips(loop: LoopRow) -> str | None:
    return None if loop.trips is None else f"{loop.trips:,.{int(loop.trips < 1000)}f}"


def loop_summary(loop: LoopRow) -> str:
    if loop.trips is None or loop.entries is None:
        return "loop"
    return f"loop of {trips(loop)} trips, entered {counted(loop.entries, 'time')}"


def function_summary(report: BlockReport, function: FunctionRow) -> str:
    parts = [] if function.entries is None else [f"entered {counted(function.entries, 'time')}"]
    heat = report.heat(*function.blocks)
    if report.whole:
        parts.append(f"{heat:,} {measure(report)} ({percent(heat / report.whole)} of all)")
    never = f", {function.blocks_never_run:,} never ran" if function.blocks_never_run else ""
    return "; ".join([*parts, counted(len(function.blocks), "block") + never])


def with_context(lines: Sequence[int], texts: dict[int, str], longest_gap: int) -> Iterator[int | None]:
    """The lines, with those in short gaps between them, and None for each long gap."""
    for before, line in zip([lines[0], *lines], lines, strict=False):
        gap = range(before + 1, line)
        yield from gap if len(gap) <= longest_gap and all(each in texts for each in gap) else [None]
        yield line


def ranges(numbers: Iterable[int]) -> list[str]:
    """`3-5` and `9`."""
    runs = groupby(enumerate(sorted(set(numbers))), lambda pair: pair[1] - pair[0])
    spans = ([each for _, each in run] for _, run in runs)
    return [f"{span[0]}-{span[-1]}" if span[1:] else str(span[0]) for span in spans]
