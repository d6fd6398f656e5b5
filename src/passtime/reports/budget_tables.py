"""The table of each view of a budget."""

import signal
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from passtime.analysis.budget import Budget
from passtime.analysis.call_tree import CallerRow, TreeRow, prune
from passtime.analysis.passes import PassRow
from passtime.analysis.processes import ProcessRow
from passtime.analysis.subjects import SubjectRow
from passtime.analysis.tasks import TaskRow
from passtime.reports.page import Cell, Column, Table, Unit
from passtime.reports.words import counted

STATED_MARK = "*"

_FLAT = Column("flat_ns", "flat", Unit.TIME)
_CUMULATIVE = Column("cumulative_ns", "cumulative", Unit.TIME)
_COUNT = Column("count", "count", Unit.COUNT, spare=4)
_SPARE_FLAT = Column("flat_ns", "flat", Unit.TIME, spare=2)
_SPARE_CUMULATIVE = Column("cumulative_ns", "cumulative", Unit.TIME, spare=2)


class Whole(NamedTuple):
    """What the percentages are of."""

    name: str
    ns: int

    @classmethod
    def of(cls, budget: Budget) -> "Whole":
        if budget.selected_ns:
            return cls("selected", budget.selected_ns)
        if budget.work_ns:
            return cls("work", budget.work_ns)
        if budget.passes_ns and not budget.query.selects:
            return cls("passes", budget.passes_ns)
        return cls("wall", budget.wall_ns or 0)

    def share(self, ns: int | None) -> float | None:
        return ns / self.ns if self.ns and ns is not None else None

    def columns(self, amount: Callable[[Any], int | None]) -> list[Column]:
        """The percentage and the bar of a row's time."""
        return [
            Column("share", f"% {self.name}", Unit.SHARE, lambda row: self.share(amount(row)), in_csv=False),
            Column("bar", "", Unit.BAR, amount, in_csv=False, spare=3),
        ]

    def rest(self, key: str, label: str, ns: int) -> list[dict[str, Cell]]:
        """A summary row with its time in the column `key`, or none if there is no time to tell of."""
        return [{"name": label, key: ns, "share": self.share(ns), "bar": ns}] if ns > 0 else []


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
        yield _subjects(budget, budget.subjects, whole, top)
    if budget.callers is not None:
        yield _callers(budget.callers, whole, top)


def _flat(budget: Budget, whole: Whole, top: int | None) -> Table:
    shown = budget.passes[:top]
    left_out = budget.passes[len(shown) :]
    by_cumulative = budget.query.order == "cumulative"
    amount = attrgetter("cumulative_ns" if by_cumulative else "own_ns")
    first, second = (_CUMULATIVE, _SPARE_FLAT) if by_cumulative else (_FLAT, _SPARE_CUMULATIVE)
    if all(row.flat_ns is None for row in shown):
        first, second = _CUMULATIVE, _SPARE_FLAT
    rest = [*_more(whole, len(left_out), "pass", _flat_sum(left_out)), *_unattributed(budget, whole)]
    if first is _CUMULATIVE:
        rest = [{**row, "share": "", "bar": ""} for row in rest]
    columns = [
        _tool(shown),
        Column("name", None, Unit.NAME),
        Column("label", _pass_title("pass", shown), Unit.NAME, _marked, in_csv=False),
        first,
        *whole.columns(amount),
        second,
        _COUNT,
        Column("allocated_bytes", "allocated", Unit.BYTES, spare=int(budget.query.order != "allocation")),
    ]
    return Table(columns, shown, [{**row, "label": row["name"]} for row in rest], empty="No pass was timed.")


def _marked(row: PassRow) -> str:
    return row.name if row.flat_ns is not None else f"{row.name} {STATED_MARK}"


def _tree(budget: Budget, rows: Sequence[TreeRow], whole: Whole, top: int | None) -> Table:
    shown = prune(rows, top)
    depths: list[int] = []
    for row in shown:
        depths.append(0 if row.parent is None else depths[row.parent] + 1)
    columns = [
        Column("parent", None, Unit.NUMBER),
        _tool(shown),
        Column("name", _pass_title("pass", shown), Unit.NAME),
        _CUMULATIVE,
        *whole.columns(attrgetter("cumulative_ns")),
        _SPARE_FLAT,
        _COUNT,
    ]
    more = _more(whole, len(rows) - len(shown), "node", _flat_sum(rows) - _flat_sum(shown))
    rest = [
        *({**row, "share": "", "bar": ""} for row in more),
        *_unattributed(budget, whole, "cumulative_ns"),
    ]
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
        *_more(whole, cut_subtasks, "subtask"),
        *_more(whole, len(rows) - len(shown), "task", in_tasks - sum(t.task_ns for t in shown), "task_ns"),
        *whole.rest("task_ns", "(in no task)", _accounted(budget) - in_tasks),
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
    rest = _more(Whole("work", 0), len(left_out), "process", work, "work_ns")
    return Table(columns, shown, rest, empty="No process did any of this work.")


def _exit(row: ProcessRow) -> Cell:
    if row.status is None or row.status >= 0:
        return row.status
    try:
        return signal.Signals(-row.status).name
    except ValueError:
        return f"signal {-row.status}"


def _subjects(budget: Budget, rows: Sequence[SubjectRow], whole: Whole, top: int | None) -> Table:
    kind, shown = budget.query.by or "subject", rows[:top]
    by_cumulative = budget.query.order == "cumulative"
    first, second = (_CUMULATIVE, _SPARE_FLAT) if by_cumulative else (_FLAT, _SPARE_CUMULATIVE)
    columns = [
        Column("kind", None, Unit.TEXT),
        Column("name", kind, Unit.NAME),
        first,
        *whole.columns(attrgetter(first.key)),
        second,
        _COUNT,
    ]
    rest = [
        *_more(whole, len(rows) - len(shown), kind, _flat_sum(rows[len(shown) :])),
        *whole.rest("flat_ns", f"(in no {kind})", _accounted(budget) - _flat_sum(rows)),
    ]
    if by_cumulative:
        rest = [{**row, "share": "", "bar": ""} for row in rest]
    return Table(columns, shown, rest, empty=f"No {kind} has any of this time.")


def _callers(rows: Sequence[CallerRow], whole: Whole, top: int | None) -> Table:
    shown = rows[:top]
    columns = [
        _tool(shown),
        Column("name", _pass_title("pass", shown), Unit.NAME),
        Column("caller_tool", None, Unit.TEXT),
        Column("caller_name", None, Unit.NAME),
        Column("caller", "called from", Unit.NAME, _caller, in_csv=False),
        _CUMULATIVE,
        *whole.columns(attrgetter("cumulative_ns")),
        _COUNT,
    ]
    rest = _more(whole, len(rows) - len(shown), "caller")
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


def _flat_sum(rows: Iterable[PassRow | TreeRow | SubjectRow]) -> int:
    return sum(row.flat_ns or 0 for row in rows)


def _accounted(budget: Budget) -> int:
    """The time that a table's rows and rest add up to."""
    return budget.selected_ns if budget.selected_ns is not None else budget.work_ns or budget.passes_ns


def _unattributed(budget: Budget, whole: Whole, key: str = "flat_ns") -> list[dict[str, Cell]]:
    return whole.rest(key, "(unattributed)", _accounted(budget) - _flat_sum(budget.passes))


def _more(whole: Whole, count: int, noun: str, ns: int = 0, key: str = "flat_ns") -> list[dict[str, Cell]]:
    if not count:
        return []
    label = f"({counted(count, f'more {noun}')})"
    return whole.rest(key, label, ns) or [{"name": label}]
