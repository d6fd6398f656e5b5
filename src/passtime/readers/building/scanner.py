"""The base of every format whose reports can sit anywhere in a log. logs.py finds their lines."""

import re
from collections.abc import Iterable
from typing import ClassVar

from passtime.model.process import Process
from passtime.readers.building.audit import Cause
from passtime.readers.building.profile import ProfileBuilder

NO_MARK = "\n"
_WRAPPED_WIDTH = 120


class LogScanner:
    """Follows one format's reports through one log.

    A format gives `triggers` and `take`. If its reports have several lines, it calls `begin` and `end` around
    each, and gives `reset`, `add_report` and `cut_off_warning` as well.

    For the rule of audit.py, it says what its rows look like, and calls `check` on each total.
    """

    report: ClassVar[str]
    """Its name in messages."""
    row_like: ClassVar[re.Pattern[str] | None] = None
    """Finds the figures of a row, even a damaged one. Such a line that nobody takes gives a warning."""
    old_row_like: ClassVar[re.Pattern[str] | None] = None
    """Which of those lines are of a layout that is refused."""
    mark: ClassVar[str] = NO_MARK
    """A literal text in every row. Without one, rows are noticed only inside a report."""
    marks_in_a_row = 1
    needs_heading = True
    is_open_ended = False
    """Whether a row still looks whole when it has lost its end."""

    triggers: ClassVar[tuple[str, ...]]
    """Literal texts, one of which is in the first line of any report. Each costs a search of the log."""
    cut_off_warning: ClassVar[str]
    patience = 200
    """After this many lines of other output, an open report is taken to have been cut off."""
    resumes = False
    """Whether it stays open even then, to go on at the next trigger."""
    lookahead = 0
    """How many lines are wanted after one of the format's own, when no report is open."""

    def __init__(self, builder: ProfileBuilder) -> None:
        self.builder, self.names, self.warn = builder, builder.names, builder.warn
        self.began = 0
        """The first line of the open report, or 0."""
        self.latest = self._last_fed = 0
        """The latest line that was the format's own, and the latest of any kind."""
        self.margin = self.whole_line = ""
        """What a build tool puts before each line, and the present line with that still on."""
        self.taken: set[int] = set()
        self.passed_over: dict[int, str] = {}
        self.interrupting: list[int] = []
        """Those of the lines passed over that came inside a report. strays.py reads all three."""
        self.set_up()
        self.reset()

    def take(self, line: str, number: int) -> bool:
        """Whether the line is the format's own. It has no ending, colour codes, timestamp or margin."""
        raise NotImplementedError

    def set_up(self) -> None:
        """Make the state that lasts for the whole log."""

    def reset(self) -> None:
        """Make the state of one report. It is called at the start, and after each report."""

    def add_report(self, total_ns: int | None) -> bool:
        """Give the open report to the builder. None says that it did not end: use what is safe of it.

        Returns whether a missing end deserves the warning. It does not if the lines were another program's.
        """
        return True

    def drop_last_row(self) -> None:
        """The log ends in the open report without a line ending, so that row may not be whole."""

    def may_repeat(self, line: str) -> bool:
        """Whether the compiler can print this row twice running."""
        return False

    def doubt(self, number: int, cause: Cause) -> None:
        self.builder.audit.doubt(self.report, number, cause)

    def check(
        self, rows_ns: int, total_ns: int, rounding_ns: int, unlisted_ns: int = 0, line: int = 0
    ) -> bool:
        """See `Audit.check`. The line is that of the open report, unless one is given."""
        audit = self.builder.audit
        return audit.check(self.report, line or self.began, rows_ns, total_ns, rounding_ns, unlisted_ns)

    def forget_lines(self) -> None:
        self.taken.clear()
        self.passed_over.clear()
        self.interrupting.clear()

    def begin(self, number: int) -> None:
        self.abandon()
        self.began = self.latest = number

    def end(self, total_ns: int | None = 0) -> None:
        """The total goes to `add_report`. A format that has none leaves it out."""
        began = self.began
        if self.add_report(total_ns) and total_ns is None:
            self.warn(began, self.cut_off_warning)
        self.began = 0
        self.reset()

    def abandon(self) -> None:
        if self.began:
            self.end(None)

    def find_margin(self, heading: str, column: int = 0) -> str:
        """The compiler prints `heading`, which is in this line, at `column`. Returns the line from its 0."""
        self.margin = self.whole_line[: max(self.whole_line.find(heading) - column, 0)]
        return self.whole_line.removeprefix(self.margin)

    def feed(self, lines: Iterable[str], first: int) -> int | None:
        """Take lines for as long as they are wanted. Returns the number of the last, or None to get more."""
        take, note, mark, number, line = self.take, self.taken.add, self.mark, first, self.whole_line
        for number, self.whole_line in enumerate(lines, first):
            before, line = line, self.whole_line
            if take(line.removeprefix(self.margin), number):
                if line == before:
                    self._check_repeat(line, number)
                elif line.count(mark) > self.marks_in_a_row:
                    self.doubt(number, Cause.JOINED)
                note(number)
                self.latest = number
                if self.began or self.lookahead:
                    continue
            else:
                if line:
                    self._pass_over(line, number, before)
                if self._waits(number - self.latest):
                    continue
            self._last_fed = number
            return number
        self._last_fed = number
        return None

    def read_one(self, text: str) -> Process | None:
        """For what `run` has saved of one process. None unless that is one report."""
        for number, line in enumerate(text.split("\n"), 1):
            self.feed([line], number)
        self.finish()
        processes = self.builder.profile.processes
        return processes[0] if len(processes) == 1 else None

    def _check_repeat(self, line: str, number: int) -> None:
        if (
            number - 1 in self.taken
            and self.row_like
            and self.row_like.search(line)
            and not self.may_repeat(line)
        ):
            self.doubt(number, Cause.REPEATED)

    def _pass_over(self, line: str, number: int, before: str) -> None:
        self.passed_over[number] = line
        if self.began:
            self.interrupting.append(number)
            if self.is_open_ended and self.latest == number - 1 and len(before) == _WRAPPED_WIDTH:
                self.doubt(number - 1, Cause.WRAPPED)

    def _waits(self, idle_lines: int) -> bool:
        if not self.began:
            return self.latest > 0 and idle_lines < self.lookahead
        if idle_lines > self.patience and not self.resumes:
            self.abandon()
        return idle_lines <= self.patience

    def finish(self) -> None:
        """The log has ended. After its last line ending, if it has one, an empty line was fed."""
        if self.began and self._last_fed == self.latest:
            self.drop_last_row()
        self.abandon()
