"""What a user asks of a report."""

from typing import Literal

from msgspec import Struct

from passtime.model.measures import EXTRAS, Measure

View = Literal["flat", "tree", "tasks", "processes", "commands"]
ORDERS = ("flat", "cumulative", "count", "rebuild")


class ProjectRules(Struct, frozen=True, kw_only=True):
    """Rules from a file. They are meant for many profiles, so one that matches nothing is no error."""

    file: str = ""
    rename: tuple[tuple[str, str], ...] = ()
    hide: tuple[str, ...] = ()


class Query(Struct, frozen=True, kw_only=True):
    """Renaming comes first, so the other patterns match the names that the report shows."""

    view: View | None = None
    by: str | None = None
    callers: str | None = None

    rename: tuple[tuple[str, str], ...] = ()
    focus: tuple[str, ...] = ()
    subjects: tuple[tuple[str, str], ...] = ()
    """Pairs of a kind and a pattern. Only the time spent on these subjects is reported."""
    hide: tuple[str, ...] = ()
    hide_wrappers: bool = False
    project: ProjectRules = ProjectRules()

    order: str = "flat"
    """One of ORDERS, or the name of an extra measure."""
    wall_ns: int | None = None

    @property
    def selects(self) -> bool:
        """Whether the report is about a part of the work only."""
        return bool(self.focus or self.subjects)

    @property
    def sorting_extra(self) -> Measure | None:
        return next((measure for measure in EXTRAS if measure.name == self.order), None)
