"""The profile file. docs/profile-file.md describes it for other programs.

    "PASSTIME"  u32 version  frame(Header)  frame(Process)...
    frame = u32 length, then that many bytes of zlib-compressed MessagePack

One frame per process lets a large profile be written and read without a second copy in memory.
"""

import struct
import sys
import zlib
from array import array
from collections.abc import Iterable
from typing import BinaryIO, Self, TypeVar

import msgspec

from passtime.model.names import Names, Pass
from passtime.model.process import Process, Run
from passtime.model.tables import Column
from passtime.model.tree import Tree

MAGIC = b"PASSTIME"
VERSION = 1
MAX_FRAME_BYTES = 1 << 30

_U32 = struct.Struct("<I")
_TYPECODES = {4: "i", 8: "q"}
"""A column is a MessagePack extension whose code is the width of its little-endian items."""

_T = TypeVar("_T")


class FormatError(ValueError):
    """The bytes are not a sound profile file."""


class Header(msgspec.Struct):
    passes: list[Pass]
    tasks: list[tuple[int, int]]
    wrappers: list[int]
    call_parents: Column
    call_labels: Column
    subject_kinds: list[str]
    subject_names: list[str]
    subject_parents: Column
    subject_labels: Column
    runs: list[Run]
    versions: list[tuple[str, str]]
    notices: list[str]
    process_count: int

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
        )


def write(stream: BinaryIO, header: Header, processes: Iterable[Process]) -> None:
    encoder = msgspec.msgpack.Encoder(enc_hook=_pack_column)
    stream.write(MAGIC + _U32.pack(VERSION))
    for part in (header, *processes):
        frame = zlib.compress(encoder.encode(part), level=1)
        stream.write(_U32.pack(len(frame)) + frame)


def read(stream: BinaryIO) -> tuple[Header, list[Process]]:
    if stream.read(len(MAGIC)) != MAGIC:
        raise FormatError("it is not a profile file")
    (version,) = _U32.unpack(_exactly(stream, _U32.size))
    if version != VERSION:
        raise FormatError(
            f"its format version is {version}, and this passtime reads version {VERSION}. Upgrade passtime"
        )
    header = _read_frame(stream, Header)
    processes = [_read_frame(stream, Process) for _ in range(header.process_count)]
    if stream.read(1):
        raise FormatError("other data follows the profile. To combine profiles, use `passtime merge`")
    return header, processes


def _exactly(stream: BinaryIO, size: int) -> bytes:
    data = stream.read(size)
    if len(data) < size:
        raise FormatError("the profile is cut off. Was it copied whole?")
    return data


def _read_frame(stream: BinaryIO, kind: type[_T]) -> _T:
    (size,) = _U32.unpack(_exactly(stream, _U32.size))
    inflater = zlib.decompressobj()
    try:
        data = inflater.decompress(_exactly(stream, min(size, MAX_FRAME_BYTES)), MAX_FRAME_BYTES)
        if len(data) == MAX_FRAME_BYTES:
            raise FormatError(f"one part of the profile is over the limit of {MAX_FRAME_BYTES >> 20} MiB")
        if not inflater.eof:
            raise FormatError("the profile is damaged (a compressed part does not end)")
        return msgspec.msgpack.decode(data, type=kind, dec_hook=_unpack_column)
    except (zlib.error, msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise FormatError(f"the profile is damaged ({error})") from error


def _pack_column(column: Column) -> msgspec.msgpack.Ext:
    return msgspec.msgpack.Ext(column.itemsize, _little_endian(column).tobytes())


def _unpack_column(_kind: type, value: object) -> Column:
    if not isinstance(value, msgspec.msgpack.Ext) or value.code not in _TYPECODES:
        raise TypeError("Expected a column")
    return _little_endian(array(_TYPECODES[value.code], bytes(value.data)))


def _little_endian(column: Column) -> Column:
    if sys.byteorder == "big":
        column = column[:]
        column.byteswap()
    return column
