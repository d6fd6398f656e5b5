"""The base of every format whose reports can sit anywhere in a log. logs.py finds their lines."""

from collections.abc import Iterable
from typing import ClassVar

from passtime.model.process import Process
from passtime.readers.building.profile import ProfileBuilder


class LogScanner:
    """Follows one format's reports through one log.

    A format gives `triggers` and `take`. If its reports have several lines, it calls `begin` and `end` around
    each, and gives `reset`, `add_report` and `cut_off_warning` as well.
    """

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
        take, number = self.take, first
        for number, self.whole_line in enumerate(lines, first):
            if take(self.whole_line.removeprefix(self.margin), number):
                self.latest = number
                if self.began or self.lookahead:
                    continue
            elif self._waits(number - self.latest):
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
