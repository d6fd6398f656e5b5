"""Finds the lines of a log that look like timing and that no scanner took, and tells the audit why."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from passtime.readers.building.audit import Cause
from passtime.readers.building.scanner import NO_MARK, LogScanner

_LOOKED_AT = 2000
"""Characters of a line. The patterns are loose, and could be slow on more."""
_COMMA = re.compile(r"\d,\d")
_WIDTHS = (80, 120)

Stretch = tuple[int, int]
"""Where some whole lines start and end in a block."""


def contains(block: str, text: str, start: int = 0) -> bool:
    """For a text that is mostly absent.

    CPython finds one character ten times as fast as several, and several three times as fast from the right.
    """
    return all(map(block.__contains__, text)) and block.rfind(text, start) >= 0


class Strays:
    def __init__(self, scanners: Sequence[LogScanner], clean: Callable[[str], list[str]]) -> None:
        """`clean` makes lines as the scanners get them."""
        self._scanners, self._clean = scanners, clean
        self._marked = [scanner for scanner in scanners if scanner.mark != NO_MARK]
        self._marks = {scanner.mark for scanner in self._marked if scanner.mark not in scanner.triggers}

    def sweep(self, block: str, first: int, fed: list[Stretch]) -> int:
        """Call it once the scanners have had the block. Returns how much more of it had to be parsed."""
        suspects: dict[int, tuple[str, LogScanner | None]] = {}
        for scanner in self._scanners:
            suspects |= {n: (line, None) for n, line in scanner.passed_over.items() if n not in suspects}
        for scanner in self._scanners:
            suspects |= {number: (suspects[number][0], scanner) for number in scanner.interrupting}
        for scanner in self._scanners:
            for number in suspects.keys() & scanner.taken if suspects else ():
                del suspects[number]
            scanner.forget_lines()
        position, number, parsed = 0, first, 0
        for start, end in sorted(set(self._marked_lines(block, fed))):
            position, number = start, number + block.count("\n", position, start)
            suspects[number] = self._clean(block[start : min(end, start + _LOOKED_AT)])[0], None
            parsed += end + 1 - start
        for number in sorted(suspects):
            self._judge(number, *suspects[number])
        return parsed

    def _marked_lines(self, block: str, fed: list[Stretch]) -> Iterator[Stretch]:
        """Those that no scanner was given."""
        gap, marks = 0, [mark for mark in self._marks if contains(block, mark)]
        for gap_end, resumed in [*sorted(fed), (len(block), 0)]:
            for mark in marks if gap < gap_end else ():
                start = gap_end
                while (at := block.rfind(mark, gap, start)) >= 0:
                    start, end = block.rfind("\n", 0, at) + 1, block.find("\n", at)
                    yield start, end if end >= 0 else len(block)
            gap = max(gap, resumed)

    def _judge(self, number: int, line: str, interrupted: LogScanner | None) -> None:
        line = line[:_LOOKED_AT]
        candidates = [scanner for scanner in self._marked if scanner.mark in line]
        for scanner in [interrupted, *candidates] if interrupted else candidates:
            if scanner.row_like and (row := scanner.row_like.search(line)):
                if _COMMA.search(row[0]):
                    cause = Cause.COMMAS
                elif scanner.old_row_like and scanner.old_row_like.search(line):
                    cause = Cause.OLD_LAYOUT
                elif scanner is not interrupted and scanner.needs_heading:
                    cause = Cause.NO_HEADING
                else:
                    cause = Cause.JOINED if line.count(scanner.mark) > scanner.marks_in_a_row else Cause.TORN
                scanner.doubt(number, cause)
                return


def wrapping_width(text: str) -> int | None:
    """The width of the terminal that the text seems to have been copied from."""
    lines = text.split("\n")
    longest = max(map(len, lines))
    if longest not in _WIDTHS:
        return None
    full = [(line, after) for line, after in pairwise(lines) if len(line.rstrip()) == longest]
    # A table can be just that wide. Then its rows end alike, and follow one another.
    continued = sum(len(after) < longest for _, after in full)
    alike = max(Counter(line[-1] for line, _ in full).values(), default=0)
    is_table = 2 * alike > len(full) > 2 * continued
    return longest if len(full) > 1 and not is_table else None
