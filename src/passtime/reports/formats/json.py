"""JSON for scripts. The keys here and the fields of the rows are public: see docs/reports.md."""

from collections.abc import Mapping, Sequence

import msgspec

from passtime.analysis.budget.call_tree import prune
from passtime.analysis.budget.totals import Budget

SCHEMA = 1


def render(fields: Mapping[str, object], warnings: Sequence[str]) -> str:
    """The one object that a command writes."""
    encoded = msgspec.json.encode({"schema": SCHEMA, "warnings": warnings, **fields})
    return msgspec.json.format(encoded, indent=2).decode() + "\n"


def budget_fields(budget: Budget, top: int | None) -> dict[str, object]:
    views: dict[str, Sequence[object] | None] = {
        "passes": budget.passes,
        "tree": None if budget.tree is None else prune(budget.tree, top, budget.query.order),
        "tasks": budget.tasks,
        "processes": budget.processes,
        "subjects": budget.subjects,
        "callers": budget.callers,
    }
    return {
        "wall_ns": budget.wall_ns,
        "work_ns": budget.work_ns,
        "selected_ns": budget.selected_ns,
        "unattributed_ns": budget.unattributed_ns,
        "cpu_ns": budget.cpu_ns,
        "waiting_ns": budget.waiting_ns,
        "queued_ns": budget.queued_ns,
        "timer_cost_ns": budget.timer_cost_ns,
        "frontend_ns": budget.ends and budget.ends.frontend_ns,
        "backend_ns": budget.ends and budget.ends.backend_ns,
        "process_count": budget.process_count,
        "clocks": sorted({source.clock for source in budget.sources}),
        "counters": budget.counters,
        "config": budget.query.project.file
        if budget.renamed_by_project or budget.hidden_by_project
        else None,
        **{key: rows[:top] for key, rows in views.items() if rows is not None},
    }
