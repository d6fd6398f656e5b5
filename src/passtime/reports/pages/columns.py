"""The columns of figures in the tables of a budget, for text and for HTML, and what their shares are of."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import Any, NamedTuple

from passtime.analysis.budget.call_tree import TreeRow
from passtime.analysis.budget.passes import PassRow
from passtime.analysis.budget.subjects import SubjectRow, WholeRow
from passtime.analysis.budget.totals import Budget
from passtime.model.code import LINE, SAMPLED_KINDS
from passtime.model.measures import ALLOCATION, EXTRAS, TIME, Measure
from passtime.model.process import WHOLE_KINDS
from passtime.reports.page import Cell, Column, Unit

COUNT = Column("count", "count", Unit.COUNT, spare=4)


class Whole(NamedTuple):
    """What the percentages are of."""

    name: str
    amount: int
    measure: Measure

    @classmethod
    def of(cls, budget: Budget) -> "Whole":
        if budget.selected_ns:
            return cls("selected", budget.selected_ns, budget.measure)
        if budget.work_ns:
            return cls("work", budget.work_ns, budget.measure)
        if budget.passes_ns and not budget.query.selects:
            return cls("passes", budget.passes_ns, budget.measure)
        return cls("wall", (budget.wall_ns or 0) if budget.measure is TIME else 0, budget.measure)

    @classmethod
    def of_samples(cls, budget: Budget) -> "Whole":
        return cls("sampled", budget.sampled.cpu_ns if budget.sampled else 0, budget.measure)

    def share(self, amount: int | None) -> float | None:
        return amount / self.amount if self.amount and amount is not None else None

    def columns(self, lead: Column, amount: Callable[[Any], Any] | None = None) -> list[Column]:
        """A column, and then the percentage and the bar of it, or of `amount`."""
        value: Callable[[Any], Any] = amount or lead.cell
        return [
            lead,
            Column("share", f"% {self.name}", Unit.SHARE, lambda row: self.share(value(row)), in_csv=False),
            Column("bar", "", Unit.BAR, value, in_csv=False, spare=3, is_minor=True),
        ]

    def cells(self, key: str, amount: int, has_share: bool = True) -> dict[str, Cell]:
        """Those of a summary row that has an amount in the column `key`."""
        shares: dict[str, Cell] = {"share": self.share(amount), "bar": amount} if has_share else {}
        return {key: amount, **shares} if amount > 0 else {}

    def rest(self, key: str, label: str, amount: int, has_share: bool = True) -> list[dict[str, Cell]]:
        """A summary row, or none if there is nothing to tell of."""
        return [{"name": label, **self.cells(key, amount, has_share)}] if amount > 0 else []


def flat_sum(rows: Iterable[PassRow | TreeRow | SubjectRow]) -> int:
    return sum(row.flat_ns or 0 for row in rows)


def accounted(budget: Budget) -> int:
    """The cost that a table's rows and rest add up to."""
    return budget.selected_ns if budget.selected_ns is not None else budget.work_ns or budget.passes_ns


def cumulative_column(measure: Measure) -> Column:
    return Column("cumulative_ns", "cumulative", measure)


def cost_columns(
    whole: Whole, by_cumulative: bool, amount: Callable[[Any], Any] | None = None
) -> list[Column]:
    """Flat and cumulative cost. The one that leads has the percentage and the bar, and the other is spare."""
    flat, cumulative = Column("flat_ns", "flat", whole.measure), cumulative_column(whole.measure)
    first, second = (cumulative, flat) if by_cumulative else (flat, cumulative)
    return [*whole.columns(first, amount), replace(second, spare=2)]


def extra_column(measure: Measure, key: str, spare: int) -> Column:
    return Column(key, measure.heading, measure, lambda row: row.extras[key], spare=spare)


def pass_columns(whole: Whole, rows: Sequence[PassRow], order: str) -> list[Column]:
    by_cumulative = order == "cumulative" or all(row.flat_ns is None for row in rows)
    *costs, second = cost_columns(whole, by_cumulative, None if by_cumulative else attrgetter("own_ns"))
    if all(r.flat_ns == r.cumulative_ns for r in rows) and any(any(r.extras.values()) for r in rows):
        # It only repeats the first, and the room is better spent on the count.
        second = replace(second, spare=COUNT.spare + 1)
    count = replace(COUNT, spare=0) if order == "count" else COUNT
    return [*costs, second, count, *(extra_column(extra, extra.field, spare=1) for extra in EXTRAS)]


def subject_columns(whole: Whole, rows: Sequence[SubjectRow], kind: str, by_cumulative: bool) -> list[Column]:
    *costs, second = cost_columns(whole, by_cumulative)
    if kind in SAMPLED_KINDS:
        return [*costs, *([] if kind == LINE else [second]), replace(COUNT, title="samples")]
    front_and_back = front_and_back_columns(whole.measure)
    if any(isinstance(row, WholeRow) and row.frontend_ns is not None for row in rows):
        return [*costs, replace(second, spare=5), COUNT, *front_and_back]
    return [*costs, second, replace(COUNT, spare=1), *(front_and_back if kind in WHOLE_KINDS else [])]


def front_and_back_columns(measure: Measure) -> list[Column]:
    return [
        Column("frontend_ns", "front end", measure, is_minor=True),
        Column("backend_ns", "back end", measure, is_minor=True),
    ]


def reader_columns(measure: Measure) -> list[Column]:
    return [Column("file_count", "files", Unit.COUNT), Column("rebuild_ns", "rebuild", measure, spare=3)]


def command_columns(whole: Whole) -> list[Column]:
    own = Column("work_ns", "own", whole.measure, spare=2)
    return [*whole.columns(cumulative_column(whole.measure)), own, COUNT]


def task_columns(whole: Whole) -> list[Column]:
    return whole.columns(Column("task_ns", f"task {whole.measure.name}", whole.measure))


def process_columns(measure: Measure) -> list[Column]:
    return [
        Column("start_ns", "start", TIME, spare=3),
        Column("end_ns", "end", TIME, spare=4, is_minor=True),
        Column("work_ns", "work", measure),
        Column("cpu_ns", "CPU", TIME, spare=2, is_minor=True),
        Column("peak_bytes", "memory", ALLOCATION, spare=3),
    ]
