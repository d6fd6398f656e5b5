"""The columns and the summary rows that the tables of a budget share."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from passtime.analysis.budget.call_tree import TreeRow
from passtime.analysis.budget.passes import PassRow
from passtime.analysis.budget.subjects import SubjectRow
from passtime.analysis.budget.totals import Budget
from passtime.reports.humanize import counted
from passtime.reports.page import Cell, Column, Unit

FLAT = Column("flat_ns", "flat", Unit.TIME)
CUMULATIVE = Column("cumulative_ns", "cumulative", Unit.TIME)
COUNT = Column("count", "count", Unit.COUNT, spare=4)
SPARE_FLAT = Column("flat_ns", "flat", Unit.TIME, spare=2)
SPARE_CUMULATIVE = Column("cumulative_ns", "cumulative", Unit.TIME, spare=2)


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


def flat_sum(rows: Iterable[PassRow | TreeRow | SubjectRow]) -> int:
    return sum(row.flat_ns or 0 for row in rows)


def accounted(budget: Budget) -> int:
    """The time that a table's rows and rest add up to."""
    return budget.selected_ns if budget.selected_ns is not None else budget.work_ns or budget.passes_ns


def more_rows(
    whole: Whole, count: int, noun: str, ns: int = 0, key: str = "flat_ns"
) -> list[dict[str, Cell]]:
    if not count:
        return []
    label = f"({counted(count, f'more {noun}')})"
    return whole.rest(key, label, ns) or [{"name": label}]
