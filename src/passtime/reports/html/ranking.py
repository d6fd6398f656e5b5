"""Chooses the rows that a page keeps, so that sorting a table by any figure still shows its leaders."""

import heapq
from collections.abc import Callable, Sequence
from itertools import chain, islice
from typing import TypeVar

T = TypeVar("T")


def leaders(rows: Sequence[T], most: int | None, *figures: Callable[[T], int | None]) -> list[T]:
    """The first rows and the largest by each figure, taken in turns. They keep their order."""
    if most is None or len(rows) <= most:
        return list(rows)
    rankings: list[Sequence[int]] = [range(most)]
    for figure in figures:
        values = [value or 0 for value in map(figure, rows)]
        rankings.append(heapq.nlargest(most, range(len(rows)), key=values.__getitem__))
    in_turns = dict.fromkeys(chain.from_iterable(zip(*rankings, strict=True)))
    return [rows[index] for index in sorted(islice(in_turns, most))]
