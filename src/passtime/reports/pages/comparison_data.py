"""A comparison for scripts. The keys are public: see docs/comparing.md."""

from msgspec.structs import asdict

from passtime.analysis.decisions.comparison import Comparison, Difference
from passtime.analysis.decisions.gate import Decision
from passtime.model.measures import COUNT
from passtime.reports.page import Column, Table, Unit
from passtime.reports.top import limit


def json_fields(result: Comparison, decision: Decision | None, top: int | None) -> dict[str, object]:
    most, outcome = limit(top), _Outcomes(decision)

    def record(row: Difference) -> dict[str, object]:
        return asdict(row) | {"gate": outcome(row)}

    fields: dict[str, object] = {
        "gate": decision and decision.outcome,
        "runs_needed": decision and decision.runs_needed,
        "base_runs": result.base_runs,
        "new_runs": result.new_runs,
        "work": result.work,
        "passes": list(map(record, result.passes[:most])),
        "counters": [{"name": row.name, "base": row.base, "new": row.new} for row in result.counters[:most]],
        "aliases": result.aliases,
    }
    if result.subjects is not None:
        fields["subjects"] = [
            {"kind": result.query.by} | {key: value for key, value in record(row).items() if key != "tool"}
            for row in result.subjects[:most]
        ]
    if result.functions:
        fields["functions"] = [
            {"name": row.name, "base_executed": row.base, "new_executed": row.new}
            for row in result.functions[:most]
        ]
        fields["lines"] = [
            {
                "name": row.name,
                "text": result.line_texts.get(row.name),
                "base_executed": row.base,
                "new_executed": row.new,
            }
            for row in result.lines[:most]
        ]
        fields["executed_unit"] = result.executed_unit
    return fields


def csv_table(result: Comparison, decision: Decision | None = None, top: int | None = None) -> Table:
    """The subjects if they were asked for, or else the passes."""
    tool, kind = Column("tool", None, Unit.NAME), Column("kind", None, Unit.NAME, lambda _: result.query.by)
    counts = () if result.measure is COUNT else ("base_count", "new_count")
    columns = [
        tool if result.subjects is None else kind,
        Column("name", None, Unit.NAME),
        *(Column(key, None, result.measure) for key in ("base_ns", "new_ns")),
        Column("low_ns", None, result.measure, lambda row: row.interval_ns and row.interval_ns[0]),
        Column("high_ns", None, result.measure, lambda row: row.interval_ns and row.interval_ns[1]),
        *(Column(key, None, Unit.TEXT) for key in ("verdict", "presence")),
        *(Column(key, None, Unit.NUMBER) for key in counts),
        Column("drift_ns", None, result.measure),
        Column("gate", None, Unit.TEXT, _Outcomes(decision)),
    ]
    return Table(columns, (result.passes if result.subjects is None else result.subjects)[: limit(top)])


class _Outcomes:
    """Gives what the gate made of a row."""

    def __init__(self, decision: Decision | None) -> None:
        self._usual = None if decision is None else "pass"
        self._others: dict[Difference, str] = {}
        if decision:
            self._others = dict.fromkeys(decision.undecided, "inconclusive")
            self._others |= dict.fromkeys(decision.failing, "fail")

    def __call__(self, row: Difference) -> str | None:
        return self._others.get(row, self._usual)
