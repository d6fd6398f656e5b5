"""The `BNODEPROF` lines of a Nim compiler built with `-d:icBNodeProf`. Written from its icprof.nim.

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
from typing import ClassVar, NamedTuple

from passtime.model.process import Process, Source
from passtime.model.profile import Profile
from passtime.model.tables import UNKNOWN, IntArray, Stated, Tags, Times, amounts, indices
from passtime.readers.building.ledger import Ledger, times

TOOL = "nim"
SOURCE = Source("Nim BNODEPROF", "wall", resolution_ns=1_000_000, nested=False)

_MARK = "BNODEPROF "
_FIELD = r"[A-Z]\w*+=(?:\d{1,12}+|(?<=KB=)-\d{1,12}+)(?!\S)"
_LINE = re.compile(rf"(?:stage=(\S*+) )?(?:tag=(.*?) )?({_FIELD}(?: {_FIELD})*+)")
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
    labels: IntArray
    counts: list[int | None]
    unknown: IntArray
    total: int | None
    peak: int | None


class Scanner:
    triggers: ClassVar[tuple[str, ...]] = (_MARK,)

    def __init__(self, profile: Profile, name: str) -> None:
        self._ledger = Ledger(profile, name)
        self._layout = lru_cache(maxsize=64)(self._lay_out)
        self._latest = self._layout(())
        self._batch: list[list[str]] = []
        """The values of the lines whose counters are yet to be summed. All have the latest layout."""
        self._counters: Counter[str] = Counter()
        self._processes: list[Process] = []
        self._no_times, self._no_tags = Times(), Tags()

    def feed(self, line: str, number: int) -> bool:
        records = line.split(_MARK)[1:]
        for record in records:
            if fields := _LINE.match(record):
                is_whole = self._add(*fields.groups())
                if not is_whole or record[fields.end() :].strip():
                    self._ledger.warn(number, _TORN)
            elif self._processes:
                self._ledger.warn(number, _TORN)
        return bool(records)

    def finish(self) -> None:
        self._sum_counters()
        if processes := self._processes:
            processes[0].counters = dict(self._counters)
            # A process loses half a millisecond of each timer, on average.
            lost_ns = len(processes) * SOURCE.resolution_ns // 2
            largest_ns = sum(max(process.stated.total_ns, default=0) for process in processes)
            if len(processes) >= _MANY_PROCESSES and 10 * lost_ns > largest_ns:
                processes[0].warnings.append(_COARSE)
        self._ledger.close()

    def _add(self, stage: str | None, tag: str | None, fields: str) -> bool:
        """Whether the line has all the fields that it should."""
        words = fields.replace("=", " ").split(" ")
        keys, values, layout = words[::2], words[1::2], self._latest
        is_whole = True
        if keys != layout.keys or len(self._batch) == _BATCH:
            self._sum_counters()
            is_whole = keys != layout.keys[: min(len(keys), len(layout.keys) - 1)]
            if not is_whole:
                # The cut may have fallen inside the last figure.
                del keys[-1], values[-1]
            layout = self._latest = self._layout(tuple(keys))
        self._batch.append(values)
        totals = amounts([int(ms) * SOURCE.resolution_ns for ms in values[layout.timers]])
        counts = layout.unknown
        if any(layout.counts):
            counts = amounts([UNKNOWN if at is None else int(values[at]) for at in layout.counts])
        work = None if layout.total is None else int(values[layout.total]) * SOURCE.resolution_ns
        if stage is not None and work is None:
            # The line is cut off. Its longest timer keeps the work of the whole log from being unknown.
            work, is_whole = max(totals, default=0), False
        subjects = self._no_times
        if stage and work is not None:
            node = self._ledger.subject("stage", stage)
            subjects = times({node: work}, {node: 1})
        process = Process(
            program=TOOL,
            file=tag,
            source=SOURCE,
            peak_bytes=None if layout.peak is None else int(values[layout.peak]) << 20,
            unattributed_ns=work,
            calls=self._no_times,
            subjects=subjects,
            tags=self._no_tags,
            stated=Stated(layout.labels, totals, counts, totals, counts),
        )
        self._ledger.add(process)
        self._processes.append(process)
        return is_whole and bool(totals)

    def _sum_counters(self) -> None:
        for name, values in zip(self._latest.counters, zip(*self._batch, strict=True), strict=False):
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
        timers = [key[:-2] for key in early[first:]]
        # The counter `Origin` is no count of a timer `Origi`: counts come after the timers.
        counts = [at if (at := places.get(f"{timer}n", 0)) >= len(early) else None for timer in timers]
        return _Layout(
            keys=list(keys),
            counters=early[:first],
            timers=slice(first, len(early)),
            labels=indices(self._ledger.names.pass_label(TOOL, timer) for timer in timers),
            counts=counts,
            unknown=amounts([UNKNOWN]) * len(timers),
            total=places.get(_TOTAL),
            peak=places.get("PeakRssMB"),
        )
