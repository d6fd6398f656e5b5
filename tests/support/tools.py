"""Skips a test whose tool is absent or cannot do the job, and says what to install to run it."""

import re
import shutil
import subprocess
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

APT = "apt-get install"
_REMEDY = re.compile(r" \[to run it: (.*)\]$")
"""A remedy travels in the skip's reason, which is all that reaches the summary from xdist's workers."""

_PACKAGES = {
    r"clang(?:\+\+|-cl|-cpp)?(-\d+)?": r"clang\1",
    r"(?:ld\.lld|lld|lld-link|wasm-ld)(-\d+)?": r"lld\1",
    r"(?:opt|llc|llvm-[a-z]+)(-\d+)?": r"llvm\1",
    r"as|ar|ld|ld\.bfd|ld\.gold|nm|objdump|readelf": "binutils",
    r"flock|prlimit|setpriv|setsid|taskset|unshare": "util-linux",
    r"cc": "gcc",
    r"c\+\+": "g++",
    r"cabal": "cabal-install",
    r"dot": "graphviz",
    r"go": "golang-go",
    r"ninja": "ninja-build",
    r"node": "nodejs",
}
"""Debian's, where they are not named after the program."""

_RUST, _OLDEST_RUST = "rustup default stable", (1, 80)
_OTHER_REMEDIES = {
    r"cargo|rustc": _RUST,
    r"actionlint": "micromamba install -c conda-forge actionlint",
    r"dart": "micromamba install -c conda-forge dart-sdk",
    r"g\+\+-16": "micromamba install -c conda-forge gxx=16, and link its g++ as g++-16",
    r"speedscope": "npm install --global speedscope",
    r"tsc": "npm install --global typescript",
    r"nvcc": "micromamba install -c conda-forge cuda-nvcc",
    r"python(\d\.\d+)": r"pyenv install \1",
}


def skip(reason, remedy):
    pytest.skip(f"{reason} [to run it: {remedy}]")


def remedies(reasons):
    """The commands that the reasons of some skips ask for, with all of Debian's packages in one."""
    found = {match[1] for match in map(_REMEDY.search, reasons) if match}
    from_debian = {remedy for remedy in found if remedy.startswith(APT)}
    packages = sorted({name for remedy in from_debian for name in remedy.removeprefix(APT).split()})
    return [f"{APT} {' '.join(packages)}"] * bool(packages) + sorted(found - from_debian)


def _translated(table, program):
    matches = ((re.fullmatch(pattern, program), text) for pattern, text in table.items())
    return next((match.expand(text) for match, text in matches if match), None)


def _remedy(program):
    name = Path(program).name
    return _translated(_OTHER_REMEDIES, name) or f"{APT} {_translated(_PACKAGES, name) or name}"


@cache
def _output(*command):
    """None if it fails. It runs in a folder of its own, which has a `main.c`."""
    with TemporaryDirectory() as folder:
        Path(folder, "main.c").write_text("#include <errno.h>\nint main(void) { return 0; }\n")
        try:
            result = subprocess.run(
                command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True
            )
        except OSError:
            return None
    return None if result.returncode else result.stdout


def need(program):
    """The program's path."""
    path = shutil.which(program) or skip(f"{program} is not installed", _remedy(program))
    # rustup, pyenv and snap put commands on PATH that may have nothing behind them.
    if re.fullmatch(r"cargo|chromium|rustc|python\d\.\d+", program) and _output(path, "--version") is None:
        skip(f"{program} does not run", _remedy(program))
    if program in ("cargo", "rustc"):
        version = re.search(r"(\d+)\.(\d+)", _output(path, "--version"))
        if tuple(map(int, version.groups())) < _OLDEST_RUST:
            skip(f"{program} {version[0]} is too old", _RUST)
    return path


def _packages_for(compiler, flags):
    name = Path(compiler).name
    version = re.search(r"-\d+$|$", name)[0]
    packages = []
    if {"-m32", "-mx32"} & set(flags):
        packages += ["g++-multilib" if "++" in name or "-xc++" in flags else "gcc-multilib"]
    if "clang" in name and any(flag.startswith(("-fsanitize=", "-fprofile", "--coverage")) for flag in flags):
        packages += [f"libclang-rt{version}-dev"]
    if any(flag.startswith("-fuse-ld=lld") for flag in flags):
        packages += [f"lld{version}"]
    if "clang" in name and any(flag.startswith("-flto") for flag in flags):
        packages += [f"llvm{version}-linker-tools"]
    if "clang" in name and "-fopenmp" in flags:
        packages += [f"libomp{version}-dev"]
    return packages


def need_flags(compiler, *flags, runs=True):
    """The path of a C or C++ compiler that can build a program with these flags. Unless `runs` is false, this
    machine must be able to run it too. With -c, -S or -E nothing is linked or run."""
    packages = _packages_for(compiler, flags)
    path = shutil.which(compiler) or skip(
        f"{compiler} is not installed", " ".join([_remedy(compiler), *packages])
    )
    build, named = [path, *flags, "main.c", "-o", "main"], " ".join([Path(compiler).name, *flags])
    runs = runs and not {"-c", "-S", "-E", "-shared"} & set(flags)
    if _output(*build) is None:
        reason = f"`{named}` cannot build a program"
        skip(reason, " ".join([APT, *packages])) if packages else pytest.skip(reason)
    if runs and _output("/bin/sh", "-c", '"$@" && ./main', "sh", *build) is None:
        pytest.skip(f"this machine cannot run what `{named}` builds")
    return path


def need_success(*command):
    """The command, if this machine lets it succeed. It is for what no package can change."""
    words = [need(command[0]), *command[1:]]
    if _output(*words) is None:
        pytest.skip(f"`{' '.join(command)}` fails on this machine")
    return words


def need_namespaces(*flags):
    """The words that run a command as root of new namespaces."""
    return need_success("unshare", "--user", "--map-root-user", *flags, "true")[:-1]
