"""The frames of the profile file: a u32 length, then that many bytes of zlib data."""

import struct
import zlib
from collections.abc import Callable, Iterator
from typing import BinaryIO

from passtime.model import limits

U32 = struct.Struct("<I")

_STRETCH_BYTES = limits.PROFILE.grace // 4
_PART_BYTES = 16 << 10
"""Of stored data. No part can inflate to much more than the grace."""
_CUT_OFF = "the profile is cut off. Was it copied whole?"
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

    def stored_frames(self, count: int) -> list[memoryview]:
        """All the rest, each with its length, for other readers."""
        data, found, end = memoryview(self._stream.read()), list[memoryview](), 0
        while len(found) < count and end + U32.size <= len(data):
            found.append(data[end : (end := end + U32.size + U32.unpack_from(data, end)[0])])
        if len(found) < count or end != len(data):
            raise FormatError(_CUT_OFF if len(found) < count or end > len(data) else FOLLOWED)
        return found

    def _exactly(self, size: int) -> bytes:
        data = self._stream.read(size)
        if len(data) < size:
            raise FormatError(_CUT_OFF)
        return data
