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
from functools import cache

from passtime.model.process import Source
from passtime.readers.building.nesting import Rows
from passtime.readers.building.proportion import scaled_to_fit
from passtime.readers.building.scanner import LogScanner
from passtime.readers.building.tally import Tally

TOOL = "dart2js"
SOURCE = Source("dart2js --verbose", "wall", resolution_ns=1_000_000, nested=False)

_TITLE = "Timings:"
_END = "Total compile-time "
_SUBTASK = " > "
_HEADER = re.compile(rf"([Ii]nfo: )?{_TITLE}\s*+$")
_ROW = re.compile(r"\s*+\*?+([^:]++(?>(?::(?! ++\d)[^:]*+)*)): ++(\d{1,9}+\.\d{3})s ++\([^)]*+\)")
_OLD_ROW = re.compile(r"\s*+\*?+(.+) took (\d{1,12}+)msec")
_TOTAL = re.compile(rf"{_END}(\d{{1,9}}+\.\d{{3}}(?=s)|\d{{1,12}}+(?=msec))\w++; setup ")
_REST = re.compile(r"(?:setup|async|unaccounted) (-?\d{1,12}+(?:\.\d{3})?)")
_SCALED = "a dart2js task is smaller than its subtasks. They were scaled down to fit."


class Scanner(LogScanner):
    report = "dart2js's timings"
    row_like = re.compile(r": ++\d++[.,]\d{3}s ++\(\d++[.,]\d%\)")
    mark = "%)"
    triggers = (_TITLE, _END)
    cut_off_warning = "dart2js's timings have no total. The rows that they have are used."

    def set_up(self) -> None:
        self._nodes = cache(self._declare)

    def reset(self) -> None:
        self._rows: Rows = {}
        self._rest_ns = 0
        self._is_certain = False
        """Other programs print `Timings:` too, but not after `Info:`."""

    def take(self, line: str, number: int) -> bool:
        if self.began and (row := _ROW.match(line) or _OLD_ROW.match(line)):
            name, figure = row.groups()
            self._rows[name] = self._rows.get(name, 0) + _ns(figure)
        elif total := _TOTAL.search(line):
            self.began = self.began or number
            self._rest_ns = sum(map(_ns, _REST.findall(line)))
            self.end(_ns(total[1]))
        elif header := _HEADER.search(line):
            self.begin(number)
            self.find_margin(header[0])
            self._is_certain = bool(header[1])
        else:
            return False
        return True

    def add_report(self, total_ns: int | None) -> bool:
        if total_ns is not None or (self._is_certain and self._rows):
            tally = Tally(self.names, self._flat())
            if total_ns is None:
                total_ns = tally.passes_ns
            else:
                self.check(
                    tally.passes_ns + self._rest_ns, total_ns, (len(self._rows) + 4) * SOURCE.resolution_ns
                )
            self.builder.add(tally.build(TOOL, SOURCE, total_ns))
        return self._is_certain

    def _flat(self) -> dict[int, int]:
        flat: dict[int, int] = {}
        subtasks: dict[int, dict[int, int]] = {}
        for name, ns in self._rows.items():
            task, node = self._nodes(name)
            (flat if node == task else subtasks.setdefault(task, {}))[node] = ns
        for task, parts in subtasks.items():
            in_parts = sum(parts.values())
            whole = flat.get(task, in_parts)
            if in_parts > whole:
                self.warn(self.began, _SCALED)
            flat |= (kept := scaled_to_fit(parts, whole))
            flat[task] = whole - sum(kept.values())
        return flat

    def _declare(self, name: str) -> tuple[int, int]:
        """For a row's name, the nodes of its task and of itself."""
        names, task = self.names, name.partition(_SUBTASK)[0]
        names.set_task(names.pass_label(TOOL, name), names.pass_label(TOOL, task))
        task_node = self.builder.node(TOOL, task)
        return task_node, self.builder.node(TOOL, name, task_node)


def _ns(figure: str) -> int:
    """From seconds with three decimals, or from milliseconds."""
    return int(figure.replace(".", "")) * SOURCE.resolution_ns
