"""Splitting whole numbers in proportion."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import TypeVar

_Key = TypeVar("_Key")


def divide(amount: int, weights: Sequence[int]) -> list[int]:
    """Parts that add up to `amount` exactly. They are equal if no weight is positive."""
    edges = list(accumulate(weights if any(weights) else [1] * len(weights), initial=0))
    return [amount * end // edges[-1] - amount * start // edges[-1] for start, end in pairwise(edges)]


def divide_rows(rows: dict[str, int], weights: Sequence[int]) -> list[dict[str, int]]:
    """Each row divided among reports that were printed through each other."""
    if len(weights) == 1:
        return [rows]
    parts = {name: divide(amount, weights) for name, amount in rows.items()}
    return [{name: divided[at] for name, divided in parts.items()} for at in range(len(weights))]


def scaled_to_fit(parts: dict[_Key, int], whole: int) -> dict[_Key, int]:
    """The parts, scaled if they exceed the whole. Each is rounded down, so equal parts stay equal."""
    total = sum(parts.values())
    return parts if total <= whole else {key: part * whole // total for key, part in parts.items()}
