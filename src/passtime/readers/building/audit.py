"""The one rule of every format: rows must add up to their report's total, and no line of timing goes unseen.

What breaks the rule is counted for the whole file, and gives one warning for each format and cause.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum

MOST_LINES_NAMED = 6


class Cause(Enum):
    """Why a line cannot be trusted. Each completes "3 lines of GCC's time report ..."."""

    COMMAS = "left out, because of decimal commas. Run the compiler with LC_ALL=C."
    JOINED = (
        "found with several rows on one line, so some may be lost. `make --output-sync` keeps them apart."
    )
    NO_CALLER = "found inside a row that is missing."
    NO_HEADING = "left out, because the report's heading is missing or damaged."
    OLD_LAYOUT = "left out, because the layout is that of 2019 or earlier, which passtime does not read."
    REPEATED = "found twice in a row, so some time may count twice."
    TORN = "left out as torn, cut off, or in a layout that passtime does not know."
    WRAPPED = "wrapped at 120 columns, so names or figures are cut short. Save the output to a file instead."


@dataclass
class _Findings:
    count: int = 0
    ns: int = 0
    lines: list[int] = field(default_factory=list)
    """The first few."""

    def add(self, line: int, ns: int = 0) -> None:
        self.count += 1
        self.ns += ns
        if len(self.lines) <= MOST_LINES_NAMED:
            self.lines.append(line)

    def counted(self, noun: str) -> str:
        return f"{self.count:,} {noun}{'' if self.count == 1 else 's'}"


class Audit:
    """A `report` is a format's name for messages, such as "GCC's time report"."""

    def __init__(self) -> None:
        self.count = 0
        self._lines: dict[tuple[str, Cause], _Findings] = {}
        self._sums: dict[tuple[str, bool], _Findings] = {}

    def doubt(self, report: str, line: int, cause: Cause) -> None:
        self.count += 1
        self._lines.setdefault((report, cause), _Findings()).add(line)

    def check(
        self, report: str, line: int, rows_ns: int, total_ns: int, rounding_ns: int, unlisted_ns: int = 0
    ) -> bool:
        """Whether the rows add up. `unlisted_ns` is how much of its total the compiler may give no row."""
        if -rounding_ns <= total_ns - rows_ns <= rounding_ns + unlisted_ns:
            return True
        self.count += 1
        self._sums.setdefault((report, rows_ns < total_ns), _Findings()).add(line, abs(total_ns - rows_ns))
        return False

    def warnings(self) -> Iterator[tuple[list[int], str]]:
        """Each with its first lines."""
        for (report, cause), found in self._lines.items():
            verb = "was" if found.count == 1 else "were"
            yield found.lines, f"{found.counted('line')} of {report} {verb} {cause.value}"
        for (report, is_short), found in self._sums.items():
            seconds = f"{found.ns / 1e9:,.6f}".rstrip("0").rstrip(".")
            how, why = ("less", "missing") if is_short else ("more", "repeated or another compile's")
            yield (
                found.lines,
                f"in {found.counted('table')} of {report}, the rows add up to {seconds} s {how} than the "
                f"total. The report is torn, or rows are {why}.",
            )
