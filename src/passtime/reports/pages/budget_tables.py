"""The table of each view of a budget."""

import signal
from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import NamedTuple

from passtime.analysis.budget.call_tree import CallerRow, TreeRow, prune
from passtime.analysis.budget.passes import PassRow
from passtime.analysis.budget.processes import ProcessRow
from passtime.analysis.budget.tasks import TaskRow
from passtime.analysis.budget.totals import Budget
from passtime.reports.page import Cell, Column, Table, Unit
from passtime.reports.pages.subject_tables import subject_tables
from passtime.reports.pages.table_parts import (
    COUNT,
    CUMULATIVE,
    FLAT,
    SPARE_CUMULATIVE,
    SPARE_FLAT,
    Whole,
    accounted,
    flat_sum,
    more_rows,
)

STATED_MARK = "*"


def tables(budget: Budget, top: int | None) -> Iterator[Table]:
    """The tables that the query asked for, or else the flat one."""
    query, whole = budget.query, Whole.of(budget)
    if query.view == "flat" or (query.view, query.by, query.callers) == (None, None, None):
        yield _flat(budget, whole, top)
    if budget.tree is not None:
        yield _tree(budget, budget.tree, whole, top)
    if budget.tasks is not None:
        yield _tasks(budget, budget.tasks, whole, top)
    if budget.processes is not None:
        yield _processes(budget.processes, top)
    if budget.subjects is not None:
        yield from subject_tables(budget, budget.subjects, whole, top)
    if budget.callers is not None:
        yield _callers(budget.callers, whole, top)


def _flat(budget: Budget, whole: Whole, top: int | None) -> Table:
    shown = budget.passes[:top]
    left_out = budget.passes[len(shown) :]
    by_cumulative = budget.query.order == "cumulative"
    amount = attrgetter("cumulative_ns" if by_cumulative else "own_ns")
    first, second = (CUMULATIVE, SPARE_FLAT) if by_cumulative else (FLAT, SPARE_CUMULATIVE)
    if all(row.flat_ns is None for row in shown):
        first, second = CUMULATIVE, SPARE_FLAT
    rest = [*more_rows(whole, len(left_out), "pass", flat_sum(left_out)), *_unattributed(budget, whole)]
    if first is CUMULATIVE:
        rest = [{**row, "share": "", "bar": ""} for row in rest]
    if all(row.flat_ns == row.cumulative_ns for row in shown) and any(row.allocated_bytes for row in shown):
        # It only repeats the first, and the room is better spent on the count.
        second = replace(second, spare=COUNT.spare + 1)
    shares, sizes = whole.columns(amount), [Column("allocated_bytes", "allocated", Unit.BYTES, spare=1)]
    if allocated := _sorted_allocation(budget):
        shares, sizes = [], _allocation_columns("allocated_bytes", allocated)
        rest = [{**row, "share": "", "bar": ""} for row in rest]
        if size := sum(row.allocated_bytes or 0 for row in left_out):
            rest[0] |= allocated.rest("allocated_bytes", str(rest[0]["name"]), size)[0]
    columns = [
        _tool(shown),
        Column("name", None, Unit.NAME),
        Column("label", _pass_title("pass", shown), Unit.NAME, _marked, in_csv=False),
        first,
        *shares,
        second,
        replace(COUNT, spare=0) if budget.query.order == "count" else COUNT,
        *sizes,
    ]
    return Table(columns, shown, [{**row, "label": row["name"]} for row in rest], empty="No pass was timed.")


def _sorted_allocation(budget: Budget) -> Whole | None:
    """What the percentages are of in a table that is sorted by allocation, if any is known."""
    size = sum(row.allocated_bytes or 0 for row in budget.passes)
    return Whole("bytes", size) if size and budget.query.order == "allocation" else None


def _allocation_columns(key: str, allocated: Whole) -> list[Column]:
    return [Column(key, "allocated", Unit.BYTES), *allocated.columns(attrgetter(key))]


def _marked(row: PassRow) -> str:
    return row.name if row.flat_ns is not None else f"{row.name} {STATED_MARK}"


def _tree(budget: Budget, rows: Sequence[TreeRow], whole: Whole, top: int | None) -> Table:
    shown = prune(rows, top, budget.query.order)
    depths: list[int] = []
    for row in shown:
        depths.append(0 if row.parent is None else depths[row.parent] + 1)
    shares = whole.columns(attrgetter("cumulative_ns"))
    sizes = [Column("cumulative_bytes", "allocated", Unit.BYTES, spare=COUNT.spare + 1)]
    unattributed = _unattributed(budget, whole, "cumulative_ns")
    if allocated := _sorted_allocation(budget):
        shares, sizes = [], _allocation_columns("cumulative_bytes", allocated)
        unattributed = [{**row, "share": "", "bar": ""} for row in unattributed]
    columns = [
        Column("parent", None, Unit.NUMBER),
        _tool(shown),
        Column("name", _pass_title("pass", shown), Unit.NAME),
        CUMULATIVE,
        *shares,
        SPARE_FLAT,
        COUNT,
        *sizes,
    ]
    more = more_rows(whole, len(rows) - len(shown), "node", flat_sum(rows) - flat_sum(shown))
    rest = [*({**row, "share": "", "bar": ""} for row in more), *unattributed]
    return Table(columns, shown, rest, depths, "No pass has a place in the call tree.")


class _TaskLine(NamedTuple):
    tool: str
    task: str
    subtask: str | None
    task_ns: int


def _tasks(budget: Budget, rows: Sequence[TaskRow], whole: Whole, top: int | None) -> Table:
    shown = rows[:top]
    lines = []
    for task in shown:
        lines.append(_TaskLine(task.tool, task.name, None, task.task_ns))
        lines += [_TaskLine(task.tool, task.name, sub.name, sub.task_ns) for sub in task.subtasks[:top]]
    columns = [
        _tool(shown),
        Column("task", None, Unit.NAME),
        Column("subtask", None, Unit.NAME),
        Column("name", _pass_title("task", shown), Unit.NAME, lambda r: r.subtask or r.task, in_csv=False),
        Column("task_ns", "task time", Unit.TIME),
        *whole.columns(attrgetter("task_ns")),
    ]
    in_tasks = sum(row.task_ns for row in rows)
    cut_subtasks = sum(len(task.subtasks) + 1 for task in shown) - len(lines)
    rest = [
        *more_rows(whole, cut_subtasks, "subtask"),
        *more_rows(
            whole, len(rows) - len(shown), "task", in_tasks - sum(t.task_ns for t in shown), "task_ns"
        ),
        *whole.rest("task_ns", "(in no task)", accounted(budget) - in_tasks),
    ]
    depths = [int(line.subtask is not None) for line in lines]
    return Table(columns, lines, rest, depths, "The profile has no tasks. `passtime.Task` makes one.")


def _processes(rows: Sequence[ProcessRow], top: int | None) -> Table:
    shown = rows[:top]
    columns = [
        Column("pid", "pid", Unit.NUMBER, spare=1),
        Column("parent", "parent", Unit.NUMBER, spare=5),
        Column("program", None, Unit.NAME),
        Column("file", None, Unit.NAME),
        Column("name", "process", Unit.NAME, lambda r: f"{r.program} {r.file or ''}".strip(), in_csv=False),
        Column("start_ns", "start", Unit.TIME, spare=3),
        Column("end_ns", "end", Unit.TIME, spare=4),
        Column("work_ns", "work", Unit.TIME),
        Column("cpu_ns", "CPU", Unit.TIME, spare=2),
        Column("peak_bytes", "memory", Unit.BYTES, spare=3),
        Column("status", None, Unit.NUMBER),
        Column("exit", "exit", Unit.NUMBER, _exit, in_csv=False),
    ]
    left_out = rows[len(shown) :]
    work = sum(row.work_ns or 0 for row in left_out)
    rest = more_rows(Whole("work", 0), len(left_out), "process", work, "work_ns")
    return Table(columns, shown, rest, empty="No process did any of this work.")


def _exit(row: ProcessRow) -> Cell:
    if row.status is None or row.status >= 0:
        return row.status
    try:
        return signal.Signals(-row.status).name
    except ValueError:
        return f"signal {-row.status}"


def _callers(rows: Sequence[CallerRow], whole: Whole, top: int | None) -> Table:
    shown = rows[:top]
    columns = [
        _tool(shown),
        Column("name", _pass_title("pass", shown), Unit.NAME),
        Column("caller_tool", None, Unit.TEXT),
        Column("caller_name", None, Unit.NAME),
        Column("caller", "called from", Unit.NAME, _caller, in_csv=False),
        CUMULATIVE,
        *whole.columns(attrgetter("cumulative_ns")),
        COUNT,
    ]
    rest = more_rows(whole, len(rows) - len(shown), "caller")
    return Table(columns, shown, rest, empty="The pass has no place in the call tree.")


def _caller(row: CallerRow) -> str:
    if row.caller_name is None:
        return "(no pass)"
    return row.caller_name if row.caller_tool == row.tool else f"{row.caller_tool}:{row.caller_name}"


_OfTool = Sequence[PassRow] | Sequence[TreeRow] | Sequence[TaskRow] | Sequence[CallerRow]


def _tool(rows: _OfTool) -> Column:
    """People get a column of tools only where there are several. A single one is named in the title."""
    return Column("tool", "tool" if len({row.tool for row in rows}) > 1 else None, Unit.TEXT, spare=1)


def _pass_title(noun: str, rows: _OfTool) -> str:
    tools = {row.tool for row in rows}
    return f"{noun} ({tools.pop()})" if len(tools) == 1 else noun


def _unattributed(budget: Budget, whole: Whole, key: str = "flat_ns") -> list[dict[str, Cell]]:
    return whole.rest(key, "(unattributed)", accounted(budget) - flat_sum(budget.passes))
