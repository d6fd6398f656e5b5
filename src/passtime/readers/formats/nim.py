"""The `BNODEPROF` lines of a Nim compiler built with `-d:icBNodeProf`. Its icprof.nim prints them.

    BNODEPROF stage=cg tag=a,b Sym=120 ExportSyms=4100 LoadClosurems=19 Symms=1 SymdKB=-3 Processms=40
              ---- later ----  ------ counters ------- ------- timers --------- -------- later -------

Each line is a process. Timers overlap and the line does not say how, so all are stated totals. They are cut
to whole milliseconds in each process, so many short processes can hide much. Work is `Processms`, all of it
unattributed, and is unknown in the first version. `stage` is a subject, `tag` the process's file, `<timer>n`
a timer's count and `PeakRssMB` the peak memory. Heap sizes and longest runs do not add up, and are left out.

A suffix does not tell a timer from a counter (`ExportSyms`), but counters come first. The counters of a log
are summed into its first process, since a line has dozens and only their sums are shown.
"""

import re
from collections import Counter
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from passtime.model.process import Process, Source
from passtime.readers.building.scanner import LogScanner
from passtime.readers.building.tally import Tally

TOOL = "nim"
SOURCE = Source("Nim BNODEPROF", "wall", resolution_ns=1_000_000, nested=False)

_MARK = "BNODEPROF "
_FIELD = r"[A-Z]\w*+=(?:\d{1,12}+|(?<=KB=)-\d{1,12}+)(?!\S)"
_LINE = re.compile(rf"(?:stage=(\S*+) )?(?:tag=(.*?) )?({_FIELD}(?>(?: {_FIELD})*))")
_TOTAL = "Processms"
_PLURALS = ("Syms", "Items", "Params", "Enums")
"""Without the later `dKB` fields, only its wording tells the last counter from the first timer."""
_BATCH = 256
_TORN = "a BNODEPROF line is torn or cut off. The fields that are whole are used."
_MANY_PROCESSES = 10
_COARSE = (
    "Nim cuts each timer to whole milliseconds in each process, and these processes are brief. "
    "Even the largest timer may be over a tenth too low."
)


class _Layout(NamedTuple):
    """What the fields of a line are. The numbers are their positions."""

    keys: list[str]
    counters: list[str]
    timers: slice
    labels: list[int]
    counts: dict[int, int]
    """By the label of the timer."""
    total: int | None
    peak: int | None


class Scanner(LogScanner):
    report = "Nim's profile"
    row_like = re.compile(rf"{_MARK}(?:stage|tag|[A-Z]\w*+)=")
    triggers = (_MARK,)
    lookahead = 1

    def set_up(self) -> None:
        self._layout = lru_cache(maxsize=64)(self._lay_out)
        self._last_layout = self._layout(())
        self._batch: list[list[str]] = []
        """The values of the lines whose counters are yet to be summed. All have the latest layout."""
        self._counters: Counter[str] = Counter()
        self._processes: list[Process] = []

    def take(self, line: str, number: int) -> bool:
        records = line.split(_MARK)[1:]
        for record in records:
            if fields := _LINE.match(record):
                is_whole = self._add(*fields.groups())
                if not is_whole or record[fields.end() :].strip():
                    self.warn(number, _TORN)
            elif self._processes:
                self.warn(number, _TORN)
        return bool(records)

    def may_repeat(self, line: str) -> bool:
        """Each line is a whole report, and brief processes can be alike."""
        return True

    def finish(self) -> None:
        self._sum_counters()
        if processes := self._processes:
            processes[0].counters = dict(self._counters)
            # A process loses half a millisecond of each timer, on average.
            lost_ns = len(processes) * SOURCE.resolution_ns // 2
            largest_ns = sum(max(process.stated.total_ns, default=0) for process in processes)
            if len(processes) >= _MANY_PROCESSES and 10 * lost_ns > largest_ns:
                processes[0].warnings.append(_COARSE)

    def _add(self, stage: str | None, tag: str | None, fields: str) -> bool:
        """Whether the line has all the fields that it should."""
        words = fields.replace("=", " ").split(" ")
        keys, values, layout = words[::2], words[1::2], self._last_layout
        is_whole = True
        if keys != layout.keys or len(self._batch) == _BATCH:
            self._sum_counters()
            is_whole = keys != layout.keys[: min(len(keys), len(layout.keys) - 1)]
            if not is_whole:
                # The cut may have fallen inside the last figure.
                del keys[-1], values[-1]
            layout = self._last_layout = self._layout(tuple(keys))
        self._batch.append(values)
        totals = [int(ms) * SOURCE.resolution_ns for ms in values[layout.timers]]
        counts = {label: int(values[at]) for label, at in layout.counts.items()}
        tally = Tally(
            self.names, stated_ns=dict(zip(layout.labels, totals, strict=True)), stated_counts=counts
        )
        work = None if layout.total is None else int(values[layout.total]) * SOURCE.resolution_ns
        if stage is not None and work is None:
            # The line is cut off. Its longest timer keeps the work of the whole log from being unknown.
            work, is_whole = max(totals, default=0), False
        if stage and work is not None:
            tally.add_subject(self.builder.subject("stage", stage), work, 1)
        process = tally.build(TOOL, SOURCE, work)
        process.file, process.peak_bytes = (
            tag,
            None if layout.peak is None else int(values[layout.peak]) << 20,
        )
        self.builder.add(process)
        self._processes.append(process)
        return is_whole and bool(totals)

    def _sum_counters(self) -> None:
        for name, values in zip(self._last_layout.counters, zip(*self._batch, strict=True), strict=False):
            self._counters[name] += sum(map(int, values))
        self._batch.clear()

    def _lay_out(self, keys: tuple[str, ...]) -> _Layout:
        places = {key: place for place, key in enumerate(keys)}
        early = list(takewhile(lambda key: key != _TOTAL and not key.endswith(("KB", "MB")), keys))
        first = len(early)
        while first and early[first - 1].endswith("ms"):
            first -= 1
        while (
            first < len(early) and early[first].endswith(_PLURALS) and f"{early[first][:-2]}dKB" not in places
        ):
            first += 1
        labels = [self.names.pass_label(TOOL, key[:-2]) for key in early[first:]]
        # The counter `Origin` is no count of a timer `Origi`: counts come after the timers.
        counts = (places.get(f"{key[:-2]}n", 0) for key in early[first:])
        return _Layout(
            keys=list(keys),
            counters=early[:first],
            timers=slice(first, len(early)),
            labels=labels,
            counts={label: at for label, at in zip(labels, counts, strict=True) if at >= len(early)},
            total=places.get(_TOTAL),
            peak=places.get("PeakRssMB"),
        )
