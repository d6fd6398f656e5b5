"""The rule of `--top`: without it a page makes its own choice, and 0 asks for everything."""

from collections.abc import Sequence

from passtime.reports.humanize import counted
from passtime.reports.page import Cell

_MOST_WARNINGS = 10


def limit(top: int | None, usual: int | None = None) -> int | None:
    """How many rows to show, or None for all. Data has no usual number: it is cut only if the user asks."""
    return usual if top is None else top or None


def more_rows(count: int, noun: str = "", **cells: Cell) -> list[dict[str, Cell]]:
    """The summary row that tells how many were left out, if any were."""
    label = counted(count, f"more {noun}") if noun else f"{count:,} more"
    return [{"name": f"({label})", **cells}] if count else []


def few_warnings(warnings: Sequence[str], top: int | None) -> Sequence[str]:
    if top == 0 or len(warnings) <= _MOST_WARNINGS:
        return warnings
    shown = _MOST_WARNINGS // 2
    return [*warnings[:shown], f"{counted(len(warnings) - shown, 'more warning')}. `--top 0` shows them all."]
