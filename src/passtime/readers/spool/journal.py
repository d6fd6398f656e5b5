"""Each trace's figures, written down before the trace is deleted, for the case that passtime is killed.

An entry is a u32 length and MessagePack. It has only the names and nodes that no earlier entry has.
"""

import shutil
import threading
from contextlib import suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from passtime.model import file, soundness
from passtime.model.frames import U32, FormatError
from passtime.model.names import Names
from passtime.model.profile import Profile
from passtime.readers.formats.traces import Timed, TraceBatch

_NAME = "journal"
_FREE_BYTES = 1 << 30
"""With less than this, the room is left to the build."""


class _Entry(Struct):
    key: str
    names: file.Header
    timed: Timed


class Journal:
    """Any thread may add to it."""

    def __init__(self, spool: Path, batch: TraceBatch) -> None:
        self._path, self._batch = spool / _NAME, batch
        self._lock = threading.Lock()
        self._sizes = [0, 0, 0, 0]
        self._is_stopped = False

    def add(self, key: str, timed: Timed) -> None:
        with self._lock, suppress(OSError):
            # An entry is of no use without all those before it.
            was_stopped, self._is_stopped = self._is_stopped, True
            if was_stopped or shutil.disk_usage(self._path.parent).free < _FREE_BYTES:
                return
            new = self._batch.names_from(*self._sizes)
            header = file.Header.of(new, [], set(), set(), 1)
            data = file.encode(
                _Entry(key, header, timed._replace(process=replace(timed.process, spans=None), marked={}))
            )
            with self._path.open("ab") as stream:
                stream.writelines([U32.pack(len(data)), data])
            added = len(new.passes), len(new.subject_names), len(new.calls), len(new.nesting)
            self._sizes = [size + more for size, more in zip(self._sizes, added, strict=True)]
            self._is_stopped = False


def read(spool: Path) -> tuple[Names, dict[str, Timed]]:
    """All its whole entries, by key. Raises FormatError."""
    names, entries = Names(), dict[str, Timed]()
    with suppress(FileNotFoundError), (spool / _NAME).open("rb") as stream:
        while len(head := stream.read(U32.size)) == U32.size:
            (size,) = U32.unpack(head)
            if len(data := stream.read(size)) < size:
                break
            entry = file.decode(data, _Entry)
            _extend(names, entry.names.names())
            entries[entry.key] = entry.timed
    soundness.check(Profile(names, [replace(timed.process, run=None) for timed in entries.values()]))
    if any(len(timed.blocked_ns) != len(timed.process.calls.node) for timed in entries.values()):
        raise FormatError("columns differ in length")
    return names, entries


def _extend(names: Names, new: Names) -> None:
    names.passes += new.passes
    names.wrappers |= new.wrappers
    names.subject_kinds += new.subject_kinds
    names.subject_names += new.subject_names
    for tree, more in ((names.calls, new.calls), (names.nesting, new.nesting)):
        tree.parents += more.parents
        tree.labels += more.labels
