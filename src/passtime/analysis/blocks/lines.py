"""Instructions executed, by the source line that they came from."""

from collections import Counter
from collections.abc import Iterable, Mapping

from msgspec import Struct

from passtime.analysis.blocks.functions import FunctionRow, chain


class LineRow(Struct):
    file: str
    line: int
    text: str | None
    flat_instructions: int = 0
    cumulative_instructions: int = 0
    """With the code that was inlined at the line. Calls that stayed calls are not followed."""
    hottest_block: int | None = None
    """The highest count of a block with code of the line. It is not how often the line ran."""


def line_rows(functions: Iterable[FunctionRow], sources: Mapping[str, Mapping[int, str]]) -> list[LineRow]:
    """The lines that have code in any of the functions, in order."""
    rows: dict[tuple[str, int], LineRow] = {}
    for function in functions:
        for block in function.blocks:
            for place, size in Counter(instruction.place for instruction in block.listing).items():
                executed = size * (block.count or 0)
                # A recursive function that was inlined into itself has one line twice in a chain.
                lines = dict.fromkeys((each.file, each.line) for each in chain(function.places, place))
                for depth, (file, line) in enumerate(lines):
                    if (row := rows.get((file, line))) is None:
                        row = rows[file, line] = LineRow(file, line, sources.get(file, {}).get(line))
                    row.flat_instructions += 0 if depth else executed
                    row.cumulative_instructions += executed
                    if block.count is not None:
                        row.hottest_block = max(row.hottest_block or 0, block.count)
    return [rows[key] for key in sorted(rows)]
