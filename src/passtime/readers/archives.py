"""The files inside a zip archive, which is how CI services hand out logs."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from passtime.model import limits
from passtime.readers.files import DecodingError, File
from passtime.readers.unzipping import Meters, Unzipped

_WHOLE_JOB = re.compile(r"-?\d+_([^/]+)\.txt")
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
"""zipfile unpacks the others in steps of any size, so a bomb could not be stopped in time."""
_ENCRYPTED = 1
_DAMAGE = (zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError)


class Member(File):
    def __init__(self, name: str, archive: zipfile.ZipFile, entry: zipfile.ZipInfo, meters: Meters) -> None:
        super().__init__(f"{name}/{entry.filename}")
        self.size = entry.compress_size
        self._archive, self._entry, self._meters = archive, entry, meters

    @contextmanager
    def _unpacked(self, expansion: limits.Expansion) -> Iterator[BinaryIO]:
        entry = self._entry
        if entry.flag_bits & _ENCRYPTED or entry.compress_type not in _METHODS:
            raise DecodingError(f"{self.name}: it is encrypted, or not packed with deflate. Unpack it first.")
        try:
            with self._archive.open(entry) as stream:

                def stored_at() -> int:
                    return entry.compress_size * stream.tell() // max(entry.file_size, 1)

                yield self._only_layer(
                    io.BufferedReader(Unzipped(stream, stored_at, self._meters, expansion))
                )
        except _DAMAGE as error:
            raise DecodingError(f"{self.name}: the compressed file is damaged ({error}).") from error


@contextmanager
def members(file: File) -> Iterator[list[Member]]:
    """They share one allowance against bombs, since an archive can have any number of them."""
    with file.open() as stream:
        try:
            archive = zipfile.ZipFile(stream)
        except _DAMAGE as error:
            raise DecodingError(f"{file.name}: the archive is cut off or damaged ({error}).") from error
        entries = sorted(archive.infolist(), key=lambda entry: entry.filename)
        if sum(entry.compress_size for entry in entries) > file.size:
            raise DecodingError(f"{file.name}: its files overlap, as in a compression bomb.")
        # GitHub Actions has each job's log twice: whole, and step by step in a folder.
        jobs = {job[1] for entry in entries if (job := _WHOLE_JOB.fullmatch(entry.filename))}
        meters = Meters()
        yield [
            Member(file.name, archive, entry, meters)
            for entry in entries
            if entry.file_size and entry.filename.rpartition("/")[0] not in jobs
        ]
