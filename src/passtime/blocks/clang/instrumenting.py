"""Runs a clang command with counters added between optimisation and code generation.

    source -> optimised IR -> IR with counters -> object -+-> one object, by a relocatable link
                              runtime.c and description --+

Each object carries its own runtime, so the final link needs nothing: CMake uses a launcher only to compile.
"""

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from passtime.blocks.clang import driver
from passtime.blocks.llvm.rewriting import Rewriter
from passtime.blocks.unit import Unit

_RUNTIME = Path(__file__).with_name("runtime.c")
_INCLUDE = Path(__file__).parents[2] / "include"
_ONLY_FOR_SOURCE = ("-dependency-file", "-MT", "-serialize-diagnostic-file")
"""Options, each with a value, whose files the second step must not write again."""
_ABOUT_SYSTEM = (
    "--sysroot=",
    "--gcc-toolchain=",
    "--config=",
    "--ld-path=",
    "-fuse-ld=",
    "-mabi=",
    "-mfloat-abi=",
)


class _NotCountableError(Exception):
    pass


def instrument(command: Sequence[str], placement: str) -> int:
    """Returns the command's status. What cannot be counted is built plainly, with a warning."""
    with TemporaryDirectory(prefix="passtime-") as scratch:
        plan = driver.ask(command, scratch)
        if plan.obstacle is None and any(map(driver.makes_object, plan.jobs)):
            for line in plan.diagnostics:
                print(line, file=sys.stderr)
            try:
                return _run_jobs(plan.jobs, command, placement, Path(scratch))
            except _NotCountableError as error:
                plan.obstacle = str(error)
    if plan.obstacle:
        print(f"passtime: warning: no block counters were added: {plan.obstacle}.", file=sys.stderr)
    return subprocess.call(command, close_fds=False)


def _run_jobs(jobs: Sequence[list[str]], command: Sequence[str], placement: str, scratch: Path) -> int:
    """As the driver does, it goes on to compile other files after an error, but does not link."""
    status = 0
    for job in jobs:
        if driver.makes_object(job):
            status = _compile(job, command, placement, scratch) or status
        elif not status:
            status = subprocess.call(job, close_fds=False)
    return status


def _compile(job: list[str], command: Sequence[str], placement: str, scratch: Path) -> int:
    plain, counted, bare, whole = (
        str(scratch / name) for name in ("plain.ll", "counted.ll", "bare.o", "whole.o")
    )
    source, output = job[-1], driver.value_of(job, "-o")
    # Names make the listing readable. The relocatable link would spoil the table of significant addresses.
    job = [word for word in job if word not in ("-discard-value-names", "-faddrsig")]
    first = ["-emit-llvm" if word == "-emit-obj" else word for word in job]
    if status := subprocess.call([*first, "-o", plain], close_fds=False):
        if os.path.isfile(output):
            os.unlink(output)
        return status

    unit = Unit("clang", placement)
    try:
        rewriter = Rewriter(Path(plain).read_text("utf-8", "surrogateescape"), unit, os.path.abspath(source))
        name, description = unit.describe()
        array = f"__passtime_{name}"
        text = f"{rewriter.rewrite(f'@{array}')}\n@{array} = external hidden global i64, align 8\n"
        Path(counted).write_text(text, "utf-8", "surrogateescape")
        (scratch / "description").write_bytes(description)
    except Exception as error:  # a new LLVM may print what we cannot read, and the build must go on
        raise _NotCountableError(f"the code of {source} could not be rewritten ({error!r})") from error

    _run_quietly([*_without_source(job), "-w", "-disable-llvm-passes", "-o", bare, "-x", "ir", counted])
    _run_quietly(
        [job[0], f"--target={driver.value_of(job, '-triple')}", "-O1", "-fPIC", "-fno-addrsig", "-w"]
        + [word for word in command if word.startswith(_ABOUT_SYSTEM)]
        + [f"-I{_INCLUDE}", f"-DARRAY={array}", f'-DUNIT="{name}"', f"-DCOUNT={unit.size}"]
        + [f"-Wa,-I{scratch}", "-r", "-nostdlib", "-no-pie", bare, "-x", "c", str(_RUNTIME), "-o", whole]
    )
    _deliver(whole, output)
    return 0


def _without_source(job: list[str]) -> list[str]:
    """The driver ends a job with `-x LANGUAGE FILE`."""
    words, kept = iter(job[:-3]), []
    for word in words:
        if word in _ONLY_FOR_SOURCE:
            next(words)
        elif not word.startswith("-ftime-trace"):
            kept.append(word)
    return kept


def _run_quietly(step: Sequence[str]) -> None:
    result = subprocess.run(step, capture_output=True, text=True, errors="replace")
    if result.returncode:
        lines = [line for line in result.stderr.splitlines() if "error" in line] or ["no message"]
        raise _NotCountableError(f"clang did not accept the code with counters ({lines[0]})")


def _deliver(made: str, output: str) -> None:
    if output != "-" and (os.path.isfile(output) or os.path.islink(output)):
        os.unlink(output)  # it may be a hard link into a cache
    try:
        with (
            open(made, "rb") as source,
            open(sys.stdout.fileno() if output == "-" else output, "wb") as target,
        ):
            shutil.copyfileobj(source, target)
    except OSError as error:
        raise _NotCountableError(f"{output} cannot be written ({error.strerror})") from error
