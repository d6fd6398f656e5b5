"""dart2js's task timings, from `dart compile js --verbose`.

    Info: Timings:
        self:                    0.288s (11.5%)          older:   self took 288msec
       *self > run:              0.006s  (0.2%)                   *self > run took 6msec
        Total compile-time 2.498s; setup 0.000s; async 0.000s; unaccounted 0.005s (0.20%)

Each block is a process whose work is the total. A task's row includes its subtasks and excludes the other
tasks that it entered, so it is the task time, and the best that is known of the cumulative time. Which task
entered which is not told. A `*` marks what was still running. Setup, async and unaccounted time, and what
each row loses by being cut to whole milliseconds, is unattributed. There are no counts.
"""

import re
from typing import ClassVar

from passtime.model.process import Process, Source
from passtime.model.profile import Profile
from passtime.readers.building.ledger import PATIENCE, Ledger, fitted, times

TOOL = "dart2js"
SOURCE = Source("dart2js --verbose", "wall", resolution_ns=1_000_000, nested=False)

_TITLE = "Timings:"
_END = "Total compile-time "
_SUBTASK = " > "
_HEADER = re.compile(rf"([Ii]nfo: )?{_TITLE}\s*+$")
_ROW = re.compile(r"\s*+\*?+([^:]++(?::(?! ++\d)[^:]*+)*+): ++(\d{1,9}+\.\d{3})s ++\([^)]*+\)")
_OLD_ROW = re.compile(r"\s*+\*?+(.+) took (\d{1,12}+)msec")
_TOTAL = re.compile(rf"{_END}(\d{{1,9}}+\.\d{{3}}(?=s)|\d{{1,12}}+(?=msec))\w++; setup ")
_REST = re.compile(r"(?:setup|async|unaccounted) (-?\d{1,12}+(?:\.\d{3})?)")
_CUT_OFF = "dart2js's timings have no total. The rows that they have are used."
_TORN = "dart2js's timings do not add up to their total, so rows are missing or are another compile's."
_SCALED = "a dart2js task is smaller than its subtasks. They were scaled down to fit."


class Scanner:
    triggers: ClassVar[tuple[str, ...]] = (_TITLE, _END)

    def __init__(self, profile: Profile, name: str) -> None:
        self._ledger = Ledger(profile, name)
        self._nodes: dict[str, tuple[int, int]] = {}
        """For a row's name, the nodes of its task and of itself."""
        self._began = 0
        self._is_certain = False
        """Other programs print `Timings:` too, but not after `Info:`."""
        self._margin = ""
        self._rows: dict[str, int] = {}
        self._idle = 0

    def feed(self, line: str, number: int) -> bool:
        line = line.removeprefix(self._margin)
        if self._began and (row := _ROW.match(line) or _OLD_ROW.match(line)):
            name, figure = row.groups()
            self._rows[name] = self._rows.get(name, 0) + _ns(figure)
            self._idle = 0
        elif total := _TOTAL.search(line):
            self._began = self._began or number
            self._close(_ns(total[1]), sum(map(_ns, _REST.findall(line))))
        elif header := _HEADER.search(line):
            self._abandon()
            self._began, self._is_certain, self._idle = number, bool(header[1]), 0
            self._margin = line[: header.start()] or self._margin
        else:
            self._idle += 1
            if self._idle > PATIENCE:
                self._abandon()
        return bool(self._began)

    def finish(self) -> None:
        self._abandon()
        self._ledger.close()

    def _abandon(self) -> None:
        if self._began and self._is_certain:
            self._ledger.warn(self._began, _CUT_OFF)
            if self._rows:
                self._close(None, 0)
        self._began, self._rows = 0, {}

    def _close(self, total_ns: int | None, rest_ns: int) -> None:
        flat = self._flat()
        in_tasks = sum(flat.values())
        if total_ns is None:
            total_ns = in_tasks
        elif abs(total_ns - rest_ns - in_tasks) > (len(self._rows) + 4) * SOURCE.resolution_ns:
            self._ledger.warn(self._began, _TORN)
        process = Process(program=TOOL, source=SOURCE, calls=times(fitted(flat, total_ns)))
        process.unattributed_ns = total_ns - process.passes_ns
        self._ledger.add(process)
        self._began, self._rows = 0, {}

    def _flat(self) -> dict[int, int]:
        flat: dict[int, int] = {}
        subtasks: dict[int, dict[int, int]] = {}
        for name, ns in self._rows.items():
            task, node = self._nodes.get(name) or self._declare(name)
            (flat if node == task else subtasks.setdefault(task, {}))[node] = ns
        for task, parts in subtasks.items():
            in_parts = sum(parts.values())
            whole = flat.get(task, in_parts)
            if in_parts > whole:
                self._ledger.warn(self._began, _SCALED)
            flat |= (kept := fitted(parts, whole))
            flat[task] = whole - sum(kept.values())
        return flat

    def _declare(self, name: str) -> tuple[int, int]:
        names, task = self._ledger.names, name.partition(_SUBTASK)[0]
        names.set_task(names.pass_label(TOOL, name), names.pass_label(TOOL, task))
        task_node = self._ledger.node(TOOL, task)
        self._nodes[name] = task_node, self._ledger.node(TOOL, name, task_node)
        return self._nodes[name]


def _ns(figure: str) -> int:
    """From seconds with three decimals, or from milliseconds."""
    return int(figure.replace(".", "")) * SOURCE.resolution_ns
