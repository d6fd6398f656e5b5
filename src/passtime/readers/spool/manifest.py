"""What `run` knows of itself, kept in the spool so that the spool can be read without it."""

import os
from contextlib import suppress
from pathlib import Path

import msgspec

from passtime.errors import InputError
from passtime.model.process import Run

NAME = "run.passtime-spool"
SPOOL_PREFIX = "passtime-"


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    run: Run
    home: str
    """The folder in which the run started."""
    epoch_ns: int
    """The calendar less the monotonic clock."""
    follows_native: bool
    cpu_only: bool
    """Whether passes are on the processor's clock."""
    counts_instructions: bool = False
    samples_stacks: bool = False
    counts_blocks: bool
    max_subjects: int | None
    timers: tuple[str, ...]
    project_timers: tuple[str, ...]

    def save(self, spool: Path) -> None:
        (spool / NAME).write_bytes(msgspec.json.encode(self))


def load(path: Path) -> Manifest:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Manifest)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{path}: it is damaged, or from another version of passtime ({error}).") from error


def latest_unfinished() -> Path | None:
    """The newest spool that a run in the working directory has left, or is still writing."""
    import tempfile

    found: list[tuple[float, Path]] = []
    with suppress(OSError):
        for path in Path(tempfile.gettempdir()).glob(f"{SPOOL_PREFIX}*/{NAME}"):
            with suppress(OSError, InputError):
                if path.stat().st_uid == os.getuid() and load(path).home == os.getcwd():
                    found.append((path.stat().st_mtime, path.parent))
    return max(found)[1] if found else None
