"""Ninja's .ninja_log. Each command of the last build is a process, whose file is its first output.

    start ms <tab> end ms <tab> mtime <tab> output <tab> hash of the command

The log does not say what a command ran, so its one pass is named after its output's suffix. Builds are
appended to the log, each counts from 0, and nothing marks where one ends. Now and then ninja writes the log
anew, with the latest line of each output, in no order.
"""

import io
import posixpath
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import BinaryIO, NamedTuple

from passtime.model.process import Run, Source
from passtime.model.profile import Profile
from passtime.readers import logs
from passtime.readers.building.audit import Cause
from passtime.readers.building.profile import ProfileBuilder
from passtime.readers.building.tally import Tally

TOOL = "ninja"
SOURCE = Source("ninja log", "wall", resolution_ns=1_000_000, nested=False)

_HEADER = re.compile(r"# ninja log v(\d{1,9})")
_ROW = re.compile(r"(\d{1,10})\t(\d{1,10})\t(-?\d{1,20})\t([^\t]+)\t(.+)")
_JOINED = re.compile(r"\t\d++\t-?\d++\t")
_LEAST_MTIME_NS = 10**17
"""Smaller figures are in other units, as on Windows and in old versions, or stand for a missing file."""
_AGREEMENT_MS = 250
_REPORT = "ninja's log"


class _Command(NamedTuple):
    start: int
    end: int
    digest: str
    output: str
    origin: int | None
    """When its build began, in milliseconds of the Unix epoch. Too early if the output was left as it was."""
    slack: int
    """How much earlier than that it may have begun."""


def recognises(head: bytes) -> bool:
    first = head[:200].partition(b"\n")[0]
    return b"# ninja" in first and _HEADER.match(next(logs.lines(io.BytesIO(first)))) is not None


def read(stream: BinaryIO, name: str) -> Profile:
    builder = ProfileBuilder(name)
    builder.profile.runs.append(Run())
    build, count = _Build(), 1
    for command in _in_order(list(_commands(stream, builder))):
        if (following := build.take(command)) is not None:
            build, count = following, count + 1
    # A command has a line for each of its outputs.
    outputs: dict[tuple[int, int, str], str] = {}
    for command in build.commands:
        outputs.setdefault(command[:3], command.output)
    for (start, end, _), output in outputs.items():
        suffix = posixpath.splitext(re.sub(r"(\.\d+)+$", "", output))[1]
        node = builder.node(TOOL, f"build *{suffix}" if suffix else "build (no suffix)")
        ns = (end - start) * SOURCE.resolution_ns
        process = Tally(builder.names, {node: ns}, {node: 1}).build(TOOL, SOURCE, ns)
        process.file, process.run = output, 0
        process.start_ns, process.end_ns = start * SOURCE.resolution_ns, end * SOURCE.resolution_ns
        builder.add(process)
    if count > 1:
        builder.warn_of_file(f"ninja's log holds {count:,} builds. Only the last is used.")
    return builder.finish()


def _commands(stream: BinaryIO, builder: ProfileBuilder) -> Iterator[_Command]:
    version = 0
    for number, line in enumerate(logs.lines(stream), 1):
        if (row := _ROW.match(line)) and int(row[1]) <= int(row[2]):
            if _JOINED.search(row[5]):
                builder.audit.doubt(_REPORT, number, Cause.JOINED)
            start, end, mtime = int(row[1]), int(row[2]), int(row[3])
            # From version 6 the mtime is taken when the command starts, except under `restat`.
            origin = mtime // 10**6 - (start if version >= 6 else end) if mtime >= _LEAST_MTIME_NS else None
            yield _Command(start, end, row[5].strip(), row[4], origin, end - start if version >= 6 else 0)
        elif (header := _HEADER.match(line)) and "\t" not in line.rstrip():
            version = int(header[1])
        elif line.strip():
            builder.audit.doubt(_REPORT, number, Cause.TORN)


def _in_order(commands: list[_Command]) -> list[_Command]:
    """A log that was written anew shows it by commands of one build that are far out of order."""
    ends: dict[str, int] = {}
    for command in commands:
        if command.output in ends:
            break
        ends[command.output] = (command.origin or 0) + command.end
    rewritten = commands[: len(ends)]
    is_shuffled = any(
        one.origin and other.origin and abs(one.origin - other.origin) <= _AGREEMENT_MS < one.end - other.end
        for one, other in pairwise(rewritten)
    )
    if not is_shuffled:
        return commands
    return sorted(rewritten, key=lambda command: ends[command.output]) + commands[len(ends) :]


class _Build:
    """Lines are in the order of their ends, but not strictly, so a step back is only a hint of a restart."""

    def __init__(self) -> None:
        self.commands: list[_Command] = []
        self._places: dict[str, int] = {}
        self._latest_start = self._latest_end = self._step_back = 0
        self._origin: int | None = None
        self._is_origin_agreed = False

    def take(self, command: _Command) -> "_Build | None":
        """Add the command, or return the next build if the command is in that one."""
        earlier = self._places.get(command.output)
        if earlier is None and not self._is_restart(fitted := self._fitted(command)):
            self._add(fitted)
            return None
        if earlier is not None and self.commands[earlier] in (command, self._fitted(command)):
            return None
        following = _Build()
        # A build makes an output once. If nothing else shows the restart, it was at the last step back.
        is_overdue = earlier is not None and earlier < self._step_back and command.end >= self._latest_end
        for one in (*(self.commands[self._step_back :] if is_overdue else ()), command):
            following._add(one)
        return following

    def _fitted(self, command: _Command) -> _Command:
        """With this build's origin, if its mtime allows that."""
        if (
            command.origin
            and self._origin
            and 0 < command.origin - self._origin <= command.slack + _AGREEMENT_MS
        ):
            return command._replace(origin=max(self._origin, command.origin - command.slack))
        return command

    def _is_restart(self, command: _Command) -> bool:
        steps_back = command.end < self._latest_end
        if command.origin is not None and self._origin is not None:
            later = command.origin - self._origin
            if not steps_back:
                is_first = command.start < self._latest_end
                return is_first and self._is_origin_agreed and later > self._latest_end
            agreement = min(_AGREEMENT_MS, self._latest_end // 2)
            if later >= -agreement:
                return later > agreement
        return steps_back and command.end <= self._latest_start

    def _add(self, command: _Command) -> None:
        if command.end < self._latest_end:
            self._step_back = len(self.commands)
        if command.origin is not None:
            if self._origin is not None and command.digest != self.commands[-1].digest:
                self._is_origin_agreed |= abs(command.origin - self._origin) <= _AGREEMENT_MS
            self._origin = max(command.origin, self._origin or 0)
        self._places[command.output] = len(self.commands)
        self.commands.append(command)
        self._latest_start, self._latest_end = max(self._latest_start, command.start), command.end
