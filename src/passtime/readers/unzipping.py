"""Reads gzip, and stops at a compression bomb."""

import io
from typing import TYPE_CHECKING, BinaryIO

from passtime.model import limits

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

MAGIC = b"\x1f\x8b"


def count_parsed(stream: BinaryIO, size: int) -> None:
    """Say that `size` more bytes of a stream were parsed, not skipped. If it is gzip, they have a limit."""
    if isinstance(raw := getattr(stream, "raw", None), Unzipped):
        raw.count_parsed(size)


class Unzipped(io.RawIOBase):
    def __init__(self, stored: BinaryIO, expansion: limits.Expansion) -> None:
        import gzip

        self._stored, self._unzipped = stored, gzip.GzipFile(fileobj=stored)
        self._all, self._parsed = limits.Meter(expansion), limits.Meter(limits.PARSED)
        self._stored_at = self._parsed_at = 0

    def readinto(self, buffer: "WriteableBuffer") -> int:
        size = self._unzipped.readinto(buffer)
        before, self._stored_at = self._stored_at, max(self._stored_at, self._stored.tell())
        self._all.count(self._stored_at - before, size)
        return size

    def count_parsed(self, size: int) -> None:
        before, self._parsed_at = self._parsed_at, self._stored_at
        self._parsed.count(self._parsed_at - before, size)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._unzipped.seek(offset, whence)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True
