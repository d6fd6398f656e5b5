"""A unit: functions that share one array of counters, and the description that makes sense of the array.

The description is zlib-compressed JSON. Instrumented programs carry it, and may be run under a later
passtime than the one that built them, so it has a version. readers/spool/block_counts.py reads it.
"""

import hashlib
import json
import linecache
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

from passtime.blocks import PLACEMENTS
from passtime.blocks.graph import Block, Place, Site
from passtime.blocks.placement import plan

FORMAT = 1
RESERVED = 1
"""Counter 0 is a flag: the program had threads."""

_MAX_GAP = 30
"""Source lines between two that have code are kept too, unless there are more of them than this."""


@dataclass(frozen=True)
class Function:
    name: str
    blocks: Sequence[Block]
    file: str | None = None
    line: int | None = None
    identity: str = ""
    """Functions with one name and graph are copies of one function only if this is equal too."""
    is_copy: bool = False
    """Whether other units may have the same function, of which only one is used."""
    likelihoods: Sequence[float] | None = None


class Unit:
    def __init__(self, tool: str, placement: str) -> None:
        if placement not in PLACEMENTS:
            raise ValueError(f"placement must be one of {', '.join(PLACEMENTS)}, not {placement!r}")
        self.placement = placement
        self.size = RESERVED
        self._tool = tool
        self._functions: list[dict[str, object]] = []
        self._lines: dict[str, set[int]] = {}

    @property
    def is_empty(self) -> bool:
        return not self._functions

    def add(self, function: Function) -> dict[Site, int]:
        """Plan a function's counters. Returns the index of each in the unit's array."""
        sites = plan(function.blocks, self.placement, function.likelihoods)
        places: dict[Place, int] = {}
        blocks = [
            {
                "label": block.label,
                "successors": list(block.successors),
                "listing": list(block.listing),
                "places": [_number(None if line is None else Place(*line), places) for line in block.lines],
                "may_leave": block.may_leave,
            }
            for block in function.blocks
        ]
        for place in places:
            self._lines.setdefault(place.file, set()).add(place.line)
        if function.file and function.line:
            self._lines.setdefault(function.file, set()).add(function.line)
        self._functions.append(
            {
                "name": function.name,
                "file": function.file,
                "line": function.line,
                "identity": function.identity,
                "is_copy": function.is_copy,
                "first_counter": self.size,
                "sites": sites,
                "blocks": blocks,
                "places": [(*place[:3], _number(place.inlined_at, places)) for place in places],
            }
        )
        self.size += len(sites)
        return {site: index for index, site in enumerate(sites, self.size - len(sites))}

    def describe(self) -> tuple[str, bytes]:
        """A name that only equal units share, and the description."""
        fields = {
            "format": FORMAT,
            "tool": self._tool,
            "placement": self.placement,
            "functions": self._functions,
            "sources": {file: _source(file, lines) for file, lines in self._lines.items()},
        }
        text = json.dumps(fields, separators=(",", ":"), ensure_ascii=False).encode(errors="replace")
        return hashlib.sha256(text).hexdigest()[:24], zlib.compress(text)


def _number(place: Place | None, places: dict[Place, int]) -> int:
    """A place comes after the one that it is inlined at. None is -1."""
    chain = []
    while place is not None and place not in places:
        chain.append(place)
        place = place.inlined_at
    number = -1 if place is None else places[place]
    for new in reversed(chain):
        number = places[new] = len(places)
    return number


def _source(file: str, lines: set[int]) -> dict[int, str]:
    """The text is kept because files change, and a notebook's cells have none."""
    text, previous = linecache.getlines(file), -_MAX_GAP
    wanted: list[int] = []
    for line in sorted(lines):
        wanted += range(previous + 1 if line - previous <= _MAX_GAP else line, line + 1)
        previous = line
    return {line: text[line - 1].rstrip() for line in wanted if 0 < line <= len(text)}
