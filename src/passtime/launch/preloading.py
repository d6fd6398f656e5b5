"""Puts the preload library into the command, which then passes it on to all its descendants."""

import ctypes
import errno
import os
import shutil
import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from enum import IntEnum
from itertools import count, takewhile
from pathlib import Path

from passtime.recorder import children

LIBRARY = Path(__file__).absolute().with_name("_preload.abi3.so")
_FOR_PLATFORM = "_preload_{}.abi3.so"
_PLATFORMS = ("x86_64", "haswell", "xeon_phi", "i686", "i586")
"""What glibc's loaders on x86 can take $PLATFORM to be. setup.py makes a library for each."""
_ASAN_OPTION = "verify_asan_link_order=0"


class ProgramKind(IntEnum):
    """As in preload/preload.h."""

    LOADS_US = 0
    NEEDS_ASAN_FIRST = 1
    STATIC = 2
    FOREIGN = 3


def inspect(program: str) -> ProgramKind:
    path = os.fsencode(shutil.which(program) or program)
    return ProgramKind(ctypes.CDLL(str(LIBRARY)).passtime_inspect_program(path))


def obstacle(program: str) -> str | None:
    """Why the library cannot be preloaded into this command, or None if it can."""
    if not LIBRARY.exists():
        return "that needs Linux"
    if inspect(program) is ProgramKind.FOREIGN:
        return f"{program} is set-user-ID, or built for another kind of system"
    return None


def preloaded(environment: dict[str, str], program: str) -> dict[str, str]:
    """The command's environment, as preload/environment.c makes that of each later program."""
    folder, kind = _plain_path(LIBRARY.parent), inspect(program)
    has_all = all(LIBRARY.with_name(_FOR_PLATFORM.format(name)).exists() for name in _PLATFORMS)
    ours = {
        children.LIBRARY: str(folder / LIBRARY.name),
        "PASSTIME_ANY_LIBRARY": str(folder / _FOR_PLATFORM.format("$PLATFORM")) if has_all else "",
    }
    others = environment.get("LD_PRELOAD", "")
    for name in ours:  # of a run that this one is inside
        others = others.replace(environment.get(name) or "\0", "").strip(": ")
    library = (kind is ProgramKind.STATIC and ours["PASSTIME_ANY_LIBRARY"]) or ours[children.LIBRARY]
    ours |= {"LD_PRELOAD": ":".join(filter(None, [others, library])), "PASSTIME_STARTUP": children.STARTUP}
    if kind is ProgramKind.NEEDS_ASAN_FIRST:
        users = environment.get("ASAN_OPTIONS")
        ours["ASAN_OPTIONS"] = f"{users or ''}:{_ASAN_OPTION}"
        ours["PASSTIME_USERS_ASAN"] = "" if users is None else f"ASAN_OPTIONS={users}"
    return environment | ours


def with_arguments(command: Sequence[str], environment: dict[str, str]) -> Sequence[str]:
    """The command with the arguments that preload/exec.c would add, if a build were to start it."""
    if not environment.get(children.LIBRARY):
        return command
    function = ctypes.CDLL(str(LIBRARY)).passtime_arguments
    function.restype = ctypes.POINTER(ctypes.c_char_p)
    given, entries = _c_list(command), _c_list(map("=".join, environment.items()))
    words = function(os.fsencode(shutil.which(command[0]) or command[0]), given, entries)
    return [
        os.fsdecode(word) for word in takewhile(lambda word: word is not None, (words[n] for n in count()))
    ]


def _c_list(texts: Iterable[str]) -> "ctypes.Array[ctypes.c_char_p]":
    items = [*map(os.fsencode, texts), None]
    return (ctypes.c_char_p * len(items))(*items)


def _plain_path(folder: Path) -> Path:
    """LD_PRELOAD has no quoting. The link is left in place, for daemons that outlive the run."""
    if not any(sign in str(folder) for sign in " :$"):
        return folder
    link = Path(f"/tmp/passtime-{os.getuid()}-{zlib.crc32(bytes(folder)):08x}")
    with suppress(FileExistsError):
        link.symlink_to(folder)
    if link.lstat().st_uid != os.getuid() or link.readlink() != folder:
        raise PermissionError(errno.EPERM, f"{link} is in the way")
    return link
