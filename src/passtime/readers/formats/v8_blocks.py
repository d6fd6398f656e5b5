"""V8's block counts, which `node --turbo-profiling` prints as it exits.

    ---- Start Profiling Data ----
    schedule for f (B0 entered 100 times)           only with --turbo-profiling-verbose
    --- BLOCK B0 id0 ---
      117: Branch[Unspecified, True](116, 0) -> B2, B1
    block counts for f:
    block B0 : 100                                  hottest first; blocks that never ran are left out
    ---- End Profiling Data ----

Each section is a process. A function appears once for each time that it was optimised, and names are not
unique, so the nth function of a name is taken to be the same as the nth in another run.
"""

import re
import sys
from collections import Counter

from passtime.model.blocks import BlockCounts, CountedBlock, CountedFunction
from passtime.model.process import Process
from passtime.readers.building.scanner import LogScanner

TOOL = "v8"

_START, _END = "---- Start Profiling Data ----", "---- End Profiling Data ----"
_SCHEDULE = re.compile(r"schedule for (.*) \(B0 entered \d+ times\)")
_BLOCK = re.compile(r"--- BLOCK B(\d{1,9})\b")
_TARGETS = re.compile(r"B\d{1,9}(?>(?:, B\d{1,9})*)")
_END_NODE = re.compile(r"\d+: End\b")
_COUNTS = re.compile(r"block counts for (.*):")
_COUNT = re.compile(r"block B(\d{1,9}) : (\d{1,19})")
_SATURATED = 2**32 - 1

_TOO_HIGH = "Some of V8's counters stopped at 4,294,967,295, so those blocks ran at least that often."


class Scanner(LogScanner):
    report = "V8's block counts"
    row_like = re.compile(r"block B\d++ : |block counts for ")
    triggers = (_START,)
    cut_off_warning = "V8's block counts are cut off. Those that are there are used."
    patience = sys.maxsize  # A schedule can have any number of lines that are not understood.

    def reset(self) -> None:
        self._functions: list[_Function] = []

    def take(self, line: str, number: int) -> bool:
        if _START in self.whole_line:
            self.begin(number)
            self.find_margin(_START)
        elif _END in self.whole_line:
            self.end()
        else:
            # What precedes the first line is a prefix of every line, or else the program's own last output.
            line = self.whole_line.rstrip()
            return self._take_row(line) or self._take_row(line[len(self.margin) :])
        return True

    def _take_row(self, line: str) -> bool:
        last = self._functions[-1] if self._functions else None
        if found := _SCHEDULE.fullmatch(line):
            self._functions.append(_Function(found[1], in_schedule=True))
        elif found := _COUNTS.fullmatch(line):
            if last and last.in_schedule and last.name == found[1]:
                last.in_schedule = False
            else:
                self._functions.append(_Function(found[1], in_schedule=False))
        else:
            return last is not None and last.take(line)
        return True

    def add_report(self, total_ns: int | None) -> bool:
        seen: Counter[str] = Counter()
        counted = []
        for function in self._functions:
            seen[function.name] += 1
            if function.counts:
                is_torn = total_ns is None and function is self._functions[-1]
                counted.append(function.counted(str(seen[function.name]), None if is_torn else 0))
        if counted:
            is_saturated = any(_SATURATED in function.counts.values() for function in self._functions)
            warnings = [_TOO_HIGH] if is_saturated else []
            self.builder.add(Process(program=TOOL, blocks=BlockCounts(counted), warnings=warnings))
        return True


class _Function:
    """Blocks go by V8's numbers."""

    def __init__(self, name: str, in_schedule: bool) -> None:
        self.name = name
        self.in_schedule = in_schedule
        self.counts: dict[int, int] = {}
        self._listings: dict[int, list[str]] = {}

    def take(self, line: str) -> bool:
        if not self.in_schedule:
            if found := _COUNT.fullmatch(line):
                self.counts[int(found[1])] = int(found[2])
            return found is not None
        if found := _BLOCK.match(line):
            self._listings[int(found[1])] = []
        elif self._listings and line.startswith("  "):
            self._listings[next(reversed(self._listings))].append(line.strip())
        else:
            return False
        return True

    def counted(self, identity: str, unlisted: int | None) -> CountedFunction:
        """`unlisted` is the count of a block that has none printed."""
        # The block that all returns lead to has no code and no counter.
        listings = {n: code for n, code in self._listings.items() if not any(map(_END_NODE.match, code))}
        indices = {number: index for index, number in enumerate(sorted({*listings, *self.counts}))}
        blocks = []
        for number in indices:
            listing = listings.get(number, [])
            successors = [indices[to] for to in dict.fromkeys(_targets(listing)) if to in indices]
            blocks.append(
                CountedBlock(f"B{number}", self.counts.get(number, unlisted), successors, [], listing)
            )
        _count_edges(blocks)
        return CountedFunction(
            tool=TOOL,
            name=self.name or "(anonymous)",
            identity=identity,
            entries=self.counts.get(0, unlisted),
            blocks=blocks,
        )


def _targets(listing: list[str]) -> list[int]:
    found = _TARGETS.fullmatch(listing[-1].rpartition(" -> ")[2]) if listing else None
    return [int(name[1:]) for name in found[0].split(", ")] if found else []


def _count_edges(blocks: list[CountedBlock]) -> None:
    """V8 has no critical edges, so each edge has the count of one of its ends.

    That fails where a block was left by deoptimising or throwing, which shows in the sum at the next merge.
    """
    sources: list[list[CountedBlock]] = [[] for _ in blocks]
    for block in blocks:
        for to in block.successors:
            sources[to].append(block)
    adds_up = [
        all(source.count is not None and len(source.successors) == 1 for source in before)
        and sum(source.count or 0 for source in before) == block.count
        for block, before in zip(blocks, sources, strict=True)
    ]
    for block in blocks:
        block.edge_counts = [
            blocks[to].count
            if len(sources[to]) == 1
            else block.count
            if adds_up[to] or block.count == 0
            else None
            for to in block.successors
        ]
