"""Whether `passtime run` gives the same figures on a busy machine as on a quiet one.

    python benchmarks/busy_machine.py [--googletest /usr/src/googletest] [--compilers clang++-19 g++]

Four jobs are pinned to one core, and work is set against the kernel's CPU time. Then googletest is built with
one job twice, which shows the noise, and with eight.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import EXAMPLES, PASSTIME, describe_machine, usage_of

RUST = "pub fn f(s: &str) -> usize { s.split(' ').collect::<std::collections::BTreeSet<_>>().len() }"
LOOP = """
#define PASSTIME_IMPLEMENTATION
#include <passtime.h>
__attribute__((noinline)) static void spin(void) {
    for (volatile long count = 0; count < 500000000; count++) continue;
}
int main(int argc, char **argv) {
    if (argc > 1) return spin(), 0;
    PASSTIME_SCOPE("loop");
    spin();
}
"""
TOP = 10


def profiled(command: list[str], folder: Path) -> dict:
    usage_of([*PASSTIME, "run", "--", *command], folder)
    report = [*PASSTIME, "report", "profile.passtime", "--format", "json"]
    return json.loads(subprocess.check_output(report, cwd=folder))


def on_one_core(jobs: list[str], folder: Path) -> dict:
    return profiled(["taskset", "-c", "0", "sh", "-c", " & ".join(jobs) + " & wait"], folder)


def four_jobs(folder: Path) -> None:
    include = subprocess.check_output([*PASSTIME, "--include-dir"], text=True).strip()
    shutil.copy(EXAMPLES / "calculator/calculator.cpp", folder)
    shutil.copy(EXAMPLES / "cython_build/geometry.pyx", folder)
    (folder / "words.rs").write_text(RUST)
    compile_flags = f"-std=c++17 -O2 -I{include} calculator.cpp"
    usage_of(f"g++ {compile_flags} -o timed".split(), folder)
    (folder / "loop.c").write_text(LOOP)
    usage_of(f"gcc -I{include} loop.c -o loop".split(), folder)
    shutil.copy(
        folder / "loop", folder / "plain"
    )  # the same code, since its place in memory decides its speed
    for name, job in {
        "clang": f"clang++-19 {compile_flags} -c -o $.o",
        "GCC": f"g++ {compile_flags} -c -o $.o",
        "rustc": "rustc -O -C codegen-units=4 --crate-type=lib words.rs -o $.rlib",
        "Cython": f"{sys.executable} -m cython -3 geometry.pyx -o $.c",
        "passtime.h": "./timed 2000",
    }.items():
        data = on_one_core([job.replace("$", letter) for letter in "abcd"], folder)
        work, queued = (data[key] / data["cpu_ns"] for key in ("work_ns", "queued_ns"))
        print(f"{name:12} work is {work:.3f} times the CPU time, and queued time {queued:.1f} times")
    data = on_one_core(["./loop", *["./plain untimed"] * 3], folder)
    timed = sum(row["flat_ns"] for row in data["passes"] if row["name"] == "loop")
    print(f"A timed program beside three untimed copies has {timed / data['work_ns']:.1%}")


def ranking(sources: Path, compiler: str, folder: Path) -> None:
    settings = [f"-DCMAKE_CXX_COMPILER={shutil.which(compiler)}", "-DCMAKE_BUILD_TYPE=RelWithDebInfo"]
    usage_of(["cmake", "-GNinja", "-S", sources, "-B", folder, *settings])
    builds = []
    for jobs in (1, 8, 1):
        usage_of(["ninja", "clean"], folder)
        data = profiled(["ninja", f"-j{jobs}"], folder)
        builds.append({row["name"]: (row["flat_ns"] or 0) / data["work_ns"] for row in data["passes"]})
    first, busy, again = ({name: shares.get(name, 0) for name in builds[0]} for shares in builds)
    print(f"\n{compiler:44}  -j1          -j8          -j1 again")
    orders = [sorted(shares, key=shares.get, reverse=True) for shares in (first, busy, again)]
    for name in orders[0][:TOP]:
        columns = zip((first, busy, again), orders, strict=True)
        print(
            f"{name[:44]:44}", *(f"{each[name]:6.2%} #{order.index(name) + 1:<3}" for each, order in columns)
        )
    for label, other in (("-j8", busy), ("-j1 again", again)):
        most = max(abs(other[name] - first[name]) for name in orders[0][:TOP])
        print(f"{label}: the shares differ by at most {100 * most:.2f} points")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--googletest", type=Path, help="its sources")
    parser.add_argument("--compilers", nargs="+", default=["clang++-19", "g++"])
    options = parser.parse_args()
    describe_machine()
    with tempfile.TemporaryDirectory() as temporary:
        four_jobs(Path(temporary))
        for compiler in options.compilers if options.googletest else ():
            ranking(options.googletest, compiler, Path(temporary, compiler))


if __name__ == "__main__":
    main()
