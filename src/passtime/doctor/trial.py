"""One small command under `run`, and what went wrong with it."""

from collections.abc import Sequence
from dataclasses import dataclass
from tempfile import TemporaryFile

from passtime.errors import PasstimeError
from passtime.launch.profiling import Settings, profile_command
from passtime.model.lineage import printable
from passtime.model.profile import Profile


@dataclass(frozen=True)
class Trial:
    profile: Profile
    failure: str | None
    """The last words of a command that failed."""

    @property
    def warnings(self) -> list[str]:
        """Without the derived ones, of which a busy machine is enough to cause one."""
        texts = self.profile.general_warnings.union(*(process.warnings for process in self.profile.processes))
        return sorted(texts - self.of_kind("no passes").keys())

    def of_kind(self, name: str) -> dict[str, str]:
        """Those warnings, and what each is about."""
        return {text: kind.about for text, kind in self.profile.warning_kinds.items() if kind.name == name}


def attempt(command: Sequence[str], settings: Settings | None = None) -> Trial:
    with TemporaryFile() as log:
        try:
            profile = profile_command(command, settings or Settings(), log)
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
