"""`--sample` against perf: the shares of the ten costliest functions, and the CPU time that sampling adds.

perf profiles the plain compile. As in passtime, time in the kernel goes to the function that caused it.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from measuring import PASSTIME, describe_machine, ratio, side_by_side, usage_of

from passtime.model.cxx import demangled

_FRAME = re.compile(r"\s*([0-9a-f]+) (\S+)")
_KERNEL = 1 << 63


def one_name(name: str) -> str:
    """The C library has several for some functions, and perf may choose another."""
    return re.sub("^(__GI_)?__libc_|^c(?=free)", "", name).replace("__memmove", "__memcpy")


def by_perf(command: list[str], folder: Path) -> dict[str, float]:
    record = [
        "perf",
        "record",
        "-q",
        "-e",
        "cpu-clock",
        "-F",
        "1000",
        "-g",
        "-o",
        "perf.data",
        "--",
        *command,
    ]
    subprocess.run(record, cwd=folder, check=True)
    script = ["perf", "script", "-i", "perf.data", "-F", "ip,sym", "--no-demangle", "--no-inline"]
    stacks = subprocess.run(script, cwd=folder, check=True, capture_output=True, text=True).stdout.split(
        "\n\n"
    )
    counts = Counter[str]()
    for stack in stacks:
        frames = (name for address, name in _FRAME.findall(stack) if int(address, 16) < _KERNEL)
        counts[one_name(demangled(re.split(r"[.@]", next(frames, "[unknown]"))[0]))] += 1
    return {name: count / counts.total() for name, count in counts.items() if name != "[unknown]"}


def by_passtime(command: list[str], folder: Path) -> dict[str, float]:
    usage_of([*PASSTIME, "run", "--sample", "--", *command], folder)
    report = [*PASSTIME, "report", "profile.passtime", "--by", "code", "--format", "json"]
    data = json.loads(subprocess.run(report, cwd=folder, check=True, capture_output=True).stdout)
    print(f"  {data['sample_count']:,} samples")
    return {one_name(row["name"]): row["flat_ns"] / data["sampled_ns"] for row in data["subjects"]}


def agreement(command: list[str], folder: Path) -> None:
    theirs, ours = by_perf(command, folder), by_passtime(command, folder)
    top = sorted(theirs, key=theirs.__getitem__, reverse=True)[:10]
    for name in top:
        print(f"  {theirs[name]:6.1%} {ours.get(name, 0):6.1%}  {name[:80]}")
    print(
        f"  largest difference: {100 * max(abs(theirs[name] - ours.get(name, 0)) for name in top):.1f} points"
    )


def cost(command: list[str], folder: Path, rounds: int) -> None:
    commands = [[*PASSTIME, "run", *flags, "--", *command] for flags in (["--sample"], [])]
    times = side_by_side(commands, [Path(tempfile.mkdtemp(dir=folder)) for _ in commands], rounds)
    print(f"  CPU time of run --sample to run, passtime's own included: {ratio(*times)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("googletest", type=Path)
    parser.add_argument(
        "--also", action="append", default=[], metavar="COMMAND", help="another compile, for sh"
    )
    parser.add_argument("--rounds", type=int, default=4, help="0 leaves out the cost")
    options = parser.parse_args()
    describe_machine()
    gtest = options.googletest / "googletest"
    flags = ["-O2", f"-I{gtest}", f"-I{gtest}/include", "-c", f"{gtest}/src/gtest.cc"]
    commands = [["clang++-19", *flags], ["g++", *flags], *(["sh", "-c", line] for line in options.also)]
    python = [sys.executable, "-m", "cython", "-3", "-o", "out.c", argparse.__file__]
    with tempfile.TemporaryDirectory() as folder:
        for command in [*commands, python]:
            print(" ".join(command)[:100])
            if command is not python:
                agreement(command, Path(folder))
            if options.rounds:
                cost(command, Path(folder), options.rounds)


if __name__ == "__main__":
    main()
