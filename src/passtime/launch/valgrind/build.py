"""Builds tool.c against the Valgrind that is on PATH, once, and keeps it in the user's cache."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory

import platformdirs

import passtime
from passtime.errors import PasstimeError

_SOURCE = Path(__file__).with_name("tool.c")
_INCLUDE = Path(passtime.__file__).with_name("include")
_INSTALL = "On Debian or Ubuntu: `apt-get install valgrind gcc`. On Fedora: `dnf install valgrind-devel gcc`."
NO_VALGRIND = f"--clock instructions needs Valgrind on PATH, and Linux. {_INSTALL}"
_REPLACED = ("vgPlain_di_notify_mmap", "sanityCheckIRSB")
"""Valgrind's functions that tool.c has its own version of."""


@dataclass(frozen=True)
class Tool:
    path: Path
    valgrind_version: str


@cache
def tool() -> Tool:
    """Raises PasstimeError, with the remedy, unless the tool has just run a program."""
    facts = _description()
    command = _compile_command(facts)
    inputs = [_SOURCE, _INCLUDE / "passtime/instructions.h"]
    digest = hashlib.sha256(b"".join([repr(command).encode(), *(path.read_bytes() for path in inputs)]))
    name = f"valgrind-{facts['Version']}-{digest.hexdigest()[:16]}"
    path = platformdirs.user_cache_path("passtime").absolute() / name
    if _trial_failure(path):  # also after an update of Valgrind, or on a machine that shares the folder
        _build(command, path)
        if failure := _trial_failure(path):
            raise PasstimeError(f"Valgrind cannot run programs here: {failure}. Does `valgrind true` work?")
    return Tool(path, facts["Version"])


def _description() -> dict[str, str]:
    """The variables and fields of valgrind.pc. pkg-config may be absent, or know of another Valgrind."""
    program = shutil.which("valgrind")
    if sys.platform != "linux" or program is None:
        raise PasstimeError(NO_VALGRIND)
    prefix = Path(program).resolve().parents[1]
    for path in (*prefix.glob("lib*/pkgconfig/valgrind.pc"), *prefix.glob("lib/*/pkgconfig/valgrind.pc")):
        facts: dict[str, str] = {}
        for key, value in re.findall(r"^(\w+)[=:] *(.*)$", path.read_text(errors="replace"), re.MULTILINE):
            facts[key] = Template(value).safe_substitute(facts)
        if facts.keys() >= {"Version", "arch", "includedir", "libdir", "valt_load_address"}:
            return facts
    raise PasstimeError(f"{program} came without the files that a tool is built against. {_INSTALL}")


def _compile_command(facts: dict[str, str]) -> list[str]:
    """`CC` is not used: it may be the compiler that is to be measured."""
    arch, folder = facts["arch"], Path(facts["libdir"], "valgrind")
    libraries = [folder / f"lib{name}-{arch}-linux.a" for name in ("coregrind", "vex", "gcc-sup")]
    return [
        *("-O2", "-fno-stack-protector", "-fno-builtin", "-fno-strict-aliasing", "-fno-pie"),
        *(f"-DVGA_{arch}=1", "-DVGO_linux=1", f"-DVGP_{arch}_linux=1", f"-DVGPV_{arch}_linux_vanilla=1"),
        *(f"-I{facts['includedir']}", f"-I{_INCLUDE}", str(_SOURCE)),
        *("-static", "-no-pie", "-nodefaultlibs", "-nostartfiles", "-u", "_start", "-s"),
        f"-Wl,-Ttext-segment={facts['valt_load_address']}",
        *(f"-Wl,--wrap={name}" for name in _REPLACED),
        *(
            "-Wl,--start-group",
            *(str(path) for path in libraries if path.exists()),
            "-lgcc",
            "-Wl,--end-group",
        ),
    ]


def _build(arguments: list[str], path: Path) -> None:
    compiler = shutil.which("gcc") or shutil.which("cc")
    if compiler is None:
        raise PasstimeError(f"--clock instructions needs a C compiler for its Valgrind tool. {_INSTALL}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent) as folder:
            built = Path(folder, "tool")
            if failure := _failure([compiler, *arguments, "-o", str(built)]):
                raise PasstimeError(f"passtime's Valgrind tool did not build: {failure}. {_INSTALL}")
            built.replace(path)
    except OSError as error:
        raise PasstimeError(
            f"{path.parent}: the Valgrind tool cannot be kept there ({error.strerror}). Set XDG_CACHE_HOME."
        ) from error


def _trial_failure(path: Path) -> str | None:
    options = ["--tool=passtime", "--command-line-only=yes", "--vgdb=no", "--default-suppressions=no", "-q"]
    return _failure([str(path), *options, "/bin/sh", "-c", ":"], VALGRIND_LAUNCHER=str(path))


def _failure(command: list[str], **variables: str) -> str | None:
    try:
        ran = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            env=os.environ | variables,
        )
    except OSError as error:
        return error.strerror
    first_lines = " ".join(ran.stderr.split("\n")[:3]).strip().removesuffix(".")
    return (first_lines or f"it ended with status {ran.returncode}") if ran.returncode else None
