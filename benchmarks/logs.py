"""What reading a large build log costs, against merely iterating over its lines in Python.

    python benchmarks/logs.py [--megabytes 100] [--rounds 3] [FORMAT...]

Each log repeats a real report, alone or among compile commands and warnings that are 99% of its lines.
Times are the CPU time of `passtime.load` and of the loop, each in a new process and without its start-up.
"""

import argparse
import gzip
import subprocess
import sys
import tempfile
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from measuring import describe_machine, interleave, ratio

SAMPLES = Path(__file__).parents[1] / "tests" / "samples"
REPORTS = {
    "gcc": "gcc-time-report/gcc12-words-O2.txt",
    "clang": "llvm-time-passes/clang19-ftime-report.txt",
    "clang-json": "llvm-time-passes/clang22-ftime-report-json.txt",
    "rustc": "rustc-time-passes/rustc195-words-O.txt",
    "mlir": "mlir-timing/mlir19-tree-1thread.txt",
    "tsc": "tsc/tsc59-extendedDiagnostics.txt",
    "ghc": "ghc-timings/ghc90-Mini.dump-timings",
    "go": "go-bench/go126-two-packages.txt",
}
NOISE = (
    "[412/9000] Building CXX object lib/Analysis/CMakeFiles/Analysis.dir/MemoryDependence.cpp.o\n",
    "/usr/bin/c++ -DNDEBUG -I/src/include -O2 -Wall -std=c++17 -o Loops.cpp.o -c /src/lib/Loops.cpp\n",
    "/src/lib/Loops.cpp:120:13: warning: unused variable 'depth' [-Wunused-variable]\n",
    "  120 |     unsigned depth = loop.getDepth();\n",
    "      |              ^~~~~\n",
)

_TIMED = """
import sys, time
import passtime.readers.inputs
start = time.process_time()
{}
seconds = time.process_time() - start
print(seconds, next(int(line.split()[1]) for line in open("/proc/self/status") if "VmHWM" in line))
"""
ITERATE = _TIMED.format("for line in open(sys.argv[1], encoding='utf-8'): pass")
LOAD = _TIMED.format("profile = passtime.load(sys.argv[1])")


def measure(program: str, log: Path) -> tuple[float, float]:
    """CPU seconds and peak megabytes."""
    seconds, kilobytes = subprocess.check_output([sys.executable, "-c", program, log]).split()
    return float(seconds), int(kilobytes) * 1024 / 1e6


def sample(name: str) -> str:
    path = SAMPLES / name
    return path.read_text() if path.exists() else gzip.decompress(Path(f"{path}.gz").read_bytes()).decode()


def write_log(path: Path, report: str, noise_lines: int, megabytes: float) -> Path:
    unit = ("".join(islice(cycle(NOISE), noise_lines)) + report).encode()
    with path.open("wb") as stream:
        for _ in range(max(round(megabytes * 1e6 / len(unit)), 1)):
            stream.write(unit)
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("formats", nargs="*", metavar="FORMAT", default=list(REPORTS))
    parser.add_argument("--megabytes", type=float, default=100)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    describe_machine()
    print("format      timing  target  load s  peak MB  against a quarter of the log  against iterating")
    with tempfile.TemporaryDirectory() as folder:
        for name in options.formats:
            report = sample(REPORTS[name])
            for share, noise_lines, target in (("1%", 99 * report.count("\n"), 10), ("all", 0, 60)):
                whole = write_log(Path(folder, "whole.log"), report, noise_lines, options.megabytes)
                quarter = write_log(Path(folder, "quarter.log"), report, noise_lines, options.megabytes / 4)
                contenders = {
                    "iterate": partial(measure, ITERATE, whole),
                    "load": partial(measure, LOAD, whole),
                    "quarter": partial(measure, LOAD, quarter),
                }
                results = interleave(contenders, options.rounds)
                times = {key: [seconds for seconds, _ in values] for key, values in results.items()}
                peak = max(megabytes for _, megabytes in results["load"])
                print(
                    f"{name:11} {share:>6} {target:7} {median(times['load']):7.2f} {peak:8.0f}  "
                    f"{ratio(times['load'], times['quarter']):28}  {ratio(times['load'], times['iterate'])}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
