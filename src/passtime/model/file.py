"""The profile file. docs/profile-file.md describes it for other programs.

    version 1   "PASSTIME"  u32 1  frame(Header)  frame(Process)...
    version 2   "PASSTIME"  u32 2  frame(Header)  frame([Process])...  frame(subjects)  frame(tags)...
    frame = u32 length, then that many bytes of zlib-compressed MessagePack

Frames let a profile be written and read without a second copy in memory. Version 2 is for large builds.
Subjects and tags are most of one, and most views need only their sums, so they have frames of their own:
first a pair for the sums, and then one for each process.
"""

import sys
import zlib
from array import array
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import BinaryIO, NamedTuple, Self, TypeVar

import msgspec
from msgspec.structs import replace

from passtime.model import frames
from passtime.model.frames import U32, FormatError
from passtime.model.includes import Inclusion
from passtime.model.names import Names, Pass
from passtime.model.process import Process, Run
from passtime.model.sums import subject_sums
from passtime.model.tables import IntArray, SubjectSums, Tags, Times
from passtime.model.tree import Tree

MAGIC = b"PASSTIME"
VERSION = 2
LARGE_ROWS = 2_000_000
"""With fewer subjects and tags a profile is written as version 1, which the first release opens too."""
_BATCH = 256

_TYPECODES = {4: "i", 8: "q"}
"""A column is a MessagePack extension whose code is the width of its little-endian items."""

_T = TypeVar("_T")


class Header(msgspec.Struct, omit_defaults=True):
    passes: list[Pass]
    tasks: list[tuple[int, int]]
    wrappers: list[int]
    call_parents: IntArray
    call_labels: IntArray
    subject_kinds: list[str]
    subject_names: list[str]
    subject_parents: IntArray
    subject_labels: IntArray
    runs: list[Run]
    versions: list[tuple[str, str]]
    notices: list[str]
    process_count: int
    inclusions: list[Inclusion] = []

    @classmethod
    def of(
        cls, names: Names, runs: list[Run], versions: set[tuple[str, str]], notices: set[str], count: int
    ) -> Self:
        return cls(
            passes=names.passes,
            tasks=sorted(names.tasks.items()),
            wrappers=sorted(names.wrappers),
            call_parents=names.calls.parents,
            call_labels=names.calls.labels,
            subject_kinds=names.subject_kinds,
            subject_names=list(names.subject_names),
            subject_parents=names.nesting.parents,
            subject_labels=names.nesting.labels,
            runs=runs,
            versions=sorted(versions),
            notices=sorted(notices),
            process_count=count,
            inclusions=names.inclusions,
        )

    def names(self) -> Names:
        return Names(
            passes=self.passes,
            tasks=dict(self.tasks),
            wrappers=set(self.wrappers),
            calls=Tree(self.call_parents, self.call_labels),
            subject_kinds=list(map(sys.intern, self.subject_kinds)),
            subject_names=self.subject_names,
            nesting=Tree(self.subject_parents, self.subject_labels),
            inclusions=self.inclusions,
        )


class Contents(NamedTuple):
    header: Header
    processes: list[Process]
    tables: frames.StoredFrames | None = None
    """Of version 2, the subjects and tags that the processes lack."""


def write(stream: BinaryIO, header: Header, processes: Sequence[Process]) -> None:
    parts: Iterable[object] = processes
    if is_large := sum(len(each.subjects.node) + len(each.tags.node) for each in processes) >= LARGE_ROWS:
        light = [replace(each, subjects=Times(), tags=Tags()) for each in processes]
        batches = (light[start : start + _BATCH] for start in range(0, len(light), _BATCH))
        owners: list[SubjectSums | Process] = [
            subject_sums(processes, len(header.subject_labels)),
            *processes,
        ]
        parts = chain(batches, (table for each in owners for table in (each.subjects, each.tags)))
    stream.write(MAGIC + U32.pack(VERSION if is_large else 1))
    for part in chain([header], parts):
        frames.write(stream, encode(part))


def read(stream: BinaryIO, on_inflated: Callable[[int], None]) -> Contents:
    """Raises FormatError or LimitError."""
    if stream.read(len(MAGIC)) != MAGIC:
        raise FormatError("it is not a profile file")
    reader = frames.Reader(stream, on_inflated)
    if not 1 <= (version := reader.number()) <= VERSION:
        raise FormatError(
            f"its format version is {version}, and this passtime reads up to {VERSION}. Upgrade passtime"
        )
    header = decode_frame(reader, Header)
    if version > 1:
        starts = range(0, header.process_count, _BATCH)
        processes = [process for _ in starts for process in decode_frame(reader, list[Process])]
        return Contents(header, processes, frames.StoredFrames(stream, 2 * len(processes) + 2))
    processes = [decode_frame(reader, Process) for _ in range(header.process_count)]
    if stream.read(1):
        raise FormatError(frames.FOLLOWED)
    return Contents(header, processes)


def decode_frame(reader: frames.Reader, kind: type[_T]) -> _T:
    try:
        return decode(reader.frame(), kind)
    except zlib.error as error:
        raise FormatError(f"the profile is damaged ({error})") from error


def encode(part: object) -> bytes:
    return msgspec.msgpack.encode(part, enc_hook=_pack_column)


def decode(data: bytes | bytearray, kind: type[_T]) -> _T:
    try:
        return msgspec.msgpack.decode(data, type=kind, dec_hook=_unpack_column)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise FormatError(f"the profile is damaged ({error})") from error


def _pack_column(column: IntArray) -> msgspec.msgpack.Ext:
    return msgspec.msgpack.Ext(column.itemsize, _little_endian(column).tobytes())


def _unpack_column(_kind: type, value: object) -> IntArray:
    if not isinstance(value, msgspec.msgpack.Ext) or value.code not in _TYPECODES:
        raise TypeError("Expected a column")
    column = array(_TYPECODES[value.code])
    column.frombytes(value.data)
    return column if sys.byteorder == "little" else _little_endian(column)


def _little_endian(column: IntArray) -> IntArray:
    if sys.byteorder == "big":
        column = column[:]
        column.byteswap()
    return column
