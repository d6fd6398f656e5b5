"""Figures and names as people read them."""

import re

from passtime.model.measures import Measure
from passtime.model.wording import counted as counted
from passtime.model.wording import plural as plural
from passtime.reports.page import Cell, Unit

UNKNOWN_MARK = "-"

_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
"""Control characters, line separators, changes of writing direction, and halves of surrogate pairs."""


def harmless(text: str) -> str:
    """The text with every character that a terminal would act on written as an escape."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def shortened(text: str, length: int) -> str:
    """At most `length` characters. The middle goes, since both ends of a path or a signature tell much."""
    if len(text) <= length:
        return text
    tail = (length - 3) // 3
    return f"{text[: length - 3 - tail]}...{text[len(text) - tail :]}"


def headline(amount: int | None, measure: Measure) -> str:
    return "unknown" if amount is None else measure.show(amount)


def percent(share: float) -> str:
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"


def spelled(cell: Cell, unit: Unit | Measure) -> str:
    if cell is None:
        return UNKNOWN_MARK
    if isinstance(cell, str):
        return cell
    if isinstance(unit, Measure):
        return unit.show(cell)
    return percent(cell) if unit is Unit.SHARE else f"{cell:,}" if unit is Unit.COUNT else str(cell)
