"""Takes a traced compiler's waits out of its work. The threads that it waits for are counted themselves."""

from passtime.compilers import compiler_of
from passtime.model.names import Names
from passtime.model.process import Process


def wait_nodes(names: Names) -> set[int]:
    labels = {label for label, (tool, name) in enumerate(names.passes) if name in compiler_of(tool).waits}
    return {node for node, label in enumerate(names.calls.labels) if label in labels} if labels else set()


def set_waits_aside(process: Process, waits: set[int]) -> list[int]:
    """Returns the rows of its calls that were waits."""
    calls, tags = process.calls, process.tags
    if not waits or waits.isdisjoint(calls.node):
        return []
    rows = [row for row, node in enumerate(calls.node) if node in waits]
    for row in rows:
        process.waiting_ns = (process.waiting_ns or 0) + calls.flat_ns[row]
        calls.flat_ns[row] = 0
    for row in [row for row, node in enumerate(tags.node) if node in waits]:
        tags.flat_ns[row] = 0
    return rows
