"""Figures and names as people read them."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from passtime.reports.page import Cell, Unit

UNKNOWN_MARK = "-"
_MOST_WARNINGS = 10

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


def duration(ns: int) -> str:
    return _scaled(ns, 1000, ("ns", "us", "ms", "s"))


def size(count: int) -> str:
    return _scaled(count, 1024, ("B", "KiB", "MiB", "GiB", "TiB"))


def percent(share: float) -> str:
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"


def counted(count: int, noun: str) -> str:
    """`1 pass`, `2 passes`."""
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("s") else "s")


def _scaled(amount: int, step: int, units: Sequence[str]) -> str:
    """Three significant digits, in the largest unit that leaves a whole part."""
    value, power = float(amount), 0
    while abs(value) >= step - 0.5 and power < len(units) - 1:
        value, power = value / step, power + 1
    decimals = 0 if power == 0 or abs(value) >= 99.95 else 1 if abs(value) >= 9.995 else 2
    return f"{value:,.{decimals}f} {units[power]}"


_FORMATS: dict[Unit, Callable[[Any], str]] = {
    Unit.COUNT: "{:,}".format,
    Unit.TIME: duration,
    Unit.BYTES: size,
    Unit.SHARE: percent,
}


def spelled(cell: Cell, unit: Unit) -> str:
    if cell is None:
        return UNKNOWN_MARK
    return cell if isinstance(cell, str) else _FORMATS.get(unit, str)(cell)


def few_warnings(warnings: Sequence[str], top: int | None) -> Sequence[str]:
    """A page with hundreds of warnings shows the first, unless `top` is 0 for everything."""
    if top == 0 or len(warnings) <= _MOST_WARNINGS:
        return warnings
    shown = _MOST_WARNINGS // 2
    return [*warnings[:shown], f"{counted(len(warnings) - shown, 'more warning')}. `--top 0` shows them all."]
