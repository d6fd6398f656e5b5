"""MLIR's timing as JSON that another program has laid out anew, such as `jq`.

As MLIR writes it, one row to a line, it may be in a log and need not be valid JSON, so mlir.py scans for it.
"""

import re
from typing import Annotated, BinaryIO

import msgspec

from passtime.model import limits
from passtime.model.profile import Profile
from passtime.readers import documents
from passtime.readers.building.profile import ProfileBuilder
from passtime.readers.formats.mlir import Scanner

_OPENING = re.compile(rb'\s*+\[\s*+\{\s*+"(?:user|wall|name|passes)"\s*+:')
_CELL = re.compile(rb'"wall"\s*+:\s*+\{\s*+"(?:duration|percentage)"')
_AS_WRITTEN = re.compile(rb'\s*+\[\s*\n\{(?:"(?:user|wall)": \{"duration":[^}]*+\}, ){1,2}"name"')


class _Cell(msgspec.Struct):
    duration: Annotated[float, msgspec.Meta(gt=-1e7, lt=1e7)]


class _Row(msgspec.Struct):
    """Each list of passes ends with an empty object."""

    name: str = ""
    wall: _Cell | None = None
    user: _Cell | None = None
    passes: "list[_Row]" = []


def recognises(head: bytes) -> bool:
    return bool(_OPENING.match(head) and _CELL.search(head) and not _AS_WRITTEN.match(head))


def read(stream: BinaryIO, name: str) -> Profile:
    rows = documents.read(stream, name, list[_Row], "MLIR's timing is cut off or damaged ({}).")
    scanner = Scanner(ProfileBuilder(name))
    scanner.begin(1)
    pending = [(0, row) for row in reversed(rows)]
    while pending:
        depth, row = pending.pop()
        if row.wall:
            limits.DOCUMENT_DEPTH.check(depth + 1)
            first, wall = (row.user.duration, row.wall.duration) if row.user else (row.wall.duration, None)
            scanner.take_row(depth, row.name, first, wall)
        pending += ((depth + 1, inner) for inner in reversed(row.passes))
    scanner.finish()
    return scanner.builder.finish()
