"""Shortens a name by its parts, so that what tells it from others is the last to go."""

import re
from collections.abc import Iterator
from functools import lru_cache

from passtime.model.cxx import masked, unmasked
from passtime.reports.humanize import shortened

_GONE = "..."
_PATH = re.compile(r"(?:/|\.\.?/|[A-Za-z]:[/\\]|[^\s<(/]+/)[^<]*")
_SEPARATOR = re.compile(r"[/\\]")
_PYTHON = re.compile(r"\w+([.:](\w+|<\w+>)){2,}")
_AFTER_DOT = re.compile(r"(?<=[.:])")
_BRACKET = re.compile(r"(\(anonymous namespace\)|\(\)|[<>()])")
_SCOPE = re.compile(r"::|(?<!anonymous)(?<!operator) (?=.*[<(])")
"""The end of a namespace, of a class or of a return type."""
_ABI_TAG = re.compile(r"\[abi:\w+\]")
_REMARK = re.compile(r"(?: >)? \([\w.<> ]{1,60}\)$")
"""Such as `(new)` or `(no symbol)`. A list of parameters has no space before it."""
_LINE_IN_FUNCTION = re.compile(r"(?P<place>.*\.py:\d+) \([\w.<>]+\)")
_MOST_LEVELS = 3
_LEAST_REFILL = 4


@lru_cache(maxsize=1 << 14)  # A page names a subject in its table, and in many lists.
def short_name(name: str, length: int) -> str:
    """At most `length` characters.

    A path loses its first folders, and a Python name its first packages. A C++ name loses its arguments, the
    innermost first, and then its first scopes. Any other name loses its middle.
    """
    if len(name) <= length:
        return name
    if (remark := _REMARK.search(name)) and len(remark[0]) <= length // 2:
        return short_name(name[: remark.start()], length - len(remark[0])) + remark[0]
    if line := _LINE_IN_FUNCTION.fullmatch(name):
        return short_name(line["place"], length)
    if _PATH.fullmatch(name):
        return _tail(name, length, _SEPARATOR) or shortened(name, length)
    if _PYTHON.fullmatch(name):
        return _tail(name, length, _AFTER_DOT) or shortened(_AFTER_DOT.split(name)[-1], length)
    if "::" not in name and "<" not in name and not name.endswith(")"):
        return shortened(name, length)
    fuller = outline = _ABI_TAG.sub("", name)
    if len(outline) <= length:
        return outline
    for outline in _outlines(fuller):
        if len(outline) <= length:
            return _refilled(outline, fuller, length)
        fuller = outline
    return _tail(outline, length, _SCOPE) or shortened(outline, length)


def _refilled(outline: str, fuller: str, length: int) -> str:
    """Spend the room that is left on the start of the first arguments, which tell instances apart."""
    start = next((at for at, (a, b) in enumerate(zip(outline, fuller, strict=False)) if a != b), len(outline))
    room = length - len(outline)
    if room < _LEAST_REFILL or not outline.startswith(_GONE, start):
        return outline
    text, *brackets = _BRACKET.split(fuller[start : start + room], maxsplit=1)
    is_whole = brackets[:1] in ([">"], [")"])
    return outline[:start] + text.rstrip(".") + outline[start + len(_GONE) * is_whole :]


def _tail(name: str, length: int, boundary: re.Pattern[str]) -> str | None:
    """The longest end of the name that fits and starts at a boundary."""
    found = boundary.search(name, len(name) - length + len(_GONE))
    return _GONE + name[found.start() :] if found else None


def _outlines(name: str) -> Iterator[str]:
    """The name with ever fewer levels of brackets filled. There is none if its brackets do not pair."""
    pieces: list[tuple[int, str]] = []
    depth = 0
    for piece in _BRACKET.split(masked(name)):
        depth -= piece in (">", ")")
        if depth < 0:
            return
        pieces.append((depth, piece))
        depth += piece in ("<", "(")
    for level in range(_MOST_LEVELS, -1, -1) if not depth else ():
        kept = (p + _GONE if at == level and p in ("<", "(") else p for at, p in pieces if at <= level)
        yield unmasked("".join(kept))
