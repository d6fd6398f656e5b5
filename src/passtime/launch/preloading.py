"""Follows the native processes of a run, through the preload library."""

import errno
import os
import shutil
import threading
import zlib
from contextlib import suppress
from pathlib import Path

from passtime.launch.command import Outcome
from passtime.launch.events import EventLog, Kind
from passtime.launch.family import Family
from passtime.launch.paths import resolve_headers
from passtime.launch.timings import Timings
from passtime.model.lineage import Lineage
from passtime.model.timeline import Timeline
from passtime.recorder import children

LIBRARY = Path(__file__).absolute().with_name("_preload.abi3.so")
_POLL_SECONDS = 0.05
_ASAN_OPTION = "verify_asan_link_order=0"


def obstacle(program: str) -> str | None:
    """Why the library cannot be preloaded into this command, or None if it can."""
    if not LIBRARY.exists():
        return "that needs Linux"
    try:
        with open(shutil.which(program) or program, "rb") as stream, LIBRARY.open("rb") as library:
            theirs, ours = stream.read(4096), library.read(20)
    except OSError:
        return None
    # As `inspect_program` does for the command's descendants: the class, the machine, the loader.
    differs = (theirs[4:5], theirs[18:20]) != (ours[4:5], ours[18:20]) or b"/ld-musl" in theirs
    return (
        f"{program} is built for another kind of system" if theirs.startswith(ours[:4]) and differs else None
    )


def _plain_path(library: Path) -> Path:
    """LD_PRELOAD has no quoting. The link is left in place, for daemons that outlive the run."""
    if not any(sign in str(library) for sign in " :$"):
        return library
    link = Path(f"/tmp/passtime-{os.getuid()}-{zlib.crc32(bytes(library)):08x}.so")
    with suppress(FileExistsError):
        link.symlink_to(library)
    if link.lstat().st_uid != os.getuid() or link.readlink() != library:
        raise PermissionError(errno.EPERM, f"{link} is in the way")
    return link


class Preloading:
    """Between `start` and `stop`, a thread takes in what the command's processes log."""

    def __init__(
        self, spool: Path, lineage: Lineage, timeline: Timeline | None, max_subjects: int | None
    ) -> None:
        self._profile = lineage.profile
        self._log = EventLog(spool)
        self.family = Family(lineage)
        self._timings = Timings(timeline, max_subjects)
        self._stopping = threading.Event()
        self._follower = threading.Thread(target=self._follow, daemon=True)

    def attached(self, environment: dict[str, str], granularity_us: int) -> dict[str, str]:
        library = _plain_path(LIBRARY)
        outer = environment.get("PASSTIME_LIBRARY")  # of a run that this one is inside
        others = environment.get("LD_PRELOAD", "").replace(outer or "\0", "").strip(": ")
        return environment | {
            "LD_PRELOAD": os.pathsep.join(filter(None, [others, str(library)])),
            "ASAN_OPTIONS": ":".join(filter(None, [environment.get("ASAN_OPTIONS"), _ASAN_OPTION])),
            "PASSTIME_LIBRARY": str(library),
            "PASSTIME_STARTUP": children.STARTUP,
            "PASSTIME_GRANULARITY": str(granularity_us),
        }

    def start(self) -> None:
        self._follower.start()

    def stop(self) -> None:
        self._stopping.set()
        self._follower.join()
        if self._log.is_torn:
            self._profile.notices.add("Some processes are missing. Was the temporary folder full?")
        self._log.close()

    def finish(self, program: str, outcome: Outcome) -> None:
        """Complete the processes, after `stop`."""
        self.family.add_root(program, outcome)
        self.family.share_out_cpu()
        self._timings.finish(self._profile)
        compiles = [(member.process, member.folder) for member in self.family.members if member.folder]
        resolve_headers(self._profile.names, compiles, self.family.home)

    def _follow(self) -> None:
        try:
            while not self._stopping.wait(_POLL_SECONDS):
                self._take_events()
            self._take_events()
        except Exception as error:
            self._profile.notices.add(
                f"passtime lost track of the build ({error!r}), so processes are missing."
            )

    def _take_events(self) -> None:
        for event in self._log.new_events():
            member = self.family.apply(event)
            if member is not None and event.kind == Kind.TIMED:
                self._timings.add(member.process, event)
        self.family.look_at_compilers()
