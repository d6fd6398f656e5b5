"""A profile's block counts: its functions, hottest first, and rankings across them."""

import os
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from passtime.analysis.blocks.copies import has_blocks, sources, summed_functions
from passtime.analysis.blocks.functions import (
    BlockRow,
    FunctionRow,
    Line,
    LoopRow,
    function_row,
    last_line,
    own_lines,
)
from passtime.analysis.patterns import NoMatchError, match_names
from passtime.errors import PasstimeError
from passtime.model.cxx import collapsed, plain_name
from passtime.model.profile import Profile
from passtime.model.sums import total

Order = Literal["instructions", "count"]

_NO_BLOCKS = (
    "The input has no block counts. Record them with `passtime run --blocks -- COMMAND`; "
    "C and C++ must first be built with `passtime instrument -- clang ...`."
)


class HotBlock(NamedTuple):
    function: FunctionRow
    block: BlockRow
    at: Line | None


class HotLoop(NamedTuple):
    function: FunctionRow
    loop: LoopRow


@dataclass(frozen=True)
class BlockReport:
    functions: list[FunctionRow]
    """Those that were asked for, hottest first."""
    order: Order
    """`count` if it was asked for, or if some function that ran has no listing."""
    instructions: int | None
    block_runs: int
    increments: int | None
    """These three are of all functions, asked for or not."""
    sources: dict[str, dict[int, str]]
    warnings: list[str]

    @property
    def whole(self) -> int:
        """What the heat of all blocks adds up to."""
        return (self.instructions or 0) if self.order == "instructions" else self.block_runs

    def heat(self, *blocks: BlockRow) -> int:
        """What blocks are ranked by."""
        return sum((b.instructions if self.order == "instructions" else b.count) or 0 for b in blocks)

    def loop_heat(self, row: HotLoop) -> int:
        return self.heat(*(row.function.blocks[index] for index in row.loop.blocks))

    def blocks(self) -> list[HotBlock]:
        """Those that ran."""
        rows = [
            HotBlock(f, block, block.at) for f in self.functions for block in f.blocks if block.count != 0
        ]
        return sorted(rows, key=lambda row: -self.heat(row.block))

    def loops(self) -> list[HotLoop]:
        """Those that ran."""
        rows = [HotLoop(f, loop) for f in self.functions for loop in f.loops if loop.iterations != 0]
        if self.order == "count":
            return sorted(rows, key=lambda row: -(row.loop.iterations or 0))
        return sorted(rows, key=lambda row: -self.loop_heat(row))

    def branches(self) -> list[HotBlock]:
        """The blocks that ran and have several successors, by count."""
        rows = []
        for function in self.functions:
            own = own_lines(function.places)
            forks = (block for block in function.blocks if block.successors[1:] and block.count != 0)
            rows += [HotBlock(function, block, last_line(block, own)) for block in forks]
        return sorted(rows, key=lambda row: -(row.block.count or 0))

    def never_run(self) -> list[FunctionRow]:
        """The functions with blocks that never ran: the hottest first, then the largest that never ran."""
        rows = [function for function in self.functions if function.blocks_never_run]
        return sorted(rows, key=lambda function: 0 if function.has_run else 1 / len(function.blocks))


def block_report(
    profile: Profile, patterns: Sequence[str] = (), order: Order = "instructions"
) -> BlockReport:
    """`patterns` select functions. Raises PasstimeError if one matches nothing, or there are no counts."""
    if not has_blocks(profile):
        raise PasstimeError("\n".join([_NO_BLOCKS, *profile.warnings[:3]]))
    rows = list(map(function_row, summed_functions(profile)))
    instructions = total(row.instructions for row in rows if row.block_runs)
    order = "count" if instructions is None else order

    def rank(row: FunctionRow) -> tuple[object, ...]:
        heat = (row.instructions or 0) if order == "instructions" else row.block_runs
        return -heat, not row.has_run, row.name, row.file or "", row.line or 0, len(row.blocks)

    return BlockReport(
        functions=sorted(_selected(rows, patterns) if patterns else rows, key=rank),
        order=order,
        instructions=instructions,
        block_runs=sum(row.block_runs for row in rows),
        increments=total(row.increments for row in rows),
        sources=sources(profile),
        warnings=profile.warnings,
    )


def _selected(rows: Sequence[FunctionRow], patterns: Sequence[str]) -> list[FunctionRow]:
    named: dict[str, set[int]] = {}
    # Names with a file are for patterns with one, or else `s*` would match all of sort.c.
    in_files: dict[str, set[int]] = {}
    for index, row in enumerate(rows):
        for name in _names(row):
            named.setdefault(name, set()).add(index)
            in_files.setdefault(f"{os.path.basename(row.file or '')}:{name}", set()).add(index)
    chosen: set[int] = set()
    for pattern in patterns:
        has_file = pattern not in named and ":" in pattern.replace("::", "")
        among = in_files if has_file else named
        try:
            chosen.update(*(among[name] for name in match_names(among, pattern, "function")))
        except NoMatchError:
            hosts = [row for row in rows if any(place.function == pattern for place in row.places)]
            if not hosts:
                raise
            host = plain_name(max(hosts, key=lambda row: row.block_runs).name)
            raise PasstimeError(
                f"{pattern!r} has no blocks of its own: it was inlined. Try --function {shlex.quote(host)}."
            ) from None
    return [rows[index] for index in sorted(chosen)]


def _names(row: FunctionRow) -> Iterator[str]:
    """`ns::twice<int>(int)` is also its symbol, `ns::twice<int>`, `ns::twice` and `twice`."""
    plain = plain_name(row.name)
    bare = plain_name(collapsed(row.name)).replace("<$>", "")
    yield from (row.name, row.symbol, plain, bare)
    if row.name.endswith(")") or "::" in row.name:
        yield bare.replace("::", ".").rpartition(".")[2]
