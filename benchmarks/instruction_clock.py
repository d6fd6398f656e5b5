"""How well the instruction clock repeats, how it compares with callgrind, and what it costs.

    python benchmarks/instruction_clock.py [--rivals N] [--cxx FILE_AND_FLAGS] [COMPILER...]

Each compile is counted twice, beside programs that only spin. callgrind counts it without passtime.
The slowdown is in CPU time. Valgrind's start is what the same compiler takes, counted, for one line.
"""

import argparse
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from measuring import EXAMPLES, PASSTIME, describe_machine, usage_of
from run_against import RUST

import passtime

INCLUDE = Path(passtime.__file__).with_name("include")
CALCULATOR = EXAMPLES / "calculator/calculator.cpp"
FILES = {
    "line.cpp": "int twice(int x) { return 2 * x; }\n",
    "line.rs": "pub fn twice(x: u32) -> u32 { 2 * x }\n",
    "line.pyx": "x = 1\n",
    "words.rs": RUST,
}
NOTABLE_SHARE = 0.01


def compiles(cxx: str) -> dict[str, tuple[str, str]]:
    """A compile, and the least that the same compiler can be given."""
    cython, rustc = f"{sys.executable} -m cython -3", "rustc -O --crate-type=lib"
    return {
        "clang": (f"clang++-19 -O2 -c {cxx}", "clang++-19 -O2 -c line.cpp"),
        "GCC": (f"g++ -O2 -c {cxx}", "g++ -O2 -c line.cpp"),
        "Cython": (f"{cython} geometry.pyx sorting.pyx tokens.pyx wordcount.pyx", f"{cython} line.pyx"),
        "header": ("./calculator 300", "./calculator 1"),
        "rustc": (f"{rustc} words.rs", f"{rustc} line.rs"),
        "Numba": (
            f"{sys.executable} {EXAMPLES}/numba_kernels/kernels.py",
            f"{sys.executable} -c 'import numba'",
        ),
    }


@contextmanager
def spinning(count: int) -> Iterator[None]:
    rivals = [subprocess.Popen(["sh", "-c", "while :; do :; done"]) for _ in range(count)]
    try:
        yield
    finally:
        for rival in rivals:
            rival.kill()
            rival.wait()


def counted(command: str) -> passtime.Profile:
    """Python lists its working folder, so a new file there would move its objects."""
    usage_of([*PASSTIME, "run", "--clock=instructions", "-o", "../profile", "--", *shlex.split(command)])
    return passtime.load("../profile")


def by_pass(profile: passtime.Profile) -> dict[str, int]:
    return {row["name"]: row["flat_instructions"] or 0 for row in profile.records()}


def by_callgrind(command: str) -> int:
    """Over all processes. Drivers add a few hundred thousand."""
    callgrind = ["valgrind", "--tool=callgrind", "--trace-children=yes", "--callgrind-out-file=callgrind.out"]
    ran = subprocess.run(
        [*callgrind, *shlex.split(command)],
        capture_output=True,
        text=True,
        env=os.environ | {"PYTHONHASHSEED": "0"},
    )
    return sum(map(int, re.findall(r"Collected : (\d+)", ran.stderr)))


def measure(name: str, command: str, least: str, rivals: int, with_callgrind: bool) -> None:
    plain_s = min(usage_of(shlex.split(command)).cpu for _ in range(3))
    with spinning(rivals):
        first, second = counted(command), counted(command)
    work, others = first.work_ns or 0, by_pass(second)
    apart = {key: abs(others[key] / n - 1) for key, n in by_pass(first).items() if n > NOTABLE_SHARE * work}
    worst = max(apart, key=apart.__getitem__)
    print(f"{name}: {work:,} instructions, {plain_s:.2f} s")
    print(f"  wholes are {abs((second.work_ns or 0) / work - 1):.5%} apart")
    print(f"  of {len(apart)} passes above 1% of work, the furthest is {worst}, by {apart[worst]:.4%}")
    counted_s, start_s = min(first.cpu_ns or 0, second.cpu_ns or 0) / 1e9, (counted(least).cpu_ns or 0) / 1e9
    slowdowns = f"{counted_s / plain_s:.1f}, or {(counted_s - start_s) / plain_s:.1f}"
    print(f"  times slower: {slowdowns} without a start of {start_s:.1f} s", flush=True)
    if with_callgrind:
        print(f"  against callgrind: {work / by_callgrind(command):.4f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="COMPILER")
    parser.add_argument("--rivals", type=int, default=os.cpu_count())
    parser.add_argument("--cxx", default=f"-std=c++17 -I{INCLUDE} {CALCULATOR}")
    parser.add_argument("--no-callgrind", action="store_true")
    options = parser.parse_args()
    describe_machine()
    with tempfile.TemporaryDirectory() as temporary:
        os.chdir(shutil.copytree(EXAMPLES / "cython_build", f"{temporary}/build"))
        for name, text in FILES.items():
            Path(name).write_text(text)
        subprocess.run(
            ["g++", "-O2", "-std=c++17", f"-I{INCLUDE}", CALCULATOR, "-o", "calculator"], check=True
        )
        for name, commands in compiles(options.cxx).items():
            if name in options.names or not options.names:
                measure(name, *commands, options.rivals, not options.no_callgrind)


if __name__ == "__main__":
    main()
