"""Counts and lists in words, for every layer that makes a sentence."""

from collections.abc import Sequence


def plural(noun: str) -> str:
    return noun + ("es" if noun.endswith("s") else "s")


def counted(count: int, noun: str, several: str | None = None) -> str:
    """`1 pass`, `2 passes`. `several` is for a plural that `plural` would get wrong."""
    return f"{count:,} {noun if count == 1 else several or plural(noun)}"


def some(names: Sequence[str], most: int = 4) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")
