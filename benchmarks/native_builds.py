"""What `passtime run` adds to a real C++ build and to a Rust one, and how much of them its passes cover.

    python benchmarks/native_builds.py --googletest /usr/src/googletest --cargo FOLDER [--rounds N]

Builds run one job at a time. The plain build and the profiled one run at once on one core, so that a noisy
machine slows both alike. That makes the clock hook look at the kernel more often than on a core of its own.
passtime's own process is measured apart from the command's. Its start is that of `run -- true`, and the
writing of traces is their row in the profile. With `perf`, one more build is sampled for the shares of the
hook and the fold. The cost of following a process is measured on trivial ones, where it is not lost in noise.
"""

import argparse
import hashlib
import json
import re
import shutil
import subprocess
import tempfile
from operator import truediv
from pathlib import Path
from statistics import median

from measuring import PASSTIME, describe_machine, interleave, ratio, side_by_side, usage_of

RUN = [*PASSTIME, "run", "--"]
TRIVIAL_PROCESSES = 2000
SIDES = ("one", "two")
SAMPLED = {
    "the clock hook": re.compile(r"(clock|pause|gap|pt_)\w* \(.*/_preload"),
    "the fold": re.compile(r"/_fold\."),
}


def report(folder: Path) -> dict:
    command = [*PASSTIME, "report", "profile.passtime", "--view", "processes", "--format", "json"]
    return json.loads(subprocess.check_output(command, cwd=folder))


def sampled_shares(folder: Path, build: list[str]) -> dict[str, float]:
    """Of the CPU time of a profiled build, without what each part has the kernel do."""
    samples = folder / "perf.data"
    usage_of(["perf", "record", "-e", "cpu-clock", "-F", 2000, "-o", samples, *RUN, *build], folder)
    lines = subprocess.check_output(
        ["perf", "script", "-i", samples, "-F", "ip,sym,dso"], text=True
    ).splitlines()
    return {part: sum(map(bool, map(code.search, lines))) / len(lines) for part, code in SAMPLED.items()}


def compare(
    name: str, tool: str, folders: list[Path], clean: list[str], build: list[str], outputs: str, rounds: int
) -> None:
    """The first folder is for the plain builds, and the second for the profiled ones."""
    folder = folders[1]

    def digest() -> tuple[bytes, ...]:
        return tuple(hashlib.sha256(path.read_bytes()).digest() for path in sorted(folder.glob(outputs)))

    def once() -> tuple[float, float, float, float]:
        for each in folders:
            usage_of(clean, each)
        (plain,), (profiled,) = side_by_side([build, [*RUN, *build]], folders, 1)
        digests.add(digest())
        data = report(folder)
        writing_ns = sum(row["flat_ns"] for row in data["passes"] if row["tool"] == "passtime")
        return plain, profiled, profiled - data["cpu_ns"] / 1e9, writing_ns / 1e9

    # Outputs hold the name of their folder, so the plain ones for comparison are built in the same.
    usage_of(build, folder)
    digests = {digest()}
    plain, profiled, own, written = zip(*(once() for _ in range(rounds)), strict=True)
    start = median(usage_of([*RUN, "true"], folders[0]).cpu for _ in range(5))
    parts = {
        "the compiler's tracing, with the clock hook": [
            total - base - ours - writing
            for total, base, ours, writing in zip(profiled, plain, own, written, strict=True)
        ],
        "writing the trace": written,
        "passtime's own process": own,
        "  of which starting and ending": [start] * rounds,
    }
    print(f"{name}: {median(plain):.1f} s of CPU time, times {ratio(profiled, plain)} under run")
    for part, seconds in parts.items():
        print(f"  {part}: {median(map(truediv, seconds, plain)):.1%} of the plain build")
    data = report(folder)
    passes = sum(row["flat_ns"] or 0 for row in data["passes"] if row["tool"] == tool and row["name"] != tool)
    compilers = sum(row["work_ns"] for row in data["processes"] if row["file"])
    writing = sum(row["flat_ns"] for row in data["passes"] if row["tool"] == "passtime")
    print(f"  passes cover {passes / (compilers - writing):.1%} of the compilers' work,", end=" ")
    print(f"or {passes / compilers:.1%} if writing the trace counts as part of it")
    verdict = "identical" if len(digests) == 1 else "DIFFERENT"
    print(f"  {len(digests.pop())} outputs, {verdict} in all builds")
    if shutil.which("perf"):
        usage_of(clean, folder)
        for part, share in sampled_shares(folder, build).items():
            print(f"  {part}: {share:.2%} of the samples")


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
            folders = [Path(temporary, compiler, side) for side in SIDES]
            settings = [f"-DCMAKE_CXX_COMPILER={shutil.which(compiler)}", "-DCMAKE_BUILD_TYPE=RelWithDebInfo"]
            for folder in folders:
                usage_of(["cmake", "-GNinja", "-S", options.googletest, "-B", folder, *settings])
            tool = "clang" if "clang" in compiler else "gcc"
            compare(compiler, tool, folders, ["ninja", "clean"], ["ninja", "-j1"], "**/*.o", options.rounds)
        if options.cargo:
            folders = [Path(shutil.copytree(options.cargo, f"{temporary}/cargo/{side}")) for side in SIDES]
            build = ["cargo", "build", "--offline", "--release", "-j1"]
            compare("cargo", "rustc", folders, ["cargo", "clean"], build, "target/**/*.rlib", options.rounds)


if __name__ == "__main__":
    main()
