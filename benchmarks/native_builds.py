"""What `passtime run` adds to a real C++ build and to a Rust one, and how much of them its passes cover.

    python benchmarks/native_builds.py --googletest /usr/src/googletest --cargo FOLDER [--rounds N]

Builds run one job at a time. passtime's own process is measured apart from the command's. The preload
library's cost is measured on trivial processes, where it is not lost in the noise.
"""

import argparse
import hashlib
import json
import shutil
import subprocess
import tempfile
from pathlib import Path
from statistics import median

from measuring import PASSTIME, describe_machine, interleave, ratio, usage_of

RUN = [*PASSTIME, "run", "--"]
TRIVIAL_PROCESSES = 2000


def report(folder: Path) -> dict:
    command = [*PASSTIME, "report", "profile.passtime", "--view", "processes", "--format", "json"]
    return json.loads(subprocess.check_output(command, cwd=folder))


def compare(
    name: str, tool: str, folder: Path, clean: list[str], build: list[str], outputs: str, rounds: int
) -> None:
    digests = set()

    def once(prefix: list[str]) -> tuple[float, float]:
        usage_of(clean, folder)
        total = usage_of([*prefix, *build], folder).cpu
        digests.add(
            tuple(hashlib.sha256(path.read_bytes()).digest() for path in sorted(folder.glob(outputs)))
        )
        return total, total - report(folder)["cpu_ns"] / 1e9 if prefix else 0.0

    results = interleave({"plain": lambda: once([]), "run": lambda: once(RUN)}, rounds)
    plain, (profiled, own) = [cpu for cpu, _ in results["plain"]], zip(*results["run"], strict=True)
    data = report(folder)
    passes = sum(row["flat_ns"] or 0 for row in data["passes"] if row["tool"] == tool and row["name"] != tool)
    compilers = sum(row["work_ns"] for row in data["processes"] if row["file"])
    print(f"{name}: {median(plain):.1f} s of CPU time, times {ratio(profiled, plain)} under run")
    print(f"  passtime's own process: {median(own) / median(plain):.1%} of the plain build")
    writing = sum(row["flat_ns"] for row in data["passes"] if row["tool"] == "passtime")
    print(f"  passes cover {passes / (compilers - writing):.1%} of the compilers' work,", end=" ")
    print(f"or {passes / compilers:.1%} if writing the trace counts as part of it")
    verdict = "identical" if len(digests) == 1 else "DIFFERENT"
    print(f"  {len(digests.pop())} outputs, {verdict} in all builds")


def cost_per_process(folder: Path) -> None:
    loop = ["sh", "-c", f"for i in $(seq {TRIVIAL_PROCESSES}); do /bin/true; done"]
    results = interleave(
        {"plain": lambda: usage_of(loop).cpu, "run": lambda: usage_of([*RUN, *loop], folder).cpu}, 5
    )
    added = (median(results["run"]) - median(results["plain"])) / TRIVIAL_PROCESSES
    print(f"Each process costs {added * 1e3:.2f} ms more under run, in the library and in passtime together")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--googletest", type=Path, help="its sources")
    parser.add_argument("--compilers", nargs="+", default=["clang++-19", "g++"])
    parser.add_argument("--cargo", type=Path, help="a cargo workspace that builds offline")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    describe_machine()
    with tempfile.TemporaryDirectory() as temporary:
        cost_per_process(Path(temporary))
        for compiler in options.compilers if options.googletest else ():
            folder = Path(temporary, compiler)
            settings = [f"-DCMAKE_CXX_COMPILER={shutil.which(compiler)}", "-DCMAKE_BUILD_TYPE=RelWithDebInfo"]
            usage_of(["cmake", "-GNinja", "-S", options.googletest, "-B", folder, *settings])
            tool = "clang" if "clang" in compiler else "gcc"
            compare(compiler, tool, folder, ["ninja", "clean"], ["ninja", "-j1"], "**/*.o", options.rounds)
        if options.cargo:
            folder = Path(shutil.copytree(options.cargo, f"{temporary}/cargo"))
            build = ["cargo", "build", "--offline", "--release", "-j1"]
            compare("cargo", "rustc", folder, ["cargo", "clean"], build, "target/**/*.rlib", options.rounds)


if __name__ == "__main__":
    main()
