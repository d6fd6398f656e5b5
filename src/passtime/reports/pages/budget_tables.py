"""The table of each view of a budget."""

import signal
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from passtime.analysis.budget.call_tree import CallerRow, TreeRow, prune, prune_commands
from passtime.analysis.budget.commands import CommandRow
from passtime.analysis.budget.passes import PassRow
from passtime.analysis.budget.processes import ProcessRow
from passtime.analysis.budget.tasks import TaskRow
from passtime.analysis.budget.totals import Budget
from passtime.model.measures import EXTRAS
from passtime.model.tree import ROOT, Tree
from passtime.reports.page import Cell, Column, Table, Unit
from passtime.reports.pages import columns as shared
from passtime.reports.pages.columns import COUNT, Whole, accounted, flat_sum
from passtime.reports.pages.subject_tables import subject_tables
from passtime.reports.top import more_rows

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
        yield _processes(budget.processes, whole, top)
    if budget.commands is not None:
        yield _commands(budget.commands, whole, top)
    if budget.subjects is not None:
        yield from subject_tables(budget, budget.subjects, whole, top)
    if budget.callers is not None:
        yield _callers(budget.callers, whole, top)


def _flat(budget: Budget, whole: Whole, top: int | None) -> Table:
    shown = budget.passes[:top]
    left_out = budget.passes[len(shown) :]
    figures = shared.pass_columns(whole, shown, budget.query.order)
    has_shares, cells = figures[0].key == "flat_ns", {}
    if extra := _sorted_extra(budget):
        key = extra.measure.field
        figures, has_shares = _with_shares_of(extra, key, figures), False
        cells = extra.cells(key, sum(row.extras[key] or 0 for row in left_out))
    rest = [
        *more_rows(len(left_out), "pass", **whole.cells("flat_ns", flat_sum(left_out), has_shares), **cells),
        *_unattributed(budget, whole, "flat_ns", has_shares),
    ]
    names = [
        _tool(shown),
        Column("name", None, Unit.NAME),
        Column("label", _pass_title("pass", shown), Unit.NAME, _marked, in_csv=False),
    ]
    rest = [{**row, "label": row["name"]} for row in rest]
    return Table([*names, *figures], shown, rest, empty="No pass was timed.")


def _sorted_extra(budget: Budget) -> Whole | None:
    """What the percentages are of in a table that is sorted by an extra measure, if any of it is known."""
    extra = budget.query.sorting_extra
    amount = extra and sum(row.extras[extra.field] or 0 for row in budget.passes)
    return Whole(extra.unit, amount, extra) if extra and amount else None


def _with_shares_of(whole: Whole, key: str, figures: Sequence[Column]) -> list[Column]:
    """The percentage and the bar move to an extra measure, which comes last."""
    others = [column for column in figures if column.key not in (key, "share", "bar")]
    return [*others, *whole.columns(shared.extra_column(whole.measure, key, spare=0))]


def _marked(row: PassRow) -> str:
    return row.name if row.flat_ns is not None else f"{row.name} {STATED_MARK}"


def _tree(budget: Budget, rows: Sequence[TreeRow], whole: Whole, top: int | None) -> Table:
    shown = prune(rows, top, budget.query.sorting_extra)
    depths = Tree(ROOT if row.parent is None else row.parent for row in shown).depths()
    figures = [
        *shared.cost_columns(whole, by_cumulative=True),
        COUNT,
        *(shared.extra_column(each, each.key("cumulative_ns"), COUNT.spare + 1) for each in EXTRAS),
    ]
    if extra := _sorted_extra(budget):
        figures = _with_shares_of(extra, extra.measure.key("cumulative_ns"), figures)
    names = [
        Column("parent", None, Unit.NUMBER),
        _tool(shown),
        Column("name", _pass_title("pass", shown), Unit.NAME),
    ]
    left_out = whole.cells("flat_ns", flat_sum(rows) - flat_sum(shown), has_share=False)
    rest = [
        *more_rows(len(rows) - len(shown), "node", **left_out),
        *_unattributed(budget, whole, "cumulative_ns", has_share=not extra),
    ]
    return Table([*names, *figures], shown, rest, depths, "No pass has a place in the call tree.")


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
        *shared.task_columns(whole),
    ]
    in_tasks, left_out = (sum(row.task_ns for row in each) for each in (rows, rows[len(shown) :]))
    cut_subtasks = sum(len(task.subtasks) + 1 for task in shown) - len(lines)
    rest = [
        *more_rows(cut_subtasks, "subtask"),
        *more_rows(len(rows) - len(shown), "task", **whole.cells("task_ns", left_out)),
        *whole.rest("task_ns", "(in no task)", accounted(budget) - in_tasks),
    ]
    depths = [int(line.subtask is not None) for line in lines]
    return Table(columns, lines, rest, depths, "The profile has no tasks. `passtime.Task` makes one.")


def _processes(rows: Sequence[ProcessRow], whole: Whole, top: int | None) -> Table:
    shown = rows[:top]
    columns = [
        Column("pid", "pid", Unit.NUMBER, spare=1),
        Column("parent", "parent", Unit.NUMBER, spare=5),
        Column("program", None, Unit.NAME),
        Column("file", None, Unit.NAME),
        Column("name", "process", Unit.NAME, _process_name, in_csv=False),
        *shared.process_columns(whole.measure),
        Column("status", None, Unit.NUMBER),
        Column("exit", "exit", Unit.NUMBER, _exit, in_csv=False),
    ]
    left_out = rows[len(shown) :]
    work = sum(row.work_ns or 0 for row in left_out)
    rest = more_rows(len(left_out), "process", **whole.cells("work_ns", work))
    return Table(columns, shown, rest, empty="No process did any of this work.")


def _process_name(row: ProcessRow) -> str:
    """Every build script is called build-script-build, and has no file."""
    return f"{row.program} {row.file or (f'({row.crate})' if row.crate else '')}".strip()


def _commands(rows: Sequence[CommandRow], whole: Whole, top: int | None) -> Table:
    shown = prune_commands(rows, top)
    depths = Tree(ROOT if row.parent is None else row.parent for row in shown).depths()
    columns = [
        Column("parent", None, Unit.NUMBER),
        Column("program", None, Unit.NAME),
        Column("name", "command", Unit.NAME, lambda row: row.program, in_csv=False),
        *shared.command_columns(whole),
    ]
    left_out = sum(row.work_ns or 0 for row in rows) - sum(row.work_ns or 0 for row in shown)
    rest = more_rows(len(rows) - len(shown), "row", **whole.cells("work_ns", left_out, has_share=False))
    return Table(columns, shown, rest, depths, "No process did any of this work.")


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
        *whole.columns(shared.cumulative_column(whole.measure)),
        COUNT,
    ]
    rest = more_rows(len(rows) - len(shown), "caller")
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


def _unattributed(budget: Budget, whole: Whole, key: str, has_share: bool) -> list[dict[str, Cell]]:
    return whole.rest(key, "(unattributed)", accounted(budget) - flat_sum(budget.passes), has_share)
