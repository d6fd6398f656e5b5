"""`passtime.record()`: a profile of a block of this program."""

import _thread
import os

from passtime.blocks import PLACEMENTS
from passtime.errors import PasstimeError
from passtime.recorder import NOT_ATTACHED, missing_hooks, native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from passtime.public import Profile
    from passtime.recorder.patches import Patches


class _OwnSpool:
    """The recording that is on while any `record()` block is open and `run` has not started one."""

    def __init__(self) -> None:
        from tempfile import mkdtemp

        from passtime.attach import attach

        self.pid = os.getpid()
        self.users = 0
        self._folder = mkdtemp(prefix="passtime-")
        self._patches = attach(self._folder)

    def close(self) -> None:
        from shutil import rmtree

        self._patches.undo()
        native.stop()
        rmtree(self._folder, ignore_errors=True)


_own: _OwnSpool | None = None
_lock = _thread.allocate_lock()


class Recording:
    """What `record()` returns. It records all threads, and the children that are forked meanwhile."""

    def __init__(self, blocks: bool = False, placement: str | None = None) -> None:
        if placement not in (None, *PLACEMENTS):
            raise ValueError(f"placement must be one of {', '.join(PLACEMENTS)}, not {placement!r}")
        self._blocks, self._placement = blocks, placement
        self._counting: Patches | None = None
        self._before: dict[str, bytes] = {}
        self._after: dict[str, bytes] | None = None
        self._path: str | None = None
        self._failure = "its file could not be made. Is the temporary folder full?"
        self._profile: Profile | None = None
        self._uses_own = False
        self._depth = 0

    def __enter__(self) -> "Recording":
        global _own
        self._before, self._after, self._profile, self._path = {}, None, None, None
        if not hasattr(native, "start"):
            self._failure = "passtime was installed without its native module."
            return self
        try:
            with _lock:
                if _own is None and not native.is_on():
                    _own = _OwnSpool()
                self._uses_own = _own is not None
                if _own is not None:
                    _own.users += 1
            self._before = self._snapshot(own_only=True)
            if self._blocks and self._path:
                from passtime.attach import count_blocks

                self._counting = count_blocks(os.path.dirname(self._path), self._placement)
                # Counters of earlier recordings have just moved here, with their values.
                self._before = self._snapshot(own_only=True) | self._before
            self._depth = len(native.open_passes())
            for text in tuple(missing_hooks):
                native.note(NOT_ATTACHED, text)
        except OSError as error:
            self._failure = f"{error}."
        return self

    def __exit__(self, *exception: object) -> None:
        global _own
        if self._path:
            from passtime.recorder.runtime import warn_if_left_open

            warn_if_left_open(self._depth)
        try:
            self._after = self._snapshot(own_only=False) if self._path else {}
        except OSError as error:
            self._after, self._failure = {}, f"{error}."
        if self._counting is not None:
            self._counting.undo()
        if self._uses_own and _own is not None and _own.pid == os.getpid():
            with _lock:
                _own.users -= 1
                if not _own.users:
                    _own.close()
                    _own = None

    @property
    def profile(self) -> "Profile":
        """The profile of the block, once it has ended."""
        if self._after is None:
            raise PasstimeError("A recording has no profile until its `with` block has ended.")
        if self._profile is None:
            from passtime.public import Profile, published
            from passtime.readers.spool.recorded import read_interval

            if self._path in self._after:
                self._profile = published(read_interval(self._path, self._before, self._after, self._blocks))
            else:
                self._profile = Profile(general_warnings={f"Nothing was recorded: {self._failure}"})
        return self._profile

    def _snapshot(self, own_only: bool) -> dict[str, bytes]:
        """This process's file, and those that have appeared since the first snapshot."""
        native.flush(False)
        self._path = native.spool_path()
        if self._path is None:
            return {}
        files = {self._path: _read(self._path)}
        for entry in os.scandir(os.path.dirname(self._path)):
            if entry.name.endswith(".calls") and entry.path not in files and entry.path not in self._before:
                files[entry.path] = b"" if own_only else _read(entry.path)
            elif self._blocks and entry.name.endswith((".unit", ".counts")):
                files[entry.path] = _read(entry.path)
        return files


def _read(path: str) -> bytes:
    with open(path, "rb") as stream:
        return stream.read()


def record(*, blocks: bool = False, placement: str | None = None) -> Recording:
    """Switch timers on for a `with` block. Afterwards, its `profile` has what they measured.

    With `blocks`, code that is compiled in the block gets block counters too, placed as `placement` says.
    """
    return Recording(blocks, placement)
