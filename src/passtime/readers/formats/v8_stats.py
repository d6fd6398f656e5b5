"""V8's optimising compilers, from `node --turbo-stats`, `--turbo-stats-nvp` and their like.

          V8.TFTyper      0.159 (  0.2%)     30536 (  2.0%) ...      a phase
                       -------------------------------------
       V8.TFLowering      9.549 (  9.5%)    327360 ( 21.2%) ...      the group of the phases above
              totals    100.225 (100.0%)   1544408 (100.0%) ...

Each table is a process, in milliseconds and bytes summed over all optimised functions. Work is the sum of the
groups. `totals` is not used, because it runs on while a job waits for a thread. The function in the last
column is only the one that took most memory, so it is no subject. There are no counts.

V8 lists a phase under the first group that ran it, with its time in all groups. Phases that exceed their
group are scaled down to fit, and keep their printed times as stated totals.

The `-nvp` form has only the groups, as `"<group>_time"=` and `"<group>_space"=`, in newer versions with the
compiler's name in front. Given both flags, V8 prints the same figures in both forms, and they count once.
"""

import re

from passtime.model.process import Process, Source
from passtime.model.tables import UNKNOWN
from passtime.model.tree import ROOT
from passtime.readers.building.audit import Cause
from passtime.readers.building.proportion import scaled_to_fit
from passtime.readers.building.scanner import LogScanner
from passtime.readers.building.tally import Tally

TOOL = "v8"
TABLE = Source("V8 --turbo-stats", "wall", resolution_ns=1000, nested=True)
PAIRS = Source("V8 --turbo-stats-nvp", "wall", resolution_ns=1000, nested=False)

OVERFULL = (
    "Some of V8's phases exceed the group that they are listed in, because other groups run them too. "
    "Their flat times were scaled down to fit. Their cumulative times are as printed."
)

_HEADER = " phase            Time (ms)"
_HEADER_COLUMN = 24
_TOTALS = "totals"
_ROW = re.compile(r"\s*+(\S++(?: \S++)*?) ++(\d{1,9}+\.\d{3}) \([^)]{1,9}+\) *+(\d{1,15}+) \(")
_GROUP_RULE = re.compile(r"\s*+-{40,100}+\s*+")
_PAIR = re.compile(r'"(?:[A-Z][A-Za-z ]*+_)?([^"]+)_(?:time"=(\d{1,9}+\.\d{3})|space"=(\d{1,15}+))')

_Row = tuple[str, int, int]
"""A name, its nanoseconds and its bytes."""


class Scanner(LogScanner):
    report = "V8's statistics"
    row_like = re.compile(
        r'\d[.,]\d{3} \([ \d]{1,3}[.,]\d%\) *+\d++ \(|"V8\.[^"]++"=\d++[.,]\d|_time"=\d++,\d'
    )
    mark, marks_in_a_row = "%)", 2
    triggers = (_HEADER, '_time"=')
    cut_off_warning = "V8's statistics are torn or cut off. The rows that they have are used."

    def set_up(self) -> None:
        self._table_totals_ns: int | None = None
        """Of the table that came last, which pairs may repeat."""

    def reset(self) -> None:
        self._source = TABLE
        self._groups: list[tuple[_Row, list[_Row]]] = []
        self._phases: list[_Row] = []
        self._group_is_next = False

    def take(self, line: str, number: int) -> bool:
        in_table = self.began and self._source is TABLE
        if in_table and (row := _ROW.match(line)):
            self._take_row(row[1], _ns(row[2]), int(row[3]))
        elif in_table and _GROUP_RULE.fullmatch(line):
            if self._group_is_next:
                self.warn(number, self.cut_off_warning)
            self._group_is_next = True
        elif in_table and self._phases and not line.strip():  # Only a group is followed by a blank line.
            self.warn(number, self.cut_off_warning)
        elif _HEADER in line:
            self.begin(number)
            self.find_margin(_HEADER, _HEADER_COLUMN)
        elif '"=' in line and (pair := _PAIR.search(line)) and (not in_table or pair[1].startswith("V8.")):
            if line.count('"=') > 1:
                self.doubt(number, Cause.JOINED)
            self._take_pair(pair[1], pair[2], pair[3], number)
        else:
            return False
        return True

    def _take_row(self, name: str, ns: int, size: int) -> None:
        if name == _TOTALS:
            self._table_totals_ns = ns
            self._check_groups(ns)
            self.end()
        elif self._group_is_next:
            self._groups.append(((name, ns, size), self._phases))
            self._phases, self._group_is_next = [], False
        else:
            self._phases.append((name, ns, size))

    def _take_pair(self, name: str, ms: str | None, size: str | None, number: int) -> None:
        if not self.began or self._source is TABLE:
            self.begin(number)
            self._source = PAIRS
        if ms is None:
            if size and self._groups and (group := self._groups[-1][0])[0] == name:
                self._groups[-1] = (name, group[1], int(size)), []
        elif name != _TOTALS:
            self._groups.append(((name, _ns(ms), UNKNOWN), []))
        else:
            if _ns(ms) == self._table_totals_ns:
                self._groups.clear()
            self._table_totals_ns = None
            self._check_groups(_ns(ms))
            self.end()

    def _check_groups(self, totals_ns: int) -> None:
        in_groups = sum(ns for (_, ns, _), _ in self._groups)
        self.check(in_groups, totals_ns, len(self._groups) * TABLE.resolution_ns, unlisted_ns=totals_ns)

    def add_report(self, total_ns: int | None) -> bool:
        # Any program may print `"x_time"=`. Without the totals, only the names show that it was V8.
        names = (name for (name, _, _), _ in self._groups)
        if total_ns is None and self._source is PAIRS and not any(name.startswith("V8.") for name in names):
            return False
        if self._phases:
            self.warn(self.began, self.cut_off_warning)
            self._groups += [(phase, []) for phase in self._phases]
        if self._groups:
            self.builder.add(self._process())
        return True

    def _process(self) -> Process:
        tally = Tally(self.names)
        stated: dict[str, int] = {}
        node = self.builder.node
        for (name, ns, size), phases in self._groups:
            group = node(TOOL, name, ROOT)
            inner = {node(TOOL, phase[0], group): phase for phase in phases if phase[0] != name}
            printed = {phase: row[1] for phase, row in inner.items()}
            if sum(printed.values()) - ns > len(inner) * TABLE.resolution_ns:
                stated |= {row[0]: row[1] for row in inner.values()}
            kept = scaled_to_fit(printed, ns)
            sizes = {phase: row[2] for phase, row in inner.items()}
            own_size = size if size == UNKNOWN else max(size - sum(sizes.values()), 0)
            for part, part_ns in {**kept, group: ns - sum(kept.values())}.items():
                tally.add(part, part_ns, allocated_bytes=sizes.get(part, own_size))
        if stated:
            tally.state_if_larger(TOOL, stated)
        process = tally.build(TOOL, self._source, tally.passes_ns)
        if stated:
            process.warnings.append(OVERFULL)
        return process


def _ns(milliseconds: str) -> int:
    return int(milliseconds.replace(".", "")) * 1000
