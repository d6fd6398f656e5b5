"""One small command under `run`, and what went wrong with it."""

from collections.abc import Sequence
from dataclasses import dataclass
from tempfile import TemporaryFile

from passtime.errors import PasstimeError
from passtime.launch.profiling import Settings, profile_command
from passtime.model.lineage import printable
from passtime.model.profile import Profile
from passtime.readers.spool.timer_warnings import NO_PASSES


@dataclass(frozen=True)
class Trial:
    profile: Profile
    failure: str | None
    """The last words of a command that failed."""

    @property
    def warnings(self) -> list[str]:
        """Without the doubts about figures, of which a busy machine is enough to cause one."""
        of_processes = {text for process in self.profile.processes for text in process.warnings}
        return sorted(of_processes | self.profile.notices - {NO_PASSES})


def attempt(command: Sequence[str], preload: bool = True) -> Trial:
    with TemporaryFile() as log:
        try:
            profile = profile_command(command, Settings(preload=preload), log)
        except PasstimeError as error:
            return Trial(Profile(), str(error).removesuffix("."))
        log.seek(0)
        lines = log.read().decode(errors="replace").strip().splitlines()
    status = profile.runs[0].status or 0
    if status in (-2, 130):
        raise KeyboardInterrupt
    if not status:
        return Trial(profile, None)
    last = next((line for line in reversed(lines) if "error" in line.lower()), lines[-1] if lines else "")
    ending = f"status {status}" if status > 0 else f"signal {-status}"
    return Trial(profile, printable(last.strip().removesuffix(".")) or f"it ended with {ending}")
