"""The profile file. docs/profile-file.md describes it for other programs.

    "PASSTIME"  u32 version  frame(Header)  frame(Process)...
    frame = u32 length, then that many bytes of zlib-compressed MessagePack

One frame per process lets a large profile be written and read without a second copy in memory.
"""

import sys
import zlib
from array import array
from collections.abc import Callable, Iterable
from typing import BinaryIO, Self, TypeVar

import msgspec

from passtime.model import frames
from passtime.model.frames import U32, FormatError
from passtime.model.includes import Inclusion
from passtime.model.names import Names, Pass
from passtime.model.process import Process, Run
from passtime.model.tables import IntArray
from passtime.model.tree import Tree

MAGIC = b"PASSTIME"
VERSION = 1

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
            subject_names=names.subject_names,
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
            subject_kinds=self.subject_kinds,
            subject_names=self.subject_names,
            nesting=Tree(self.subject_parents, self.subject_labels),
            inclusions=self.inclusions,
        )


def write(stream: BinaryIO, header: Header, processes: Iterable[Process]) -> None:
    stream.write(MAGIC + U32.pack(VERSION))
    for part in (header, *processes):
        frames.write(stream, encode(part))


def read(stream: BinaryIO, on_inflated: Callable[[int], None]) -> tuple[Header, list[Process]]:
    """Raises FormatError or LimitError."""
    if stream.read(len(MAGIC)) != MAGIC:
        raise FormatError("it is not a profile file")
    reader = frames.Reader(stream, on_inflated)
    if (version := reader.number()) != VERSION:
        raise FormatError(
            f"its format version is {version}, and this passtime reads version {VERSION}. Upgrade passtime"
        )
    header = _decode(reader, Header)
    processes = [_decode(reader, Process) for _ in range(header.process_count)]
    if stream.read(1):
        raise FormatError("other data follows the profile. To combine profiles, use `passtime merge`")
    return header, processes


def _decode(reader: frames.Reader, kind: type[_T]) -> _T:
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
    return _little_endian(array(_TYPECODES[value.code], bytes(value.data)))


def _little_endian(column: IntArray) -> IntArray:
    if sys.byteorder == "big":
        column = column[:]
        column.byteswap()
    return column
