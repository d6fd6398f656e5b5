"""The tasks view. Time goes to the innermost task or subtask that is open.

Parse          ==========     task time 7, of which 3 are in its subtask
Parse > types    ===
Resolve              ===      task time 3: entered from Parse, but a task of its own
"""

from collections import Counter, defaultdict

from msgspec import Struct

from passtime.analysis.calls import Calls
from passtime.analysis.selection import Selection


class SubtaskRow(Struct, frozen=True):
    name: str
    task_ns: int


class TaskRow(Struct, frozen=True):
    tool: str
    name: str
    task_ns: int
    """Includes the subtasks' time."""
    subtasks: list[SubtaskRow]


def task_rows(selection: Selection, calls: Calls) -> list[TaskRow]:
    names = selection.names
    owners = calls.tree.inherited(label if label in names.tasks else None for label in calls.tree.labels)
    members: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for owner, flat in zip(owners, calls.flat_ns, strict=True):
        if owner is not None:
            members[names.tasks[owner]][owner] += flat
    rows = []
    for task, times in members.items():
        tool, name = names.passes[task]
        subtasks = [
            SubtaskRow(names.passes[label].name.removeprefix(f"{name} > "), ns)
            for label, ns in times.items()
            if label != task
        ]
        subtasks.sort(key=lambda row: (-row.task_ns, row.name))
        rows.append(TaskRow(tool, name, times.total(), subtasks))
    return sorted(rows, key=lambda row: (-row.task_ns, row.tool, row.name))
