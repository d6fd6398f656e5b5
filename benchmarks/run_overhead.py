"""What `passtime run` adds to the CPU time of Numba and Cython.

    python benchmarks/run_overhead.py [--rounds N] [--instructions]

passtime's own process is measured apart from the command's. `--instructions` counts instructions under
Valgrind instead of timing, which is slow but has almost no noise.
"""

import argparse
import re
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

from measuring import EXAMPLES, PASSTIME, describe_machine, interleave, ratio, usage_of

import passtime

WORKLOADS = {
    "Numba": [str(EXAMPLES / "numba_kernels/kernels.py")],
    "Cython": ["-c", "from Cython.Build import cythonize; cythonize('*.pyx', force=True)"],
}
RUN = [*PASSTIME, "run", "--"]


def time_both(name: str, command: list[str], folder: Path, rounds: int) -> None:
    def profiled() -> tuple[float, float]:
        total = usage_of([*RUN, *command], folder).cpu
        own = (passtime.load(folder / "profile.passtime").cpu_ns or 0) / 1e9
        return own, total - own

    results = interleave({"plain": lambda: (usage_of(command, folder).cpu, 0.0), "run": profiled}, rounds)
    plain, (inside, outside) = [cpu for cpu, _ in results["plain"]], zip(*results["run"], strict=True)
    print(f"{name}: {median(plain):.2f} s of CPU time, times {ratio(inside, plain)} under run,", end=" ")
    print(f"plus {median(outside):.2f} s for run's own start and report")


def count_both(name: str, command: list[str], folder: Path) -> None:
    counts = []
    for prefix in ([], RUN):
        out = folder / "instructions"
        tool = ["valgrind", "--tool=cachegrind", "--cache-sim=no", f"--cachegrind-out-file={out}"]
        usage_of(["env", "PYTHONHASHSEED=0", *prefix, *tool, *command], folder)
        counts.append(int(re.findall(r"^summary: (\d+)", out.read_text(), re.MULTILINE)[0]))
    if not passtime.load(folder / "profile.passtime").versions:
        raise SystemExit("passtime did not attach under Valgrind")
    print(f"{name}: {counts[0]:,} instructions, times {counts[1] / counts[0]:.4f} under run")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=10)
    parser.add_argument("--instructions", action="store_true")
    options = parser.parse_args()
    describe_machine()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(shutil.copytree(EXAMPLES / "cython_build", f"{temporary}/build"))
        for name, arguments in WORKLOADS.items():
            command = [sys.executable, *arguments]
            if options.instructions:
                usage_of([*RUN, *command], folder)  # fills the bytecode caches
                count_both(name, command, folder)
            else:
                time_both(name, command, folder, options.rounds)


if __name__ == "__main__":
    main()
