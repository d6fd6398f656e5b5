"""Keeps a log of a hundred thousand small reports cheap, whichever scanner makes their processes."""

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from passtime.model.process import Process
from passtime.model.tables import IntArray


def share_columns(processes: Iterable[Process]) -> None:
    """Reports of one compiler mostly have the same nodes and counts, so one copy serves them all."""
    seen: dict[tuple[str, bytes], IntArray] = {}

    def shared(column: IntArray) -> IntArray:
        return seen.setdefault((column.typecode, column.tobytes()), column)

    for process in processes:
        for table in (process.calls, process.subjects, process.tags):
            if table.node:
                table.node, table.count = shared(table.node), shared(table.count)
        if process.tags.node:
            process.tags.subject_node = shared(process.tags.subject_node)
        if (stated := process.stated).label:
            stated.label, stated.count = shared(stated.label), shared(stated.count)
            stated.excess_count = shared(stated.excess_count)


@contextmanager
def collector_paused() -> Iterator[None]:
    """Scanners make no cycles as they go, and looking for some would take a quarter of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
