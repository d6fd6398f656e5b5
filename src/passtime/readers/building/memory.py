"""Keeps a log of a hundred thousand small reports cheap, whichever scanner makes their processes."""

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from passtime.model.process import Process
from passtime.model.tables import IntArray, Stated, Tags, Times

NO_TIMES, NO_TAGS, NO_STATED = Times(), Tags(), Stated()


def share_columns(processes: Iterable[Process]) -> None:
    """Reports of one compiler mostly have the same nodes and counts, so one copy serves them all."""
    seen: dict[tuple[str, bytes], IntArray] = {}

    def shared(column: IntArray) -> IntArray:
        return seen.setdefault((column.typecode, column.tobytes()), column)

    for process in processes:
        calls, subjects, tags = process.calls, process.subjects, process.tags
        calls.node, calls.count = shared(calls.node), shared(calls.count)
        if subjects.node:
            subjects.node, subjects.count = shared(subjects.node), shared(subjects.count)
        else:
            process.subjects = NO_TIMES
        if tags.node:
            tags.node, tags.count = shared(tags.node), shared(tags.count)
            tags.subject_node = shared(tags.subject_node)
        else:
            process.tags = NO_TAGS
        if not process.stated.label:
            process.stated = NO_STATED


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
