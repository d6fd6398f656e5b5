"""Runs many cases from one script, so that `passtime run` starts only once for them all."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from differential.sources import FILES

import passtime

PLAINLY, RUN, SAMPLE, INSTRUMENT = "plainly", "run", "sample", "instrument"
SECONDS_FOR_A_HANG = 30

_BATCH = f"""
    ulimit -c 0
    for number; do
        cd "$ROOT/cases/$number"
        TMPDIR=$PWD/tmp timeout -s KILL {SECONDS_FOR_A_HANG} bash ../$number.sh </dev/null >stdout 2>stderr &
        echo $! >../$number.pid
        wait $! 2>/dev/null
        echo $? >status-of-script
    done
"""
_SOURCES_DATE = 1_700_000_000


@dataclass
class Outcome:
    files: dict[str, bytes]
    """By path and mode. The status and both streams are among them."""
    is_timed: bool

    @property
    def hung(self):
        return any(
            name.startswith("status-of-script") and data == b"137\n" for name, data in self.files.items()
        )


def run_batch(cases, way, root, program):
    """Whatever the way, a case has the same folder. `program` is the `passtime` to try."""
    shutil.rmtree(root / "cases", ignore_errors=True)
    for case in cases:
        _prepare(case, root / "cases" / str(case.number))
    (root / "passtime").unlink(missing_ok=True)
    (root / "passtime").symlink_to(program)
    profile = root / "profile.passtime"
    command = ["bash", "-c", _BATCH, "batch", *(str(case.number) for case in cases)]
    if way in (RUN, SAMPLE):
        command = [
            program,
            "run",
            "--no-config",
            *["--sample"] * (way == SAMPLE),
            "-o",
            profile,
            "--",
            *command,
        ]
    kept = ("PATH", "HOME", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN", "CARGO_HOME", "TMPDIR")
    environment = {name: os.environ[name] for name in kept if name in os.environ} | {
        "ROOT": str(root),
        "LAUNCHER": "../../passtime instrument --" if way == INSTRUMENT else "",
        "SHELL": shutil.which("bash"),
        "TERM": "xterm",
        "LLVM_DISABLE_SYMBOLIZATION": "1",  # it takes seconds for each crash
    }
    result = subprocess.run(command, cwd=root, env=environment, stdin=subprocess.DEVNULL, capture_output=True)
    assert result.returncode == 0, result.stderr.decode(errors="replace")
    timed = _above_timed_compilers(profile) if way in (RUN, SAMPLE) else set()
    return [
        Outcome(_files_in(folder), int(folder.with_suffix(".pid").read_text()) in timed)
        for folder in (root / "cases" / str(case.number) for case in cases)
    ]


def _prepare(case, folder):
    for name in ("sub", "tmp"):
        (folder / name).mkdir(parents=True)
    for name, text in FILES.items():
        if name in case.script or name == "h.h":
            (folder / name).write_text(text)
            (folder / name).chmod(0o755 if text.startswith("#!") else 0o644)
            os.utime(folder / name, (_SOURCES_DATE, _SOURCES_DATE))  # precompiled headers record it
    if "link-to-file" in case.script:
        (folder / "sub/linked.o").write_text("old")
        (folder / "link-to-file").symlink_to("sub/linked.o")
    folder.with_suffix(".sh").write_text(case.script + "\n")


def _files_in(folder):
    return {
        f"{path.relative_to(folder)} {path.lstat().st_mode:o}": _contents(path) for path in folder.rglob("*")
    }


def _contents(path: Path):
    if path.is_symlink():
        return os.fsencode(path.readlink())
    return path.read_bytes() if path.is_file() else b""


def _above_timed_compilers(profile):
    """The pids of the processes that have passes, and of all their ancestors."""
    processes = passtime.load(profile).processes
    parents = {process.pid: process.parent for process in processes}
    found = set()
    for process in processes:
        pid = process.pid if process.source and process.passes_ns else None
        while pid is not None and pid not in found:
            found.add(pid)
            pid = parents.get(pid)
    return found
