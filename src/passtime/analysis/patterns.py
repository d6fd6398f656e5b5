"""Finds passes and subjects by pattern. An exact name beats a glob, as names hold brackets and stars."""

import fnmatch
import heapq
import re
from collections.abc import Collection, Iterable, Sequence

from passtime.errors import PasstimeError
from passtime.model.names import Pass

_SUGGESTED_LENGTH = 60
_MOST_COMPARED = 5000
"""A close comparison is slow, and a build can have half a million subjects."""


class NoMatchError(PasstimeError):
    """A pattern that matches nothing. The message suggests near names."""

    def __init__(self, noun: str, pattern: str, names: Iterable[str]) -> None:
        near = " or ".join(map(repr, _near(pattern, {name[:_SUGGESTED_LENGTH] for name in names})))
        super().__init__(f"No {noun} matches {pattern!r}." + (f" Did you mean {near}?" if near else ""))


def match_passes(passes: Sequence[Pass], pattern: str) -> set[int]:
    """The labels of the passes that `pattern` matches as `name` or as `tool:name`. There is at least one."""
    found = {label for label, (tool, name) in enumerate(passes) if pattern in (name, f"{tool}:{name}")}
    if found:
        return found
    # The tool is matched apart from the name, or else `c*` would match every pass of `clang`.
    tool_part, colon, name_part = pattern.partition(":")
    whole, of_tool, of_name = _glob(pattern), _glob(tool_part), _glob(name_part)
    found = {
        label
        for label, (tool, name) in enumerate(passes)
        if whole.match(name) or (colon and of_tool.match(tool) and of_name.match(name))
    }
    if not found:
        raise NoMatchError("pass", pattern, (name for _, name in passes))
    return found


def match_names(names: Collection[str], pattern: str, noun: str) -> set[str]:
    """The names that `pattern` matches. There is at least one."""
    found = {pattern} if pattern in names else set(filter(_glob(pattern).match, names))
    if not found:
        raise NoMatchError(noun, pattern, names)
    return found


def _glob(pattern: str) -> re.Pattern[str]:
    return re.compile(fnmatch.translate(pattern))


def _near(pattern: str, names: set[str]) -> list[str]:
    import difflib

    word = pattern.strip("*").casefold()[:_SUGGESTED_LENGTH]
    holding = [name for name in names if word and word in name.casefold()]
    if holding:
        return heapq.nsmallest(3, holding, key=lambda name: (len(name), name))
    candidates = heapq.nsmallest(_MOST_COMPARED, names, key=lambda name: (abs(len(name) - len(word)), name))
    by_folded = {name.casefold(): name for name in candidates}
    return [by_folded[name] for name in difflib.get_close_matches(word, by_folded)]
