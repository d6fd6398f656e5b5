"""Builds plainly and under passtime, and compares what the builds wrote."""

import glob
import hashlib
import os
import time
from collections.abc import Callable, Sequence

from passtime.errors import PasstimeError
from passtime.launch.profiling import Settings
from passtime.launch.repeating import in_shell, run_plainly, run_profiled
from passtime.model.verification import Verification

_FILE_CLOCK_TICK_S = 0.02


def verify(
    command: Sequence[str],
    outputs: Sequence[str],
    prepare: str | None,
    against: str | None,
    settings: Settings,
) -> Verification:
    """A second plain build is made only if the first two differ. It comes last, so that a clock in the
    output cannot pass for a change."""
    warnings: list[str] = []

    def plain() -> dict[str, bytes]:
        return _build(lambda: run_plainly(in_shell(against) if against else command), outputs, prepare)

    first = plain()
    profiled = _build(lambda: warnings.extend(run_profiled(command, settings).warnings), outputs, prepare)
    second = first if first == profiled else plain()
    result = Verification([], [], [], warnings)
    for path in sorted({*first, *profiled}):
        if first.get(path) == profiled.get(path):
            result.identical.append(path)
        else:
            (result.different if first.get(path) == second.get(path) else result.unstable).append(path)
    return result


def _build(build: Callable[[], None], outputs: Sequence[str], prepare: str | None) -> dict[str, bytes]:
    """The digests of the outputs."""
    if prepare:
        run_plainly(in_shell(prepare))
    before = {path: _stamp(path) for pattern in outputs for path in _matches(pattern)}
    time.sleep(_FILE_CLOCK_TICK_S)
    build()
    paths = set()
    for pattern in outputs:
        if not (found := _matches(pattern)):
            raise PasstimeError(f"--outputs {pattern!r} matches no file after the build.")
        paths.update(found)
    if stale := sorted(path for path in paths if before.get(path) == _stamp(path)):
        more = f" and {len(stale) - 1:,} more were" if stale[1:] else " was"
        raise PasstimeError(
            f"{stale[0]}{more} not rebuilt, so there is nothing to compare. "
            "Clean with --prepare, or narrow --outputs."
        )
    return {path: _digest(path) for path in paths}


def _matches(pattern: str) -> list[str]:
    found = [pattern] if os.path.isfile(pattern) else glob.glob(pattern, recursive=True)
    return [path for path in found if os.path.isfile(path)]


def _stamp(path: str) -> tuple[int, int, int]:
    status = os.stat(path)
    return status.st_ino, status.st_mtime_ns, status.st_ctime_ns


def _digest(path: str) -> bytes:
    try:
        with open(path, "rb") as stream:
            return hashlib.file_digest(stream, "sha256").digest()
    except OSError as error:
        raise PasstimeError(f"{path}: cannot be read ({error.strerror}).") from error
