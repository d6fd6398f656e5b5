"""The loops over whole columns, which have tens of millions of rows in a large build.

Each has a twin in native/ that does the work. What is written here says what that is, and serves for lists,
for sums beyond 64 bits, and where the native module did not compile.
"""

import heapq
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import wraps
from importlib import import_module
from itertools import chain, compress
from typing import ParamSpec, TypeVar, cast

from passtime.model.cxx import collapsed
from passtime.model.tables import UNKNOWN
from passtime.model.tree import ROOT, Tree

Column = Sequence[int]
NO_GROUP = -1

_P = ParamSpec("_P")
_T = TypeVar("_T")


def _with_twin(function: Callable[_P, _T]) -> Callable[_P, _T]:
    try:
        twin = getattr(import_module("passtime.model._columns"), function.__name__)
    except ImportError:
        return function

    @wraps(function)
    def either(*arguments: _P.args, **named: _P.kwargs) -> _T:
        with suppress(TypeError, OverflowError, UnicodeError):
            return cast(_T, twin(*arguments))
        return function(*arguments, **named)

    return either


def _plus(first: int, second: int) -> int:
    return UNKNOWN if first == UNKNOWN or second == UNKNOWN else first + second


@_with_twin
def add_up(size: int, keys: list[Column], values: list[Column], /) -> Column:
    """For each key below `size`, the sum of its values over all tables. It is UNKNOWN if one of them is."""
    sums = [0] * size
    for key, value in zip(chain(*keys), chain(*values), strict=True):
        sums[key] = UNKNOWN if value == UNKNOWN or sums[key] == UNKNOWN else sums[key] + value
    return sums


@_with_twin
def add_up_pairs(tables: list[list[Column]], /) -> tuple[Column, ...]:
    """Each table has two columns of keys and two of figures. The result has each pair of keys once."""
    sums: dict[tuple[int, int], tuple[int, int]] = {}
    for first, second, time, count in chain.from_iterable(zip(*table, strict=True) for table in tables):
        old_time, old_count = sums.get((first, second), (0, 0))
        sums[first, second] = _plus(old_time, time), _plus(old_count, count)
    return tuple([row[at] for row in rows] for rows in (sums.keys(), sums.values()) for at in (0, 1))


@_with_twin
def sums_by_table(keys: list[Column], values: list[Column], is_chosen: Column, /) -> Column:
    """For each table, the sum of the values whose key is chosen. None may be UNKNOWN."""
    pairs = zip(keys, values, strict=True)
    return [sum(compress(value, map(is_chosen.__getitem__, key))) for key, value in pairs]


@_with_twin
def sums_by_group(keys: Column, values: Column, groups: Column, /) -> tuple[Column, Column]:
    """The groups of one table's keys in order of arrival, without NO_GROUP, and the sum of each."""
    sums: dict[int, int] = {}
    for group, value in zip(map(groups.__getitem__, keys), values, strict=True):
        if group != NO_GROUP:
            sums[group] = _plus(sums.get(group, 0), value)
    return list(sums), list(sums.values())


@_with_twin
def where(column: Column, keys: Column, is_chosen: Column, /) -> Column:
    """The items in whose row the key is chosen."""
    return list(compress(column, map(is_chosen.__getitem__, keys)))


@_with_twin
def looked_up(keys: Column, table: Column, /) -> Column:
    """The key -1 gives the table's last item."""
    return [table[key] for key in keys]


@_with_twin
def distinct(size: int, columns: list[Column], /) -> Column:
    """Their items, which are below `size`, in order."""
    return sorted(set(chain(*columns)))


@_with_twin
def extremes(columns: list[Column], /) -> tuple[int, int] | None:
    filled = list(filter(None, columns))
    return (min(map(min, filled)), max(map(max, filled))) if filled else None


@_with_twin
def scatter(size: int, labels: Column, groups: Column, /) -> Column:
    """The group of each label below `size`, which is NO_GROUP for those that are not given."""
    found = [NO_GROUP] * size
    for label, group in zip(labels, groups, strict=True):
        found[label] = group
    return found


@_with_twin
def restrict(
    parents: Column, labels: Column, groups: Column, times: Column, counts: Column, counts_all: bool, /
) -> tuple[Column, ...]:
    """A tree without the nodes whose label is in NO_GROUP. Each of those gives its time to the nearest node
    above it that stays, and with `counts_all` its count too.

    Returns where each node went, and the parents, groups, times and counts of the new tree.
    """
    moved, new_parents, new_groups, new_times, new_counts = result = tuple(list[int]() for _ in range(5))
    for parent, label, time, count in zip(parents, labels, times, counts, strict=True):
        own = ROOT if parent == ROOT else moved[parent]
        if groups[label] != NO_GROUP:
            for column, item in zip(result[1:], (own, groups[label], 0, 0), strict=True):
                column.append(item)
            own = len(new_parents) - 1
        moved.append(own)
        if own != ROOT:
            new_times[own] += time
            if counts_all or groups[label] != NO_GROUP:
                new_counts[own] = _plus(new_counts[own], count)
    return moved, new_parents, new_groups, new_times, new_counts


@_with_twin
def joined_paths(parents: Column, labels: Column, /) -> tuple[Column, ...]:
    """A tree with one node for each path. Returns where each node went, and the new parents and labels."""
    tree, moved = Tree(), list[int]()
    for parent, label in zip(parents, labels, strict=True):
        moved.append(tree.child(ROOT if parent == ROOT else moved[parent], label))
    return moved, tree.parents, tree.labels


@_with_twin
def cumulative(parents: Column, labels: Column, times: Column, size: int, /) -> Column:
    """`Tree.cumulative`, for each label below `size`."""
    sums = Tree(parents, labels).cumulative(times)
    return [sums.get(label, 0) for label in range(size)]


@_with_twin
def positions(texts: list[str], /) -> dict[str, Column]:
    """Of each text, where few are distinct."""
    return {wanted: [at for at, text in enumerate(texts) if text == wanted] for wanted in set(texts)}


@_with_twin
def numbered(size: int, labels: Column, /) -> Column:
    """`scatter`, with each label in a group of its own."""
    return scatter(size, labels, range(len(labels)))


@_with_twin
def leading(column: Column, most: int, /) -> Column:
    """The rows with the `most` largest items, and all that tie with the last of those."""
    largest = heapq.nlargest(most, column)
    return [row for row, item in enumerate(column) if largest and item >= largest[-1]]


@_with_twin
def leading_in_groups(groups: Column, counts: Column, times: Column, most: int, /) -> Column:
    """`leading` by count and then by time, in each group. UNKNOWN counts as 0, and a true 0 is left out."""
    ranks: dict[int, list[tuple[int, int]]] = {}
    rows = {
        row: (max(counts[row], 0), times[row])
        for row, at in enumerate(groups)
        if at != NO_GROUP and counts[row]
    }
    for row, rank in rows.items():
        ranks.setdefault(groups[row], []).append(rank)
    least = {group: heapq.nlargest(most, own)[-1] for group, own in ranks.items()}
    return [row for row, rank in rows.items() if rank >= least[groups[row]]]


@_with_twin
def rows_with_any(first: Column, second: Column, /) -> int:
    """How many are not zero in both."""
    return sum(map(any, zip(first, second, strict=True)))


@_with_twin
def collapse(names: list[str], /) -> tuple[Column, list[str]]:
    """The number of each name's set, and the names of the sets, which lack template arguments."""
    numbers: dict[str, int] = {}
    return [numbers.setdefault(collapsed(name), len(numbers)) for name in names], list(numbers)
