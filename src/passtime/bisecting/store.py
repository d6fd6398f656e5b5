"""The folder of one search. Whatever is in it is whole, so a search can end at any moment and be resumed.

runs/VERDICT/ROUND-COMMIT.passtime    each finished run
failed/COMMIT                         why a commit was passed over
logs/COMMIT.log                       the output of a command that failed there
checkouts/N/                          removed once the search has ended
"""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from passtime.analysis.decisions.samples import Sample, sample
from passtime.errors import PasstimeError
from passtime.model.profile import Profile
from passtime.output import replacing
from passtime.readers.inputs import load


def default_home() -> Path:
    """Outside the user's tree, whose settings for tools such as cargo would reach a checkout inside it."""
    cache = os.environ.get("XDG_CACHE_HOME", "")
    return Path(cache if os.path.isabs(cache) else os.path.expanduser("~/.cache"), "passtime", "bisect")


class Store:
    def __init__(self, home: Path, identity: tuple[str, ...]) -> None:
        """`identity` is all that decides a measurement, apart from the commit."""
        self.folder = home.absolute() / hashlib.sha256(ascii(identity).encode()).hexdigest()[:12]
        self.checkouts = self.folder / "checkouts"
        self.reused = 0
        """How many runs were found here, and not made."""
        self._samples: dict[str, Sample] = {}

    @contextmanager
    def locked(self) -> Iterator[None]:
        import fcntl  # `passtime --help` imports this module on any platform

        try:
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
            with (self.folder / "lock").open("a") as lock:
                try:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    raise PasstimeError(f"{self.folder}: another `passtime bisect` is using it.") from None
                yield
        except OSError as error:
            raise PasstimeError(
                f"{error.filename or self.folder}: {error.strerror}. --keep names another folder."
            ) from error

    def clear(self) -> None:
        for name in ("runs", "failed", "logs", "checkouts"):
            if (self.folder / name).exists():
                shutil.rmtree(self.folder / name)

    def run(self, name: str) -> Sample | None:
        if name not in self._samples and (path := self._run_path(name)).exists():
            self._samples[name] = sample(load([str(path)]))
            self.reused += 1
        return self._samples.get(name)

    def add_run(self, name: str, profile: Profile) -> Sample:
        profile.save(_with_folder(self._run_path(name)))
        return self._samples.setdefault(name, sample(profile))

    def failure(self, commit: str) -> str | None:
        path = self.folder / "failed" / commit
        return path.read_text("utf-8", "replace") if path.exists() else None

    def add_failure(self, commit: str, reason: str) -> None:
        with replacing(_with_folder(self.folder / "failed" / commit)) as stream:
            stream.write(reason.encode(errors="backslashreplace"))

    def log(self, commit: str) -> Path:
        return _with_folder(self.folder / "logs" / f"{commit[:12]}.log")

    def _run_path(self, name: str) -> Path:
        return self.folder / "runs" / f"{name}.passtime"


def _with_folder(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path
