"""Reads gzip, xz and bzip2, and stops at a compression bomb."""

import io
import re
from collections.abc import Callable
from importlib import import_module
from typing import IO, TYPE_CHECKING, BinaryIO

from passtime.model import limits

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

MAGIC_BYTES = 10
ZIP_MAGIC = b"PK\x03\x04"

_MAGIC = re.compile(rb"(?P<gzip>\x1f\x8b)|(?P<lzma>\xfd7zXZ\0)|(?P<bz2>BZh[1-9]1AY&SY)")
_SUFFIXES = (".gz", ".xz", ".bz2")


def codec_of(start: bytes) -> str | None:
    """The module of the standard library that unpacks what begins so."""
    magic = _MAGIC.match(start)
    return magic.lastgroup if magic else None


def plain_name(name: str) -> str:
    return name.rpartition(".")[0] if name.endswith(_SUFFIXES) else name


def unzipped(stored: BinaryIO, codec: str, expansion: limits.Expansion) -> BinaryIO:
    try:
        module = import_module(codec)
    except ImportError as error:
        raise OSError(0, f"this Python was built without {codec}") from error
    damage = getattr(module, "LZMAError", ())
    return io.BufferedReader(Unzipped(module.open(stored), stored.tell, Meters(), expansion, damage))


def count_parsed(stream: BinaryIO, size: int) -> None:
    """Say that `size` more bytes of a stream were parsed, not skipped. If it is packed, they have a limit."""
    if isinstance(raw := getattr(stream, "raw", None), Unzipped):
        raw.count_parsed(size)


class Meters(dict[limits.Expansion, limits.Meter]):
    def __missing__(self, expansion: limits.Expansion) -> limits.Meter:
        return self.setdefault(expansion, limits.Meter(expansion))


class Unzipped(io.RawIOBase):
    def __init__(
        self,
        unpacking: IO[bytes],
        stored_at: Callable[[], int],
        meters: Meters,
        expansion: limits.Expansion,
        damage: type[Exception] | tuple[()] = (),
    ) -> None:
        """`stored_at` tells how much has been unpacked. `damage` is raised as OSError, as gzip's is."""
        self._unzipped, self._tell_stored, self._damage = unpacking, stored_at, damage
        self._all, self._parsed = meters[expansion], meters[limits.PARSED]
        self._stored_at = self._parsed_at = 0

    def readinto(self, buffer: "WriteableBuffer") -> int:
        view = memoryview(buffer)
        try:
            data = self._unzipped.read(len(view))
        except self._damage as error:
            raise OSError(str(error)) from error
        view[: len(data)] = data
        before, self._stored_at = self._stored_at, max(self._stored_at, self._tell_stored())
        self._all.count(self._stored_at - before, len(data))
        return len(data)

    def count_parsed(self, size: int) -> None:
        before, self._parsed_at = self._parsed_at, self._stored_at
        self._parsed.count(self._parsed_at - before, size)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._unzipped.seek(offset, whence)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True
