"""Keeps the spans of many processes within one bound, by leaving out the shortest."""

import threading

from msgspec import structs

from passtime.model.process import Process
from passtime.model.tables import IntArray, Spans

PROCESS_SPANS = 100_000
RUN_SPANS = 500_000


class Timeline:
    """Any thread may add to it. It cuts the tables that it is given in place, so they may be handed on."""

    def __init__(self, process_spans: int = PROCESS_SPANS, run_spans: int = RUN_SPANS) -> None:
        self.process_spans, self._run_spans = process_spans, run_spans
        self._lock = threading.Lock()
        self._tables: list[Spans] = []
        self._kept = self._left_out = self._longest_left_out_ns = 0

    def add(self, process: Process, spans: Spans, left_out: int) -> None:
        """Give a process its spans. `left_out` more have been dropped already, none longer than these."""
        process.spans = spans
        with self._lock:
            self._tables.append(spans)
            self._kept += len(spans.node)
            self._cut([spans], self.process_spans)
            if left_out:
                self._leave_out(left_out, min(spans.duration_ns, default=0))
            if self._kept > 2 * self._run_spans:
                self._cut(self._tables, self._run_spans)

    def finish(self) -> list[str]:
        """Meet the bound, and return a warning if any span was left out."""
        self._kept = sum(len(table.node) for table in self._tables)  # their owners may have added some
        for table in self._tables:
            self._cut([table], self.process_spans)
        self._cut(self._tables, self._run_spans)
        if not self._left_out:
            return []
        return [
            f"The timeline leaves out {self._left_out:,} of {self._kept + self._left_out:,} spans, none "
            f"longer than {-(-self._longest_left_out_ns // 1000):,} us. It keeps the longest "
            f"{self.process_spans:,} of a process and {self._run_spans:,} in all. Totals count every span."
        ]

    def _leave_out(self, count: int, longest_ns: int) -> None:
        self._left_out += count
        self._longest_left_out_ns = max(self._longest_left_out_ns, longest_ns)

    def _cut(self, tables: list[Spans], limit: int) -> None:
        excess = sum(len(table.node) for table in tables) - limit
        if excess <= 0:
            return
        import numpy

        durations = numpy.concatenate([table.duration_ns for table in tables])
        # An outer span's node comes before an inner one's, so where they are equally long the outer stays.
        order = numpy.lexsort((numpy.concatenate([table.node for table in tables]), -durations))
        is_kept = numpy.zeros(len(order), dtype=bool)
        is_kept[order[:limit]] = True
        for table in tables:
            own, is_kept = numpy.split(is_kept, [len(table.node)])
            for name, column in structs.asdict(table).items():
                setattr(table, name, IntArray(column.typecode, numpy.asarray(column)[own].tobytes()))
        self._kept -= excess
        self._leave_out(excess, int(durations[order[limit]]))
