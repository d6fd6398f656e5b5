"""Chooses the rows that a page keeps, so that sorting a table by any measure still shows its leaders."""

import heapq
from collections.abc import Sequence
from itertools import chain, islice
from operator import attrgetter
from typing import TypeVar

T = TypeVar("T")


def leaders(rows: Sequence[T], most: int | None, *measures: str) -> list[T]:
    """The first rows and the largest by each measure, taken in turns. They keep their order."""
    if most is None or len(rows) <= most:
        return list(rows)
    rankings: list[Sequence[int]] = [range(most)]
    for measure in measures:
        values = [value or 0 for value in map(attrgetter(measure), rows)]
        rankings.append(heapq.nlargest(most, range(len(rows)), key=values.__getitem__))
    in_turns = dict.fromkeys(chain.from_iterable(zip(*rankings, strict=True)))
    return [rows[index] for index in sorted(islice(in_turns, most))]
