"""Counters in the memory of this Python process, for code that is compiled and run in it."""

import mmap
import os

from passtime.blocks import PLACEMENTS
from passtime.blocks.unit import Unit
from passtime.recorder import native, warn


class Counters:
    """The array of a unit. It is never freed, since compiled code has its address."""

    def __init__(self, unit: Unit) -> None:
        pages = -(-8 * unit.size // mmap.PAGESIZE)
        self._memory = mmap.mmap(-1, pages * mmap.PAGESIZE, access=mmap.ACCESS_COPY)
        self._name, self._description = unit.describe()
        self.values = memoryview(self._memory).cast("Q")
        self.address = native.address_of(self._memory)
        self.folder: str | None = None
        _all.append(self)
        if _folder is not None:
            self.move_to(_folder, keeps_values=False)

    def move_to(self, folder: str | None, keeps_values: bool) -> None:
        """Go on counting in a file of the folder, or else in private memory."""
        self.folder, path = folder, os.fsencode(folder or "")
        error = native.map_counters(self._memory, path, self._name, self._description, keeps_values)
        if error and folder:
            warn(f"Some block counts are missing ({os.strerror(error)}). Is the temporary folder full?")


_all: list[Counters] = []
_folder: str | None = None
placement = PLACEMENTS[0]


def is_counting() -> bool:
    return _folder is not None


def start(folder: str) -> None:
    """Code that was instrumented for an earlier recording counts in this one too."""
    global _folder
    _folder = folder
    for counters in _all:
        if counters.folder != folder:
            counters.move_to(folder, keeps_values=True)


def stop() -> None:
    global _folder
    _folder = None


def _leave_parents_counts() -> None:
    for counters in _all:
        if counters.folder is not None:
            counters.move_to(_folder, keeps_values=False)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_leave_parents_counts)
