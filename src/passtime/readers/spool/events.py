"""The log that the preload library writes. launch/preload/preload.h defines its records."""

import os
import struct
from collections.abc import Iterator
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

NAME = "events"

_RECORD = struct.Struct("=II11q")
_MARK = 0x5054


class Kind(IntEnum):
    STARTED = 1
    FORKED = 2
    OPAQUE = 3
    COMPILING = 4
    TIMED = 5
    UNTIMED = 6
    EXITED = 7
    REAPED = 8
    EXCUSED = 9
    COUNTING = 10
    NOT_COUNTED = 11
    REPLACED = 12
    BUILDING = 13
    JOB = 14
    WORKS_ON = 15
    COMMAND = 16


class Event(NamedTuple):
    kind: int
    pid: int
    birth: int
    parent: int
    time_ns: int
    cpu_ns: int
    total_ns: int
    peak_bytes: int
    value: int
    queued_ns: int
    blocked_ns: int
    instructions: int
    texts: list[str]


class EventLog:
    """Follows the log while processes append to it."""

    def __init__(self, spool: Path) -> None:
        self._file = os.open(spool / NAME, os.O_RDONLY | os.O_NONBLOCK)
        self._pending = b""

    def close(self) -> None:
        os.close(self._file)

    @property
    def is_torn(self) -> bool:
        """Whether what has been read ends in part of a record, as it does once the disk has been full."""
        return bool(self._pending)

    def new_events(self) -> Iterator[Event]:
        while chunk := os.read(self._file, 1 << 20):
            data, offset = self._pending + chunk, 0
            while offset + _RECORD.size <= len(data):
                kind, size, *figures = _RECORD.unpack_from(data, offset)
                if kind >> 16 != _MARK or not _RECORD.size <= size <= len(data) - offset:
                    break
                texts = data[offset + _RECORD.size : offset + size].split(b"\0")[:-1]
                yield Event._make([kind & 0xFFFF, *figures, list(map(os.fsdecode, texts))])
                offset += size
            self._pending = data[offset:]
