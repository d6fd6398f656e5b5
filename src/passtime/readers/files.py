"""An input file as readers see it: unzipped, and in UTF-8 without a byte-order mark if it had one."""

import codecs
import io
import os
import stat
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO, cast

from passtime.errors import InputError
from passtime.model import limits
from passtime.readers import unzipping

HEAD_BYTES = 16 << 10
"""How much of a file is looked at to tell its format."""

HOW_TO_MAKE_TIMING = (
    "Make a profile with `passtime run -- COMMAND`, or compile with -ftime-trace (clang), "
    "-ftime-report (GCC), -Z time-passes (rustc), -time-passes (LLVM), -mlir-timing (MLIR), "
    "-ddump-timings (GHC) or --extendedDiagnostics (tsc). Most print to standard error, so keep it: 2>&1."
)

_PART_BYTES = 1 << 20


class NoTimingError(InputError):
    """An error for a named file, but no matter for one found in a folder."""

    def __init__(self, name: str, more: str = "") -> None:
        super().__init__(f"{name}: no timing in this file. {HOW_TO_MAKE_TIMING}{more}")


class DecodingError(InputError):
    """The file's compression is broken."""


def is_direct(stream: BinaryIO) -> bool:
    """Whether its descriptor gives the same bytes, so that native code may read from that."""
    return isinstance(stream, io.BufferedReader) and isinstance(stream.raw, io.FileIO)


class File:
    """It can be opened any number of times, even if it is a pipe or `-`, though not twice at once."""

    def __init__(self, name: str, base: str = "") -> None:
        self.name = name
        self.path = os.path.join(base, name)
        self.size = 0
        """In bytes as stored, once it has been opened."""
        self.is_plain = False
        """Whether `path` is known to hold the very bytes that `open` gives."""
        self._copy: BinaryIO | None = None

    def head(self) -> bytes:
        with self.open() as stream:
            self.is_plain = is_direct(stream) and self._copy is None and stream.tell() == 0
            return stream.read(HEAD_BYTES)

    @contextmanager
    def open(self, expansion: limits.Expansion = limits.SEARCHED) -> Iterator[BinaryIO]:
        """A failure to read or a passed limit, also inside the block, becomes an InputError."""
        try:
            with self._unpacked(expansion) as stream:
                yield _decoded(stream)
        except limits.LimitError as error:
            raise InputError(f"{self.name}: {error}") from None
        except MemoryError as error:
            raise InputError(f"{self.name}: there is not enough memory to read it.") from error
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
            status = os.stat(self.path)
            if stat.S_ISREG(status.st_mode):
                self.size = status.st_size
                return open(self.path, "rb", buffering=HEAD_BYTES)
            with open(self.path, "rb") as pipe:
                self._copy = self._copied(pipe)
        os.lseek(self._copy.fileno(), 0, os.SEEK_SET)
        return open(self._copy.fileno(), "rb", closefd=False)

    def _copied(self, pipe: BinaryIO) -> BinaryIO:
        import tempfile
        import weakref

        copy = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, copy.raw.close)
        limit = limits.DEVICE_BYTES if _is_device(pipe) else limits.PIPE_BYTES
        while part := pipe.read(_PART_BYTES):
            self.size += len(part)
            limit.check(self.size)
            try:
                copy.write(part)
                copy.flush()
            except OSError as error:
                raise InputError(
                    f"{self.name}: cannot be copied to the temporary folder ({error.strerror}). Set TMPDIR."
                ) from error
        return copy

    @contextmanager
    def _unpacked(self, expansion: limits.Expansion) -> Iterator[BinaryIO]:
        with self._stored() as stream:
            codec = unzipping.codec_of(_start(stream))
            yield self._only_layer(unzipping.unzipped(stream, codec, expansion)) if codec else stream

    def _only_layer(self, unpacked: BinaryIO) -> BinaryIO:
        start = _start(unpacked)
        if unzipping.codec_of(start) or start.startswith(unzipping.ZIP_MAGIC):
            raise DecodingError(
                f"{self.name}: it is compressed twice, and passtime's limit is once. Unpack it first."
            )
        return unpacked


def _is_device(stream: BinaryIO) -> bool:
    with suppress(OSError):
        mode = os.fstat(stream.fileno()).st_mode
        return stat.S_ISCHR(mode) or stat.S_ISBLK(mode)
    return False


def _start(stream: BinaryIO) -> bytes:
    start = stream.read(unzipping.MAGIC_BYTES)
    stream.seek(0)
    return start


def _decoded(stream: BinaryIO) -> BinaryIO:
    start = _start(stream)
    if start.startswith(codecs.BOM_UTF8):
        stream.read(len(codecs.BOM_UTF8))
    elif start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return cast(BinaryIO, codecs.EncodedFile(stream, "utf-8", "utf-16", errors="replace"))
    return stream
