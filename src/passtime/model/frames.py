"""The frames of the profile file: a u32 length, then that many bytes of zlib data."""

import io
import os
import struct
import weakref
import zlib
from collections.abc import Callable, Iterator
from typing import BinaryIO

from passtime.model import limits

U32 = struct.Struct("<I")

_STRETCH_BYTES = limits.PROFILE.grace // 4
_PART_BYTES = 16 << 10
"""Of stored data. No part can inflate to much more than the grace."""
CUT_OFF = "the profile is cut off. Was it copied whole?"
FOLLOWED = "other data follows the profile. To combine profiles, use `passtime merge`"
_EMPTY_BLOCK = b"\0\0\0\xff\xff"


class FormatError(ValueError):
    """The bytes are not a sound profile file."""


def write(stream: BinaryIO, data: bytes) -> None:
    frame = zlib.compress(data, level=1) if len(data) <= _STRETCH_BYTES else b""
    if len(data) > limits.PROFILE.ratio * len(frame):
        frame = b"".join(_padded(memoryview(data)))
    stream.write(U32.pack(len(frame)) + frame)


def _padded(data: memoryview) -> Iterator[bytes]:
    """A stretch that compresses like a bomb is padded with empty blocks, so that the file opens again."""
    deflater = zlib.compressobj(level=1)
    for start in range(0, len(data), _STRETCH_BYTES):
        stretch = data[start : start + _STRETCH_BYTES]
        deflated = deflater.compress(stretch) + deflater.flush(zlib.Z_SYNC_FLUSH)
        lacking = len(stretch) // limits.PROFILE.ratio - len(deflated)
        yield deflated + _EMPTY_BLOCK * (lacking // len(_EMPTY_BLOCK) + 1)
    yield deflater.flush()


class Reader:
    """`on_inflated` is told the size of each piece of data, and may raise to stop the reading."""

    def __init__(
        self, stream: BinaryIO, on_inflated: Callable[[int], None], meter: limits.Meter | None = None
    ) -> None:
        self._stream, self._on_inflated = stream, on_inflated
        self._meter = meter or limits.Meter(limits.PROFILE)

    def number(self) -> int:
        return int.from_bytes(self._exactly(U32.size), "little")

    def frame(self) -> bytearray:
        """Raises zlib.error too."""
        size, inflater, data = self.number(), zlib.decompressobj(), bytearray()
        for start in range(0, size, _PART_BYTES):
            if inflater.eof:
                raise FormatError("the profile is damaged (a compressed part ends early)")
            stored = self._exactly(min(size - start, _PART_BYTES))
            piece = inflater.decompress(stored)
            self._meter.count(len(stored), len(piece))
            self._on_inflated(len(piece))
            data += piece
        if not inflater.eof:
            raise FormatError("the profile is damaged (a compressed part does not end)")
        return data

    def _exactly(self, size: int) -> bytes:
        data = self._stream.read(size)
        if len(data) < size:
            raise FormatError(CUT_OFF)
        return data


class StoredFrames:
    """The rest of a stream, as frames to be read later. Those of a plain file stay on the disk until then."""

    def __init__(self, stream: BinaryIO, count: int) -> None:
        self._file: BinaryIO
        if isinstance(getattr(stream, "raw", None), io.FileIO):
            self._file = open(os.dup(stream.fileno()), "rb", buffering=0)  # noqa: SIM115
            weakref.finalize(self, self._file.close)
            self._starts = [stream.tell()]
        else:
            self._file, self._starts = io.BytesIO(stream.read()), [0]
        size = self._file.seek(0, os.SEEK_END)
        while len(self._starts) <= count and self._file.seek(self._starts[-1]) + U32.size <= size:
            self._starts.append(
                self._starts[-1] + U32.size + int.from_bytes(self._file.read(U32.size), "little")
            )
        if len(self._starts) <= count or self._starts[-1] != size:
            raise FormatError(FOLLOWED if len(self._starts) > count and self._starts[-1] < size else CUT_OFF)
        self._meter = limits.Meter(limits.PROFILE)

    def reader(self, number: int) -> Reader:
        """Of one frame."""
        self._file.seek(self._starts[number])
        return Reader(self._file, lambda _: None, self._meter)
