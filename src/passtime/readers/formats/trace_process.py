"""What a folded trace says about its process, apart from the times of its passes."""

import re
from typing import TYPE_CHECKING, NamedTuple

from passtime.model.lineage import printable
from passtime.model.process import Process, Source
from passtime.readers.unzipping import plain_name

if TYPE_CHECKING:
    from passtime.readers._fold import Fold

LLVM = Source("LLVM time trace", "wall", resolution_ns=1000, nested=True)
CHROME = Source("Chrome trace", "wall", resolution_ns=1000, nested=True)
_VERSION = re.compile(r"(-[\d.]+)?(\.exe)?$")
_PID = re.compile("[0-9]{1,18}")
_ENDING = re.compile(r"\.json$|\.time-trace$|-\d+\.mm_profdata$|\.mm_profdata$")
_MANY_FILES = "tsc"
"""Its trace names the file of each span, and is itself named after none."""


class Folded(NamedTuple):
    """A text is empty if the file does not tell it."""

    fold: "Fold"
    pid: str
    tool: str
    program: str
    file: str
    project: str
    metadata: str
    epoch_ns: int | None
    start_ns: int
    end_ns: int
    hidden_ns: int
    """The time in spans that were too short to be written."""
    warnings: list[str]
    source: Source | None = None
    """None for trace events."""
    crate: str = ""


def process_of(folded: Folded, name: str, tool: str | None) -> Process:
    """A process without its tables. Its program is the tool of its passes."""
    source = folded.source or (LLVM if folded.tool or folded.epoch_ns is not None else CHROME)
    program = _VERSION.sub("", folded.program) if source is LLVM else folded.program
    pid = folded.pid.strip('"')
    return Process(
        program=printable(tool or folded.tool or program or "trace"),
        file=None if program == _MANY_FILES else folded.file or _file_of(name),
        crate=folded.crate or None,
        project=folded.project or None,
        source=source,
        pid=int(pid) if _PID.fullmatch(pid) else None,
        start_ns=(folded.epoch_ns or 0) + folded.start_ns,
        end_ns=(folded.epoch_ns or 0) + folded.end_ns,
        unattributed_ns=0,
        hidden_ns=folded.hidden_ns,
        warnings=folded.warnings,
    )


def _file_of(name: str) -> str | None:
    """Compilers name a trace after their output: main.cpp.json, app.time-trace."""
    stem = _ENDING.sub("", plain_name(name), count=1)
    return None if name == "-" else printable(stem or name)
