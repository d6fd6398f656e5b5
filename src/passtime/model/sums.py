"""Sums of figures that may be unknown: None by themselves, and UNKNOWN in a column."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from passtime.model.tables import UNKNOWN

_Key = TypeVar("_Key")


def plus(first: int | None, second: int | None) -> int | None:
    return None if first is None or second is None else first + second


def sum_if_known(a: int | None, b: int | None) -> int:
    """As `plus`, for a column."""
    return UNKNOWN if a is None or b is None or a == UNKNOWN or b == UNKNOWN else a + b


def total(parts: Iterable[int | None]) -> int | None:
    known = 0
    for part in parts:
        if part is None:
            return None
        known += part
    return known


def total_of_known(parts: Iterable[int | None]) -> int | None:
    """The one sum that leaves unknown parts out. It is None if there are no others."""
    known = [part for part in parts if part is not None]
    return sum(known) if known else None


def totals_by_key(pairs: Iterable[tuple[_Key, int | None]]) -> dict[_Key, int | None]:
    totals: dict[_Key, int | None] = {}
    for key, part in pairs:
        totals[key] = plus(totals.get(key, 0), part)
    return totals


def add_up(keys: Iterable[int], columns: Iterable[tuple[Sequence[int], Sequence[int]]]) -> dict[int, int]:
    """Sum pairs of a column of keys and a column of known values into a total for each key."""
    totals = dict.fromkeys(keys, 0)
    for column, values in columns:
        for key, value in zip(column, values, strict=True):
            totals[key] += value
    return totals


def add_up_known(
    keys: Iterable[int], columns: Iterable[tuple[Sequence[int], Sequence[int] | None]]
) -> Mapping[int, int | None]:
    """Like `add_up`, but a total is None if any part of it is UNKNOWN or lies in an absent column."""
    known: list[tuple[Sequence[int], Sequence[int]]] = []
    unknown: set[int] = set()
    for column, values in columns:
        if values is None:
            unknown.update(column)
            continue
        known.append((column, values))
        if UNKNOWN in values:
            unknown.update(key for key, value in zip(column, values, strict=True) if value == UNKNOWN)
    return add_up(keys, known) | dict.fromkeys(unknown)
