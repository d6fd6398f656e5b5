"""JSON for scripts. The keys here and the fields of the rows are public: see docs/reports.md."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from passtime.analysis.budget.call_tree import prune, prune_commands
from passtime.analysis.budget.totals import Budget
from passtime.model.measures import TIME, Measure

SCHEMA = 1


def render(fields: Mapping[str, object], warnings: Sequence[str], measure: Measure) -> str:
    """The one object that a command writes."""
    encoded = msgspec.json.encode({"schema": SCHEMA, "warnings": warnings, **record(fields, measure)})
    return msgspec.json.format(encoded, indent=2).decode() + "\n"


def record(row: msgspec.Struct | Mapping[str, object], measure: Measure = TIME) -> dict[str, Any]:
    """A row under its public keys. A cost that is not time has a twin key, and null for the `_ns` one."""
    fields: dict[str, Any] = msgspec.structs.asdict(row) if isinstance(row, msgspec.Struct) else dict(row)
    fields |= fields.pop("extras", {})
    if measure is TIME:
        return fields
    twins: dict[str, Any] = {}
    for key, value in fields.items():
        if isinstance(value, list):
            value = [record(v, measure) if isinstance(v, msgspec.Struct | dict) else v for v in value]
        twins[key] = None
        twins[measure.key(key)] = record(value, measure) if isinstance(value, msgspec.Struct) else value
    return twins


def budget_fields(budget: Budget, top: int | None) -> dict[str, object]:
    views: dict[str, Sequence[object] | None] = {
        "passes": list(map(record, budget.passes[:top])),
        "tree": budget.tree and list(map(record, prune(budget.tree, top, budget.query.sorting_extra))),
        "tasks": budget.tasks,
        "processes": budget.processes,
        "commands": budget.commands and prune_commands(budget.commands, top),
        "subjects": budget.subjects,
        "lines": budget.lines,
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
        "sampling_ns": budget.sampling_ns,
        "sample_count": budget.sampled and budget.sampled.count,
        "sampled_ns": budget.sampled and budget.sampled.cpu_ns,
        "phases": budget.sampled.phases if budget.sampled else [],
        "frontend_ns": budget.front_and_back and budget.front_and_back.frontend_ns,
        "backend_ns": budget.front_and_back and budget.front_and_back.backend_ns,
        "process_count": budget.process_count,
        "clocks": sorted({source.clock for source in budget.sources}),
        "counters": budget.counters,
        "config": budget.query.project.file
        if budget.renamed_by_project or budget.hidden_by_project
        else None,
        **{key: rows[:top] for key, rows in views.items() if rows is not None},
    }
