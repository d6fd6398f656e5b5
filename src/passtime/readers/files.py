"""An input file as readers see it: unzipped, and in UTF-8 without a byte-order mark if it had one."""

import codecs
import os
import stat
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO, cast

from passtime.errors import InputError

HEAD_BYTES = 16 << 10
"""How much of a file is looked at to tell its format."""

HOW_TO_MAKE_TIMING = (
    "Make a profile with `passtime run -- COMMAND`, or compile with -ftime-trace (clang), "
    "-ftime-report (GCC), -Z time-passes (rustc), -time-passes (LLVM), -mlir-timing (MLIR), "
    "-ddump-timings (GHC) or --extendedDiagnostics (tsc). Most print to standard error, so keep it: 2>&1."
)

_GZIP_MAGIC = b"\x1f\x8b"


class NoTimingError(InputError):
    """An error for a named file, but no matter for one found in a folder."""

    def __init__(self, name: str, more: str = "") -> None:
        super().__init__(f"{name}: no timing in this file. {HOW_TO_MAKE_TIMING}{more}")


class DecodingError(InputError):
    """The file's compression is broken."""


class File:
    """It can be opened any number of times, even if it is a pipe or `-`, though not twice at once."""

    def __init__(self, name: str, base: str = "") -> None:
        self.name = name
        self._path = os.path.join(base, name)
        self.size = 0
        """In bytes as stored, once it has been opened."""
        self._copy: BinaryIO | None = None

    def head(self) -> bytes:
        with self.open() as stream:
            return stream.read(HEAD_BYTES)

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        """A failure to read, also inside the block, becomes an InputError."""
        try:
            with self._stored() as stream:
                yield _decoded(_unzipped(stream))
        except EOFError as error:
            raise DecodingError(f"{self.name}: the compressed file is cut off.") from error
        except (OSError, zlib.error) as error:
            if isinstance(error, OSError) and error.strerror:
                raise InputError(f"{self.name}: cannot be read ({error.strerror}).") from error
            raise DecodingError(f"{self.name}: the compressed file is damaged ({error}).") from error

    def _stored(self) -> BinaryIO:
        if self._copy is None and self.name == "-":
            if sys.stdin is None:
                raise InputError("-: standard input is closed.")
            self._copy = self._copied(sys.stdin.buffer)
        elif self._copy is None:
            status = os.stat(self._path)
            if stat.S_ISREG(status.st_mode):
                self.size = status.st_size
                return open(self._path, "rb")
            with open(self._path, "rb") as pipe:
                self._copy = self._copied(pipe)
        os.lseek(self._copy.fileno(), 0, os.SEEK_SET)
        return open(self._copy.fileno(), "rb", closefd=False)

    def _copied(self, pipe: BinaryIO) -> BinaryIO:
        import shutil
        import tempfile
        import weakref

        copy = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, copy.close)
        shutil.copyfileobj(pipe, copy)
        copy.flush()
        self.size = copy.tell()
        return copy


def _start(stream: BinaryIO) -> bytes:
    start = stream.read(3)
    stream.seek(0)
    return start


def _unzipped(stream: BinaryIO) -> BinaryIO:
    if not _start(stream).startswith(_GZIP_MAGIC):
        return stream
    import gzip

    return cast(BinaryIO, gzip.GzipFile(fileobj=stream))


def _decoded(stream: BinaryIO) -> BinaryIO:
    start = _start(stream)
    if start == codecs.BOM_UTF8:
        stream.read(len(start))
    elif start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return cast(BinaryIO, codecs.EncodedFile(stream, "utf-8", "utf-16", errors="replace"))
    return stream
