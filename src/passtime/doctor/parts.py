"""passtime's own native parts, which an installation can lack."""

import shutil
from collections.abc import Iterator
from importlib import import_module

from msgspec.structs import replace

from passtime.doctor.trial import attempt
from passtime.errors import PasstimeError
from passtime.launch.preloading import LIBRARY
from passtime.launch.profiling import Settings
from passtime.launch.valgrind.build import NO_VALGRIND, tool
from passtime.model.diagnosis import Diagnosis, Status

_REMEDY = "Install passtime again, with a C and a C++ compiler on PATH."


def own_parts() -> Iterator[Diagnosis]:
    yield _module("recorder", "passtime.recorder._native", "timers stay off and `run` does not work")
    yield _module("trace reader", "passtime.readers._fold", "clang's, lld's and rustc's traces are not read")
    yield _part("preload library", str(LIBRARY) if LIBRARY.exists() else None, _preload_failure())
    if shutil.which("valgrind"):
        yield _instruction_clock()


def optional_parts() -> list[str]:
    """Only --clock instructions needs Valgrind, so its absence is no failure."""
    return [] if shutil.which("valgrind") else [NO_VALGRIND]


def _instruction_clock() -> Diagnosis:
    diagnosis = Diagnosis(name="Valgrind tool", kind="passtime")
    try:
        built = tool()
    except PasstimeError as error:
        return replace(diagnosis, status="failed", reason=str(error))
    trial = attempt(["/bin/sh", "-c", ":"], Settings(clock="instructions", counted=["*"]))
    diagnosis = replace(diagnosis, version=built.valgrind_version, path=str(built.path))
    if trial.profile.work_ns:
        return diagnosis
    reason = " ".join([f"A trial counted nothing ({trial.failure or 'no error'}).", *trial.warnings])
    return replace(diagnosis, status="failed", reason=reason)


def _part(name: str, path: str | None, reason: str | None) -> Diagnosis:
    status: Status = "failed" if reason else "ok"
    return Diagnosis(name=name, kind="passtime", path=path, status=status, reason=reason)


def _module(name: str, module: str, loss: str) -> Diagnosis:
    try:
        return _part(name, import_module(module).__file__, None)
    except ImportError as error:
        return _part(name, None, f"It cannot be loaded ({error}), so {loss}. {_REMEDY}")


def _preload_failure() -> str | None:
    loss = "so `run` follows only Python processes"
    if not LIBRARY.exists():
        return f"It is not installed, {loss}. It needs Linux with glibc. {_REMEDY}"
    trial = attempt(["/bin/sh", "-c", "/bin/sh -c :; :"])
    if trial.failure:
        return f"It could not be tried: {trial.failure}."
    if sum(process.pid is not None for process in trial.profile.processes) < 2:
        return " ".join([f"It did not see a shell's child, {loss}.", *trial.warnings, _REMEDY])
    return None
