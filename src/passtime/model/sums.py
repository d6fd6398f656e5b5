"""Sums of figures that may be unknown: None by themselves, and UNKNOWN in a column."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from passtime.model.columns import Column, add_up_pairs, distinct
from passtime.model.columns import add_up as add_up_columns
from passtime.model.process import Process
from passtime.model.tables import UNKNOWN, SubjectSums, Tags, Times, capped, indices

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


def add_up(keys: Iterable[int], columns: Iterable[tuple[Column, Column]]) -> dict[int, int]:
    """Sum pairs of a column of keys and a column of values into a total for each key."""
    keys, pairs = list(keys), list(columns)
    sums = add_up_columns(max(keys, default=-1) + 1, [key for key, _ in pairs], [value for _, value in pairs])
    return {key: sums[key] for key in keys}


def add_up_known(
    keys: Iterable[int], columns: Iterable[tuple[Column, Column | None]]
) -> Mapping[int, int | None]:
    """Like `add_up`, but a total is None if any part of it is UNKNOWN or lies in an absent column."""
    keys, pairs = list(keys), list(columns)
    sums = add_up(keys, ((key, value) for key, value in pairs if value is not None))
    absent = distinct(max(keys, default=-1) + 1, [key for key, value in pairs if value is None])
    return {key: None if part == UNKNOWN else part for key, part in sums.items()} | dict.fromkeys(absent)


def summed_times(tables: Sequence[Times], size: int) -> tuple[Column, Column]:
    """The flat time and the count of each node of a tree of this size."""
    nodes: list[Column] = [table.node for table in tables]
    flat_ns = add_up_columns(size, nodes, [table.flat_ns for table in tables])
    return flat_ns, add_up_columns(size, nodes, [table.count for table in tables])


def summed_tags(tables: Sequence[Tags]) -> Tags:
    """Without extra measures."""
    nodes, subject_nodes, *figures = add_up_pairs(
        [[t.node, t.subject_node, t.flat_ns, t.count] for t in tables]
    )
    return Tags(indices(nodes), indices(subject_nodes), *map(capped, figures))


def subject_sums(processes: Sequence[Process], size: int) -> SubjectSums:
    figures = summed_times([each.subjects for each in processes], size)
    return SubjectSums(
        Times(indices(range(size)), *map(capped, figures)), summed_tags([each.tags for each in processes])
    )
