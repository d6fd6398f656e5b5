"""Saves the profile of a run. The build may have taken hours, so another place is better than none."""

import os
import tempfile
from collections.abc import Sequence
from contextlib import suppress

from passtime.analysis.blocks.copies import has_blocks
from passtime.errors import PasstimeError
from passtime.model.profile import Profile

_OTHER_FOLDERS = ("/tmp", "/var/tmp", "~", "/dev/shm")
"""After TMPDIR. They are often on different disks."""


class Saving:
    """Make it before the command runs: the build may remove the working folder and make it again."""

    def __init__(self, output: str, warnings: Sequence[str]) -> None:
        self._output = self._path = output
        with suppress(OSError):
            self._path = os.path.join(os.getcwd(), output)
        self._warnings = warnings
        self.messages: list[str] = []
        """What became of the profile, to be shown after the report."""

    def keep(self, profile: Profile) -> None:
        """Add the warnings, and save. A failure is a message, and never an exception."""
        profile.general_warnings.update(self._warnings)
        place: str | None = self._output
        if fault := _try_to_save(profile, self._path):
            place = _save_elsewhere(profile)
            self.messages.append(f"passtime: {'warning' if place else 'error'}: {fault}")
        if place:
            viewer = "blocks" if has_blocks(profile) else "report"
            saved = f"Saved {place} instead" if fault else f"Saved {place}"
            self.messages.append(f"{saved}. For other views, see `passtime {viewer} --help`.")
        else:
            self.messages.append("No temporary folder could take the profile either, so it is lost.")


def _try_to_save(profile: Profile, path: str) -> str | None:
    """Why it could not be saved, or None if it was."""
    try:
        profile.save(path)
    except PasstimeError as error:
        return str(error)
    except BrokenPipeError as error:
        return f"{path}: cannot be written ({error.strerror})."
    except MemoryError:
        return f"{path}: cannot be written (out of memory)."
    return None


def _save_elsewhere(profile: Profile) -> str | None:
    """The file has a new name and is private, since the folder may be shared."""
    for folder in filter(None, [os.environ.get("TMPDIR"), *map(os.path.expanduser, _OTHER_FOLDERS)]):
        with suppress(OSError):
            descriptor, path = tempfile.mkstemp(".passtime", "profile-", folder)
            os.close(descriptor)
            if _try_to_save(profile, path) is None:
                return path
            os.unlink(path)
    return None
