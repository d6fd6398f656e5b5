"""Repeats one job of clang's driver, with counters added between optimisation and code generation.

    source -> optimised IR -> IR with counters -> object -+-> one object, by a relocatable link
                              runtime.c and description --+

Each object carries its own runtime, so the final link needs nothing: CMake uses a launcher only to compile.
"""

import os
from collections.abc import Sequence
from pathlib import Path

from passtime.blocks.clang import driver
from passtime.blocks.clang.processes import NotCountableError, run_quietly
from passtime.blocks.llvm.rewriting import Rewriter
from passtime.blocks.unit import Unit

_RUNTIME = Path(__file__).with_name("runtime.c")
_INCLUDE = Path(__file__).parents[2] / "include"
_SIDE_FILES = (
    "-dependency-dot",
    "-dependency-file",
    "-diagnostic-log-file",
    "-fmodule-output",
    "-ftime-trace",
    "-header-include-file",
    "-info-output-file",
    "-opt-record-file",
    "-reproduce",
    "-serialize-diagnostic-file",
    "-stack-usage-file",
    "-stats-file",
    "-why-extract",
)
"""Options of clang and linkers for a file that the plain command has written already. Some append to it."""
_ABOUT_SYSTEM = ("--sysroot=", "--gcc-toolchain=", "--ld-path=", "-fuse-ld=", "-mabi=", "-mfloat-abi=")


def without_side_files(job: Sequence[str], scratch: Path) -> list[str]:
    """They go to `scratch`. Leaving the options out instead would make others invalid."""
    arguments = list(job)
    for index, word in enumerate(job):
        option, equals, _ = word.partition("=")
        if f"-{option.lstrip('-')}" in _SIDE_FILES and word.startswith("-"):
            if equals:
                arguments[index] = f"{option}={scratch / f'side{option}'}"
            elif option != "-ftime-trace":  # clang 14 puts that beside the output
                arguments[index + 1] = str(scratch / f"side{option}")
    return arguments


def compile_with_counters(
    job: Sequence[str], arguments: Sequence[str], placement: str, scratch: Path, stdin: bytes | None
) -> dict[str, Path]:
    """Writes only in `scratch`. Returns, for each output of the job, the file that is to take its place."""
    plain, counted, bare, whole, split = (
        scratch / name for name in ("plain.ll", "counted.ll", "bare.o", "whole.o", "split.dwo")
    )
    source, made = job[-1], {driver.output_of(job): whole}
    # Names make the listing readable. The relocatable link would spoil the table of significant addresses.
    job = [w for w in without_side_files(job, scratch) if w not in ("-discard-value-names", "-faddrsig")]
    if "-split-dwarf-output" in job:
        made[driver.value_of(job, "-split-dwarf-output")] = split
        job[job.index("-split-dwarf-output") + 1] = str(split)
    first = ["-emit-llvm" if word == "-emit-obj" else word for word in job]
    run_quietly([*first, "-o", str(plain)], scratch, stdin if source == "-" else None)

    unit = Unit("clang", placement)
    try:
        rewriter = Rewriter(plain.read_text("utf-8", "surrogateescape"), unit, os.path.abspath(source))
        name, description = unit.describe()
        array = f"__passtime_{name}"
        text = f"{rewriter.rewrite(f'@{array}')}\n@{array} = external hidden global i64, align 8\n"
        counted.write_text(text, "utf-8", "surrogateescape")
        (scratch / "description").write_bytes(description)
    except Exception as error:  # a new LLVM may print what we cannot read, and the build must go on
        raise NotCountableError(f"the code of {source} could not be rewritten ({error!r})") from error

    # The driver ends a job with `-x LANGUAGE FILE`.
    run_quietly([*job[:-3], "-w", "-disable-llvm-passes", "-o", str(bare), "-x", "ir", str(counted)], scratch)
    run_quietly(
        [job[0], f"--target={driver.value_of(job, '-triple')}", "-O1", "-fPIC", "-fno-addrsig", "-w"]
        + [word for word in arguments if word.startswith(_ABOUT_SYSTEM)]
        + [
            f"-I{_INCLUDE}",
            f"-DARRAY={array}",
            f'-DUNIT="{name}"',
            f"-DCOUNT={unit.size}",
            f"-Wa,-I{scratch}",
        ]
        + ["-r", "-nostdlib", "-no-pie", str(bare), "-x", "c", str(_RUNTIME), "-o", str(whole)],
        scratch,
    )
    return {output: path for output, path in made.items() if path.exists()}
