"""The native compilers on PATH. Each is given a tiny job under `run`, and must yield passes."""

import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from passtime.compilers import COMPILERS
from passtime.compilers.record import TrialJob
from passtime.doctor.trial import attempt
from passtime.model.diagnosis import Diagnosis
from passtime.model.lineage import printable

_CACHES = ("ccache", "sccache")
_PLAINLY = ("/usr/bin/env", "CCACHE_DISABLE=1", "RUSTUP_AUTO_INSTALL=0", "GOTOOLCHAIN=local")
"""No cache is to answer for the compiler, and neither rustup nor go is to download one."""
_VERSION_SECONDS = 20


def native_compilers() -> Iterator[Diagnosis]:
    programs = _on_path()
    for tool, job in ((name, each.trial) for name, each in COMPILERS.items() if each.trial):
        pattern, seen = re.compile(rf"({job.programs})(-\d[\d.]*)?"), set()
        for name in sorted(filter(pattern.fullmatch, programs), key=lambda name: (len(name), name)):
            real = os.path.realpath(programs[name])
            # gcc and gcc-12 are one compiler, but links to a cache stand for different ones.
            identity = name if os.path.basename(real) in _CACHES else real
            if identity not in seen:
                seen.add(identity)
                yield _try(tool, job, programs[name])


def _on_path() -> dict[str, str]:
    """For each name, the program that a shell would run."""
    programs: dict[str, str] = {}
    for folder in os.get_exec_path():
        with suppress(OSError), os.scandir(os.path.abspath(folder)) as entries:
            for entry in entries:
                if os.access(entry, os.X_OK) and entry.is_file():
                    programs.setdefault(entry.name, entry.path)
    return programs


def _try(tool: str, job: TrialJob, program: str) -> Diagnosis:
    version, reason = _version(program, job.version_flag)
    diagnosis = Diagnosis(name=tool, kind="native", version=version, path=printable(program))
    reason = reason or _compile(tool, job, program, version)
    return replace(diagnosis, status="failed", reason=reason) if reason else diagnosis


def _version(program: str, flag: str) -> tuple[str | None, str | None]:
    try:
        answer = subprocess.run(
            [*_PLAINLY, program, flag],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_VERSION_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired):
        return None, f"It does not answer to {flag}. Fix it, or take it off PATH."
    # GCC's first line has its package's version in brackets, ahead of its own.
    line = re.sub(rb"\(.*?\)", b"", answer.stdout.partition(b"\n")[0])
    found = re.search(rb" [a-z]*(\d+(\.\d+)+)", line)
    return found[1].decode() if found else None, None


def _compile(tool: str, job: TrialJob, program: str, version: str | None) -> str | None:
    with TemporaryDirectory(prefix="passtime-") as folder:
        source = Path(folder, job.file)
        source.write_text(job.source.replace("FOLDER", os.path.basename(folder)))
        output = (job.output_flag, f"{folder}/trial.o")
        trial = attempt([*_PLAINLY, program, *job.arguments, *output, str(source)])
    if not trial.profile.runs:
        return f"It could not be tried: {trial.failure}."
    if trial.failure:
        return f"A trial compile failed ({trial.failure}). Does it work without passtime?"
    # Any tool's passes will do: on some systems `gcc` is clang.
    timed = [process for process in trial.profile.processes if process.source and process.calls.node]
    if any(process.file or tool in (*dict(trial.profile.versions), process.program) for process in timed):
        return None
    if version and tuple(map(int, version.split("."))) < job.oldest:
        return f"It gave no passes. Use {tool} {'.'.join(map(str, job.oldest))} or later."
    guess = "If it hands its work to a server or a container, run passtime there, or use the compiler itself."
    return " ".join(["A trial compile gave no passes.", *(trial.warnings or [guess])])
